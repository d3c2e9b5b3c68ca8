//! Locks and the other primitives that make tasks wait for each other.
#![allow(clippy::arc_with_non_send_sync, reason = "only some peers' primitives are `Send`")]

use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use harness::{Row, Stopwatch, Target, cases};

use super::spawn_each;
use crate::contenders::suspend;

const TASKS: u64 = 100;

/// Long enough for tasks just spawned to start, and queue for a lock that is held meanwhile.
const LINE_UP: Duration = Duration::from_millis(1);

pub fn rows() -> Vec<Row> {
    vec![mutex(), mutex_uncontended(), semaphore(), crowd(), rwlock(), notify(), barrier()]
}

fn mutex() -> Row {
    let cases = cases!(
        [chaski, tokio, tokio_set, tokio_multi, local_sync + monoio, local_sync + tokio],
        async |ops| {
            let mutex = Arc::new(lib::Mutex::new(TASKS));
            let gate = mutex.lock().await;
            let hand_offs = spawn_each!(TASKS, |task| {
                let mutex = mutex.clone();
                async move {
                    let mut hand_offs = 0;
                    for _ in 0..ops / TASKS {
                        let mut holder = mutex.lock().await;
                        suspend().await;
                        hand_offs += u64::from(std::mem::replace(&mut *holder, task) != task);
                    }
                    hand_offs
                }
            });
            rt::sleep(LINE_UP).await;
            let stopwatch = Stopwatch::start();
            drop(gate);
            assert!(hand_offs.await > ops / 10 * 9, "the lock changes hands");
            stopwatch.per(ops)
        }
    );
    Row::new("sync/mutex", "mutex hand-off among 100 tasks", 100_000, cases)
        .target(Target::Times(3.0))
}

fn mutex_uncontended() -> Row {
    let cases = cases!([chaski, tokio, smol, futures + monoio, local_sync + monoio], async |ops| {
        let mutex = lib::Mutex::new(0);
        let stopwatch = Stopwatch::start();
        for _ in 0..ops {
            *black_box(&mutex).lock().await += 1;
        }
        assert_eq!(*mutex.lock().await, ops);
        stopwatch.per(ops)
    });
    Row::new("sync/mutex-free", "mutex locked and released, uncontended", 400_000, cases)
        .target(Target::Times(1.0))
}

fn semaphore() -> Row {
    static HOLDER: AtomicU64 = AtomicU64::new(TASKS);
    let cases = cases!(
        [chaski, tokio, tokio_set, tokio_multi, local_sync + monoio, local_sync + tokio],
        async |ops| {
            let semaphore = Arc::new(lib::Semaphore::new(1));
            let gate = semaphore.acquire().await;
            let hand_offs = spawn_each!(TASKS, |task| {
                let semaphore = semaphore.clone();
                async move {
                    let mut hand_offs = 0;
                    for _ in 0..ops / TASKS {
                        let _permit = semaphore.acquire().await;
                        suspend().await;
                        hand_offs += u64::from(HOLDER.load(Relaxed) != task);
                        HOLDER.store(task, Relaxed);
                    }
                    hand_offs
                }
            });
            rt::sleep(LINE_UP).await;
            let stopwatch = Stopwatch::start();
            drop(gate);
            assert!(hand_offs.await > ops / 10 * 9, "the permit changes hands");
            stopwatch.per(ops)
        }
    );
    Row::new("sync/semaphore", "semaphore hand-off among 100 tasks", 100_000, cases)
        .target(Target::Times(3.0))
}

fn crowd() -> Row {
    let cases = cases!([chaski, tokio, local_sync + monoio], async |ops| {
        let semaphore = Arc::new(lib::Semaphore::new(1));
        let gate = semaphore.acquire().await;
        let served = spawn_each!(ops, |_| {
            let semaphore = semaphore.clone();
            async move { u64::from(semaphore.acquire().await.is_ok()) }
        });
        _ = rt::spawn(async {}).await;
        let stopwatch = Stopwatch::start();
        drop(gate);
        assert_eq!(served.await, ops);
        stopwatch.per(ops)
    });
    Row::new("sync/crowd", "serve and join one of a million waiters", 1_000_000, cases)
        .target(Target::Times(2.0))
}

fn rwlock() -> Row {
    let cases = cases!([chaski, tokio, tokio_set, smol, tokio + compio], async |ops| {
        let lock = Arc::new(lib::RwLock::new(0));
        let stopwatch = Stopwatch::start();
        let writes = spawn_each!(TASKS, |task| {
            let lock = lock.clone();
            async move {
                let mut writes = 0;
                for turn in task..task + ops / TASKS {
                    if turn % 10 == 0 {
                        *lock.write().await += 1;
                        writes += 1;
                    } else {
                        let _reading = lock.read().await;
                        suspend().await;
                    }
                }
                writes
            }
        });
        assert_eq!(writes.await, *lock.read().await);
        stopwatch.per(ops)
    });
    Row::new("sync/rwlock", "RwLock among 100 tasks, one write in ten", 100_000, cases)
        .target(Target::Times(2.0))
}

fn notify() -> Row {
    let cases = cases!([chaski, tokio, tokio_set, tokio_multi, tokio + monoio], async |ops| {
        let pair = Arc::new((lib::Notify::new(), lib::Notify::new()));
        let answers = spawn_each!(1, |_| {
            let pair = pair.clone();
            async move {
                for _ in 0..ops {
                    pair.0.notified().await;
                    pair.1.notify_one();
                }
                ops
            }
        });
        let stopwatch = Stopwatch::start();
        for _ in 0..ops {
            pair.0.notify_one();
            pair.1.notified().await;
        }
        assert_eq!(answers.await, ops);
        stopwatch.per(ops)
    });
    Row::new("sync/notify", "Notify round trip", 100_000, cases).target(Target::Times(3.0))
}

fn barrier() -> Row {
    let cases = cases!([chaski, tokio, tokio_set, smol, tokio + monoio], async |ops| {
        let barrier = Arc::new(lib::Barrier::new(TASKS as usize));
        let stopwatch = Stopwatch::start();
        let leaders = spawn_each!(TASKS, |_| {
            let barrier = barrier.clone();
            async move {
                let mut leads = 0;
                for _ in 0..ops / TASKS {
                    leads += u64::from(lib::leads(barrier.wait().await));
                }
                leads
            }
        });
        assert_eq!(leaders.await, ops / TASKS);
        stopwatch.per(ops)
    });
    Row::new("sync/barrier", "arrival at a barrier of 100 tasks", 100_000, cases)
        .target(Target::Times(2.0))
}
