//! Recursive descent from tokens to the tree.
//!
//! An error abandons the statement, member or declaration that it is in, together with any block
//! under it, and parsing goes on with the next: one mistake is one diagnostic.

mod atom;
mod declaration;
mod expression;
mod if_let;
mod import;
mod pattern;
mod statement;
mod ty;

use std::collections::HashSet;

use super::MAX_NESTING;
use super::ast::{Ident, Module, NodeId};
use super::token::{Token, TokenKind, closers};
use crate::diagnostic::{Diagnostic, code};
use crate::source::{FileId, Span};

type Parsed<T> = Result<T, Box<Diagnostic>>;

pub fn parse(file: FileId, text: &str, tokens: &[Token]) -> Result<Module, Vec<Diagnostic>> {
    let mut parser = Parser {
        file,
        text,
        tokens,
        closers: closers(tokens),
        at: 0,
        errors: Vec::new(),
        next_id: 0,
        depth: 0,
        subtrees: Vec::new(),
        not_types: HashSet::new(),
        types_until: 0,
        first_async: None,
    };
    let items = parser.lines(Parser::item).into_iter().flatten().collect();
    if parser.errors.is_empty() {
        Ok(Module { items, first_async: parser.first_async })
    } else {
        Err(parser.errors)
    }
}

struct Parser<'a> {
    file: FileId,
    text: &'a str,
    tokens: &'a [Token],
    closers: Vec<Option<u32>>,
    at: usize,
    errors: Vec<Diagnostic>,
    next_id: u32,
    /// How deep the parser has recursed.
    depth: usize,
    /// The start and height of each node that has no parent yet. A chain such as `a + b + c`
    /// deepens the tree with no recursion, so `depth` alone would miss it.
    subtrees: Vec<(u32, usize)>,
    /// Square brackets known not to hold types. With `types_until`, this keeps nested subscripts
    /// from being read once for each level.
    not_types: HashSet<usize>,
    /// The end of the latest subscript that was read as types.
    types_until: usize,
    first_async: Option<Span>,
}

