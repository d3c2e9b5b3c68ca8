//! The loans in force at one point of a body, and what is done when a use runs into one.

use chaski_lowering::Code;

use super::transfer::Transfer;
use crate::check::program::{LocalId, Role, Storage};
use crate::check::tree::{Expr, ExprKind, FieldSet, Member, Operand, Place, Supply};
use crate::check::ty::Traits;
use crate::diagnostic::{Diagnostic, code};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Access {
    Read,
    Change,
    Move,
}

/// One use of a variable or of some of its fields.
#[derive(Clone, Debug)]
pub(super) struct Use {
    pub local: LocalId,
    pub fields: Vec<Member>,
    /// What it can reach of the fields below those.
    pub reached: FieldSet,
    pub access: Access,
    pub span: Span,
    pub is_in_closure: bool,
}

impl Use {
    pub fn new(place: &Place, access: Access, span: Span) -> Self {
        Self {
            local: place.local,
            fields: place.fields(),
            reached: FieldSet::ALL,
            access,
            span,
            is_in_closure: false,
        }
    }

    /// Whether `part` lies in a field that this use never reaches.
    fn spares(&self, part: &Use) -> bool {
        part.fields.get(self.fields.len()).is_some_and(|&field| !self.reached.has(field))
    }

    fn overlaps(&self, other: &Use) -> bool {
        self.local == other.local && self.fields.iter().zip(&other.fields).all(|(a, b)| a == b)
    }
}

/// A use that lasts.
#[derive(Clone, Debug)]
pub(super) struct Loan {
    pub of: Use,
    pub remedy: Remedy,
    pub holder: Holder,
    /// Whether it advances a source.
    pub advances: bool,
}

impl Loan {
    pub fn new(of: Use, remedy: Remedy, holder: Holder) -> Self {
        Self { of, remedy, holder, advances: false }
    }
}

/// How the holder could do without its loan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Remedy {
    None,
    Copy,
    Share,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Holder {
    Operation,
    /// It only needs the value to stay where it is.
    Pin,
    /// The loop at this depth, which is advancing the place.
    Loop(usize),
    /// The names of a pattern, bound at this depth of loops. It ends with their last use.
    Names(Vec<LocalId>, usize),
}

impl Transfer<'_, '_> {
    /// The loans that `wanted` runs into. Those outside a closure meet it when it is made.
    fn conflicts(&self, wanted: &Use) -> Vec<Loan> {
        let start = self.closures.last().map_or(0, |closure| closure.first_loan);
        let conflicts = |loan: &&Loan| {
            loan.of.overlaps(wanted)
                && match &loan.holder {
                    Holder::Pin => wanted.access == Access::Move,
                    // Such a loop borrows its source only while it advances it.
                    Holder::Loop(_)
                        if loan.of.access == Access::Read && wanted.spares(&loan.of) =>
                    {
                        false
                    }
                    Holder::Names(names, depth)
                        if *depth == self.overlaps.len() && self.are_done(names, wanted.span) =>
                    {
                        false
                    }
                    _ => wanted.access != Access::Read || loan.of.access != Access::Read,
                }
        };
        self.loans[start..].iter().filter(conflicts).cloned().collect()
    }

    fn are_done(&self, names: &[LocalId], now: Span) -> bool {
        let is_lent = |name: &LocalId| self.loans.iter().any(|loan| loan.of.local == *name);
        // An assignment comes after its value, which is written after it.
        let now = now.start.max(self.evaluated);
        names.iter().all(|name| self.program.local(*name).last_mention <= now && !is_lent(name))
    }

    pub(super) fn access(&mut self, wanted: Use) {
        let local = self.program.local(wanted.local);
        if wanted.access == Access::Change && matches!(local.storage, Storage::Ref | Storage::Text)
        {
            let message =
                format!("`{}` is only borrowed here, so it cannot be changed", local.name);
            let diagnostic = Diagnostic::new(code::BORROW_CONFLICT, wanted.span, message);
            let help = match local.role {
                Role::Receiver => {
                    "change a copy, or if a trait has this method, give it `mut self` there"
                }
                _ => "take it as `Owned[...]`, or change a copy",
            };
            self.refuse(Some(wanted.local), diagnostic.with_help(help));
        }
        self.touched.push(wanted.local);
        if let Some(closure) =
            self.closures.last_mut().filter(|closure| wanted.local < closure.first_local)
        {
            closure.uses.push(Use { is_in_closure: true, ..wanted.clone() });
        }
        for loan in self.conflicts(&wanted) {
            if !self.settle(&loan, &wanted) {
                return self.report_conflict(&loan, &wanted);
            }
        }
    }

    /// A cell is borrowed as a whole, so a call that changes one part cannot be lent another.
    pub(super) fn separate_parts_of_cells(&mut self, operands: &[Operand]) {
        let loan = |Operand { value, form, supply, .. }: &Operand| {
            let place = value.place().filter(|place| self.program.local(place.local).is_shared)?;
            let (access, remedy) = match form {
                Storage::RefMut => (Access::Change, Remedy::None),
                _ if self.program.is_clone(&value.ty) => (Access::Read, Remedy::Copy),
                _ => (Access::Read, Remedy::None),
            };
            let of = Use::new(place, access, value.span);
            (*supply == Supply::Loan).then(|| Loan::new(of, remedy, Holder::Operation))
        };
        let loans = Vec::from_iter(operands.iter().filter_map(loan));
        for (position, Loan { of: changed, .. }) in loans.iter().enumerate() {
            if changed.access != Access::Change {
                continue;
            }
            let later_reads =
                loans[position..].iter().filter(|loan| loan.of.access == Access::Read);
            for other in loans[..position].iter().chain(later_reads) {
                // Parts that overlap have met already.
                let is_beside = other.of.local == changed.local && !other.of.overlaps(changed);
                if is_beside && !self.settle(other, changed) {
                    return self.report_conflict(other, changed);
                }
            }
        }
    }

