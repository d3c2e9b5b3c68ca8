//! Work that crosses threads.
#![allow(unused_mut, reason = "only some peers' receivers need `mut`")]

use std::sync::{Arc, OnceLock, mpsc};
use std::thread;
use std::time::Duration;

use harness::{Case, Row, Stopwatch, Target, Unit, cases, sum_below};

use crate::contenders::Received;
use crate::cpu::CpuClock;

pub fn rows() -> Vec<Row> {
    vec![
        blocking(),
        burst(),
        idle(),
        from_thread(),
        round_trip(),
        replies(),
        spawner(),
        mutex(),
        first_hand_over(),
    ]
}

fn blocking() -> Row {
    let cases = cases!([chaski, tokio, smol, compio], async |ops| {
        let mut sum = 0;
        let stopwatch = Stopwatch::start();
        for value in 0..ops {
            sum += rt::joined(rt::spawn_blocking(move || value).await);
        }
        assert_eq!(sum, sum_below(ops));
        stopwatch.per(ops)
    });
    Row::new("thread/blocking", "spawn_blocking round trip", 1000, cases)
        .target(Target::TimesTokio(1.0))
}

fn burst() -> Row {
    let cases = cases!([chaski, tokio, smol], async |ops| {
        let stopwatch = Stopwatch::start();
        let jobs: Vec<_> = (0..ops).map(|value| rt::spawn_blocking(move || value)).collect();
        let mut sum = 0;
        for job in jobs {
            sum += rt::joined(job.await);
        }
        assert_eq!(sum, sum_below(ops));
        stopwatch.per(ops)
    });
    Row::new("thread/burst", "spawn_blocking, 10,000 jobs at once", 10_000, cases)
        .target(Target::TimesTokio(1.0))
}

fn idle() -> Row {
    let cases = cases!([chaski, tokio, smol], async |_ops| {
        _ = rt::spawn_blocking(|| ()).await;
        let cpu = CpuClock::start();
        rt::sleep(Duration::from_millis(100)).await;
        cpu.per(1) / 1e3
    });
    Row::new("thread/idle", "processor time in the 100 ms after a blocking job", 1, cases)
        .unit(Unit::Microseconds)
        .target(Target::AtMost(500.0))
}

fn from_thread() -> Row {
    let cases = cases!([chaski, tokio, smol, kanal + tokio], async |ops| {
        let (sender, mut receiver) = lib::channel(1024);
        let stopwatch = Stopwatch::start();
        let producer = thread::spawn(move || {
            futures::executor::block_on(async {
                for value in 0..ops {
                    sender.send(value).await.unwrap();
                }
            });
        });
        let mut sum = 0;
        for _ in 0..ops {
            sum += receiver.recv().await.unwrap();
        }
        producer.join().unwrap();
        assert_eq!(sum, sum_below(ops));
        stopwatch.per(ops)
    });
    Row::new("thread/message", "message from another thread, capacity 1,024", 200_000, cases)
        .target(Target::Times(1.0))
}

/// Oneshots that stay on the thread come between those that leave it, so neither is a safe guess.
fn replies() -> Row {
    const BATCH: u64 = 1000;
    let cases = cases!([chaski, tokio, futures + tokio], async |ops| {
        let (requests, inbox) = mpsc::channel::<Vec<(u64, lib::Reply<u64>)>>();
        let server = thread::spawn(|| {
            inbox.into_iter().flatten().for_each(|(value, reply)| reply.send(value).unwrap());
        });
        let (stopwatch, mut sum) = (Stopwatch::start(), 0);
        for _ in 0..ops / BATCH {
            let (mut replies, mut answers) = (Vec::new(), Vec::new());
            for value in 0..BATCH {
                let ((near, at_once), (far, later)) = (lib::oneshot(), lib::oneshot());
                near.send(value).unwrap();
                replies.push((at_once.await.unwrap(), far));
                answers.push(later);
            }
            requests.send(replies).unwrap();
            for answer in answers {
                sum += answer.await.unwrap();
            }
        }
        let cost = stopwatch.per(ops);
        drop(requests);
        server.join().unwrap();
        assert_eq!(sum, ops / BATCH * sum_below(BATCH));
        cost
    });
    Row::new("thread/reply", "one oneshot answered here and one by a thread", 100_000, cases)
        .target(Target::TimesTokio(1.0))
}

