//! A loop over a primitive that is always ready still lets everything else run.

use std::future::poll_fn;
use std::task::Poll;
use std::time::Duration;

use chaski::prelude::*;
use chaski::structured::Scope;
use chaski::time::MissedTick;

use crate::support::{ms, with_time_limit};

/// Repeats `step` under a timeout, which has to fire, and beside a task, which has to run soon.
fn assert_shares_the_thread(mut step: impl AsyncFnMut()) {
    chaski::block_on(async {
        let other = spawn(async {});
        let mut steps_alone = 0;
        let endless = async {
            loop {
                step().await;
                steps_alone += usize::from(!other.is_finished());
                assert!(steps_alone < 1_000, "the loop never yields");
            }
        };
        assert_eq!(timeout(ms(2), endless).await, Err::<(), _>(TimeoutError));
    });
}

#[test]
fn a_free_rwlock_shares_the_thread() {
    let lock = RwLock::new(());
    assert_shares_the_thread(async || drop(lock.read().await));
    assert_shares_the_thread(async || drop(lock.write().await));
}

#[test]
fn a_free_or_closed_semaphore_shares_the_thread() {
    let semaphore = Semaphore::new(1);
    assert_shares_the_thread(async || drop(semaphore.acquire().await));
    semaphore.close();
    assert_shares_the_thread(async || drop(semaphore.acquire().await));
}

#[test]
fn a_barrier_of_one_shares_the_thread() {
    let barrier = Barrier::new(1);
    assert_shares_the_thread(async || _ = barrier.wait().await);
}

#[test]
fn a_stored_notification_shares_the_thread() {
    let notify = Notify::new();
    assert_shares_the_thread(async || {
        notify.notify_one();
        notify.notified().await;
    });
}

#[test]
fn a_token_shares_the_thread_before_and_after_it_is_cancelled() {
    let token = CancellationToken::new();
    assert_shares_the_thread(async || _ = token.run(async {}).await);
    token.cancel();
    assert_shares_the_thread(async || _ = token.run(async {}).await);
    assert_shares_the_thread(async || token.cancelled().await);
}

#[test]
fn a_changing_or_closed_watch_shares_the_thread() {
    let (sender, receiver) = watch(());
    assert_shares_the_thread(async || {
        sender.send(()).unwrap();
        receiver.changed().await.unwrap();
    });
    drop(sender);
    assert_shares_the_thread(async || _ = receiver.changed().await);
}

#[test]
fn a_busy_or_closed_broadcast_shares_the_thread() {
    let (sender, receiver) = broadcast(1);
    assert_shares_the_thread(async || {
        sender.send(()).unwrap();
        _ = receiver.recv().await;
    });
    drop(sender);
    assert_shares_the_thread(async || _ = receiver.recv().await);
}

#[test]
fn a_closed_stream_shares_the_thread() {
    let (_, mut receiver) = channel::<()>(1);
    assert_shares_the_thread(async || _ = futures::StreamExt::next(&mut receiver).await);
}

#[test]
fn an_interval_that_never_catches_up_shares_the_thread() {
    let mut ticks = interval(Duration::from_nanos(1)).missed(MissedTick::Burst);
    assert_shares_the_thread(async || _ = ticks.tick().await);
}

#[test]
fn an_empty_group_shares_the_thread() {
    let mut group = TaskGroup::<(), (), ()>::new();
    assert_shares_the_thread(async || _ = group.next().await);
    assert_shares_the_thread(async || _ = group.shutdown().await);
}

#[test]
fn finished_tasks_share_the_thread() {
    let gone = chaski::Runtime::new().spawner();
    assert_shares_the_thread(async || _ = gone.spawn(async {}).await);
    assert_shares_the_thread(async || _ = timeout_join(ms(1), gone.spawn(async {})).await);
}

#[test]
fn a_scope_that_never_waits_shares_the_thread() {
    assert_shares_the_thread(async || _ = Scope::local(async |_| Ok::<_, ()>(())).await);
}

#[test]
fn callbacks_and_children_that_wake_themselves_share_the_thread() {
    let spin = || {
        poll_fn(|cx| {
            cx.waker().wake_by_ref();
            Poll::<Result<(), ()>>::Pending
        })
    };
    with_time_limit(move || {
        assert_shares_the_thread(async || {
            _ = chaski::iter::from_iter(0..9)
                .for_each_concurrent(9, async |_| _ = spin().await)
                .await;
        });
        assert_shares_the_thread(async || {
            _ = Scope::local(async |scope| (scope.start(spin()), scope.start(spin()).await).1)
                .await;
        });
    });
}
