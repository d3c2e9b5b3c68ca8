//! Turns line starts into `Newline`, `Indent` and `Dedent`, except between brackets and before
//! the `.method()` that continues a chain.

use std::ops::RangeInclusive;

use crate::diagnostic::{Diagnostic, code};
use crate::source::Span;
use crate::syntax::token::{Token, TokenKind, closers};

pub(super) fn apply(tokens: Vec<Token>, start_of_file: Span) -> Vec<Token> {
    let closers = closers(&tokens);
    let mut layout =
        Layout { tokens: Vec::with_capacity(tokens.len()), blocks: Vec::new(), start_of_file };
    let mut bracketed_until = 0;
    let mut line_indent = 0;
    // A line with a mistake in its brackets takes its deeper lines along, to be reported once.
    let mut has_unclosed_bracket = false;
    let mut tokens = tokens.into_iter().enumerate().peekable();
    while let Some((at, token)) = tokens.next() {
        match token.kind {
            TokenKind::LineStart { indent } => {
                let is_chained =
                    tokens.peek().is_some_and(|next| next.1.kind == TokenKind::Symbol("."));
                let continues = indent > line_indent && (is_chained || has_unclosed_bracket);
                if at >= bracketed_until && !continues {
                    (line_indent, has_unclosed_bracket) = (indent, false);
                    layout.start_line(indent, token.span);
                }
                continue;
            }
            TokenKind::Symbol("(" | "[" | "{") => match closers[at] {
                Some(closer) => bracketed_until = bracketed_until.max(closer as usize),
                None => has_unclosed_bracket = true,
            },
            _ => {}
        }
        layout.tokens.push(token);
    }
    layout.start_line(0, start_of_file);
    layout.mark(TokenKind::End);
    layout.tokens
}

struct Layout {
    tokens: Vec<Token>,
    /// The indentation of each open block. It is one width, until a misaligned line widens it so
    /// that the lines around that one are not reported too.
    blocks: Vec<RangeInclusive<u32>>,
    start_of_file: Span,
}

impl Layout {
    fn start_line(&mut self, indent: u32, blanks: Span) {
        if !self.tokens.is_empty() {
            self.mark(TokenKind::Newline);
        }
        let end = |block: Option<&RangeInclusive<u32>>| block.map_or(0, |block| *block.end());
        if indent > end(self.blocks.last()) {
            self.blocks.push(indent..=indent);
            self.tokens.push(Token { kind: TokenKind::Indent, span: blanks });
        }
        while let Some(block) = self.blocks.pop_if(|block| indent < *block.start()) {
            if indent > end(self.blocks.last()) {
                self.blocks.push(indent..=*block.end());
                let message = "this line's indentation matches no block around it";
                let error = Diagnostic::new(code::SYNTAX, blanks, message)
                    .with_note("a tab counts as four spaces");
                self.tokens.push(Token { kind: TokenKind::Invalid(error.into()), span: blanks });
                return;
            }
            self.mark(TokenKind::Dedent);
        }
    }

    /// Adds a token with no text, at the end of the one before.
    fn mark(&mut self, kind: TokenKind) {
        let last = self.tokens.last().map_or(self.start_of_file, |last| last.span);
        self.tokens.push(Token { kind, span: Span { start: last.end, ..last } });
    }
}
