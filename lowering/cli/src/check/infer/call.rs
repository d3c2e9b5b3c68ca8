//! Calls of functions, methods, constructors and callable values.

use super::Body;
use super::arguments::{Formal, Takes};
use super::path::Meaning;
use crate::check::declare::Origin;
use crate::check::program::{Field, FunctionId};
use crate::check::tree::{Callee, Expr, ExprKind, Operand, Reach, Wants};
use crate::check::ty::{GenericId, Head, Ty, TypeId};
use crate::diagnostic::code;
use crate::source::Span;
use crate::syntax::ast::{self, Literal, TypeDeclKind};

/// A function with its type arguments, and the receiver that it is bound to.
pub(super) struct Target {
    pub id: FunctionId,
    pub args: Vec<Ty>,
    pub receiver: Option<Expr>,
}

impl<'a> Body<'_, 'a, '_> {
    pub(super) fn call(
        &mut self,
        callee: &ast::Expr,
        args: &[ast::Arg],
        hint: Option<&Ty>,
        span: Span,
    ) -> Expr {
        match self.meaning(callee, true) {
            Meaning::Function(target) => match self.intrinsic_name(target.id).map(str::to_owned) {
                Some(name) => self.intrinsic(&name, args, span),
                None => self.invoke(target, Vec::new(), args, hint, span),
            },
            Meaning::Consumer(source, method, name) => {
                self.consumer(source, method, args, name, span)
            }
            Meaning::Variant(ty, index) => self.variant(ty, index, Vec::new(), args, hint, span),
            Meaning::Type(ty, _) => self.construct(ty, args, hint, span),
            other => {
                let callee = self.value(other, None, callee.span);
                self.call_value(callee, Vec::new(), args, span)
            }
        }
    }

    /// `id` with the type arguments that are `known`, and the rest to be inferred.
    pub(super) fn target(
        &mut self,
        id: FunctionId,
        mut known: Vec<Ty>,
        receiver: Option<Expr>,
    ) -> Target {
        known.resize_with(self.checker.program.function(id).generics.len(), || {
            self.variables.fresh()
        });
        Target { id, args: known, receiver }
    }

    /// The type arguments that a call may spell out.
    pub(super) fn explicit_arguments(&self, target: &Target) -> Vec<Ty> {
        let program = &self.checker.program;
        let function = program.function(target.id);
        let inherited = function.owner.map_or(0, |owner| program.def(owner).generics.len());
        let own = function.generics.iter().zip(&target.args).skip(inherited);
        let own = own.map(|(id, ty)| (&program.generics[id.0], ty));
        own.filter(|(generic, _)| !generic.name.is_empty() && !program.is_source(generic))
            .map(|(_, ty)| ty.clone())
            .collect()
    }

    /// A method of `ty` or of a protocol that it adopts, with its owner's type arguments.
    pub(super) fn find_method(&self, ty: &Ty, name: &str) -> Option<(FunctionId, Vec<Ty>)> {
        let (program, ty) = (&self.checker.program, self.variables.shallow(ty));
        let own = |ty: &Ty| Some((*program.def(ty.id()?).methods.get(name)?, ty.args.clone()));
        own(ty).or_else(|| {
            let (id, mut args) = program.adoptions(ty).iter().find_map(own)?;
            args.extend(
                program.def(program.function(id).owner?).is_own_trait().then(|| ty.clone()),
            );
            Some((id, args))
        })
    }

    /// A call that syntax implies. `problem` says what is wrong with a type that lacks the method.
    pub(super) fn method_call(
        &mut self,
        receiver: Expr,
        name: &str,
        args: Vec<Expr>,
        problem: &str,
        span: Span,
    ) -> Expr {
        let found = self.find_method(&receiver.ty, name);
        let Some((id, known)) =
            found.filter(|&(id, _)| self.checker.program.function(id).has_receiver)
        else {
            return self.misuse(&receiver, problem);
        };
        let target = self.target(id, known, Some(receiver));
        self.invoke(target, args, &[], None, span)
    }

    /// A call of a function in `std/syntax.incn`.
    pub(super) fn syntax_call(&mut self, name: &str, args: Vec<Expr>, span: Span) -> Expr {
        let target = self.target(self.checker.syntax_function(name), Vec::new(), None);
        self.invoke(target, args, &[], None, span)
    }

