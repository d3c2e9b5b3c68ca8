//! What the lexer hands to the parser.

use super::ast::FormatSpec;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Words that are never names. Others, such as `error` and `case`, count only where a
/// declaration or an arm starts.
pub const KEYWORDS: &[&str] = &[
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue",
    "def", "elif", "else", "false", "for", "from", "if", "import", "in", "is", "let", "loop",
    "match", "mut", "not", "or", "pass", "return", "true", "while", "with", "yield",
];

/// Each comes before its own prefixes.
pub const PUNCTUATION: &[&str] = &[
    "(", ")", ",", "[", "]", "{", "}", "?", "...", "..=", "..", ".", "::", ":=", ":", "==", "=>",
    "=", "->", "-=", "-", "+=", "+", "**=", "**", "*=", "*", "//=", "//", "/=", "/", "%=", "%",
    "!=", "!", "<=", "<<", "<", ">=", ">>", ">", "||", "|", "&&", "&", "^", "~", "@", ";",
];

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TokenKind {
    Name,
    /// One of [`KEYWORDS`] or [`PUNCTUATION`].
    Symbol(&'static str),
    Int(u64),
    Float(f64),
    /// A whole string, or the text between an f-string's holes.
    Str(Box<str>),
    FStringStart,
    /// The `{` before an f-string's expression.
    HoleStart,
    /// From the end of that expression to its `}`.
    HoleEnd(FormatSpec),
    FStringEnd,
    /// The leading blanks of a line with code on it. Layout replaces it with the next three.
    LineStart {
        indent: u32,
    },
    Newline,
    Indent,
    Dedent,
    End,
    /// Text that is no token. The parser reports it, so that a line gets one error at most.
    Invalid(Box<Diagnostic>),
}

/// For each opening bracket that is closed, the index of the token that closes it.
pub fn closers(tokens: &[Token]) -> Vec<Option<u32>> {
    let mut closers = vec![None; tokens.len()];
    let mut open: [Vec<usize>; 3] = Default::default();
    for (at, token) in tokens.iter().enumerate() {
        let TokenKind::Symbol(symbol) = token.kind else { continue };
        if let Some(kind) = ["(", "[", "{"].iter().position(|&opener| opener == symbol) {
            open[kind].push(at);
        } else if let Some(kind) = [")", "]", "}"].iter().position(|&closer| closer == symbol) {
            let Some(opener) = open[kind].pop() else { continue };
            closers[opener] = Some(at as u32);
            for inner in &mut open {
                while inner.pop_if(|unclosed| *unclosed > opener).is_some() {}
            }
        } else if matches!(symbol, "def" | "class") {
            // A stray closer in a later declaration must not pair with a forgotten opener here.
            open.iter_mut().for_each(Vec::clear);
        }
    }
    closers
}
