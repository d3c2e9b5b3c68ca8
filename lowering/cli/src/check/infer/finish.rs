//! The end of a body's inference: every type becomes final.

use chaski_lowering::{SourceCall, Value};

use super::Body;
use crate::check::program::{FunctionId, LocalId};
use crate::check::recursion::CallEdge;
use crate::check::tree::{Block, Callee, Expr, ExprKind, ForKind, ScopeKind};
use crate::check::ty::{Head, Traits, Ty};
use crate::diagnostic::{Diagnostic, code};
use crate::source::Span;

impl Body<'_, '_, '_> {
    /// Stores the body. `errors` is how many the program had before it.
    pub(super) fn finish(mut self, mut body: Block, first_local: LocalId, errors: usize) {
        self.check_conformances();
        let mut is_known = true;
        body.stmts.iter_mut().for_each(|stmt| self.finish_expr(stmt, &mut is_known));
        self.settle(first_local);

        let function = &mut self.checker.program.functions[self.function.0];
        function.body = Some(body);
        if function.returns == Ty::NEVER {
            function.returns = self.frame.function.returns;
            self.variables.finish(&mut function.returns);
        }
        let span = function.span;
        if is_known && self.checker.diagnostics.len() == errors {
            return self.bodies.sound.push(self.function);
        }
        self.checker.diagnostics.append(&mut self.provisional);
        if self.checker.diagnostics.is_empty() {
            self.checker.error(code::LIMIT_EXCEEDED, span, "a type in this function is too large");
        }
    }

    pub(super) fn check_conformances(&mut self) {
        for (ty, protocol, span) in self.checker.take_conformances() {
            self.conform(&ty, &protocol, span);
        }
    }

    /// Gives the variables their final types, and judges the bounds that waited for those.
    pub(super) fn settle(&mut self, first_local: LocalId) {
        for local in &mut self.checker.program.locals[first_local.0..] {
            self.variables.finish(&mut local.ty);
        }
        self.checker.bounds.iter_mut().for_each(|bound| self.variables.finish(&mut bound.ty));
        self.checker.check_bounds();
    }

    fn finish_expr(&mut self, expr: &mut Expr, is_known: &mut bool) {
        self.variables.finish(&mut expr.ty);
        *is_known &= !expr.ty.mentions(&|head| head == Head::Unknown);
        expr.for_each_child(&mut |child| self.finish_expr(child, is_known));
        let metadata = match &mut expr.kind {
            ExprKind::Call(call) => match &mut call.callee {
                Callee::Function(id, args) => {
                    args.iter_mut().for_each(|arg| self.variables.finish(arg));
                    return self.note_call(*id, args, expr.span);
                }
                Callee::Record(id) | Callee::Variant(id, _)
                    if self.checker.program.def(*id).rust.is_none() =>
                {
                    return self.note_type_arguments(&expr.ty.args);
                }
                Callee::Source(source) => return self.finish_source(&mut source.0),
                Callee::Join(plan) => plan.metadata(&self.host()),
                _ => return,
            },
            ExprKind::For(each) => match &each.kind {
                ForKind::Async(plan) => plan.metadata(&self.host()),
                _ => return,
            },
            ExprKind::Scope(scope) => match &scope.kind {
                ScopeKind::Manager(plan) => plan.metadata(&self.host()),
                ScopeKind::Policy(plan) => plan.metadata(),
            },
            _ => return,
        };
        self.checker.program.metadata.push((expr.span, metadata));
    }

    fn finish_source(&self, call: &mut SourceCall<Ty>) {
        self.variables.finish(&mut call.source);
        for argument in &mut call.arguments {
            match &mut argument.value {
                Value::Typed(ty) => self.variables.finish(ty),
                Value::Callable(callable) => {
                    callable.parameters.iter_mut().for_each(|p| self.variables.finish(&mut p.ty));
                    self.variables.finish(&mut callable.returns);
                }
                Value::Int(_) | Value::Policy(_) | Value::NeverCollectAll => {}
            }
        }
    }

    fn note_call(&mut self, callee: FunctionId, args: &[Ty], span: Span) {
        let program = &self.checker.program;
        if program.function(callee).stub.is_some() {
            return;
        }
        let is_opaque = |head| matches!(head, Head::Opaque { .. });
        let is_generic = |head| matches!(head, Head::Generic(_));
        let grows = |ty: &Ty| {
            ty.mentions(&is_opaque) || ty.args.iter().any(|arg| arg.mentions(&is_generic))
        };
        let hides_result = |id| program.function(id).returns.mentions(&is_opaque);
        let grows_types =
            args.iter().any(grows) || hides_result(callee) && hides_result(self.function);
        self.bodies.calls.push(CallEdge { caller: self.function, callee, span, grows_types });
        self.note_type_arguments(args);
    }

    /// Generic code shows a value by its own text only if it can recognize the type.
    fn note_type_arguments(&mut self, args: &[Ty]) {
        let program = &mut self.checker.program;
        for ty in args.iter().filter(|ty| ![Ty::INT, Ty::FLOAT, Ty::BOOL, Ty::STR].contains(ty)) {
            let is_concrete = !ty.mentions(&|head| {
                matches!(head, Head::Generic(_) | Head::Opaque { .. } | Head::Never)
            });
            if is_concrete
                && program.traits(ty).has(Traits::DISPLAY)
                && !program.shown_as_text.contains(ty)
            {
                program.shown_as_text.push(ty.clone());
            }
        }
    }

    /// Notes that this function may await the protocol methods of `ty`, and of what that wraps.
    pub(super) fn note_protocol_use(&mut self, ty: &Ty, span: Span) {
        let ty = self.resolve(ty);
        ty.args.iter().for_each(|arg| self.note_protocol_use(arg, span));
        let Some(id) = ty.id() else { return };
        for name in ["__aiter__", "__anext__", "__enter__", "__exit__"] {
            if let Some(&callee) = self.checker.program.def(id).methods.get(name) {
                self.bodies.calls.push(CallEdge {
                    caller: self.function,
                    callee,
                    span,
                    grows_types: false,
                });
            }
        }
    }

    /// Checks that `ty` adopts `protocol`, which settles the protocol's members.
    pub(super) fn conform(&mut self, ty: &Ty, protocol: &Ty, span: Span) {
        let ty = self.resolve(ty);
        self.note_protocol_use(&ty, span);
        let adoptions = self.checker.program.adoptions(&ty);
        if !self.checker.program.is_in_doubt(&ty)
            && *protocol != Ty::UNKNOWN
            && !adoptions.iter().any(|adopted| self.variables.unify(adopted, protocol))
        {
            let message =
                format!("`{}` does not adopt `{}`", self.display(&ty), self.display(protocol));
            // A call and the type that it is made on may ask for the same thing.
            let is_same =
                |last: &Diagnostic| last.span.start == span.start && last.message == message;
            if !self.checker.diagnostics.last().is_some_and(is_same) {
                self.mismatch(span, message);
            }
        }
    }
}
