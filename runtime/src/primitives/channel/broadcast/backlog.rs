//! The values that some subscriber has yet to read.
//!
//! Values are numbered in the order sent. No method copies or drops one, since each runs under the
//! channel's lock: they hand out a [`Held`] for the caller to do that.

use std::collections::VecDeque;
use std::sync::Arc;

/// The most memory that is kept for reuse, in spare cells and again in an empty queue.
const KEPT_BYTES: usize = 64 << 10;

/// Shared, so that a reader can copy the value after releasing the lock. Empty only while spare.
pub(super) type Cell<T> = Arc<Option<T>>;

/// A value that has left the lock: moved out for its last reader, and lent to the others.
pub(super) enum Held<T> {
    Moved(Option<T>),
    /// With the value's number, under which it can be given back.
    Lent(u64, Cell<T>),
}

struct Entry<T> {
    cell: Cell<T>,
    /// A second reference that readers borrow in turn, which spares each two atomic operations.
    to_lend: Option<Cell<T>>,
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
        self.entries.push_back(Entry { cell, to_lend: None, unread_by: readers });
        evicted
    }

    /// Reads the value with this number, which is not below `start`, if it has been sent.
    #[inline(always)]
    pub(super) fn read(&mut self, number: u64) -> Option<Held<T>> {
        let entry = self.entries.get_mut((number - self.start) as usize)?;
        entry.unread_by -= 1;
        if entry.unread_by == 0 {
            return self.pop();
        }
        Some(Held::Lent(number, entry.to_lend.take().unwrap_or_else(|| Arc::clone(&entry.cell))))
    }

    /// Keeps a lent cell for the next reader, and returns whatever it has no use for.
    #[inline(always)]
    pub(super) fn give_back(&mut self, number: u64, cell: Cell<T>) -> Option<Cell<T>> {
        match number.checked_sub(self.start).and_then(|index| self.entries.get_mut(index as usize))
        {
            Some(entry) => entry.to_lend.replace(cell),
            None => Some(cell),
        }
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
        let Entry { mut cell, to_lend, .. } = self.entries.pop_front()?;
        // Never the last reference, so it drops no value.
        drop(to_lend);
        self.start += 1;
        if self.entries.is_empty() && self.entries.capacity() > KEPT_BYTES / size_of::<Entry<T>>() {
            self.entries = VecDeque::new();
        }
        let Some(value) = Arc::get_mut(&mut cell).map(Option::take) else {
            return Some(Held::Lent(self.start - 1, cell));
        };
        // A cell has two counts beside its value, and a place in the list.
        if self.spare.len() < KEPT_BYTES / size_of::<([usize; 3], Option<T>)>() {
            self.spare.push(cell);
        }
        Some(Held::Moved(value))
    }
}
