//! The steps of [`with`](super::with), for generated code and for managers that borrow.
//!
//! Await the manager's `enter`, run the body under [`catch_panic`], and pass the result to
//! [`leave`].

use std::convert::Infallible;
use std::fmt::{self, Debug};
use std::panic;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use super::{AsyncContextManager, ExitError, ScopeExit, ScopeFailure, UnitResult};
use crate::executor::unwind::{self, Payload};

/// How a body that was made into an async block left it, with the values that it carries out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow<S = (), R = Infallible, B = Infallible, C = Infallible> {
    /// It ran to its end.
    Success(S),
    /// It returned from the enclosing function.
    Return(R),
    /// It broke out of an enclosing loop.
    Break(B),
    /// It continued an enclosing loop.
    Continue(C),
}

impl<S, R, B, C> Flow<S, R, B, C> {
    /// What the manager is told. Pass this to [`leave`] as `how`.
    pub fn exit(&self) -> ScopeExit {
        match self {
            Self::Success(_) => ScopeExit::Success,
            Self::Return(_) => ScopeExit::Return,
            Self::Break(_) => ScopeExit::Break,
            Self::Continue(_) => ScopeExit::Continue,
        }
    }
}

/// A panic that is held while a scope exits.
#[must_use = "a caught panic has to be resumed"]
pub struct Panic {
    payload: Payload,
    displaced: Vec<String>,
}

impl Panic {
    /// Notes a failure that will be lost because this panic wins.
    #[inline]
    pub fn displace(&mut self, failure: &dyn Debug) {
        self.displaced.push(format!("{failure:?}"));
    }

    /// Goes on unwinding.
    ///
    /// # Panics
    ///
    /// Always. If failures were displaced, the panic is reported again with them added to its
    /// message. A payload that is not text stays as it is, and they go to standard error.
    #[inline]
    #[track_caller]
    pub fn resume(self) -> ! {
        if !self.displaced.is_empty() {
            let displaced = self.displaced.join(", ");
            match self.message() {
                Some(message) => panic!("{message}\nthis panic displaced: {displaced}"),
                None => eprintln!("a panic displaced: {displaced}"),
            }
        }
        panic::resume_unwind(self.payload)
    }

    fn message(&self) -> Option<&str> {
        unwind::message(&self.payload)
    }
}

impl Debug for Panic {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Panic").field(&self.message().unwrap_or("..")).finish()
    }
}

/// Awaits `body`, which is dropped before this returns.
///
/// # Errors
///
/// The panic, if the body panics.
///
/// # Cancel safety
///
/// As cancel safe as `body`.
pub fn catch_panic<F: Future>(body: F) -> impl Future<Output = Result<F::Output, Panic>> {
    CatchPanic { body: Some(body) }
}

pin_project_lite::pin_project! {
    /// An `async fn` would keep several copies of the body, and so multiply the size of a future
    /// with each scope nested in it.
    struct CatchPanic<F> {
        #[pin]
        body: Option<F>,
    }
}

impl<F: Future> Future for CatchPanic<F> {
    type Output = Result<F::Output, Panic>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let mut slot = self.project().body;
        let body = slot.as_mut().as_pin_mut().expect("a scope's body was polled after it ended");
        // The exit is told of the panic, which is then resumed, so no broken state goes unnoticed.
        let ended = match unwind::catch(|| body.poll(cx)) {
            Ok(poll) => Ok(ready!(poll)),
            Err(payload) => Err(Panic { payload, displaced: Vec::new() }),
        };
        slot.set(None);
        Poll::Ready(ended)
    }
}

/// Awaits the exit of `manager` after a body that ended with `body`. `how` says which kind of exit
/// a body's `Ok` value stands for.
///
/// # Errors
///
/// The body's error, the exit's, or both. A failed exit overrides the body's success.
///
/// # Panics
///
/// Resumes the body's panic, or else the exit's, showing whatever failure it displaced.
///
/// # Cancel safety
///
/// Dropping the future drops the exit in progress and the body's result.
pub async fn leave<M, T, W>(
    manager: &mut M,
    body: Result<Result<T, W>, Panic>,
    how: impl FnOnce(&T) -> ScopeExit,
) -> Result<T, ScopeFailure<W, ExitError<M>>>
where
    M: AsyncContextManager,
    W: Debug,
    ExitError<M>: Debug,
{
    leave_with(async move |kind| manager.exit(kind).await, body, how).await
}

/// [`leave`] with the exit as a closure, for a manager that does not implement the trait.
///
/// # Errors
///
/// As for [`leave`], and so are its panics.
///
/// # Cancel safety
///
/// As for [`leave`].
pub async fn leave_with<R, T, W>(
    exit: impl AsyncFnOnce(ScopeExit) -> R,
    body: Result<Result<T, W>, Panic>,
    how: impl FnOnce(&T) -> ScopeExit,
) -> Result<T, ScopeFailure<W, R::Error>>
where
    R: UnitResult<Error: Debug>,
    W: Debug,
{
    let kind = match &body {
        Ok(Ok(value)) => how(value),
        Ok(Err(_)) => ScopeExit::Error,
        Err(_) => ScopeExit::Panic,
    };
    let exited = catch_panic(async move { exit(kind).await.into_result() }).await;
    match (body, exited) {
        (Ok(body), Ok(Ok(()))) => body.map_err(ScopeFailure::Work),
        (Ok(Ok(_)), Ok(Err(exit))) => Err(ScopeFailure::Exit(exit)),
        (Ok(Err(work)), Ok(Err(exit))) => Err(ScopeFailure::Work(work).and_exit(exit)),
        (Err(panic), Ok(Ok(()))) | (Ok(Ok(_)), Err(panic)) => panic.resume(),
        (Err(panic), Ok(Err(exit))) => resume_over(panic, &exit),
        (Err(panic), Err(second)) => resume_over(panic, &second),
        (Ok(Err(work)), Err(panic)) => resume_over(panic, &work),
    }
}

#[inline]
fn resume_over(mut panic: Panic, displaced: &dyn Debug) -> ! {
    panic.displace(displaced);
    panic.resume()
}
