//! This front end's answers to `chaski-lowering`.

use chaski_lowering::{self as lowering, Constructed, ContextManager, Dispatch, Protocol, Shape};

use super::Program;
use super::ty::{Head, Ty, TypeId};
use super::unify::Variables;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

/// The program's types, with what is known so far of one body's.
pub(super) struct Host<'a> {
    pub program: &'a Program<'a>,
    pub variables: &'a Variables,
}

impl Host<'_> {
    fn library(&self, name: &str, args: impl Into<Vec<Ty>>) -> Ty {
        Ty::named(self.program.library_types[name], args)
    }
}

impl lowering::Host for Host<'_> {
    type Type = Ty;

    fn shape(&self, ty: &Ty) -> Shape<Ty> {
        let ty = self.variables.shallow(ty);
        match (self.program.library_name(ty), ty.args.as_slice()) {
            _ if self.program.is_in_doubt(ty) => Shape::Unknown,
            _ if *ty == Ty::NONE || self.variables.is_none_like(ty) => Shape::None,
            (Some("int"), _) => Shape::Int,
            (Some("Result"), [ok, error]) => Shape::Result { ok: ok.clone(), error: error.clone() },
            (Some("ScopeFailure"), [work, exit]) => {
                Shape::ScopeFailure { work: work.clone(), exit: exit.clone() }
            }
            (Some("ErrorPolicy"), _) => Shape::ErrorPolicy,
            (Some("CancellationToken"), _) => Shape::CancellationToken,
            (Some("Instant"), _) => Shape::Instant,
            _ => Shape::Other,
        }
    }

    fn display(&self, ty: &Ty) -> String {
        let mut name_none = |ty| if self.variables.is_none_like(&ty) { Ty::NONE } else { ty };
        self.program.display(&self.variables.resolve(ty).map(&mut name_none))
    }

    fn accepts(&self, expected: &Ty, found: &Ty) -> bool {
        self.variables.could_unify(expected, found)
    }

    fn is_clone(&self, ty: &Ty) -> bool {
        self.program.is_clone(&self.variables.resolve(ty))
    }

    fn protocols(&self, ty: &Ty) -> Vec<Protocol<Ty>> {
        let ty = self.variables.shallow(ty);
        let protocol = |adopted: Ty| {
            let (item, error) = (adopted.args.first()?.clone(), adopted.args.get(1).cloned());
            let advance = Dispatch::Trait;
            Some(match self.program.library_name(&adopted)? {
                "AsyncIterable" => {
                    // A class's own method, unlike the trait's, does not borrow the iterable.
                    let acquire = match ty.id() {
                        Some(_) => Dispatch::Inherent("__aiter__".to_owned()),
                        None => Dispatch::Trait,
                    };
                    Protocol::AsyncIterable { item, acquire, advance }
                }
                "AsyncIterator" => Protocol::AsyncIterator { item, advance },
                "AsyncFallibleIterator" => {
                    Protocol::AsyncFallibleIterator { item, error: error?, advance }
                }
                "Iterator" => Protocol::Iterator { item, advance },
                "FallibleIterator" => Protocol::FallibleIterator { item, error: error?, advance },
                _ => return None,
            })
        };
        self.program.adoptions(ty).into_iter().filter_map(protocol).collect()
    }

    fn context_manager(&self, ty: &Ty) -> Option<ContextManager<Ty>> {
        let adoptions = self.program.adoptions(self.variables.shallow(ty));
        let is_manager = |ty: &&Ty| self.program.library_name(ty) == Some("AsyncContextManager");
        let [entry, outcome] = adoptions.iter().find(is_manager)?.args.as_slice() else {
            return None;
        };
        let exit_error = outcome.is(TypeId::RESULT).then(|| outcome.args[1].clone());
        let (enter, exit) = (Dispatch::Trait, Dispatch::Trait);
        Some(ContextManager { entry: entry.clone(), exit_error, enter, exit })
    }

    fn construct(&self, ty: Constructed<Ty>) -> Ty {
        match ty {
            Constructed::None => Ty::NONE,
            Constructed::List(item) => Ty::named(TypeId::LIST, [item]),
            Constructed::Tuple(parts) => Ty::new(Head::Tuple, parts),
            Constructed::Result { ok, error } => Ty::named(TypeId::RESULT, [ok, error]),
            Constructed::JoinSlot { value, error } => self.library("JoinSlot", [value, error]),
            // Only the protocol: the call that makes the adapter gives it an identity.
            Constructed::Adapter { item, error, is_async } => {
                let name = match (is_async, error.is_some()) {
                    (true, false) => "AsyncIterator",
                    (true, true) => "AsyncFallibleIterator",
                    (false, false) => "Iterator",
                    (false, true) => "FallibleIterator",
                };
                self.library(name, Vec::from_iter([item].into_iter().chain(error)))
            }
            Constructed::Consumption { value, source_error, item_error, callback_error } => {
                self.library("Consumption", [value, source_error, item_error, callback_error])
            }
            Constructed::ConcurrentRun { value, source_error, item_error, callback_error } => {
                self.library("ConcurrentRun", [value, source_error, item_error, callback_error])
            }
            Constructed::Collected { value, source_error, item_error } => {
                self.library("Collected", [value, source_error, item_error])
            }
        }
    }
}

/// A span as the lowering counts it.
pub(super) fn offsets(span: Span) -> lowering::Span {
    span.range().into()
}

/// One of the lowering's diagnostics, about a construct in `file`.
pub(super) fn adopt(file: FileId, found: lowering::Diagnostic) -> Diagnostic {
    let span = |span: lowering::Span| Span { file, start: span.start as u32, end: span.end as u32 };
    let diagnostic = Diagnostic::new(found.code.as_str(), span(found.span), found.message);
    found.labels.into_iter().fold(diagnostic.with_help(found.help), |diagnostic, label| {
        diagnostic.with_related(span(label.span), label.message)
    })
}
