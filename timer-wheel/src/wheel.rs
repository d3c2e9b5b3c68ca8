//! The public wheel, which files each timer in the levels or the heap and merges the two.

use alloc::boxed::Box;
use core::fmt;

use crate::entries::{END, Entries, Home, IntoIter, Key};
use crate::heap::Heap;
use crate::levels::{Levels, Order};

/// This many timers fit in the heap before the levels are worth allocating.
const FEW: usize = 16;

/// A wheel that empties keeps its storage only if that has room for this many timers or fewer.
pub(crate) const KEPT_CAPACITY: usize = 1024;

/// Payloads filed by deadline. See the [crate documentation](crate) for an example.
pub struct TimerWheel<T> {
    entries: Entries<T>,
    /// A timer enters the heap only if that leaves none with the same deadline in the levels.
    /// So when the two tie, the heap's timer is the older.
    heap: Heap,
    levels: Option<Box<Levels>>,
}

impl<T> TimerWheel<T> {
    /// An empty wheel. It allocates nothing until the first insertion.
    pub const fn new() -> Self {
        Self { entries: Entries::new(), heap: Heap::new(), levels: None }
    }

    /// The number of timers.
    pub const fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no timers.
    pub const fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a timer. Its deadline may be in the past.
    ///
    /// # Panics
    ///
    /// If the wheel already holds `u32::MAX` timers.
    #[inline]
    pub fn insert(&mut self, deadline: u64, payload: T) -> Key {
        let key = self.entries.insert(deadline, payload);
        self.file(key.index, deadline);
        key
    }

    /// Removes a timer and returns its payload, or `None` if the key is stale.
    #[inline]
    pub fn cancel(&mut self, key: Key) -> Option<T> {
        self.entries.get(key)?;
        self.remove(key.index)
    }

    /// Gives a timer a new deadline, behind any others with that deadline. Its key stays valid.
    ///
    /// Returns false, and does nothing, if the key is stale.
    #[inline]
    pub fn reset(&mut self, key: Key, deadline: u64) -> bool {
        if self.entries.get(key).is_none() {
            return false;
        }
        self.unfile(key.index);
        self.entries[key.index].deadline = deadline;
        self.file(key.index, deadline);
        true
    }

    /// A timer's deadline, or `None` if the key is stale.
    #[inline]
    pub fn deadline(&self, key: Key) -> Option<u64> {
        Some(self.entries.get(key)?.deadline)
    }

    /// A timer's payload, or `None` if the key is stale.
    #[inline]
    pub fn get(&self, key: Key) -> Option<&T> {
        self.entries.get(key)?.payload.as_ref()
    }

    /// A timer's payload, to change, or `None` if the key is stale.
    #[inline]
    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        self.entries.get(key)?;
        self.entries[key.index].payload.as_mut()
    }

    /// The earliest deadline, exactly, or `None` if the wheel is empty.
    ///
    /// It takes `&mut self` because it keeps any sorting that it has to do.
    #[inline]
    pub fn next_deadline(&mut self) -> Option<u64> {
        loop {
            let in_heap = self.heap.first(&self.entries).map(|(deadline, _)| deadline);
            let Some(levels) = &mut self.levels else { return in_heap };
            let Some(front) = levels.front(&self.entries) else { return in_heap };
            if in_heap.is_some_and(|deadline| deadline <= front.floor) {
                return in_heap;
            }
            if front.order != Order::Unknown {
                return Some(front.floor);
            }
            // Searching the slot would cost its length after every cancellation, and cascading
            // would move the cursor into the future. A timer moves to the heap only once.
            let head = levels.take(front.slot);
            self.move_to_heap(head);
        }
    }

    /// Removes the earliest timer if its deadline is at or before `now`, and returns that deadline
    /// and the payload. Equal deadlines come out in the order they were inserted or reset.
    ///
    /// ```
    /// let mut wheel = chaski_timer_wheel::TimerWheel::new();
    /// wheel.insert(10, "tick");
    /// let mut fired = Vec::new();
    /// while let Some((deadline, payload)) = wheel.pop_due(35) {
    ///     fired.push(deadline);
    ///     wheel.insert(deadline + 10, payload);
    /// }
    /// assert_eq!(fired, [10, 20, 30]);
    /// ```
    #[inline]
    pub fn pop_due(&mut self, now: u64) -> Option<(u64, T)> {
        let mut due = self.heap.first(&self.entries).filter(|&(deadline, _)| deadline <= now);
        while let Some(levels) = &mut self.levels
            && let Some(front) = levels.front(&self.entries)
            && due.map_or(front.floor <= now, |(deadline, _)| front.floor < deadline)
        {
            if front.order == Order::Sorted {
                due = Some((front.floor, front.head));
                break;
            }
            levels.cascade(&mut self.entries, &front);
        }
        let (deadline, index) = due?;
        Some((deadline, self.remove(index)?))
    }

    /// Removes every timer, frees the wheel's memory, and returns the payloads in no particular
    /// order. Every key becomes stale.
    pub fn drain(&mut self) -> IntoIter<T> {
        self.heap = Heap::new();
        self.levels = None;
        self.entries.take()
    }

    #[inline]
    fn file(&mut self, index: u32, deadline: u64) {
        if let Some(levels) = &mut self.levels
            && levels.admit(deadline)
        {
            levels.push(&mut self.entries, index);
        } else {
            self.file_outside_levels(index);
        }
    }

    #[inline(never)]
    fn file_outside_levels(&mut self, index: u32) {
        if self.levels.is_none() && self.heap.len() >= FEW {
            self.levels.insert(Box::new(Levels::new())).push(&mut self.entries, index);
        } else {
            self.heap.push(&mut self.entries, index);
        }
    }

    #[inline]
    fn unfile(&mut self, index: u32) {
        match &mut self.levels {
            Some(levels) if self.entries[index].home != Home::HEAP => {
                levels.remove(&mut self.entries, index);
            }
            _ => self.heap.remove(&mut self.entries, index),
        }
    }

    #[inline]
    fn remove(&mut self, index: u32) -> Option<T> {
        self.unfile(index);
        let payload = self.entries.remove(index);
        if self.is_empty() && self.entries.capacity() > KEPT_CAPACITY {
            self.release_memory();
        }
        payload
    }

    #[cold]
    fn release_memory(&mut self) {
        drop(self.drain());
    }

    #[cold]
    fn move_to_heap(&mut self, mut index: u32) {
        while index != END {
            let next = self.entries[index].next;
            self.heap.push(&mut self.entries, index);
            index = next;
        }
    }

    /// Checks every invariant, and that each timer is filed exactly once.
    #[cfg(test)]
    pub(crate) fn check(&self) {
        let in_levels = self.levels.as_ref().map_or(0, |levels| levels.check(&self.entries));
        assert_eq!(in_levels + self.heap.check(&self.entries), self.len());
        assert_eq!(self.entries.check(), self.len());
        assert!(!self.is_empty() || self.entries.capacity() <= KEPT_CAPACITY);
    }
}

impl<T> Default for TimerWheel<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> IntoIterator for TimerWheel<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    fn into_iter(mut self) -> IntoIter<T> {
        self.drain()
    }
}

impl<T> fmt::Debug for TimerWheel<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("TimerWheel").field("len", &self.len()).finish_non_exhaustive()
    }
}
