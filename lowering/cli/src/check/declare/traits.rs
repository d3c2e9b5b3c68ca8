//! The program's own traits. Each has `Self` as a last type parameter, which is never written.

use std::collections::{HashMap, HashSet};

use chaski_lowering::Ownership;

use super::{Checker, Declared};
use crate::check::program::{FunctionId, Generic, Local, Role, Storage};
use crate::check::ty::{GenericId, Head, Ty, TypeId};
use crate::diagnostic::{Diagnostic, code};
use crate::syntax::ast;

fn has_default(method: &ast::Function) -> bool {
    method.body.as_ref().is_some_and(|body| !body.stmts.is_empty())
}

impl Checker<'_, '_> {
    pub(super) fn declare_self(&mut self) -> GenericId {
        self.program.generics.push(Generic { name: "Self".to_owned(), ..Generic::default() });
        GenericId(self.program.generics.len() - 1)
    }

    /// Refuses what a trait cannot have here.
    pub(super) fn check_trait(&mut self, id: TypeId) {
        let decl = self.type_syntax[id.0].syntax;
        for adopted in &decl.adopts {
            self.unsupported(
                adopted.span,
                "a trait that adopts another",
                "adopt both in the class",
            );
        }
        for method in &decl.methods {
            let function = self.program.function(self.program.def(id).methods[&method.name.name]);
            let what = match () {
                () if !function.has_receiver => "a trait's method without `self`",
                () if function.generics != self.program.def(id).generics
                    || function.returns.mentions(&|head| matches!(head, Head::Opaque { .. })) =>
                {
                    "a trait's method that is generic, or takes or gives any adopter of a trait"
                }
                () if has_default(method) && !decl.generics.is_empty() => {
                    "a default method in a generic trait"
                }
                () => continue,
            };
            self.unsupported(method.name.span, what, "make it a function");
            let key = &method.name.name;
            let refused = self.program.def(id).methods[key];
            self.program.functions[refused.0].returns = Ty::UNKNOWN;
        }
    }

    /// Gives a type its own copy of each default method that it does not replace.
    pub(super) fn inherit_defaults(&mut self, id: TypeId) {
        let mut inherited = HashMap::new();
        for (adopted, _) in self.program.own_traits(id) {
            let Declared { module, syntax: decl } = self.type_syntax[adopted.0];
            for method in decl.methods.iter().filter(|m| has_default(m) && decl.generics.is_empty())
            {
                let name = &method.name.name;
                if !self.program.def(id).methods.contains_key(name) {
                    let function = self.signature(module, Some(id), method);
                    self.program.types[id.0].methods.insert(name.clone(), function);
                    inherited.insert(name, method.name.span);
                } else if let Some(first) =
                    inherited.remove(name).filter(|&first| first != method.name.span)
                {
                    let def = self.program.def(id);
                    let message = format!("`{}` adopts two defaults for `{name}`", def.name);
                    let conflict = Diagnostic::new(code::DUPLICATE_NAME, def.span, message)
                        .with_related(first, "one is here")
                        .with_related(method.name.span, "another is here")
                        .with_help(format!("give `{}` its own `{name}`", def.name));
                    self.diagnostics.push(conflict);
                }
            }
        }
    }

    /// A default method is checked as each adopter's own, so each of them finds its mistakes.
    pub(in crate::check) fn report_defaults_once(&mut self) {
        let traits = self.program.types.iter().zip(&self.type_syntax);
        let traits = traits.filter(|(def, _)| def.is_own_trait());
        let methods = traits.flat_map(|(_, declared)| &declared.syntax.methods);
        let mut bodies = Vec::from_iter(methods.filter_map(|m| Some(m.body.as_ref()?.span)));
        bodies.sort_unstable();
        let mut seen = HashSet::new();
        self.diagnostics.retain(|&Diagnostic { code, span, .. }| {
            let at =
                bodies.partition_point(|body| (body.file, body.end) <= (span.file, span.start));
            let is_in_default = bodies
                .get(at)
                .is_some_and(|body| body.file == span.file && body.start <= span.start);
            !is_in_default || seen.insert((code, span))
        });
    }

    /// Checks each adopter's methods, and has them take their arguments as the trait's do.
    pub(super) fn check_adopters(&mut self) {
        let types = (0..self.program.types.len()).map(TypeId);
        let traits = types.clone().filter(|&id| self.program.def(id).is_own_trait());
        let methods = traits.flat_map(|id| self.program.def(id).methods.values());
        for param in
            Vec::from_iter(methods.flat_map(|&id| self.program.function(id).params.clone()))
        {
            let storage = self.declared_storage(self.program.local(param));
            let param = self.program.local_mut(param);
            (param.storage, param.is_storage_fixed) = (storage, true);
        }
        for id in types.filter(|&id| !self.program.def(id).is_own_trait()).collect::<Vec<_>>() {
            for (adopted, mut args) in self.program.own_traits(id) {
                args.push(self.program.self_type(id));
                for required in self.program.def(adopted).methods.clone().into_values() {
                    self.check_adopted_method(id, required, &args);
                }
            }
        }
    }

    /// A trait's method has many bodies, so its signature alone says how a parameter is passed.
    fn declared_storage(&self, param: &Local) -> Storage {
        match param.ownership {
            _ if [Ty::INT, Ty::FLOAT, Ty::BOOL].contains(&param.ty) => Storage::Owned,
            Ownership::Owned => Storage::Owned,
            _ if param.is_mut => Storage::RefMut,
            Ownership::Inferred
                if param.role == Role::Parameter && self.program.is_clone(&param.ty) =>
            {
                Storage::Owned
            }
            _ => Storage::Ref,
        }
    }

    fn check_adopted_method(&mut self, owner: TypeId, required: FunctionId, args: &[Ty]) {
        let program = &self.program;
        let (def, required) = (program.def(owner), program.function(required));
        if required.returns == Ty::UNKNOWN {
            return;
        }
        let mismatch = |span, problem: &str| {
            let message = format!("{problem} the trait method `{}`", required.name);
            Diagnostic::new(code::TYPE_MISMATCH, span, message)
                .with_related(required.span, "declared here")
        };
        let Some(method) = def.methods.get(&required.name).map(|&id| program.function(id)) else {
            return self.diagnostics.push(mismatch(def.span, &format!("`{}` lacks", def.name)));
        };
        let agrees = |declared: &Ty, given: &Ty| {
            let declared = declared.substitute(&required.generics, args);
            let is_unknown = |ty: &Ty| ty.mentions(&|head| head == Head::Unknown);
            declared == *given || is_unknown(&declared) || is_unknown(given)
        };
        let pairs =
            Vec::from_iter(required.params.iter().copied().zip(method.params.iter().copied()));
        let params_agree = pairs.iter().all(|&(declared, given)| {
            let (declared, given) = (program.local(declared), program.local(given));
            agrees(&declared.ty, &given.ty)
                && (!given.is_mut || declared.storage != Storage::Ref)
                && (given.role == Role::Receiver || given.is_mut == declared.is_mut)
                && (!given.is_storage_fixed || given.storage == declared.storage)
        });
        let fits = params_agree
            && method.has_receiver
            && method.is_async == required.is_async
            && method.generics == def.generics
            && method.params.len() == required.params.len()
            && agrees(&required.returns, &method.returns);
        if !fits {
            return self
                .diagnostics
                .push(mismatch(method.span, "this has the wrong signature for"));
        }
        for (declared, given) in pairs {
            let storage = self.program.local(declared).storage;
            let given = self.program.local_mut(given);
            (given.storage, given.is_storage_fixed) = (storage, true);
        }
    }
}
