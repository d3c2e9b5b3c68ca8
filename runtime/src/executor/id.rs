//! The word that names a task, and is its waker.
//!
//! ```text
//!           | index | generation | runtime | child | 1 |
//! 64 bits:     32        17          13        1     1
//! 32 bits:     18         6           6        1     1
//!                   |<------------- stamp ------------>|
//! ```
//!
//! The generation tells apart the tasks that use one slot in turn. When it wraps, a stale waker
//! can cause a needless poll, which every future must bear, and nothing worse.

use std::num::NonZeroUsize;

const WIDE: bool = usize::BITS >= 64;
const RUNTIME_SHIFT: u32 = 2;
const GENERATION_SHIFT: u32 = RUNTIME_SHIFT + if WIDE { 13 } else { 6 };
const INDEX_SHIFT: u32 = if WIDE { 32 } else { 14 };
const STAMP_MASK: usize = (1 << INDEX_SHIFT) - 1;

/// Set in every id, and so in no pointer to a boxed waker.
pub(super) const TAG: u32 = 1;
/// Set in the id of a member of [`Children`](super::Children), whose index is in another table.
pub(super) const CHILD: u32 = 2;

/// How many runtimes can exist at once.
pub(super) const MAX_RUNTIMES: usize = 1 << (GENERATION_SHIFT - RUNTIME_SHIFT);
/// How many tasks a runtime can hold at once.
const MAX_TASKS: usize = usize::MAX >> INDEX_SHIFT;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TaskId(NonZeroUsize);

impl TaskId {
    #[inline]
    pub(super) fn new(index: u32, stamp: u32) -> Self {
        Self::from_word((index as usize) << INDEX_SHIFT | stamp as usize)
    }

    #[inline]
    pub(super) fn from_word(word: usize) -> Self {
        Self(NonZeroUsize::MIN | word)
    }

    #[inline]
    pub(super) fn word(self) -> NonZeroUsize {
        self.0
    }

    #[inline]
    pub(crate) fn index(self) -> u32 {
        (self.0.get() >> INDEX_SHIFT) as u32
    }

    #[inline]
    pub(super) fn stamp(self) -> u32 {
        (self.0.get() & STAMP_MASK) as u32
    }

    #[inline]
    pub(super) fn runtime(self) -> usize {
        self.0.get() >> RUNTIME_SHIFT & (MAX_RUNTIMES - 1)
    }

    #[inline]
    pub(super) fn is_child(self) -> bool {
        self.stamp() & CHILD != 0
    }
}

/// Checks that a table of `length` entries can take one more, and returns that one's index.
pub(super) fn next_index(length: usize) -> u32 {
    assert!(length < MAX_TASKS, "a runtime holds at most {MAX_TASKS} tasks at once");
    length as u32
}

/// The stamps of one runtime number. They outlive the runtime, so that the next one to take the
/// number does not answer to old wakers.
#[derive(Clone, Copy)]
pub(super) struct Stamps(u32);

impl Stamps {
    pub(super) fn new(runtime: usize) -> Self {
        Self((runtime as u32) << RUNTIME_SHIFT | TAG)
    }

    #[inline]
    pub(super) fn next(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(1 << GENERATION_SHIFT) & STAMP_MASK as u32;
        self.0
    }
}
