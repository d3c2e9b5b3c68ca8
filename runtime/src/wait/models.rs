//! loom explores every interleaving of the lock and the wait queue, on the real code.

use std::sync::Arc;

use loom::cell::Cell;
use loom::future::block_on;
use loom::thread;

use super::Lock;
use crate::channel::channel;
use crate::sync::Mutex;

/// Explores the interleavings with at most `preemptions` switches away from a thread that could go on.
fn model(preemptions: usize, run: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.check(run);
}

/// The first lock biases it, and loom's cell reports any unordered access.
#[test]
fn the_lock_is_exclusive_while_its_bias_is_earned_and_revoked() {
    for biased_first in [false, true] {
        model(4, move || {
            let lock = Arc::new(Lock::new(Cell::new(0)));
            let add = |lock: &Lock<Cell<u8>>| {
                let count = lock.lock();
                count.set(count.get() + 1);
            };
            if biased_first {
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