/// Another thread spawns tasks on the runtime, which joins them.
macro_rules! spawned_from_afar {
    ($ops:ident, $runtime:expr, $spawner:ident) => {{
        let (runtime, stopwatch) = ($runtime, Stopwatch::start());
        let spawner = runtime.$spawner().clone();
        let (done, spawned) = futures::channel::oneshot::channel();
        thread::spawn(move || {
            done.send(Vec::from_iter((0..$ops).map(|value| spawner.spawn(async move { value }))))
        });
        let mut sum = 0;
        runtime.block_on(async {
            for handle in spawned.await.unwrap() {
                sum += handle.await.unwrap();
            }
        });
        assert_eq!(sum, sum_below($ops));
        stopwatch.per($ops)
    }};
}

fn spawner() -> Row {
    let cases = vec![
        Case::new("chaski", |ops| spawned_from_afar!(ops, chaski::Runtime::new(), spawner)),
        Case::new("tokio", |ops| {
            let runtime = tokio::runtime::Builder::new_current_thread().build();
            spawned_from_afar!(ops, runtime.unwrap(), handle)
        }),
    ];
    Row::new("thread/spawn", "task spawned from another thread", 100_000, cases)
        .target(Target::TimesTokio(1.0))
}

/// Two runtimes on two threads, each of which waits for the other's every message.
fn round_trip() -> Row {
    let cases = cases!([chaski, tokio, smol, kanal + tokio], async |ops| {
        let ((ask, mut asked), (answer, mut answered)) = (lib::channel(1), lib::channel(1));
        let echo = thread::spawn(move || {
            rt::run(async move {
                while let Some(value) = asked.recv().await.value() {
                    answer.send(value).await.unwrap();
                }
            });
        });
        let (stopwatch, mut sum) = (Stopwatch::start(), 0);
        for value in 0..ops {
            ask.send(value).await.unwrap();
            sum += answered.recv().await.unwrap();
        }
        let cost = stopwatch.per(ops);
        drop(ask);
        echo.join().unwrap();
        assert_eq!(sum, sum_below(ops));
        cost
    });
    Row::new("thread/round-trip", "channel round trip between two runtimes", 2000, cases)
        .target(Target::Times(2.0))
}

/// Only a change of holder counts, so that a run in which the threads never meet cannot win.
fn mutex() -> Row {
    let cases = cases!([chaski, tokio, smol], |ops| {
        let (mutex, stopwatch) = (Arc::new(lib::Mutex::new(0)), Stopwatch::start());
        let threads = [0, 1].map(|parity| {
            let mutex = mutex.clone();
            thread::spawn(move || {
                rt::run(async move {
                    let mut turns = 0;
                    while turns < ops / 2 {
                        let mut count = mutex.lock().await;
                        let is_mine = u64::from(*count % 2 == parity);
                        *count += is_mine;
                        turns += is_mine;
                    }
                });
            })
        });
        threads.into_iter().for_each(|thread| thread.join().unwrap());
        let cost = stopwatch.per(ops);
        assert_eq!(rt::run(async move { *mutex.lock().await }), ops);
        cost
    });
    Row::new("thread/mutex", "mutex hand-off between two runtimes", 4000, cases)
        .target(Target::TimesTokio(1.0))
}

/// What a process pays only once is measured only once. It leaves out the few microseconds in
/// which chaski registers for `membarrier` as the process is loaded.
fn first_hand_over() -> Row {
    static FIRST: OnceLock<f64> = OnceLock::new();
    let cases = cases!([chaski, tokio], |ops| *FIRST.get_or_init(|| {
        let (sender, mut receiver) = lib::unbounded_channel();
        let (hand_over, handed) = mpsc::channel();
        let other = thread::spawn(move || {
            let (sender, stopwatch) = (handed.recv().unwrap(), Stopwatch::start());
            lib::send_now(&sender, ops);
            stopwatch.per(1) / 1e3
        });
        rt::run(async move {
            for value in 0..ops {
                lib::send_now(&sender, value);
                assert_eq!(receiver.recv().await, Some(value));
            }
            hand_over.send(sender).unwrap();
            assert_eq!(receiver.recv().await, Some(ops));
        });
        other.join().unwrap()
    }));
    Row::new("thread/first", "first hand-over in a process that already has threads", 10_000, cases)
        .unit(Unit::Microseconds)
        .target(Target::AtMost(50.0))
}
