//! A checked program: its types, functions and variables.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chaski_lowering::{Metadata, Ownership};

use super::tree::{Block, FieldSet, Reach};
use super::ty::{GenericId, Head, Traits, Ty, TypeId};
use crate::source::{SourceMap, Span};
use crate::syntax::ast::TypeDeclKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FunctionId(pub usize);

/// Variables are numbered in the order of their declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LocalId(pub usize);

/// A program that has passed every check.
#[derive(Debug)]
pub struct Program<'a> {
    pub(crate) sources: &'a SourceMap,
    pub(crate) types: Vec<TypeDef>,
    pub(crate) functions: Vec<Function>,
    pub(crate) generics: Vec<Generic>,
    pub(crate) locals: Vec<Local>,
    pub(crate) library_types: HashMap<String, TypeId>,
    /// Each `static` and the function that gives its first value, in the order of declaration.
    pub(crate) statics: Vec<(LocalId, FunctionId)>,
    /// The types with a text of their own that some type parameter stands for.
    pub(crate) shown_as_text: Vec<Ty>,
    pub(crate) main: Option<FunctionId>,
    /// The entry file's `test_*` functions.
    pub(crate) tests: Vec<FunctionId>,
    /// The start of the entry file.
    pub(crate) start: Span,
    /// What the lowering made of each of its constructs.
    pub(crate) metadata: Vec<(Span, Metadata)>,
}

#[derive(Debug)]
pub(crate) struct TypeDef {
    pub name: String,
    pub span: Span,
    pub kind: TypeDeclKind,
    /// The Rust path of a library type.
    pub rust: Option<String>,
    pub has_lifetime: bool,
    pub generics: Vec<GenericId>,
    pub fields: Vec<Field>,
    pub variants: Vec<Variant>,
    pub methods: BTreeMap<String, FunctionId>,
    pub adopts: Vec<Ty>,
    /// The traits that it has when its arguments have them.
    pub derived: Traits,
    /// The traits that it has whatever its arguments are.
    pub always: Traits,
    /// Whether its `__enter__` gives the manager itself.
    pub enters_itself: bool,
}

impl TypeDef {
    /// Whether it is a trait that the program declares.
    pub fn is_own_trait(&self) -> bool {
        self.kind == TypeDeclKind::Trait && self.rust.is_none()
    }

    /// Its type parameters, without a trait's `Self`.
    pub fn written_generics(&self) -> &[GenericId] {
        &self.generics[..self.generics.len() - usize::from(self.is_own_trait())]
    }

    /// The method that says how a value is printed.
    pub fn display_method(&self) -> Option<FunctionId> {
        let message = self.methods.get("message").filter(|_| self.kind == TypeDeclKind::Error);
        self.methods.get("__str__").or(message).copied()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    /// Empty for a variant's unnamed field.
    pub name: String,
    pub ty: Ty,
    /// An `int` that Rust holds as a `usize`.
    pub is_count: bool,
}

#[derive(Debug)]
pub(crate) struct Variant {
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Debug, Default)]
pub(crate) struct Generic {
    /// Empty for a parameter whose type is a trait, which makes its function generic.
    pub name: String,
    pub bounds: Traits,
    /// Those of `bounds` that the program did not write.
    pub assumed: Traits,
    /// The traits that it must adopt.
    pub protocols: Vec<Ty>,
}

/// A function, method or constant.
#[derive(Debug)]
pub(crate) struct Function {
    pub name: String,
    pub span: Span,
    pub owner: Option<TypeId>,
    pub is_async: bool,
    pub is_constant: bool,
    /// The owner's, then its own.
    pub generics: Vec<GenericId>,
    /// The receiver, if there is one, comes first.
    pub params: Vec<LocalId>,
    pub has_receiver: bool,
    pub returns: Ty,
    pub stub: Option<Stub>,
    pub body: Option<Block>,
    /// The statics that its body names.
    pub statics: BTreeSet<LocalId>,
    /// Whether its future would contain itself without a box.
    pub is_recursive: bool,
}

/// What the decorators of a library function say; `std/README.md` explains them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stub {
    pub template: Option<String>,
    pub requires: Vec<(GenericId, Traits)>,
    pub outlives: Option<Reach>,
    pub positive: Option<String>,
    pub compares: bool,
    pub is_variadic: bool,
    pub is_intrinsic: bool,
}

