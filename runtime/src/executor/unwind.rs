//! Keeps the user's panics from unwinding through the executor.

use std::any::Any;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::Poll;

/// What a panic carries.
pub(crate) type Payload = Box<dyn Any + Send>;

#[inline(always)]
pub(crate) fn catch<R>(run: impl FnOnce() -> R) -> Result<R, Payload> {
    catch_unwind(AssertUnwindSafe(run))
}

/// Awaits `future`, and catches its panic.
pub(crate) async fn catch_future<F: Future>(future: F) -> Result<F::Output, Payload> {
    let mut future = pin!(future);
    poll_fn(|cx| match catch(|| future.as_mut().poll(cx)) {
        Ok(poll) => poll.map(Ok),
        Err(payload) => Poll::Ready(Err(payload)),
    })
    .await
}

/// Runs code whose panic has nobody to go to. The panic hook has reported it.
#[inline]
pub(crate) fn contain(run: impl FnOnce()) {
    if let Err(payload) = catch(run) {
        discard(payload);
    }
}

/// The text of a panic that `panic!` started.
pub(crate) fn message(payload: &Payload) -> Option<&str> {
    payload
        .downcast_ref::<&str>()
        .copied()
        .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
}

/// Drops a payload, whose own destructor may panic.
#[cold]
pub(crate) fn discard(mut payload: Payload) {
    while let Err(next) = catch(move || drop(payload)) {
        payload = next;
    }
}

/// A `later` panic displaces a value, but not an earlier panic.
pub(crate) fn unless_panicked<T>(
    outcome: Result<T, Payload>,
    later: Option<Payload>,
) -> Result<T, Payload> {
    match (outcome, later) {
        (outcome, None) => outcome,
        (Ok(_), Some(later)) => Err(later),
        (Err(first), Some(later)) => {
            discard(later);
            Err(first)
        }
    }
}

/// The value, or else the panic goes on.
pub(crate) fn resume<T>(outcome: Result<T, Payload>) -> T {
    outcome.unwrap_or_else(|payload| std::panic::resume_unwind(payload))
}
