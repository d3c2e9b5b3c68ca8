//! A doubly linked list of timers, threaded through the slab.

use crate::entries::{END, Entries};

#[derive(Clone, Copy)]
pub(crate) struct List {
    pub head: u32,
    pub tail: u32,
}

impl List {
    pub const EMPTY: Self = Self { head: END, tail: END };

    /// Links `index` between two neighbours, either of which may be [`END`].
    #[inline]
    pub fn link<T>(&mut self, entries: &mut Entries<T>, previous: u32, index: u32, next: u32) {
        let entry = &mut entries[index];
        (entry.previous, entry.next) = (previous, next);
        self.point(entries, (previous, index), (index, next));
    }

    /// Links `index` behind the last timer whose deadline is no later, searching from the tail.
    #[inline]
    pub fn link_in_order<T>(&mut self, entries: &mut Entries<T>, index: u32, deadline: u64) {
        let (mut previous, mut next) = (self.tail, END);
        while previous != END && entries[previous].deadline > deadline {
            (previous, next) = (entries[previous].previous, previous);
        }
        self.link(entries, previous, index, next);
    }

    #[inline]
    pub fn unlink<T>(&mut self, entries: &mut Entries<T>, index: u32) {
        let neighbours = (entries[index].previous, entries[index].next);
        self.point(entries, neighbours, neighbours);
    }

    /// Each pair is two timers in list order: sets the forward link of one, the backward of the other.
    #[inline]
    fn point<T>(&mut self, entries: &mut Entries<T>, forward: (u32, u32), backward: (u32, u32)) {
        match forward {
            (END, to) => self.head = to,
            (from, to) => entries[from].next = to,
        }
        match backward {
            (to, END) => self.tail = to,
            (to, from) => entries[from].previous = to,
        }
    }

    /// Hands each timer, head first, to `refile`, which may overwrite its links.
    #[inline]
    pub fn scatter<T>(
        self,
        entries: &mut Entries<T>,
        mut refile: impl FnMut(&mut Entries<T>, u32),
    ) {
        let (mut index, mut scout) = (self.head, self.tail);
        while index != END {
            let next = entries[index].next;
            // Each link of a long list is a wait for memory. A scout that walks from the tail until
            // the two meet waits at the same time, and leaves the second half in the cache.
            let has_met = [END, index, next].contains(&scout);
            scout = if has_met { END } else { core::hint::black_box(entries[scout].previous) };
            refile(entries, index);
            index = next;
        }
    }

    /// Checks the links and that every timer has this home, and returns the deadlines.
    #[cfg(test)]
    pub fn check<T>(&self, entries: &Entries<T>, home: crate::entries::Home) -> Vec<u64> {
        let mut deadlines = Vec::new();
        let (mut previous, mut index) = (END, self.head);
        while index != END {
            let entry = &entries[index];
            assert!(entry.previous == previous && entry.home == home);
            deadlines.push(entry.deadline);
            (previous, index) = (index, entry.next);
        }
        assert_eq!(self.tail, previous);
        deadlines
    }
}
