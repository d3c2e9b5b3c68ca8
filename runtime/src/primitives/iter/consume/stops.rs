//! A run's stop token and deadline.

use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;

use crate::executor::budget;
use crate::primitives::cancel::{CancellationToken, Cancelled};
use crate::primitives::iter::ConsumptionFailure;
use crate::primitives::time::{Instant, Sleep, sleep_until};

/// Which stop condition fired.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    Cancelled,
    Deadline,
}

impl<S, E, F> From<Stop> for ConsumptionFailure<S, E, F> {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Cancelled => Self::Cancelled,
            Stop::Deadline => Self::Deadline,
        }
    }
}

/// The stop conditions of one run.
#[derive(Clone, Copy)]
pub(super) struct Conditions<'a> {
    token: Option<&'a CancellationToken>,
    deadline: Option<Instant>,
    /// Whether there is a token or a deadline, so that a run with neither pays one test.
    any: bool,
}

impl<'a> Conditions<'a> {
    pub(super) fn new(token: Option<&'a CancellationToken>, deadline: Option<Instant>) -> Self {
        Self { token, deadline, any: token.is_some() || deadline.is_some() }
    }

    #[inline]
    pub(super) fn is_cancelled(&self) -> bool {
        self.token.is_some_and(CancellationToken::is_cancelled)
    }

    /// The condition that has fired, if any. The token comes first.
    #[inline]
    pub(super) fn check(&self) -> Result<(), Stop> {
        if !self.any {
            Ok(())
        } else if self.is_cancelled() {
            Err(Stop::Cancelled)
        } else if self.deadline.is_some_and(|deadline| crate::clock::has_passed(deadline.0)) {
            Err(Stop::Deadline)
        } else {
            Ok(())
        }
    }
}

/// Waits for a run's stop conditions.
///
/// The waiter and the timer are registered when the run first waits, and stay so until it ends.
pub(super) struct Stops<'a> {
    conditions: Conditions<'a>,
    cancelled: Option<Cancelled<'a>>,
    timer: Option<Sleep>,
}

impl<'a> Stops<'a> {
    pub(super) fn new(conditions: Conditions<'a>) -> Self {
        let cancelled = conditions.token.map(CancellationToken::cancelled);
        Self { conditions, cancelled, timer: conditions.deadline.map(sleep_until) }
    }

    /// Notes that only whoever polls the run can cancel its token, so no wake is needed.
    pub(super) fn skip_token_wake(&mut self) {
        self.cancelled = None;
    }

    /// The conditions to check until this poll returns. They leave out a token that is not
    /// cancelled and cannot become so meanwhile.
    #[inline]
    pub(super) fn conditions_for_this_poll(&self) -> Conditions<'a> {
        if self.cancelled.is_some() || self.conditions.is_cancelled() {
            self.conditions
        } else {
            Conditions::new(None, self.conditions.deadline)
        }
    }

    /// Waits for either condition.
    #[inline]
    pub(super) fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Stop> {
        if self.conditions.any { self.poll_conditions(cx) } else { Poll::Pending }
    }

    #[inline]
    fn poll_conditions(&mut self, cx: &mut Context<'_>) -> Poll<Stop> {
        if let Err(stop) = self.conditions.check() {
            return Poll::Ready(stop);
        }
        // The operation that just went pending may have used up the budget.
        budget::fresh(|| {
            if self.cancelled.as_mut().is_some_and(|wait| Pin::new(wait).poll(cx).is_ready()) {
                Poll::Ready(Stop::Cancelled)
            } else if self.timer.as_mut().is_some_and(|wait| Pin::new(wait).poll(cx).is_ready()) {
                Poll::Ready(Stop::Deadline)
            } else {
                Poll::Pending
            }
        })
    }

    /// Runs `operation` until it finishes or a condition fires while it waits.
    #[inline]
    pub(super) fn watch<F>(&mut self, operation: F) -> Watch<'_, 'a, F> {
        Watch { operation, stops: self, waited: false }
    }
}

pin_project! {
    /// The future of [`Stops::watch`].
    ///
    /// A cancelled token keeps a waiting operation from being resumed. A deadline does not, so the
    /// operation wins a tie, as it does under `timeout_at`.
    pub(super) struct Watch<'s, 'a, F> {
        #[pin]
        operation: F,
        stops: &'s mut Stops<'a>,
        waited: bool,
    }
}

impl<F: Future> Future for Watch<'_, '_, F> {
    type Output = Result<F::Output, Stop>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        if *this.waited && this.stops.conditions.is_cancelled() {
            return Poll::Ready(Err(Stop::Cancelled));
        }
        if let Poll::Ready(output) = this.operation.poll(cx) {
            return Poll::Ready(Ok(output));
        }
        *this.waited = true;
        this.stops.poll(cx).map(Err)
    }
}
