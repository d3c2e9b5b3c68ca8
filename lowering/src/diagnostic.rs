//! What a check reports.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A range of the host's source text. The library only hands spans back, so any unit will do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    /// The first position.
    pub start: usize,
    /// The position after the last.
    pub end: usize,
}

impl From<Range<usize>> for Span {
    fn from(Range { start, end }: Range<usize>) -> Self {
        Self { start, end }
    }
}

/// An error in the user's program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// The rule that was broken.
    pub code: Code,
    /// The construct at fault.
    pub span: Span,
    /// What is wrong, with the types involved.
    pub message: String,
    /// What to write instead.
    pub help: String,
    /// Other places that bear on the error.
    pub labels: Vec<Label>,
}

impl Diagnostic {
    pub(crate) fn new(
        code: Code,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self { code, span, message: message.into(), help: help.into(), labels: Vec::new() }
    }

    pub(crate) fn with_label(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push(Label { span, message: message.into() });
        self
    }
}

/// A remark on a place other than a diagnostic's own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    /// The place.
    pub span: Span,
    /// The remark.
    pub message: String,
}

/// The result of a check.
///
/// A plan comes with diagnostics whenever the types are clear in spite of the mistake, so that the
/// host can go on and find the file's other errors. Neither a plan nor a diagnostic means that an
/// unknown type was involved. Emit only programs without diagnostics.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Checked<P> {
    /// What the construct means.
    pub plan: Option<P>,
    /// What is wrong with it.
    pub diagnostics: Vec<Diagnostic>,
}

macro_rules! codes {
    ($($(#[$doc:meta])+ $variant:ident = $name:literal,)+) => {
        /// Names a rule of RFC 142. It prints and serializes in kebab case.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Code {
            $($(#[$doc])+ #[serde(rename = $name)] $variant,)+
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name that users and scripts see.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            /// The page in `explanations/` that describes the rule.
            pub(crate) const fn page(self) -> &'static str {
                match self {
                    $(Self::$variant => include_str!(concat!("../explanations/", $name, ".md")),)+
                }
            }
        }
    };
}

codes! {
    /// The source has no async protocol.
    UnsupportedAsyncIteration = "unsupported-async-iteration",
    /// Async syntax without an import that activates it.
    MissingAsyncActivation = "missing-async-activation",
    /// `async for` or `async with` outside an async function.
    OutsideAsyncFunction = "outside-async-function",
    /// A header that can fail has no `?`.
    MissingFallibleMarker = "missing-fallible-marker",
    /// A header that cannot fail has a `?`.
    NeedlessFallibleMarker = "needless-fallible-marker",
    /// A header's error cannot leave the enclosing function.
    IncompatibleError = "incompatible-error",
    /// The source offers more than one protocol or item type.
    AmbiguousProtocol = "ambiguous-protocol",
    /// A `Result` of a fallible source in a header.
    SetupOrAdvancement = "setup-or-advancement",
    /// Plain `for` over an async source.
    AsyncSourceInSyncFor = "async-source-in-sync-for",
    /// `else` on an `async for`.
    LoopElse = "loop-else",
    /// A loop's body advances the iterator that the loop holds.
    OverlappingAdvancement = "overlapping-advancement",
    /// A sync callback where an async one is needed, or the reverse.
    CallbackAsyncMismatch = "callback-async-mismatch",
    /// A callback has the wrong types, or cannot be called often enough.
    CallbackSignature = "callback-signature",
    /// A callback or reporter wants a value that it cannot have.
    CallbackOwnership = "callback-ownership",
    /// A policy that is or may be `CollectAll` has no reporter.
    MissingReporter = "missing-reporter",
    /// A reporter has the wrong parameters, or returns something.
    ReporterSignature = "reporter-signature",
    /// An option that is unknown, misplaced, missing or out of range.
    InvalidConsumerOption = "invalid-consumer-option",
    /// `async with` on a value that is no async context manager.
    NotAContextManager = "not-a-context-manager",
    /// `join(..., errors=)` with a branch that returns no `Result`.
    JoinBranchNotResult = "join-branch-not-result",
    /// `join` with more branches than the runtime takes.
    TooManyJoinBranches = "too-many-join-branches",
    /// The `virtual_clock` fixture outside test code.
    VirtualClockOutsideTest = "virtual-clock-outside-test",
}

impl Code {
    /// The code that [`as_str`](Self::as_str) spells as `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.as_str() == name)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// The candidate that `name` is most likely a misspelling of, if any is close.
///
/// ```
/// use chaski_lowering::closest_name;
///
/// assert_eq!(closest_name("dedline", ["stop", "deadline"]), Some("deadline"));
/// assert_eq!(closest_name("retries", ["stop", "deadline"]), None);
/// ```
pub fn closest_name<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let tolerance = (name.len() / 3).max(1);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(name, candidate), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
