//! From Incan text to a syntax tree.

pub mod ast;

use crate::diagnostic::{Diagnostic, code};
use crate::source::{FileId, Span};

/// Parses one file, or gives all of its syntax errors.
pub fn parse(file: FileId, _text: &str) -> Result<ast::Module, Vec<Diagnostic>> {
    let span = Span { file, start: 0, end: 0 };
    Err(vec![Diagnostic::new(code::UNSUPPORTED_CONSTRUCT, span, "there is no parser yet")])
}
