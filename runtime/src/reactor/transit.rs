//! Keeps the virtual clock from jumping over bytes that are on their way.
//!
//! Even on loopback, TCP holds data back on real timers: for pacing, or for an acknowledgement. A
//! test would look idle meanwhile. So on the virtual clock the reactor counts the bytes between
//! each two of its streams, and waits in real time for an event that is sure to come.

use std::cell::RefCell;
use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use super::readiness::{Direction, Readiness};
use crate::wait::Lock;

/// The count is wrong if a stream was also used behind the runtime's back, so the wait has an end.
const PATIENCE: Duration = Duration::from_secs(1);

/// One direction of a connection: from where, and to where.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Route([(IpAddr, u16); 2]);

impl Route {
    pub(super) fn new(from: SocketAddr, to: SocketAddr) -> Self {
        Self([from, to].map(|address| (address.ip().to_canonical(), address.port())))
    }

    fn reversed(self) -> Self {
        Self([self.0[1], self.0[0]])
    }
}

#[derive(Default)]
struct Flow {
    /// Written and not yet read. It is negative if the writer is outside the test.
    unread: i64,
    is_closed: bool,
    reader: Weak<Lock<Readiness>>,
    writer: Weak<Lock<Readiness>>,
}

impl Flow {
    fn expects_event(&self) -> bool {
        let is_stuck = |end: &Weak<Lock<Readiness>>, direction| {
            end.upgrade().is_some_and(|readiness| readiness.lock().is_shut(direction))
        };
        (self.unread > 0 || self.is_closed) && is_stuck(&self.reader, Direction::Read)
            || self.unread == 0 && is_stuck(&self.writer, Direction::Write)
    }
}

/// Each method takes the route on which the stream in question writes.
#[derive(Default)]
pub(super) struct Transit(RefCell<HashMap<Route, Flow>>);

impl Transit {
    pub(super) fn count(
        &self,
        route: Route,
        stream: &Rc<Lock<Readiness>>,
        direction: Direction,
        bytes: usize,
    ) {
        let mut flows = self.0.borrow_mut();
        match direction {
            Direction::Read => {
                let flow = flows.entry(route.reversed()).or_default();
                flow.unread -= bytes as i64;
                flow.reader = Rc::downgrade(stream);
            }
            Direction::Write => {
                let flow = flows.entry(route).or_default();
                flow.unread += bytes as i64;
                flow.writer = Rc::downgrade(stream);
            }
        }
    }

    /// An end of stream follows what was written.
    pub(super) fn close(&self, route: Route) {
        if let Some(flow) = self.0.borrow_mut().get_mut(&route) {
            flow.is_closed = true;
        }
    }

    /// The stream is gone. What it wrote may still be on its way.
    pub(super) fn forget(&self, route: Route) {
        self.close(route);
        self.0.borrow_mut().remove(&route.reversed());
    }

    /// Calls `turn` with a timeout until no event is outstanding.
    pub(super) fn wait_out(&self, turn: impl Fn(Duration)) {
        let mut give_up_at = None;
        while self.0.borrow().values().any(Flow::expects_event) {
            let give_up_at = give_up_at.get_or_insert_with(|| Instant::now() + PATIENCE);
            match give_up_at.checked_duration_since(Instant::now()) {
                Some(timeout) => turn(timeout),
                None => self.0.borrow_mut().retain(|_, flow| !flow.expects_event()),
            }
        }
    }
}
