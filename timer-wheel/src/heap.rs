//! A binary heap for the timers that the levels cannot serve: those before the cursor, and those
//! that must be put in order ahead of their time.

use alloc::collections::BinaryHeap;
use core::cmp::Reverse;

use crate::entries::{Entries, Home};

/// How far stale records may outnumber live ones before they are swept out.
const STALE_ALLOWANCE: usize = 8;

/// Removing a timer leaves its record behind, stale, which keeps removal O(1).
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Record {
    deadline: u64,
    /// Orders equal deadlines. The entry holds a copy for as long as this record is live.
    ticket: u64,
    index: u32,
}

impl Record {
    #[inline]
    fn is_live<T>(&self, entries: &Entries<T>) -> bool {
        let entry = &entries[self.index];
        entry.home == Home::HEAP && (entry.previous, entry.next) == halves(self.ticket)
    }
}

#[inline]
fn halves(ticket: u64) -> (u32, u32) {
    (ticket as u32, (ticket >> 32) as u32)
}

pub(crate) struct Heap {
    records: BinaryHeap<Reverse<Record>>,
    live: usize,
    next_ticket: u64,
}

impl Heap {
    pub const fn new() -> Self {
        Self { records: BinaryHeap::new(), live: 0, next_ticket: 0 }
    }

    #[cold]
    pub fn push<T>(&mut self, entries: &mut Entries<T>, index: u32) {
        if self.records.len() > 2 * self.live + STALE_ALLOWANCE {
            self.records.retain(|Reverse(record)| record.is_live(entries));
        }
        let (entry, ticket) = (&mut entries[index], self.next_ticket);
        entry.home = Home::HEAP;
        (entry.previous, entry.next) = halves(ticket);
        self.records.push(Reverse(Record { deadline: entry.deadline, ticket, index }));
        self.next_ticket += 1;
        self.live += 1;
    }

    #[inline]
    pub fn remove<T>(&mut self, entries: &mut Entries<T>, index: u32) {
        entries[index].home = Home::NONE;
        self.live -= 1;
        if self.live == 0 {
            self.records.clear();
        }
    }

    /// The deadline and index of the earliest timer.
    #[inline]
    pub fn first<T>(&mut self, entries: &Entries<T>) -> Option<(u64, u32)> {
        loop {
            let Reverse(record) = self.records.peek()?;
            if record.is_live(entries) {
                return Some((record.deadline, record.index));
            }
            self.records.pop();
        }
    }

    /// Checks the records against the entries, and returns the number of timers here.
    #[cfg(test)]
    pub fn check<T>(&self, entries: &Entries<T>) -> usize {
        let live = || self.records.iter().filter(|Reverse(record)| record.is_live(entries));
        assert!(live().all(|Reverse(record)| record.deadline == entries[record.index].deadline));
        assert_eq!(live().count(), self.live);
        assert!(self.records.len() <= 2 * entries.capacity() + STALE_ALLOWANCE + 1);
        self.live
    }
}
