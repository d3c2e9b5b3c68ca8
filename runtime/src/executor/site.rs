//! The test harness's hooks as a production build has them: types with no size, and calls that
//! compile to nothing. `observer/hooks.rs` has the working ones, and says what each means.

use std::fmt::Display;

use super::{TaskId, TaskJoinError};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Site;

#[derive(Debug, Default)]
pub(crate) struct Note(());

pub(crate) struct WaitMark(());

pub(crate) struct Epitaph(());

#[derive(Default)]
pub(crate) struct Hooks(());

impl Site {
    #[inline(always)]
    pub(crate) fn caller() -> Self {
        Self
    }

    #[inline(always)]
    pub(crate) fn spawns(self) {}

    #[inline(always)]
    pub(crate) fn waits_for(self, _what: &'static str) {}

    #[inline(always)]
    pub(crate) fn stops_waiting(self) {}

    #[inline(always)]
    pub(super) fn joins(self, _task: impl FnOnce() -> Option<TaskId>) {}

    #[inline(always)]
    pub(crate) fn queues<T>(self, _state: *const T, _what: &'static str) -> Note {
        Note(())
    }

    #[inline(always)]
    pub(crate) fn holds<T>(self, _state: *const T) -> Note {
        Note(())
    }
}

impl Note {
    #[inline(always)]
    pub(crate) fn granted(&self) {}
}

impl WaitMark {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self(())
    }

    #[inline(always)]
    pub(crate) fn retract(self) {}
}

impl Epitaph {
    #[inline(always)]
    pub(super) fn blame(self, fail: impl FnOnce()) {
        fail();
    }
}

impl Hooks {
    #[inline(always)]
    pub(super) fn epitaph(&self, _task: TaskId) -> Epitaph {
        Epitaph(())
    }

    #[inline(always)]
    pub(super) fn spawned<F>(&self, _task: TaskId) {}

    #[inline(always)]
    pub(super) fn finished(&self, _task: TaskId) {}

    #[inline(always)]
    pub(super) fn named(_task: impl FnOnce() -> Option<TaskId>, _name: impl Display) {}

    #[cfg(feature = "incan-lang")]
    #[inline(always)]
    pub(crate) fn names_next(_name: &'static str) {}

    #[inline(always)]
    pub(super) fn panicked(_slot: u32, _error: &TaskJoinError) {}

    #[inline(always)]
    pub(super) fn choose(_count: usize) -> usize {
        0
    }

    #[inline(always)]
    pub(crate) fn schedules_jobs(&self) -> bool {
        false
    }

    #[inline(always)]
    pub(crate) fn job_submitted() {}
}
