//! Operators, from the loosest to the tightest, then calls, fields and subscripts.

use super::{Parsed, Parser, syntax_error, unsupported};
use crate::source::Span;
use crate::syntax::ast::{Arg, BinaryOp, Expr, ExprKind, Ident, PatternKind, Subscript, UnaryOp};
use crate::syntax::token::TokenKind;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Lowest,
    Or,
    And,
    Not,
    Comparison,
    Range,
    Sum,
    Product,
    Sign,
    Power,
}

#[derive(Clone, Copy)]
enum Infix {
    Binary(BinaryOp),
    Is,
    Range { inclusive: bool },
}

impl Parser<'_> {
    /// An expression, or several with commas between them, as after `return`.
    pub(super) fn bare_tuple(&mut self) -> Parsed<Expr> {
        let first = self.expr()?;
        if self.continuation() != "," {
            return Ok(first);
        }
        let start = first.span;
        let mut elements = vec![first];
        while self.continuation() == "," {
            self.bump();
            elements.push(self.expr()?);
        }
        self.finish(start, ExprKind::Tuple(elements))
    }

    pub(super) fn expr(&mut self) -> Parsed<Expr> {
        self.nested(
            |parser| if parser.is_at_closure() { parser.closure() } else { parser.choice() },
        )
    }

    pub(super) fn finish(&mut self, start: Span, kind: ExprKind) -> Parsed<Expr> {
        let span = self.since(start);
        Ok(Expr { id: self.node(span)?, kind, span })
    }

    fn is_at_closure(&self) -> bool {
        let after = |closer| self.spelling(closer as usize - self.at + 1);
        self.is_at("async") && self.spelling(1) == "("
            || self.is_at("(") && self.closers[self.at].is_some_and(|closer| after(closer) == "=>")
    }

    fn closure(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let is_async = self.eat_async("async");
        let open = self.bump();
        let params = self.list(open, ")", |parser| parser.param(false))?;
        let arrow = self.expect("=>")?;
        const HELP: &str = "a closure is one expression: declare a function or method for more";
        if *self.kind() == TokenKind::Newline {
            return unsupported(arrow, "closures with a block", HELP);
        }
        let body = self.expr()?.into();
        if matches!(self.continuation(), "=" | "+=" | "-=" | "*=" | "/=" | "//=" | "%=") {
            return unsupported(self.span(), "assignments in a closure", HELP);
        }
        self.finish(start, ExprKind::Closure { is_async, params, body })
    }

    fn choice(&mut self) -> Parsed<Expr> {
        let then = self.operation()?;
        if self.continuation() != "if" {
            return Ok(then);
        }
        self.bump();
        let (start, condition) = (then.span, self.operation()?.into());
        self.expect("else")?;
        let otherwise = self.expr()?.into();
        self.finish(start, ExprKind::Conditional { condition, then: then.into(), otherwise })
    }

    /// An expression that leaves a following `if` or `=>` to its surroundings.
    pub(super) fn operation(&mut self) -> Parsed<Expr> {
        self.tighter_than(Precedence::Lowest)
    }

    fn operand(&mut self, floor: Precedence) -> Parsed<Box<Expr>> {
        self.nested(|parser| parser.tighter_than(floor)).map(Box::new)
    }

    fn tighter_than(&mut self, floor: Precedence) -> Parsed<Expr> {
        let mut left = self.prefixed(floor)?;
        let mut has_compared = false;
        while let Some((infix, precedence)) = self.infix()?.filter(|found| found.1 > floor) {
            if precedence == Precedence::Comparison && std::mem::replace(&mut has_compared, true) {
                return unsupported(self.span(), "chained comparisons", "join them with `and`");
            }
            self.at += if self.is_at("not") { 2 } else { 1 };
            let (start, first) = (left.span, Box::new(left));
            let kind = match infix {
                Infix::Binary(op) => {
                    // `**` groups to the right.
                    let floor = if op == BinaryOp::Pow { Precedence::Sign } else { precedence };
                    ExprKind::Binary { op, left: first, right: self.operand(floor)? }
                }
                Infix::Range { inclusive } => {
                    ExprKind::Range { start: first, end: self.operand(precedence)?, inclusive }
                }
                Infix::Is => {
                    let (negated, pattern) = (self.eat("not"), self.single_pattern()?);
                    if let PatternKind::Name(_) | PatternKind::Wildcard = pattern.kind {
                        let help = "compare with `==`; `is` takes `None` or a variant";
                        return unsupported(pattern.span, "identity tests", help);
                    }
                    ExprKind::Is { value: first, negated, pattern: pattern.into() }
                }
            };
            left = self.finish(start, kind)?;
        }
        Ok(left)
    }

    fn infix(&self) -> Parsed<Option<(Infix, Precedence)>> {
        let (op, precedence) = match self.continuation() {
            "or" => (BinaryOp::Or, Precedence::Or),
            "and" => (BinaryOp::And, Precedence::And),
            "==" => (BinaryOp::Eq, Precedence::Comparison),
            "!=" => (BinaryOp::Ne, Precedence::Comparison),
            "<" => (BinaryOp::Lt, Precedence::Comparison),
            "<=" => (BinaryOp::Le, Precedence::Comparison),
            ">" => (BinaryOp::Gt, Precedence::Comparison),
            ">=" => (BinaryOp::Ge, Precedence::Comparison),
            "in" => (BinaryOp::In, Precedence::Comparison),
            "not" if self.spelling(1) == "in" => (BinaryOp::NotIn, Precedence::Comparison),
            "+" => (BinaryOp::Add, Precedence::Sum),
            "-" => (BinaryOp::Sub, Precedence::Sum),
            "*" => (BinaryOp::Mul, Precedence::Product),
            "/" => (BinaryOp::Div, Precedence::Product),
            "//" => (BinaryOp::FloorDiv, Precedence::Product),
            "%" => (BinaryOp::Rem, Precedence::Product),
            "**" => (BinaryOp::Pow, Precedence::Power),
            "is" => return Ok(Some((Infix::Is, Precedence::Comparison))),
            dots @ (".." | "..=") => {
                return Ok(Some((Infix::Range { inclusive: dots == "..=" }, Precedence::Range)));
            }
            "|" | "&" | "^" | "<<" | ">>" => return bitwise(self.span()),
            ":=" => {
                return unsupported(self.span(), "assignment expressions", "bind the value first");
            }
            _ => return Ok(None),
        };
        Ok(Some((Infix::Binary(op), precedence)))
    }

    fn prefixed(&mut self, floor: Precedence) -> Parsed<Expr> {
        let start = self.span();
        let (op, precedence) = match self.spelling(0) {
            "not" if floor <= Precedence::Not => (UnaryOp::Not, Precedence::Not),
            "-" if !self.is_at_negative_number() => (UnaryOp::Neg, Precedence::Sign),
            "~" => return bitwise(start),
            _ => {
                let operand = self.awaited()?;
                return self.suffixes(operand, true);
            }
        };
        self.bump();
        let operand = self.operand(precedence)?;
        self.finish(start, ExprKind::Unary { op, operand })
    }

    /// Whether this `-` belongs to the digits after it, as it does not in `-2 ** 2`.
    fn is_at_negative_number(&self) -> bool {
        matches!(self.token(1).kind, TokenKind::Int(_) | TokenKind::Float(_))
            && !matches!(self.spelling(2), "**" | ".")
    }

    fn awaited(&mut self) -> Parsed<Expr> {
        let start = self.span();
        if !self.eat_async("await") {
            return self.atom();
        }
        let operand = self.awaited_operand()?;
        self.finish(start, ExprKind::Await(operand.into()))
    }

    /// What follows `await`, short of a final `?`: `await f()?` is `(await f())?`.
    pub(super) fn awaited_operand(&mut self) -> Parsed<Expr> {
        let operand = self.nested(Self::awaited)?;
        self.suffixes(operand, false)
    }

    fn suffixes(&mut self, mut expr: Expr, takes_final_try: bool) -> Parsed<Expr> {
        loop {
            let start = expr.span;
            let kind = match self.continuation() {
                "(" => ExprKind::Call { args: self.arguments()?, callee: expr.into() },
                "." => ExprKind::Field { name: self.field()?, base: expr.into() },
                "[" => self.subscript(expr.into())?,
                "?" if takes_final_try || matches!(self.spelling(1), "." | "(" | "[") => {
                    self.bump();
                    ExprKind::Try(expr.into())
                }
                _ => return Ok(expr),
            };
            expr = self.finish(start, kind)?;
        }
    }

    fn field(&mut self) -> Parsed<Ident> {
        self.bump();
        match self.kind() {
            TokenKind::Int(index) => Ok(Ident { name: index.to_string(), span: self.bump() }),
            _ => self.word(),
        }
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Arg>> {
        let open = self.bump();
        let mut has_named = false;
        self.list(open, ")", |parser| {
            let name = parser.label("=")?;
            if parser.is_name(0) && parser.spelling(1) == "=>" {
                let message = "a closure's parameter goes in parentheses, as in `(x) => x + 1`";
                return syntax_error(parser.span(), message);
            }
            let value = parser.expr()?;
            parser.refuse_generator()?;
            if has_named && name.is_none() {
                return syntax_error(value.span, "an argument without a name follows a named one");
            }
            has_named = name.is_some();
            Ok(Arg { name, value })
        })
    }

    /// A name and the `separator` after it, if they come next.
    pub(super) fn label(&mut self, separator: &str) -> Parsed<Option<Ident>> {
        if self.spelling(1) != separator {
            return Ok(None);
        }
        let name = self.name()?;
        self.bump();
        Ok(Some(name))
    }

    fn subscript(&mut self, base: Box<Expr>) -> Parsed<ExprKind> {
        let bracket = self.at;
        let may_be_generic = matches!(base.kind, ExprKind::Name(_) | ExprKind::Field { .. })
            && bracket >= self.types_until
            && !self.not_types.contains(&bracket);
        let types = may_be_generic.then(|| self.type_arguments().ok()).flatten();
        let end = std::mem::replace(&mut self.at, bracket);
        if types.is_some() {
            self.types_until = end;
        }
        // The second reading is the first one's sibling, not its parent.
        let start = self.span().start;
        while self.subtrees.pop_if(|subtree| subtree.0 > start).is_some() {}

        let open = self.bump();
        let index = self.bound();
        if types.is_some() && !(index.is_ok() && self.at + 1 == end) {
            self.at = end;
            return Ok(ExprKind::Index { base, subscript: Subscript { index: None, types } });
        }
        let kind = match (index?, self.is_at(":") || self.is_at("::")) {
            (None, false) => return self.expected("an index"),
            (index, false) => ExprKind::Index { base, subscript: Subscript { index, types } },
            (start, true) => {
                let end = self.after(":", Self::bound)?;
                let separator = if end.is_some() { ":" } else { "::" };
                let step = self.after(separator, Self::bound)?.flatten();
                ExprKind::Slice { base, start, end: end.flatten(), step }
            }
        };
        self.close(open, "]", "`]`")?;
        Ok(kind)
    }

    /// An index, or a part of a slice, which may be left out.
    fn bound(&mut self) -> Parsed<Option<Box<Expr>>> {
        if matches!(self.spelling(0), ":" | "::" | "]") {
            Ok(None)
        } else {
            Ok(Some(self.expr()?.into()))
        }
    }
}

fn bitwise<T>(span: Span) -> Parsed<T> {
    unsupported(span, "bitwise operators", "use arithmetic, or `and`, `or` and `not`")
}
