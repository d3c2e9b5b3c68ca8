//! The walk that decides each use of a variable, in the order of evaluation.

use std::collections::HashSet;

use chaski_lowering::Metadata;

use super::closure::OpenClosure;
use super::loans::{Access, Holder, Loan, Remedy, Use};
use crate::check::Program;
use crate::check::host::{Host, adopt, offsets};
use crate::check::program::{LocalId, Storage};
use crate::check::tree::{
    Arm, Block, Expr, ExprKind, FieldSet, For, ForKind, Operand, Pattern, Scope, Supply,
};
use crate::check::ty::Traits;
use crate::check::unify::Variables;
use crate::diagnostic::{Diagnostic, code};
use crate::source::Span;

#[derive(Default)]
pub(super) struct Outcome {
    /// Each error, with the borrowed parameter that it is about.
    pub refusals: Vec<(Option<LocalId>, Diagnostic)>,
    /// The parameters whose misuse a consumer call has reported.
    pub explained: Vec<LocalId>,
    pub metadata: Vec<(Span, Metadata)>,
}

pub(super) struct Transfer<'p, 's> {
    pub program: &'p mut Program<'s>,
    variables: Variables,
    pub loans: Vec<Loan>,
    pub closures: Vec<OpenClosure>,
    /// For each enclosing loop, the places in its body that advance its source.
    pub overlaps: Vec<Vec<Span>>,
    /// The variable of every use so far.
    pub touched: Vec<LocalId>,
    /// The variable of every move so far.
    pub moved: Vec<LocalId>,
    /// During an assignment, the end of its value.
    pub evaluated: u32,
    /// The places that get a copy, because a loan would be in the way.
    pub copied: HashSet<Span>,
    /// Whether a decision already made has been overturned, so that the walk must be repeated.
    pub is_stale: bool,
    pub outcome: Outcome,
}

pub(super) fn decide(program: &mut Program, body: &mut Block) -> Outcome {
    let mut copied = HashSet::new();
    loop {
        let (variables, loans, closures, overlaps, touched, moved, outcome) = Default::default();
        let mut walk = Transfer {
            program,
            variables,
            loans,
            closures,
            overlaps,
            touched,
            moved,
            evaluated: 0,
            copied,
            is_stale: false,
            outcome,
        };
        walk.block(body);
        if !walk.is_stale {
            return walk.outcome;
        }
        copied = walk.copied;
    }
}

