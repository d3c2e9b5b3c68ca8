//! Locks and signals. A waiter that is cut must leave the others as if it had never come.

use std::cell::Cell;
use std::rc::Rc;

use chaski::sync::{Barrier, Mutex, Notify, RwLock, Semaphore};
use chaski::task::{spawn, yield_now};
use chaski::testing::{Cut, VirtualClock};

#[chaski::test(exhaustive, forbid_leftovers)]
async fn a_mutex_loses_no_update_and_strands_nobody(_: VirtualClock, cut: Cut) {
    let add = async |total: Mutex<u32>| {
        let mut total = total.lock().await;
        let before = *total;
        yield_now().await;
        *total = before + 1;
    };
    let total = Mutex::new(0);
    let others = [spawn(add(total.clone())), spawn(add(total.clone()))];
    yield_now().await;
    let added = cut.run(add(total.clone())).await.is_some();
    for other in others {
        other.await.unwrap();
    }
    assert_eq!(*total.try_lock().unwrap(), 2 + u32::from(added));
}

#[chaski::test(exhaustive, forbid_leftovers)]
async fn readers_never_see_a_write_half_done(_: VirtualClock, cut: Cut) {
    let pair = RwLock::new((0, 0));
    let (read, written) = (pair.clone(), pair.clone());
    let reader = spawn(async move {
        let pair = read.read().await;
        yield_now().await;
        assert_eq!(pair.0, pair.1);
    });
    let writer = spawn(async move {
        let mut pair = written.write().await;
        pair.0 += 1;
        yield_now().await;
        pair.1 += 1;
    });
    yield_now().await;
    if let Some(pair) = cut.run(pair.write()).await {
        assert_eq!(pair.0, pair.1);
    }
    reader.await.unwrap();
    writer.await.unwrap();
    assert_eq!(*pair.try_write().unwrap(), (1, 1));
}

#[chaski::test(exhaustive, forbid_leftovers)]
async fn a_semaphore_conserves_its_permits(_: VirtualClock, cut: Cut) {
    let (permits, used) = (Semaphore::new(2), Rc::new(Cell::new(0)));
    let work = async |permits: Semaphore, used: Rc<Cell<u32>>, count| {
        let _permit = permits.acquire_many(count).await.unwrap();
        assert!(used.replace(used.get() + count) + count <= 2);
        yield_now().await;
        used.set(used.get() - count);
    };
    let others = [1, 2].map(|count| spawn(work(permits.clone(), Rc::clone(&used), count)));
    yield_now().await;
    if let Some(_all) = cut.run(permits.acquire_many(2)).await {
        assert_eq!(used.get(), 0);
    }
    for other in others {
        other.await.unwrap();
    }
    assert_eq!(permits.available_permits(), 2);
}

#[chaski::test(exhaustive, forbid_leftovers)]
async fn a_notification_is_used_or_passed_on(_: VirtualClock, cut: Cut) {
    let signal = Notify::new();
    let (raised, heard) = (signal.clone(), signal.clone());
    let other = async move {
        heard.notified().await;
        heard.notify_one();
    };
    let other = spawn(other);
    spawn(async move { raised.notify_one() });
    if cut.run(signal.notified()).await.is_some() {
        signal.notify_one();
    }
    other.await.unwrap();
}

#[chaski::test(exhaustive, forbid_leftovers)]
async fn a_barrier_opens_only_when_everyone_is_at_it(clock: VirtualClock, cut: Cut) {
    let barrier = Barrier::new(3);
    let arrive = async |barrier: Barrier| _ = barrier.wait().await;
    let others = [spawn(arrive(barrier.clone())), spawn(arrive(barrier.clone()))];
    let passed = cut.run(barrier.wait()).await.is_some();
    clock.settle().await;
    let [first, second] = others.each_ref().map(|other| other.is_finished());
    assert!(first == second && (first || !passed));
    if !first {
        barrier.wait().await;
    }
}