    /// Calls `target` with the `typed` arguments and then the `written` ones.
    pub(super) fn invoke(
        &mut self,
        Target { id, args, receiver }: Target,
        mut typed: Vec<Expr>,
        written: &[ast::Arg],
        hint: Option<&Ty>,
        span: Span,
    ) -> Expr {
        let function = self.checker.program.function(id);
        let (is_async, generics) = (function.is_async, function.generics.clone());
        let is_variadic = function.stub.as_ref().is_some_and(|stub| stub.is_variadic);
        let mut returns = function.returns.clone();
        if !generics.is_empty() {
            returns =
                returns.map(&mut |ty| self.with_new_identity(ty)).substitute(&generics, &args);
            if let Some(hint) = hint.filter(|_| !is_async) {
                self.variables.unify(&returns, hint);
            }
        }
        let formals = self.formals(id, &args, receiver.is_some());
        typed.splice(..0, receiver);
        if is_variadic {
            typed.push(self.list(written.iter().map(|arg| &arg.value), None, span));
        }
        let (module, written) =
            (self.checker.function_syntax[id.0].module, if is_variadic { &[] } else { written });
        let mut operands = self.operands(&formals, typed, written, module, span);

        self.checker.require_bounds(&generics, &args, span);
        self.conform_all(&generics, &args, span);
        let outlives = self.apply_stub(id, &args, &mut operands, span);
        let ty = if is_async { Ty::new(Head::Operation, [returns]) } else { returns };
        let mut call = Expr::call(Callee::Function(id, args), operands, ty, span);
        if let (Some(reach), ExprKind::Call(call)) = (outlives, &mut call.kind) {
            for (operand, formal) in
                call.operands.iter_mut().filter_map(|o| formals.get(o.slot).map(|f| (o, f)))
            {
                if formal.takes != Takes::Value && formal.takes != Takes::Receiver {
                    operand.wants = Wants::Value;
                    operand.value.confine(reach);
                }
            }
        }
        if is_async { call.lazy() } else { call }
    }

    fn conform_all(&mut self, generics: &[GenericId], args: &[Ty], span: Span) {
        for (ty, protocol) in self.checker.program.protocol_bounds(generics, args) {
            // One that only a later use settles is judged at the end.
            if let Head::Variable(_) = self.variables.shallow(&ty).head {
                self.checker.conformances.push((ty, protocol, span));
            } else {
                self.conform(&ty, &protocol, span);
            }
        }
    }

    /// Each instance of a generic function hides a type of its own.
    fn with_new_identity(&mut self, ty: Ty) -> Ty {
        match ty.head {
            Head::Opaque { protocol, .. } => {
                Ty::new(Head::Opaque { identity: self.checker.identity(), protocol }, ty.args)
            }
            _ => ty,
        }
    }