impl Transfer<'_, '_> {
    pub(super) fn host(&self) -> Host<'_> {
        Host { program: self.program, variables: &self.variables }
    }

    pub(super) fn refuse(&mut self, about: Option<LocalId>, diagnostic: Diagnostic) {
        self.outcome.refusals.push((about, diagnostic));
    }

    fn block(&mut self, block: &mut Block) {
        block.stmts.iter_mut().for_each(|stmt| self.expr(stmt));
    }

    pub(super) fn expr(&mut self, expr: &mut Expr) {
        let first_loan = self.loans.len();
        match &mut expr.kind {
            // It may leave loans for the call that it is an operand of.
            ExprKind::Call(call) => return self.call(call, &expr.ty, expr.span),
            ExprKind::Closure(closure) => _ = self.closure(closure, &expr.ty),
            ExprKind::Place(_) => {
                self.indices(expr);
                self.take(expr, false);
            }
            ExprKind::Await(operand) => self.supply_alone(operand),
            ExprKind::Assign { target, value } => {
                self.expr(value);
                self.indices(target);
                self.evaluated = value.span.end;
                target
                    .place()
                    .into_iter()
                    .for_each(|place| self.access(Use::new(place, Access::Change, target.span)));
                self.evaluated = 0;
            }
            ExprKind::Match { subject, arms } => self.match_(subject, arms),
            ExprKind::Loop { .. } => {
                self.overlaps.push(Vec::new());
                expr.for_each_child(&mut |child| self.expr(child));
                self.overlaps.pop();
            }
            ExprKind::For(each) => self.for_(each, expr.span),
            ExprKind::Scope(scope) => self.scope(scope),
            _ => expr.for_each_child(&mut |child| self.expr(child)),
        }
        self.loans.truncate(first_loan);
    }

    /// Evaluates the indices of a place. A key is only read.
    pub(super) fn indices(&mut self, expr: &mut Expr) {
        let ExprKind::Place(place) = &mut expr.kind else { return };
        for index in place.indices() {
            if index.place().is_some() {
                self.indices(index);
                self.take(index, true);
            } else {
                self.expr(index);
            }
        }
    }

    /// Decides whether `names`, which patterns bind inside `subject`, own their values or refer
    /// into it. In the second case, returns the loan that they amount to.
    fn view(&mut self, subject: &mut Operand, mut names: Vec<LocalId>) -> Option<Loan> {
        names.retain(|&name| !self.program.is_copy(&self.program.local(name).ty));
        names.iter().for_each(|&name| self.program.local_mut(name).storage = Storage::Owned);
        subject.supply = Supply::Value;
        let value = &mut subject.value;
        let Some(place) = value.place().cloned() else {
            self.expr(value);
            return None;
        };
        self.indices(value);
        let locals = || names.iter().map(|&name| self.program.local(name));
        let changes = locals().any(|name| name.is_changed);
        let takes = locals().any(|name| {
            name.is_taken && (self.can_move(value) || !self.program.is_clone(&name.ty))
        });
        let (root, can_copy) =
            (self.program.local(place.local), !changes && self.program.is_clone(&value.ty));
        let must_copy = can_copy && (root.is_shared || self.copied.contains(&value.span));
        if takes || must_copy {
            self.take(value, must_copy);
            return None;
        }
        let read = if root.storage == Storage::Text { Storage::Text } else { Storage::Ref };
        for &name in &names {
            let name = self.program.local_mut(name);
            name.storage = if name.is_changed { Storage::RefMut } else { read };
        }
        (subject.supply, subject.form) =
            (Supply::Loan, if changes { Storage::RefMut } else { Storage::Ref });
        let of = Use::new(&place, if changes { Access::Change } else { Access::Read }, value.span);
        self.access(of.clone());
        let of = self.with_whole_cell(of);
        Some(Loan::new(of, if can_copy { Remedy::Copy } else { Remedy::None }, Holder::Operation))
    }

    /// A cell is borrowed as a whole, so a lasting use of a part of one is a use of all of it.
    fn with_whole_cell(&self, of: Use) -> Use {
        if self.program.local(of.local).is_shared { Use { fields: Vec::new(), ..of } } else { of }
    }

    fn match_(&mut self, subject: &mut Operand, arms: &mut [Arm]) {
        let loan = self.view(subject, arms.iter().flat_map(|arm| arm.pattern.bindings()).collect());
        let first_loan = self.loans.len();
        for Arm { pattern, guard, body } in arms {
            if let Some(guard) = guard {
                self.guard(guard, pattern, loan.as_ref());
            }
            let mut names = pattern.bindings();
            names.retain(|&name| self.program.local(name).storage != Storage::Owned);
            match loan.clone() {
                Some(loan) if self.program.local(loan.of.local).is_shared => self.loans.push(loan),
                Some(loan) if !names.is_empty() => {
                    self.loans
                        .push(Loan { holder: Holder::Names(names, self.overlaps.len()), ..loan });
                }
                _ => {}
            }
            self.block(body);
            self.loans.truncate(first_loan);
        }
    }

    /// A guard can only read the subject and the names bound in it.
    fn guard(&mut self, guard: &mut Expr, pattern: &Pattern, subject: Option<&Loan>) {
        let first_loan = self.loans.len();
        self.loans.extend(subject.cloned());
        for local in pattern.bindings() {
            let span = self.program.local(local).span;
            let of = Use {
                local,
                fields: Vec::new(),
                reached: FieldSet::ALL,
                access: Access::Read,
                span,
                is_in_closure: false,
            };
            self.loans.push(Loan::new(of, Remedy::None, Holder::Operation));
        }
        self.expr(guard);
        self.loans.truncate(first_loan);
    }

    fn for_(&mut self, each: &mut For, header: Span) {
        let (first_loan, depth) = (self.loans.len(), self.overlaps.len());
        if let ForKind::List = each.kind {
            let loan = self.view(&mut each.source, each.pattern.bindings());
            self.loans.extend(loan);
        } else {
            self.supply_alone(&mut each.source);
            // The loans that have now started keep their places from moving, and say why.
            self.loans.extract_if(first_loan.., |loan| loan.holder == Holder::Pin).for_each(drop);
            let named = each.source.value.place().filter(|_| each.source.supply == Supply::Loan);
            let is_named = named.is_some();
            let cell = named
                .filter(|place| !place.steps.is_empty())
                .map(|place| Use::new(place, Access::Change, header));
            let cell = cell
                .map(|of| self.with_whole_cell(of))
                .filter(|of| self.program.local(of.local).is_shared);
            for loan in self.loans[first_loan..].iter_mut().filter(|loan| loan.advances) {
                loan.holder = Holder::Loop(depth);
                // A loop names its own source afresh for each item, so the body may read it.
                if is_named {
                    loan.of.access = Access::Read;
                }
            }
            self.loans.extend(cell.map(|of| Loan::new(of, Remedy::None, Holder::Operation)));
        }
        self.overlaps.push(Vec::new());
        self.block(&mut each.body);
        let overlaps = self.overlaps.pop().unwrap_or_default();
        if let ForKind::Async(plan) = &each.kind {
            let found =
                plan.check_body(&self.host(), &Vec::from_iter(overlaps.into_iter().map(offsets)));
            return found
                .into_iter()
                .for_each(|found| self.refuse(None, adopt(header.file, found)));
        }
        for span in overlaps {
            let diagnostic = Diagnostic::new(
                code::BORROW_CONFLICT,
                span,
                "a loop is still reading this iterator",
            );
            self.refuse(None, diagnostic.with_related(header, "this loop holds it until it ends"));
        }
    }

    fn scope(&mut self, scope: &mut Scope) {
        let first_loan = self.loans.len();
        self.supply_alone(&mut scope.head);
        // The manager is named afresh for its exit, so the body may do anything but move it.
        self.loans[first_loan..].iter_mut().for_each(|loan| loan.holder = Holder::Pin);
        let first_move = self.moved.len();
        self.block(&mut scope.body);

        let moved: HashSet<_> = self.moved[first_move..].iter().copied().collect();
        let is_restored = |id: &LocalId| {
            *id < scope.first_local && moved.contains(id) && !self.program.local(*id).is_shared
        };
        scope.restored =
            scope.live.each_ref().map(|live| live.iter().copied().filter(is_restored).collect());
        // They are assigned back.
        scope
            .restored
            .iter()
            .flatten()
            .for_each(|&id| self.program.local_mut(id).is_changed = true);
        let is_kept = |id: &LocalId| {
            let (local, traits) =
                (self.program.local(*id), self.program.traits(&self.program.local(*id).ty));
            scope.live[0].binary_search(id).is_ok()
                || (local.is_shared || traits.has(Traits::COPY)) && local.last_mention > scope.end
                || !traits.has(Traits::INERT) && !moved.contains(id)
        };
        scope.kept = scope.declared.iter().copied().filter(is_kept).collect();
    }
}
