//! What closures capture, and the last word on consumer calls, which depends on it.

use chaski_lowering::{Calls, Code, Ownership, Passing, Value, check_call};

use super::loans::{Access, Holder, Loan, Remedy, Use};
use super::transfer::Transfer;
use crate::check::host::adopt;
use crate::check::program::{LocalId, Role, Storage};
use crate::check::tree::{Call, Callee, Capture, Closure, ClosureForm, ExprKind, Reach, Supply};
use crate::check::ty::{Head, Traits, Ty};
use crate::diagnostic::{Diagnostic, code};
use crate::source::Span;

/// A closure whose body is being walked.
pub(super) struct OpenClosure {
    pub first_local: LocalId,
    pub first_loan: usize,
    /// Its uses of what it captures.
    pub uses: Vec<Use>,
    /// Whether it waits while it is changing one of those.
    pub is_exclusive: bool,
}

impl Transfer<'_, '_> {
    pub(super) fn closure(&mut self, closure: &mut Closure, ty: &Ty) -> Calls {
        closure.receiver.iter_mut().for_each(|(_, receiver)| self.expr(receiver));
        if let (Head::Callable { owned, .. }, true) =
            (ty.head, closure.form != ClosureForm::Repeated)
        {
            closure.takes =
                (0..closure.params.len()).map(|index| owned >> index & 1 == 1).collect();
        }
        for (&id, &takes) in closure.params.iter().zip(&closure.takes) {
            let (param, traits) =
                (self.program.local(id), self.program.traits(&self.program.local(id).ty));
            let copies = traits.has(Traits::COPY) || traits.has(Traits::CLONE) && param.is_changed;
            self.program.local_mut(id).storage =
                if takes || copies { Storage::Owned } else { Storage::Ref };
        }

        let (first_local, first_loan) = (closure.first_local, self.loans.len());
        self.closures.push(OpenClosure {
            first_local,
            first_loan,
            uses: Vec::new(),
            is_exclusive: false,
        });
        self.expr(&mut closure.body);
        self.loans.truncate(first_loan);
        let Some(OpenClosure { uses, is_exclusive, .. }) = self.closures.pop() else {
            return Calls::Shared;
        };

        let moved = uses.iter().find(|found| found.access == Access::Move);
        match (moved, closure.form) {
            (Some(_), ClosureForm::Repeated) => return Calls::Once,
            (Some(moved), ClosureForm::Boxed) => {
                let name = &self.program.local(moved.local).name;
                let message = format!(
                    "this closure can be called again, and its first call gives `{name}` away"
                );
                self.refuse(None, Diagnostic::new(code::USE_AFTER_MOVE, moved.span, message));
                return Calls::Once;
            }
            _ => {}
        }
        let is_called_by_copy = closure.is_async && closure.form == ClosureForm::Boxed;
        for capture in &mut closure.captures {
            let own = uses.iter().filter(|found| {
                capture.value.place().is_some_and(|place| place.local == found.local)
            });
            let access = own.map(|found| found.access).max().unwrap_or(Access::Read);
            if closure.reach >= Reach::Stored || access == Access::Move {
                self.keep(capture, access, closure.reach, is_called_by_copy);
            }
        }
        if closure.reach == Reach::Inline {
            let lent =
                Vec::from_iter(uses.into_iter().filter(|found| found.access != Access::Move));
            lent.iter().for_each(|found| self.access(found.clone()));
            self.loans.extend(
                lent.into_iter().map(|found| Loan::new(found, Remedy::Share, Holder::Operation)),
            );
        }
        if is_exclusive { Calls::Exclusive } else { Calls::Shared }
    }

