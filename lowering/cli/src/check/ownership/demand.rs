//! Which variables are changed or given away, and so how each parameter is passed.

use chaski_lowering::Ownership;

use crate::check::Program;
use crate::check::program::{LocalId, Role, Storage};
use crate::check::tree::{Expr, ExprKind, FieldSet, ForKind, Operand, Pattern, Reach, Step, Wants};
use crate::check::ty::{Traits, Ty};

/// A variable that stands for a place: a parameter for an argument, or a pattern's name for a part
/// of its subject. What is asked of the one is asked of the other.
struct Edge {
    from: LocalId,
    to: LocalId,
    /// Whether giving `from` away needs all of `to`, and not a copy of some part.
    takes_whole: bool,
    /// Whether `from` is a parameter for all of `to`, so that they have the same fields.
    is_same: bool,
}

struct Demand<'p, 's> {
    program: &'p mut Program<'s>,
    edges: Vec<Edge>,
    /// Earlier variables are captured by a closure that has to own them.
    first_own: LocalId,
}

pub(super) fn infer(program: &mut Program) {
    let mut demand = Demand { program, edges: Vec::new(), first_own: LocalId(0) };
    for id in 0..demand.program.functions.len() {
        let mut body = demand.program.functions[id].body.take();
        body.iter_mut().flat_map(|body| &mut body.stmts).for_each(|stmt| demand.value(stmt));
        if body.is_none() {
            for param in demand.program.functions[id].params.clone() {
                demand.program.local_mut(param).reached = FieldSet::ALL;
            }
        }
        demand.program.functions[id].body = body;
    }
    let Demand { mut edges, .. } = demand;
    edges.sort_by_key(|edge| edge.from);
    let mut pending = Vec::from_iter(&edges);
    while let Some(edge) = pending.pop() {
        let (changes, takes) = asked(program, edge.from);
        let reached = if edge.is_same { program.local(edge.from).reached } else { FieldSet::NONE };
        let to = program.local_mut(edge.to);
        let before = (to.is_changed, to.is_taken, to.reached);
        to.reached.add(reached);
        to.is_changed |= changes;
        to.is_taken |= takes && edge.takes_whole;
        if (to.is_changed, to.is_taken, to.reached) != before {
            let start = edges.partition_point(|next| next.from < edge.to);
            pending.extend(edges[start..].iter().take_while(|next| next.from == edge.to));
        }
    }
    for id in (0..program.locals.len()).map(LocalId) {
        program.local_mut(id).storage = passing(program, id);
    }
}

/// Whether `id` changes the place that it stands for, and whether it takes it.
fn asked(program: &Program, id: LocalId) -> (bool, bool) {
    let local = program.local(id);
    match local.role {
        Role::Variable => (local.is_changed, local.is_taken && !program.is_clone(&local.ty)),
        _ => (passing(program, id) == Storage::RefMut, passing(program, id) == Storage::Owned),
    }
}

fn passing(program: &Program, id: LocalId) -> Storage {
    let local = program.local(id);
    if local.is_storage_fixed || local.role == Role::Variable {
        return local.storage;
    }
    let traits = program.traits(&local.ty);
    let borrowed = if local.ty == Ty::STR { Storage::Text } else { Storage::Ref };
    let is_scalar = [Ty::INT, Ty::FLOAT, Ty::BOOL].contains(&local.ty);
    match local.ownership {
        _ if is_scalar || traits.has(Traits::COPY) && !local.is_mut => Storage::Owned,
        Ownership::Owned => Storage::Owned,
        Ownership::Borrowed if !local.is_mut => borrowed,
        Ownership::Inferred if local.is_taken && !traits.has(Traits::CLONE) => Storage::Owned,
        _ if local.is_mut => Storage::RefMut,
        // Changing a copy changes nothing for the caller. A sender must drop when the call ends.
        _ if traits.has(Traits::CLONE) && local.role == Role::Parameter => {
            let needs_own = local.is_changed || local.is_taken || !traits.has(Traits::INERT);
            if needs_own { Storage::Owned } else { borrowed }
        }
        _ if local.is_changed => Storage::RefMut,
        _ => borrowed,
    }
}

