//! Integer and float literals.

use std::num::IntErrorKind;

use super::{Lexed, Lexer};
use crate::syntax::token::TokenKind;

impl Lexer<'_> {
    pub(super) fn number(&mut self) -> Lexed {
        let start = self.at;
        let radixes = [("0x", 16), ("0o", 8), ("0b", 2)];
        let radix = radixes.iter().find(|(prefix, _)| self.eat(prefix)).map_or(10, |found| found.1);
        let first_digit = self.at;
        self.digits();
        // In `pair.0.1` each number is a field.
        let is_field = self.tokens.last().is_some_and(|last| last.kind == TokenKind::Symbol("."));
        let is_float = radix == 10 && !is_field && self.fraction_and_exponent();
        self.take_while(|c| c.is_ascii_alphanumeric() || c == '_');

        let digits = self.text[first_digit..self.at].replace('_', "");
        let malformed = || self.error(start, "this is not a number");
        let kind = if is_float {
            match digits.parse::<f64>().map_err(|_| malformed())? {
                value if value.is_finite() => TokenKind::Float(value),
                _ => return Err(self.error(start, "this number is too large for a `float`")),
            }
        } else {
            TokenKind::Int(match u64::from_str_radix(&digits, radix) {
                Ok(value) => value,
                // The parser knows the sign, and refuses whatever does not fit an `int`.
                Err(error) if *error.kind() == IntErrorKind::PosOverflow => u64::MAX,
                Err(_) => return Err(malformed()),
            })
        };
        self.push(kind, start);
        Ok(())
    }

    fn digits(&mut self) {
        self.take_while(|c| c.is_ascii_digit() || c == '_');
    }

    fn fraction_and_exponent(&mut self) -> bool {
        let start = self.at;
        if let [b'.', b'0'..=b'9', ..] = self.rest().as_bytes() {
            self.at += 1;
            self.digits();
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] =
            self.rest().as_bytes()
        {
            self.at += 2;
            self.digits();
        }
        self.at > start
    }
}
