//! Matching arguments to parameters.

use super::Body;
use super::expression::by_value;
use crate::check::tree::{Callee, ClosureForm, Expr, Operand, Wants};
use crate::check::ty::Ty;
use crate::diagnostic::code;
use crate::source::Span;
use crate::syntax::ast;

/// A parameter or field, as one call sees it.
pub(super) struct Formal<'a> {
    /// Empty if it can be given only by position.
    pub name: &'a str,
    pub ty: Ty,
    pub default: Option<&'a ast::Expr>,
    pub takes: Takes,
    pub wants: Wants,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Takes {
    Value,
    /// The value that the method was found on.
    Receiver,
    /// Anything that can be awaited, as it is.
    Operation,
    /// Anything that can be called, as a Rust closure.
    Callback,
}

impl Body<'_, '_, '_> {
    /// The `typed` arguments, the `written` ones, then the defaults, whose names are `module`'s.
    pub(super) fn operands(
        &mut self,
        formals: &[Formal],
        typed: Vec<Expr>,
        written: &[ast::Arg],
        module: usize,
        span: Span,
    ) -> Vec<Operand> {
        let errors = self.checker.diagnostics.len();
        let (mut is_given, mut operands) = (vec![false; formals.len()], Vec::new());
        let mut position = typed.len();
        if position > formals.len() {
            self.mismatch(span, "the method that this calls has too few parameters");
        }
        for (slot, (value, formal)) in typed.into_iter().zip(formals).enumerate() {
            is_given[slot] = true;
            operands.push(Operand::new(self.fit(value, formal), slot, formal.wants));
        }
        for arg in written {
            match self.slot(formals, arg, &mut position, &mut is_given) {
                Some(slot) => {
                    let formal = &formals[slot];
                    let hint = Some(&formal.ty).filter(|_| formal.takes != Takes::Operation);
                    let value = self.infer(&arg.value, hint);
                    operands.push(Operand::new(self.fit(value, formal), slot, formal.wants));
                }
                None => self.abandon(std::slice::from_ref(arg)),
            }
        }
        let mut missing = Vec::new();
        for (slot, formal) in formals.iter().enumerate().filter(|&(slot, _)| !is_given[slot]) {
            match formal.default {
                Some(default) => operands.push(Operand::new(
                    self.default(default, &formal.ty, module),
                    slot,
                    formal.wants,
                )),
                None if formal.name.is_empty() => {
                    missing.push(format!("a `{}`", self.display(&formal.ty)))
                }
                None => missing.push(format!("`{}`", formal.name)),
            }
        }
        // A misspelt name leaves its parameter missing too.
        if !missing.is_empty() && self.checker.diagnostics.len() == errors {
            self.mismatch(span, format!("this call lacks {}", missing.join(", ")));
        }
        operands
    }

    fn slot(
        &mut self,
        formals: &[Formal],
        arg: &ast::Arg,
        position: &mut usize,
        is_given: &mut [bool],
    ) -> Option<usize> {
        let Some(name) = &arg.name else {
            let slot = std::mem::replace(position, *position + 1);
            if slot == formals.len() {
                self.mismatch(arg.value.span, "this is one argument too many");
            }
            *is_given.get_mut(slot)? = true;
            return Some(slot);
        };
        let Some(slot) = formals.iter().position(|formal| formal.name == name.name) else {
            let message = format!("no parameter or field is called `{}`", name.name);
            self.checker.unknown(name, message, formals.iter().map(|formal| formal.name));
            return None;
        };
        if std::mem::replace(&mut is_given[slot], true) {
            self.checker.error(
                code::DUPLICATE_NAME,
                name.span,
                format!("`{}` is given twice", name.name),
            );
            return None;
        }
        Some(slot)
    }

    fn fit(&mut self, value: Expr, formal: &Formal) -> Expr {
        self.protect_policy(&value, formal.wants);
        match formal.takes {
            Takes::Value if value.ty == Ty::NEVER && formal.wants != Wants::Value => {
                let (id, span) = (self.checker.syntax_function("typed"), value.span);
                let callee = Callee::Function(id, vec![formal.ty.clone()]);
                Expr::call(callee, by_value(vec![value]), formal.ty.clone(), span)
            }
            Takes::Value => self.coerce(value, &formal.ty),
            Takes::Receiver => value,
            Takes::Operation => {
                let output = self.output(&value);
                if !self.variables.unify(&output, &formal.ty.args[0]) {
                    self.wrong_type(&output, &formal.ty.args[0], value.span);
                }
                value
            }
            Takes::Callback => {
                let callback = self.native(value, ClosureForm::Once, Some(&formal.ty));
                self.coerce(callback, &formal.ty)
            }
        }
    }

    /// Checks the arguments of a call that is already an error, for errors of their own.
    pub(super) fn abandon(&mut self, args: &[ast::Arg]) {
        for arg in args {
            self.check(&arg.value, &Ty::UNKNOWN);
        }
    }
}
