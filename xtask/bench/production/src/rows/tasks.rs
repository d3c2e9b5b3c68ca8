//! Spawning, joining and switching tasks.

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use futures::channel::oneshot;
use harness::{Case, Row, Stopwatch, Target, Unit, cases, sum_below};

use super::spawn_each;

pub fn rows() -> Vec<Row> {
    vec![
        Row::new("task/spawn", "spawn and join, batches of 10,000", 200_000, spawn::<10_000, 0>())
            .target(Target::Times(2.0)),
        Row::new("task/spawn-few", "spawn and join, batches of 3", 150_000, spawn::<3, 0>())
            .target(Target::Times(2.0)),
        Row::new(
            "task/spawn-large",
            "spawn and join, 1 KB futures",
            100_000,
            spawn::<1000, 1024>(),
        )
        .target(Target::Times(2.0)),
        Row::new(
            "task/spawn-many",
            "spawn and join, a million at once",
            1_000_000,
            spawn::<1_000_000, 0>(),
        )
        .target(Target::Times(2.0)),
        chain(),
        yielding(),
        asleep(),
        abort(),
    ]
}

fn spawn<const BATCH: u64, const BALLAST: usize>() -> Vec<Case> {
    cases!([chaski, tokio, tokio_set, tokio_multi, smol, monoio, compio], async |ops| {
        let mut handles = Vec::with_capacity(BATCH as usize);
        let mut sum = 0;
        let stopwatch = Stopwatch::start();
        for first in (0..ops).step_by(BATCH as usize) {
            for value in first..first + BATCH {
                let ballast = [0_u8; BALLAST];
                handles.push(rt::spawn(async move {
                    black_box(&ballast);
                    value
                }));
            }
            for handle in handles.drain(..) {
                sum += rt::joined(handle.await);
            }
        }
        assert_eq!(sum, sum_below(ops));
        stopwatch.per(ops)
    })
}

fn chain() -> Row {
    // compio takes a hundred times as long as the others here, which would only slow the run.
    let cases = cases!([chaski, tokio, tokio_set, tokio_multi, smol, monoio], async |ops| {
        fn link(remaining: u64, sum: u64, done: oneshot::Sender<u64>) {
            rt::detach(async move {
                match remaining.checked_sub(1) {
                    Some(next) => link(next, sum + next, done),
                    None => done.send(sum).unwrap(),
                }
            });
        }
        let (done, finished) = oneshot::channel();
        let stopwatch = Stopwatch::start();
        link(ops, 0, done);
        assert_eq!(finished.await, Ok(sum_below(ops)));
        stopwatch.per(ops)
    });
    Row::new("task/chain", "a task that spawns the next", 200_000, cases).target(Target::Times(4.0))
}

fn yielding() -> Row {
    const TASKS: u64 = 100;
    static LAST_TO_RUN: AtomicU64 = AtomicU64::new(0);
    let cases = cases!([chaski, tokio, tokio_set, tokio_multi, smol, compio], async |ops| {
        let stopwatch = Stopwatch::start();
        let switches = spawn_each!(TASKS, |task| async move {
            let mut switches = 0;
            for _ in 0..ops / TASKS {
                LAST_TO_RUN.store(task, Relaxed);
                rt::yield_now().await;
                switches += u64::from(LAST_TO_RUN.load(Relaxed) != task);
            }
            switches
        });
        assert!(switches.await > ops / 10 * 9, "a yield lets another task run");
        stopwatch.per(ops)
    });
    Row::new("task/yield", "yield, 100 tasks", 400_000, cases).target(Target::Times(3.0))
}

fn asleep() -> Row {
    static ASLEEP: AtomicU64 = AtomicU64::new(0);
    let cases = cases!([chaski, tokio, tokio_set, smol, monoio, compio], async |ops| {
        ASLEEP.store(0, Relaxed);
        let bytes = crate::heap::growth(async {
            for _ in 0..ops {
                rt::detach(async {
                    ASLEEP.fetch_add(1, Relaxed);
                    rt::sleep(Duration::from_secs(3600)).await;
                });
            }
            while ASLEEP.load(Relaxed) < ops {
                rt::sleep(Duration::from_millis(1)).await;
            }
        });
        bytes.await / ops as f64
    });
    Row::new("task/asleep", "heap bytes of a task asleep", 100_000, cases)
        .unit(Unit::Bytes)
        .target(Target::AtMost(128.0))
}

fn abort() -> Row {
    const BATCH: u64 = 1000;
    let cases = cases!([chaski, tokio, tokio_set], async |ops| {
        let (stopwatch, mut cancelled) = (Stopwatch::start(), 0);
        for _ in 0..ops / BATCH {
            let sleeper = |_| rt::spawn(rt::sleep(Duration::from_secs(30)));
            let handles: Vec<_> = (0..BATCH).map(sleeper).collect();
            _ = rt::spawn(async {}).await;
            handles.iter().for_each(|handle| handle.abort());
            for handle in handles {
                cancelled += u64::from(handle.await.is_err_and(|error| error.is_cancelled()));
            }
        }
        assert_eq!(cancelled, ops);
        stopwatch.per(ops)
    });
    Row::new("task/abort", "spawn, abort and join a sleeping task", 100_000, cases)
        .target(Target::Times(2.0))
}
