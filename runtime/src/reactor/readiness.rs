//! What is known about one descriptor, and who waits to learn more.
//!
//! ```text
//!            +--- an attempt would block ---+
//!            |                              v
//! start --> open                          shut
//!            ^                              |
//!            +--- an event, or a new reactor+
//! ```
//!
//! Events are edge-triggered, so a gate shuts only on proof that the descriptor is drained. An open
//! gate is a guess, and a wrong one costs a system call.

use mio::event::Event;

use crate::wait::{Operation, Turn, WaitQueue, Wakes};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Direction {
    Read,
    Write,
}

#[derive(Default)]
pub(super) struct Readiness {
    gates: [Gate; 2],
    /// An end of stream, an error or urgent data was reported. A read stops short of each, and no
    /// second event follows.
    has_boundary: bool,
}

#[derive(Default)]
struct Gate {
    is_shut: bool,
    waiting: WaitQueue,
}

impl Readiness {
    #[inline]
    pub(super) fn apply(&mut self, event: &Event, wakes: &mut Wakes) {
        // A pipe whose other end has closed reports only that, and neither readable nor writable.
        let boundary = event.is_read_closed() || event.is_error() || event.is_priority();
        self.has_boundary |= boundary;
        if event.is_readable() || boundary {
            self.open(Direction::Read, wakes);
        }
        if event.is_writable() || event.is_write_closed() || event.is_error() {
            self.open(Direction::Write, wakes);
        }
    }

    /// Has every waiter try again, and so register with whichever runtime then polls it.
    pub(super) fn open_both(&mut self, wakes: &mut Wakes) {
        self.open(Direction::Read, wakes);
        self.open(Direction::Write, wakes);
    }

    #[inline]
    fn open(&mut self, direction: Direction, wakes: &mut Wakes) {
        let gate = &mut self.gates[direction as usize];
        gate.is_shut = false;
        gate.waiting.release_all(wakes);
    }

    #[inline]
    pub(super) fn shut(&mut self, direction: Direction) {
        self.gates[direction as usize].is_shut = true;
    }

    #[cfg(feature = "testing")]
    pub(super) fn is_shut(&self, direction: Direction) -> bool {
        self.gates[direction as usize].is_shut
    }

    #[inline]
    pub(super) fn note_short_read(&mut self) {
        if !self.has_boundary {
            self.shut(Direction::Read);
        }
    }
}

/// Waits for the gate whose [`Direction`] has the number `GATE`.
pub(super) struct Pass<const GATE: usize>;

pub(super) const READABLE: Pass<{ Direction::Read as usize }> = Pass;
pub(super) const WRITABLE: Pass<{ Direction::Write as usize }> = Pass;

impl<const GATE: usize> Operation for Pass<GATE> {
    type State = Readiness;
    type Output = ();

    const WAITS_FOR: &'static str = ["a socket to be readable", "a socket to be writable"][GATE];

    #[inline]
    fn queue(state: &mut Readiness) -> &mut WaitQueue {
        &mut state.gates[GATE].waiting
    }

    #[inline]
    fn attempt(&mut self, state: &mut Readiness, _: Turn, _: &mut Wakes) -> Option<()> {
        (!state.gates[GATE].is_shut).then_some(())
    }
}
