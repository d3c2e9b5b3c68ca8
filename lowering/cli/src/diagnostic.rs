//! What the front end tells the author of a program.

use crate::source::Span;

/// The codes that the front end adds to those of `chaski-lowering`.
pub mod code {
    /// The text is not Incan.
    pub const SYNTAX: &str = "syntax";
    /// A name that nothing declares or imports.
    pub const UNKNOWN_NAME: &str = "unknown-name";
    /// A value of one type where another is needed.
    pub const TYPE_MISMATCH: &str = "type-mismatch";
    /// Incan that lies outside this front end's subset.
    pub const UNSUPPORTED_CONSTRUCT: &str = "unsupported-construct";
    /// Input past a stated limit of size or nesting.
    pub const LIMIT_EXCEEDED: &str = "limit-exceeded";
    /// An imported file that cannot be read.
    pub const UNKNOWN_MODULE: &str = "unknown-module";
    /// Two declarations of one name.
    pub const DUPLICATE_NAME: &str = "duplicate-name";
    /// An assignment to a variable that was not declared `mut`.
    pub const IMMUTABLE_BINDING: &str = "immutable-binding";
    /// A `match` that some value would fall out of.
    pub const NON_EXHAUSTIVE_MATCH: &str = "non-exhaustive-match";
    /// A value that cannot be copied, given away while it is still needed.
    pub const USE_AFTER_MOVE: &str = "use-after-move";
    /// Two uses of a value that cannot overlap, because one of them changes it.
    pub const BORROW_CONFLICT: &str = "borrow-conflict";
    /// A literal argument that the callee would refuse when the program runs.
    pub const INVALID_ARGUMENT: &str = "invalid-argument";
    /// Files that import each other.
    pub const IMPORT_CYCLE: &str = "import-cycle";
}

/// One reason to refuse a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The name that `chaski explain` takes.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// The construct at fault.
    pub span: Span,
    /// A few words beside the underline.
    pub label: Option<String>,
    /// Other places that bear on the fault, each with its label.
    pub related: Vec<(Span, String)>,
    /// Background.
    pub notes: Vec<String>,
    /// What to write instead.
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error at `span`.
    pub fn new(code: &'static str, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            code,
            message,
            span,
            label: None,
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
        }
    }

    /// Sets the words beside the underline.
    #[must_use]
    pub fn with_label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Points at another place too.
    #[must_use]
    pub fn with_related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    /// Adds background.
    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Says what to write instead.
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
