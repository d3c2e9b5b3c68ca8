//! The default values of parameters and fields.

use super::{Bodies, Body, Frame};
use crate::check::declare::{Checker, Context, Origin};
use crate::check::program::FunctionId;
use crate::check::tree::Expr;
use crate::check::ty::{Head, Ty};
use crate::diagnostic::code;
use crate::syntax::ast;

/// Each level can multiply the size of a call.
const MAX_NESTED_DEFAULTS: usize = 6;

/// Checks the defaults that no call has used.
pub(super) fn check_unused(checker: &mut Checker, bodies: &mut Bodies) {
    let (program, mut defaults) = (&checker.program, Vec::new());
    for (function, declared) in program.functions.iter().zip(&checker.function_syntax) {
        if let (Origin::Function(decl), None) = (declared.syntax, &function.stub) {
            let params = decl.params.iter().zip(&function.params[function.has_receiver.into()..]);
            defaults.extend(params.filter_map(|(written, &param)| {
                Some((written.default.as_ref()?, program.local(param).ty.clone(), declared.module))
            }));
        }
    }
    for (def, declared) in program.types.iter().zip(&checker.type_syntax) {
        let fields = declared.syntax.fields.iter().zip(&def.fields);
        defaults.extend(fields.filter_map(|(written, field)| {
            Some((written.default.as_ref()?, field.ty.clone(), declared.module))
        }));
    }
    for (default, ty, module) in defaults {
        if bodies.used_defaults.contains(&default.span) {
            continue;
        }
        // A default belongs to no function, so a builtin stands in, and its tree is not kept.
        let mut body = Body::new(checker, bodies, FunctionId(0));
        let first_local = body.next_local();
        let ty = ty.map(&mut |ty| match ty.head {
            Head::Generic(_) => body.variables.fresh(),
            _ => ty,
        });
        body.default(default, &ty, module);
        body.check_conformances();
        body.settle(first_local);
        body.checker.diagnostics.append(&mut body.provisional);
    }
}

impl Body<'_, '_, '_> {
    /// A default value, which is evaluated for each call and sees none of the caller's names.
    pub(super) fn default(&mut self, default: &ast::Expr, ty: &Ty, module: usize) -> Expr {
        self.bodies.used_defaults.insert(default.span);
        if self.defaults.contains(&default.span) || self.defaults.len() >= MAX_NESTED_DEFAULTS {
            let message =
                format!("default values use each other more than {MAX_NESTED_DEFAULTS} deep");
            self.checker.error(code::LIMIT_EXCEEDED, default.span, message);
            return Expr::invalid(default.span);
        }
        self.defaults.push(default.span);
        let context = std::mem::replace(
            &mut self.context,
            Context { module, owner: None, generics: Vec::new() },
        );
        let frame = std::mem::replace(&mut self.frame, Frame::new(false, Ty::NONE));
        let names = std::mem::take(&mut self.names);
        let value = self.check(default, ty);
        (self.context, self.frame, self.names) = (context, frame, names);
        self.defaults.pop();
        value
    }
}
