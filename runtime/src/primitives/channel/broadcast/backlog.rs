//! The values that some subscriber has yet to read.
//!
//! Values are numbered in the order sent. No method copies or drops one, since each runs under the
//! channel's lock: they hand out a [`Held`] for the caller to do that.

use std::collections::VecDeque;
use std::sync::Arc;

/// The most memory that is kept for reuse, in spare cells and again in an empty queue.
const KEPT_BYTES: usize = 64 << 10;

/// Shared, so that a reader can copy the value after releasing the lock. Empty only while spare.
type Cell<T> = Arc<Option<T>>;

/// A value that has left the lock: moved out for its last reader, and lent to the others.
pub(super) enum Held<T> {
    Moved(Option<T>),
    Lent(Cell<T>),
}

impl<T: Clone> Held<T> {
    #[inline(always)]
    pub(super) fn into_value(self) -> T {
        let value = match self {
            Self::Moved(value) => value,
            Self::Lent(cell) => Option::clone(&cell),
        };
        value.expect("only a spare cell is empty")
    }
}

struct Entry<T> {
    cell: Cell<T>,
    /// Never less than that of an older entry, so entries run out from the front.
    unread_by: usize,
}

pub(super) struct Backlog<T> {
    entries: VecDeque<Entry<T>>,
    capacity: usize,
    /// The number of the oldest entry.
    start: u64,
    spare: Vec<Cell<T>>,
}

impl<T> Backlog<T> {
    pub(super) fn new(capacity: usize) -> Self {
        Self { entries: VecDeque::new(), capacity, start: 0, spare: Vec::new() }
    }

    #[inline(always)]
    pub(super) fn start(&self) -> u64 {
        self.start
    }

    /// The number that the next value will have.
    #[inline]
    pub(super) fn end(&self) -> u64 {
        self.start + self.entries.len() as u64
    }

    /// Adds a value for `readers` subscribers, and returns the one that had to make room.
    #[inline]
    pub(super) fn push(&mut self, value: T, readers: usize) -> Option<Held<T>> {
        let evicted = if self.entries.len() == self.capacity { self.pop() } else { None };
        let mut cell = self.spare.pop().unwrap_or_default();
        *Arc::get_mut(&mut cell).expect("a spare cell is never lent") = Some(value);
        self.entries.push_back(Entry { cell, unread_by: readers });
        evicted
    }

    /// Reads the value with this number, which is not below `start`, if it has been sent.
    #[inline(always)]
    pub(super) fn read(&mut self, number: u64) -> Option<Held<T>> {
        let entry = self.entries.get_mut((number - self.start) as usize)?;
        entry.unread_by -= 1;
        if entry.unread_by == 0 { self.pop() } else { Some(Held::Lent(Arc::clone(&entry.cell))) }
    }

    /// Adds a reader of the values from `number` on.
    pub(super) fn add_reader(&mut self, number: u64) {
        self.entries_from(number).for_each(|entry| entry.unread_by += 1);
    }

    /// Removes a reader of the values from `number` on, and returns those that only it had to read.
    pub(super) fn remove_reader(&mut self, number: u64) -> Vec<Held<T>> {
        self.entries_from(number).for_each(|entry| entry.unread_by -= 1);
        let unwanted = self.entries.partition_point(|entry| entry.unread_by == 0);
        (0..unwanted).filter_map(|_| self.pop()).collect()
    }

    fn entries_from(&mut self, number: u64) -> impl Iterator<Item = &mut Entry<T>> {
        self.entries.range_mut(number.saturating_sub(self.start) as usize..)
    }

    fn pop(&mut self) -> Option<Held<T>> {
        let Entry { mut cell, .. } = self.entries.pop_front()?;
        self.start += 1;
        if self.entries.is_empty() && self.entries.capacity() > KEPT_BYTES / size_of::<Entry<T>>() {
            self.entries = VecDeque::new();
        }
        let Some(value) = Arc::get_mut(&mut cell).map(Option::take) else {
            return Some(Held::Lent(cell));
        };
        // A cell has two counts beside its value, and a place in the list.
        if self.spare.len() < KEPT_BYTES / size_of::<([usize; 3], Option<T>)>() {
            self.spare.push(cell);
        }
        Some(Held::Moved(value))
    }
}
