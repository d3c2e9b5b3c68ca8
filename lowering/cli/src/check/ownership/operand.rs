//! How each operand of a call is supplied.

use chaski_lowering::{Calls, Host as _, Ownership};

use super::loans::{Access, Holder, Loan, Remedy, Use};
use super::transfer::Transfer;
use crate::check::program::{Role, Storage};
use crate::check::tree::{Call, Callee, ExprKind, Operand, Reach, Supply, Wants};
use crate::check::ty::{Head, Traits, Ty};
use crate::diagnostic::{Diagnostic, code};
use crate::source::Span;

/// What uses an operand.
#[derive(Clone, Copy)]
pub(super) struct User {
    pub reach: Reach,
    pub is_async: bool,
    /// Whether it runs the program's own code, which may reach a shared variable another way.
    pub runs_code: bool,
    /// Whether a `&str` will do for a `&String`.
    pub reads_text: bool,
}

impl User {
    /// A loop, scope or `await`.
    pub const STATEMENT: Self =
        Self { reach: Reach::Direct, is_async: false, runs_code: true, reads_text: false };
}

impl Transfer<'_, '_> {
    pub(super) fn call(&mut self, call: &mut Call, ty: &Ty, span: Span) {
        self.plan_callbacks(call);
        let is_async = call.is_lazy && ty.head == Head::Operation;
        let runs_code = match &call.callee {
            Callee::Function(id, _) => is_async || self.program.function(*id).stub.is_none(),
            Callee::Format { .. } => false,
            _ => true,
        };
        let reads_text = matches!(call.callee, Callee::Format { .. });
        let user = User { reach: call.reach, is_async, runs_code, reads_text };

        // A mutable loan starts only when every operand has been evaluated.
        let (first_loan, mut changed, mut calls) = (self.loans.len(), Vec::new(), Vec::new());
        for operand in &mut call.operands {
            calls.push(match &mut operand.value.kind {
                ExprKind::Closure(closure) => self.closure(closure, &operand.value.ty),
                _ => {
                    changed
                        .extend(self.supply(operand, user).map(|loan| (loan, self.touched.len())));
                    Calls::Shared
                }
            });
            if let ExprKind::Closure(_) = operand.value.kind {
                operand.form = self.form(operand.wants);
            }
        }
        call.is_staged =
            changed.iter().any(|(loan, since)| self.touched[*since..].contains(&loan.of.local));
        for (loan, _) in changed {
            if let Some(closure) =
                self.closures.last_mut().filter(|closure| loan.of.local < closure.first_local)
            {
                closure.is_exclusive |= is_async;
            }
            self.lend(loan);
        }
        self.separate_parts_of_cells(&call.operands);
        self.judge_callbacks(call, &calls, span);
        if call.reach != Reach::Inline {
            self.loans.truncate(first_loan);
        }
    }

    pub(super) fn lend(&mut self, loan: Loan) {
        self.access(loan.of.clone());
        self.loans.push(loan);
    }

    /// Supplies the one operand of a loop, scope or `await`.
    pub(super) fn supply_alone(&mut self, operand: &mut Operand) {
        if let Some(loan) = self.supply(operand, User::STATEMENT) {
            self.lend(loan);
        }
    }

    fn form(&self, wants: Wants) -> Storage {
        match wants {
            Wants::Value => Storage::Owned,
            Wants::Read => Storage::Ref,
            Wants::Text => Storage::Text,
            Wants::Drive => Storage::RefMut,
            Wants::Parameter(parameter) => self.program.local(parameter).storage,
        }
    }

