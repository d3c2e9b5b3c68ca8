//! Many timers: most in the levels, the rest in the heap, and the merging of the two.

use crate::entries::{Entries, Home};
use crate::heap::Heap;
use crate::levels::{Levels, Order};

pub(crate) struct Crowd {
    levels: Levels,
    /// A timer enters the heap only if that leaves none with the same deadline in the levels.
    /// So when the two tie, the heap's timer is the older.
    heap: Heap,
}

impl Crowd {
    pub fn new() -> Self {
        Self { levels: Levels::new(), heap: Heap::new() }
    }

    #[inline]
    pub fn file<T>(&mut self, entries: &mut Entries<T>, index: u32) {
        if self.levels.admit(entries[index].deadline) {
            self.levels.push(entries, index);
        } else {
            self.heap.push(entries, index);
        }
    }

    #[inline]
    pub fn unfile<T>(&mut self, entries: &mut Entries<T>, index: u32) {
        if entries[index].home == Home::HEAP {
            self.heap.remove(entries, index);
        } else {
            self.levels.remove(entries, index);
        }
    }

    #[inline]
    pub fn next_deadline<T>(&mut self, entries: &mut Entries<T>) -> Option<u64> {
        loop {
            let in_heap = self.heap.first(entries).map(|(deadline, _)| deadline);
            let Some(front) = self.levels.front(entries) else { return in_heap };
            if in_heap.is_some_and(|deadline| deadline <= front.floor) {
                return in_heap;
            }
            if front.order != Order::Unknown {
                return Some(front.floor);
            }
            // Searching the slot would cost its length after every cancellation, and cascading
            // would move the cursor into the future. A timer moves to the heap only once.
            let slot = self.levels.take(front.slot);
            slot.scatter(entries, |entries, index| self.heap.push(entries, index));
        }
    }

    /// The deadline and index of the earliest timer, if that is at or before `now`.
    #[inline]
    pub fn first_due<T>(&mut self, entries: &mut Entries<T>, now: u64) -> Option<(u64, u32)> {
        let in_heap = self.heap.first(entries).filter(|&(deadline, _)| deadline <= now);
        while let Some(front) = self.levels.front(entries)
            && in_heap.map_or(front.floor <= now, |(deadline, _)| front.floor < deadline)
        {
            if front.order == Order::Sorted {
                return Some((front.floor, front.head));
            }
            self.levels.cascade(entries, front.slot);
        }
        in_heap
    }

    /// Checks both parts, and returns the number of timers in them.
    #[cfg(test)]
    pub fn check<T>(&self, entries: &Entries<T>) -> usize {
        self.levels.check(entries) + self.heap.check(entries)
    }
}
