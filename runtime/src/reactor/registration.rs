//! A descriptor's tie to a reactor, and the one loop that turns its system calls into polls.

use std::cell::RefCell;
use std::io::{self, ErrorKind};
use std::rc::Rc;
use std::task::{Context, Poll, ready};

use mio::Token;

use super::Reactor;
use super::readiness::{Direction, READABLE, Readiness, WRITABLE};
#[cfg(feature = "testing")]
use super::transit::{Route, Transit};
use crate::executor::{budget, context};
use crate::sys::net::Handle;
use crate::wait::{Lock, Waiter};

/// It follows its user: whichever runtime polls it is the one that watches the descriptor.
///
/// It must be dropped before the descriptor closes. The kernel watches the open file and not the
/// number, so afterwards a duplicate would keep the watch alive with no way to remove it.
pub(crate) struct Registration {
    readiness: Rc<Lock<Readiness>>,
    handle: Handle,
    home: RefCell<Option<(Rc<Reactor>, Token)>>,
    #[cfg(feature = "testing")]
    route: Option<Route>,
}

impl Registration {
    /// Registers with the running runtime or, outside one, at the first operation.
    pub(crate) fn new(handle: Handle) -> io::Result<Self> {
        let readiness = Rc::new(Lock::biased(Readiness::default()));
        let registration = Self {
            readiness,
            handle,
            home: RefCell::new(None),
            #[cfg(feature = "testing")]
            route: None,
        };
        if context::is_running() {
            registration.settle()?;
        }
        Ok(registration)
    }

    /// Calls `attempt` whenever it may succeed, until it does or truly fails. It spends budget.
    ///
    /// `waiter` stays with this registration and direction. If it is dropped before the
    /// registration, [`cancel`](Self::cancel) it first.
    #[inline]
    pub(crate) fn poll_io<T>(
        &self,
        direction: Direction,
        waiter: &mut Waiter,
        cx: &mut Context<'_>,
        mut attempt: impl FnMut() -> io::Result<T>,
    ) -> Poll<io::Result<T>> {
        if let Err(error) = self.settle() {
            self.cancel(direction, waiter);
            return budget::poll_spend(cx).map(|()| Err(error));
        }
        loop {
            ready!(self.poll_gate(direction, waiter, cx));
            match self.handle.attempt(&mut attempt) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.await_event(direction),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => return Poll::Ready(result),
            }
        }
    }

    #[inline]
    fn poll_gate(
        &self,
        direction: Direction,
        waiter: &mut Waiter,
        cx: &mut Context<'_>,
    ) -> Poll<()> {
        match direction {
            Direction::Read => waiter.poll(&self.readiness, &mut { READABLE }, cx),
            Direction::Write => waiter.poll(&self.readiness, &mut { WRITABLE }, cx),
        }
    }

    pub(crate) fn cancel(&self, direction: Direction, waiter: &mut Waiter) {
        match direction {
            Direction::Read => waiter.cancel(&self.readiness, &mut { READABLE }),
            Direction::Write => waiter.cancel(&self.readiness, &mut { WRITABLE }),
        }
    }

    /// Makes the next attempt wait for an event.
    #[inline]
    pub(crate) fn await_event(&self, direction: Direction) {
        self.readiness.lock().shut(direction);
    }

    /// Takes a read that did not fill its buffer as proof that nothing is left, which saves the
    /// system call that would say so.
    #[inline]
    pub(crate) fn note_short_read(&self) {
        self.readiness.lock().note_short_read();
    }

    /// Makes sure that the running runtime watches the descriptor.
    #[inline]
    fn settle(&self) -> io::Result<()> {
        context::with(|scheduler| {
            let scheduler = scheduler.ok_or_else(no_runtime)?;
            let reactor = scheduler.reactor()?;
            scheduler.pacer.watch();
            let at_home =
                matches!(&*self.home.borrow(), Some((home, _)) if Rc::ptr_eq(home, reactor));
            if at_home { Ok(()) } else { self.move_to(reactor) }
        })
    }

    #[cold]
    fn move_to(&self, reactor: &Rc<Reactor>) -> io::Result<()> {
        if self.leave() {
            // Tasks of the old runtime that still wait will claim it back when they next run.
            self.readiness.update(Readiness::open_both);
        }
        let token = reactor.sources.insert(Rc::clone(&self.readiness))?;
        (self.handle.register(reactor.poll.borrow().registry(), token))
            .inspect_err(|_| reactor.sources.remove(token))?;
        self.home.replace(Some((Rc::clone(reactor), token)));
        Ok(())
    }

    /// Leaves its reactor, and says whether it had one.
    fn leave(&self) -> bool {
        #[cfg(feature = "testing")]
        self.with_transit(Transit::forget);
        let Some((reactor, token)) = self.home.take() else { return false };
        // If this fails, the token's generation keeps later events harmless.
        _ = self.handle.deregister(reactor.poll.borrow().registry());
        reactor.sources.remove(token);
        true
    }
}

/// What a TCP stream tells the reactor, so that a virtual clock waits for its bytes.
#[cfg(feature = "testing")]
impl Registration {
    pub(crate) fn track(&mut self, stream: &std::net::TcpStream) {
        let ends = stream.local_addr().ok().zip(stream.peer_addr().ok());
        self.route = ends.map(|(local, peer)| Route::new(local, peer));
    }

    /// Notes an attempt to read or write, also one that moved nothing.
    pub(crate) fn count(&self, direction: Direction, bytes: usize) {
        if crate::clock::is_virtual() {
            self.with_transit(|transit, route| {
                transit.count(route, &self.readiness, direction, bytes)
            });
        }
    }

    pub(crate) fn note_closed(&self) {
        self.with_transit(Transit::close);
    }

    fn with_transit(&self, note: impl FnOnce(&Transit, Route)) {
        if let (Some(route), Some((reactor, _))) = (self.route, &*self.home.borrow()) {
            note(&reactor.transit, route);
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.leave();
    }
}

#[cold]
fn no_runtime() -> io::Error {
    io::Error::other("this I/O needs a running chaski runtime: use it inside `chaski::block_on`")
}