    /// Makes room for `wanted`, if that can be done.
    fn settle(&mut self, loan: &Loan, wanted: &Use) -> bool {
        match (&loan.holder, loan.remedy) {
            (&Holder::Loop(depth), _) if wanted.access != Access::Read => {
                self.overlaps[depth].push(wanted.span);
                true
            }
            (_, Remedy::Copy) => {
                self.is_stale |= self.copied.insert(loan.of.span);
                true
            }
            _ if wanted.access == Access::Move
                || loan.advances && wanted.access == Access::Change =>
            {
                false
            }
            (_, remedy) => {
                (remedy == Remedy::Share || wanted.is_in_closure && loan.of.access == Access::Read)
                    && self.share(loan.of.local)
            }
        }
    }

    fn report_conflict(&mut self, loan: &Loan, wanted: &Use) {
        let name = &self.program.local(wanted.local).name;
        let (code, message) = match wanted.access {
            Access::Change if loan.advances => (
                Code::OverlappingAdvancement.as_str(),
                format!("`{name}` is already being advanced"),
            ),
            Access::Move => {
                (code::USE_AFTER_MOVE, format!("`{name}` cannot be given away while it is in use"))
            }
            Access::Change => {
                (code::BORROW_CONFLICT, format!("`{name}` cannot be changed while it is in use"))
            }
            Access::Read => (
                code::BORROW_CONFLICT,
                format!("`{name}` cannot be read while it is being changed"),
            ),
        };
        let diagnostic = Diagnostic::new(code, wanted.span, message)
            .with_related(loan.of.span, "this use has not ended");
        let help = if loan.of.is_in_closure && loan.of.spares(wanted) {
            "a callback holds all of its receiver; call it in the body of a loop over this field"
        } else {
            "finish one use before the other starts, or keep the state in a `Mutex`"
        };
        self.refuse(None, diagnostic.with_help(help));
    }

    /// Puts a variable in a cell, if its function is free to.
    pub(super) fn share(&mut self, id: LocalId) -> bool {
        let local = self.program.local(id);
        let can_write_back = local.storage == Storage::RefMut
            && local.role != Role::Variable
            && self.program.is_clone(&local.ty);
        let can_share = local.storage == Storage::Owned || can_write_back;
        if can_share && !local.is_shared {
            self.program.local_mut(id).is_shared = true;
            self.is_stale = true;
        }
        can_share
    }

    pub(super) fn is_captured(&self, local: LocalId) -> bool {
        self.closures.last().is_some_and(|closure| local < closure.first_local)
    }

    /// Whether `expr` is a place whose value nothing else needs.
    pub(super) fn can_move(&self, expr: &Expr) -> bool {
        expr.place().is_some_and(|place| {
            let local = self.program.local(place.local);
            place.next_use.is_none()
                && local.storage == Storage::Owned
                && !local.is_shared
                && !place.is_indexed()
                && !self.is_captured(place.local)
                && self.conflicts(&Use::new(place, Access::Move, expr.span)).is_empty()
        })
    }

    /// Uses a place as a value. Its indices have been dealt with.
    pub(super) fn take(&mut self, expr: &mut Expr, must_copy: bool) {
        let traits = self.program.traits(&expr.ty);
        let is_copied = traits.has(Traits::COPY)
            || traits.has(Traits::CLONE) && (must_copy || !self.can_move(expr));
        let ExprKind::Place(place) = &mut expr.kind else { return };
        place.is_cloned = is_copied && !traits.has(Traits::COPY);
        if is_copied {
            return self.access(Use::new(place, Access::Read, expr.span));
        }
        let wanted = Use::new(place, Access::Move, expr.span);
        let (local, ty) = (self.program.local(place.local), self.program.display(&expr.ty));
        let refusal = |span, message: String| Diagnostic::new(code::USE_AFTER_MOVE, span, message);
        let name = &local.name;
        let refusal = if !self.conflicts(&wanted).is_empty() {
            None
        } else if place.is_indexed() {
            let message = format!("`{ty}` cannot be copied, so it cannot be taken out by indexing");
            Some(
                refusal(expr.span, message)
                    .with_help("remove it with `pop`, or loop over the list"),
            )
        } else if local.storage != Storage::Owned || local.is_shared && !place.steps.is_empty() {
            let message = format!("`{ty}` cannot be copied, and `{name}` is only borrowed here");
            let help = "declare it `Owned[...]`, or hold the value in an `Option` and `take()` it";
            Some(refusal(expr.span, message).with_help(help))
        } else {
            place.next_use.map(|next| {
                let moved = if next == expr.span {
                    "on the loop's previous pass, here"
                } else {
                    "it is given away here"
                };
                refusal(next, format!("`{name}` is used after it has been given away"))
                    .with_related(expr.span, moved)
                    .with_note(format!("`{ty}` cannot be copied"))
            })
        };
        let is_borrowed = local.storage != Storage::Owned;
        if let Some(refusal) = refusal {
            self.refuse(is_borrowed.then_some(wanted.local), refusal);
        }
        self.moved.push(wanted.local);
        self.access(wanted);
    }
}
