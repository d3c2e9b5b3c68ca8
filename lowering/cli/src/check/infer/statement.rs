//! Blocks and statements.

use super::Body;
use crate::check::declare::Position;
use crate::check::program::{Role, Storage};
use crate::check::tree::{Block, Callee, Expr, ExprKind, Pattern, Step};
use crate::check::ty::{Head, Ty, TypeId};
use crate::diagnostic::{Diagnostic, code};
use crate::source::Span;
use crate::syntax::ast::{self, BinaryOp, BindKeyword, Literal, PatternKind, StmtKind};

impl Body<'_, '_, '_> {
    /// A block whose last statement is a value of type `value`, if one is wanted.
    pub(super) fn block(&mut self, block: &ast::Block, value: Option<&Ty>) -> Block {
        self.scoped(|this| this.statements(block, value))
    }

    /// Like [`block`](Self::block), in the present scope. What cannot be reached is checked and
    /// then left out.
    pub(super) fn statements(&mut self, block: &ast::Block, value: Option<&Ty>) -> Block {
        let (mut out, mut unreachable) = (Block::default(), Vec::new());
        for (index, stmt) in block.stmts.iter().enumerate() {
            let is_reached = !out.diverges();
            let wanted = value.filter(|_| is_reached && index + 1 == block.stmts.len());
            let tail = match (&stmt.kind, wanted) {
                (StmtKind::Expr(expr), Some(ty)) => self.check(expr, ty),
                (StmtKind::If { branches, otherwise: otherwise @ Some(_) }, Some(_)) => {
                    self.if_(branches, otherwise, wanted, stmt.span)
                }
                _ => {
                    self.statement(
                        stmt,
                        if is_reached { &mut out.stmts } else { &mut unreachable },
                    );
                    continue;
                }
            };
            out.stmts.push(tail);
            out.has_value = true;
        }
        let is_invalid = out.stmts.last().is_some_and(|last| last.ty == Ty::UNKNOWN);
        if let Some(ty) = value.filter(|_| !out.has_value && !out.diverges() && !is_invalid)
            && !self.variables.unify(ty, &Ty::NONE)
        {
            let message = format!("this can end without giving a `{}`", self.display(ty));
            let span = block.stmts.last().map_or(block.span, |last| last.span);
            let help = "end every path with `return` or a value";
            self.checker.error_with_help(code::TYPE_MISMATCH, span, message, help);
        }
        out
    }

    fn statement(&mut self, stmt: &ast::Stmt, out: &mut Vec<Expr>) {
        let span = stmt.span;
        let expr = match &stmt.kind {
            StmtKind::Expr(expr) => self.discarded(expr),
            StmtKind::Bind { keyword, pattern, ty, value } => {
                return self.bind(*keyword, pattern, ty.as_ref(), value, span, out);
            }
            StmtKind::Assign { target, op, value } => self.assign(target, *op, value, span, out),
            StmtKind::If { branches, otherwise } => self.if_(branches, otherwise, None, span),
            StmtKind::While { condition, body, otherwise } => {
                self.while_(condition, body, otherwise, span)
            }
            StmtKind::For(each) => self.for_(each),
            StmtKind::With(with) => self.with(with, out),
            StmtKind::Return(value) => self.return_(value.as_ref(), span),
            StmtKind::Break(value) => self.break_(value.as_ref(), span),
            StmtKind::Continue => self.continue_(span),
            StmtKind::Assert { condition, message } => {
                self.assert(condition, message.as_ref(), span)
            }
            StmtKind::Pass => return,
        };
        out.push(expr);
    }

    /// An expression whose value nothing uses.
    fn discarded(&mut self, expr: &ast::Expr) -> Expr {
        let value = match &expr.kind {
            ast::ExprKind::Match { subject, arms } => self.match_(subject, arms, None, expr.span),
            ast::ExprKind::Race { binding, arms } => self.race(binding, arms, None, expr.span),
            ast::ExprKind::Loop(body) => self.loop_(body, None, expr.span),
            _ => self.infer(expr, None),
        };
        if self.variables.shallow(&value.ty).head == Head::Operation {
            let message = "this operation is never awaited, so it would never run";
            self.checker.error_with_help(
                code::TYPE_MISMATCH,
                expr.span,
                message,
                "`await` or `spawn` it",
            );
        }
        value
    }

    fn if_(
        &mut self,
        branches: &[(ast::Expr, ast::Block)],
        otherwise: &Option<ast::Block>,
        value: Option<&Ty>,
        span: Span,
    ) -> Expr {
        let branch = |(test, body): &(_, _)| (self.check(test, &Ty::BOOL), self.block(body, value));
        let branches = Vec::from_iter(branches.iter().map(branch));
        let otherwise = otherwise.as_ref().map(|body| self.block(body, value));
        let diverges = otherwise.as_ref().is_some_and(Block::diverges)
            && branches.iter().all(|(_, body)| body.diverges());
        let ty = if diverges { Ty::NEVER } else { value.cloned().unwrap_or(Ty::NONE) };
        Expr::new(ExprKind::If { branches, otherwise }, ty, span)
    }

    fn bind(
        &mut self,
        keyword: BindKeyword,
        pattern: &ast::Pattern,
        written: Option<&ast::Type>,
        value: &ast::Expr,
        span: Span,
        out: &mut Vec<Expr>,
    ) {
        let assigns = keyword == BindKeyword::None && written.is_none();
        if assigns
            && let PatternKind::Name(name) = &pattern.kind
            && let Some(target) = self.mention(name, pattern.span)
        {
            let value = self.check(value, &target.ty);
            return out.push(self.store(target, value, span));
        }
        let ty = match written {
            Some(written) => {
                let ty = self.checker.annotation(&mut self.context, Position::Opaque, written);
                Some(self.open(&ty, span))
            }
            None => None,
        };
        let value = match &ty {
            Some(ty) => self.check(value, ty),
            None => self.infer(value, None),
        };
        self.refuse_static_alias(&value);
        let diverges = value.ty == Ty::NEVER;
        let ty =
            ty.unwrap_or_else(|| if diverges { self.variables.fresh() } else { value.ty.clone() });

        let mut assignments = Vec::new();
        let pattern = self.irrefutable(pattern, &ty, &mut |this, name, ty, span| {
            if let Some(target) = this.mention(name, span).filter(|_| assigns) {
                let part = this.hidden(name, ty, span);
                let value = this.coerce(this.place(part, span), &target.ty);
                assignments.push(this.store(target, value, span));
                return part;
            }
            if this.variable(name).is_some_and(|&(position, _)| position >= this.block_start) {
                this.checker.duplicate(&ast::Ident { name: name.to_owned(), span });
            }
            let local = this.declare(name, ty, span);
            this.checker.program.local_mut(local).is_mut = keyword == BindKeyword::Mut;
            local
        });
        if diverges {
            return out.push(value);
        }
        self.note_policy(&pattern, &value);
        out.push(Expr::new(ExprKind::Let(pattern, Box::new(value)), Ty::NONE, span));
        out.append(&mut assignments);
    }

    /// In Incan a variable bound to a static stays live, where here it would silently be a copy.
    fn refuse_static_alias(&mut self, value: &Expr) {
        let (program, Some(place)) = (&self.checker.program, value.place()) else { return };
        let has_parts = value.ty.id().is_some_and(|id| {
            [TypeId::LIST, TypeId::DICT].contains(&id) || !program.def(id).fields.is_empty()
        });
        if has_parts
            && place.steps.is_empty()
            && program.statics.iter().any(|&(id, _)| id == place.local)
        {
            let help = "use the static itself, or take a copy with `.clone()`";
            self.checker.unsupported(value.span, "another name for a static", help);
        }
    }

    fn assign(
        &mut self,
        target: &ast::Expr,
        op: Option<BinaryOp>,
        value: &ast::Expr,
        span: Span,
        out: &mut Vec<Expr>,
    ) -> Expr {
        let is_inert = is_plain(value) && is_plain_lookup(target);
        let mut target = self.infer(target, None);
        if target.place().is_none() {
            self.infer(value, Some(&Ty::UNKNOWN));
            if target.ty != Ty::UNKNOWN {
                self.mismatch(
                    target.span,
                    "only a variable, or a field or item of one, can be assigned to",
                );
            }
            return Expr::invalid(span);
        }
        let Some(op) = op else {
            let value = self.check(value, &target.ty);
            let Some(key) = split_off_key(&mut target) else {
                return self.store(target, value, span);
            };
            return self.method_call(
                target,
                "insert",
                vec![key, value],
                "cannot be assigned to",
                span,
            );
        };
        let is_number = [Ty::INT, Ty::FLOAT].contains(&target.ty);
        if op == BinaryOp::Add
            && is_number
            && is_inert
            && let Some(key) = split_off_key(&mut target)
        {
            // Nothing can come between the read and the write, so one lookup serves both.
            let amount = self.check(value, &target.ty.args[1]);
            return self.syntax_call("add_to", vec![target, key, amount], span);
        }
        if op == BinaryOp::Add && self.find_method(&target.ty, "__iadd__").is_some() {
            self.require_mutable(&target);
            let value = self.check(value, &target.ty);
            return self.method_call(target, "__iadd__", vec![value], "has no `+=`", span);
        }
        self.stabilize(&mut target, out);
        let right = self.infer(value, None);
        let value = self.operate(op, target.clone(), right, span);
        let value = self.coerce(value, &target.ty);
        self.store(target, value, span)
    }

    /// Evaluates a place's indices, so that it can be named twice.
    pub(super) fn stabilize(&mut self, place: &mut Expr, out: &mut Vec<Expr>) {
        let ExprKind::Place(place) = &mut place.kind else { return };
        for index in place.indices().filter(|index| !matches!(index.kind, ExprKind::Literal(_))) {
            *index = self.hold("index", index.clone(), out);
        }
    }

    fn store(&mut self, target: Expr, value: Expr, span: Span) -> Expr {
        self.require_mutable(&target);
        let assign = ExprKind::Assign { target: Box::new(target), value: Box::new(value) };
        Expr::new(assign, Ty::NONE, span)
    }

    /// Replacing a whole variable needs `mut`; changing a part of it does not.
    pub(super) fn require_mutable(&mut self, target: &Expr) {
        let Some(place) = target.place().filter(|place| place.steps.is_empty()) else { return };
        let local = self.checker.program.local(place.local);
        if !local.is_mut && local.ty != Ty::UNKNOWN {
            let name = &local.name;
            let help = match (local.role, local.storage) {
                (Role::Variable, _) | (_, Storage::Owned) => {
                    format!("declare it `mut {name}`, or make a new variable with another name")
                }
                _ => "assign to its fields".to_owned(),
            };
            let diagnostic = Diagnostic::new(
                code::IMMUTABLE_BINDING,
                target.span,
                format!("`{name}` is not mutable"),
            );
            self.checker
                .diagnostics
                .push(diagnostic.with_related(local.span, "declared here").with_help(help));
        }
    }

    fn return_(&mut self, value: Option<&ast::Expr>, span: Span) -> Expr {
        let returns = self.frame.function.returns.clone();
        let value = value
            .filter(|value| !self.is_own_entry(value))
            .map(|value| self.check(value, &returns));
        match &value {
            None if !self.variables.unify(&returns, &Ty::NONE) => {
                self.wrong_type(&Ty::NONE, &returns, span)
            }
            Some(value) if returns.is(TypeId::RESULT) && !is_ok(value) => {
                self.frame.failures.push(returns.args[1].clone());
            }
            _ => {}
        }
        let value = value.filter(|value| {
            !matches!(value.kind, ExprKind::Literal(Literal::None)) || returns != Ty::NONE
        });
        Expr::new(ExprKind::Return(value.map(Box::new)), Ty::NEVER, span)
    }

    /// Whether `value` is the `self` that a manager's `__enter__` returns. The scope names the
    /// manager itself instead.
    fn is_own_entry(&self, value: &ast::Expr) -> bool {
        let function = self.checker.program.function(self.function);
        matches!(&value.kind, ast::ExprKind::Name(name) if name == "self")
            && function.name == "__enter__"
            && function.owner.is_some_and(|owner| self.checker.program.def(owner).enters_itself)
    }

    fn assert(&mut self, condition: &ast::Expr, message: Option<&ast::Expr>, span: Span) -> Expr {
        let message = match message {
            Some(message) => self.check(message, &Ty::STR),
            None => Expr::new(ExprKind::Literal(Literal::Str(String::new())), Ty::STR, span),
        };
        if let ast::ExprKind::Is { value, negated: false, pattern } = &condition.kind {
            let failure = self.syntax_call("assertion_failed", vec![message], span);
            return self.assert_is(value, pattern, failure, span);
        }
        let condition = self.check(condition, &Ty::BOOL);
        let condition = match self.equality(condition) {
            Ok(mut sides) => {
                sides.push(message);
                return self.syntax_call("assert_eq", sides, span);
            }
            Err(condition) => *condition,
        };
        let failure = self.syntax_call("assertion_failed", vec![message], span);
        if let ExprKind::Literal(Literal::Bool(false)) = condition.kind {
            return failure;
        }
        let branch = (self.not(condition), Block { stmts: vec![failure], has_value: false });
        Expr::new(ExprKind::If { branches: vec![branch], otherwise: None }, Ty::NONE, span)
    }

    /// Binds every name of a loop's or scope's pattern afresh.
    pub(super) fn bind_all(&mut self, pattern: &ast::Pattern, ty: &Ty) -> Pattern {
        self.irrefutable(pattern, ty, &mut Self::declare)
    }
}

