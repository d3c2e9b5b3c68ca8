//! From Incan text to a syntax tree.

pub mod ast;
mod lexer;
mod parser;
mod token;

use crate::diagnostic::{Diagnostic, code};
use crate::source::{FileId, Span};

/// The largest source file, in bytes.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// The deepest syntax tree. Each block, bracket, operator and link of a method chain is a level.
pub const MAX_NESTING: usize = 200;

/// The most branches of one `if`. They are flat in the tree, but rustc nests them.
pub const MAX_BRANCHES: usize = 500;

/// Parses one file, or gives all of its syntax errors.
///
/// ```
/// use chaski_cli::{source::FileId, syntax};
///
/// let module = syntax::parse(FileId(0), "def main() -> None:\n    pass\n").unwrap();
/// assert_eq!(module.items.len(), 1);
/// ```
pub fn parse(file: FileId, text: &str) -> Result<ast::Module, Vec<Diagnostic>> {
    if text.len() > MAX_FILE_BYTES {
        return Err(vec![too_large(file)]);
    }
    parser::parse(file, text, &lexer::tokenize(file, text))
}

/// The refusal of a file past [`MAX_FILE_BYTES`].
pub(crate) fn too_large(file: FileId) -> Diagnostic {
    let message = format!("this file is larger than {} MiB", MAX_FILE_BYTES >> 20);
    Diagnostic::new(code::LIMIT_EXCEEDED, Span { file, start: 0, end: 0 }, message)
        .with_help("split it into files that import each other")
}
