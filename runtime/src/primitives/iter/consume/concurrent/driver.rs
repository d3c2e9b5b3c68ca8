//! The driver of a concurrent run.
//!
//! Each poll has two halves. First the woken calls get a round. Then the [`Dispatcher`] reports
//! failures, reads items and starts calls. Because the round comes first whatever the dispatcher
//! is waiting for, a source or reporter that needs a call's lock gets it, and the dispatcher needs
//! no waker of its own to learn of a free slot.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use super::dispatcher::Dispatcher;
use super::flight::Flight;
use super::loan::{Ended, Loan, Returns};
use super::{Mailbox, OutcomeOf};
use crate::primitives::iter::consume::Consumer;
use crate::primitives::iter::consume::callback::{ErrorOf, SharedCallback};
use crate::primitives::iter::consume::engine::Engine;
use crate::primitives::iter::consume::feed::Feed;
use crate::primitives::iter::consume::mode::Concurrent;
use crate::primitives::iter::consume::reporter::Reporter;
use crate::primitives::iter::consume::shape::Each;
use crate::primitives::iter::consume::stops::{Conditions, Stops};
use crate::primitives::iter::{Attempted, ConsumptionFailure, UnitResult};

/// Runs `consumer`, posts its outcome, waits for `closing`, and returns the inputs in flight.
pub(super) async fn drive<Src, Cb, ItemRep, CallRep>(
    consumer: Consumer<'_, Concurrent, Src, Each, Cb, ItemRep, CallRep>,
    mailbox: Rc<Mailbox<OutcomeOf<Src, Cb>>>,
) -> Vec<Src::Value>
where
    Src: Feed,
    Cb: SharedCallback<Src::Value>,
    ItemRep: Reporter<(), Src::ItemError>,
    CallRep: Reporter<Src::Value, ErrorOf<Cb, Src::Value>>,
{
    let Consumer { mode, feed, callback, item_reporter, callback_reporter, options, .. } = consumer;
    let returns = Returns::new();
    let flight = RefCell::new(Flight::new(Engine::new(Each, &options), mode.limit, &returns));
    let mut stops = Stops::new(Conditions::new(Some(&mailbox.halt), options.deadline));
    if options.stop.is_none() {
        stops.skip_token_wake();
    }

    let mut dispatcher = Dispatcher::new(&flight, stops);
    let mut ending = {
        let start = |loan| call(&callback, loan);
        let mut dispatch = pin!(dispatcher.run(feed, start, item_reporter, callback_reporter));
        poll_fn(|cx| {
            flight.borrow_mut().poll_round(cx, &mailbox.halt);
            dispatch.as_mut().poll(cx)
        })
        .await
    };
    let culprit = dispatcher.finish(&mut ending);

    let in_flight = !flight.borrow().is_idle();
    let (engine, mut suspended) = flight.into_inner().land();
    let attempted = match (&ending, culprit) {
        _ if mailbox.closing.get() => Attempted::Nothing,
        (_, Some(mut loan)) => Engine::<_, (), Each>::attempted(loan.input.take()),
        (Err(ConsumptionFailure::Cancelled | ConsumptionFailure::Deadline), None) if in_flight => {
            let inputs = suspended.abandon();
            if inputs.is_empty() { Attempted::Consumed } else { Attempted::Retained(inputs) }
        }
        _ => Attempted::Nothing,
    };
    mailbox.outcome.set(Some(engine.finish(ending, attempted)));

    // No waker is needed: `shutdown` sets the flag and then polls.
    poll_fn(|_| if mailbox.closing.get() { Poll::Ready(()) } else { Poll::Pending }).await;
    suspended.abandon()
}

/// One call of the callback. It owns its input, so it can sit in a slot.
#[expect(clippy::manual_async_fn, reason = "an `async fn` would store the loan twice")]
#[inline]
fn call<T, Cb: SharedCallback<T>>(
    callback: &Cb,
    mut loan: Loan<'_, T, ErrorOf<Cb, T>>,
) -> impl Future<Output = Ended> {
    async move {
        let result = callback.call_shared(&mut loan.input).await;
        loan.end(result.into_result())
    }
}
