//! From text to tokens.

mod layout;
mod number;
mod string;

use super::token::{KEYWORDS, PUNCTUATION, Token, TokenKind};
use crate::diagnostic::{Diagnostic, code};
use crate::source::{FileId, Span};

const TAB_WIDTH: u32 = 4;

type Lexed<T = ()> = Result<T, Box<Diagnostic>>;

/// The tokens of a file. The last is `End`, and every `Indent` has its `Dedent`.
pub fn tokenize(file: FileId, text: &str) -> Vec<Token> {
    let mut lexer = Lexer { file, text, at: 0, tokens: Vec::new(), open_fstrings: 0 };
    lexer.eat("\u{feff}");
    while lexer.peek().is_some() {
        lexer.line();
    }
    layout::apply(lexer.tokens, Span { file, start: 0, end: 0 })
}

struct Lexer<'a> {
    file: FileId,
    text: &'a str,
    at: usize,
    tokens: Vec<Token>,
    open_fstrings: usize,
}

impl<'a> Lexer<'a> {
    fn line(&mut self) {
        let start = self.at;
        let widths = self.blanks().bytes().map(|blank| if blank == b'\t' { TAB_WIDTH } else { 1 });
        let indent = widths.sum();
        if !self.at_end_of_code() {
            self.push(TokenKind::LineStart { indent }, start);
        }
        while !self.at_end_of_code() {
            let (start, count) = (self.at, self.tokens.len());
            if let Err(error) = self.token() {
                self.tokens.truncate(count);
                self.push(TokenKind::Invalid(error), start);
                break;
            }
            self.blanks();
        }
        self.take_while(|c| c != '\n');
        self.eat("\n");
    }

    fn token(&mut self) -> Lexed {
        let start = self.at;
        match self.peek().unwrap_or_default() {
            '0'..='9' => self.number(),
            '"' | '\'' => self.string(start, string::Prefix::None),
            'a'..='z' | 'A'..='Z' | '_' => self.word(),
            other => {
                let rest = self.rest().as_bytes();
                let fits = |mark: &&&str| {
                    rest.first() == mark.as_bytes().first() && rest.starts_with(mark.as_bytes())
                };
                let Some(mark) = PUNCTUATION.iter().find(fits) else {
                    self.bump();
                    return Err(self.stray(other, start));
                };
                self.at += mark.len();
                self.push(TokenKind::Symbol(mark), start);
                Ok(())
            }
        }
    }

    fn word(&mut self) -> Lexed {
        let start = self.at;
        let word = self.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
        if matches!(self.peek(), Some('"' | '\'')) {
            match word {
                "f" => return self.string(start, string::Prefix::Format),
                "r" => return self.string(start, string::Prefix::Raw),
                "b" => {
                    let message = "byte strings are not supported";
                    let span = self.span_from(start);
                    return Err(Diagnostic::new(code::UNSUPPORTED_CONSTRUCT, span, message).into());
                }
                _ => {}
            }
        }
        let keyword = KEYWORDS.iter().find(|&&keyword| keyword == word);
        self.push(keyword.map_or(TokenKind::Name, |keyword| TokenKind::Symbol(keyword)), start);
        Ok(())
    }

    fn stray(&self, found: char, start: usize) -> Box<Diagnostic> {
        let shown = if found == '\\' { found.into() } else { found.escape_debug().to_string() };
        let error = self.error(start, format!("unexpected character `{shown}`"));
        Box::new(match found {
            '\\' => error.with_help("to continue on the next line, use parentheses"),
            '\r' => error.with_help("lines end with LF or CRLF"),
            '‘' | '’' | '“' | '”' => error.with_help("strings take straight quotes"),
            _ if found.is_alphanumeric() => error.with_help("names are ASCII"),
            _ => *error,
        })
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn bump(&mut self) -> Option<char> {
        self.peek().inspect(|c| self.at += c.len_utf8())
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn take_while(&mut self, accept: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !accept(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn blanks(&mut self) -> &'a str {
        self.take_while(|c| c == ' ' || c == '\t')
    }

    fn at_end_of_line(&self) -> bool {
        matches!(self.rest().as_bytes(), [] | [b'\n', ..] | [b'\r', b'\n', ..] | [b'\r'])
    }

    fn at_end_of_code(&self) -> bool {
        self.at_end_of_line() || self.rest().starts_with('#')
    }

    fn span_from(&self, start: usize) -> Span {
        Span { file: self.file, start: start as u32, end: self.at as u32 }
    }

    fn push(&mut self, kind: TokenKind, start: usize) {
        self.tokens.push(Token { kind, span: self.span_from(start) });
    }

    fn error(&self, start: usize, message: impl Into<String>) -> Box<Diagnostic> {
        Box::new(Diagnostic::new(code::SYNTAX, self.span_from(start), message))
    }
}
