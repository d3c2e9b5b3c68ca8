//! Decides whether a new lock is biased from the start.
//!
//! A short-lived lock, such as a oneshot's, is gone before its trial ends. Biasing it at once saves
//! a few atomic instructions if it stays on its thread, and costs about a thousand times as much if
//! it does not. So a thread bets only what it has won: each lock that ends where it began earns
//! one credit, and a bias costs [`STAKE`] credits, which a lock that is revoked never gives back.

use std::cell::Cell;

use crate::sys::{LocalCell, sync};

const STAKE: u32 = 1024;
/// Bounds the revocations in a row when a thread starts to share its locks.
const MOST: u32 = 256 * STAKE;

thread_local! {
    static CREDIT: Cell<u32> = const { Cell::new(0) };
}

/// Pays for a new lock's bias, if this thread can.
#[inline(always)]
pub(super) fn stake() -> bool {
    CREDIT.load().checked_sub(STAKE).map(|left| CREDIT.store(left)).is_some()
}

/// A lock that only this thread has taken is gone.
#[inline(always)]
pub(super) fn earn(was_staked: bool) {
    let won = match was_staked {
        true => STAKE + 1,
        // loom's threads share one set of thread-locals, which would also outlast a run.
        false => u32::from(cfg!(not(all(test, chaski_loom))) && sync::can_fence_all_threads()),
    };
    CREDIT.store(MOST.min(CREDIT.load() + won));
}

#[cfg(all(test, target_os = "linux", not(any(chaski_loom, miri))))]
mod tests {
    use super::*;
    use crate::wait::Lock;

    fn end_at_home(locks: u32) {
        (0..locks).for_each(|_| drop(Lock::new(()).lock()));
    }

    #[test]
    fn a_lock_that_stays_returns_its_stake_and_one_that_leaves_loses_it() {
        end_at_home(STAKE + 1);
        assert_eq!(CREDIT.load(), STAKE + 1);

        let lock = Lock::new(());
        std::thread::scope(|scope| _ = scope.spawn(|| drop(lock.lock())));
        drop(lock);
        assert_eq!(CREDIT.load(), 1);
    }

    #[test]
    fn credit_is_bounded() {
        end_at_home(MOST + 10);
        assert_eq!(CREDIT.load(), MOST);
    }
}
