//! The public wheel, which keeps a few timers in one sorted list, and more in a [`Crowd`].

use alloc::boxed::Box;
use core::fmt;

use crate::crowd::Crowd;
use crate::entries::{END, Entries, Home, IntoIter, Key};
use crate::list::List;

/// Up to this many timers, searching a list costs less than allocating and using the levels.
const FEW: usize = 16;

/// A wheel that empties keeps its storage only if that has room for this many timers or fewer.
pub(crate) const KEPT_CAPACITY: usize = 1024;

/// Payloads filed by deadline. See the [crate documentation](crate) for an example.
pub struct TimerWheel<T> {
    entries: Entries<T>,
    /// Every timer, in order, until there is a crowd. Empty after that.
    few: List,
    crowd: Option<Box<Crowd>>,
}

impl<T> TimerWheel<T> {
    /// An empty wheel. It allocates nothing until the first insertion.
    pub const fn new() -> Self {
        Self { entries: Entries::new(), few: List::EMPTY, crowd: None }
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
        match &mut self.crowd {
            Some(crowd) => crowd.next_deadline(&mut self.entries),
            None => self.first_of_few().map(|(deadline, _)| deadline),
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
        let (deadline, index) = match &mut self.crowd {
            Some(crowd) => crowd.first_due(&mut self.entries, now)?,
            None => self.first_of_few().filter(|&(deadline, _)| deadline <= now)?,
        };
        Some((deadline, self.remove(index)?))
    }

    /// Removes every timer, frees the wheel's memory, and returns the payloads in no particular
    /// order. Every key becomes stale.
    pub fn drain(&mut self) -> IntoIter<T> {
        self.few = List::EMPTY;
        self.crowd = None;
        self.entries.take()
    }

    #[inline]
    fn first_of_few(&self) -> Option<(u64, u32)> {
        let head = self.few.head;
        (head != END).then(|| (self.entries[head].deadline, head))
    }

    #[inline]
    fn file(&mut self, index: u32, deadline: u64) {
        if let Some(crowd) = &mut self.crowd {
            return crowd.file(&mut self.entries, index);
        }
        self.entries[index].home = Home::FEW;
        self.few.link_in_order(&mut self.entries, index, deadline);
        if self.len() > FEW {
            self.form_crowd();
        }
    }

    #[cold]
    #[inline(never)]
    fn form_crowd(&mut self) {
        let crowd = self.crowd.insert(Box::new(Crowd::new()));
        let few = core::mem::replace(&mut self.few, List::EMPTY);
        few.scatter(&mut self.entries, |entries, index| crowd.file(entries, index));
    }

    #[inline]
    fn unfile(&mut self, index: u32) {
        match &mut self.crowd {
            Some(crowd) => crowd.unfile(&mut self.entries, index),
            None => self.few.unlink(&mut self.entries, index),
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

    /// Checks every invariant, and that each timer is filed exactly once.
    #[cfg(test)]
    pub(crate) fn check(&self) {
        let few = self.few.check(&self.entries, Home::FEW);
        assert!(few.is_sorted() && few.len() <= FEW);
        let filed = self.crowd.as_ref().map_or(few.len(), |crowd| crowd.check(&self.entries));
        assert_eq!(filed, self.len());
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
