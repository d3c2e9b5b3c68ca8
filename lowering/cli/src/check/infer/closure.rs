//! Closures, and functions, bound methods and variants as values, which become closures.

use chaski_lowering::Ownership;

use super::call::Target;
use super::expression::Text;
use super::{Body, Frame};
use crate::check::declare::{MAX_ARITY, Origin, Position};
use crate::check::program::{LocalId, Role};
use crate::check::tree::{Closure, ClosureForm, Expr, ExprKind, Reach};
use crate::check::ty::{Head, Ty};
use crate::source::Span;
use crate::syntax::ast;

/// A parameter of a closure that only passes its arguments on.
type Forwarded = (String, Ty, Ownership);

impl Body<'_, '_, '_> {
    pub(super) fn closure(
        &mut self,
        is_async: bool,
        params: &[ast::Param],
        body: &ast::Expr,
        hint: Option<&Ty>,
        span: Span,
    ) -> Expr {
        self.checker.refuse_duplicates(params.iter().map(|param| &param.name));
        let (expected, returns) = self.expected_signature(hint, params.len(), is_async);
        let first_local = self.next_local();
        let (params, body) = self.scoped(|this| {
            let params = Vec::from_iter(
                params.iter().zip(expected).map(|(param, ty)| this.closure_parameter(param, ty)),
            );
            let outer = std::mem::replace(&mut this.frame, Frame::new(is_async, returns.clone()));
            let body = this.check(body, &returns);
            this.frame = outer;
            (params, body)
        });
        self.close(closure(is_async, first_local, params, body), returns, hint, span)
    }

    /// The parameter types and result that a hint asks for. Those that it does not are open.
    fn expected_signature(
        &mut self,
        hint: Option<&Ty>,
        count: usize,
        is_async: bool,
    ) -> (Vec<Ty>, Ty) {
        let hint = hint.map(|hint| self.resolve(hint));
        let (mut params, returns) = match hint.as_ref().map(|hint| (hint.head, hint.signature())) {
            Some((Head::Callable { is_async: wanted, .. }, Some((params, returns)))) => {
                (params.to_vec(), Some(returns.clone()).filter(|_| wanted == is_async))
            }
            Some((Head::Unknown, _)) => (Vec::new(), None),
            _ => (self.arguments(Head::Unknown, count, None), None),
        };
        // With the wrong number of parameters, which is reported later, none can be trusted.
        if params.len() != count {
            params = vec![Ty::UNKNOWN; count];
        }
        (params, returns.unwrap_or_else(|| self.variables.fresh()))
    }

    fn closure_parameter(&mut self, param: &ast::Param, expected: Ty) -> LocalId {
        if let Some(default) = &param.default {
            self.checker.unsupported(default.span, "a default value in a closure", "remove it");
        }
        let (ownership, ty) =
            param.ty.as_ref().map_or((Ownership::Inferred, expected.clone()), |written| {
                let (ownership, written) = self.checker.ownership(&self.context, written);
                (ownership, self.checker.annotation(&mut self.context, Position::Concrete, written))
            });
        self.variables.unify(&ty, &expected);
        let id = self.declare(&param.name.name, ty, param.name.span);
        self.checker.program.local_mut(id).ownership = ownership;
        id
    }

    fn close(&mut self, closure: Closure, returns: Ty, hint: Option<&Ty>, span: Span) -> Expr {
        if closure.params.len() > MAX_ARITY {
            self.checker.too_many("a closure", "parameters", span);
            return Expr::invalid(span);
        }
        let (mut args, mut owned) = (Vec::new(), 0);
        for (index, &param) in closure.params.iter().enumerate() {
            let param = self.checker.program.local_mut(param);
            (param.role, param.is_storage_fixed) = (Role::Parameter, true);
            owned |= u64::from(param.ownership == Ownership::Owned) << index;
            args.push(param.ty.clone());
        }
        if closure.body.ty == Ty::NEVER {
            // Any result would do, so this is only a default.
            self.variables.unify(&returns, &Ty::NONE);
        }
        args.push(returns);
        // A body can do with whatever its caller gives it, or is told why not.
        if let Some(Head::Callable { owned: given, .. }) =
            hint.map(|hint| self.variables.shallow(hint).head)
        {
            owned = given;
        }
        let ty = Ty::new(Head::Callable { is_async: closure.is_async, owned }, args);
        Expr::new(ExprKind::Closure(Box::new(closure)), ty, span)
    }

    pub(super) fn function_value(&mut self, target: Target, hint: Option<&Ty>, span: Span) -> Expr {
        let Target { id, args, receiver } = target;
        if self.intrinsic_name(id).is_some() {
            let param = ("value".to_owned(), self.variables.fresh(), Ownership::Inferred);
            return self.forward(vec![param], None, None, hint, span, |this, _, values| {
                let mut text = Text::default();
                values.into_iter().for_each(|value| {
                    this.append_typed(&mut text, value, ast::FormatSpec::default())
                });
                text.into_expr(true, span)
            });
        }
        let (program, function) = (&self.checker.program, self.checker.program.function(id));
        let mut unbound = function.params[usize::from(receiver.is_some())..].to_vec();
        // Parameters beyond those that the caller will pass are left to their defaults.
        let passed = hint.and_then(|hint| Some(self.variables.shallow(hint).signature()?.0.len()));
        if let Some(extra) = passed.and_then(|passed| unbound.len().checked_sub(passed))
            && let Origin::Function(decl) = self.checker.function_syntax[id.0].syntax
            && decl.params.iter().rev().take_while(|param| param.default.is_some()).count() >= extra
        {
            unbound.truncate(unbound.len() - extra);
        }
        let params = unbound
            .iter()
            .map(|&id| program.local(id))
            .map(|p| (p.name.clone(), p.ty.substitute(&function.generics, &args), p.ownership));
        self.forward(
            params.collect(),
            receiver,
            Some(unbound),
            hint,
            span,
            |this, receiver, values| {
                this.invoke(Target { id, args, receiver }, values, &[], None, span)
            },
        )
    }

    /// `str`, `int`, `float` or `bool` as a callback.
    pub(super) fn conversion_value(&mut self, ty: &Ty, hint: Option<&Ty>, span: Span) -> Expr {
        let param = ("value".to_owned(), self.variables.fresh(), Ownership::Inferred);
        self.forward(vec![param], None, None, hint, span, |this, _, mut values| {
            this.convert(values.remove(0), ty, span)
        })
    }

    pub(super) fn variant_value(
        &mut self,
        ty: Ty,
        index: usize,
        hint: Option<&Ty>,
        span: Span,
    ) -> Expr {
        let Some(def) = ty.id().map(|id| self.checker.program.def(id)) else {
            return Expr::invalid(span);
        };
        let fields = def.variants[index]
            .fields
            .iter()
            .map(|field| field.ty.substitute(&def.generics, &ty.args));
        let params = Vec::from_iter(fields.map(|ty| ("value".to_owned(), ty, Ownership::Inferred)));
        if params.is_empty() {
            return self.variant(ty, index, Vec::new(), &[], hint, span);
        }
        self.forward(params, None, None, hint, span, |this, _, values| {
            this.variant(ty, index, values, &[], None, span)
        })
    }

    /// `callback` as a Rust closure, if it can be called at all.
    pub(super) fn native(
        &mut self,
        mut callback: Expr,
        form: ClosureForm,
        hint: Option<&Ty>,
    ) -> Expr {
        let (ty, span) = (self.resolve(&callback.ty), callback.span);
        if !matches!(callback.kind, ExprKind::Closure(_))
            && let (Head::Callable { owned, .. }, Some((params, _))) = (ty.head, ty.signature())
        {
            let ownership = |index: usize| {
                if owned >> index & 1 == 1 { Ownership::Owned } else { Ownership::Inferred }
            };
            let params = params
                .iter()
                .enumerate()
                .map(|(n, ty)| ("value".to_owned(), ty.clone(), ownership(n)));
            callback = self.forward(
                params.collect(),
                Some(callback),
                None,
                hint,
                span,
                |this, callee, values| {
                    this.call_value(
                        callee.unwrap_or_else(|| Expr::invalid(span)),
                        values,
                        &[],
                        span,
                    )
                },
            );
        }
        if let ExprKind::Closure(closure) = &mut callback.kind {
            closure.form = form;
        }
        callback
    }

    /// A closure whose body is `call`, given the receiver and the parameters.
    fn forward(
        &mut self,
        params: Vec<Forwarded>,
        mut receiver: Option<Expr>,
        forwards_to: Option<Vec<LocalId>>,
        hint: Option<&Ty>,
        span: Span,
        call: impl FnOnce(&mut Self, Option<Expr>, Vec<Expr>) -> Expr,
    ) -> Expr {
        let held = receiver
            .as_mut()
            .filter(|receiver| receiver.place().is_none_or(|place| place.is_indexed()))
            .map(|receiver| {
                let local = self.hidden("receiver", receiver.ty.clone(), span);
                (local, std::mem::replace(receiver, self.place(local, span)))
            });
        let first_local = self.next_local();
        let (expected, any) = self.expected_signature(hint, params.len(), false);
        let params = Vec::from_iter(params.into_iter().zip(expected).map(
            |((name, ty, ownership), expected)| {
                self.variables.unify(&ty, &expected);
                let is_taken = self.variable(&name).is_some() || name == "value" || name == "self";
                let id = self.hidden(&name, ty, span);
                let local = self.checker.program.local_mut(id);
                (local.ownership, local.shadows) = (ownership, is_taken);
                id
            },
        ));
        let values = params.iter().map(|&param| self.place(param, span)).collect();
        let mut body = call(self, receiver, values);
        let is_async = matches!(&body.kind, ExprKind::Call(call) if call.is_lazy);
        if is_async {
            body = self.await_(body, span);
        }
        let returns = if body.ty == Ty::NEVER { any } else { body.ty.clone() };
        let closure =
            Closure { receiver: held, forwards_to, ..closure(is_async, first_local, params, body) };
        self.close(closure, returns, hint, span)
    }
}

fn closure(is_async: bool, first_local: LocalId, params: Vec<LocalId>, body: Expr) -> Closure {
    Closure {
        is_async,
        receiver: None,
        first_local,
        params,
        body,
        forwards_to: None,
        form: ClosureForm::Boxed,
        reach: Reach::Stored,
        takes: Vec::new(),
        captures: Vec::new(),
    }
}
