//! Classes, models, enums and errors.

use std::collections::{BTreeMap, HashSet};

use super::{Checker, Context, Declared, Def, Position};
use crate::check::program::{Field, TypeDef, Variant};
use crate::check::recursion::components;
use crate::check::ty::{Head, Traits, Ty, TypeId};
use crate::diagnostic::code;
use crate::syntax::ast::{self, ExprKind, Literal, TypeDeclKind, TypeKind};

/// The arguments of the decorator called `name`.
pub(super) fn decorator<'d>(
    decorators: &'d [ast::Decorator],
    name: &str,
) -> Option<&'d [ast::Arg]> {
    decorators.iter().find(|found| found.path[0].name == name).map(|found| found.args.as_slice())
}

/// A decorator's argument, which is a name or a string.
pub(super) fn word(arg: &ast::Arg) -> &str {
    match &arg.value.kind {
        ExprKind::Name(word) | ExprKind::Literal(Literal::Str(word)) => word,
        _ => "",
    }
}

fn listed_traits(decorators: &[ast::Decorator], name: &str) -> Traits {
    let listed = decorator(decorators, name).unwrap_or_default().iter();
    listed.filter_map(|arg| Traits::named(word(arg))).fold(Traits::NONE, |all, one| all | one)
}

impl<'a> Checker<'a, '_> {
    /// Gives a type its name, so that every other declaration can mention it.
    pub(super) fn name_type(&mut self, module: usize, decl: &'a ast::TypeDecl) {
        let is_library = self.modules[module].is_library;
        let id = TypeId(self.program.types.len());
        let rust = decorator(&decl.decorators, "rust").unwrap_or_default();
        let mut def = TypeDef {
            name: decl.name.name.clone(),
            span: decl.name.span,
            kind: decl.kind,
            rust: is_library.then(|| rust.first().map_or("", word).to_owned()),
            has_lifetime: rust.len() > 1,
            generics: self.generics(module, &decl.generics),
            fields: Vec::new(),
            variants: Vec::new(),
            methods: BTreeMap::new(),
            adopts: Vec::new(),
            derived: listed_traits(&decl.decorators, "derive") | Traits::DEBUG,
            always: listed_traits(&decl.decorators, "always"),
            enters_itself: is_library,
        };
        if is_library {
            self.program.library_types.insert(def.name.clone(), id);
        } else {
            self.refuse_decorators(&decl.decorators, &["derive"]);
            // All that its fields allow, but an order only if it asks for one or is a plain enum.
            def.derived = def.derived.without(Traits::COPY | Traits::DISPLAY)
                | Traits::CLONE
                | Traits::EQ
                | Traits::SEND
                | Traits::INERT;
            if !decl.variants.is_empty() && decl.variants.iter().all(|v| v.fields.is_empty()) {
                def.derived = def.derived | Traits::COPY | Traits::ORD | Traits::COMPARE;
            }
        }
        if def.is_own_trait() {
            def.generics.push(self.declare_self());
        }
        self.program.types.push(def);
        self.type_syntax.push(Declared { module, syntax: decl });
        self.define(module, &decl.name, Def::Type(id));
    }

    pub(super) fn name_builtin_variants(&mut self) {
        self.modules[0].names.extend([
            ("Some", Def::Variant(TypeId::OPTION, 0)),
            ("Ok", Def::Variant(TypeId::RESULT, 0)),
            ("Err", Def::Variant(TypeId::RESULT, 1)),
        ]);
    }

    pub(super) fn refuse_decorators(&mut self, decorators: &[ast::Decorator], allowed: &[&str]) {
        for found in decorators.iter().filter(|found| !allowed.contains(&&*found.path[0].name)) {
            let what = format!("the decorator `@{}` here", found.path[0].name);
            self.unsupported(found.span, &what, "remove it");
        }
    }

    /// Resolves what a type adopts, its fields and variants, and its methods' signatures.
    pub(super) fn members(&mut self, id: TypeId) {
        let Declared { module, syntax: decl } = self.type_syntax[id.0];
        let generics = self.program.def(id).generics.clone();
        let context = &mut Context { module, owner: Some(id), generics };
        for adopted in &decl.adopts {
            self.adopt(context, id, adopted);
        }

        self.refuse_duplicates(decl.fields.iter().map(|field| &field.name));
        self.refuse_duplicates(decl.methods.iter().map(|method| &method.name));
        self.refuse_duplicates(decl.variants.iter().map(|variant| &variant.name));
        let fields =
            decl.fields.iter().map(|f| self.field(context, Some(&f.name), &f.ty)).collect();
        self.program.types[id.0].fields = fields;
        for variant in &decl.variants {
            self.refuse_duplicates(variant.fields.iter().filter_map(|field| field.name.as_ref()));
            let fields = variant.fields.iter();
            let fields = fields.map(|f| self.field(context, f.name.as_ref(), &f.ty)).collect();
            let is_none = id == TypeId::OPTION && variant.fields.is_empty();
            let name = if is_none { "None" } else { &variant.name.name }.to_owned();
            self.program.types[id.0].variants.push(Variant { name, fields });
        }

        for method in &decl.methods {
            let function = self.signature(module, Some(id), method);
            self.program.types[id.0].methods.insert(method.name.name.clone(), function);
        }
        if self.program.def(id).rust.is_none() && decl.kind != TypeDeclKind::Trait {
            self.refuse_unused_generics(id, decl);
        }
    }

    fn adopt(&mut self, context: &mut Context, id: TypeId, adopted: &ast::Type) {
        let TypeKind::Named { path, args } = &adopted.kind else {
            return self.error(code::TYPE_MISMATCH, adopted.span, "this does not name a trait");
        };
        if self.undeclared(context, adopted).is_some_and(|(name, _)| Traits::named(name).is_some())
        {
            return;
        }
        let members =
            args.iter().map(|arg| self.entry_annotation(context, Position::Concrete, arg));
        let members = members.collect();
        let ty = self.named(context, path, members, adopted.span);
        match ty.id() {
            Some(protocol) if self.program.def(protocol).kind == TypeDeclKind::Trait => {
                let adopts = &mut self.program.types[id.0].adopts;
                if !adopts.contains(&ty) {
                    adopts.push(ty);
                }
            }
            _ if ty == Ty::UNKNOWN => self.program.types[id.0].adopts.push(ty),
            _ => self.error(code::TYPE_MISMATCH, adopted.span, "this does not name a trait"),
        }
    }

    /// A type where `Reference[Self]`, the entry of a manager that enters as itself, may stand.
    pub(super) fn entry_annotation(
        &mut self,
        context: &mut Context,
        position: Position,
        ty: &ast::Type,
    ) -> Ty {
        match self.undeclared(context, ty) {
            Some(("Reference", [inner])) => self.annotation(context, position, inner),
            _ => self.annotation(context, position, ty),
        }
    }

    fn field(&mut self, context: &mut Context, name: Option<&ast::Ident>, ty: &ast::Type) -> Field {
        let is_count = self.modules[context.module].is_library
            && matches!(self.undeclared(context, ty), Some(("usize", _)));
        let ty = if is_count { Ty::INT } else { self.annotation(context, Position::Concrete, ty) };
        Field { name: name.map(|name| name.name.clone()).unwrap_or_default(), ty, is_count }
    }

    pub fn refuse_duplicates<'n>(&mut self, names: impl Iterator<Item = &'n ast::Ident>) {
        let mut seen = HashSet::new();
        names.filter(|name| !seen.insert(&name.name)).for_each(|name| self.duplicate(name));
    }

    fn refuse_unused_generics(&mut self, id: TypeId, decl: &ast::TypeDecl) {
        for (generic, param) in
            self.program.def(id).generics.clone().into_iter().zip(&decl.generics)
        {
            let is_use = |head| head == Head::Generic(generic) || head == Head::Unknown;
            let def = self.program.def(id);
            // A member of another parameter's protocol is fixed by that parameter.
            let others = def.generics.iter().filter(|&&other| other != generic);
            let protocols = others.flat_map(|other| &self.program.generics[other.0].protocols);
            let protocols = protocols
                .filter(|ty| ty.id().is_none_or(|id| !self.program.def(id).is_own_trait()));
            if !held(def).chain(protocols).any(|ty| ty.mentions(&is_use)) {
                self.unsupported(
                    param.name.span,
                    "a type parameter that no field uses",
                    "remove it",
                );
            }
        }
    }

    /// Takes from each of the program's types the traits that one of its fields lacks.
    pub(super) fn derive_traits(&mut self) {
        let count = self.program.types.len();
        let own = (0..count).filter(|&id| self.program.types[id].rust.is_none());
        let (mut pending, mut users, mut inline) =
            (Vec::from_iter(own), vec![Vec::new(); count], Vec::new());
        for &id in &pending {
            for ty in held(&self.program.types[id]) {
                self.contents(ty, true, &mut |inner, is_inline| {
                    users[inner.0].push(id);
                    inline.extend(is_inline.then_some((id, inner.0)));
                });
            }
        }
        while let Some(id) = pending.pop() {
            let def = &self.program.types[id];
            let assume = &mut |ty: Ty| if let Head::Generic(_) = ty.head { Ty::NONE } else { ty };
            let fields = held(def).map(|ty| self.program.traits(&ty.map(assume)));
            let derived = fields.fold(def.derived, |all, one| all & one);
            let has_changed = derived != def.derived;
            self.program.types[id].derived = derived;
            if has_changed {
                pending.extend(&users[id]);
            }
        }

        let component = components(count, inline.iter().copied());
        inline.retain(|&(outer, inner)| component[outer] == component[inner]);
        inline.dedup_by_key(|&mut (outer, _)| component[outer]);
        for (outer, _) in inline {
            let span = self.program.types[outer].span;
            self.unsupported(
                span,
                "a type that contains itself",
                "hold the inner values in a list",
            );
        }
    }

    /// Visits each type inside `ty`, saying whether Rust would store it without indirection.
    fn contents(&self, ty: &Ty, is_inline: bool, visit: &mut impl FnMut(TypeId, bool)) {
        ty.id().into_iter().for_each(|id| visit(id, is_inline));
        let holds_args =
            ty.id().map_or(ty.head == Head::Tuple, |id| held(self.program.def(id)).count() > 0);
        ty.args.iter().for_each(|arg| self.contents(arg, is_inline && holds_args, visit));
    }
}

/// The type of every field, in any variant.
fn held(def: &TypeDef) -> impl Iterator<Item = &Ty> {
    let in_variants = def.variants.iter().flat_map(|variant| &variant.fields);
    def.fields.iter().chain(in_variants).map(|field| &field.ty)
}
