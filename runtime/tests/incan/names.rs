//! Every name, signature and bound, as generated code uses it. It is enough that this compiles.
#![allow(dead_code)]

use std::error::Error;
use std::fmt::{Debug, Display};
use std::rc::Rc;
use std::time::Duration;

use chaski::incan::channel::*;
use chaski::incan::race::*;
use chaski::incan::sync::*;
use chaski::incan::task::*;
use chaski::incan::time::*;
use chaski::incan::{compat, runtime};

/// Implements nothing but `Send` and `Sync`.
struct Bare;

fn handle<T: Send + Sync + Debug + Clone + 'static>() {}
fn owned<T: Send + Sync + Debug + 'static>() {}
fn error<T: Send + Sync + Clone + Debug + Display + Error>() {}

fn bounds() {
    handle::<(RawSender<Bare>, RawReceiver<Bare>, RawOneshotSender<Bare>, RawOneshotReceiver<Bare>)>(
    );
    handle::<(RawMutex<Bare>, RawRwLock<Bare>, RawSemaphore, RawBarrier, Notify)>();
    handle::<(
        WatchSender<Bare>,
        WatchReceiver<Bare>,
        BroadcastSender<Bare>,
        BroadcastReceiver<Bare>,
    )>();
    owned::<(RawMutexGuard<Bare>, RawRwLockReadGuard<Bare>, RawRwLockWriteGuard<Bare>)>();
    owned::<(RawSenderPermit<Bare>, RawSemaphorePermit, JoinHandle<Bare>)>();
    owned::<(MutexGuard<std::cell::Cell<u8>>, TaskGroup<Bare, Bare, Bare>)>();
    error::<TaskJoinError>();
    error::<SendError<u8>>();
    error::<RecvError>();
    error::<BroadcastRecvError>();
    error::<TimeoutError>();
    error::<SemaphoreAcquireError>();
    error::<runtime::RuntimeInitError>();
}

async fn tasks<T: Send + 'static>(future: impl RuntimeFuture<T>, job: impl RuntimeFnOnce<T>) {
    let _: () = yield_now().await;
    let handles: [JoinHandle<T>; 2] = [spawn(future), spawn_blocking(job)];
    let [first, second] = handles;
    JoinHandle::abort(&first);
    let _: TimeoutJoinOutcome<T> = timeout_join(1.0_f64, first).await;
    let error: TaskJoinError = match timeout_join_ms(1_i64, second).await {
        TimeoutJoinOutcome::<T>::Completed(_) => return,
        TimeoutJoinOutcome::JoinFailed(error) => error,
        TimeoutJoinOutcome::TimedOut(handle) => handle.await.err().unwrap(),
    };
    let _: (String, Option<String>) = (error.message(), error.source());
    let _: [bool; 2] = [error.is_cancelled(), error.is_panic()];
}

async fn futures_and_arms_need_not_be_send(local: Rc<i64>) {
    let borrowed = scoped_arm(async { *local }, |value| value + *local);
    let _: i64 = scoped_race(vec![borrowed, scoped_arm(sleep(1.0), |()| 0)]).await;
    let captured = Rc::clone(&local);
    let _arm: RaceArm<i64> = arm(spawn(async move { *local }), move |_| *captured);
}

async fn races<T, R>(future: impl RuntimeFuture<T>, on_win: impl RuntimeRaceCallback<T, R>) -> R {
    let _: Option<u8> = race_timeout(1.0_f64, async { 1 }).await;
    race(vec![arm(future, on_win)]).await
}

async fn timers() {
    let durations: [Duration; 2] = [clamp_seconds(1.0_f64), clamp_millis(1_i64)];
    let _: () = compat::time::sleep(durations[0]).await;
    let _: Result<u8, _> = compat::time::timeout(durations[1], async { 1 }).await;
}

