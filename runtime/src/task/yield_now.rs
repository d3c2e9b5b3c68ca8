//! Letting other tasks run.

use std::pin::Pin;
use std::task::{Context, Poll};

use crate::executor::TaskId;

/// Goes behind every task that is ready.
///
/// # Cancel safety
///
/// It holds nothing, so dropping it loses nothing.
#[inline]
pub fn yield_now() -> YieldNow {
    YieldNow { yielded: false }
}

/// The future of [`yield_now`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct YieldNow {
    yielded: bool,
}

impl Future for YieldNow {
    type Output = ();

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        if std::mem::replace(&mut self.yielded, true) {
            return Poll::Ready(());
        }
        match TaskId::of(cx.waker()) {
            Some(task) => task.wake(),
            None => cx.waker().wake_by_ref(),
        }
        Poll::Pending
    }
}