    /// Captures a variable for longer than a loan can last.
    fn keep(&mut self, capture: &mut Capture, access: Access, reach: Reach, needs_clone: bool) {
        let (Some(place), span) = (capture.value.place(), capture.value.span) else { return };
        let (id, local) = (place.local, self.program.local(place.local));
        let traits = self.program.traits(&local.ty);
        if reach == Reach::Threaded && (access == Access::Change || !traits.has(Traits::SEND)) {
            let verb = if access == Access::Change { "change" } else { "use" };
            let message = format!("a job on another thread cannot {verb} `{}`", local.name);
            let diagnostic = Diagnostic::new(code::BORROW_CONFLICT, span, message);
            return self.refuse(
                None,
                diagnostic.with_help("give the job plain data, and return its result"),
            );
        }
        // The closure must see what the function does to the variable afterwards.
        let may_change = local.role == Role::Variable
            && local.is_changed
            && (local.is_mut || place.next_use.is_some());
        let is_needed_twice =
            if traits.has(Traits::CLONE) { may_change } else { !self.can_move(&capture.value) };
        let shares = reach != Reach::Threaded
            && match access {
                Access::Move => false,
                Access::Change => true,
                Access::Read if needs_clone && !traits.has(Traits::CLONE) => true,
                Access::Read => {
                    reach == Reach::Stored && is_needed_twice
                        || local.is_shared && !traits.has(Traits::CLONE)
                }
            };
        if shares && self.share(id) {
            capture.supply = Supply::Share;
            return self.access(Use { is_in_closure: true, ..Use::new(place, access, span) });
        }
        if access == Access::Change {
            return self.refuse_keeping(id, span);
        }
        capture.supply = Supply::Value;
        self.take(&mut capture.value, false);
    }

    pub(super) fn refuse_keeping(&mut self, local: LocalId, span: Span) {
        let message = format!(
            "`{}` is only borrowed here, and this would keep it to change it later",
            self.program.local(local).name
        );
        let help = "use it in the statement that makes it, or keep the state in a `Mutex`";
        self.refuse(None, Diagnostic::new(code::BORROW_CONFLICT, span, message).with_help(help));
    }

    /// The parameters whose bodies decide whether `closure` keeps its arguments.
    fn deciding_parameters(&self, closure: &Closure) -> Vec<LocalId> {
        closure.forwards_to.as_ref().unwrap_or(&closure.params).clone()
    }

    /// Settles how a consumer passes arguments to its callbacks, now that their bodies are known.
    pub(super) fn plan_callbacks(&mut self, call: &mut Call) {
        let Callee::Source(source) = &mut call.callee else { return };
        let (node, plan) = &mut **source;
        for (argument, operand) in node.arguments.iter_mut().zip(&call.operands[1..]) {
            if let (Value::Callable(callable), ExprKind::Closure(closure)) =
                (&mut argument.value, &operand.value.kind)
            {
                for (parameter, id) in
                    callable.parameters.iter_mut().zip(self.deciding_parameters(closure))
                {
                    let local = self.program.local(id);
                    parameter.is_kept =
                        local.is_taken || local.is_changed || local.storage == Storage::RefMut;
                }
            }
        }
        if let Some(settled) = check_call(&self.host(), node).plan {
            *plan = settled;
        }
        for (index, operand) in call.operands[1..].iter_mut().enumerate() {
            if let ExprKind::Closure(closure) = &mut operand.value.kind {
                closure.takes =
                    vec![plan.passing(index) != Some(Passing::Borrowed); closure.params.len()];
            }
        }
    }

    /// Reports what is wrong with a consumer call. `calls` has one entry an operand.
    pub(super) fn judge_callbacks(&mut self, call: &mut Call, calls: &[Calls], span: Span) {
        let Callee::Source(source) = &mut call.callee else { return };
        let (node, plan) = &mut **source;
        for (argument, &calls) in node.arguments.iter_mut().zip(&calls[1..]) {
            if let Value::Callable(callable) = &mut argument.value {
                callable.calls = calls;
            }
        }
        for found in check_call(&self.host(), node).diagnostics {
            // The same fault would be reported again inside the callback.
            let is_at = |value: Span| {
                found.span.start <= value.start as usize && value.end as usize <= found.span.end
            };
            for operand in call.operands.iter().filter(|operand| is_at(operand.value.span)) {
                if let (
                    ExprKind::Closure(closure),
                    Code::CallbackOwnership | Code::ReporterSignature,
                ) = (&operand.value.kind, found.code)
                {
                    let mut params = self.deciding_parameters(closure);
                    params.retain(|&id| self.program.local(id).ownership == Ownership::Borrowed);
                    self.outcome
                        .explained
                        .extend(params.into_iter().chain(closure.params.iter().copied()));
                }
            }
            self.refuse(None, adopt(span.file, found));
        }
        self.outcome.metadata.push((span, plan.metadata(&self.host())));
    }
}
