//! Adapters, consumers and `join`, described to `chaski-lowering`.

use chaski_lowering::{
    Argument, Branch, Callable, Calls, Form, Join, Method, Parameter, SourceCall, Value,
    check_call, check_join, expected_parameters,
};

use super::Body;
use crate::check::host::{adopt, offsets};
use crate::check::tree::{Callee, ClosureForm, Expr, ExprKind, Operand, Wants};
use crate::check::ty::{Head, Ty};
use crate::source::Span;
use crate::syntax::ast::{self, Literal};

impl Body<'_, '_, '_> {
    /// Types the call. What its callbacks keep and change is not known yet and has no bearing on
    /// types, so the ownership stage has the last word.
    pub(super) fn consumer(
        &mut self,
        source: Expr,
        method: Method,
        args: &[ast::Arg],
        name: Span,
        span: Span,
    ) -> Expr {
        self.note_protocol_use(&source.ty, span);
        let ty = self.resolve(&source.ty);
        let is_callback =
            |arg: &ast::Arg| arg.name.as_ref().is_none_or(|name| name.name == "callback");
        let has_options = !args.iter().all(is_callback);
        // A reporter's parameters depend on the callback.
        let mut order = Vec::from_iter(args.iter().enumerate());
        order.sort_by_key(|(_, arg)| !is_callback(arg));
        let (mut callback, mut typed) = (None, Vec::new());
        for (index, arg) in order {
            let option = arg.name.as_ref().map(|name| name.name.as_str());
            let expected = expected_parameters(
                &self.host(),
                method,
                &ty,
                has_options,
                option,
                callback.as_ref(),
            );
            let value = self.consumer_argument(&arg.value, expected);
            let argument = self.describe(arg, &value);
            if let (Value::Callable(callable), true) = (&argument.value, is_callback(arg)) {
                callback = Some(callable.clone());
            }
            typed.push((index, value, argument));
        }
        typed.sort_by_key(|&(index, ..)| index);

        let mut operands = vec![Operand::new(source, 0, Wants::Drive)];
        let mut node =
            SourceCall { span: offsets(name.to(span)), method, source: ty, arguments: Vec::new() };
        for (index, value, argument) in typed {
            operands.push(Operand::new(value, index + 1, Wants::Value));
            node.arguments.push(argument);
        }
        let checked = check_call(&self.host(), &node);
        self.provisional
            .extend(checked.diagnostics.into_iter().map(|found| adopt(span.file, found)));
        let Some(plan) = checked.plan else { return Expr::invalid(span) };

        let (mut ty, is_lazy) =
            (plan.output.clone(), plan.is_awaitable() || plan.form == Form::Adapter);
        if plan.is_awaitable() {
            ty = Ty::new(Head::Operation, [ty]);
        } else if let Some(protocol) = ty.id().filter(|_| is_lazy) {
            ty.head = Head::Opaque { identity: self.checker.identity(), protocol };
        }
        let mut call = Expr::call(Callee::Source(Box::new((node, plan))), operands, ty, span);
        if is_lazy || method == Method::ForEachConcurrent {
            call = call.lazy();
        }
        // A run is a value like any other, however soon it is used.
        if let ExprKind::Call(call) = &mut call.kind {
            call.is_lazy = is_lazy;
        }
        call
    }

    fn consumer_argument(&mut self, written: &ast::Expr, expected: Option<Vec<Ty>>) -> Expr {
        let count = match &written.kind {
            ast::ExprKind::Closure { params, .. } => Some(params.len()),
            _ => None,
        };
        let hint = match expected {
            Some(mut params) => {
                // The reporter of a callback that turns out to take its input gets only the error.
                params.drain(..count.map_or(0, |count| params.len().saturating_sub(count)));
                params.push(self.variables.fresh());
                Some(Ty::new(Head::Callable { is_async: false, owned: 0 }, params))
            }
            None => count.map(|_| Ty::UNKNOWN),
        };
        let value = self.infer(written, hint.as_ref());
        self.native(value, ClosureForm::Repeated, hint.as_ref())
    }

    fn describe(&self, arg: &ast::Arg, value: &Expr) -> Argument<Ty> {
        let (program, ty) = (&self.checker.program, self.resolve(&value.ty));
        let value = match (&value.kind, ty.signature()) {
            (ExprKind::Literal(Literal::Int(literal)), _) => Value::Int(*literal),
            (ExprKind::Closure(closure), Some((params, returns))) => {
                let parameter = |(&local, ty): (_, &Ty)| Parameter {
                    ty: ty.clone(),
                    ownership: program.local(local).ownership,
                    is_kept: false,
                };
                let parameters = closure.params.iter().zip(params).map(parameter).collect();
                Value::Callable(Callable {
                    is_async: closure.is_async,
                    parameters,
                    returns: returns.clone(),
                    calls: Calls::Shared,
                })
            }
            _ => match self.written_policy(value) {
                Some(policy) => Value::Policy(policy),
                None if self.is_never_collect_all(value) => Value::NeverCollectAll,
                None => Value::Typed(ty),
            },
        };
        let span = arg.name.as_ref().map_or(arg.value.span, |name| name.span.to(arg.value.span));
        Argument {
            name: arg.name.as_ref().map(|name| name.name.clone()),
            span: offsets(span),
            value,
        }
    }

    pub(super) fn join(&mut self, args: &[ast::Arg], span: Span) -> Expr {
        let mut node = Join { span: offsets(span), branches: Vec::new(), options: Vec::new() };
        let (has_policy, mut operands) = (args.iter().any(|arg| arg.name.is_some()), Vec::new());
        for (slot, arg) in args.iter().enumerate() {
            let value = self.infer(&arg.value, None);
            if arg.name.is_some() {
                node.options.push(self.describe(arg, &value));
            } else {
                node.branches
                    .push(Branch { span: offsets(arg.value.span), output: self.output(&value) });
            }
            // A plain `join` awaits each variable to its end, which uses it up.
            let is_used_up =
                !has_policy && value.place().is_some_and(|place| place.steps.is_empty());
            let wants = if arg.name.is_some() || is_used_up { Wants::Value } else { Wants::Drive };
            operands.push(Operand::new(value, slot, wants));
        }
        let checked = check_join(&self.host(), &node);
        self.report(span, checked.diagnostics);
        let Some(plan) = checked.plan else { return Expr::invalid(span) };
        let ty = Ty::new(Head::Operation, [plan.output.clone()]);
        Expr::call(Callee::Join(plan), operands, ty, span).lazy()
    }
}
