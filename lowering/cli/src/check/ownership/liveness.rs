//! For each use of a variable, where its value may be used next. The walk runs backwards.

use std::collections::{BTreeMap, HashMap};

use crate::check::Program;
use crate::check::program::LocalId;
use crate::check::tree::{Block, Capture, Closure, Expr, ExprKind, Pattern, Scope, Supply};
use crate::source::Span;

/// The variables whose present values are still to be used, each with one such use. Those that are
/// `Copy` never move, and are left out.
type Live = BTreeMap<LocalId, Span>;

struct Liveness<'p> {
    program: &'p Program<'p>,
    live: Live,
    /// For each enclosing loop, what is live after a `break` and after a `continue`.
    exits: Vec<[Live; 2]>,
    /// For each loop, by its body's address, what a pass can use before it assigns it. Knowing
    /// this, one more walk settles the loop, however deeply it is nested.
    used_by: HashMap<*const Block, Live>,
    is_surveying: bool,
    /// Earlier variables are declared outside the innermost scope.
    scope_start: LocalId,
}

pub(super) fn mark(program: &Program, body: &mut Block) {
    let (live, exits, used_by) = Default::default();
    Liveness { program, live, exits, used_by, is_surveying: false, scope_start: LocalId(0) }
        .block(body);
}

impl Liveness<'_> {
    fn block(&mut self, block: &mut Block) {
        block.stmts.iter_mut().rev().for_each(|stmt| self.expr(stmt));
    }

    fn bind(&mut self, pattern: &Pattern) {
        for local in pattern.bindings() {
            self.live.remove(&local);
        }
    }

    fn merge(&mut self, other: &Live) {
        for (&local, &span) in other {
            self.live.entry(local).or_insert(span);
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Invalid | ExprKind::Literal(_) => {}
            ExprKind::Place(place) => {
                if !self.program.is_copy(&self.program.local(place.local).ty) {
                    place.next_use = self.live.insert(place.local, expr.span);
                }
                place.indices().rev().for_each(|index| self.expr(index));
            }
            ExprKind::Call(call) => {
                call.operands.iter_mut().rev().for_each(|o| self.expr(&mut o.value))
            }
            ExprKind::Closure(closure) => self.closure(closure),
            ExprKind::Await(operand) => self.expr(&mut operand.value),
            ExprKind::Try(value, _) => self.expr(value),
            ExprKind::Logic { left, right, .. } => {
                self.expr(right);
                self.expr(left);
            }
            ExprKind::Block(block) => self.block(block),
            ExprKind::If { branches, otherwise } => {
                let after = self.live.clone();
                otherwise.iter_mut().for_each(|block| self.block(block));
                for (condition, block) in branches.iter_mut().rev() {
                    let next = std::mem::replace(&mut self.live, after.clone());
                    self.block(block);
                    self.merge(&next);
                    self.expr(condition);
                }
            }
            ExprKind::Match { subject, arms } => {
                let after = std::mem::take(&mut self.live);
                for arm in arms.iter_mut().rev() {
                    let next = std::mem::replace(&mut self.live, after.clone());
                    self.block(&mut arm.body);
                    self.merge(&next);
                    arm.guard.iter_mut().for_each(|guard| self.expr(guard));
                    self.bind(&arm.pattern);
                }
                self.expr(&mut subject.value);
            }
            ExprKind::Loop { condition, body } => {
                self.repeat(condition.as_deref_mut(), &Pattern::Wildcard, body)
            }
            ExprKind::For(each) => {
                self.repeat(None, &each.pattern, &mut each.body);
                self.expr(&mut each.source.value);
            }
            ExprKind::Scope(scope) => self.scope(scope),
            ExprKind::Let(pattern, value) => {
                self.bind(pattern);
                self.expr(value);
            }
            ExprKind::Assign { target, value } => {
                // A scope's body is an async block, which can assign only to what has a value.
                match target.place().filter(|p| p.steps.is_empty() && p.local >= self.scope_start) {
                    Some(place) => _ = self.live.remove(&place.local),
                    None => self.expr(target),
                }
                self.expr(value);
            }
            ExprKind::Return(value) => {
                self.live.clear();
                value.iter_mut().for_each(|value| self.expr(value));
            }
            ExprKind::Break(value) => {
                self.live = self.exit(0);
                value.iter_mut().for_each(|value| self.expr(value));
            }
            ExprKind::Continue => self.live = self.exit(1),
        }
    }

    fn exit(&self, which: usize) -> Live {
        self.exits.last().map(|exits| exits[which].clone()).unwrap_or_default()
    }

    fn repeat(&mut self, mut condition: Option<&mut Expr>, pattern: &Pattern, body: &mut Block) {
        let (key, after) = (std::ptr::from_ref(body), std::mem::take(&mut self.live));
        let mut pass = |this: &mut Self, after: &Live| {
            this.exits.push([after.clone(), this.live.clone()]);
            this.block(body);
            this.exits.pop();
            this.bind(pattern);
            this.merge(after);
            condition.iter_mut().for_each(|condition| this.expr(condition));
        };
        if let Some(used) = self.used_by.get(&key) {
            self.live = used.clone();
        } else {
            let was_surveying = std::mem::replace(&mut self.is_surveying, true);
            pass(self, &Live::new());
            self.is_surveying = was_surveying;
            self.used_by.insert(key, self.live.clone());
        }
        self.merge(&after);
        if !self.is_surveying {
            pass(self, &after);
        }
    }

    fn scope(&mut self, scope: &mut Scope) {
        scope.live =
            [self.live.clone(), self.exit(0), self.exit(1)].map(|live| live.into_keys().collect());
        let outer = std::mem::replace(&mut self.scope_start, scope.first_local);
        self.block(&mut scope.body);
        self.scope_start = outer;
        scope.pattern.iter().for_each(|pattern| self.bind(pattern));
        self.expr(&mut scope.head.value);
    }

    /// Making a closure uses each variable that it captures.
    fn closure(&mut self, closure: &mut Closure) {
        let outer = std::mem::take(&mut self.live);
        self.expr(&mut closure.body);
        self.live = outer;

        let mut captured = Live::new();
        mentions(&mut closure.body, closure.first_local, &mut captured);
        let capture = |(local, span)| {
            let mut value = Expr::local(local, self.program.local(local).ty.clone(), span);
            self.expr(&mut value);
            Capture { value, supply: Supply::Loan }
        };
        closure.captures = captured.into_iter().map(capture).collect();
        if let Some((local, receiver)) = &mut closure.receiver {
            self.live.remove(local);
            self.expr(receiver);
        }
    }
}

/// Adds the variables before `limit` that `expr` names.
fn mentions(expr: &mut Expr, limit: LocalId, found: &mut Live) {
    if let Some(place) = expr.place().filter(|place| place.local < limit) {
        found.entry(place.local).or_insert(expr.span);
    }
    expr.for_each_child(&mut |child| mentions(child, limit, found));
}
