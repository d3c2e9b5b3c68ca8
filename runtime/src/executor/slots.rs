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

pub(super) struct Slots {
    slots: Vec<Slot>,
    free: u32,
    first_ready: u32,
    last_ready: u32,
    pub(super) stamps: Stamps,
}

impl Slots {
    pub(super) fn new(stamps: Stamps) -> Self {
        Self { slots: Vec::new(), free: NONE, first_ready: NONE, last_ready: NONE, stamps }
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

    /// In a runtime too large for the cache, starts loading the first ready tasks all at once, so
    /// that their polls do not each wait for memory in turn. `also` is given their slots.
    #[inline]
    pub(super) fn prefetch_ready(&self, mut also: impl FnMut(u32)) {
        const LARGE: usize = 4096;
        const AHEAD: usize = 1024;
        let mut index = if self.slots.len() > LARGE { self.first_ready } else { return };
        for _ in 0..AHEAD {
            let Some(slot) = self.slots.get(index as usize) else { return };
            slot.task.iter().for_each(Task::prefetch);
            also(index);
            index = slot.next;
        }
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