/// If `target` is an entry of a dict, makes it that dict and returns the key.
fn split_off_key(target: &mut Expr) -> Option<Expr> {
    let ExprKind::Place(place) = &mut target.kind else { return None };
    let Step::Entry(key) = place.steps.pop_if(|step| matches!(step, Step::Entry(_)))? else {
        return None;
    };
    target.ty = Ty::named(TypeId::DICT, [key.ty.clone(), target.ty.clone()]);
    Some(key)
}

/// Whether `value` is a literal, a name, or a field of one.
fn is_plain(value: &ast::Expr) -> bool {
    match &value.kind {
        ast::ExprKind::Field { base, .. } => is_plain(base),
        kind => matches!(kind, ast::ExprKind::Literal(_) | ast::ExprKind::Name(_)),
    }
}

/// Whether `target` is `base[key]`, with both of them [plain](is_plain).
fn is_plain_lookup(target: &ast::Expr) -> bool {
    let ast::ExprKind::Index { base, subscript } = &target.kind else { return false };
    is_plain(base) && subscript.index.as_deref().is_some_and(is_plain)
}

fn is_ok(value: &Expr) -> bool {
    let ExprKind::Call(call) = &value.kind else { return false };
    matches!(call.callee, Callee::Variant(TypeId::RESULT, 0))
}
