//! Polls a scope's body and children, each only when it has been woken.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};

use slab::Slab;

use super::{Child, Scope, Stop};
use crate::cancel::Run;
use crate::executor::{Children, budget};

/// The body has the first waker, and the child with key `n` has waker `n + 1`.
const BODY: usize = 0;

struct Driver<'a, 'env, E, Mode> {
    scope: &'a Scope<'env, E, Mode>,
    children: Slab<Child<'env>>,
    wakers: Children,
}

/// Runs until the body ends or is cancelled, and then drops the children.
pub(super) async fn drive<E, Mode, T>(
    scope: &Scope<'_, E, Mode>,
    body: impl Future<Output = T>,
) -> Run<T> {
    let mut driver = Driver { scope, children: Slab::new(), wakers: Children::new() };
    driver.wake(BODY);
    let mut body = pin!(body);
    poll_fn(|cx| driver.poll(body.as_mut(), cx)).await
}

impl<E, Mode> Driver<'_, '_, E, Mode> {
    fn poll<T>(
        &mut self,
        mut body: Pin<&mut impl Future<Output = T>>,
        cx: &mut Context<'_>,
    ) -> Poll<Run<T>> {
        ready!(budget::poll_available(cx));
        self.wakers.register(cx.waker());
        // Whatever is woken meanwhile wakes the task again, and waits for its next poll.
        for _ in 0..self.wakers.woken_len() {
            let Some(woken) = self.wakers.pop_woken() else { break };
            let cx = &mut Context::from_waker(self.wakers.waker(woken));
            if woken != BODY {
                if let Some(child) = self.children.get_mut(woken - 1)
                    && budget::fresh(|| child.as_mut().poll(cx)).is_ready()
                {
                    drop(self.children.remove(woken - 1));
                }
                continue;
            }
            let ended = match budget::fresh(|| body.as_mut().poll(cx)) {
                Poll::Ready(output) => Run::Completed(output),
                Poll::Pending if self.scope.stop.get() == Stop::ChildrenAndBody => Run::Cancelled,
                Poll::Pending => {
                    self.obey_the_body();
                    continue;
                }
            };
            budget::spend();
            return Poll::Ready(ended);
        }
        Poll::Pending
    }

    /// Takes in the children that the body has started, or drops them all if it has cancelled them.
    fn obey_the_body(&mut self) {
        let starting = self.scope.starting.take();
        if self.scope.stop.get() != Stop::Nothing {
            return self.children.clear();
        }
        for child in starting {
            let key = self.children.insert(child);
            self.wake(key + 1);
        }
    }

    fn wake(&mut self, index: usize) {
        if index == self.wakers.len() {
            self.wakers.add();
        }
        self.wakers.wake(index);
    }
}

impl<E, Mode> Drop for Driver<'_, '_, E, Mode> {
    /// Children that were never polled may have work on other threads, which the scope must wait for.
    fn drop(&mut self) {
        self.children.clear();
        drop(self.scope.starting.take());
    }
}
