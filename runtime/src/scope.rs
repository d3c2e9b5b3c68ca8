//! Async context managers: resources whose release has to be awaited.
//!
//! This is the protocol behind Incan's `async with`. In Rust, [`with`] is that statement.

pub mod steps;

use std::error::Error;
use std::fmt::{self, Debug, Display};

pub use crate::primitives::UnitResult;

/// A resource with an async entry, and an async exit that is told how the scope ended.
///
/// The exit runs exactly once after an entry that finished, unless the enclosing future is dropped:
/// then the manager is only dropped, so its `Drop` is the last line of defence.
pub trait AsyncContextManager {
    /// What the body is given. It may borrow the manager.
    type Entry<'a>
    where
        Self: 'a;

    /// What the exit returns: `()`, or `Result<(), X>` if it can fail.
    type Exit: UnitResult;

    /// Enters the scope.
    ///
    /// # Cancel safety
    ///
    /// No exit follows an entry that was dropped.
    fn enter(&mut self) -> impl Future<Output = Self::Entry<'_>>;

    /// Leaves the scope. It cannot suppress the body's error or panic.
    ///
    /// # Cancel safety
    ///
    /// An exit that was dropped is not called again.
    fn exit(&mut self, exit: ScopeExit) -> impl Future<Output = Self::Exit>;
}

/// The error of a manager's exit, or `()` if it cannot fail.
pub type ExitError<M> = <<M as AsyncContextManager>::Exit as UnitResult>::Error;

/// How the body of a scope ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScopeExit {
    /// It ran to its end.
    Success,
    /// It returned from the enclosing function, with anything but an error.
    Return,
    /// It broke out of an enclosing loop.
    Break,
    /// It continued an enclosing loop.
    Continue,
    /// It left with an error, by `?` or `return Err(..)`.
    Error,
    /// It panicked.
    Panic,
    /// It was cancelled. [`with`] never passes this, since a dropped future cannot await an exit;
    /// it is for callers that stop a body themselves and then call the exit.
    Cancelled,
}

/// The failure of a scope whose work can fail with `W` and whose exits can fail with `X`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ScopeFailure<W, X> {
    /// Only the body failed.
    Work(W),
    /// Only one exit failed.
    Exit(X),
    /// More than one thing failed: the body's error, if any, and the exits' from the inside out.
    Multiple(Option<W>, Vec<X>),
}

impl<W: Debug, X: Debug> Display for ScopeFailure<W, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Work(work) => write!(f, "the scope's body failed: {work:?}"),
            Self::Exit(exit) => write!(f, "the scope's exit failed: {exit:?}"),
            Self::Multiple(None, exits) => write!(f, "the scopes' exits failed: {exits:?}"),
            Self::Multiple(Some(work), exits) => {
                write!(f, "the scope's body failed: {work:?}; then exits failed: {exits:?}")
            }
        }
    }
}

impl<W: Debug, X: Debug> Error for ScopeFailure<W, X> {}

impl<W, X> ScopeFailure<W, X> {
    /// Adds the failed exit of an enclosing scope.
    #[must_use]
    pub fn and_exit(self, outer: X) -> Self {
        match self {
            Self::Work(work) => Self::Multiple(Some(work), vec![outer]),
            Self::Exit(inner) => Self::Multiple(None, vec![inner, outer]),
            Self::Multiple(work, mut exits) => {
                exits.push(outer);
                Self::Multiple(work, exits)
            }
        }
    }
}

impl<W, X> ScopeFailure<ScopeFailure<W, X>, X> {
    /// Merges the failure of a scope whose body was itself a scope.
    pub fn flatten(self) -> ScopeFailure<W, X> {
        match self {
            Self::Work(inner) => inner,
            Self::Exit(exit) => ScopeFailure::Exit(exit),
            Self::Multiple(None, exits) => ScopeFailure::Multiple(None, exits),
            Self::Multiple(Some(inner), exits) => {
                exits.into_iter().fold(inner, ScopeFailure::and_exit)
            }
        }
    }
}

/// Enters `manager`, runs `body`, and awaits the exit however the body ended.
///
/// The closure's bound needs a manager that borrows nothing; [`steps`] works with any.
///
/// ```
/// use chaski::scope::{self, AsyncContextManager, ScopeExit, ScopeFailure};
///
/// struct Draft(Vec<&'static str>);
///
/// impl AsyncContextManager for Draft {
///     type Entry<'a> = &'a mut Vec<&'static str>;
///     type Exit = Result<(), String>;
///
///     async fn enter(&mut self) -> Self::Entry<'_> {
///         &mut self.0
///     }
///
///     async fn exit(&mut self, exit: ScopeExit) -> Self::Exit {
///         if exit == ScopeExit::Success { Ok(()) } else { Err(format!("discarded {:?}", self.0)) }
///     }
/// }
///
/// let result = chaski::block_on(scope::with(Draft(Vec::new()), async |lines| {
///     lines.push("Dear");
///     Err::<(), _>("out of ink")
/// }));
/// let discarded = String::from(r#"discarded ["Dear"]"#);
/// assert_eq!(result, Err(ScopeFailure::Multiple(Some("out of ink"), vec![discarded])));
/// ```
///
/// # Errors
///
/// The body's error, the exit's, or both. A failed exit overrides the body's success.
///
/// # Panics
///
/// A panic in the body goes on after the exit has run. A panic in either wins over an error, and
/// its message shows the errors that it displaced.
///
/// # Cancel safety
///
/// Dropping the future drops the body and then the manager, without an exit.
pub async fn with<M, T, W>(
    mut manager: M,
    body: impl AsyncFnOnce(M::Entry<'_>) -> Result<T, W>,
) -> Result<T, ScopeFailure<W, ExitError<M>>>
where
    M: AsyncContextManager,
    W: Debug,
    ExitError<M>: Debug,
{
    let entry = manager.enter().await;
    // The call is inside the block so that a panic before the body's first await is caught too.
    let ended = steps::catch_panic(async move { body(entry).await }).await;
    steps::leave(&mut manager, ended, |_| ScopeExit::Success).await
}
