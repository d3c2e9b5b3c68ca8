//! The half of a concurrent run that reports failures, reads items and starts calls.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};

use super::flight::{Failed, Flight};
use super::loan::{Ended, Loan};
use super::reader::{Reader, reader};
use crate::executor::budget;
use crate::primitives::iter::ConsumptionFailure;
use crate::primitives::iter::consume::engine::Step;
use crate::primitives::iter::consume::feed::{Ending, Feed, ReadOf};
use crate::primitives::iter::consume::reporter::Reporter;
use crate::primitives::iter::consume::stops::{Stop, Stops};

/// What interrupts the reading of items and starting of calls.
enum Turn<'r, Src: Feed, F> {
    ReportCall(Failed<'r, Src::Value, F>),
    ReportItem(Src::ItemError),
    End(Ending<Src, F>),
}

/// Feeds a [`Flight`], and keeps what must survive the end of the run.
pub(super) struct Dispatcher<'d, 'r, Src: Feed, F, Call> {
    flight: &'d RefCell<Flight<'r, Src::Value, Src::ItemError, F, Call>>,
    stops: Stops<'d>,
    /// An advancement that finished while a reporter ran.
    early: Option<ReadOf<Src>>,
    /// The input of the call whose failure ended the run.
    culprit: Option<Loan<'r, Src::Value, F>>,
}

impl<'d, 'r, Src: Feed, F, Call> Dispatcher<'d, 'r, Src, F, Call>
where
    Call: Future<Output = Ended>,
{
    pub(super) fn new(
        flight: &'d RefCell<Flight<'r, Src::Value, Src::ItemError, F, Call>>,
        stops: Stops<'d>,
    ) -> Self {
        Self { flight, stops, early: None, culprit: None }
    }

    /// Runs until the outcome is known, and then drops the source.
    pub(super) async fn run<ItemRep: Reporter<(), Src::ItemError>>(
        &mut self,
        mut feed: Src,
        call: impl Fn(Loan<'r, Src::Value, F>) -> Call,
        mut item_reporter: ItemRep,
        mut callback_reporter: impl Reporter<Src::Value, F>,
    ) -> Ending<Src, F> {
        let mut reader = pin!(reader(&mut feed));
        loop {
            match poll_fn(|cx| self.poll_turn(reader.as_mut(), &call, cx)).await {
                Turn::ReportCall(failed) => {
                    self.report(failed, &mut callback_reporter, reader.as_mut()).await?;
                }
                Turn::ReportItem(error) => {
                    let report = self.stops.watch(item_reporter.report(None, &error)).await;
                    let engine = &mut self.flight.borrow_mut().engine;
                    engine.item_reported(error, ItemRep::SUPPLIED, report)?;
                }
                Turn::End(ending) => return ending,
            }
        }
    }

    /// Reads items and starts calls for as long as there are both items and free slots.
    #[inline]
    fn poll_turn(
        &mut self,
        mut reader: Pin<&mut impl Reader<Src>>,
        call: &impl Fn(Loan<'r, Src::Value, F>) -> Call,
        cx: &mut Context<'_>,
    ) -> Poll<Turn<'r, Src, F>> {
        let flight = &mut *self.flight.borrow_mut();
        let conditions = self.stops.conditions_for_this_poll();
        let stop = loop {
            if let Some(failed) = flight.next_failure() {
                return Poll::Ready(Turn::ReportCall(failed));
            }
            let read = if self.early.is_some()
                && let Some(read) = self.early.take()
            {
                read
            } else {
                if reader.is_idle() {
                    let wants_more = flight.engine.wants_more();
                    if !wants_more && flight.is_idle() {
                        return Poll::Ready(Turn::End(flight.engine.ending()));
                    }
                    if !wants_more || !flight.has_room() || budget::poll_spend(cx).is_pending() {
                        break ready!(self.stops.poll(cx));
                    }
                    if let Err(stop) = conditions.check() {
                        break stop;
                    }
                } else if conditions.is_cancelled() {
                    break Stop::Cancelled;
                }
                match reader.as_mut().poll_read(cx) {
                    Poll::Ready(read) => read,
                    Poll::Pending => break ready!(self.stops.poll(cx)),
                }
            };
            match flight.engine.accept(read) {
                Step::Deliver(input) => match conditions.check() {
                    Ok(()) => flight.start(input, call),
                    Err(stop) => {
                        flight.engine.hold(input);
                        break stop;
                    }
                },
                Step::Continue => {}
                Step::Report(error) => return Poll::Ready(Turn::ReportItem(error)),
                Step::Fail(error) => {
                    return Poll::Ready(Turn::End(Err(ConsumptionFailure::Source(error))));
                }
            }
        };
        Poll::Ready(Turn::End(Err(stop.into())))
    }

    /// Reports a failed call and applies the callback policy.
    async fn report(
        &mut self,
        Failed { loan, error }: Failed<'r, Src::Value, F>,
        reporter: &mut impl Reporter<Src::Value, F>,
        mut reader: Pin<&mut impl Reader<Src>>,
    ) -> Ending<Src, F> {
        if self.flight.borrow().engine.callbacks_fail_fast() {
            reader.as_mut().abandon();
        }
        let reported = {
            let mut report = pin!(reporter.report(loan.input.as_ref(), &error));
            // An advancement left unpolled could sit on a lock that the reporter needs.
            let report_and_advance = poll_fn(|cx| {
                let reported = report.as_mut().poll(cx);
                if reported.is_pending()
                    && !reader.is_idle()
                    && let Poll::Ready(read) = budget::fresh(|| reader.as_mut().poll_read(cx))
                {
                    self.early = Some(read);
                }
                reported
            });
            self.stops.watch(report_and_advance).await
        };

        let mut flight = self.flight.borrow_mut();
        let ending = flight.engine.callback_reported(error, reported);
        match ending {
            Ok(()) => flight.release(loan),
            Err(ConsumptionFailure::Callback(_)) => self.culprit = Some(loan),
            // Its report was cut short, so it is still in flight and goes back with the others.
            Err(_) => drop(loan),
        }
        ending
    }

    /// Accounts for what was still waiting behind a reporter when a stop ended the run. A
    /// failure among it that would have ended the run takes the stop's place.
    ///
    /// Returns the input of the call whose failure is the outcome's, if there is one.
    pub(super) fn finish(self, ending: &mut Ending<Src, F>) -> Option<Loan<'r, Src::Value, F>> {
        let mut flight = self.flight.borrow_mut();
        match self.early.map(|read| flight.engine.accept(read)) {
            Some(Step::Deliver(input)) => flight.engine.hold(input),
            Some(Step::Fail(error)) => *ending = Err(ConsumptionFailure::Source(error)),
            Some(Step::Report(error)) => {
                if let Err(failure) = flight.engine.item_reported(error, true, Ok(())) {
                    *ending = Err(failure);
                }
            }
            Some(Step::Continue) | None => {}
        }
        if matches!(ending, Err(ConsumptionFailure::Cancelled | ConsumptionFailure::Deadline))
            && flight.engine.callbacks_fail_fast()
            && let Some(Failed { loan, error }) = flight.next_failure()
        {
            *ending = Err(ConsumptionFailure::Callback(error));
            return Some(loan);
        }
        self.culprit
    }
}
