//! Everything outside function bodies: names, imports, types and signatures.

mod annotation;
mod imports;
mod protocols;
mod signatures;
mod traits;
mod types;

use std::collections::HashMap;

pub(super) use annotation::{Context, MAX_ARITY, Position};
use chaski_lowering::closest_name;

use super::Program;
use super::program::{FunctionId, LocalId};
use super::ty::{GenericId, Head, Traits, Ty, TypeId};
use super::waiver::Waivers;
use crate::diagnostic::{Diagnostic, code};
use crate::modules::Module;
use crate::source::{SourceMap, Span};
use crate::syntax::ast;

/// What a name at the top of a module stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Def {
    Type(TypeId),
    Alias(usize),
    Function(FunctionId),
    Static(LocalId),
    Variant(TypeId, usize),
    Module(usize),
    /// The name of something that has been refused.
    Unknown,
}

/// The top-level names of one module.
#[derive(Debug)]
pub(super) struct Namespace<'a> {
    pub path: &'a str,
    pub names: HashMap<&'a str, Def>,
    pub is_library: bool,
}

/// Where a function comes from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Origin<'a> {
    Function(&'a ast::Function),
    Constant(&'a ast::Global),
}

/// A declaration's syntax, with the module that holds it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Declared<T> {
    pub module: usize,
    pub syntax: T,
}

/// A type that must have some traits, which can be judged only once it is fully known.
#[derive(Debug)]
pub(super) struct Bound {
    pub ty: Ty,
    pub traits: Traits,
    pub span: Span,
    /// The type parameter that asks for them.
    pub of: Option<GenericId>,
}

/// The state that all of a program's bodies share.
pub(super) struct Checker<'a, 's> {
    pub program: Program<'s>,
    pub diagnostics: Vec<Diagnostic>,
    /// Errors that are worth reporting only if nothing else, which may explain them, is.
    pub fallbacks: Vec<Diagnostic>,
    pub modules: Vec<Namespace<'a>>,
    pub type_syntax: Vec<Declared<&'a ast::TypeDecl>>,
    pub function_syntax: Vec<Declared<Origin<'a>>>,
    pub bounds: Vec<Bound>,
    /// Types that must adopt a protocol, once they are known.
    pub conformances: Vec<(Ty, Ty, Span)>,
    /// Type parameters with protocol bounds, which may be unresolved as yet, and their arguments.
    applications: Vec<(Vec<GenericId>, Vec<Ty>, Span)>,
    /// What was assumed of a type parameter, and some use of it lacks.
    pub unmet: Waivers,
    waivers: Waivers,
    module_ids: HashMap<&'a str, usize>,
    aliases: Vec<(Vec<GenericId>, Ty)>,
    identities: usize,
    /// Each suggestion reads every name in scope, so only the first errors get one.
    suggestions_left: usize,
}

impl<'a, 's> Checker<'a, 's> {
    pub fn new(sources: &'s SourceMap, waivers: Waivers) -> Self {
        let program = Program {
            sources,
            types: Vec::new(),
            functions: Vec::new(),
            generics: Vec::new(),
            locals: Vec::new(),
            library_types: HashMap::new(),
            statics: Vec::new(),
            shown_as_text: Vec::new(),
            main: None,
            tests: Vec::new(),
            start: Span::default(),
            metadata: Vec::new(),
        };
        Self {
            program,
            diagnostics: Vec::new(),
            fallbacks: Vec::new(),
            modules: Vec::new(),
            type_syntax: Vec::new(),
            function_syntax: Vec::new(),
            bounds: Vec::new(),
            conformances: Vec::new(),
            applications: Vec::new(),
            unmet: Waivers::new(),
            waivers,
            module_ids: HashMap::new(),
            aliases: Vec::new(),
            identities: 0,
            suggestions_left: 100,
        }
    }

    pub fn declare(&mut self, library: &'a [Module], files: &'a [Module]) {
        library.iter().for_each(|module| self.module(module, true));
        files.iter().for_each(|module| self.module(module, false));
        self.derive_traits();
        self.check_adopters();
        self.check_conformances();
        self.check_bounds();
        if let Some(entry) = files.last() {
            self.entry_points(entry);
        }
    }

    fn module(&mut self, file: &'a Module, is_library: bool) {
        let module = self.modules.len();
        self.modules.push(Namespace { path: &file.name, names: HashMap::new(), is_library });
        self.imports(module, file);
        self.module_ids.insert(&file.name, module);

        let first_type = self.program.types.len();
        for item in &file.ast.items {
            if let ast::Item::Type(decl) = item {
                self.name_type(module, decl);
            }
        }
        if module == 0 {
            self.name_builtin_variants();
        }
        for item in &file.ast.items {
            if let ast::Item::Alias(alias) = item {
                self.alias(module, alias);
            }
        }
        let types = (first_type..self.program.types.len()).map(TypeId);
        for id in types.clone() {
            let generics = self.program.def(id).written_generics().to_vec();
            let context = Context { module, owner: Some(id), generics };
            self.protocol_bounds(&context, &self.type_syntax[id.0].syntax.generics);
        }
        types.clone().for_each(|id| self.members(id));
        for id in types.filter(|_| !is_library) {
            if self.program.def(id).is_own_trait() {
                self.check_trait(id);
            } else {
                self.inherit_defaults(id);
                self.check_protocols(id);
            }
        }
        for item in &file.ast.items {
            let (name, def) = match item {
                ast::Item::Function(decl) => {
                    (&decl.name, Def::Function(self.signature(module, None, decl)))
                }
                ast::Item::Global(global) => (&global.name, self.global(module, global)),
                _ => continue,
            };
            self.define(module, name, def);
        }
    }

