//! The driver that runs one operation at a time, for async and synchronous sources alike.
//!
//! A stop drops the whole loop, whatever it is waiting for, so all that the outcome needs lives
//! outside it, in a [`Run`]. That also keeps the loop's own state small: each value that lives
//! across an await is a store for every item.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use super::Consumer;
use super::callback::{Callback, ErrorOf};
use super::engine::{Engine, Step};
use super::feed::{Ending, FailureOf, Feed, ReadOf};
use super::mode::{Immediate, Sequential};
use super::reporter::Reporter;
use super::shape::Shape;
use super::stops::{Conditions, Stop, Stops};
use crate::executor::budget;
use crate::primitives::iter::{Attempted, ConsumptionFailure, UnitResult};

/// What the loop awaits next.
#[derive(Clone, Copy)]
enum Next {
    Advance,
    /// The callback, on an input of this many values.
    Call(usize),
    Report,
}

/// The state of a sequential run.
struct Run<'a, Src: Feed, Sh: Shape<Src::Value, Src::ItemError>, Cb: Callback<Sh::Input>> {
    engine: Engine<Src::Value, Src::ItemError, Sh>,
    callback: Cb,
    conditions: Conditions<'a>,
    /// The callback's slot, while a call is pending or its failure is being reported.
    attempt: Option<Option<Sh::Input>>,
    /// The errors being reported. At most one is set.
    item_error: Option<Src::ItemError>,
    call_error: Option<ErrorOf<Cb, Sh::Input>>,
}

impl<Src, Sh, Cb> Run<'_, Src, Sh, Cb>
where
    Src: Feed,
    Sh: Shape<Src::Value, Src::ItemError>,
    Cb: Callback<Sh::Input>,
{
    #[inline]
    async fn pump<const WAITS: bool, ItemRep: Reporter<(), Src::ItemError>>(
        &mut self,
        mut feed: Src,
        mut item_reporter: ItemRep,
        mut callback_reporter: impl Reporter<Sh::Input, ErrorOf<Cb, Sh::Input>>,
    ) -> Ending<Src, ErrorOf<Cb, Sh::Input>> {
        while self.engine.wants_more() {
            if WAITS {
                poll_fn(budget::poll_spend).await;
            }
            self.conditions.check()?;
            let mut next = {
                let raw = if WAITS { feed.next().await } else { now(feed.next()) };
                self.accept(Src::classify(raw))?
            };
            if !Cb::DIRECT
                && let Next::Call(values) = next
            {
                let result = self.callback.call(self.attempt.get_or_insert(None)).await;
                let slot = self.attempt.take().flatten();
                next = self.called(result, values, slot);
            }
            if let Next::Report = next {
                if let Some(error) = &self.item_error {
                    item_reporter.report(None, error).await;
                } else if let (Some(error), Some(slot)) = (&self.call_error, &self.attempt) {
                    callback_reporter.report(slot.as_ref(), error).await;
                }
                self.settle(ItemRep::SUPPLIED, Ok(()))?;
            }
        }
        self.engine.ending()
    }

    /// Acts on an advancement, as far as that needs no waiting.
    #[inline(always)]
    fn accept(
        &mut self,
        read: ReadOf<Src>,
    ) -> Result<Next, FailureOf<Src, ErrorOf<Cb, Sh::Input>>> {
        let input = match self.engine.accept(read) {
            Step::Deliver(input) => input,
            Step::Continue => return Ok(Next::Advance),
            Step::Fail(error) => return Err(ConsumptionFailure::Source(error)),
            Step::Report(error) => {
                self.item_error = Some(error);
                return Ok(Next::Report);
            }
        };
        if let Err(stop) = self.conditions.check() {
            self.engine.hold(input);
            return Err(stop.into());
        }
        let values = Sh::count(&input);
        let mut slot = Some(input);
        if Cb::DIRECT {
            let result = now(self.callback.call(&mut slot));
            Ok(self.called(result, values, slot))
        } else {
            self.attempt = Some(slot);
            Ok(Next::Call(values))
        }
    }

    /// Acts on a finished call.
    #[inline(always)]
    fn called(&mut self, result: Cb::Output, values: usize, slot: Option<Sh::Input>) -> Next {
        match result.into_result() {
            Ok(()) => self.engine.delivered(values),
            Err(error) if self.engine.callback_failed() => {
                (self.attempt, self.call_error) = (Some(slot), Some(error));
                return Next::Report;
            }
            Err(_ignored) => {}
        }
        self.engine.recycle(slot);
        Next::Advance
    }

    /// Applies the policy to the error being reported, if any, once the wait has finished or was
    /// stopped.
    fn settle(
        &mut self,
        has_item_reporter: bool,
        waited: Result<(), Stop>,
    ) -> Ending<Src, ErrorOf<Cb, Sh::Input>> {
        if let Some(error) = self.item_error.take() {
            return self.engine.item_reported(error, has_item_reporter, waited);
        }
        if let Some(error) = self.call_error.take() {
            self.engine.callback_reported(error, waited)?;
            self.engine.recycle(self.attempt.take().flatten());
        }
        Ok(waited?)
    }
}

