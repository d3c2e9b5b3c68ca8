//! Expressions.

use chaski_lowering::{Code, Propagation, propagation};

use super::Body;
use crate::check::tree::{Block, Callee, Expr, ExprKind, Operand, Reach, Wants};
use crate::check::ty::{Head, Traits, Ty, TypeId};
use crate::source::Span;
use crate::syntax::ast::{self, FStringPart, FormatSpec, Literal};

/// Text and values, on their way to becoming one `format!`.
#[derive(Default)]
pub(super) struct Text {
    parts: Vec<(String, FormatSpec)>,
    values: Vec<Expr>,
    pub end: String,
}

impl Body<'_, '_, '_> {
    pub(super) fn infer(&mut self, expr: &ast::Expr, hint: Option<&Ty>) -> Expr {
        use ast::ExprKind as Kind;
        let span = expr.span;
        match &expr.kind {
            Kind::Literal(literal) => self.literal(literal, span),
            Kind::FString(_) => {
                let mut text = Text::default();
                self.append(&mut text, expr);
                text.into_expr(false, span)
            }
            Kind::Name(_) | Kind::Field { .. } | Kind::Index { .. } => {
                let meaning = self.meaning(expr, false);
                self.value(meaning, hint, span)
            }
            Kind::Tuple(parts) => self.tuple(parts, hint, span),
            Kind::List(items) => self.list(items, hint, span),
            Kind::Dict(entries) => self.dict(entries, hint, span),
            Kind::Comprehension(written) => self.comprehension(written, span),
            Kind::Slice { base, start, end, step } => self.slice(base, [start, end], step, span),
            Kind::Call { callee, args } => self.call(callee, args, hint, span),
            Kind::Unary { op, operand } => self.unary(*op, operand, span),
            Kind::Binary { op, left, right } => self.binary(*op, left, right, span),
            Kind::Is { value, negated, pattern } => self.is(value, *negated, pattern, span),
            Kind::Range { start, end, inclusive } => {
                let (start, mut end) = (self.check(start, &Ty::INT), self.check(end, &Ty::INT));
                if *inclusive {
                    end = self.method_call(end, "__add__", vec![int(1, span)], "", span);
                }
                self.syntax_call("range", vec![start, end, int(1, span)], span)
            }
            Kind::Conditional { condition, then, otherwise } => {
                let ty = self.wanted(hint);
                let condition = self.check(condition, &Ty::BOOL);
                let branches = vec![(condition, Block::of(self.check(then, &ty)))];
                let otherwise = Some(Block::of(self.check(otherwise, &ty)));
                Expr::new(ExprKind::If { branches, otherwise }, ty, span)
            }
            Kind::Await(operand) => {
                self.suspend("await", span);
                let operation = self.infer(operand, None);
                self.await_(operation, span)
            }
            Kind::Try(operand) => {
                let result = self.infer(operand, None);
                self.try_(result, span)
            }
            Kind::Closure { is_async, params, body } => {
                self.closure(*is_async, params, body, hint, span)
            }
            Kind::Match { subject, arms } => {
                let ty = self.wanted(hint);
                self.match_(subject, arms, Some(&ty), span)
            }
            Kind::Loop(body) => {
                let ty = self.wanted(hint);
                self.loop_(body, Some(&ty), span)
            }
            Kind::Race { binding, arms } => {
                let ty = self.wanted(hint);
                self.race(binding, arms, Some(&ty), span)
            }
        }
    }

    fn wanted(&mut self, hint: Option<&Ty>) -> Ty {
        hint.cloned().unwrap_or_else(|| self.variables.fresh())
    }

    /// `count` types to be inferred, which are the hint's arguments if it has this `head`.
    pub(super) fn arguments(&mut self, head: Head, count: usize, hint: Option<&Ty>) -> Vec<Ty> {
        match hint.map(|hint| self.variables.shallow(hint)) {
            Some(hint) if hint.head == head && hint.args.len() == count => hint.args.clone(),
            Some(hint) if hint.head == Head::Unknown => vec![Ty::UNKNOWN; count],
            _ => (0..count).map(|_| self.variables.fresh()).collect(),
        }
    }

    pub(super) fn literal(&mut self, literal: &Literal, span: Span) -> Expr {
        let ty = match literal {
            Literal::None => self.variables.fresh_none(),
            Literal::Bool(_) => Ty::BOOL,
            Literal::Int(_) => Ty::INT,
            Literal::Float(_) => Ty::FLOAT,
            Literal::Str(_) => Ty::STR,
        };
        Expr::new(ExprKind::Literal(literal.clone()), ty, span)
    }

    fn tuple(&mut self, parts: &[ast::Expr], hint: Option<&Ty>, span: Span) -> Expr {
        let types = self.arguments(Head::Tuple, parts.len(), hint);
        let values = parts.iter().zip(&types).map(|(part, ty)| self.check(part, ty)).collect();
        Expr::call(Callee::Tuple, by_value(values), self.checker.tuple(types, span), span)
    }

    pub(super) fn tuple_of(&mut self, parts: Vec<Expr>, span: Span) -> Expr {
        let ty = self.checker.tuple(parts.iter().map(|part| part.ty.clone()).collect(), span);
        Expr::call(Callee::Tuple, by_value(parts), ty, span)
    }

    pub(super) fn list<'e>(
        &mut self,
        items: impl IntoIterator<Item = &'e ast::Expr>,
        hint: Option<&Ty>,
        span: Span,
    ) -> Expr {
        let args = self.arguments(Head::Named(TypeId::LIST), 1, hint);
        let items = items.into_iter().map(|item| self.check(item, &args[0])).collect();
        Expr::call(Callee::List, by_value(items), Ty::named(TypeId::LIST, args), span)
    }

    fn dict(&mut self, entries: &[(ast::Expr, ast::Expr)], hint: Option<&Ty>, span: Span) -> Expr {
        let args = self.arguments(Head::Named(TypeId::DICT), 2, hint);
        let pair = Ty::new(Head::Tuple, args.clone());
        let entries = entries.iter().map(|(key, value)| {
            let parts = vec![self.check(key, &args[0]), self.check(value, &args[1])];
            Expr::call(Callee::Tuple, by_value(parts), pair.clone(), span)
        });
        let entries = by_value(entries.collect());
        let list = Expr::call(Callee::List, entries, Ty::named(TypeId::LIST, [pair]), span);
        self.syntax_call("dict_of", vec![list], span)
    }

    fn slice(
        &mut self,
        base: &ast::Expr,
        ends: [&Option<Box<ast::Expr>>; 2],
        step: &Option<Box<ast::Expr>>,
        span: Span,
    ) -> Expr {
        let base = self.infer(base, None);
        let mut args = Vec::from(ends.map(|end| {
            let index = Vec::from_iter(end.iter().map(|end| self.check(end, &Ty::INT)));
            let variant = Callee::Variant(TypeId::OPTION, usize::from(index.is_empty()));
            Expr::call(variant, by_value(index), Ty::named(TypeId::OPTION, [Ty::INT]), span)
        }));
        args.push(step.as_ref().map_or_else(|| int(1, span), |step| self.check(step, &Ty::INT)));
        self.method_call(base, "__slice__", args, "cannot be sliced", span)
    }

    /// What awaiting `operation` gives. It is an error if nothing can be awaited.
    pub(super) fn output(&mut self, operation: &Expr) -> Ty {
        let awaited = self.checker.program.awaited(self.variables.shallow(&operation.ty));
        awaited.unwrap_or_else(|| self.misuse(operation, "cannot be awaited").ty)
    }

    pub(super) fn await_(&mut self, mut operation: Expr, span: Span) -> Expr {
        let output = self.output(&operation);
        operation.confine(Reach::Direct);
        // A whole variable is used up. A field or item stays where it is.
        let is_part = operation.place().is_some_and(|place| !place.steps.is_empty());
        let operand = Operand::new(operation, 0, if is_part { Wants::Drive } else { Wants::Value });
        Expr::new(ExprKind::Await(Box::new(operand)), output, span)
    }

    pub(super) fn try_(&mut self, result: Expr, span: Span) -> Expr {
        let ty = self.resolve(&result.ty);
        let propagation = match ty.id() {
            Some(TypeId::RESULT) => self.propagate(&ty.args[1], span),
            Some(TypeId::OPTION) => {
                let help = "turn it into a `Result` with `.ok_or(error)`, or `match` on it";
                self.checker.unsupported(span, "`?` on an `Option`", help);
                Propagation::Direct
            }
            _ => return self.misuse(&result, "is not a `Result`, so `?` has nothing to handle"),
        };
        Expr::new(ExprKind::Try(Box::new(result), propagation), ty.args[0].clone(), span)
    }

    /// How a `?` on `error` leaves the function.
    pub(super) fn propagate(&mut self, error: &Ty, span: Span) -> Propagation {
        self.frame.failures.push(error.clone());
        let parts = [self.variables.fresh(), self.variables.fresh()];
        // This is how a closure comes to return a `Result`.
        let returns = self.frame.function.returns.clone();
        self.variables.unify(&returns, &Ty::named(TypeId::RESULT, parts.clone()));
        let found = propagation(&self.host(), &self.frame.function, error);
        let declared = self.resolve(&parts[1]);
        let target = if found == Some(Propagation::Work) { &declared.args[0] } else { &declared };
        if found.is_none() || !self.variables.unify(target, error) {
            let (error, returns) = (self.display(error), self.display(&returns));
            self.checker.error_with_help(
                Code::IncompatibleError.as_str(),
                span,
                format!("`{error}` cannot leave a function that returns `{returns}`"),
                format!("declare it `-> Result[..., {error}]`, or use `map_err` or `match`"),
            );
        }
        found.unwrap_or(Propagation::Direct)
    }

    /// Adds how `expr` is printed to `text`.
    pub(super) fn append(&mut self, text: &mut Text, expr: &ast::Expr) {
        match &expr.kind {
            ast::ExprKind::Literal(Literal::Str(literal)) => text.end += literal,
            ast::ExprKind::FString(parts) => {
                for part in parts {
                    match part {
                        FStringPart::Text(literal) => text.end += literal,
                        FStringPart::Value { value, spec } => self.append_value(text, value, *spec),
                    }
                }
            }
            _ => self.append_value(text, expr, FormatSpec::default()),
        }
    }

    fn append_value(&mut self, text: &mut Text, value: &ast::Expr, spec: FormatSpec) {
        let value = match spec.kind {
            Some('f') => self.check(value, &Ty::FLOAT),
            Some('d' | 'x' | 'X' | 'b' | 'o') => self.check(value, &Ty::INT),
            _ => self.infer(value, None),
        };
        self.append_typed(text, value, spec);
    }

    pub(super) fn append_typed(&mut self, text: &mut Text, mut value: Expr, spec: FormatSpec) {
        let (span, ty) = (value.span, self.variables.shallow(&value.ty));
        if ty.head == Head::Operation {
            self.misuse(&value, "cannot be shown");
        } else if ty.id().is_none()
            && spec.kind != Some('?')
            && self.find_method(ty, "__str__").is_some()
        {
            // Only its trait says how an adopter is shown.
            value = self.method_call(value, "__str__", Vec::new(), "cannot be shown", span);
        }
        let traits = if spec.kind == Some('?') { Traits::DEBUG } else { Traits::DISPLAY };
        self.require(&value.ty, traits, value.span);
        text.parts.push((std::mem::take(&mut text.end), spec));
        text.values.push(value);
    }
}

impl Text {
    pub(super) fn into_expr(self, prints: bool, span: Span) -> Expr {
        let Self { parts, values, end } = self;
        if values.is_empty() && !prints {
            return Expr::new(ExprKind::Literal(Literal::Str(end)), Ty::STR, span);
        }
        let operands = values.into_iter().enumerate();
        let operands =
            operands.map(|(slot, value)| Operand::new(value, slot, Wants::Read)).collect();
        let ty = if prints { Ty::NONE } else { Ty::STR };
        Expr::call(Callee::Format { parts, end, prints }, operands, ty, span)
    }
}

pub(super) fn int(value: i64, span: Span) -> Expr {
    Expr::new(ExprKind::Literal(Literal::Int(value)), Ty::INT, span)
}

pub(super) fn by_value(values: Vec<Expr>) -> Vec<Operand> {
    let values = values.into_iter().enumerate();
    values.map(|(slot, value)| Operand::new(value, slot, Wants::Value)).collect()
}
