//! The wheel proper: eleven levels of 64 slots, each slot a linked list of timers.
//!
//! Read a deadline as base-64 digits. Its level is the highest digit in which it differs from the
//! cursor, and its slot is that digit's value:
//!
//! ```text
//! cursor    3 17 40  2
//! deadline  3 17 52  9     level 1, slot 52
//! deadline  3 20  0  0     level 2, slot 20
//! ```
//!
//! No timer here is before the cursor, so slots in order of number are in order of time, and equal
//! deadlines share a slot. Lists only grow at the tail, which keeps those in insertion order.

use alloc::boxed::Box;
use alloc::vec;

use crate::entries::{END, Entries, Home};
use crate::list::List;

const DIGIT_BITS: u32 = 6;
const WIDTH: usize = 1 << DIGIT_BITS;
const LEVELS: usize = u64::BITS.div_ceil(DIGIT_BITS) as usize;

/// What is known of the deadlines in a slot.
///
/// ```text
///          push out of order            remove a timer at the floor
/// Sorted --------------------> Unsorted ---------------------------> Unknown
///                                       <---------------------------
///                                        push at or below the floor
/// ```
///
/// A slot that empties is `Sorted` again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    /// The list is in deadline order, so timers can leave from its head however coarse the slot.
    Sorted,
    /// The floor is the earliest deadline.
    Unsorted,
    /// The floor is at or before the earliest deadline.
    Unknown,
}

#[derive(Clone, Copy)]
struct Slot {
    list: List,
    /// Unused while the slot is sorted.
    floor: u64,
    order: Order,
}

impl Slot {
    const EMPTY: Self = Self { list: List::EMPTY, floor: 0, order: Order::Sorted };
}

/// The earliest occupied slot.
pub(crate) struct Front {
    pub slot: usize,
    pub head: u32,
    /// The earliest deadline, or a bound below it if the order is [`Order::Unknown`].
    pub floor: u64,
    pub order: Order,
}

pub(crate) struct Levels {
    cursor: u64,
    /// A bit for each level that has an occupied slot.
    occupied_levels: u16,
    /// For each level, a bit for each occupied slot.
    occupied_slots: [u64; LEVELS],
    slots: Box<[Slot]>,
}

impl Levels {
    pub fn new() -> Self {
        let slots = vec![Slot::EMPTY; LEVELS * WIDTH].into_boxed_slice();
        Self { cursor: 0, occupied_levels: 0, occupied_slots: [0; LEVELS], slots }
    }

    /// Makes `deadline` one that `push` can take, or returns false if it cannot be.
    #[inline]
    pub fn admit(&mut self, deadline: u64) -> bool {
        if deadline < self.cursor && self.occupied_levels == 0 {
            self.cursor = 0;
        }
        deadline >= self.cursor
    }

    #[inline]
    fn slot_for(&self, deadline: u64) -> usize {
        let level = ((deadline ^ self.cursor) | 1).ilog2() / DIGIT_BITS;
        level as usize * WIDTH + (deadline >> (level * DIGIT_BITS)) as usize % WIDTH
    }

    #[inline]
    pub fn push<T>(&mut self, entries: &mut Entries<T>, index: u32) {
        let entry = &mut entries[index];
        let deadline = entry.deadline;
        let number = self.slot_for(deadline);
        let slot = &mut self.slots[number];
        let List { head, tail } = slot.list;
        entry.home = Home(number as u16);
        slot.list.link(entries, tail, index, END);
        if tail == END {
            self.occupied_slots[number / WIDTH] |= 1 << (number % WIDTH);
            self.occupied_levels |= 1 << (number / WIDTH);
        } else if slot.order != Order::Sorted {
            if deadline <= slot.floor {
                (slot.order, slot.floor) = (Order::Unsorted, deadline);
            }
        } else if deadline < entries[tail].deadline {
            (slot.order, slot.floor) = (Order::Unsorted, deadline.min(entries[head].deadline));
        }
    }

    #[inline]
    pub fn remove<T>(&mut self, entries: &mut Entries<T>, index: u32) {
        let entry = &entries[index];
        let number = usize::from(entry.home.0);
        if entry.previous == END && entry.next == END {
            self.take(number);
            return;
        }
        let slot = &mut self.slots[number];
        if slot.order == Order::Unsorted && entry.deadline == slot.floor {
            slot.order = Order::Unknown;
        }
        slot.list.unlink(entries, index);
    }

    #[inline]
    pub fn front<T>(&self, entries: &Entries<T>) -> Option<Front> {
        let level = self.occupied_levels.trailing_zeros() as usize;
        let slot = level * WIDTH + self.occupied_slots.get(level)?.trailing_zeros() as usize;
        let Slot { list: List { head, .. }, floor, order } = self.slots[slot];
        let floor = if order == Order::Sorted { entries[head].deadline } else { floor };
        Some(Front { slot, head, floor, order })
    }

    /// Empties a slot, and returns the list that it held.
    #[inline]
    pub fn take(&mut self, slot: usize) -> List {
        let level = slot / WIDTH;
        self.occupied_slots[level] &= !(1 << (slot % WIDTH));
        self.occupied_levels &= !(u16::from(self.occupied_slots[level] == 0) << level);
        core::mem::replace(&mut self.slots[slot], Slot::EMPTY).list
    }

    /// Spreads the earliest slot, which is not sorted, over the finer levels.
    ///
    /// The cursor goes to the slot's floor, past its start, so that its earliest timers drop
    /// straight to level 0.
    #[inline(never)]
    pub fn cascade<T>(&mut self, entries: &mut Entries<T>, slot: usize) {
        self.cursor = self.slots[slot].floor;
        self.take(slot).scatter(entries, |entries, index| self.push(entries, index));
    }

    /// Checks every list, bitmap and floor, and returns the number of timers here.
    #[cfg(test)]
    pub fn check<T>(&self, entries: &Entries<T>) -> usize {
        for (level, slots) in self.occupied_slots.iter().enumerate() {
            assert_eq!(self.occupied_levels >> level & 1 == 1, *slots != 0);
        }
        let mut timers = 0;
        for (number, slot) in self.slots.iter().enumerate() {
            let deadlines = slot.list.check(entries, Home(number as u16));
            for &deadline in &deadlines {
                assert!(deadline >= self.cursor && self.slot_for(deadline) == number);
            }
            let occupied = self.occupied_slots[number / WIDTH] >> (number % WIDTH) & 1 == 1;
            assert_eq!(occupied, !deadlines.is_empty());
            match slot.order {
                Order::Sorted => assert!(deadlines.is_sorted()),
                Order::Unsorted => assert_eq!(Some(&slot.floor), deadlines.iter().min()),
                Order::Unknown => {
                    assert!(Some(&slot.floor) <= deadlines.iter().min());
                    assert_eq!(self.slot_for(slot.floor), number);
                }
            }
            timers += deadlines.len();
        }
        timers
    }
}