impl<'a> Parser<'a> {
    fn token(&self, ahead: usize) -> &'a Token {
        &self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    fn kind(&self) -> &'a TokenKind {
        &self.token(0).kind
    }

    fn span(&self) -> Span {
        self.token(0).span
    }

    /// The text of a name, keyword or punctuation mark. Any other token has none.
    fn spelling(&self, ahead: usize) -> &'a str {
        let token = self.token(ahead);
        match token.kind {
            TokenKind::Symbol(symbol) => symbol,
            TokenKind::Name => &self.text[token.span.range()],
            _ => "",
        }
    }

    fn is_name(&self, ahead: usize) -> bool {
        matches!(self.token(ahead).kind, TokenKind::Name)
    }

    fn previous(&self) -> &'a Token {
        &self.tokens[self.at.saturating_sub(1)]
    }

    /// From `start` to the last token consumed.
    fn since(&self, start: Span) -> Span {
        start.to(self.previous().span)
    }

    fn bump(&mut self) -> Span {
        let span = self.span();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        span
    }

    fn is_at(&self, spelling: &str) -> bool {
        self.spelling(0) == spelling
    }

    /// The spelling of the next token, unless a block has just ended the expression before it.
    fn continuation(&self) -> &'a str {
        if self.is_after_block() { "" } else { self.spelling(0) }
    }

    fn is_after_block(&self) -> bool {
        matches!(self.previous().kind, TokenKind::Dedent)
    }

    fn eat(&mut self, spelling: &str) -> bool {
        let found = self.is_at(spelling);
        self.at += usize::from(found);
        found
    }

    fn eat_kind(&mut self, kind: &TokenKind) -> bool {
        let found = self.kind() == kind;
        self.at += usize::from(found);
        found
    }

    /// Consumes `async`, `await` or `race`, and remembers the file's first.
    fn eat_async(&mut self, spelling: &str) -> bool {
        if self.is_at(spelling) && self.first_async.is_none() {
            self.first_async = Some(self.span());
        }
        self.eat(spelling)
    }

    /// What `parse` reads after `spelling`, if that comes next.
    fn after<T>(
        &mut self,
        spelling: &str,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        if self.eat(spelling) { parse(self).map(Some) } else { Ok(None) }
    }

    fn expect(&mut self, spelling: &str) -> Parsed<Span> {
        if self.is_at(spelling) { Ok(self.bump()) } else { self.expected(&format!("`{spelling}`")) }
    }

    fn name(&mut self) -> Parsed<Ident> {
        if self.is_name(0) { self.word() } else { self.expected("a name") }
    }

    /// A name where a keyword would be no surprise, as after the dot of `std.async`.
    fn word(&mut self) -> Parsed<Ident> {
        let name = self.spelling(0);
        if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            return self.expected("a name");
        }
        Ok(Ident { name: name.to_owned(), span: self.bump() })
    }

    /// `a.b.c`.
    fn path(&mut self) -> Parsed<Vec<Ident>> {
        let mut path = vec![self.name()?];
        while self.eat(".") {
            path.push(self.word()?);
        }
        Ok(path)
    }

    /// Elements with commas between and perhaps after them, then the bracket `close`.
    fn list<T>(
        &mut self,
        open: Span,
        close: &str,
        mut element: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut elements = Vec::new();
        while !self.is_at(close) && *self.kind() != TokenKind::Newline {
            elements.push(element(self)?);
            if !self.eat(",") {
                break;
            }
        }
        self.close(open, close, &format!("`,` or `{close}`"))?;
        Ok(elements)
    }

    fn close(&mut self, open: Span, close: &str, wanted: &str) -> Parsed<()> {
        if self.eat(close) {
            Ok(())
        } else if *self.kind() == TokenKind::Newline {
            syntax_error(open, format!("this `{}` is never closed", &self.text[open.range()]))
        } else {
            self.expected(wanted)
        }
    }

    /// Whether the list just closed ended with a comma, which makes `(a,)` a tuple.
    fn had_trailing_comma(&self) -> bool {
        self.tokens[self.at - 2].kind == TokenKind::Symbol(",")
    }

    fn end_of_line(&mut self) -> Parsed<()> {
        if self.is_after_block() || self.eat_kind(&TokenKind::Newline) {
            Ok(())
        } else {
            self.expected("the end of the line")
        }
    }

    /// Skips a string that has its line to itself.
    fn eat_docstring(&mut self) -> bool {
        let found =
            matches!(self.kind(), TokenKind::Str(_)) && self.token(1).kind == TokenKind::Newline;
        self.at += if found { 2 } else { 0 };
        found
    }

    /// The indented lines that come next, each read by `line`.
    fn indented<T>(&mut self, line: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if *self.kind() != TokenKind::Newline {
            return self.expected("the end of the line");
        }
        if self.token(1).kind != TokenKind::Indent {
            let error = Diagnostic::new(
                code::SYNTAX,
                self.previous().span,
                "expected an indented block after this",
            );
            return Err(error.with_help("indent the next line, or write `pass` there").into());
        }
        self.nested(|parser| {
            parser.at += 2;
            let lines = parser.lines(line);
            parser.bump();
            Ok(lines)
        })
    }

    /// Reads up to the end of the block or file, recovering from errors.
    fn lines<T>(&mut self, mut line: impl FnMut(&mut Self) -> Parsed<T>) -> Vec<T> {
        let mut lines = Vec::new();
        while !matches!(self.kind(), TokenKind::Dedent | TokenKind::End) {
            let start = self.at;
            match line(self) {
                Ok(parsed) => lines.push(parsed),
                Err(error) => {
                    // Every construct around the one that went too deep is too deep as well.
                    self.subtrees.clear();
                    self.errors.push(*error);
                    self.skip_construct(start);
                }
            }
        }
        lines
    }

    /// Moves past the failed construct that began at `start`, with its blocks and clauses.
    fn skip_construct(&mut self, start: usize) {
        let failed_at = std::mem::replace(&mut self.at, start);
        let mut blocks = 0usize;
        loop {
            match self.kind() {
                TokenKind::End => return,
                TokenKind::Dedent if blocks == 0 => return,
                TokenKind::Dedent => blocks -= 1,
                TokenKind::Indent => blocks += 1,
                _ => {}
            }
            let ends_line = matches!(self.kind(), TokenKind::Newline | TokenKind::Dedent);
            self.bump();
            let goes_on = *self.kind() == TokenKind::Indent
                || matches!(self.spelling(0), "elif" | "else" | "except" | "finally");
            if ends_line && blocks == 0 && !goes_on && self.at >= failed_at {
                return;
            }
        }
    }

    /// Runs `parse` one level further down.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return too_deep(self.span());
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Registers the node that covers `span`, as the parent of those within it.
    fn node(&mut self, span: Span) -> Parsed<NodeId> {
        let mut height = 1;
        while let Some((_, child)) = self.subtrees.pop_if(|(start, _)| *start >= span.start) {
            height = height.max(child + 1);
        }
        if height > MAX_NESTING {
            return too_deep(Span { end: span.start, ..span });
        }
        self.subtrees.push((span.start, height));
        self.next_id += 1;
        Ok(NodeId { file: self.file, index: self.next_id })
    }

    /// The error for the next token, where `wanted` should have been.
    fn expected<T>(&self, wanted: &str) -> Parsed<T> {
        let span = self.span();
        let found = match self.kind() {
            TokenKind::Invalid(error) => return Err(error.clone()),
            TokenKind::Indent => return syntax_error(span, "this line is indented too far"),
            TokenKind::Name | TokenKind::Symbol(_) => format!("`{}`", self.spelling(0)),
            TokenKind::Int(_) | TokenKind::Float(_) => "a number".to_owned(),
            TokenKind::Str(_) | TokenKind::FStringStart => "a string".to_owned(),
            TokenKind::HoleEnd(_) => "`}`".to_owned(),
            _ => "the end of the line".to_owned(),
        };
        let error =
            Diagnostic::new(code::SYNTAX, span, format!("expected {wanted}, found {found}"));
        Err(Box::new(match self.spelling(0) {
            "&&" => error.with_help("write `and`"),
            "||" => error.with_help("write `or`"),
            "::" => error.with_help("outside an import, write `.`"),
            "!" => error.with_help("write `not`"),
            ";" => error.with_help("each statement has a line of its own, with no semicolon"),
            "=" if wanted == "`:`" => error.with_help("to compare, write `==`"),
            _ => error,
        }))
    }
}

fn syntax_error<T>(span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(Diagnostic::new(code::SYNTAX, span, message).into())
}

/// Refuses by name. `what` is plural, as in "set literals".
fn unsupported<T>(span: Span, what: &str, help: &str) -> Parsed<T> {
    let message = format!("{what} are not supported");
    Err(Diagnostic::new(code::UNSUPPORTED_CONSTRUCT, span, message).with_help(help).into())
}

fn too_deep<T>(span: Span) -> Parsed<T> {
    let message = format!("this nests more than {MAX_NESTING} levels deep");
    Err(Diagnostic::new(code::LIMIT_EXCEEDED, span, message)
        .with_note("each block, bracket, operator and link of a method chain is a level")
        .with_help("move a part into a variable or function of its own")
        .into())
}
