//! Strings and f-strings. The expressions in an f-string become ordinary tokens.

use super::{Lexed, Lexer};
use crate::diagnostic::{Diagnostic, code};
use crate::syntax::MAX_NESTING;
use crate::syntax::ast::FormatSpec;
use crate::syntax::token::TokenKind;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Prefix {
    None,
    Raw,
    Format,
}

impl Lexer<'_> {
    pub(super) fn string(&mut self, start: usize, prefix: Prefix) -> Lexed {
        let quotes = ["\"\"\"", "'''", "\"", "'"];
        let quote = quotes.into_iter().find(|quote| self.eat(quote)).unwrap_or_default();
        let unclosed = self.span_from(start);
        let is_format = prefix == Prefix::Format;
        if is_format {
            self.push(TokenKind::FStringStart, start);
        }
        let mut text = String::new();
        // Reading on to the closing quote keeps the rest of a long string from being read as code.
        let mut fault = None;
        while !self.eat(quote) {
            let here = self.at;
            if self.peek().is_none() || (quote.len() == 1 && self.at_end_of_line()) {
                let error = Diagnostic::new(code::SYNTAX, unclosed, "this string is never closed");
                return Err(fault.unwrap_or(error.into()));
            }
            let step = match self.bump().unwrap_or_default() {
                '\r' if self.peek() == Some('\n') => Ok(None),
                '\\' if prefix != Prefix::Raw => self.escape(here),
                '{' if is_format && fault.is_none() && !self.eat("{") => {
                    self.push(TokenKind::Str(std::mem::take(&mut text).into()), here);
                    self.hole(here).map(|()| None)
                }
                '}' if is_format && !self.eat("}") => {
                    let error = self.error(here, "this `}` closes nothing");
                    Err(error.with_help("write `}}` for a brace").into())
                }
                other => Ok(Some(other)),
            };
            match step {
                Ok(character) => text.extend(character),
                Err(error) => fault = fault.or(Some(error)),
            }
        }
        self.push(TokenKind::Str(text.into()), start);
        if is_format {
            self.push(TokenKind::FStringEnd, self.at - quote.len());
        }
        fault.map_or(Ok(()), Err)
    }

    /// What follows a backslash. As in Incan, an unknown escape keeps its backslash.
    fn escape(&mut self, start: usize) -> Lexed<Option<char>> {
        if self.eat("\n") || self.eat("\r\n") {
            return Ok(None);
        }
        let escaped = match self.peek() {
            Some('n') => '\n',
            Some('t') => '\t',
            Some('r') => '\r',
            Some('0') => '\0',
            Some(same @ ('\\' | '"' | '\'')) => same,
            _ if self.eat("u{") => {
                let digits = self.take_while(|c| c.is_ascii_hexdigit());
                return match u32::from_str_radix(digits, 16).ok().and_then(char::from_u32) {
                    Some(character) if self.eat("}") => Ok(Some(character)),
                    _ => Err(self.error(start, "this escape is not a Unicode character")),
                };
            }
            _ => return Ok(Some('\\')),
        };
        self.bump();
        Ok(Some(escaped))
    }

    fn hole(&mut self, start: usize) -> Lexed {
        if self.open_fstrings == MAX_NESTING {
            let message = format!("f-strings nest more than {MAX_NESTING} deep");
            let span = self.span_from(start);
            return Err(Diagnostic::new(code::LIMIT_EXCEEDED, span, message).into());
        }
        self.push(TokenKind::HoleStart, start);
        let opener = self.span_from(start);
        self.open_fstrings += 1;
        let expression = self.hole_expression();
        self.open_fstrings -= 1;
        if self.at_end_of_line() && expression.as_ref().err().is_none_or(|e| e.code == code::SYNTAX)
        {
            let error = Diagnostic::new(code::SYNTAX, opener, "this `{` is never closed");
            return Err(error.with_help("write `{{` for a brace").into());
        }
        expression?;

        let end = self.at;
        let spec = if self.eat(":") { self.format_spec()? } else { FormatSpec::default() };
        if !self.eat("}") {
            let help = "a format is `[[fill]align][+][0][width][.precision][kind]`, \
                        and its kind is one of `?`, `f`, `d`, `s`, `x`, `X`, `b` and `o`";
            let span = self.span_from(end);
            let error =
                Diagnostic::new(code::UNSUPPORTED_CONSTRUCT, span, "this format is not supported");
            return Err(error.with_help(help).into());
        }
        self.push(TokenKind::HoleEnd(spec), end);
        Ok(())
    }

    fn hole_expression(&mut self) -> Lexed {
        let mut brackets = 0usize;
        loop {
            self.blanks();
            match self.peek() {
                _ if self.at_end_of_line() => return Ok(()),
                Some(':' | '}') if brackets == 0 => return Ok(()),
                Some('(' | '[' | '{') => brackets += 1,
                Some(')' | ']' | '}') => brackets = brackets.saturating_sub(1),
                _ => {}
            }
            self.token()?;
        }
    }

    fn format_spec(&mut self) -> Lexed<FormatSpec> {
        let mut spec = FormatSpec::default();
        let mut ahead = self.rest().chars();
        if let (Some(fill), Some('<' | '^' | '>')) = (ahead.next(), ahead.next())
            && !matches!(fill, '{' | '}' | '\n')
        {
            spec.fill = self.bump();
        }
        spec.align = self.one_of("<^>");
        spec.plus = self.eat("+");
        spec.zero = self.eat("0");
        spec.width = self.format_count()?;
        if let [b'.', b'0'..=b'9', ..] = self.rest().as_bytes() {
            self.bump();
            spec.precision = self.format_count()?;
        }
        spec.kind = self.one_of("?fdsxXbo");
        Ok(spec)
    }

    fn one_of(&mut self, choices: &str) -> Option<char> {
        self.peek().filter(|&next| choices.contains(next)).and_then(|_| self.bump())
    }

    fn format_count(&mut self) -> Lexed<Option<u16>> {
        let start = self.at;
        match self.take_while(|c| c.is_ascii_digit()) {
            "" => Ok(None),
            digits => digits.parse().map(Some).map_err(|_| {
                let message = format!("a width or precision is at most {}", u16::MAX);
                Diagnostic::new(code::LIMIT_EXCEEDED, self.span_from(start), message).into()
            }),
        }
    }
}