/// A variable or parameter.
#[derive(Debug)]
pub(crate) struct Local {
    pub name: String,
    pub span: Span,
    pub ty: Ty,
    pub role: Role,
    /// Whether it was declared `mut`.
    pub is_mut: bool,
    pub ownership: Ownership,
    /// Whether its name is also that of another variable in scope.
    pub shadows: bool,
    /// An `int` that a pattern binds as a `usize`.
    pub is_count: bool,
    /// The end of the last expression that names it.
    pub last_mention: u32,
    /// Whether its value is changed or replaced.
    pub is_changed: bool,
    /// Whether some use needs the value itself.
    pub is_taken: bool,
    /// The fields that some use of it can reach.
    pub reached: FieldSet,
    pub storage: Storage,
    /// Whether a signature in Rust or the library dictates `storage`.
    pub is_storage_fixed: bool,
    /// Whether it lives in a cell that closures and operations share with its function.
    pub is_shared: bool,
}

impl Local {
    pub fn new(name: &str, span: Span, ty: Ty, role: Role) -> Self {
        Self {
            name: name.to_owned(),
            span,
            ty,
            role,
            is_mut: false,
            ownership: Ownership::Inferred,
            shadows: false,
            is_count: false,
            last_mention: 0,
            is_changed: false,
            is_taken: false,
            reached: FieldSet::NONE,
            storage: Storage::Owned,
            is_storage_fixed: false,
            is_shared: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Receiver,
    Parameter,
    Variable,
}

/// What the Rust variable holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Owned,
    Ref,
    /// A `&str`.
    Text,
    RefMut,
}

impl Program<'_> {
    /// What the lowering made of each loop, consumer, join and scope, with its place and hover.
    pub fn inspect(&self) -> serde_json::Value {
        let mut constructs = Vec::from_iter(&self.metadata);
        constructs.sort_by_key(|(span, _)| *span);
        let describe = |(span, metadata): &(Span, Metadata)| {
            let mut object = serde_json::json!(metadata);
            let position = self.sources.position(*span);
            object["file"] = self.sources.file(span.file).path.as_str().into();
            object["line"] = position.line.into();
            object["column"] = position.column.into();
            object["hover"] = metadata.hover().into();
            object
        };
        constructs.into_iter().map(describe).collect()
    }

    /// Whether the entry file has a `main`.
    pub fn has_main(&self) -> bool {
        self.main.is_some()
    }

    pub(crate) fn def(&self, id: TypeId) -> &TypeDef {
        &self.types[id.0]
    }

