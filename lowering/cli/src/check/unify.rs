//! The inference variables of one body.

use super::ty::{Head, Ty, TypeId};

/// The most names that one type may hold. Each line of `x = (x, x)` doubles them.
pub(super) const MAX_TYPE_SIZE: usize = 500;

#[derive(Clone, Debug)]
enum Slot {
    Free,
    /// The type of the literal `None`, which is either `None` or an `Option`.
    NoneLike,
    Bound(Ty),
}

#[derive(Debug, Default)]
pub(super) struct Variables {
    slots: Vec<Slot>,
    /// What the unification in progress has overwritten.
    trail: Vec<(usize, Slot)>,
}

impl Variables {
    pub fn fresh(&mut self) -> Ty {
        self.add(Slot::Free)
    }

    pub fn fresh_none(&mut self) -> Ty {
        self.add(Slot::NoneLike)
    }

    fn add(&mut self, slot: Slot) -> Ty {
        self.slots.push(slot);
        Ty::bare(Head::Variable(self.slots.len() - 1))
    }

    /// `ty` with its head known, if that has been inferred.
    pub fn shallow<'a>(&'a self, mut ty: &'a Ty) -> &'a Ty {
        while let Head::Variable(index) = ty.head
            && let Slot::Bound(bound) = &self.slots[index]
        {
            ty = bound;
        }
        ty
    }

    pub fn is_none_like(&self, ty: &Ty) -> bool {
        let Head::Variable(index) = self.shallow(ty).head else { return false };
        matches!(self.slots[index], Slot::NoneLike)
    }

    /// `ty` with all that has been inferred so far. What lies past the size limit is unknown.
    pub fn resolve(&self, ty: &Ty) -> Ty {
        self.expand(ty, &mut (MAX_TYPE_SIZE + 1))
    }

    fn expand(&self, ty: &Ty, budget: &mut usize) -> Ty {
        let Some(rest) = budget.checked_sub(1) else { return Ty::UNKNOWN };
        *budget = rest;
        let ty = self.shallow(ty);
        Ty { head: ty.head, args: ty.args.iter().map(|arg| self.expand(arg, budget)).collect() }
    }

    /// `ty` for good: what nothing has constrained is `None`.
    pub fn finish(&self, ty: &mut Ty) {
        if ty.mentions(&|head| matches!(head, Head::Variable(_))) {
            let default = |ty: Ty| if let Head::Variable(_) = ty.head { Ty::NONE } else { ty };
            *ty = self.resolve(ty).map(&mut { default });
        }
    }

    /// Makes two types equal, or changes nothing.
    pub fn unify(&mut self, left: &Ty, right: &Ty) -> bool {
        let (left, right) = (self.resolve(left), self.resolve(right));
        let is_equal = self.equate(&left, &right);
        while let Some((index, slot)) = self.trail.pop() {
            if !is_equal {
                self.slots[index] = slot;
            }
        }
        is_equal
    }

    fn equate(&mut self, left: &Ty, right: &Ty) -> bool {
        for (variable, other) in [(left, right), (right, left)] {
            if let Head::Variable(index) = variable.head
                && let Slot::Bound(_) = self.slots[index]
            {
                return self.equate(&self.resolve(variable), other);
            }
        }
        match (left.head, right.head) {
            (Head::Variable(a), Head::Variable(b)) if a == b => true,
            // The newer one points at the older, which keeps chains short.
            (Head::Variable(a), Head::Variable(b)) => {
                let (older, newer) = (a.min(b), a.max(b));
                if let Slot::NoneLike = self.slots[newer] {
                    self.set(older, Slot::NoneLike);
                }
                self.set(newer, Slot::Bound(Ty::bare(Head::Variable(older))));
                true
            }
            (Head::Variable(index), _) => self.bind(index, right),
            (_, Head::Variable(index)) => self.bind(index, left),
            (Head::Unknown, _) => right.args.iter().all(|arg| self.equate(left, arg)),
            (_, Head::Unknown) => left.args.iter().all(|arg| self.equate(arg, right)),
            (a, b) => {
                a == b
                    && left.args.len() == right.args.len()
                    && left.args.iter().zip(&right.args).all(|(a, b)| self.equate(a, b))
            }
        }
    }

    fn bind(&mut self, index: usize, ty: &Ty) -> bool {
        let fits = match self.slots[index] {
            Slot::NoneLike => *ty == Ty::NONE || ty.is(TypeId::OPTION) || *ty == Ty::UNKNOWN,
            _ => true,
        };
        let is_cyclic = self.resolve(ty).mentions(&|head| head == Head::Variable(index));
        if fits && !is_cyclic {
            self.set(index, Slot::Bound(ty.clone()));
        }
        fits && !is_cyclic
    }

    fn set(&mut self, index: usize, slot: Slot) {
        self.trail.push((index, std::mem::replace(&mut self.slots[index], slot)));
    }

    /// Whether the types could be made equal, judging each variable alone.
    pub fn could_unify(&self, left: &Ty, right: &Ty) -> bool {
        let (left, right) = (self.shallow(left), self.shallow(right));
        let is_open = |ty: &Ty| matches!(ty.head, Head::Unknown | Head::Variable(_));
        is_open(left)
            || is_open(right)
            || left.head == right.head
                && left.args.len() == right.args.len()
                && left.args.iter().zip(&right.args).all(|(a, b)| self.could_unify(a, b))
    }
}
