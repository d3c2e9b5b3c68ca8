//! `for_each_concurrent`: the handle that callers hold.
//!
//! The run is one boxed future, which owns the source, the callback and the calls in flight, so
//! they can borrow from each other in safe code. It has two results and gives them in turn:
//!
//! ```text
//! running ──outcome known──> parked ──`closing` set──> finished
//!            (posted to the mailbox)                   (returns the inputs still in flight)
//! ```

mod dispatcher;
mod driver;
mod flight;
mod loan;
mod pool;
mod reader;

use std::cell::Cell;
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use super::Consumer;
use super::callback::{ErrorOf, SharedCallback};
use super::feed::Feed;
use super::mode::Concurrent;
use super::reporter::Reporter;
use super::shape::Each;
use crate::executor::budget;
use crate::primitives::cancel::CancellationToken;
use crate::primitives::iter::Consumption;

/// A `for_each_concurrent` that has been set up. It reads nothing until
/// [`outcome`](Self::outcome) is awaited.
///
/// At most `limit` callbacks are in flight, and an item is read only when a slot is free.
/// Callbacks start in source order and run on the task that awaits the run; nothing is spawned.
/// They finish, and are reported, in any order. They keep running while the run waits for its
/// source or for a reporter, and a failed one keeps its slot until its report is done.
///
/// | The run ends by | `attempted` holds | `shutdown` returns |
/// |---|---|---|
/// | exhaustion or `max_items`, once all callbacks finish | nothing | nothing |
/// | a source, item or callback failure, at once | a failed callback's input | the rest in flight |
/// | `stop` or `deadline`, dropping every callback | their inputs | nothing |
///
/// After a failure the other callbacks are suspended and keep whatever locks they hold, until
/// [`shutdown`](Self::shutdown) or until the run is dropped, which drops their inputs too.
///
/// ```
/// use chaski::iter::{self, AsyncIterator, ConsumptionFailure};
///
/// # chaski::block_on(async {
/// let mut run = iter::from_iter(["slow", "broken", "unread"])
///     .for_each_concurrent(2, async |&host| match host {
///         "slow" => std::future::pending().await,
///         _ => Err("refused"),
///     })
///     .run();
///
/// assert_eq!(run.outcome().await.into_result(), Err(ConsumptionFailure::Callback("refused")));
/// assert_eq!(run.shutdown().await, ["slow"]);
/// # });
/// ```
#[must_use = "a run does nothing until its outcome is awaited"]
pub struct ConcurrentRun<'a, T, S, E, F> {
    /// `None` once it has finished or panicked.
    driver: Option<Pin<Box<dyn Future<Output = Vec<T>> + 'a>>>,
    mailbox: Rc<Mailbox<Consumption<T, S, E, F>>>,
    outcome_returned: bool,
}

type RunOf<'a, Src, F> = ConcurrentRun<
    'a,
    <Src as Feed>::Value,
    <Src as Feed>::SourceError,
    <Src as Feed>::ItemError,
    F,
>;

type OutcomeOf<Src, Cb> = Consumption<
    <Src as Feed>::Value,
    <Src as Feed>::SourceError,
    <Src as Feed>::ItemError,
    ErrorOf<Cb, <Src as Feed>::Value>,
>;

/// What the handle and the driver share.
struct Mailbox<Outcome> {
    outcome: Cell<Option<Outcome>>,
    /// Set by `shutdown`, which wants every input in flight for itself.
    closing: Cell<bool>,
    /// Cancelled by `shutdown`, or through its parent, the user's stop token.
    halt: CancellationToken,
}

impl<T, S, E, F> ConcurrentRun<'_, T, S, E, F> {
    /// Drives the run, and returns its outcome as soon as that is known.
    ///
    /// After a [`shutdown`](Self::shutdown) that cut the run short, the failure is `Cancelled`.
    ///
    /// # Panics
    ///
    /// If the outcome has already been returned. A panic in the source, a callback or a reporter
    /// passes through, and ends the run.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future loses nothing: the callbacks pause, and the next call goes on.
    #[track_caller]
    pub fn outcome(&mut self) -> impl Future<Output = Consumption<T, S, E, F>> {
        assert!(!self.outcome_returned, "`outcome` was called again after it had returned");
        poll_fn(|cx| {
            let outcome = self.mailbox.outcome.take().or_else(|| {
                assert!(self.driver.is_some(), "`outcome` was awaited after the run had panicked");
                let _parked = self.poll_driver(cx);
                self.mailbox.outcome.take()
            });
            self.outcome_returned = outcome.is_some();
            outcome.map_or(Poll::Pending, Poll::Ready)
        })
    }

    /// Drops the callbacks still in flight, and returns the inputs that they borrowed, in source
    /// order. No callback starts afterwards.
    ///
    /// # Cancel safety
    ///
    /// It finishes in its first poll, and does nothing before that.
    pub fn shutdown(&mut self) -> impl Future<Output = Vec<T>> {
        poll_fn(|cx| {
            self.mailbox.closing.set(true);
            self.mailbox.halt.cancel();
            budget::fresh(|| self.poll_driver(cx))
        })
    }

    fn poll_driver(&mut self, cx: &mut Context<'_>) -> Poll<Vec<T>> {
        // Taken out for the poll, so that a panic leaves no half-dead future behind.
        let Some(mut driver) = self.driver.take() else { return Poll::Ready(Vec::new()) };
        let poll = driver.as_mut().poll(cx);
        if poll.is_pending() {
            self.driver = Some(driver);
        }
        poll
    }
}

impl<T, S, E, F> fmt::Debug for ConcurrentRun<'_, T, S, E, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConcurrentRun")
            .field("outcome_returned", &self.outcome_returned)
            .field("shut_down", &self.mailbox.closing.get())
            .finish_non_exhaustive()
    }
}

impl<'a, Src, Cb, ItemRep, CallRep> Consumer<'a, Concurrent, Src, Each, Cb, ItemRep, CallRep>
where
    Src: Feed + 'a,
    Cb: SharedCallback<Src::Value> + 'a,
    ItemRep: Reporter<(), Src::ItemError> + 'a,
    CallRep: Reporter<Src::Value, ErrorOf<Cb, Src::Value>> + 'a,
{
    /// Sets the run up, without advancing the source.
    pub fn run(self) -> RunOf<'a, Src, ErrorOf<Cb, Src::Value>> {
        let stop = self.options.stop.as_ref();
        let mailbox = Rc::new(Mailbox {
            outcome: Cell::new(None),
            closing: Cell::new(false),
            halt: stop.map_or_else(CancellationToken::new, CancellationToken::child_token),
        });
        let driver = Box::pin(driver::drive(self, Rc::clone(&mailbox)));
        ConcurrentRun { driver: Some(driver), mailbox, outcome_returned: false }
    }
}

/// Awaits the outcome and then drops the run, with any inputs that a failure left in flight.
impl<'a, Src, Cb, ItemRep, CallRep> IntoFuture
    for Consumer<'a, Concurrent, Src, Each, Cb, ItemRep, CallRep>
where
    Src: Feed + 'a,
    Cb: SharedCallback<Src::Value> + 'a,
    ItemRep: Reporter<(), Src::ItemError> + 'a,
    CallRep: Reporter<Src::Value, ErrorOf<Cb, Src::Value>> + 'a,
{
    type Output = OutcomeOf<Src, Cb>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + 'a>>;

    fn into_future(self) -> Self::IntoFuture {
        let mut run = self.run();
        Box::pin(async move { run.outcome().await })
    }
}
