//! What is known of an `ErrorPolicy` before the program runs, which may spare it a reporter.

use chaski_lowering::ErrorPolicy;

use super::Body;
use crate::check::tree::{Block, Callee, Expr, ExprKind, Pattern, Wants};

const POLICIES: [ErrorPolicy; 3] =
    [ErrorPolicy::FailFast, ErrorPolicy::CollectAll, ErrorPolicy::Ignore];

impl Body<'_, '_, '_> {
    /// The case that `value` spells out.
    pub(super) fn written_policy(&self, value: &Expr) -> Option<ErrorPolicy> {
        let ExprKind::Call(call) = &value.kind else { return None };
        let Callee::Variant(id, index) = call.callee else { return None };
        (id == self.checker.program.library_types["ErrorPolicy"]).then(|| POLICIES[index])
    }

    /// Whether `value` is one of the other two cases, by way of conditionals, immutable variables
    /// and constants.
    pub(super) fn is_never_collect_all(&self, value: &Expr) -> bool {
        let is_other = |value: &Expr| {
            self.written_policy(value).is_some_and(|policy| policy != ErrorPolicy::CollectAll)
        };
        match &value.kind {
            ExprKind::Place(place) => self.never_collect_all.contains(&place.local),
            ExprKind::If { branches, otherwise: Some(otherwise) } => {
                let mut blocks = branches.iter().map(|(_, block)| block).chain([otherwise]);
                blocks.all(|block| last(block).is_some_and(|end| self.is_never_collect_all(end)))
            }
            ExprKind::Call(call) => match call.callee {
                Callee::Function(id, _) => {
                    let function = self.checker.program.function(id);
                    function.is_constant
                        && function.body.as_ref().and_then(last).is_some_and(is_other)
                }
                _ => is_other(value),
            },
            _ => false,
        }
    }

    /// Remembers a binding of such a value.
    pub(super) fn note_policy(&mut self, pattern: &Pattern, value: &Expr) {
        if let Pattern::Bind(local) = *pattern
            && !self.checker.program.local(local).is_mut
            && self.is_never_collect_all(value)
        {
            self.never_collect_all.insert(local);
        }
    }

    /// Keeps a `mut` parameter from replacing a policy that is taken to be known.
    pub(super) fn protect_policy(&mut self, argument: &Expr, wants: Wants) {
        if let Wants::Parameter(parameter) = wants
            && self.checker.program.local(parameter).is_mut
            && self.is_never_collect_all(argument)
        {
            self.require_mutable(argument);
        }
    }
}

fn last(block: &Block) -> Option<&Expr> {
    block.stmts.last().filter(|_| block.has_value)
}
