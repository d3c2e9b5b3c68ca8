//! loom explores every interleaving of the lock and the wait queue, on the real code.

use std::sync::Arc;

use loom::cell::Cell;
use loom::future::block_on;
use loom::thread;

use super::{Lock, Shared};
use crate::channel::channel;
use crate::sync::Mutex;

/// Explores the interleavings with at most `preemptions` switches away from a thread that could go on.
fn model(preemptions: usize, run: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.check(run);
}

/// It is born biased, or the first lock biases it. loom's cell reports any unordered access.
#[test]
fn the_lock_is_exclusive_while_its_bias_is_earned_and_revoked() {
    for (born_biased, locked_first) in [(false, false), (false, true), (true, false)] {
        model(4, move || {
            let new = if born_biased { Lock::biased } else { Lock::new };
            let lock = Arc::new(new(Cell::new(0)));
            let add = |lock: &Lock<Cell<u8>>| {
                let count = lock.lock();
                count.set(count.get() + 1);
            };
            if locked_first {
                drop(lock.lock());
            }
            let other = Arc::clone(&lock);
            let thread = thread::spawn(move || (0..2).for_each(|_| add(&other)));
            (0..2).for_each(|_| add(&lock));
            thread.join().unwrap();
            assert_eq!(lock.lock().get(), 4);
        });
    }
}

/// loom reports a leak, a second drop, and a drop that is not ordered after the other's read.
#[test]
fn the_last_handle_drops_the_value_once_whichever_thread_has_it() {
    struct Watched(Cell<u8>, #[expect(dead_code)] loom::sync::Arc<()>);
    // SAFETY: it is only read until it is dropped, which is what loom checks.
    #[expect(unsafe_code)]
    unsafe impl Sync for Watched {}

    impl Drop for Watched {
        fn drop(&mut self) {
            assert_eq!(self.0.replace(0), 7);
        }
    }

    for new in [Shared::new_with, Shared::biased] {
        model(4, move || {
            let here = new(|| Watched(Cell::new(7), loom::sync::Arc::new(())));
            let there = here.clone();
            let thread = thread::spawn(move || assert_eq!(there.clone().0.get(), 7));
            assert_eq!(here.0.get(), 7);
            drop(here);
            thread.join().unwrap();
        });
    }
}

#[test]
fn a_waiter_that_is_cancelled_as_it_is_chosen_passes_its_grant_on() {
    model(3, || {
        let mutex = Mutex::new(());
        let guard = mutex.try_lock_owned().unwrap();
        block_on(async {
            let (mut cancelled, mut next) = (mutex.lock(), mutex.lock());
            assert!(
                futures::poll!(&mut cancelled).is_pending()
                    && futures::poll!(&mut next).is_pending()
            );
            thread::spawn(|| drop(guard));
            drop(cancelled);
            drop(next.await);
        });
    });
}

#[test]
fn a_full_channel_between_threads_loses_no_value_and_no_wake() {
    model(1, || {
        let (sender, receiver) = channel(1);
        thread::spawn(move || (0..2).for_each(|n| block_on(sender.send(n)).unwrap()));
        assert_eq!([(); 3].map(|()| block_on(receiver.recv())), [Some(0), Some(1), None]);
    });
}
