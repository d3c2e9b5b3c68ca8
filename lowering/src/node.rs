//! What a host says about each construct that it wants checked.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Span;

/// The function, method or closure that encloses a construct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function<T> {
    /// Whether it is declared `async`.
    pub is_async: bool,
    /// Its declared return type.
    pub returns: T,
}

/// `async for pattern in source:` or `async for pattern in source?:`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AsyncFor<T> {
    /// From `async` to the colon.
    pub header: Span,
    /// The type of the source expression, without the header's `?` applied.
    pub source: T,
    /// The header's `?`, if it has one.
    pub marker: Option<Span>,
    /// Whether the source is an async call or another awaitable that lacks its `await`.
    pub is_unawaited: bool,
    /// The `else:` that follows the body, if one does.
    pub else_clause: Option<Span>,
}

/// `async with manager:` or `async with manager as name:`. Several managers are nested scopes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AsyncWith<T> {
    /// From `async` to the colon.
    pub header: Span,
    /// The type of the manager expression.
    pub manager: T,
    /// How the body can end.
    pub body: ScopeBody<T>,
}

/// How the body of an `async with` can end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScopeBody<T> {
    /// The type of each error that can leave the body: by a `?`, a loop header, a `return` of any
    /// `Result` but a literal `Ok(..)`, or an inner scope's
    /// [`exit_error`](crate::ScopePlan::exit_error).
    pub failures: Vec<T>,
    /// Whether control can reach the end of the body.
    pub falls_through: bool,
}

/// `with validation_policy(policy):`. Typing `policy` is the host's ordinary work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PolicyScope {
    /// From `with` to the colon.
    pub header: Span,
    /// Whether the body holds an `await`, `async for`, `async with` or `race for` of its own.
    pub suspends: bool,
    /// Whether control can reach the end of the body.
    pub falls_through: bool,
}

/// `join(a, b)` or `join(a, b, errors=policy)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Join<T> {
    /// The whole call.
    pub span: Span,
    /// The positional arguments. The host has checked that each can be awaited.
    pub branches: Vec<Branch<T>>,
    /// The keyword arguments.
    pub options: Vec<Argument<T>>,
}

/// One operation of a [`Join`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch<T> {
    /// The argument.
    pub span: Span,
    /// What awaiting it gives.
    pub output: T,
}

/// `source.method(arguments)`, where the source adopts an iteration protocol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceCall<T> {
    /// The whole call, or the part from the method's name on.
    pub span: Span,
    /// The adapter or consumer.
    pub method: Method,
    /// The receiver's type.
    pub source: T,
    /// The arguments in the order written.
    pub arguments: Vec<Argument<T>>,
}

/// An adapter or consumer that every source has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// `map(callback)`.
    Map,
    /// `take(count)`.
    Take,
    /// `for_each(callback, ...)`.
    ForEach,
    /// `for_each_batch(callback, size=n, ...)`.
    ForEachBatch,
    /// `for_each_concurrent(callback, limit=n, ...)`.
    ForEachConcurrent,
    /// `collect(...)`.
    Collect,
}

impl Method {
    /// Every method.
    pub const ALL: &[Self] = &[
        Self::Map,
        Self::Take,
        Self::ForEach,
        Self::ForEachBatch,
        Self::ForEachConcurrent,
        Self::Collect,
    ];

    /// The method that Incan spells `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|method| method.as_str() == name)
    }

    /// The method's name in Incan.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Map => "map",
            Self::Take => "take",
            Self::ForEach => "for_each",
            Self::ForEachBatch => "for_each_batch",
            Self::ForEachConcurrent => "for_each_concurrent",
            Self::Collect => "collect",
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// One argument of a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument<T> {
    /// The keyword, unless the argument is positional.
    pub name: Option<String>,
    /// The argument, with its keyword.
    pub span: Span,
    /// What the host knows of its value.
    pub value: Value<T>,
}

/// What is known of an argument before the program runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value<T> {
    /// A function, closure, bound method or value of a `Callable` type.
    Callable(Callable<T>),
    /// An integer literal, with its sign.
    Int(i64),
    /// A case of `ErrorPolicy`, written out.
    Policy(ErrorPolicy),
    /// A policy chosen at run time, which the host has proved is not `CollectAll`. It needs no
    /// reporter.
    NeverCollectAll,
    /// Any other expression.
    Typed(T),
}

/// Incan's `ErrorPolicy`, as a constant in a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorPolicy {
    /// Stop at the first failure.
    FailFast,
    /// Report each failure and go on.
    CollectAll,
    /// Drop each failure and go on.
    Ignore,
}

/// The declared type of a callback or reporter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Callable<T> {
    /// Whether it is declared `async`. What it returns has no bearing on this.
    pub is_async: bool,
    /// Its parameters, without a bound receiver.
    pub parameters: Vec<Parameter<T>>,
    /// Its return type; for an async one, what awaiting a call gives.
    pub returns: T,
    /// How often it can be called.
    pub calls: Calls,
}

/// One parameter of a [`Callable`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter<T> {
    /// Its type, without `Owned` or `Borrowed`.
    pub ty: T,
    /// Which of those it was written with.
    pub ownership: Ownership,
    /// Whether the body moves the value somewhere: stores, sends or returns it.
    pub is_kept: bool,
}

/// The ownership that a parameter declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ownership {
    /// A plain `T`.
    Inferred,
    /// `Borrowed[T]`.
    Borrowed,
    /// `Owned[T]`.
    Owned,
}

/// What a call does to a callable's receiver or captures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Calls {
    /// It only reads them, so calls may overlap.
    Shared,
    /// It changes them, so calls must come one after another.
    Exclusive,
    /// It uses them up, so there can be one call.
    Once,
}
