//! Types as they are written.

use chaski_lowering::Ownership;

use super::{Bound, Checker, Def};
use crate::check::program::Generic;
use crate::check::ty::{GenericId, Head, Traits, Ty, TypeId};
use crate::check::unify::MAX_TYPE_SIZE;
use crate::diagnostic::code;
use crate::source::Span;
use crate::syntax::ast::{self, TypeDeclKind, TypeKind};

/// The longest tuple that Rust can print and compare, and the most parameters of a `Callable`.
pub(in crate::check) const MAX_ARITY: usize = 12;

/// The names that a type can mention.
#[derive(Clone, Debug)]
pub(in crate::check) struct Context {
    pub module: usize,
    pub owner: Option<TypeId>,
    pub generics: Vec<GenericId>,
}

/// Where a type is written, which decides what a protocol's name means in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::check) enum Position {
    /// Any adopter, so the function becomes generic.
    Parameter,
    /// One adopter, which a body chooses.
    Opaque,
    /// A box, which holds any adopter.
    Concrete,
}

impl<'a> Checker<'a, '_> {
    pub fn annotation(&mut self, context: &mut Context, position: Position, ty: &ast::Type) -> Ty {
        let resolved = match &ty.kind {
            TypeKind::None => Ty::NONE,
            TypeKind::Tuple(parts) => {
                let parts = self.annotations(context, position, parts);
                self.tuple(parts, ty.span)
            }
            TypeKind::Callable { params, .. } if params.len() > MAX_ARITY => {
                self.too_many("a callable", "parameters", ty.span)
            }
            TypeKind::Callable { is_async, params, returns } => {
                let (mut args, mut owned) = (Vec::new(), 0);
                for (index, param) in params.iter().enumerate() {
                    let (ownership, param) = self.ownership(context, param);
                    owned |= u64::from(ownership == Ownership::Owned) << index;
                    args.push(self.annotation(context, Position::Concrete, param));
                }
                args.push(self.annotation(context, Position::Concrete, returns));
                Ty::new(Head::Callable { is_async: *is_async, owned }, args)
            }
            TypeKind::Named { path, args } => {
                let args = self.annotations(context, position, args);
                let named = self.named(context, path, args, ty.span);
                self.place_protocol(context, position, named, ty.span)
            }
        };
        self.limit_size(resolved, ty.span)
    }

    pub fn annotations(
        &mut self,
        context: &mut Context,
        position: Position,
        types: &[ast::Type],
    ) -> Vec<Ty> {
        types.iter().map(|ty| self.annotation(context, position, ty)).collect()
    }

    /// Peels `Owned[...]` or `Borrowed[...]` off a parameter's type.
    pub fn ownership<'t>(
        &self,
        context: &Context,
        ty: &'t ast::Type,
    ) -> (Ownership, &'t ast::Type) {
        match self.undeclared(context, ty) {
            Some(("Owned", [inner])) => (Ownership::Owned, inner),
            Some(("Borrowed", [inner])) => (Ownership::Borrowed, inner),
            _ => (Ownership::Inferred, ty),
        }
    }

    /// The name and arguments of a type whose name no declaration has taken.
    pub(super) fn undeclared<'t>(
        &self,
        context: &Context,
        ty: &'t ast::Type,
    ) -> Option<(&'t str, &'t [ast::Type])> {
        let TypeKind::Named { path, args } = &ty.kind else { return None };
        let [name] = path.as_slice() else { return None };
        self.lookup(context.module, &name.name).is_none().then_some((&name.name, args))
    }

    pub fn tuple(&mut self, parts: Vec<Ty>, span: Span) -> Ty {
        if parts.len() > MAX_ARITY {
            return self.too_many("a tuple", "values", span);
        }
        Ty::new(Head::Tuple, parts)
    }

    pub fn too_many(&mut self, whole: &str, parts: &str, span: Span) -> Ty {
        self.error(code::LIMIT_EXCEEDED, span, format!("{whole} has at most {MAX_ARITY} {parts}"));
        Ty::UNKNOWN
    }

    pub fn limit_size(&mut self, ty: Ty, span: Span) -> Ty {
        if ty.size() <= MAX_TYPE_SIZE {
            return ty;
        }
        let message = format!("this type is made of more than {MAX_TYPE_SIZE} names");
        self.error(code::LIMIT_EXCEEDED, span, message);
        Ty::UNKNOWN
    }

    /// The type or trait that `path` names, applied to `args`.
    pub(super) fn named(
        &mut self,
        context: &Context,
        path: &[ast::Ident],
        args: Vec<Ty>,
        span: Span,
    ) -> Ty {
        let Some((first, rest)) = path.split_first() else { return Ty::UNKNOWN };
        let is_named = |id: &&GenericId| self.program.generics[id.0].name == first.name;
        if let (Some(&id), [], []) = (context.generics.iter().rev().find(is_named), rest, &*args) {
            return Ty::bare(Head::Generic(id));
        }
        if let ("Self", Some(owner)) = (first.name.as_str(), context.owner) {
            return self.own_type(owner, rest, span);
        }
        let Some(mut def) = self.lookup(context.module, &first.name) else {
            return self.structural(context, first, args, span);
        };
        for segment in rest {
            def = match def {
                Def::Module(id) => self.member(id, self.modules[id].path, segment),
                Def::Unknown => Def::Unknown,
                _ => Def::Module(context.module),
            };
        }
        self.apply(def, args, span)
    }

    /// `Self`, `Self.Item` or `Self.Error`.
    fn own_type(&mut self, owner: TypeId, path: &[ast::Ident], span: Span) -> Ty {
        let [member, ..] = path else { return self.program.self_type(owner) };
        let chosen = self.program.def(owner).adopts.iter().find_map(|adopted| {
            let generics = &self.program.def(adopted.id()?).generics;
            let is_named = |id: &GenericId| self.program.generics[id.0].name == member.name;
            adopted.args.get(generics.iter().position(is_named)?).cloned()
        });
        chosen.unwrap_or_else(|| {
            let message = format!("no protocol that this type adopts has a `{}`", member.name);
            self.error(code::UNKNOWN_NAME, span, message);
            Ty::UNKNOWN
        })
    }

    /// The types that have a name but no declaration.
    fn structural(
        &mut self,
        context: &Context,
        name: &ast::Ident,
        args: Vec<Ty>,
        span: Span,
    ) -> Ty {
        match (name.name.as_str(), args.len()) {
            ("Tuple" | "tuple", _) => return self.tuple(args, span),
            ("Awaitable", 1) => return Ty::new(Head::Operation, args),
            ("Unit", 0) => return Ty::NONE,
            ("Never", 0) if self.modules[context.module].is_library => return Ty::NEVER,
            ("Owned" | "Borrowed" | "Reference", _) => {
                let what = format!("`{}` in this position", name.name);
                let help = "it wraps a parameter's whole type; `Reference` also wraps a manager \
                            that enters as itself";
                self.unsupported(span, &what, help);
            }
            ("set" | "Set" | "bytes" | "i32" | "u8" | "u32" | "u64" | "f32" | "Generator", _) => {
                let help = "it has int, float, bool, str, list, dict, tuples, Option and Result";
                self.unsupported(span, &format!("the type `{}`", name.name), help);
            }
            _ => self.unknown_in_scope(context.module, name, []),
        }
        Ty::UNKNOWN
    }

    /// The type parameters of `def`, if it is a type.
    pub fn parameters(&self, def: Def) -> Option<&[GenericId]> {
        match def {
            Def::Type(id) => Some(self.program.def(id).written_generics()),
            Def::Alias(id) => Some(&self.aliases[id].0),
            _ => None,
        }
    }

    pub fn apply(&mut self, def: Def, args: Vec<Ty>, span: Span) -> Ty {
        let Some(generics) = self.parameters(def).map(<[_]>::to_vec) else {
            if def != Def::Unknown {
                self.error(code::TYPE_MISMATCH, span, "this does not name a type");
            }
            return Ty::UNKNOWN;
        };
        if generics.len() != args.len() {
            let (wanted, given) = (generics.len(), args.len());
            let message = format!("this type takes {wanted} type argument(s), and has {given}");
            self.error(code::TYPE_MISMATCH, span, message);
            return Ty::UNKNOWN;
        }
        if generics.iter().all(|id| self.program.generics[id.0].protocols.is_empty()) {
            self.require_bounds(&generics, &args, span);
        } else {
            self.applications.push((generics.clone(), args.clone(), span));
        }
        match def {
            Def::Alias(id) => self.aliases[id].1.substitute(&generics, &args),
            Def::Type(id) => Ty::named(id, args),
            _ => Ty::UNKNOWN,
        }
    }

    pub fn require_bounds(&mut self, generics: &[GenericId], args: &[Ty], span: Span) {
        for (id, ty) in generics.iter().zip(args) {
            let traits = self.program.generics[id.0].bounds.without(Traits::INERT);
            if traits != Traits::NONE {
                self.bounds.push(Bound { ty: ty.clone(), traits, span, of: Some(*id) });
            }
        }
    }

    fn place_protocol(
        &mut self,
        context: &mut Context,
        position: Position,
        ty: Ty,
        span: Span,
    ) -> Ty {
        let Some(protocol) = ty.id().filter(|&id| self.program.def(id).kind == TypeDeclKind::Trait)
        else {
            return ty;
        };
        let def = self.program.def(protocol);
        let is_bound = def.is_own_trait() || def.name.contains("Itera");
        match (position, self.program.source_box(protocol)) {
            (Position::Parameter, _) if is_bound => {
                let id = GenericId(self.program.generics.len());
                self.program.generics.push(Generic { protocols: vec![ty], ..Generic::default() });
                self.assume(id);
                context.generics.push(id);
                Ty::bare(Head::Generic(id))
            }
            (Position::Opaque, _) if is_bound => {
                Ty::new(Head::Opaque { identity: self.identity(), protocol }, ty.args)
            }
            (_, Some(boxed)) => Ty::named(boxed, ty.args),
            _ => {
                let what = format!("the trait `{}` as this type", self.program.def(protocol).name);
                let or_bound = if is_bound { ", or a type parameter `T with` it" } else { "" };
                self.unsupported(span, &what, &format!("name the class that adopts it{or_bound}"));
                Ty::UNKNOWN
            }
        }
    }

    /// Declares type parameters.
    pub(super) fn generics(
        &mut self,
        module: usize,
        params: &[ast::GenericParam],
    ) -> Vec<GenericId> {
        self.refuse_duplicates(params.iter().map(|param| &param.name));
        let declare = |param: &ast::GenericParam| {
            let mut generic = Generic { name: param.name.name.clone(), ..Generic::default() };
            for bound in &param.bounds {
                match builtin_bound(bound) {
                    Some(traits) => generic.bounds = generic.bounds | traits,
                    None => generic.protocols.push(Ty::UNKNOWN),
                }
            }
            let id = GenericId(self.program.generics.len());
            let is_plain = generic.protocols.is_empty();
            self.program.generics.push(generic);
            if is_plain && !self.modules[module].is_library {
                self.assume(id);
            }
            id
        };
        params.iter().map(declare).collect()
    }

    /// Takes a type parameter's values to allow copying and showing, unless they are sources or
    /// that has been waived.
    fn assume(&mut self, id: GenericId) {
        if !self.program.is_source(&self.program.generics[id.0]) {
            let waived = self.waivers.get(&id).copied().unwrap_or_default();
            let generic = &mut self.program.generics[id.0];
            generic.assumed =
                (Traits::CLONE | Traits::DEBUG | Traits::INERT).without(waived | generic.bounds);
            generic.bounds = generic.bounds | generic.assumed;
        }
    }

    /// Resolves the bounds that [`generics`](Self::generics) left unknown.
    pub(super) fn protocol_bounds(&mut self, context: &Context, params: &[ast::GenericParam]) {
        let own = &context.generics[context.generics.len() - params.len()..];
        for (&id, param) in own.iter().zip(params) {
            let written = param.bounds.iter().filter(|bound| builtin_bound(bound).is_none());
            let protocols = Vec::from_iter(written.map(|bound| {
                match self.annotation(&mut context.clone(), Position::Opaque, bound) {
                    Ty { head: Head::Opaque { protocol, .. }, args } => {
                        return Ty::named(protocol, args);
                    }
                    Ty { head: Head::Unknown, .. } => {}
                    _ => self.unsupported(
                        bound.span,
                        "this bound",
                        "use Clone, Eq, Ord, Send or a trait",
                    ),
                }
                Ty::UNKNOWN
            }));
            if !protocols.is_empty() {
                self.program.generics[id.0].protocols = protocols;
                self.assume(id);
            }
        }
    }

    pub(super) fn alias(&mut self, module: usize, alias: &'a ast::Alias) {
        let generics = self.generics(module, &alias.generics);
        let mut context = Context { module, owner: None, generics };
        self.protocol_bounds(&context, &alias.generics);
        let ty = self.annotation(&mut context, Position::Concrete, &alias.ty);
        self.aliases.push((context.generics, ty));
        self.define(module, &alias.name, Def::Alias(self.aliases.len() - 1));
    }
}

/// What a bound such as `Clone` or `Ord` asks for.
fn builtin_bound(bound: &ast::Type) -> Option<Traits> {
    let TypeKind::Named { path, .. } = &bound.kind else { return None };
    Some(Traits::named(&path[0].name)?.without(Traits::DISPLAY | Traits::COPY))
}
