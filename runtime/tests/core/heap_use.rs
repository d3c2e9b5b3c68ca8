//! Allocation counts on the hot paths, and memory after a burst.

use std::time::Duration;

use chaski::Runtime;
use chaski::channel::{channel, oneshot, unbounded_channel};
use chaski::sync::Mutex;
use chaski::task::{spawn, yield_now};
use chaski::time::{sleep, timeout};

use crate::executor_tasks::own_waker;
use crate::support::heap::{allocations, live_bytes};

/// The allocations of a thousand rounds of `step`, once it is warm.
fn steady_allocations(mut step: impl AsyncFnMut()) -> usize {
    Runtime::new().block_on(async {
        let mut before = 0;
        for round in 0..1010 {
            if round == 10 {
                before = allocations();
            }
            step().await;
        }
        allocations() - before
    })
}

#[test]
fn yielding_spawning_and_arming_a_timeout_allocate_nothing_once_warm() {
    assert_eq!(steady_allocations(async || yield_now().await), 0);
    assert_eq!(steady_allocations(async || spawn(async {}).await.unwrap()), 0);
    assert_eq!(
        steady_allocations(async || timeout(Duration::from_secs(600), yield_now()).await.unwrap()),
        0
    );
}

#[test]
fn waiting_on_a_channel_or_a_lock_allocates_nothing_once_warm() {
    let ((sender, receiver), mutex) = (channel(1), Mutex::new(()));
    assert_eq!(steady_allocations(async || _ = futures::join!(receiver.recv(), sender.send(1))), 0);
    let hold = async || {
        let _held = mutex.lock().await;
        yield_now().await
    };
    assert_eq!(steady_allocations(async || _ = futures::join!(hold(), hold(), hold())), 0);
}

#[test]
fn a_oneshot_allocates_nothing_once_warm() {
    let ask = async || {
        let (reply, answer) = oneshot();
        spawn(async move { reply.send(1) });
        assert_eq!(answer.await, Ok(1));
    };
    assert_eq!(steady_allocations(ask), 0);
}

#[test]
fn a_drained_burst_of_messages_gives_its_memory_back() {
    let (sender, receiver) = unbounded_channel();
    let before = live_bytes();
    (0..1_000_000_u64).for_each(|n| sender.try_send(n).unwrap());
    assert_eq!(std::iter::from_fn(|| receiver.try_recv()).count(), 1_000_000);
    assert!(live_bytes() - before < 100_000);
}

#[test]
fn a_dropped_runtime_leaks_nothing() {
    let work = || {
        Runtime::new().block_on(async {
            let _stuck: Vec<_> = (0..1000).map(|_| spawn(sleep(Duration::MAX))).collect();
            futures::future::join_all((0..1000).map(|n| spawn(async move { vec![n] }))).await;
        });
    };
    work();
    let before = live_bytes();
    work();
    // The process keeps an inbox for each runtime that has existed at once.
    assert!(live_bytes() - before < 8192, "{} bytes", live_bytes() - before);
}

#[test]
fn a_stale_waker_pins_nothing_of_a_finished_task() {
    let finish_one = || {
        let large = [0_u8; 16 << 10];
        let task = async move { (own_waker().await, large.len()).0 };
        Runtime::new().block_on(async { spawn(task).await.unwrap() })
    };
    let (_first, before) = (finish_one(), live_bytes());
    let _stale = finish_one();
    assert!(live_bytes() - before < 8192, "{} bytes", live_bytes() - before);
}

#[test]
fn a_burst_of_other_tasks_does_not_stop_spawns_from_being_recycled() {
    let mut is_first = true;
    let step = async || {
        if std::mem::take(&mut is_first) {
            let large = [0_u8; 4096];
            let burst: Vec<_> = (0..300).map(|_| spawn(async move { large[0] })).collect();
            futures::future::join_all(burst).await;
        }
        spawn(async {}).await.unwrap();
    };
    assert_eq!(steady_allocations(step), 0);
}

#[test]
fn tasks_from_a_spawner_do_not_pile_up_in_the_runtime() {
    let runtime = Runtime::new();
    let (spawner, mut before) = (runtime.spawner(), 0);
    for round in 0..2000 {
        if round == 10 {
            before = live_bytes();
        }
        runtime.block_on(spawner.spawn(async {})).unwrap();
    }
    assert!(live_bytes() - before < 8192, "{} bytes", live_bytes() - before);
}

#[test]
fn primitives_that_were_made_elsewhere_do_not_pile_up_in_the_runtime() {
    let before = live_bytes();
    let runtime = Runtime::new();
    for _ in 0..2000 {
        let ends = oneshot::<u64>();
        runtime.block_on(async { drop(ends) });
    }
    assert!(live_bytes() - before < 8192, "{} bytes", live_bytes() - before);
}
