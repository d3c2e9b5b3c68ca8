//! The signatures of functions, methods and constants.

use std::collections::BTreeSet;

use chaski_lowering::{Ownership, check_virtual_clock};

use super::types::{decorator, word};
use super::{Bound, Checker, Context, Declared, Def, Origin, Position};
use crate::check::host::{adopt, offsets};
use crate::check::program::{Function, FunctionId, Local, LocalId, Role, Storage, Stub};
use crate::check::tree::Reach;
use crate::check::ty::{GenericId, Traits, Ty, TypeId};
use crate::diagnostic::code;
use crate::modules::Module;
use crate::syntax::ast;

impl<'a> Checker<'a, '_> {
    pub(super) fn signature(
        &mut self,
        module: usize,
        owner: Option<TypeId>,
        decl: &'a ast::Function,
    ) -> FunctionId {
        let is_library = self.modules[module].is_library;
        let mut generics =
            owner.map(|id| self.program.def(id).generics.clone()).unwrap_or_default();
        generics.extend(self.generics(module, &decl.generics));
        let mut context = Context { module, owner, generics };
        self.protocol_bounds(&context, &decl.generics);

        let mut params = Vec::new();
        match (decl.receiver, owner) {
            (Some(receiver), Some(owner)) => {
                let ty = self.program.self_type(owner);
                let mut local = Local::new("self", receiver.span, ty, Role::Receiver);
                local.is_mut = receiver.is_mut;
                params.push(self.program.add_local(local));
            }
            (Some(receiver), None) => {
                self.error(code::SYNTAX, receiver.span, "only a method has `self`")
            }
            (None, _) => {}
        }
        let has_receiver = !params.is_empty();
        self.refuse_duplicates(decl.params.iter().map(|param| &param.name));
        params.extend(decl.params.iter().map(|param| self.parameter(&mut context, param)));
        let returns = match &decl.returns {
            Some(ty) if decl.name.name == "__enter__" => {
                self.entry_annotation(&mut context, Position::Opaque, ty)
            }
            Some(ty) => self.annotation(&mut context, Position::Opaque, ty),
            None => Ty::NONE,
        };

        if is_library {
            params.iter().for_each(|&param| self.fix_storage(param, decl));
        } else {
            self.refuse_decorators(&decl.decorators, &["staticmethod"]);
        }
        let function = Function {
            name: decl.name.name.clone(),
            span: decl.name.span,
            owner,
            is_async: decl.is_async,
            is_constant: false,
            stub: is_library.then(|| self.stub(&decl.decorators, &context.generics)),
            generics: context.generics,
            params,
            has_receiver,
            returns,
            body: None,
            statics: BTreeSet::new(),
            is_recursive: false,
        };
        self.add_function(function, module, Origin::Function(decl))
    }

    fn parameter(&mut self, context: &mut Context, param: &ast::Param) -> LocalId {
        let mut local = Local::new(&param.name.name, param.name.span, Ty::UNKNOWN, Role::Parameter);
        local.is_mut = param.is_mut;
        if let Some(written) = &param.ty {
            let (ownership, mut written) = self.ownership(context, written);
            if let Some(("Reference", [inner])) = self.undeclared(context, written) {
                (local.is_mut, written) = (true, inner);
            }
            local.ownership = ownership;
            local.ty = self.annotation(context, Position::Parameter, written);
        }
        self.program.add_local(local)
    }

    /// A stub has no body to infer from, so it says how each parameter is passed.
    fn fix_storage(&mut self, param: LocalId, decl: &ast::Function) {
        let local = self.program.local(param);
        let is_borrowed = match local.role {
            Role::Receiver => {
                decorator(&decl.decorators, "consumes").is_none()
                    && !self.program.is_copy(&local.ty)
            }
            _ => local.ownership == Ownership::Borrowed,
        };
        let local = self.program.local_mut(param);
        local.is_storage_fixed = true;
        local.storage = match is_borrowed {
            _ if local.is_mut => Storage::RefMut,
            true if local.ty == Ty::STR => Storage::Text,
            true => Storage::Ref,
            false => Storage::Owned,
        };
    }

    fn stub(&self, decorators: &[ast::Decorator], generics: &[GenericId]) -> Stub {
        let first = |name| Some(word(decorator(decorators, name)?.first()?).to_owned());
        let has = |name| decorator(decorators, name).is_some();
        let requirement = |arg: &ast::Arg| {
            let name = &arg.name.as_ref()?.name;
            let id = generics.iter().find(|id| self.program.generics[id.0].name == *name)?;
            Some((*id, Traits::named(word(arg))?))
        };
        let requires = decorator(decorators, "requires").unwrap_or_default();
        Stub {
            template: first("rust"),
            requires: requires.iter().filter_map(requirement).collect(),
            outlives: has("threads")
                .then_some(Reach::Threaded)
                .or(has("spawns").then_some(Reach::Spawned)),
            positive: first("positive"),
            compares: has("compares"),
            is_variadic: has("variadic"),
            is_intrinsic: has("intrinsic"),
        }
    }

    /// A static is a shared variable, and a constant gives its first value.
    pub(super) fn global(&mut self, module: usize, global: &'a ast::Global) -> Def {
        let (value, ast::Ident { name, span }) = (self.constant(module, global), &global.name);
        if !global.is_static {
            return Def::Function(value);
        }
        if global.ty.is_none() {
            let help = format!("write `static {name}: Type = ...`");
            self.error_with_help(code::TYPE_MISMATCH, *span, "a static needs a type", help);
            return Def::Unknown;
        }
        let local =
            Local::new(name, *span, self.program.function(value).returns.clone(), Role::Variable);
        let local =
            Local { is_mut: true, is_changed: true, is_shared: true, shadows: true, ..local };
        let id = self.program.add_local(local);
        self.program.statics.push((id, value));
        Def::Static(id)
    }

    /// A constant is a function without parameters. Its value gives it a type if it has none.
    fn constant(&mut self, module: usize, global: &'a ast::Global) -> FunctionId {
        self.refuse_decorators(&global.decorators, &[]);
        let mut context = Context { module, owner: None, generics: Vec::new() };
        let written = global.ty.as_ref();
        let function = Function {
            name: global.name.name.clone(),
            span: global.name.span,
            owner: None,
            is_async: false,
            is_constant: true,
            generics: Vec::new(),
            params: Vec::new(),
            has_receiver: false,
            returns: written
                .map_or(Ty::NEVER, |ty| self.annotation(&mut context, Position::Concrete, ty)),
            stub: None,
            body: None,
            statics: BTreeSet::new(),
            is_recursive: false,
        };
        self.add_function(function, module, Origin::Constant(global))
    }

    fn add_function(
        &mut self,
        function: Function,
        module: usize,
        syntax: Origin<'a>,
    ) -> FunctionId {
        self.program.functions.push(function);
        self.function_syntax.push(Declared { module, syntax });
        FunctionId(self.program.functions.len() - 1)
    }

    /// Finds `main` and the tests, which are called from outside.
    pub(super) fn entry_points(&mut self, entry: &Module) {
        self.program.start.file = entry.file;
        let mut clocks = Vec::new();
        for id in (0..self.program.functions.len()).map(FunctionId) {
            let function = self.program.function(id);
            if function.span.file != entry.file || function.is_constant {
                continue;
            }
            let is_clock = |&param: &LocalId| {
                self.program.library_name(&self.program.local(param).ty) == Some("VirtualClock")
            };
            let own_clocks = Vec::from_iter(function.params.iter().copied().filter(is_clock));
            let is_test = function.name.starts_with("test_");
            if function.owner.is_none() && (is_test || function.name == "main") {
                if is_test {
                    self.program.tests.push(id);
                } else {
                    self.program.main = Some(id);
                }
                self.check_entry_point(id, &own_clocks, is_test);
            }
            clocks.extend(own_clocks);
        }
        if self.program.tests.is_empty() && self.program.main.is_some() {
            clocks.into_iter().for_each(|clock| self.refuse_clock(clock));
        }
    }

    fn refuse_clock(&mut self, clock: LocalId) {
        let span = self.program.local(clock).span;
        let refusal = check_virtual_clock(false, offsets(span));
        self.diagnostics.extend(refusal.map(|found| adopt(span.file, found)));
    }

    fn check_entry_point(&mut self, id: FunctionId, clocks: &[LocalId], is_test: bool) {
        let function = self.program.function(id);
        let (span, returns) = (function.span, function.returns.clone());
        let is_known = |&&param: &&LocalId| self.program.local(param).ty != Ty::UNKNOWN;
        let takes_more = function.params.iter().filter(is_known).count() > clocks.len().min(1);
        if takes_more || !function.generics.is_empty() {
            let message = match is_test {
                true => "a test takes nothing but `virtual_clock: VirtualClock`",
                false => "`main` takes no parameters",
            };
            self.error(code::TYPE_MISMATCH, span, message);
        }
        let success = if returns.is(TypeId::RESULT) { &returns.args[0] } else { &returns };
        if *success != Ty::NONE && *success != Ty::UNKNOWN {
            let message = "`main` and tests return `None` or `Result[None, ...]`";
            self.error(code::TYPE_MISMATCH, span, message);
        }
        self.bounds.push(Bound { ty: returns, traits: Traits::DEBUG, span, of: None });
        self.check_bounds();
        for &clock in clocks {
            self.program.local_mut(clock).is_storage_fixed = true;
            if !is_test {
                self.refuse_clock(clock);
            }
        }
    }
}
