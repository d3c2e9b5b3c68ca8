//! Whether a type has the methods of the protocols that it adopts.

use super::{Checker, Origin};
use crate::check::program::{FunctionId, Storage};
use crate::check::ty::{Head, Traits, Ty, TypeId};
use crate::diagnostic::{Diagnostic, code};
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind, StmtKind};

/// A method that a protocol asks for.
struct Required {
    name: &'static str,
    is_async: bool,
    receiver: Storage,
    param: Option<Ty>,
    returns: Ty,
}

impl Required {
    fn new(name: &'static str, is_async: bool, receiver: Storage, returns: Ty) -> Self {
        Self { name, is_async, receiver, param: None, returns }
    }
}

impl Checker<'_, '_> {
    pub(super) fn check_protocols(&mut self, id: TypeId) {
        let def = self.program.def(id);
        let mut required = Vec::from_iter(def.adopts.iter().flat_map(|ty| self.required(ty)));
        let count = |name| required.iter().filter(|method| method.name == name).count();
        let advancements = count("__anext__") + count("__next__");
        let is_ambiguous = count("__anext__") + count("__aiter__") > 1 || count("__next__") > 1;
        let (is_iterable, is_manager) = (count("__aiter__") > 0, count("__enter__") > 0);
        let display = def.display_method().map(|method| self.program.function(method).name.clone());
        if let Some(name) = display {
            let name = if name == "message" { "message" } else { "__str__" };
            required.push(Required::new(name, false, Storage::Ref, Ty::STR));
            self.program.types[id.0].always = Traits::DISPLAY;
        }
        if advancements > 0 {
            // A cursor is never copied, and `__aiter__` on one can only give it back.
            let def = &mut self.program.types[id.0];
            def.derived = def.derived.without(Traits::CLONE | Traits::COPY);
            if !is_iterable && let Some(acquire) = def.methods.remove("__aiter__") {
                self.refuse_acquisition(acquire);
            }
        }
        if is_manager {
            self.check_manager(id);
        }
        for method in required {
            let mismatch = self.check_method(id, &method);
            // One method cannot suit two protocols. A loop over the type says so better.
            if is_ambiguous { &mut self.fallbacks } else { &mut self.diagnostics }.extend(mismatch);
        }
    }

    fn required(&self, adopted: &Ty) -> Vec<Required> {
        let library = |name, args: &[Ty]| Ty::named(self.program.library_types[name], args);
        let option = || Ty::named(TypeId::OPTION, [adopted.args[0].clone()]);
        let result = || Ty::named(TypeId::RESULT, [option(), adopted.args[1].clone()]);
        let changing =
            |name, is_async, returns| Required::new(name, is_async, Storage::RefMut, returns);
        match self.program.library_name(adopted).unwrap_or_default() {
            "Iterator" => vec![changing("__next__", false, option())],
            "FallibleIterator" => vec![changing("__next__", false, result())],
            "AsyncIterator" => vec![changing("__anext__", true, option())],
            "AsyncFallibleIterator" => vec![changing("__anext__", true, result())],
            "AsyncIterable" => {
                let iterator = library("AsyncIterator", &adopted.args);
                vec![Required::new("__aiter__", false, Storage::Ref, iterator)]
            }
            "AsyncContextManager" => {
                let exit = changing("__exit__", true, adopted.args[1].clone());
                let exit = Required { param: Some(library("ScopeExit", &[])), ..exit };
                vec![changing("__enter__", true, adopted.args[0].clone()), exit]
            }
            _ => Vec::new(),
        }
    }

    fn check_method(&mut self, owner: TypeId, required: &Required) -> Option<Diagnostic> {
        let def = self.program.def(owner);
        let Some(&id) = def.methods.get(required.name) else {
            return Some(self.mismatch(def.span, &format!("`{}` lacks", def.name), required));
        };
        let method = self.program.function(id);
        let types = method.params.iter().skip(1).map(|&param| &self.program.local(param).ty);
        let is_unknown = (types.clone().chain([&method.returns, &required.returns]))
            .any(|ty| ty.mentions(&|head| head == Head::Unknown));
        let fits = method.has_receiver
            && method.is_async == required.is_async
            && method.generics == def.generics
            && types.eq(&required.param)
            && (method.returns == required.returns
                || self.program.adoptions(&method.returns).contains(&required.returns));
        if !fits && !is_unknown {
            return Some(self.mismatch(method.span, "this has the wrong signature for", required));
        }
        if let Some(&receiver) = method.params.first().filter(|_| method.has_receiver) {
            let receiver = self.program.local_mut(receiver);
            (receiver.storage, receiver.is_storage_fixed) = (required.receiver, true);
        }
        None
    }

    fn mismatch(&self, span: Span, problem: &str, required: &Required) -> Diagnostic {
        let keyword = if required.is_async { "async def" } else { "def" };
        let receiver = if required.receiver == Storage::RefMut { "mut self" } else { "self" };
        let param =
            required.param.as_ref().map(|ty| format!(", exit: {}", self.program.display(ty)));
        let (name, param) = (required.name, param.unwrap_or_default());
        let returns = self.program.display(&required.returns);
        Diagnostic::new(
            code::TYPE_MISMATCH,
            span,
            format!("{problem} the protocol method `{name}`"),
        )
        .with_help(format!("declare `{keyword} {name}({receiver}{param}) -> {returns}`"))
    }

    fn check_manager(&mut self, id: TypeId) {
        let def = self.program.def(id);
        let is_manager = |ty: &&Ty| self.program.library_name(ty) == Some("AsyncContextManager");
        let adoptions = Vec::from_iter(def.adopts.iter().filter(is_manager));
        let outcome = &adoptions[0].args[1];
        let success = if outcome.is(TypeId::RESULT) { &outcome.args[0] } else { outcome };
        let is_sound = adoptions.len() == 1 && [Ty::NONE, Ty::UNKNOWN].contains(success);
        let enters_itself =
            def.methods.get("__enter__").is_some_and(|&enter| self.returns_self(enter));
        if !is_sound {
            let message = "a manager has one exit outcome, which is `None` or `Result[None, ...]`";
            self.error(code::TYPE_MISMATCH, def.span, message);
        }
        self.program.types[id.0].enters_itself = enters_itself;
    }

    /// An iterator's own `__aiter__` is never called, so it may do nothing that would be missed.
    fn refuse_acquisition(&mut self, method: FunctionId) {
        if self.statements_of(method).len() > 1 || !self.returns_self(method) {
            let what = "an iterator whose `__aiter__` does more than `return self`";
            let help = "move it to a class that adopts `AsyncIterable` and returns this iterator";
            self.unsupported(self.program.function(method).span, what, help);
        }
    }

    /// Whether a method ends by returning `self`.
    fn returns_self(&self, method: FunctionId) -> bool {
        matches!(
            self.statements_of(method).last().map(|stmt| &stmt.kind),
            Some(StmtKind::Return(Some(ast::Expr { kind: ExprKind::Name(name), .. }))) if name == "self"
        )
    }

    fn statements_of(&self, method: FunctionId) -> &[ast::Stmt] {
        match self.function_syntax[method.0].syntax {
            Origin::Function(ast::Function { body: Some(body), .. }) => &body.stmts,
            _ => &[],
        }
    }
}
