//! The slab that holds every timer, and the keys into it.

use alloc::vec::{self, Vec};
use core::iter::FusedIterator;
use core::num::NonZeroU32;
use core::ops::{Index, IndexMut};

/// The index that ends a list.
pub(crate) const END: u32 = u32::MAX;

/// Names one timer of the wheel that returned it, until that timer fires or is cancelled.
///
/// After that the key is stale, and methods given it do nothing. Generations have 32 bits, so a
/// stale key can match again only a multiple of 2³² − 1 insertions later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub(crate) index: u32,
    generation: NonZeroU32,
}

/// Where a timer is filed: the number of a slot, or one of the constants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Home(pub u16);

impl Home {
    pub const NONE: Self = Self(u16::MAX);
    pub const HEAP: Self = Self(u16::MAX - 1);
    /// The one list of a wheel with few timers.
    pub const FEW: Self = Self(u16::MAX - 2);
}

pub(crate) struct Entry<T> {
    pub deadline: u64,
    pub home: Home,
    /// In a list, these are the links. In the heap, they hold the halves of a ticket.
    /// While the entry is vacant, `next` links the free list.
    pub previous: u32,
    pub next: u32,
    generation: NonZeroU32,
    pub payload: Option<T>,
}

pub(crate) struct Entries<T> {
    entries: Vec<Entry<T>>,
    free: u32,
    len: u32,
    /// One counter for the whole slab, so that it outlives the storage that `take` gives back.
    generation: NonZeroU32,
}

impl<T> Entries<T> {
    pub const fn new() -> Self {
        Self { entries: Vec::new(), free: END, len: 0, generation: NonZeroU32::MIN }
    }

    pub const fn len(&self) -> usize {
        self.len as usize
    }

    pub fn capacity(&self) -> usize {
        self.entries.capacity()
    }

    #[inline]
    pub fn insert(&mut self, deadline: u64, payload: T) -> Key {
        let generation = self.generation;
        self.generation = generation.checked_add(1).unwrap_or(NonZeroU32::MIN);
        let payload = Some(payload);
        let entry =
            Entry { deadline, home: Home::NONE, previous: END, next: END, generation, payload };
        let mut index = self.free;
        if let Some(vacant) = self.entries.get_mut(index as usize) {
            self.free = vacant.next;
            *vacant = entry;
        } else {
            index = self.len;
            assert!(index != END, "a timer wheel holds at most {END} timers");
            self.entries.push(entry);
        }
        self.len += 1;
        Key { index, generation }
    }

    /// The entry that `key` names, unless the key is stale.
    #[inline]
    pub fn get(&self, key: Key) -> Option<&Entry<T>> {
        let entry = self.entries.get(key.index as usize)?;
        (entry.generation == key.generation && entry.home != Home::NONE).then_some(entry)
    }

    #[inline]
    pub fn remove(&mut self, index: u32) -> Option<T> {
        let entry = &mut self.entries[index as usize];
        entry.home = Home::NONE;
        entry.next = self.free;
        self.free = index;
        self.len -= 1;
        entry.payload.take()
    }

    /// Removes every entry along with the storage. Keys already given out stay stale.
    pub fn take(&mut self) -> IntoIter<T> {
        let taken = core::mem::replace(self, Self { generation: self.generation, ..Self::new() });
        IntoIter { remaining: taken.len(), entries: taken.entries.into_iter() }
    }

    /// Checks the free list, and returns the number of entries in use.
    #[cfg(test)]
    pub fn check(&self) -> usize {
        let (mut vacant, mut index) = (0, self.free);
        while index != END {
            assert!(self[index].home == Home::NONE && self[index].payload.is_none());
            vacant += 1;
            index = self[index].next;
        }
        assert_eq!(vacant + self.len(), self.entries.len());
        self.entries.iter().filter(|entry| entry.payload.is_some()).count()
    }
}

impl<T> Index<u32> for Entries<T> {
    type Output = Entry<T>;

    #[inline]
    fn index(&self, index: u32) -> &Entry<T> {
        &self.entries[index as usize]
    }
}

impl<T> IndexMut<u32> for Entries<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut Entry<T> {
        &mut self.entries[index as usize]
    }
}

/// The payloads taken out of a wheel, in no particular order.
pub struct IntoIter<T> {
    entries: vec::IntoIter<Entry<T>>,
    remaining: usize,
}

impl<T> Iterator for IntoIter<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.remaining = self.remaining.checked_sub(1)?;
        self.entries.find_map(|entry| entry.payload)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl<T> ExactSizeIterator for IntoIter<T> {}

impl<T> FusedIterator for IntoIter<T> {}

impl<T> core::fmt::Debug for IntoIter<T> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.debug_struct("IntoIter").field("remaining", &self.remaining).finish()
    }
}
