//! Rust names for the program's own. A name stays as it was written unless Rust, or the generated
//! code, needs it for something else.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, Span};

use super::layout::MARKER;
use crate::check::Program;
use crate::check::program::{FunctionId, LocalId, Role};
use crate::check::ty::{GenericId, TypeId};

/// Usable as raw identifiers.
const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

/// Not usable at all, with any trailing underscores taken off.
const FORBIDDEN: &[&str] = &["", "crate", "self", "Self", "super"];

/// What generated code names without a path, among values.
const VALUES: &[&str] =
    &["Err", "None", "Ok", "SOURCE_LINES", "Some", "__clock", "__sides", "main"];

/// The same among types and modules.
const TYPES: &[&str] = &[
    "BTreeMap",
    "Box",
    "Clone",
    "Eq",
    "Fn",
    "Future",
    "Iterator",
    "Option",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "Result",
    "Send",
    "Sized",
    "String",
    "Vec",
    "bool",
    "cancel",
    "channel",
    "chaski",
    "core",
    "f64",
    "i64",
    "iter",
    "join",
    "lang",
    "race",
    "scope",
    "serde_json",
    "std",
    "str",
    "sync",
    "task",
    "test_runner",
    "time",
    "usize",
];

fn ident(name: &str) -> Ident {
    match KEYWORDS.binary_search(&name) {
        Ok(_) => Ident::new_raw(name, Span::call_site()),
        Err(_) => Ident::new(name, Span::call_site()),
    }
}

/// Whether a field or variant of this name has another in Rust.
pub(super) fn is_forbidden(name: &str) -> bool {
    FORBIDDEN.contains(&name.trim_end_matches('_'))
}

/// A field or variant.
pub(super) fn member(name: &str) -> Ident {
    if is_forbidden(name) { ident(&format!("{name}_")) } else { ident(name) }
}

/// A method of one of the program's types. Generated code has its own use for `clone`.
pub(super) fn method(name: &str) -> Ident {
    if name.trim_end_matches('_') == "clone" { ident(&format!("{name}_")) } else { member(name) }
}

pub(super) struct Names<'p> {
    program: &'p Program<'p>,
    /// Every name that the program declares, and each that an item has been given instead.
    taken: HashSet<String>,
    items: HashSet<&'p str>,
    types: HashMap<TypeId, Ident>,
    functions: HashMap<FunctionId, Ident>,
    generics: Vec<Ident>,
    /// These two start afresh in each function.
    locals: HashMap<LocalId, Ident>,
    suffixes: HashMap<String, usize>,
}

impl<'p> Names<'p> {
    pub fn new(program: &'p Program) -> Self {
        let declared = (program.locals.iter().map(|local| &local.name))
            .chain(program.functions.iter().map(|function| &function.name))
            .chain(program.types.iter().map(|def| &def.name))
            .chain(program.generics.iter().map(|generic| &generic.name));
        let taken = declared.collect::<HashSet<_>>().into_iter().cloned().collect();
        let (items, types, functions, generics, locals, suffixes) = Default::default();
        let mut names =
            Self { program, taken, items, types, functions, generics, locals, suffixes };

        let mut seen: HashSet<&str> = TYPES.iter().copied().collect();
        for (id, def) in program.types.iter().enumerate().filter(|(_, def)| def.rust.is_none()) {
            let name = names.item(&def.name, seen.insert(&def.name));
            names.types.insert(TypeId(id), name);
        }
        let traits = program.types.iter().filter(|def| def.is_own_trait());
        let selves: HashSet<_> = traits.filter_map(|def| def.generics.last()).collect();
        for (id, generic) in program.generics.iter().enumerate() {
            let name = match generic.name.as_str() {
                "" if program.is_source(generic) => names.item("Source", false),
                "" => names.item("Adopter", false),
                "Self" if selves.contains(&GenericId(id)) => ident("Self"),
                name => names.item(name, !seen.contains(name)),
            };
            names.generics.push(name);
        }
        names.items.extend(VALUES);
        for (id, function) in program.functions.iter().enumerate() {
            if function.stub.is_none() && function.owner.is_none() {
                let is_free = names.items.insert(&function.name);
                let name = names.item(&function.name, is_free);
                names.functions.insert(FunctionId(id), name);
            }
        }
        names
    }

    fn item(&mut self, name: &str, is_free: bool) -> Ident {
        if is_free && !is_forbidden(name) && !name.starts_with(MARKER) {
            return ident(name);
        }
        let other = self.fresh(name);
        self.taken.insert(other.to_string());
        other
    }

    /// A name like `base` that nothing else in this function has.
    pub fn fresh(&mut self, base: &str) -> Ident {
        let base = if base.starts_with(MARKER) { "line" } else { base };
        let suffix = self.suffixes.entry(base.to_owned()).or_default();
        loop {
            *suffix += 1;
            let name = format!("{base}_{suffix}");
            if !self.taken.contains(&name) {
                return ident(&name);
            }
        }
    }

    pub fn start_function(&mut self) {
        (self.locals, self.suffixes) = Default::default();
    }

    pub fn ty(&self, id: TypeId) -> &Ident {
        &self.types[&id]
    }

    pub fn generic(&self, id: GenericId) -> &Ident {
        &self.generics[id.0]
    }

    pub fn function(&self, id: FunctionId) -> &Ident {
        &self.functions[&id]
    }

    pub fn local(&mut self, id: LocalId) -> Ident {
        if let Some(name) = self.locals.get(&id) {
            return name.clone();
        }
        let local = self.program.local(id);
        let name = local.name.as_str();
        let name = match local.role {
            Role::Receiver if !local.is_shared => Ident::new("self", Span::call_site()),
            _ if local.shadows
                || self.items.contains(name)
                || is_forbidden(name)
                || name.starts_with(MARKER) =>
            {
                self.fresh(name)
            }
            _ => ident(name),
        };
        self.locals.insert(id, name.clone());
        name
    }
}
