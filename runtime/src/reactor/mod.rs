//! Where an idle runtime waits: for I/O, for a deadline, or for another thread's bell.

use std::cell::RefCell;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use mio::{Events, Poll, Token};

use crate::clock::{self, ORIGIN, Tick};
use crate::executor::inbox::Bell;
use crate::sys::Alarm;

const BELL: Token = Token(usize::MAX);
const ALARM: Token = Token(usize::MAX - 1);
const EVENTS_PER_TURN: usize = 1024;

pub(crate) struct Reactor {
    poller: RefCell<Poller>,
    bell: Arc<mio::Waker>,
}

struct Poller {
    poll: Poll,
    events: Events,
    alarm: Alarm,
}

impl Reactor {
    pub(crate) fn new() -> io::Result<Self> {
        let poll = Poll::new()?;
        let bell = Arc::new(mio::Waker::new(poll.registry(), BELL)?);
        let alarm = Alarm::new(poll.registry(), ALARM)?;
        Ok(Self {
            poller: RefCell::new(Poller {
                poll,
                events: Events::with_capacity(EVENTS_PER_TURN),
                alarm,
            }),
            bell,
        })
    }

    pub(crate) fn bell(&self) -> Arc<dyn Bell> {
        self.bell.clone()
    }

    pub(crate) fn has_sources(&self) -> bool {
        false
    }

    /// Takes the events that are ready, without waiting.
    pub(crate) fn poll(&self) {
        self.turn(Some(Duration::ZERO));
    }

    /// Waits for an event, the bell, or `deadline` on the real clock. It may return sooner.
    pub(crate) fn wait(&self, deadline: Option<Tick>) {
        let Some(deadline) = deadline else { return self.turn(None) };
        let now = clock::real_now();
        if deadline <= now {
            return self.poll();
        }
        let timeout = self.poller.borrow_mut().alarm.set(now - ORIGIN, deadline - ORIGIN);
        self.turn(timeout.unwrap_or_else(|error| panic!("chaski cannot set its timer: {error}")));
    }

    fn turn(&self, timeout: Option<Duration>) {
        let Poller { poll, events, .. } = &mut *self.poller.borrow_mut();
        match poll.poll(events, timeout) {
            Err(error) if error.kind() != io::ErrorKind::Interrupted => {
                panic!("chaski cannot wait for events: {error}")
            }
            _ => {}
        }
    }
}

impl Bell for mio::Waker {
    fn ring(&self) {
        self.wake().unwrap_or_else(|error| panic!("chaski cannot wake a parked runtime: {error}"));
    }
}