impl Demand<'_, '_> {
    fn value(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Place(_) => self.place(expr, false, true),
            ExprKind::Call(call) => {
                call.operands.iter_mut().for_each(|operand| self.operand(operand, call.reach))
            }
            ExprKind::Await(operand) => self.operand(operand, Reach::Direct),
            ExprKind::Assign { target, value } => {
                self.value(value);
                self.place(target, true, false);
            }
            ExprKind::Closure(closure) => {
                closure.receiver.iter_mut().for_each(|(_, receiver)| self.value(receiver));
                let outer = self.first_own;
                if closure.reach >= Reach::Stored {
                    self.first_own = closure.first_local;
                }
                self.value(&mut closure.body);
                self.first_own = outer;
            }
            ExprKind::Match { subject, arms } => {
                self.operand(subject, Reach::Direct);
                for arm in arms {
                    self.view(&arm.pattern, &subject.value);
                    arm.guard
                        .iter_mut()
                        .chain(&mut arm.body.stmts)
                        .for_each(|expr| self.value(expr));
                }
            }
            ExprKind::For(each) => {
                self.operand(&mut each.source, Reach::Direct);
                if let ForKind::List = each.kind {
                    self.view(&each.pattern, &each.source.value);
                }
                each.body.stmts.iter_mut().for_each(|stmt| self.value(stmt));
            }
            ExprKind::Scope(scope) => {
                self.operand(&mut scope.head, Reach::Direct);
                scope.body.stmts.iter_mut().for_each(|stmt| self.value(stmt));
            }
            _ => expr.for_each_child(&mut |child| self.value(child)),
        }
    }

    fn operand(&mut self, Operand { value, wants, .. }: &mut Operand, reach: Reach) {
        let Some(place) = value.place() else { return self.value(value) };
        let is_kept = reach >= Reach::Stored && !self.program.is_clone(&value.ty);
        let is_awaited = place.steps.is_empty() && self.program.awaited(&value.ty).is_some();
        match *wants {
            Wants::Value => self.place(value, false, true),
            Wants::Read | Wants::Text => self.place(value, false, is_kept),
            Wants::Drive => self.place(value, true, is_kept || is_awaited),
            Wants::Parameter(from) => {
                let (to, is_same) = (place.local, place.steps.is_empty());
                self.edges.push(Edge { from, to, takes_whole: self.takes_whole(value), is_same });
                let reached = self.program.local(to).reached;
                self.place(value, false, is_kept);
                if is_same {
                    // The parameter says which fields this use reaches.
                    self.program.local_mut(to).reached = reached;
                }
            }
        }
    }

    fn view(&mut self, pattern: &Pattern, subject: &Expr) {
        let Some(place) = subject.place() else { return };
        let (to, takes_whole) = (place.local, self.takes_whole(subject));
        self.edges.extend(pattern.bindings().into_iter().map(|from| Edge {
            from,
            to,
            takes_whole,
            is_same: false,
        }));
    }

    fn takes_whole(&self, expr: &Expr) -> bool {
        expr.place().is_some_and(|place| {
            place.steps.is_empty() || !place.is_indexed() && !self.program.is_clone(&expr.ty)
        })
    }

    fn place(&mut self, expr: &mut Expr, changes: bool, takes: bool) {
        let takes = takes && self.takes_whole(expr);
        let ExprKind::Place(place) = &mut expr.kind else { return };
        let is_captured = place.local < self.first_own
            && !self.program.is_clone(&self.program.local(place.local).ty);
        let local = self.program.local_mut(place.local);
        local.reached.add(match place.steps.first() {
            Some(&Step::Field(member)) => FieldSet::of(member),
            _ => FieldSet::ALL,
        });
        local.is_changed |= changes;
        local.is_taken |= takes || is_captured;
        for index in place.indices() {
            match index.kind {
                ExprKind::Place(_) => self.place(index, false, false),
                _ => self.value(index),
            }
        }
    }
}
