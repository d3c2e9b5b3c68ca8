//! Timers on the real clock.

use std::time::{Duration, Instant};

use harness::{Row, Stopwatch, Target, Unit, cases, scatter, sum_below};

use super::spawn_each;
use crate::contenders::suspend;
use crate::cpu::CpuClock;

pub fn rows() -> Vec<Row> {
    vec![timeout(), timeout_unused(), firing(), lateness()]
}

fn timeout() -> Row {
    const TASKS: u64 = 100;
    let cases =
        cases!([chaski, tokio, tokio_set, tokio_multi, smol, monoio, compio], async |ops| {
            for sleeper in 0..10_000 {
                let duration = Duration::from_millis(60_000 + scatter(sleeper) % 60_000);
                rt::detach(async move { _ = rt::sleep(duration).await });
            }
            rt::sleep(Duration::from_millis(2)).await;
            let stopwatch = Stopwatch::start();
            let sum = spawn_each!(TASKS, |_| async move {
                let mut sum = 0;
                for value in 0..ops / TASKS {
                    let operation = async move {
                        suspend().await;
                        value
                    };
                    sum += rt::timeout(Duration::from_secs(30), operation).await.unwrap();
                }
                sum
            });
            assert_eq!(sum.await, TASKS * sum_below(ops / TASKS));
            stopwatch.per(ops)
        });
    Row::new("time/timeout", "timeout armed and cancelled, 10,000 timers live", 100_000, cases)
        .target(Target::Times(2.0))
}

fn timeout_unused() -> Row {
    let cases = cases!([chaski, tokio, monoio, compio], async |ops| {
        let mut sum = 0;
        let stopwatch = Stopwatch::start();
        for value in 0..ops {
            let operation = std::future::ready(std::hint::black_box(value));
            sum += rt::timeout(Duration::from_secs(30), operation).await.unwrap();
        }
        assert_eq!(sum, sum_below(ops));
        stopwatch.per(ops)
    });
    Row::new("time/timeout-ready", "timeout around a ready operation", 200_000, cases)
        .target(Target::Times(1.0))
}

fn firing() -> Row {
    const TASKS: u64 = 10_000;
    let cases = cases!([chaski, tokio, tokio_set, smol, monoio, compio], async |ops| {
        let cpu = CpuClock::start();
        let on_time = spawn_each!(TASKS, |task| async move {
            let (start, mut asked) = (Instant::now(), Duration::ZERO);
            for turn in 0..ops / TASKS {
                let duration = Duration::from_micros(1000 + scatter(turn * TASKS + task) % 9000);
                rt::sleep(duration).await;
                asked += duration;
            }
            u64::from(start.elapsed() >= asked)
        });
        assert_eq!(on_time.await, TASKS);
        cpu.per(ops)
    });
    Row::new("time/fire", "processor time of a real sleep, 10,000 tasks", 100_000, cases)
        .target(Target::Times(2.0))
}

fn lateness() -> Row {
    const SLEEP: Duration = Duration::from_micros(200);
    let cases = cases!([chaski, tokio, smol, monoio, compio], async |ops| {
        let mut lateness = Vec::new();
        for _ in 0..ops {
            let start = Instant::now();
            rt::sleep(SLEEP).await;
            lateness.push(start.elapsed().checked_sub(SLEEP).expect("a sleep is never early"));
        }
        lateness.sort();
        lateness[lateness.len() / 2].as_secs_f64() * 1e6
    });
    Row::new("time/lateness", "median lateness of a real 200 µs sleep", 51, cases)
        .unit(Unit::Microseconds)
        .target(Target::TimesTokio(10.0))
}
