//! Wakers for futures that one task polls side by side, so that it polls only those that were woken.
//!
//! Inside a chaski task they are packed words like a task's own. Under a foreign executor they are
//! `Arc` wakers. Both kinds feed the same queue.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Wake, Waker};

use slab::Slab;
use smallvec::SmallVec;

use super::id::{self, CHILD};
use super::{Hooks, Scheduler, TaskId, Wakeup, context};
use crate::wait::{Lock, Shared};

/// A set of wakers, numbered from zero, and the queue of those that have been woken.
pub(crate) struct Children {
    wakers: SmallVec<[Waker; 4]>,
    woken: Shared<Lock<Woken>>,
    /// The runtime that the wakers belong to, if they are packed words.
    home: Option<Rc<ChildTable>>,
}

#[derive(Default)]
struct Woken {
    queue: VecDeque<usize>,
    is_queued: Vec<bool>,
    parent: Option<Wakeup>,
}

struct Child {
    woken: Shared<Lock<Woken>>,
    index: usize,
}

/// The children whose wakers are packed words of one runtime.
#[derive(Default)]
pub(super) struct ChildTable(RefCell<Slab<(TaskId, Child)>>);

impl Children {
    #[inline]
    pub(crate) fn new() -> Self {
        let home = context::with(|scheduler| scheduler.map(table).cloned());
        // At home, a wake from another thread comes through the inbox and never takes this lock.
        let woken = match home {
            Some(_) => Shared::biased(|| Lock::biased(Woken::default())),
            None => Shared::new(Lock::new(Woken::default())),
        };
        Self { wakers: SmallVec::new(), woken, home }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.wakers.len()
    }

    /// Adds a waker, which lasts as long as the set, and returns its number.
    #[inline]
    pub(crate) fn add(&mut self) -> usize {
        let index = self.wakers.len();
        self.woken.lock().is_queued.push(false);
        let waker = context::with(|scheduler| {
            let at_home = scheduler.filter(|&scheduler| self.is_home(Some(scheduler)));
            self.new_waker(index, at_home)
        });
        self.wakers.push(waker);
        index
    }

    #[inline]
    pub(crate) fn waker(&self, index: usize) -> &Waker {
        &self.wakers[index]
    }

    #[inline]
    pub(crate) fn wake(&self, index: usize) {
        enqueue(&self.woken, index);
    }

    /// Has the next wake of a child wake `parent`. Call it at the start of each poll.
    #[inline]
    pub(crate) fn register(&mut self, parent: &Waker) {
        let parent = Wakeup::new(parent);
        context::with(|scheduler| {
            // A foreign parent may be an executor that never lets the runtime read its mail.
            let scheduler = scheduler.filter(|_| !parent.is_foreign());
            if !self.is_home(scheduler) {
                self.move_to(scheduler);
            }
        });
        let _previous = self.woken.lock().parent.replace(parent);
    }

    /// The child that was woken first or, under a test's seed, any that is woken. A child may be
    /// woken for no reason.
    #[inline]
    pub(crate) fn pop_woken(&mut self) -> Option<usize> {
        let mut woken = self.woken.lock();
        let index = match Hooks::choose(woken.queue.len()) {
            0 => woken.queue.pop_front()?,
            place => woken.queue.remove(place)?,
        };
        woken.is_queued[index] = false;
        Some(index)
    }

    #[inline]
    pub(crate) fn woken_len(&self) -> usize {
        self.woken.lock().queue.len()
    }

    #[inline]
    fn is_home(&self, scheduler: Option<&Scheduler>) -> bool {
        self.home.as_ref().map(Rc::as_ptr)
            == scheduler.map(|scheduler| Rc::as_ptr(table(scheduler)))
    }

    /// Replaces every waker, and wakes it, so that each child is polled and sees its new one.
    #[cold]
    #[inline]
    fn move_to(&mut self, scheduler: Option<&Scheduler>) {
        self.leave_home();
        self.home = scheduler.map(table).cloned();
        for index in 0..self.wakers.len() {
            self.wakers[index] = self.new_waker(index, scheduler);
            self.wake(index);
        }
    }

    #[inline]
    fn new_waker(&self, index: usize, home: Option<&Scheduler>) -> Waker {
        let child = Child { woken: self.woken.clone(), index };
        let Some(scheduler) = home else { return Arc::new(child).into() };
        let mut entries = table(scheduler).0.borrow_mut();
        let stamp = scheduler.slots.borrow_mut().stamps.next() | CHILD;
        let id = TaskId::new(id::next_index(entries.vacant_key()), stamp);
        entries.insert((id, child));
        ManuallyDrop::into_inner(id.waker())
    }

    #[inline]
    fn leave_home(&mut self) {
        let _parent = self.woken.lock().parent.take();
        if let Some(home) = self.home.take() {
            let mut entries = home.0.borrow_mut();
            for id in self.wakers.iter().filter_map(TaskId::of) {
                entries.remove(id.index() as usize);
            }
        }
    }
}

impl Drop for Children {
    #[inline]
    fn drop(&mut self) {
        self.leave_home();
    }
}

#[inline]
fn table(scheduler: &Scheduler) -> &Rc<ChildTable> {
    scheduler.children.get_or_init(Rc::default)
}

impl ChildTable {
    /// Runs no foreign code: a set that is in a table has no foreign parent.
    #[inline]
    pub(super) fn wake(&self, id: TaskId) {
        if let Some((current, child)) = self.0.borrow().get(id.index() as usize)
            && *current == id
        {
            enqueue(&child.woken, child.index);
        }
    }
}

#[inline]
fn enqueue(woken: &Lock<Woken>, child: usize) {
    woken.update(|woken, wakes| {
        if !std::mem::replace(&mut woken.is_queued[child], true) {
            woken.queue.push_back(child);
        }
        if let Some(parent) = woken.parent.take() {
            wakes.wake(parent);
        }
    });
}

impl Wake for Child {
    #[inline]
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    #[inline]
    fn wake_by_ref(self: &Arc<Self>) {
        enqueue(&self.woken, self.index);
    }
}