    /// Decides one operand. A mutable loan is returned, for the caller to start.
    fn supply(&mut self, operand: &mut Operand, user: User) -> Option<Loan> {
        (operand.form, operand.supply) = (self.form(operand.wants), self.choose(operand, user));
        let Operand { value, form, supply, wants, .. } = operand;
        let Some(place) = value.place().cloned() else {
            if *wants == Wants::Drive {
                *form = Storage::Owned;
            }
            self.expr(value);
            return None;
        };
        self.indices(value);
        let is_source = *wants == Wants::Drive && !self.host().protocols(&value.ty).is_empty();
        let is_whole_source = is_source && place.steps.is_empty();
        if *wants == Wants::Drive
            && (*supply == Supply::Value || *supply == Supply::Share && is_whole_source)
        {
            *form = Storage::Owned;
        } else if *supply == Supply::Share && !user.is_async {
            let message = "an adapter cannot keep one field of a variable that is used elsewhere";
            let diagnostic = Diagnostic::new(code::BORROW_CONFLICT, value.span, message);
            self.refuse(
                None,
                diagnostic.with_help("use the adapter in the statement that makes it"),
            );
        }
        if *supply == Supply::Value {
            self.take(value, self.copied.contains(&value.span));
            return None;
        }
        if *form != Storage::RefMut && *wants != Wants::Drive {
            let remedy = if self.program.is_clone(&value.ty) { Remedy::Copy } else { Remedy::None };
            self.lend(Loan::new(
                Use::new(&place, Access::Read, value.span),
                remedy,
                Holder::Operation,
            ));
            return None;
        }
        let mut of = Use::new(&place, Access::Change, value.span);
        if let (Wants::Parameter(parameter), false) = (*wants, place.is_indexed()) {
            of.reached = self.program.local(parameter).reached;
        }
        self.loans.push(Loan::new(of.clone(), Remedy::None, Holder::Pin));
        let remedy = if is_whole_source { Remedy::Share } else { Remedy::None };
        let advances = is_source || user.is_async && !self.host().protocols(&value.ty).is_empty();
        Some(Loan { advances, ..Loan::new(of, remedy, Holder::Operation) })
    }

    fn choose(&mut self, Operand { value, wants, .. }: &Operand, user: User) -> Supply {
        let (form, traits) = (self.form(*wants), self.program.traits(&value.ty));
        let Some(place) = value.place().filter(|_| form != Storage::Owned) else {
            return Supply::Value;
        };
        let local = self.program.local(place.local);
        let is_readable_copy = form != Storage::RefMut && traits.has(Traits::CLONE);
        let is_awaited = *wants == Wants::Drive && self.program.awaited(&value.ty).is_some();
        if user.reach >= Reach::Stored {
            // A task runs beside its function, so the two can share only what neither changes.
            let races = user.reach > Reach::Stored && (form == Storage::RefMut || local.is_changed);
            let owns = is_readable_copy || is_awaited || races || self.can_move(value);
            if owns || !self.share(place.local) {
                if !owns && traits.has(Traits::CLONE) {
                    self.refuse_keeping(place.local, value.span);
                }
                return Supply::Value;
            }
            return Supply::Share;
        }
        let needs_copy = self.copied.contains(&value.span)
            || local.is_shared && user.runs_code
            || local.storage == Storage::Text && form == Storage::Ref && !user.reads_text;
        // Passing a guard or a sender for the last time gives it away, whatever the callee needs.
        let is_handed_over = !traits.has(Traits::INERT) && self.is_own_argument(*wants);
        match () {
            () if is_readable_copy && needs_copy => Supply::Value,
            () if (is_awaited || is_handed_over)
                && place.steps.is_empty()
                && self.can_move(value) =>
            {
                Supply::Value
            }
            () if local.is_shared && user.reach == Reach::Inline => Supply::Share,
            () => Supply::Loan,
        }
    }

    /// Whether the operand is for a parameter of one of the program's functions.
    fn is_own_argument(&self, wants: Wants) -> bool {
        let Wants::Parameter(parameter) = wants else { return false };
        let parameter = self.program.local(parameter);
        parameter.role == Role::Parameter
            && !parameter.is_storage_fixed
            && !parameter.is_mut
            && parameter.ownership != Ownership::Borrowed
    }
}
