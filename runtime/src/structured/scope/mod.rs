//! Scopes: regions that start children, and do not end before all of them have.
//!
//! Children are futures that the scope's own future holds and polls. So forgetting a scope only
//! stops them for good, and none can run after what it borrows is gone.

mod driver;
mod failures;
mod join;
mod workers;

use std::cell::{Cell, RefCell};
use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::rc::Rc;

use smallvec::SmallVec;

pub use failures::Failures;
use failures::Ledger;
pub use join::Join;

use super::helpers::quiescent;
use super::started::Started;
use crate::cancel::Run;
use crate::executor::policy::{self, WithPolicy};
use crate::primitives::iter::Then;

type Child<'env> = Pin<Box<dyn Future<Output = ()> + 'env>>;

/// The mode of a [`Scope`] whose children take turns on the caller's task.
#[derive(Debug)]
pub enum Local {}

/// The mode of a [`Scope`] whose children run on worker threads.
#[derive(Debug)]
pub enum Parallel {}

/// Starts children that cannot outlive it. They and the body share the error type `E`.
///
/// When the body ends, unfinished children are cancelled, and the scope returns at quiescence:
///
/// | Outcome | When |
/// |---|---|
/// | `Err(failures)` | the body failed, or a child did whose [`Join`] nobody awaited |
/// | `Ok(Run::Cancelled)` | the body awaited a child that [`cancel`](Self::cancel) had stopped |
/// | `Ok(Run::Completed(value))` | otherwise |
///
/// A child's failure does not cancel its siblings. Its panic cancels everything, and goes on at
/// quiescence.
///
/// ```
/// use chaski::{cancel::Run, structured::Scope};
///
/// let words = ["relay", "runner"];
/// let letters = chaski::block_on(Scope::local(async |scope| {
///     let first = scope.start(async { Ok::<_, String>(words[0].len()) });
///     let second = scope.start(async { Ok(words[1].len()) });
///     Ok(first.await? + second.await?)
/// }));
/// assert_eq!(letters, Ok(Run::Completed(11)));
/// ```
///
/// A `Join` cannot leave the body:
///
/// ```compile_fail
/// chaski::structured::Scope::local(async |scope| Ok::<_, ()>(scope.start(async { Ok(1) })));
/// ```
///
/// A child cannot borrow what the body owns, which may be gone first:
///
/// ```compile_fail,E0373
/// chaski::structured::Scope::local(async |scope| {
///     let text = String::new();
///     scope.start(async { Ok::<_, ()>(text.len()) }).await
/// });
/// ```
pub struct Scope<'env, E, Mode = Local> {
    /// Children that have yet to be polled.
    starting: RefCell<SmallVec<[Child<'env>; 4]>>,
    ledger: Rc<Ledger<E>>,
    stop: Cell<Stop>,
    mode: PhantomData<Mode>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stop {
    Nothing,
    Children,
    ChildrenAndBody,
}

impl<'env, E: 'env> Scope<'env, E, Local> {
    /// Runs `body` with a scope whose children may borrow from outside it, and need not be `Send`.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future cancels the body and every child, and passes their cleanup to the
    /// nearest owner. Failures that the scope was keeping are dropped.
    pub async fn local<R>(
        body: impl AsyncFnOnce(&Self) -> Result<R, E>,
    ) -> Result<Run<R>, Failures<E>> {
        Self::run(body).await
    }

    /// Adds a child, under the validation policy that is active now. It is first polled when the
    /// body next waits.
    pub fn start<T: 'env>(
        &self,
        child: impl Future<Output = Result<T, E>> + 'env,
    ) -> Join<'_, T, E> {
        self.add(Then::new(WithPolicy::new(policy::current(), child), Some))
    }
}

impl<E: Send + 'static> Scope<'static, E, Parallel> {
    /// Runs `body` with a scope whose children run on worker threads, one for each core.
    ///
    /// Under the virtual clock they are tasks of the test's own thread, so that time stays exact.
    ///
    /// ```
    /// use chaski::{cancel::Run, structured::Scope};
    ///
    /// let total = chaski::block_on(Scope::parallel(async |scope| {
    ///     let low = scope.start(async || Ok::<_, String>((0..500).sum::<u64>()));
    ///     let high = scope.start(async || Ok((500..1000).sum::<u64>()));
    ///     Ok(low.await? + high.await?)
    /// }));
    /// assert_eq!(total, Ok(Run::Completed(499_500)));
    /// ```
    ///
    /// # Cancel safety
    ///
    /// As for [`local`](Scope::local). A child on a worker stops at its next `.await`.
    pub async fn parallel<R>(
        body: impl AsyncFnOnce(&Self) -> Result<R, E>,
    ) -> Result<Run<R>, Failures<E>> {
        Self::run(body).await
    }

    /// Calls `make` on the least busy worker, and runs its future there, under the validation
    /// policy that is active now. The future need not be `Send`.
    ///
    /// # Panics
    ///
    /// If the system refuses even one worker thread.
    #[track_caller]
    pub fn start<T, F>(&self, make: impl FnOnce() -> F + Send + 'static) -> Join<'_, T, E>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, E>> + 'static,
    {
        if self.is_cancelled() {
            return self.add(std::future::pending());
        }
        let ledger = Rc::clone(&self.ledger);
        self.add(Started::new(workers::spawn(make), move |late| {
            _ = late.map_err(|error| ledger.record(error))
        }))
    }
}

impl<'env, E: 'env, Mode> Scope<'env, E, Mode> {
    /// Cancels every unfinished child, and any that is started later. The body goes on.
    pub fn cancel(&self) {
        self.stop.update(|stop| stop.max(Stop::Children));
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.stop.get() != Stop::Nothing
    }

    async fn run<R>(body: impl AsyncFnOnce(&Self) -> Result<R, E>) -> Result<Run<R>, Failures<E>> {
        let (starting, stop) = (RefCell::default(), Cell::new(Stop::Nothing));
        let scope = Self { starting, ledger: Rc::default(), stop, mode: PhantomData };
        let outcome = quiescent(driver::drive(&scope, async { body(&scope).await })).await;
        scope.ledger.conclude(outcome)
    }

    /// `child` yields `None` if it was cancelled from outside the scope.
    fn add<T: 'env>(
        &self,
        child: impl Future<Output = Option<Result<T, E>>> + 'env,
    ) -> Join<'_, T, E> {
        let (finish, join) = join::pair(&self.ledger, &self.stop);
        let ledger = Rc::clone(&self.ledger);
        // A failure is recorded before the wait for quiescence, which may be cancelled.
        let recorded = Then::new(child, move |result: Option<Result<T, E>>| {
            result.map(|result| result.map_err(|error| ledger.record(error)))
        });
        let child = Then::new(quiescent(recorded), move |result| finish.with(result));
        self.starting.borrow_mut().push(Box::pin(child));
        join
    }
}

impl<E, Mode> fmt::Debug for Scope<'_, E, Mode> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}
