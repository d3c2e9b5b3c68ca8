//! Expressions with no operator: literals, names, brackets, and those that own a block.

use super::{Parsed, Parser, syntax_error, unsupported};
use crate::source::Span;
use crate::syntax::ast::{Comprehension, Expr, ExprKind, FStringPart, Literal, MatchArm, RaceArm};
use crate::syntax::token::TokenKind;

impl Parser<'_> {
    pub(super) fn atom(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = self.atom_kind(start)?;
        self.finish(start, kind)
    }

    fn atom_kind(&mut self, start: Span) -> Parsed<ExprKind> {
        if let Some(literal) = self.literal()? {
            return Ok(ExprKind::Literal(literal));
        }
        match self.spelling(0) {
            "(" => self.parenthesized(),
            "[" => self.list_or_comprehension(),
            "{" => self.dict_or_comprehension(),
            "match" => self.match_expression(),
            "loop" => {
                self.bump();
                self.expect_block_may_follow(start)?;
                Ok(ExprKind::Loop(self.body()?))
            }
            "race" if self.spelling(1) == "for" && self.spelling(3) != "in" => self.race(),
            "yield" => {
                let help = "write a class that adopts `Iterator` or `AsyncIterator`";
                unsupported(start, "generators", help)
            }
            "lambda" if self.is_name(1) || self.spelling(1) == ":" => {
                unsupported(start, "`lambda` expressions", "write a closure: `(x) => x + 1`")
            }
            "if" => unsupported(start, "`if` blocks as values", "write `a if condition else b`"),
            "*" | "**" => unsupported(start, "spread arguments", "list the values one by one"),
            _ if self.is_name(0) => Ok(ExprKind::Name(self.name()?.name)),
            _ if self.eat_kind(&TokenKind::FStringStart) => self.fstring(),
            _ => self.expected("an expression"),
        }
    }

    /// A literal, if one comes next.
    pub(super) fn literal(&mut self) -> Parsed<Option<Literal>> {
        let is_negative = self.is_at("-");
        let token = self.token(usize::from(is_negative));
        let literal = match token.kind {
            TokenKind::Int(size) => {
                let value = if is_negative { -i128::from(size) } else { size.into() };
                let Ok(value) = value.try_into() else {
                    return syntax_error(token.span, "this number does not fit a 64-bit `int`");
                };
                Literal::Int(value)
            }
            TokenKind::Float(size) => Literal::Float(if is_negative { -size } else { size }),
            _ if is_negative => return Ok(None),
            TokenKind::Str(ref text) => Literal::Str(text.to_string()),
            TokenKind::Symbol("None") => Literal::None,
            TokenKind::Symbol("true" | "True") => Literal::Bool(true),
            TokenKind::Symbol("false" | "False") => Literal::Bool(false),
            _ => return Ok(None),
        };
        self.at += 1 + usize::from(is_negative);
        Ok(Some(literal))
    }

    fn fstring(&mut self) -> Parsed<ExprKind> {
        let mut parts = Vec::new();
        while !self.eat_kind(&TokenKind::FStringEnd) {
            let part = self.kind();
            self.bump();
            match part {
                TokenKind::Str(text) if text.is_empty() => {}
                TokenKind::Str(text) => parts.push(FStringPart::Text(text.to_string())),
                _ => {
                    let value = self.expr()?;
                    let TokenKind::HoleEnd(spec) = *self.kind() else {
                        return self.expected("`}`");
                    };
                    self.bump();
                    parts.push(FStringPart::Value { value, spec });
                }
            }
        }
        Ok(ExprKind::FString(parts))
    }

    fn parenthesized(&mut self) -> Parsed<ExprKind> {
        let open = self.bump();
        let mut elements = self.list(open, ")", |parser| {
            let element = parser.expr()?;
            parser.refuse_generator()?;
            Ok(element)
        })?;
        Ok(match elements.len() {
            0 => ExprKind::Literal(Literal::None),
            1 if !self.had_trailing_comma() => elements.remove(0).kind,
            _ => ExprKind::Tuple(elements),
        })
    }

    pub(super) fn refuse_generator(&self) -> Parsed<()> {
        if self.is_at("for") && self.spelling(2) != ":" {
            return unsupported(self.span(), "generator expressions", "write `[x for x in xs]`");
        }
        Ok(())
    }

    fn list_or_comprehension(&mut self) -> Parsed<ExprKind> {
        let open = self.bump();
        if self.eat("]") {
            return Ok(ExprKind::List(Vec::new()));
        }
        let first = self.expr()?;
        if matches!(self.spelling(0), "for" | "async") {
            return self.comprehension(open, "]", None, first);
        }
        self.rest_of_list(open, "]", first, Self::expr).map(ExprKind::List)
    }

    fn dict_or_comprehension(&mut self) -> Parsed<ExprKind> {
        let open = self.bump();
        if self.eat("}") {
            return Ok(ExprKind::Dict(Vec::new()));
        }
        let key = self.expr()?;
        if matches!(self.spelling(0), "," | "}" | "for") {
            return unsupported(open, "sets", "use a list or a dict");
        }
        self.expect(":")?;
        let value = self.expr()?;
        if matches!(self.spelling(0), "for" | "async") {
            return self.comprehension(open, "}", Some(key), value);
        }
        let entry = |parser: &mut Self| {
            let key = parser.expr()?;
            parser.expect(":")?;
            Ok((key, parser.expr()?))
        };
        self.rest_of_list(open, "}", (key, value), entry).map(ExprKind::Dict)
    }

    fn rest_of_list<T>(
        &mut self,
        open: Span,
        close: &str,
        first: T,
        element: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut elements = vec![first];
        if self.eat(",") {
            elements.extend(self.list(open, close, element)?);
        } else {
            self.close(open, close, &format!("`,` or `{close}`"))?;
        }
        Ok(elements)
    }

    fn comprehension(
        &mut self,
        open: Span,
        close: &str,
        key: Option<Expr>,
        element: Expr,
    ) -> Parsed<ExprKind> {
        if !self.eat("for") {
            return unsupported(
                self.span(),
                "async comprehensions",
                "use `await source.collect()`",
            );
        }
        let pattern = self.targets()?;
        self.expect("in")?;
        let source = self.nested(Self::operation)?;
        let filter = self.after("if", |parser| parser.nested(Self::operation))?;
        if matches!(self.spelling(0), "for" | "if") {
            let what = "comprehensions with several `for` or `if` clauses";
            return unsupported(self.span(), what, "write loops");
        }
        self.close(open, close, &format!("`{close}`"))?;
        Ok(ExprKind::Comprehension(Comprehension { key, element, pattern, source, filter }.into()))
    }

    /// The colon of an expression that owns a block. Between brackets, lines make no block.
    fn expect_block_may_follow(&mut self, keyword: Span) -> Parsed<()> {
        self.expect(":")?;
        if let TokenKind::Newline | TokenKind::Invalid(_) = self.kind() {
            return Ok(());
        }
        let what = "`match`, `loop` and `race for` on one line or between brackets";
        unsupported(keyword, what, "give it an indented block, and bind its value to a name")
    }

    fn match_expression(&mut self) -> Parsed<ExprKind> {
        let keyword = self.bump();
        let subject = self.bare_tuple()?.into();
        self.expect_block_may_follow(keyword)?;
        Ok(ExprKind::Match { subject, arms: self.indented(Self::match_arm)? })
    }

    fn match_arm(&mut self) -> Parsed<MatchArm> {
        let is_case = !matches!(self.spelling(1), "=>" | ".") && self.eat("case");
        let pattern = self.bare_tuple_pattern(Self::pattern)?;
        let guard = self.after("if", Self::operation)?;
        self.expect(if is_case { ":" } else { "=>" })?;
        Ok(MatchArm { pattern, guard, body: self.body()? })
    }

    fn race(&mut self) -> Parsed<ExprKind> {
        let keyword = self.span();
        self.eat_async("race");
        self.bump();
        let binding = self.name()?;
        self.expect_block_may_follow(keyword)?;
        let arms = self.indented(|parser| {
            parser.expect("await")?;
            let operation = parser.awaited_operand()?;
            parser.expect("=>")?;
            Ok(RaceArm { operation, body: parser.body()? })
        })?;
        Ok(ExprKind::Race { binding, arms })
    }
}
