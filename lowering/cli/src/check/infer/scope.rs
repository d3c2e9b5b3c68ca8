//! `async with` and `with validation_policy`.

use chaski_lowering::{
    AsyncWith, Code, Host as _, PolicyScope, ScopeBody, check_async_with, check_policy_scope,
};

use super::Body;
use super::path::Meaning;
use crate::check::host::offsets;
use crate::check::tree::{Expr, ExprKind, Operand, Pattern, Scope, ScopeKind, Wants};
use crate::check::ty::{Traits, Ty, TypeId};
use crate::diagnostic::{Diagnostic, code};
use crate::syntax::ast::{self, PatternKind};

impl Body<'_, '_, '_> {
    pub(super) fn with(&mut self, with: &ast::With, out: &mut Vec<Expr>) -> Expr {
        let (head, entry) =
            if with.is_async { self.manager(with, out) } else { (self.policy(with), None) };
        let first_local = self.next_local();
        let (first_name, first_failure, awaits) =
            (self.in_scope.len(), self.frame.failures.len(), self.frame.awaits);
        let pattern =
            with.binding.as_ref().zip(entry).map(|(binding, entry)| self.bind_all(binding, &entry));
        let first_error = self.checker.diagnostics.len();
        let body = self.statements(&with.body, None);

        let (header, falls_through) = (offsets(with.header), !body.diverges());
        let kind = if with.is_async {
            self.frame.awaits += 1;
            let failures = self.frame.failures[first_failure..].to_vec();
            let node = AsyncWith {
                header,
                manager: self.resolve(&head.value.ty),
                body: ScopeBody { failures, falls_through },
            };
            let checked = check_async_with(&self.host(), &self.frame.function, &node);
            if checked.diagnostics.iter().any(|found| found.code == Code::IncompatibleError) {
                // The header names the one error type that would carry the body's failures too.
                let is_covered =
                    |found: &mut Diagnostic| found.code == Code::IncompatibleError.as_str();
                self.checker.diagnostics.extract_if(first_error.., is_covered).for_each(drop);
            }
            self.report(with.header, checked.diagnostics);
            let Some(plan) = checked.plan else { return Expr::invalid(with.header) };
            self.frame.failures.extend(plan.exit_error().cloned());
            if let Some(error) = plan.exit_error() {
                self.settle_exit_error(error);
            }
            ScopeKind::Manager(Box::new(plan))
        } else {
            let node = PolicyScope { header, suspends: self.frame.awaits > awaits, falls_through };
            ScopeKind::Policy(check_policy_scope(&self.host(), &self.frame.function, &node))
        };

        let named = self.in_scope[first_name..].iter().flat_map(|name| &self.names[name]);
        let places = named.filter_map(|(_, place)| Some(place.place()?.local));
        let mut declared = Vec::from_iter(places.filter(|&local| local >= first_local));
        declared.sort_unstable();
        declared.dedup();
        let (kept, live, restored) = Default::default();
        let end = with.body.span.end;
        let scope =
            Scope { kind, head, pattern, body, end, first_local, declared, kept, live, restored };
        let ty = if falls_through { Ty::NONE } else { Ty::NEVER };
        Expr::new(ExprKind::Scope(Box::new(scope)), ty, with.header)
    }

    /// The manager, and the type of what `as` still has to bind.
    fn manager(&mut self, with: &ast::With, out: &mut Vec<Expr>) -> (Operand, Option<Ty>) {
        let mut manager = self.infer(&with.manager, None);
        self.note_protocol_use(&manager.ty, with.header);
        self.stabilize(&mut manager, out);
        let protocol = self.host().context_manager(&manager.ty);
        let id = self.variables.shallow(&manager.ty).id().filter(|_| protocol.is_some());
        let mut entry = Some(protocol.map_or(Ty::UNKNOWN, |protocol| protocol.entry));
        if let Some(binding) = &with.binding
            && id.is_some_and(|id| self.checker.program.def(id).enters_itself)
        {
            // The entry is the manager, so the name is simply another for its place.
            match (&binding.kind, manager.place()) {
                (PatternKind::Name(name), Some(_)) => self.alias(name, manager.clone()),
                (PatternKind::Name(name), None) => {
                    let local = self.declare(name, manager.ty.clone(), binding.span);
                    let value =
                        std::mem::replace(&mut manager, self.place(local, with.manager.span));
                    out.push(Expr::new(
                        ExprKind::Let(Pattern::Bind(local), Box::new(value)),
                        Ty::NONE,
                        with.header,
                    ));
                }
                _ => drop(self.bind_all(binding, &manager.ty)),
            }
            entry = None;
        }
        let returns = self.frame.function.returns.clone();
        if returns.is(TypeId::RESULT) {
            self.require(&returns.args[1], Traits::DEBUG, with.header);
        }
        (Operand::new(manager, 0, Wants::Drive), entry)
    }

    /// Infers what it can of an exit's error from the function's.
    fn settle_exit_error(&mut self, error: &Ty) {
        let returns = self.frame.function.returns.clone();
        if returns.is(TypeId::RESULT) {
            let declared = &returns.args[1];
            let inside = declared.args.iter().rev();
            let _ = [declared].into_iter().chain(inside).any(|ty| self.variables.unify(ty, error));
        }
    }

    /// The argument of `with validation_policy(...)`.
    fn policy(&mut self, with: &ast::With) -> Operand {
        let mut policy = Expr::invalid(with.header);
        let callee = match &with.manager.kind {
            ast::ExprKind::Call { callee, args } => Some((self.meaning(callee, true), args)),
            _ => None,
        };
        match callee {
            Some((Meaning::Function(target), args))
                if self.intrinsic_name(target.id) == Some("validation_policy") =>
            {
                match (args.as_slice(), &with.binding) {
                    ([arg], None) => {
                        policy = self.check(&arg.value, &self.library_type("ErrorPolicy"))
                    }
                    _ => {
                        let message = "`validation_policy` takes one policy, and binds nothing";
                        self.checker.error(code::TYPE_MISMATCH, with.header, message);
                    }
                }
            }
            Some((Meaning::Value(value), _)) if value.ty == Ty::UNKNOWN => {}
            _ => {
                let what = "a plain `with` on anything but `validation_policy`";
                self.checker.unsupported(
                    with.header,
                    what,
                    "for an async manager, write `async with`",
                );
            }
        }
        if let Some(binding) = with.binding.as_ref() {
            self.bind_all(binding, &Ty::UNKNOWN);
        }
        Operand::new(policy, 0, Wants::Value)
    }
}
