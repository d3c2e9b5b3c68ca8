//! Waiting for several futures in one task.

use std::hint::black_box;
use std::time::Duration;

use harness::{Row, Stopwatch, Target, cases, sum_below};

use super::spawn_each;
use crate::contenders::suspend;

const TASKS: u64 = 100;

pub fn rows() -> Vec<Row> {
    vec![join(), join_ready(), race(), timeout_join()]
}

/// Awaits an expression of `value` for many values, in 100 tasks. It must give `value` back.
macro_rules! repeated {
    ($ops:ident, |$value:ident| $operation:expr) => {{
        let stopwatch = Stopwatch::start();
        let sum = spawn_each!(TASKS, |_| async move {
            let mut sum = 0;
            for $value in 0..$ops / TASKS {
                sum += $operation;
            }
            sum
        });
        assert_eq!(sum.await, TASKS * sum_below($ops / TASKS));
        stopwatch.per($ops)
    }};
}

async fn soon(value: u64) -> u64 {
    suspend().await;
    value
}

fn join() -> Row {
    let cases = cases!([chaski, tokio, futures + tokio, futures + monoio], async |ops| {
        repeated!(ops, |value| {
            let (first, second, third) = lib::join((soon(value), soon(1), soon(1))).await;
            first + second - third
        })
    });
    Row::new("branch/join", "join of three that suspend once", 100_000, cases)
        .target(Target::Times(1.0))
}

fn join_ready() -> Row {
    let cases = cases!([chaski, tokio, futures + tokio], async |ops| {
        let now = async |value: u64| black_box(value);
        repeated!(ops, |value| {
            let (first, second, third) = lib::join((now(value), now(1), now(1))).await;
            first + second - third
        })
    });
    Row::new("branch/join-ready", "join of three that are ready", 400_000, cases)
        .target(Target::Within(2.0))
}

fn race() -> Row {
    let cases = cases!([chaski, tokio, futures + tokio, futures + monoio], async |ops| {
        repeated!(ops, |value| lib::race((std::future::pending(), soon(value))).await)
    });
    Row::new("branch/race", "race of two, the winner suspends once", 200_000, cases)
        .target(Target::Times(1.0))
}

fn timeout_join() -> Row {
    let cases = cases!([chaski, tokio, monoio], async |ops| {
        repeated!(ops, |value| {
            let handle = rt::spawn(async move { value });
            rt::join_within(Duration::from_secs(30), handle).await
        })
    });
    Row::new("branch/timeout-join", "spawn, and join under a timeout", 100_000, cases)
        .target(Target::Times(2.0))
}
