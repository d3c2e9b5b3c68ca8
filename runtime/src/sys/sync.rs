//! The atomics and fences behind cross-thread code: the real ones, or loom's in its models.

#[cfg(all(test, chaski_loom))]
pub(crate) use model::*;
#[cfg(not(all(test, chaski_loom)))]
pub(crate) use real::*;

#[cfg(not(all(test, chaski_loom)))]
mod real {
    use std::sync::atomic::{Ordering, compiler_fence};

    pub(crate) use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicUsize};
    pub(crate) use std::sync::{Mutex, MutexGuard};

    pub(crate) use crate::sys::os::{can_fence_all_threads, fence_all_threads};

    /// The cheap half of a fence whose other half is [`fence_all_threads`].
    #[inline(always)]
    pub(crate) fn fence_this_thread() {
        compiler_fence(Ordering::SeqCst);
    }

    /// A multiple of four, not zero, that no other live thread has.
    #[inline(always)]
    pub(crate) fn thread_token() -> usize {
        thread_local!(static ANCHOR: u32 = const { 0 });
        let token = ANCHOR.try_with(|anchor| std::ptr::from_ref(anchor).addr());
        token.expect("the anchor has no destructor")
    }

    /// Waits for another thread to leave a short critical section.
    pub(crate) fn wait_until(mut done: impl FnMut() -> bool) {
        // Each look takes the cache line from the other thread. Staying away for a microsecond
        // lets it get through a run of operations instead of one.
        const PAUSES: u32 = 48;
        for attempt in 0_u64.. {
            match attempt {
                _ if done() => return,
                ..4 => (0..PAUSES).for_each(|_| std::hint::spin_loop()),
                4..128 => std::thread::yield_now(),
                // Yielding never lets a holder of lower priority run.
                _ => std::thread::sleep(std::time::Duration::from_micros(50)),
            }
        }
    }
}

#[cfg(all(test, chaski_loom))]
mod model {
    use loom::sync::atomic::{Ordering, fence};

    pub(crate) use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicUsize};
    pub(crate) use loom::sync::{Mutex, MutexGuard};

    pub(crate) fn can_fence_all_threads() -> bool {
        true
    }

    pub(crate) fn fence_all_threads() {
        fence(Ordering::SeqCst);
    }

    pub(crate) fn fence_this_thread() {
        fence(Ordering::SeqCst);
    }

    pub(crate) fn thread_token() -> usize {
        loom::thread_local!(static ANCHOR: Box<u32> = Box::new(0));
        ANCHOR.with(|anchor| std::ptr::from_ref::<u32>(anchor).addr())
    }

    pub(crate) fn wait_until(mut done: impl FnMut() -> bool) {
        while !done() {
            loom::thread::yield_now();
        }
    }
}
