//! Taking connections from a listener, also when descriptors run out.

use std::cell::Cell;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;
use std::{fmt, io};

use super::socket::Socket;
use crate::executor::Site;
use crate::iter::AsyncFallibleIterator;
use crate::reactor::{Direction, Registration};
use crate::sys::net as sys;
use crate::time::{Sleep, sleep};
use crate::wait::Waiter;

/// No event says that a descriptor has become free, so a listener tries again this often.
const PAUSE: Duration = Duration::from_millis(20);

/// A listening socket.
pub(super) struct Acceptor<L> {
    pub(super) socket: Socket<L>,
    ran_short: Cell<bool>,
}

/// Takes one connection from a listener without waiting.
pub(super) trait Take<C> {
    fn take(&self, site: Site) -> io::Result<C>;
}

impl<L: sys::AsSocket> Acceptor<L> {
    pub(super) fn new(listener: L) -> io::Result<Self> {
        Ok(Self { socket: Socket::new(listener)?, ran_short: Cell::new(false) })
    }

    #[track_caller]
    pub(super) fn accept<S, A>(&self) -> Accept<'_, S, A>
    where
        L: Take<(S, A)>,
    {
        let site = Site::caller();
        Accept {
            listener: &self.socket.inner,
            registration: &self.socket.registration,
            ran_short: &self.ran_short,
            pause: None,
            waiter: Waiter::at(site),
            site,
        }
    }
}

/// The future of a listener's `accept`: a stream, and the address of its other end.
///
/// A connection that died before it was accepted is skipped. Running out of descriptors or memory
/// is an error, after which the listener's next `accept` starts with a pause of 20 ms. So a loop
/// that ignores errors does not spin, and resumes as soon as there is room.
///
/// # Cancel safety
///
/// Dropping the future loses no connection.
#[must_use = "futures do nothing unless awaited"]
pub struct Accept<'a, S, A> {
    listener: &'a dyn Take<(S, A)>,
    registration: &'a Registration,
    ran_short: &'a Cell<bool>,
    pause: Option<Sleep>,
    waiter: Waiter,
    site: Site,
}

impl<S, A> Future for Accept<'_, S, A> {
    type Output = io::Result<(S, A)>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let Self { listener, registration, ran_short, pause, waiter, site } = self.get_mut();
        if ran_short.get() {
            ready!(Pin::new(pause.get_or_insert_with(|| sleep(PAUSE))).poll(cx));
            ran_short.set(false);
        }
        *pause = None;
        loop {
            let take = || listener.take(*site);
            let result = ready!(registration.poll_io(Direction::Read, waiter, cx, take));
            if !result.as_ref().is_err_and(sys::is_lost_connection) {
                ran_short.set(result.as_ref().is_err_and(sys::is_shortage));
                return Poll::Ready(result);
            }
        }
    }
}

impl<S, A> Drop for Accept<'_, S, A> {
    fn drop(&mut self) {
        self.registration.cancel(Direction::Read, &mut self.waiter);
    }
}

impl<S, A> fmt::Debug for Accept<'_, S, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Accept").finish_non_exhaustive()
    }
}

/// A listener's connections, as a source that never ends.
///
/// It waits out a shortage of descriptors or memory, which would otherwise stop a server for good.
/// Use `accept` to see those errors.
///
/// # Cancel safety
///
/// Dropping an advancement loses no connection.
#[derive(Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct Incoming<'a, S, A>(pub(super) Accept<'a, S, A>);

impl<S, A> AsyncFallibleIterator for Incoming<'_, S, A> {
    type Item = S;
    type Error = io::Error;

    async fn next(&mut self) -> io::Result<Option<S>> {
        loop {
            match (&mut self.0).await {
                Err(error) if sys::is_shortage(&error) => {}
                result => return result.map(|(stream, _)| Some(stream)),
            }
        }
    }
}