/// The output of a future that is known not to wait.
#[inline(always)]
fn now<F: Future>(future: F) -> F::Output {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => output,
        Poll::Pending => unreachable!("a synchronous part of a consumer waited"),
    }
}

impl<Mode, Src, Sh, Cb, ItemRep, CallRep> Consumer<'_, Mode, Src, Sh, Cb, ItemRep, CallRep>
where
    Src: Feed,
    Sh: Shape<Src::Value, Src::ItemError>,
    Cb: Callback<Sh::Input>,
    ItemRep: Reporter<(), Src::ItemError>,
    CallRep: Reporter<Sh::Input, ErrorOf<Cb, Sh::Input>>,
{
    #[inline]
    async fn drive<const WAITS: bool>(
        self,
    ) -> Sh::Outcome<Src::SourceError, ErrorOf<Cb, Sh::Input>> {
        let conditions = Conditions::new(self.options.stop.as_ref(), self.options.deadline);
        let mut run = Run {
            engine: Engine::new(self.shape, &self.options),
            callback: self.callback,
            conditions,
            attempt: None,
            item_error: None,
            call_error: None,
        };
        let pump = run.pump::<WAITS, _>(self.feed, self.item_reporter, self.callback_reporter);
        let pumped = Stops::new(conditions).watch(pump).await;
        let ending = pumped.unwrap_or_else(|stop| run.settle(ItemRep::SUPPLIED, Err(stop)));
        let attempted = run.attempt.map_or(Attempted::Nothing, Engine::<_, _, Sh>::attempted);
        run.engine.finish(ending, attempted)
    }
}

impl<Src, Sh, Cb, ItemRep, CallRep> Consumer<'_, Sequential, Src, Sh, Cb, ItemRep, CallRep>
where
    Src: Feed,
    Sh: Shape<Src::Value, Src::ItemError>,
    Cb: Callback<Sh::Input>,
    ItemRep: Reporter<(), Src::ItemError>,
    CallRep: Reporter<Sh::Input, ErrorOf<Cb, Sh::Input>>,
{
    /// The run as a plain future, with no allocation. Its output is a
    /// [`Consumption`](crate::iter::Consumption), or for `collect` a
    /// [`Collected`](crate::iter::Collected).
    ///
    /// # Cancel safety
    ///
    /// Dropping the future drops the values that it holds; see [`Consumer`].
    pub fn run(
        self,
    ) -> impl Future<Output = Sh::Outcome<Src::SourceError, ErrorOf<Cb, Sh::Input>>> {
        self.drive::<true>()
    }
}

impl<'a, Src, Sh, Cb, ItemRep, CallRep> IntoFuture
    for Consumer<'a, Sequential, Src, Sh, Cb, ItemRep, CallRep>
where
    Src: Feed + 'a,
    Sh: Shape<Src::Value, Src::ItemError> + 'a,
    Cb: Callback<Sh::Input> + 'a,
    ItemRep: Reporter<(), Src::ItemError> + 'a,
    CallRep: Reporter<Sh::Input, ErrorOf<Cb, Sh::Input>> + 'a,
{
    type Output = Sh::Outcome<Src::SourceError, ErrorOf<Cb, Sh::Input>>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + 'a>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.run())
    }
}

impl<Src, Sh, Cb, ItemRep, CallRep> Consumer<'_, Immediate, Src, Sh, Cb, ItemRep, CallRep>
where
    Src: Feed,
    Sh: Shape<Src::Value, Src::ItemError>,
    Cb: Callback<Sh::Input>,
    ItemRep: Reporter<(), Src::ItemError>,
    CallRep: Reporter<Sh::Input, ErrorOf<Cb, Sh::Input>>,
{
    /// Consumes the synchronous source here and now, with no runtime. The result is a
    /// [`Consumption`](crate::iter::Consumption), or for `collect` a
    /// [`Collected`](crate::iter::Collected).
    pub fn run(self) -> Sh::Outcome<Src::SourceError, ErrorOf<Cb, Sh::Input>> {
        now(self.drive::<false>())
    }
}
