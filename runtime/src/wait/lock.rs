//! The lock that guards every primitive.
//!
//! It starts as a compare-and-swap lock. Most primitives never leave their thread, so once one
//! thread alone has taken it [`TRIAL`] times it is *biased* to that thread, which from then on takes
//! it with plain loads and stores. The first other thread revokes the bias for good, at the price
//! of a system call. The trial spares that price to primitives that are made to be handed over. A
//! thread whose locks keep staying with it earns the [`credit`] to skip the trial.
//!
//! ```text
//! UNUSED --first lock--> on trial --TRIAL locks--> biased
//!                           |                        |
//!                           +---- another thread ----+--> SHARED
//! ```
//!
//! `owner` changes only while `held` is set. Revoking is Dekker's handshake with lopsided fences:
//! the owner sets `busy` and then reads `owner`; the revoker sets `owner` and then reads `busy`.
//! At least one of them sees the other.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::panic::RefUnwindSafe;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::credit;
use crate::sys::sync::{self, AtomicBool, AtomicU8, AtomicUsize};

const TRIAL: u8 = if cfg!(all(test, chaski_loom)) { 1 } else { 64 };

/// The streak of a lock whose bias was paid for with credit.
const STAKED: u8 = u8::MAX;

const UNUSED: usize = 0;
const SHARED: usize = 2;
/// Added to the token of a thread that has not yet earned the bias.
const ON_TRIAL: usize = 1;

/// Mutual exclusion for a few instructions at a time.
pub(crate) struct Lock<T> {
    flags: Flags,
    value: UnsafeCell<T>,
}

// SAFETY: `value` is reached only through a `Guard`, and at most one exists at a time.
unsafe impl<T: Send> Sync for Lock<T> {}

// No code of the user's changes the value under the lock, so a panic leaves nothing half done.
impl<T> RefUnwindSafe for Lock<T> {}

impl<T> Lock<T> {
    #[inline]
    pub(crate) fn new(value: T) -> Self {
        let (owner, streak) =
            if credit::stake() { (sync::thread_token(), STAKED) } else { (UNUSED, 0) };
        Self { flags: Flags::new(owner, streak), value: UnsafeCell::new(value) }
    }

    /// A lock that skips its trial, for state that hardly ever leaves the calling thread.
    #[inline]
    pub(crate) fn biased(value: T) -> Self {
        let owner = if sync::can_fence_all_threads() { sync::thread_token() } else { UNUSED };
        Self { flags: Flags::new(owner, 0), value: UnsafeCell::new(value) }
    }

    #[inline(always)]
    pub(crate) fn lock(&self) -> Guard<'_, T> {
        let flag = self.flags.acquire();
        Guard { flag, value: &self.value }
    }
}

struct Flags {
    /// `UNUSED`, `SHARED`, or a thread's token, with `ON_TRIAL` until the lock is biased to it.
    owner: AtomicUsize,
    /// Set while the thread that has the bias is inside. Only that thread writes it.
    busy: AtomicBool,
    /// Set while a thread without the bias is inside.
    held: AtomicBool,
    streak: AtomicU8,
}

impl Flags {
    #[inline(always)]
    fn new(owner: usize, streak: u8) -> Self {
        Self {
            owner: AtomicUsize::new(owner),
            busy: AtomicBool::new(false),
            held: AtomicBool::new(false),
            streak: AtomicU8::new(streak),
        }
    }

    /// Takes the lock, and returns the flag to clear on release.
    #[inline(always)]
    fn acquire(&self) -> &AtomicBool {
        let thread = sync::thread_token();
        if self.owner.load(Relaxed) == thread && !self.busy.load(Relaxed) {
            self.busy.store(true, Relaxed);
            sync::fence_this_thread();
            if self.owner.load(Relaxed) == thread {
                return &self.busy;
            }
            self.busy.store(false, Release);
        }
        self.acquire_unbiased(thread)
    }

    #[inline(never)]
    fn acquire_unbiased(&self, thread: usize) -> &AtomicBool {
        let take = || self.held.compare_exchange(false, true, Acquire, Relaxed).is_ok();
        if !take() {
            sync::wait_until(|| !self.held.load(Relaxed) && take());
        }
        match self.owner.load(Relaxed) {
            SHARED => {}
            owner if owner == UNUSED || owner == thread + ON_TRIAL => {
                return self.extend_trial(thread);
            }
            owner => self.share(owner),
        }
        &self.held
    }

    fn extend_trial(&self, thread: usize) -> &AtomicBool {
        let streak = self.streak.load(Relaxed) + 1;
        self.streak.store(streak, Relaxed);
        if streak < TRIAL {
            self.owner.store(thread + ON_TRIAL, Relaxed);
        } else if sync::can_fence_all_threads() {
            self.owner.store(thread, Relaxed);
            self.busy.store(true, Relaxed);
            self.held.store(false, Release);
            return &self.busy;
        } else {
            self.owner.store(SHARED, Relaxed);
        }
        &self.held
    }

    #[cold]
    fn share(&self, owner: usize) {
        self.owner.store(SHARED, Relaxed);
        if owner & ON_TRIAL == 0 {
            sync::fence_all_threads();
            sync::wait_until(|| !self.busy.load(Acquire));
        }
    }
}

impl Drop for Flags {
    #[inline]
    fn drop(&mut self) {
        if self.owner.load(Relaxed) & !ON_TRIAL == sync::thread_token() {
            credit::earn(self.streak.load(Relaxed) == STAKED);
        }
    }
}

/// Access to a [`Lock`]'s value. Holding a cell keeps it on the thread that took the lock.
pub(crate) struct Guard<'a, T> {
    flag: &'a AtomicBool,
    value: &'a UnsafeCell<T>,
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: `acquire` excludes every other guard until `flag` is cleared.
        unsafe { &*self.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`, and `self` is borrowed exclusively.
        unsafe { &mut *self.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.flag.store(false, Release);
    }
}