    fn define(&mut self, module: usize, name: &'a ast::Ident, def: Def) {
        let earlier = self.modules[module].names.insert(&name.name, def);
        let clashes = |earlier| earlier != def && !matches!(earlier, Def::Unknown | Def::Module(_));
        if earlier.is_some_and(clashes) {
            self.duplicate(name);
            self.modules[module].names.insert(&name.name, Def::Unknown);
        }
    }

    /// What `name` stands for in `module`, which also sees the builtins.
    pub fn lookup(&self, module: usize, name: &str) -> Option<Def> {
        [module, 0].into_iter().find_map(|module| self.modules[module].names.get(name).copied())
    }

    /// A function of the module that syntax is made of.
    pub fn syntax_function(&self, name: &str) -> FunctionId {
        match self.modules[self.module_ids[super::library::SYNTAX]].names[name] {
            Def::Function(id) => id,
            other => unreachable!("`{name}` in std/syntax.incn is {other:?}"),
        }
    }

    /// A number that tells one opaque type from all others.
    pub fn identity(&mut self) -> usize {
        self.identities += 1;
        self.identities
    }

    pub fn check_bounds(&mut self) {
        for Bound { ty, traits, span, of } in std::mem::take(&mut self.bounds) {
            let mut present = self.program.traits(&ty);
            // What has no text of its own is printed as with `:?`.
            if present.has(Traits::DEBUG) {
                present = present | Traits::DISPLAY;
            }
            if !present.has(traits) {
                let missing = traits.without(present);
                if let Some(id) = of.filter(|id| self.program.generics[id.0].assumed.has(missing)) {
                    let unmet = self.unmet.entry(id).or_default();
                    *unmet = *unmet | missing | Traits::INERT;
                }
                let (name, ability) = (self.program.display(&ty), missing.ability());
                self.error(code::TYPE_MISMATCH, span, format!("`{name}` cannot be {ability}"));
            }
        }
    }

    pub fn take_conformances(&mut self) -> Vec<(Ty, Ty, Span)> {
        for (generics, args, span) in std::mem::take(&mut self.applications) {
            self.require_bounds(&generics, &args, span);
            let bounds = self.program.protocol_bounds(&generics, &args).into_iter();
            self.conformances.extend(bounds.map(|(ty, protocol)| (ty, protocol, span)));
        }
        std::mem::take(&mut self.conformances)
    }

    /// Judges the protocol bounds of the types that declarations mention.
    fn check_conformances(&mut self) {
        for (ty, protocol, span) in self.take_conformances() {
            let program = &self.program;
            let is_known =
                !program.is_in_doubt(&ty) && !protocol.mentions(&|head| head == Head::Unknown);
            if is_known && !program.adoptions(&ty).contains(&protocol) {
                let (ty, protocol) = (program.display(&ty), program.display(&protocol));
                self.error(
                    code::TYPE_MISMATCH,
                    span,
                    format!("`{ty}` does not adopt `{protocol}`"),
                );
            }
        }
    }

    pub fn error(&mut self, code: &'static str, span: Span, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::new(code, span, message));
    }

    pub fn error_with_help(
        &mut self,
        code: &'static str,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.diagnostics.push(Diagnostic::new(code, span, message).with_help(help));
    }

    pub fn unsupported(&mut self, span: Span, what: &str, help: &str) {
        let message = format!("this front end does not support {what}");
        self.error_with_help(code::UNSUPPORTED_CONSTRUCT, span, message, help);
    }

    pub fn duplicate(&mut self, name: &ast::Ident) {
        let message = format!("the name `{}` is already taken here", name.name);
        self.error(code::DUPLICATE_NAME, name.span, message);
    }

    /// Reports a name that is not among `candidates`, with the closest of them.
    pub fn unknown<'n>(
        &mut self,
        name: &ast::Ident,
        message: String,
        candidates: impl IntoIterator<Item = &'n str>,
    ) {
        let mut diagnostic = Diagnostic::new(code::UNKNOWN_NAME, name.span, message);
        if let Some(left) = self.suggestions_left.checked_sub(1) {
            self.suggestions_left = left;
            let mut candidates = Vec::from_iter(candidates);
            candidates.sort_unstable();
            diagnostic.help = closest_name(&name.name, candidates)
                .map(|closest| format!("did you mean `{closest}`?"));
        }
        self.diagnostics.push(diagnostic);
    }

    /// Reports a name that neither `module` nor `locals` has.
    pub fn unknown_in_scope<'n>(
        &mut self,
        module: usize,
        name: &ast::Ident,
        locals: impl IntoIterator<Item = &'n str>,
    ) where
        'a: 'n,
    {
        let message = format!("nothing here is called `{}`", name.name);
        if let Some(home) = self.library_home(&name.name) {
            let help = format!("add `from {home} import {}`", name.name);
            return self.error_with_help(code::UNKNOWN_NAME, name.span, message, help);
        }
        let mut candidates = Vec::new();
        if self.suggestions_left > 0 {
            candidates.extend(locals);
            candidates
                .extend([module, 0].iter().flat_map(|&id| self.modules[id].names.keys().copied()));
        }
        self.unknown(name, message, candidates);
    }
}
