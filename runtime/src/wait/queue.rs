//! A first-in, first-out queue of waiters, any of which can leave in constant time.
//!
//! ```text
//! push --> waiting --choose_first--> chosen ---+
//!             |    --release_all---> released -+--> remove
//!             +--------------------------------+
//! ```
//!
//! A waiter that has been woken is unlinked but keeps its node until its future collects it.

use std::num::NonZeroU32;

use smallvec::SmallVec;

use super::Wakes;
use crate::executor::{Note, Wakeup};

const NONE: u32 = u32::MAX;
/// A queue that grew past this many nodes gives them back when the last waiter has gone.
const KEPT_NODES: usize = 1024;

/// Why an operation is being attempted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Turn {
    /// It has not been woken.
    Arriving,
    /// It alone was woken, and holds a grant: it must use that or pass it on.
    Chosen,
    /// It was woken along with every other waiter, and holds nothing.
    Released,
}

/// A waiter's claim to its node: one more than its index.
#[derive(Debug)]
pub(super) struct Ticket(NonZeroU32);

impl Ticket {
    #[inline(always)]
    fn index(&self) -> u32 {
        self.0.get() - 1
    }
}

struct Node {
    /// Present exactly while the node is linked.
    wakeup: Option<Wakeup>,
    previous: u32,
    /// Also links the free list.
    next: u32,
    wants: u32,
    turn: Turn,
    note: Note,
}

pub(crate) struct WaitQueue {
    nodes: SmallVec<[Node; 1]>,
    ends: Ends,
    free: u32,
    tickets: u32,
}

/// Apart from the nodes, so that an operation asks only once whether those are inline.
struct Ends {
    first: u32,
    last: u32,
}

impl Ends {
    /// Links two nodes, of which either can be `NONE`.
    #[inline(always)]
    fn join(&mut self, nodes: &mut [Node], previous: u32, next: u32) {
        *nodes.get_mut(previous as usize).map_or(&mut self.first, |node| &mut node.next) = next;
        *nodes.get_mut(next as usize).map_or(&mut self.last, |node| &mut node.previous) = previous;
    }
}

impl Default for WaitQueue {
    #[inline]
    fn default() -> Self {
        let ends = Ends { first: NONE, last: NONE };
        Self { nodes: SmallVec::new(), ends, free: NONE, tickets: 0 }
    }
}

impl WaitQueue {
    /// Whether nobody is waiting to be woken.
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.ends.first == NONE
    }

    /// How much the longest waiter asked for.
    #[inline]
    pub(crate) fn first_wants(&self) -> Option<u32> {
        self.nodes.get(self.ends.first as usize).map(|node| node.wants)
    }

    /// Wakes the longest waiter with a grant, and says whether there was one.
    #[inline]
    pub(crate) fn choose_first(&mut self, wakes: &mut Wakes) -> bool {
        let found = !self.is_empty();
        if found {
            self.wake_first(Turn::Chosen, wakes);
        }
        found
    }

    /// Wakes every waiter, in order, without a grant.
    #[inline]
    pub(crate) fn release_all(&mut self, wakes: &mut Wakes) {
        while !self.is_empty() {
            self.wake_first(Turn::Released, wakes);
        }
    }

    #[inline]
    fn wake_first(&mut self, turn: Turn, wakes: &mut Wakes) {
        let nodes = &mut *self.nodes;
        let node = &mut nodes[self.ends.first as usize];
        node.turn = turn;
        if turn == Turn::Chosen {
            node.note.granted();
        }
        let (wakeup, next) = (node.wakeup.take(), node.next);
        self.ends.join(nodes, NONE, next);
        if let Some(wakeup) = wakeup {
            wakes.wake(wakeup);
        }
    }

    /// Queues a waiter: last, or first if it was chosen before and someone else took its prize.
    #[inline(always)]
    pub(super) fn push(&mut self, wakeup: Wakeup, wants: u32, turn: Turn) -> Ticket {
        if self.free == NONE {
            self.grow();
        }
        let (index, nodes, ends) = (self.free, &mut *self.nodes, &mut self.ends);
        let (previous, next) =
            if turn == Turn::Chosen { (NONE, ends.first) } else { (ends.last, NONE) };
        let node = &mut nodes[index as usize];
        self.free = node.next;
        self.tickets += 1;
        // A free node has no waker to drop.
        std::mem::forget(node.wakeup.replace(wakeup));
        (node.wants, node.turn) = (wants, Turn::Arriving);
        ends.join(nodes, previous, index);
        ends.join(nodes, index, next);
        Ticket(NonZeroU32::MIN.saturating_add(index))
    }

    #[cold]
    fn grow(&mut self) {
        assert!(self.tickets < NONE, "more than {NONE} futures wait on one primitive");
        self.free = self.tickets;
        let (turn, note) = (Turn::Arriving, Note::default());
        self.nodes.push(Node { wakeup: None, previous: NONE, next: NONE, wants: 0, turn, note });
    }

    /// Where the waiter's waker is kept, unless it has been woken.
    #[inline]
    pub(super) fn still_waiting(&mut self, ticket: &Ticket) -> Option<&mut Wakeup> {
        self.nodes[ticket.index() as usize].wakeup.as_mut()
    }

    /// Keeps what a test's reports say of the waiter, until it is removed.
    #[inline(always)]
    pub(super) fn annotate(&mut self, ticket: &Ticket, note: Note) {
        if cfg!(feature = "testing") {
            self.nodes[ticket.index() as usize].note = note;
        }
    }

    /// Takes a waiter out, and says whether and how it had been woken.
    #[inline(always)]
    pub(super) fn remove(&mut self, ticket: Ticket, wakes: &mut Wakes) -> Turn {
        let (index, nodes) = (ticket.index(), &mut *self.nodes);
        let node = &mut nodes[index as usize];
        let (turn, previous) = (node.turn, node.previous);
        let next = std::mem::replace(&mut node.next, self.free);
        self.free = index;
        node.note = Note::default();
        if let Some(wakeup) = node.wakeup.take() {
            self.ends.join(nodes, previous, next);
            wakes.discard(wakeup);
        }
        self.tickets -= 1;
        if self.tickets == 0 && nodes.len() > KEPT_NODES {
            self.shrink();
        }
        turn
    }

    #[cold]
    fn shrink(&mut self) {
        *self = Self::default();
    }
}
