//! Task groups and cancellation tokens.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use harness::{Row, Stopwatch, Target, cases, sum_below};

use super::spawn_each;
use crate::contenders::{Received, suspend};

const BATCH: u64 = 10_000;

pub fn rows() -> Vec<Row> {
    vec![task_group(), child_tokens(), token_run()]
}

fn task_group() -> Row {
    let cases = cases!([chaski, tokio, tokio_set, monoio], async |ops| {
        let mut group = lib::Group::default();
        let mut sum = 0;
        let stopwatch = Stopwatch::start();
        for first in (0..ops).step_by(BATCH as usize) {
            for id in first..first + BATCH {
                group.spawn(id, async move { Ok(id) });
            }
            while let Some((id, value)) = group.next().await {
                sum += id + value;
            }
        }
        assert_eq!(sum, 2 * sum_below(ops));
        stopwatch.per(ops)
    });
    Row::new("task/group", "task group: spawn and take the outcome", 100_000, cases)
        .target(Target::Times(3.0))
}

fn child_tokens() -> Row {
    static WAITING: AtomicU64 = AtomicU64::new(0);
    let cases = cases!(
        [chaski, tokio_util + tokio, tokio_util + tokio_set, tokio_util + monoio],
        async |ops| {
            WAITING.store(0, Relaxed);
            let parent = lib::CancellationToken::new();
            let sum = spawn_each!(ops, |value| {
                let child = parent.child_token();
                async move {
                    WAITING.fetch_add(1, Relaxed);
                    child.cancelled().await;
                    value
                }
            });
            while WAITING.load(Relaxed) < ops {
                rt::sleep(std::time::Duration::from_millis(1)).await;
            }
            let stopwatch = Stopwatch::start();
            parent.cancel();
            assert_eq!(sum.await, sum_below(ops));
            stopwatch.per(ops)
        }
    );
    Row::new("cancel/tree", "cancel and join one of 10,000 child tokens", BATCH, cases)
        .target(Target::Times(2.0))
}

fn token_run() -> Row {
    const TASKS: u64 = 100;
    let cases = cases!([chaski, tokio_util + tokio, tokio_util + monoio], async |ops| {
        let token = lib::CancellationToken::new();
        let stopwatch = Stopwatch::start();
        let sum = spawn_each!(TASKS, |_| {
            let token = token.clone();
            async move {
                let mut sum = 0;
                for value in 0..ops / TASKS {
                    let operation = async move {
                        suspend().await;
                        value
                    };
                    sum += lib::run_until(&token, operation).await.value().unwrap();
                }
                sum
            }
        });
        assert_eq!(sum.await, TASKS * sum_below(ops / TASKS));
        stopwatch.per(ops)
    });
    Row::new("cancel/run", "operation that suspends once, run under a token", 100_000, cases)
        .target(Target::Times(2.0))
}
