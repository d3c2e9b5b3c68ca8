//! A runtime's tasks, and the ready queue that is threaded through them.
//!
//! ```text
//! free --insert--> queued --pop, claim--> wakeable --remove--> free
//!                   |  ^---------wake--------+
//!                   +--remove--> tombstone --pop, claim--> free
//! ```
//!
//! A wakeable slot holds its id's stamp, and a queued one the same without [`TAG`]. So one
//! comparison tells a wake that the runtime and the generation match and the task is not queued.

use super::id::{self, CHILD, Stamps, TAG, TaskId};
use super::task::Task;
use crate::sys;

const NONE: u32 = u32::MAX;
/// The stamp of a free slot or a tombstone, which no id has.
const VACANT: u32 = CHILD;

struct Slot {
    stamp: u32,
    /// The next in the ready queue or in the free list.
    next: u32,
    /// Absent while the task runs, and for the future of `block_on`.
    task: Option<Task>,
}

/// A place in the ready queue.
pub(super) struct Mark(u32);

pub(super) struct Slots {
    slots: Vec<Slot>,
    free: u32,
    first_ready: u32,
    last_ready: u32,
    /// A place in the ready queue, a few ahead of the first. It is only a hint.
    scout: u32,
    pub(super) stamps: Stamps,
}

impl Slots {
    pub(super) fn new(stamps: Stamps) -> Self {
        Self {
            slots: Vec::new(),
            free: NONE,
            first_ready: NONE,
            last_ready: NONE,
            scout: NONE,
            stamps,
        }
    }

    /// Queues a new task, or with `None` the future of `block_on`.
    #[inline]
    pub(super) fn insert(&mut self, make: impl FnOnce(TaskId) -> Option<Task>) -> TaskId {
        if self.free == NONE {
            self.grow();
        }
        let (index, stamp) = (self.free, self.stamps.next());
        let id = TaskId::new(index, stamp);
        let slot = &mut self.slots[index as usize];
        self.free = slot.next;
        (slot.stamp, slot.next) = (stamp & !TAG, NONE);
        // A free slot has no task to drop.
        std::mem::forget(std::mem::replace(&mut slot.task, make(id)));
        self.append(index);
        id
    }

    #[cold]
    fn grow(&mut self) {
        self.free = id::next_index(self.slots.len());
        self.slots.push(Slot { stamp: VACANT, next: NONE, task: None });
    }

    /// Queues the task if it is ours, alive and not queued, and says whether it was.
    #[inline(always)]
    pub(super) fn wake(&mut self, id: TaskId) -> bool {
        match self.slots.get_mut(id.index() as usize) {
            Some(slot) if slot.stamp == id.stamp() => {
                (slot.stamp, slot.next) = (id.stamp() & !TAG, NONE);
                self.append(id.index());
                true
            }
            _ => false,
        }
    }

    #[inline(always)]
    fn append(&mut self, index: u32) {
        match self.slots.get_mut(self.last_ready as usize) {
            Some(last) => last.next = index,
            None => self.first_ready = index,
        }
        self.last_ready = index;
    }

    #[cfg(feature = "testing")]
    pub(super) fn has_ready(&self) -> bool {
        self.first_ready != NONE
    }

    /// The task in a slot, unless it is out to run.
    #[inline(always)]
    pub(super) fn task(&self, index: u32) -> Option<&Task> {
        self.slots.get(index as usize)?.task.as_ref()
    }

    /// Marks the end of the ready queue.
    pub(super) fn mark(&self) -> Mark {
        Mark(self.last_ready)
    }

    /// The slots that have been queued since `mark`. None may have been popped meanwhile.
    #[inline]
    pub(super) fn ready_since(&self, Mark(last): Mark) -> impl Iterator<Item = u32> {
        let after = |index: u32| Some(self.slots.get(index as usize)?.next);
        let first = after(last).unwrap_or(self.first_ready);
        std::iter::successors(Some(first), move |&index| after(index))
            .take_while(|&index| index != NONE)
    }

    /// Whether the runtime is too large for the cache.
    #[inline]
    fn is_large(&self) -> bool {
        self.slots.len() > 4096
    }

    /// Starts loading a slot that is about to be woken.
    #[inline]
    pub(super) fn prefetch(&self, index: u32) {
        sys::prefetch::<1>(self.slots.as_ptr().wrapping_add(index as usize));
    }

    /// In a large runtime, sends the scout down the ready queue. `also` is given its slots.
    #[inline]
    pub(super) fn start_scout(&mut self, mut also: impl FnMut(u32)) {
        /// About as many polls as one wait for memory takes. Many more hints at once are dropped.
        const LEAD: usize = 8;
        if self.is_large() {
            self.scout = self.first_ready;
            (0..LEAD).filter_map(|_| self.advance_scout()).for_each(&mut also);
        }
    }

    /// Starts loading the task of a later poll, and returns its slot. Call it once for each poll.
    #[inline(always)]
    pub(super) fn advance_scout(&mut self) -> Option<u32> {
        let slot = self.slots.get(self.scout as usize)?;
        slot.task.iter().for_each(Task::prefetch);
        Some(std::mem::replace(&mut self.scout, slot.next))
    }

    /// The slot that has been ready longest. It counts as queued until it is claimed.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<u32> {
        let index = self.first_ready;
        self.first_ready = self.slots.get(index as usize)?.next;
        if self.first_ready == NONE {
            self.last_ready = NONE;
        }
        Some(index)
    }

    /// Takes a popped slot's task out to run it. `None` means that it had already finished.
    #[inline(always)]
    pub(super) fn claim(&mut self, index: u32) -> Option<(TaskId, Option<Task>)> {
        let slot = &mut self.slots[index as usize];
        if slot.stamp == VACANT {
            slot.next = std::mem::replace(&mut self.free, index);
            return None;
        }
        slot.stamp |= TAG;
        Some((TaskId::new(index, slot.stamp), slot.task.take()))
    }

    #[inline(always)]
    pub(super) fn put_back(&mut self, id: TaskId, task: Task) {
        // A claimed slot has no task to drop.
        std::mem::forget(self.slots[id.index() as usize].task.replace(task));
    }

    /// Gives up a slot whose task is out.
    #[inline]
    pub(super) fn remove(&mut self, id: TaskId) {
        let slot = &mut self.slots[id.index() as usize];
        let queued = std::mem::replace(&mut slot.stamp, VACANT) & TAG == 0;
        if !queued {
            slot.next = std::mem::replace(&mut self.free, id.index());
        }
    }

    /// Empties the table, and hands over its tasks.
    pub(super) fn take_all(&mut self) -> Option<impl Iterator<Item = Task> + use<>> {
        let old = std::mem::replace(self, Self::new(self.stamps));
        (!old.slots.is_empty()).then(|| old.slots.into_iter().filter_map(|slot| slot.task))
    }
}

#[cfg(all(test, not(chaski_loom)))]
mod tests {
    use super::*;

    #[test]
    fn a_mark_tells_the_slots_queued_since_from_those_before() {
        let mut slots = Slots::new(Stamps::new(0));
        let start = slots.mark();
        slots.insert(|_| None);
        let middle = slots.mark();
        (0..2).for_each(|_| _ = slots.insert(|_| None));
        let since = |mark| Vec::from_iter(slots.ready_since(mark));
        assert_eq!([start, middle, slots.mark()].map(since), [vec![0, 1, 2], vec![1, 2], vec![]]);
    }
}