    fn formals(&self, id: FunctionId, args: &[Ty], is_bound: bool) -> Vec<Formal<'a>> {
        let (program, function) = (&self.checker.program, self.checker.program.function(id));
        let written = match self.checker.function_syntax[id.0].syntax {
            Origin::Function(decl) => decl.params.as_slice(),
            Origin::Constant(_) => &[],
        };
        let formal = |(slot, &param): (usize, _)| {
            let declared = &program.local(param).ty;
            let (takes, wants) = match declared.head {
                _ if slot == 0 && is_bound => (Takes::Receiver, Wants::Parameter(param)),
                Head::Operation if function.stub.is_some() => (Takes::Operation, Wants::Drive),
                Head::Callable { .. } if function.stub.is_some() => (Takes::Callback, Wants::Value),
                _ => (Takes::Value, Wants::Parameter(param)),
            };
            let written =
                slot.checked_sub(function.has_receiver.into()).map(|index| &written[index]);
            Formal {
                name: written.map_or("self", |param| &param.name.name),
                ty: declared.substitute(&function.generics, args),
                default: written.and_then(|param| param.default.as_ref()),
                takes,
                wants,
            }
        };
        function.params.iter().enumerate().map(formal).collect()
    }

    /// Applies what a library function's decorators ask, and says how far its callbacks go.
    fn apply_stub(
        &mut self,
        id: FunctionId,
        args: &[Ty],
        operands: &mut [Operand],
        span: Span,
    ) -> Option<Reach> {
        let function = self.checker.program.function(id);
        let stub = function.stub.as_ref()?;
        let required = stub.requires.iter().map(|&(generic, traits)| {
            (Ty::bare(Head::Generic(generic)).substitute(&function.generics, args), traits)
        });
        let (required, outlives) = (Vec::from_iter(required), stub.outlives);
        let mut refused = None;
        for operand in operands {
            if stub.compares && *self.variables.shallow(&operand.value.ty) == Ty::STR {
                operand.wants = Wants::Text;
            }
            let is_positive = match operand.value.kind {
                ExprKind::Literal(Literal::Int(value)) => value > 0,
                ExprKind::Literal(Literal::Float(value)) => value > 0.0,
                _ => true,
            };
            let name = &self.checker.program.local(function.params[operand.slot]).name;
            if !is_positive && stub.positive.as_ref() == Some(name) {
                refused = Some((operand.value.span, format!("`{name}` must be positive")));
            }
        }
        if let Some((span, message)) = refused {
            self.checker.error(code::INVALID_ARGUMENT, span, message);
        }
        required.iter().for_each(|(ty, traits)| self.require(ty, *traits, span));
        outlives
    }

    pub(super) fn call_value(
        &mut self,
        callee: Expr,
        mut typed: Vec<Expr>,
        written: &[ast::Arg],
        span: Span,
    ) -> Expr {
        let ty = self.resolve(&callee.ty);
        let (Head::Callable { is_async, owned }, Some((params, returns))) =
            (ty.head, ty.signature())
        else {
            self.abandon(written);
            return self.misuse(&callee, "cannot be called");
        };
        let formal = |ty: &Ty, takes, wants| Formal {
            name: "",
            ty: ty.clone(),
            default: None,
            takes,
            wants,
        };
        let mut formals = vec![formal(&ty, Takes::Receiver, Wants::Read)];
        formals.extend(params.iter().enumerate().map(|(index, ty)| {
            formal(
                ty,
                Takes::Value,
                if owned >> index & 1 == 1 { Wants::Value } else { Wants::Read },
            )
        }));
        typed.insert(0, callee);
        let operands = self.operands(&formals, typed, written, self.context.module, span);
        if is_async {
            return Expr::call(
                Callee::Value,
                operands,
                Ty::new(Head::Operation, [returns.clone()]),
                span,
            )
            .lazy();
        }
        Expr::call(Callee::Value, operands, returns.clone(), span)
    }

    pub(super) fn variant(
        &mut self,
        ty: Ty,
        index: usize,
        typed: Vec<Expr>,
        written: &[ast::Arg],
        hint: Option<&Ty>,
        span: Span,
    ) -> Expr {
        let Some(id) = ty.id() else { return Expr::invalid(span) };
        let names = self.checker.type_syntax[id.0].syntax.variants[index].fields.iter();
        let names = names.map(|field| (field.name.as_ref().map_or("", |name| &*name.name), None));
        let formals =
            self.field_formals(&ty, &self.checker.program.def(id).variants[index].fields, names);
        self.build(Callee::Variant(id, index), ty, &formals, typed, written, hint, span)
    }

    fn construct(&mut self, ty: Ty, written: &[ast::Arg], hint: Option<&Ty>, span: Span) -> Expr {
        if let Some(converted) = self.conversion(&ty, written, hint, span) {
            return converted;
        }
        let def = ty.id().map(|id| (id, self.checker.program.def(id)));
        match def {
            Some((_, def)) if def.rust.is_some() && def.methods.contains_key("new") => {
                let target = self.target(def.methods["new"], ty.args, None);
                self.invoke(target, Vec::new(), written, hint, span)
            }
            Some((id, def))
                if def.variants.is_empty()
                    && !matches!(def.kind, TypeDeclKind::Enum | TypeDeclKind::Trait)
                    && (def.rust.is_none() || !def.fields.is_empty()) =>
            {
                let names = self.checker.type_syntax[id.0].syntax.fields.iter();
                let names = names.map(|field| (&*field.name.name, field.default.as_ref()));
                let formals = self.field_formals(&ty, &def.fields, names);
                self.build(Callee::Record(id), ty, &formals, Vec::new(), written, hint, span)
            }
            _ => {
                self.abandon(written);
                self.misuse(
                    &Expr::new(ExprKind::Invalid, ty, span),
                    "cannot be constructed by calling it",
                )
            }
        }
    }

    fn field_formals(
        &self,
        owner: &Ty,
        fields: &[Field],
        written: impl Iterator<Item = (&'a str, Option<&'a ast::Expr>)>,
    ) -> Vec<Formal<'a>> {
        let generics = &self.checker.program.def(owner.id().unwrap_or(TypeId::INT)).generics;
        let formal = |(field, (name, default)): (&Field, _)| {
            let ty = field.ty.substitute(generics, &owner.args);
            Formal { name, ty, default, takes: Takes::Value, wants: Wants::Value }
        };
        fields.iter().zip(written).map(formal).collect()
    }

    #[expect(clippy::too_many_arguments, reason = "it is the shared tail of two callers")]
    fn build(
        &mut self,
        callee: Callee,
        ty: Ty,
        formals: &[Formal],
        typed: Vec<Expr>,
        written: &[ast::Arg],
        hint: Option<&Ty>,
        span: Span,
    ) -> Expr {
        if let Some(hint) = hint {
            self.variables.unify(&ty, hint);
        }
        let module = ty.id().map_or(0, |id| self.checker.type_syntax[id.0].module);
        let operands = self.operands(formals, typed, written, module, span);
        let generics = ty.id().map(|id| self.checker.program.def(id).generics.clone());
        self.conform_all(&generics.unwrap_or_default(), &ty.args, span);
        Expr::call(callee, operands, ty, span)
    }
}