fn the_test_harness() -> u8 {
    static RUNTIME: std::sync::OnceLock<compat::runtime::Runtime> = std::sync::OnceLock::new();
    let build = || {
        let built = compat::runtime::Builder::new_multi_thread().enable_all().build();
        built.unwrap_or_else(|error| panic!("{error}"))
    };
    RUNTIME.get_or_init(build).block_on(async { 1 })
}

async fn channels<T>(value: impl Fn() -> T) {
    let _: (Sender<T>, Receiver<T>) = unbounded_channel();
    let (tx, rx): (RawSender<T>, RawReceiver<T>) = channel(1_i64);
    let _: [Result<(), SendError<T>>; 2] =
        [tx.send(value()).await, sender_send(&tx, value()).await];
    let _: [Result<(), SendError<T>>; 2] = [tx.try_send(value()), sender_try_send(&tx, value())];
    let [permit, _]: [Result<SenderPermit<T>, SendError<()>>; 2] =
        [tx.reserve().await, sender_reserve(&tx).await];
    let permit: RawSenderPermit<T> = permit.unwrap();
    let _: T = permit.send(value()).unwrap_err().value;
    let _: T = sender_permit_send(&permit, value()).unwrap_err().into_value();
    let _: [Option<T>; 2] = [rx.recv().await, receiver_recv(&rx).await];
    let _: [Option<T>; 2] = [rx.try_recv(), receiver_try_recv(&rx)];
    let _: [bool; 4] = [tx.is_closed(), sender_is_closed(&tx), rx.close(), receiver_close(&rx)];

    let (tx, rx): (OneshotSender<T>, OneshotReceiver<T>) = oneshot();
    let _: [Result<(), T>; 2] = [tx.send(value()), oneshot_sender_send(&tx, value())];
    let _: [Result<T, RecvError>; 2] = [rx.recv().await, oneshot_receiver_recv(&rx).await];
}

async fn locks<T: Clone>(value: T) {
    let [mutex, _]: [RawMutex<T>; 2] = [Mutex::new(value.clone()), mutex_new(value.clone())];
    let _: [Option<MutexGuard<T>>; 2] = [mutex.try_lock(), mutex_try_lock(&mutex)];
    let [guard, _]: [RawMutexGuard<T>; 2] = [mutex.lock().await, mutex_lock(&mutex).await];
    guard.set(mutex_guard_get(&guard));
    mutex_guard_set(&guard, guard.get());

    let [lock, _]: [RawRwLock<T>; 2] = [RwLock::new(value.clone()), rwlock_new(value)];
    let _: [Option<RwLockReadGuard<T>>; 2] = [lock.try_read(), rwlock_try_read(&lock)];
    let _: [Option<RwLockWriteGuard<T>>; 2] = [lock.try_write(), rwlock_try_write(&lock)];
    let [guard, _]: [RawRwLockReadGuard<T>; 2] = [lock.read().await, rwlock_read(&lock).await];
    let _: [T; 2] = [guard.get(), rwlock_read_guard_get(&guard)];
    let [guard, _]: [RawRwLockWriteGuard<T>; 2] = [lock.write().await, rwlock_write(&lock).await];
    guard.set(rwlock_write_guard_get(&guard));
    rwlock_write_guard_set(&guard, guard.get());
}

async fn counts() {
    let [slots, _]: [RawSemaphore; 2] = [Semaphore::new(1_i64), semaphore_new(1_i64)];
    let _: [Result<SemaphorePermit, SemaphoreAcquireError>; 2] =
        [slots.acquire().await, semaphore_acquire(&slots).await];
    let _: [Option<RawSemaphorePermit>; 2] = [slots.try_acquire(), semaphore_try_acquire(&slots)];
    let _: [i64; 2] = [slots.available_permits(), semaphore_available_permits(&slots)];
    let [barrier, _]: [RawBarrier; 2] = [Barrier::new(1_i64), barrier_new(1_i64)];
    let _: [i64; 2] = [barrier.wait().await, barrier_wait(&barrier).await];
}

fn waits_can_go_to_another_executors_threads() -> impl Send {
    (channels(|| 0), locks(0), counts(), timers())
}
