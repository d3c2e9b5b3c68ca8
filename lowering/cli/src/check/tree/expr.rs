//! Making expressions, and walking them.

use super::{Call, Callee, ClosureForm, Expr, ExprKind, Operand, Place, Reach, Wants};
use crate::check::program::LocalId;
use crate::check::ty::{Head, Ty};
use crate::source::Span;

impl Expr {
    pub fn new(kind: ExprKind, ty: Ty, span: Span) -> Self {
        Self { kind, ty, span }
    }

    pub fn invalid(span: Span) -> Self {
        Self::new(ExprKind::Invalid, Ty::UNKNOWN, span)
    }

    pub fn local(local: LocalId, ty: Ty, span: Span) -> Self {
        let place = Place { local, steps: Vec::new(), next_use: None, is_cloned: false };
        Self::new(ExprKind::Place(place), ty, span)
    }

    /// A call that is done with its operands when it returns.
    pub fn call(callee: Callee, mut operands: Vec<Operand>, ty: Ty, span: Span) -> Self {
        confine_operands(&mut operands, Reach::Inline);
        let reach = Reach::Direct;
        let call =
            Call { callee, operands, is_lazy: false, reach, is_boxed: false, is_staged: false };
        Self::new(ExprKind::Call(Box::new(call)), ty, span)
    }

    /// Makes this call one whose result holds on to its operands.
    pub fn lazy(mut self) -> Self {
        if let ExprKind::Call(call) = &mut self.kind {
            call.is_lazy = true;
            call.reach = Reach::Stored;
            call.is_boxed = self.ty.head == Head::Operation;
            confine_operands(&mut call.operands, Reach::Stored);
        }
        self
    }

    /// Says how far this future, adapter or closure goes, now that its user is known.
    pub fn confine(&mut self, reach: Reach) {
        match &mut self.kind {
            ExprKind::Call(call) if call.is_lazy => {
                (call.reach, call.is_boxed) = (reach, false);
                confine_operands(&mut call.operands, reach.max(Reach::Inline));
            }
            ExprKind::Closure(closure) if closure.form != ClosureForm::Boxed => {
                let least = if closure.receiver.is_some() { Reach::Stored } else { Reach::Inline };
                closure.reach = reach.max(least);
            }
            _ => {}
        }
    }

    pub fn place(&self) -> Option<&Place> {
        if let ExprKind::Place(place) = &self.kind { Some(place) } else { None }
    }

    /// Visits the expressions directly inside this one, in the order of their evaluation.
    pub fn for_each_child(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        match &mut self.kind {
            ExprKind::Invalid | ExprKind::Literal(_) | ExprKind::Continue => {}
            ExprKind::Place(place) => place.indices().for_each(visit),
            ExprKind::Call(call) => call.operands.iter_mut().for_each(|o| visit(&mut o.value)),
            ExprKind::Closure(closure) => {
                closure.receiver.iter_mut().for_each(|(_, receiver)| visit(receiver));
                visit(&mut closure.body);
            }
            ExprKind::Await(operand) => visit(&mut operand.value),
            ExprKind::Try(value, _) | ExprKind::Let(_, value) => visit(value),
            ExprKind::Logic { left: first, right: second, .. }
            | ExprKind::Assign { value: first, target: second } => {
                visit(first);
                visit(second);
            }
            ExprKind::Block(block) => block.stmts.iter_mut().for_each(visit),
            ExprKind::If { branches, otherwise } => {
                for (condition, block) in branches {
                    visit(condition);
                    block.stmts.iter_mut().for_each(&mut *visit);
                }
                otherwise.iter_mut().flat_map(|block| &mut block.stmts).for_each(visit);
            }
            ExprKind::Match { subject, arms } => {
                visit(&mut subject.value);
                for arm in arms {
                    arm.guard.iter_mut().chain(&mut arm.body.stmts).for_each(&mut *visit);
                }
            }
            ExprKind::Loop { condition, body } => {
                condition.as_deref_mut().into_iter().chain(&mut body.stmts).for_each(visit);
            }
            ExprKind::For(each) => {
                visit(&mut each.source.value);
                each.body.stmts.iter_mut().for_each(visit);
            }
            ExprKind::Scope(scope) => {
                visit(&mut scope.head.value);
                scope.body.stmts.iter_mut().for_each(visit);
            }
            ExprKind::Return(value) | ExprKind::Break(value) => {
                value.as_deref_mut().into_iter().for_each(visit);
            }
        }
    }
}

/// The operands that a call drives or calls back go as far as it does.
fn confine_operands(operands: &mut [Operand], reach: Reach) {
    for operand in operands {
        if operand.wants == Wants::Drive || matches!(operand.value.kind, ExprKind::Closure(_)) {
            operand.value.confine(reach);
        }
    }
}
