//! The calls in flight, and the slots that they occupy.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::task::Context;

use super::loan::{Ended, Loan, Returns};
use super::pool::Pool;
use crate::primitives::cancel::CancellationToken;
use crate::primitives::iter::consume::engine::Engine;
use crate::primitives::iter::consume::shape::Each;

/// A call that failed and has not been reported yet.
pub(super) struct Failed<'r, T, F> {
    pub(super) loan: Loan<'r, T, F>,
    pub(super) error: F,
}

/// The engine of a concurrent run, with its calls of type `Call`.
pub(super) struct Flight<'r, T, E, F, Call> {
    pub(super) engine: Engine<T, E, Each>,
    pool: Pool<Call>,
    /// In completion order.
    unreported: VecDeque<Failed<'r, T, F>>,
    limit: NonZeroUsize,
    started: u64,
    /// Calls that have freed their slot: they succeeded, or their failure has been dealt with.
    retired: u64,
    returns: &'r Returns<T, F>,
}

impl<'r, T, E, F, Call> Flight<'r, T, E, F, Call>
where
    Call: Future<Output = Ended>,
{
    pub(super) fn new(
        engine: Engine<T, E, Each>,
        limit: NonZeroUsize,
        returns: &'r Returns<T, F>,
    ) -> Self {
        let (pool, unreported) = (Pool::new(), VecDeque::new());
        Self { engine, pool, unreported, limit, started: 0, retired: 0, returns }
    }

    #[inline]
    pub(super) fn has_room(&self) -> bool {
        self.started - self.retired < self.limit.get() as u64
    }

    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.started == self.retired
    }

    /// Starts `call` on `input`.
    #[inline]
    pub(super) fn start(&mut self, input: T, call: impl FnOnce(Loan<'r, T, F>) -> Call) {
        let loan = self.returns.lend(input, self.started);
        self.started += 1;
        if let Some(ended) = self.pool.start(|| call(loan)) {
            self.finished(ended);
        }
    }

    /// Polls the calls that are woken now. Those that wake meanwhile wait for the next round, so
    /// calls that wake themselves cannot keep the task from yielding.
    #[inline]
    pub(super) fn poll_round(&mut self, cx: &Context<'_>, halt: &CancellationToken) {
        for _ in 0..self.pool.begin_round(cx.waker()) {
            if halt.is_cancelled() {
                return;
            }
            let Some(ended) = self.pool.poll_woken() else { continue };
            let ends_run = ended == Ended::Failed && self.engine.callbacks_fail_fast();
            self.finished(ended);
            if ends_run {
                // The outcome is due at once. If a reporter delays it, the rest need their turn.
                cx.waker().wake_by_ref();
                return;
            }
        }
    }

    #[inline]
    fn finished(&mut self, ended: Ended) {
        match ended {
            Ended::Delivered => {
                self.engine.delivered(1);
                self.retired += 1;
            }
            Ended::Failed => self.failed(),
        }
    }

    fn failed(&mut self) {
        let (loan, error) = self.returns.take_failure();
        if self.engine.callback_failed() {
            self.unreported.push_back(Failed { loan, error });
        } else {
            self.release(loan);
        }
    }

    /// The oldest failure that has not been reported. It keeps its slot until [`Self::release`].
    #[inline]
    pub(super) fn next_failure(&mut self) -> Option<Failed<'r, T, F>> {
        self.unreported.pop_front()
    }

    /// Frees the slot of a failed call, and drops its input.
    pub(super) fn release(&mut self, loan: Loan<'r, T, F>) {
        loan.close();
        self.retired += 1;
    }

    /// Splits the engine from the calls, which stay suspended.
    pub(super) fn land(self) -> (Engine<T, E, Each>, Suspended<'r, T, F, Call>) {
        let Self { engine, pool, unreported, returns, .. } = self;
        (engine, Suspended { pool, unreported, returns })
    }
}

/// The calls that were in flight when the outcome became known.
pub(super) struct Suspended<'r, T, F, Call> {
    pool: Pool<Call>,
    unreported: VecDeque<Failed<'r, T, F>>,
    returns: &'r Returns<T, F>,
}

impl<T, F, Call: Future> Suspended<'_, T, F, Call> {
    /// Drops them all, and returns the inputs that they borrowed, in source order.
    pub(super) fn abandon(&mut self) -> Vec<T> {
        self.pool.clear();
        self.unreported.clear();
        self.returns.take_in_source_order()
    }
}
