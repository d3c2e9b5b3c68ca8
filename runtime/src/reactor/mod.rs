//! Where an idle runtime waits: for I/O, for a deadline, or for another thread's bell.

#[cfg(feature = "net")]
mod readiness;
#[cfg(feature = "net")]
mod registration;
#[cfg(feature = "net")]
mod sources;
#[cfg(all(feature = "net", feature = "testing"))]
mod transit;

use std::cell::RefCell;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use mio::{Events, Poll, Token};

#[cfg(feature = "net")]
pub(crate) use self::{readiness::Direction, registration::Registration};
use crate::clock::{self, ORIGIN, Tick};
use crate::executor::inbox::Bell;
use crate::sys::Alarm;

const BELL: Token = Token(usize::MAX);
const ALARM: Token = Token(usize::MAX - 1);
const EVENTS_PER_TURN: usize = 1024;

pub(crate) struct Reactor {
    /// Not borrowed while wakers run, which may close a socket.
    poll: RefCell<Poll>,
    events: RefCell<Events>,
    alarm: RefCell<Alarm>,
    bell: Arc<mio::Waker>,
    #[cfg(feature = "net")]
    sources: sources::Sources,
    #[cfg(all(feature = "net", feature = "testing"))]
    transit: transit::Transit,
}

impl Reactor {
    pub(crate) fn new() -> io::Result<Self> {
        let poll = Poll::new()?;
        let bell = Arc::new(mio::Waker::new(poll.registry(), BELL)?);
        let alarm = Alarm::new(poll.registry(), ALARM)?;
        Ok(Self {
            poll: RefCell::new(poll),
            events: RefCell::new(Events::with_capacity(EVENTS_PER_TURN)),
            alarm: RefCell::new(alarm),
            bell,
            #[cfg(feature = "net")]
            sources: sources::Sources::default(),
            #[cfg(all(feature = "net", feature = "testing"))]
            transit: transit::Transit::default(),
        })
    }

    pub(crate) fn bell(&self) -> Arc<dyn Bell> {
        self.bell.clone()
    }

    /// Whether any socket is registered.
    pub(crate) fn has_sources(&self) -> bool {
        #[cfg(feature = "net")]
        return !self.sources.is_empty();
        #[cfg(not(feature = "net"))]
        false
    }

    /// No more events will come. Wakes whoever waits for one, to try again in another runtime.
    pub(crate) fn retire(&self) {
        #[cfg(feature = "net")]
        self.sources.wake_all();
    }

    /// Takes the events that are ready, without waiting. On the virtual clock, that includes
    /// those for bytes that one of its streams has sent to another.
    pub(crate) fn poll(&self) {
        self.turn(Some(Duration::ZERO));
        #[cfg(all(feature = "net", feature = "testing"))]
        self.transit.wait_out(|timeout| self.turn(Some(timeout)));
    }

    /// Waits for an event, the bell, or `deadline` on the real clock. It may return sooner.
    pub(crate) fn wait(&self, deadline: Option<Tick>) {
        let Some(deadline) = deadline else { return self.turn(None) };
        let now = clock::real_now();
        if deadline <= now {
            return self.poll();
        }
        let timeout = self.alarm.borrow_mut().set(now - ORIGIN, deadline - ORIGIN);
        self.turn(timeout.unwrap_or_else(|error| panic!("chaski cannot set its timer: {error}")));
    }

    fn turn(&self, timeout: Option<Duration>) {
        let mut events = self.events.borrow_mut();
        // A signal ends the wait early with no events, and the caller waits again.
        if let Err(error) = self.poll.borrow_mut().poll(&mut events, timeout)
            && error.kind() != io::ErrorKind::Interrupted
        {
            panic!("chaski cannot wait for events: {error}");
        }
        #[cfg(feature = "net")]
        events.iter().for_each(|event| self.sources.deliver(event));
    }
}

impl Bell for mio::Waker {
    fn ring(&self) {
        self.wake().unwrap_or_else(|error| panic!("chaski cannot wake a parked runtime: {error}"));
    }
}
