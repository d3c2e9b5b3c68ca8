//! Hot paths allocate nothing, and bursts give their memory back.

use chaski::prelude::*;

use crate::support::{Manual, heap};

/// Asserts that `step`, once warm, never allocates.
fn assert_no_allocation(mut step: impl AsyncFnMut()) {
    chaski::block_on(async {
        let mut before = 0;
        for round in 0..1_000 {
            if round == 500 {
                before = heap::allocations();
            }
            step().await;
        }
        assert_eq!(heap::allocations(), before);
    });
}

#[test]
fn waiting_on_a_lock_or_a_signal_allocates_nothing() {
    let (lock, semaphore) = (RwLock::new(()), Semaphore::new(1));
    let (barrier, notify) = (Barrier::new(2), Notify::new());
    assert_no_allocation(async || {
        let (guard, permit) = (lock.write().await, semaphore.acquire().await);
        let release = async {
            drop((guard, permit));
            notify.notify_one();
            barrier.wait().await
        };
        _ = join((lock.read(), semaphore.acquire(), notify.notified(), barrier.wait(), release))
            .await;
    });
}

#[test]
fn watch_and_broadcast_allocate_nothing_a_value() {
    let ((status, panel), (events, first)) = (watch(0), broadcast(4));
    let second = first.clone();
    assert_no_allocation(async || {
        let send = async { (status.send(1), events.send(1)) };
        _ = join((panel.changed(), first.recv(), second.recv(), send)).await;
        assert_eq!(panel.latest(), 1);
    });
}

#[test]
fn a_group_allocates_nothing_a_member() {
    let mut group = TaskGroup::<(), (), ()>::new();
    assert_no_allocation(async || {
        group.spawn((), async { Ok(()) });
        group.next().await.unwrap();
    });
}

#[test]
fn a_drained_broadcast_gives_its_memory_back() {
    let (sender, receiver) = broadcast(usize::MAX);
    let before = heap::live_bytes();
    (0..100_000).for_each(|value| _ = sender.send(value));
    assert_eq!(std::iter::from_fn(|| receiver.try_recv()).count(), 100_000);
    assert!(heap::live_bytes() - before < 128 << 10);
}

#[test]
fn replacing_a_token_by_its_child_for_ever_holds_flat_memory() {
    let root = CancellationToken::new();
    let mut token = root.child_token();
    let before = heap::live_bytes();
    (0..100_000).for_each(|_| token = token.child_token());
    assert!(heap::live_bytes() - before < 1 << 10);
    root.cancel();
    assert!(token.is_cancelled());
}

#[test]
fn a_tree_of_tokens_leaks_nothing() {
    let before = heap::live_bytes();
    let root = CancellationToken::new();
    let (kept, cancelled) = (root.child_token(), root.child_token());
    let waiting = Manual::waiting(kept.cancelled());
    cancelled.cancel();
    drop((cancelled.child_token(), root.clone(), waiting));
    drop((root, kept, cancelled));
    assert_eq!(heap::live_bytes(), before);
}
