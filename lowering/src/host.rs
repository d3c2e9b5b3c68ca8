//! The questions that the checks ask of a compiler.

use serde::{Deserialize, Serialize};

/// A compiler's answers about its own types.
///
/// The checks never look inside a [`Host::Type`], and no method may have side effects.
pub trait Host {
    /// The compiler's representation of an Incan type.
    type Type: Clone;

    /// Says whether `ty` is one of the types that RFC 142's rules mention.
    fn shape(&self, ty: &Self::Type) -> Shape<Self::Type>;

    /// Spells `ty` as a user would write it.
    fn display(&self, ty: &Self::Type) -> String;

    /// Whether a value of type `found` may be used where `expected` is wanted.
    fn accepts(&self, expected: &Self::Type, found: &Self::Type) -> bool;

    /// Whether values of `ty` can be copied.
    fn is_clone(&self, ty: &Self::Type) -> bool;

    /// Every iteration protocol that `ty` adopts, each once. A list is an [`Protocol::Iterator`]
    /// only if the host wants the consumers on lists.
    fn protocols(&self, ty: &Self::Type) -> Vec<Protocol<Self::Type>>;

    /// The `AsyncContextManager` that `ty` adopts, if any.
    fn context_manager(&self, ty: &Self::Type) -> Option<ContextManager<Self::Type>>;

    /// Makes the type of a value that a checked construct produces.
    fn construct(&self, ty: Constructed<Self::Type>) -> Self::Type;
}

/// What the checks need to know about the outermost layer of a type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape<T> {
    /// The host could not work the type out. No diagnostic is ever about such a type.
    Unknown,
    /// `None`, the unit type.
    None,
    /// `int`.
    Int,
    /// `Result[ok, error]`.
    Result {
        /// The success type.
        ok: T,
        /// The error type.
        error: T,
    },
    /// `ScopeFailure[work, exit]`.
    ScopeFailure {
        /// The error of a scope's body.
        work: T,
        /// The error of a scope's exit.
        exit: T,
    },
    /// `ErrorPolicy`.
    ErrorPolicy,
    /// `CancellationToken`.
    CancellationToken,
    /// The monotonic `Instant`.
    Instant,
    /// Anything else.
    Other,
}

/// A type that the checks ask the host to make. A stage that cannot fail has the error type `None`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant's line names its fields")]
pub enum Constructed<T> {
    /// `None`, the unit type.
    None,
    /// `list[T]`.
    List(T),
    /// A tuple of any length, zero and one included.
    Tuple(Vec<T>),
    /// `Result[ok, error]`.
    Result { ok: T, error: T },
    /// `JoinSlot[value, error]`.
    JoinSlot { value: T, error: T },
    /// What `map` and `take` return: an iterator of `item`, fallible if there is an `error`, async
    /// if `is_async`. Its one protocol has [`Dispatch::Trait`].
    Adapter { item: T, error: Option<T>, is_async: bool },
    /// `Consumption[value, source_error, item_error, callback_error]`.
    Consumption { value: T, source_error: T, item_error: T, callback_error: T },
    /// `ConcurrentRun[value, source_error, item_error, callback_error]`.
    ConcurrentRun { value: T, source_error: T, item_error: T, callback_error: T },
    /// `Collected[value, source_error, item_error]`.
    Collected { value: T, source_error: T, item_error: T },
}

/// An iteration protocol with the members that a type chose for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant's line names its fields")]
pub enum Protocol<T> {
    /// `AsyncIterable[item]`: `acquire` is `__aiter__`, and `advance` belongs to what it returns.
    AsyncIterable { item: T, acquire: Dispatch, advance: Dispatch },
    /// `AsyncIterator[item]`: `advance` is `__anext__`.
    AsyncIterator { item: T, advance: Dispatch },
    /// `AsyncFallibleIterator[item, error]`: `advance` is `__anext__`.
    AsyncFallibleIterator { item: T, error: T, advance: Dispatch },
    /// `Iterator[item]`: `advance` is `__next__`.
    Iterator { item: T, advance: Dispatch },
    /// `FallibleIterator[item, error]`: `advance` is `__next__`.
    FallibleIterator { item: T, error: T, advance: Dispatch },
}

impl<T> Protocol<T> {
    /// The protocol's name, without its members.
    pub fn name(&self) -> &'static str {
        match self {
            Self::AsyncIterable { .. } => "AsyncIterable",
            Self::AsyncIterator { .. } => "AsyncIterator",
            Self::AsyncFallibleIterator { .. } => "AsyncFallibleIterator",
            Self::Iterator { .. } => "Iterator",
            Self::FallibleIterator { .. } => "FallibleIterator",
        }
    }

    /// Whether advancement is awaited.
    pub fn is_async(&self) -> bool {
        !matches!(self, Self::Iterator { .. } | Self::FallibleIterator { .. })
    }

    /// The type of each item.
    pub fn item(&self) -> &T {
        self.members().0
    }

    /// The error of a failed advancement, if advancement can fail.
    pub fn error(&self) -> Option<&T> {
        self.members().1
    }

    /// The [`Dispatch::Inherent`] methods that emitted code calls: `acquire`, then `advance`. A host
    /// that prunes unused methods must keep them.
    pub fn inherent_methods(&self) -> impl Iterator<Item = &str> {
        let acquire = match self {
            Self::AsyncIterable { acquire, .. } => Some(acquire),
            _ => None,
        };
        acquire.into_iter().chain([self.advance()]).filter_map(Dispatch::inherent)
    }

    pub(crate) fn advance(&self) -> &Dispatch {
        self.members().2
    }

    fn members(&self) -> (&T, Option<&T>, &Dispatch) {
        match self {
            Self::AsyncIterable { item, advance, .. }
            | Self::AsyncIterator { item, advance }
            | Self::Iterator { item, advance } => (item, None, advance),
            Self::AsyncFallibleIterator { item, error, advance }
            | Self::FallibleIterator { item, error, advance } => (item, Some(error), advance),
        }
    }

    /// The protocol with its members, as a class adopts it.
    pub(crate) fn display(&self, host: &impl Host<Type = T>) -> String {
        let members = [Some(self.item()), self.error()].into_iter().flatten();
        let members: Vec<_> = members.map(|member| host.display(member)).collect();
        format!("{}[{}]", self.name(), members.join(", "))
    }
}

/// How generated Rust reaches a protocol's method.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dispatch {
    /// Through the runtime's trait of the protocol's name, or Rust's own `Iterator`.
    Trait,
    /// As `receiver.name(..)`. The name must be a Rust identifier.
    Inherent(String),
}

impl Dispatch {
    fn inherent(&self) -> Option<&str> {
        match self {
            Self::Trait => None,
            Self::Inherent(name) => Some(name),
        }
    }
}

/// An adoption of `AsyncContextManager`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContextManager<T> {
    /// What `__enter__` returns, and `as` binds.
    pub entry: T,
    /// `X` if `__exit__` returns `Result[None, X]`.
    pub exit_error: Option<T>,
    /// How to call `__enter__`.
    pub enter: Dispatch,
    /// How to call `__exit__`.
    pub exit: Dispatch,
}

impl<T> ContextManager<T> {
    /// The [`Dispatch::Inherent`] methods that emitted code calls: `enter`, then `exit`. A host that
    /// prunes unused methods must keep them.
    pub fn inherent_methods(&self) -> impl Iterator<Item = &str> {
        [&self.enter, &self.exit].into_iter().filter_map(Dispatch::inherent)
    }
}