    pub(crate) fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0]
    }

    pub(crate) fn local(&self, id: LocalId) -> &Local {
        &self.locals[id.0]
    }

    pub(super) fn local_mut(&mut self, id: LocalId) -> &mut Local {
        &mut self.locals[id.0]
    }

    pub(super) fn add_local(&mut self, local: Local) -> LocalId {
        self.locals.push(local);
        LocalId(self.locals.len() - 1)
    }

    /// The name of `ty` if the library declares it.
    pub(crate) fn library_name(&self, ty: &Ty) -> Option<&str> {
        let def = self.def(ty.id()?);
        def.rust.is_some().then_some(&def.name)
    }

    /// The type with its own parameters as arguments, or a trait's `Self`.
    pub(crate) fn self_type(&self, id: TypeId) -> Ty {
        let mut generics = self.def(id).generics.iter().map(|&id| Ty::bare(Head::Generic(id)));
        if self.def(id).is_own_trait() {
            return generics.next_back().unwrap_or(Ty::UNKNOWN);
        }
        Ty::named(id, Vec::from_iter(generics))
    }

    /// The program's traits that a type adopts, each with its arguments.
    pub(crate) fn own_traits(&self, id: TypeId) -> Vec<(TypeId, Vec<Ty>)> {
        let adopted = self.def(id).adopts.iter().filter_map(|ty| Some((ty.id()?, ty.args.clone())));
        adopted.filter(|&(id, _)| self.def(id).is_own_trait()).collect()
    }

    /// Whether a type parameter stands for the adopters of one of the library's protocols.
    pub(crate) fn is_source(&self, generic: &Generic) -> bool {
        generic.protocols.iter().any(|protocol| self.library_name(protocol).is_some())
    }

    pub(crate) fn traits(&self, ty: &Ty) -> Traits {
        let common = || ty.args.iter().fold(Traits::ALL, |all, arg| all & self.traits(arg));
        match ty.head {
            Head::Unknown | Head::Never | Head::Variable(_) => Traits::ALL,
            Head::Generic(id) => self.generics[id.0].bounds,
            Head::Named(id) => self.def(id).always | self.def(id).derived & common(),
            Head::Tuple => common().without(Traits::DISPLAY),
            Head::Callable { .. } => Traits::CLONE | Traits::DEBUG,
            Head::Operation => Traits::DEBUG,
            Head::Opaque { .. } => Traits::NONE,
        }
    }

    pub(crate) fn is_copy(&self, ty: &Ty) -> bool {
        self.traits(ty).has(Traits::COPY)
    }

    pub(crate) fn is_clone(&self, ty: &Ty) -> bool {
        self.traits(ty).has(Traits::CLONE)
    }

    /// Every trait that `ty` adopts, with its members.
    pub(crate) fn adoptions(&self, ty: &Ty) -> Vec<Ty> {
        match ty.head {
            Head::Named(id) => {
                let def = self.def(id);
                def.adopts
                    .iter()
                    .map(|adopted| adopted.substitute(&def.generics, &ty.args))
                    .collect()
            }
            Head::Generic(id) => self.generics[id.0].protocols.clone(),
            Head::Opaque { protocol, .. } => vec![Ty::named(protocol, ty.args.clone())],
            _ => Vec::new(),
        }
    }

    /// Each of `args` that must adopt a protocol, with that protocol.
    pub(super) fn protocol_bounds(&self, generics: &[GenericId], args: &[Ty]) -> Vec<(Ty, Ty)> {
        let bounds = generics.iter().zip(args).flat_map(|(id, arg)| {
            let protocols = self.generics[id.0].protocols.iter();
            protocols.map(|protocol| (arg.clone(), protocol.substitute(generics, args)))
        });
        bounds.collect()
    }

    /// The library's type that holds any adopter of `protocol`.
    pub(super) fn source_box(&self, protocol: TypeId) -> Option<TypeId> {
        let def = self.def(protocol);
        def.rust.as_ref().and(self.library_types.get(&format!("Any{}", def.name)).copied())
    }

    pub(super) fn is_source_box(&self, id: TypeId) -> bool {
        self.def(id).adopts.first().and_then(|protocol| self.source_box(protocol.id()?)) == Some(id)
    }

    /// Whether `ty` is an error, or adopts one, so that nothing can be said about what it lacks.
    pub(crate) fn is_in_doubt(&self, ty: &Ty) -> bool {
        *ty == Ty::UNKNOWN || self.adoptions(ty).contains(&Ty::UNKNOWN)
    }

    /// What awaiting a value of type `ty` gives.
    pub(crate) fn awaited(&self, ty: &Ty) -> Option<Ty> {
        match ty.head {
            Head::Unknown => Some(Ty::UNKNOWN),
            Head::Operation => Some(ty.args[0].clone()),
            _ if self.library_name(ty) == Some("JoinHandle") => {
                let error = Ty::named(self.library_types["TaskJoinError"], []);
                Some(Ty::named(TypeId::RESULT, [ty.args[0].clone(), error]))
            }
            _ => None,
        }
    }

    /// `ty` as a user would write it.
    pub(crate) fn display(&self, ty: &Ty) -> String {
        let mut args: Vec<_> = ty.args.iter().map(|arg| self.display(arg)).collect();
        let name = match ty.head {
            Head::Unknown | Head::Variable(_) => "_",
            Head::Never => "Never",
            Head::Generic(id) => match &self.generics[id.0] {
                Generic { name, protocols, .. } if name.is_empty() => {
                    return self.display(&protocols[0]);
                }
                generic => &generic.name,
            },
            Head::Named(id) if self.is_source_box(id) => {
                return self.display(&self.adoptions(ty)[0]);
            }
            Head::Named(id) | Head::Opaque { protocol: id, .. } => &self.def(id).name,
            Head::Tuple if args.is_empty() => "None",
            Head::Tuple => return format!("({})", args.join(", ")),
            Head::Operation => "Awaitable",
            Head::Callable { is_async, owned } => {
                let returns = args.pop().unwrap_or_default();
                for (_, arg) in args.iter_mut().enumerate().filter(|(n, _)| owned >> n & 1 == 1) {
                    *arg = format!("Owned[{arg}]");
                }
                let keyword = if is_async { "async " } else { "" };
                return format!("Callable[{keyword}({}) -> {returns}]", args.join(", "));
            }
        };
        if args.is_empty() { name.to_owned() } else { format!("{name}[{}]", args.join(", ")) }
    }
}
