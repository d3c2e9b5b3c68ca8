//! `match`, and the two forms that become one: `is` and `race for`.

use super::Body;
use super::exhaustive::{Coverage, coverage};
use crate::check::tree::{Arm, Block, Expr, ExprKind, Operand, Pattern, Wants};
use crate::check::ty::{Head, Ty};
use crate::diagnostic::code;
use crate::source::Span;
use crate::syntax::ast::{self, Literal};

/// Each arm nests the race's future one level deeper, and rustc's patience is limited.
const MAX_RACE_ARMS: usize = 12;

impl Body<'_, '_, '_> {
    /// A `match` whose arms give a value of type `value`, if one is wanted.
    pub(super) fn match_(
        &mut self,
        subject: &ast::Expr,
        arms: &[ast::MatchArm],
        value: Option<&Ty>,
        span: Span,
    ) -> Expr {
        let mut subject = self.infer(subject, None);
        if self.variables.shallow(&subject.ty).head == Head::Operation {
            subject = self.misuse(&subject, "cannot be matched");
        }
        let mut is_sound = !self.resolve(&subject.ty).mentions(&|head| head == Head::Unknown);
        let arms = Vec::from_iter(arms.iter().map(|arm| {
            self.scoped(|this| {
                let errors = this.checker.diagnostics.len();
                let pattern = this.pattern(&arm.pattern, &subject.ty);
                is_sound &= this.checker.diagnostics.len() == errors;
                let guard = arm.guard.as_ref().map(|guard| this.check(guard, &Ty::BOOL));
                Arm { pattern, guard, body: this.block(&arm.body, value) }
            })
        }));
        if is_sound {
            self.require_exhaustive(&arms, subject.span);
        }
        matching(subject, arms, value, span)
    }

    fn require_exhaustive(&mut self, arms: &[Arm], subject: Span) {
        let certain = arms.iter().filter(|arm| arm.guard.is_none()).map(|arm| &arm.pattern);
        match coverage(&self.checker.program, certain) {
            Coverage::Complete => {}
            Coverage::Misses(example) => {
                let message = format!("no arm matches `{example}`");
                self.checker.error_with_help(
                    code::NON_EXHAUSTIVE_MATCH,
                    subject,
                    message,
                    "add an arm for it, or one for `_`",
                );
            }
            Coverage::TooComplex => {
                let message = "this `match` has too many combinations to check";
                self.checker.error_with_help(
                    code::LIMIT_EXCEEDED,
                    subject,
                    message,
                    "split it into nested matches",
                );
            }
        }
    }

    pub(super) fn is(
        &mut self,
        value: &ast::Expr,
        negated: bool,
        written: &ast::Pattern,
        span: Span,
    ) -> Expr {
        let subject = self.infer(value, None);
        let pattern = self.scoped(|this| this.pattern(written, &subject.ty));
        if !pattern.bindings().is_empty() {
            self.checker.unsupported(
                written.span,
                "binding a name with `is`",
                "use `_`, or `match`",
            );
        }
        let arms =
            [(pattern, !negated), (Pattern::Wildcard, negated)].map(|(pattern, answer)| Arm {
                pattern,
                guard: None,
                body: Block::of(self.literal(&Literal::Bool(answer), span)),
            });
        matching(subject, arms.into(), Some(&Ty::BOOL), span)
    }

    /// `assert value is pattern`, whose names stay in scope:
    ///
    /// ```text
    /// let a, b = match value:
    ///     pattern => (a, b)
    ///     _ => failure
    /// ```
    pub(super) fn assert_is(
        &mut self,
        value: &ast::Expr,
        written: &ast::Pattern,
        failure: Expr,
        span: Span,
    ) -> Expr {
        let subject = self.infer(value, None);
        let pattern = self.scoped(|this| this.pattern(written, &subject.ty));
        let (mut values, mut names) = (Vec::new(), Vec::new());
        for id in pattern.bindings() {
            let local = self.checker.program.local_mut(id);
            local.last_mention = span.end;
            let (name, ty, at) = (local.name.clone(), local.ty.clone(), local.span);
            values.push(self.place(id, at));
            names.push(Pattern::Bind(self.declare(&name, ty, at)));
        }
        let values = self.tuple_of(values, span);
        let ty = values.ty.clone();
        let arms = [(pattern, values), (Pattern::Wildcard, failure)];
        let arms =
            arms.map(|(pattern, value)| Arm { pattern, guard: None, body: Block::of(value) });
        let matched = Box::new(matching(subject, arms.into(), Some(&ty), span));
        Expr::new(ExprKind::Let(Pattern::Tuple(names), matched), Ty::NONE, span)
    }

    /// ```text
    /// match await first(a, first(b, c)):
    ///     First(binding) => ...
    ///     Second(First(binding)) => ...
    ///     Second(Second(binding)) => ...
    /// ```
    pub(super) fn race(
        &mut self,
        binding: &ast::Ident,
        written: &[ast::RaceArm],
        value: Option<&Ty>,
        span: Span,
    ) -> Expr {
        self.suspend("race for", span);
        let winner = self.checker.program.library_types["Winner"];
        let (mut operations, mut arms) = (Vec::new(), Vec::new());
        for (index, arm) in written.iter().enumerate() {
            if index == MAX_RACE_ARMS {
                let message = format!("`race for` has at most {MAX_RACE_ARMS} arms");
                self.checker.error(code::LIMIT_EXCEEDED, arm.operation.span, message);
                return Expr::invalid(span);
            }
            let operation = self.infer(&arm.operation, None);
            let output = self.output(&operation);
            operations.push(if output == Ty::UNKNOWN {
                Expr::invalid(operation.span)
            } else {
                operation
            });
            arms.push(self.scoped(|this| {
                let mut pattern = match binding.name.as_str() {
                    "_" => Pattern::Wildcard,
                    name => Pattern::Bind(this.declare(name, output, binding.span)),
                };
                let sides =
                    (index + 1 < written.len()).then_some(0).into_iter().chain(vec![1; index]);
                for side in sides {
                    pattern = Pattern::Variant(winner, side, vec![pattern]);
                }
                Arm { pattern, guard: None, body: this.block(&arm.body, value) }
            }));
        }
        let race = operations
            .into_iter()
            .rev()
            .reduce(|rest, first| self.syntax_call("first", vec![first, rest], span));
        let subject = self.await_(race.unwrap_or_else(|| Expr::invalid(span)), span);
        matching(subject, arms, value, span)
    }
}

fn matching(subject: Expr, arms: Vec<Arm>, value: Option<&Ty>, span: Span) -> Expr {
    let diverges = arms.iter().all(|arm| arm.body.diverges());
    let ty = if diverges { Ty::NEVER } else { value.cloned().unwrap_or(Ty::NONE) };
    Expr::new(
        ExprKind::Match { subject: Box::new(Operand::new(subject, 0, Wants::Read)), arms },
        ty,
        span,
    )
}
