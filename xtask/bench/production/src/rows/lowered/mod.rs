//! Incan programs built by `chaski build`, beside the same programs written in Rust on chaski.

use std::hint::black_box;

use chaski::channel::channel;
use chaski::iter::AsyncIterator;
use chaski::task::{spawn, yield_now};
use harness::{Case, Row, Stopwatch, Target};
use xshell::cmd;

pub fn rows() -> Vec<Row> {
    let rows = [
        Row::new(
            "lowered/batches",
            "Incan: map and batches, an item",
            10_000_000,
            vec![
                Case::new("chaski", |ops| lowered(include_str!("batches.incn"), batches(ops), ops)),
                Case::new("rust", |ops| by_hand(batches(ops), ops)),
            ],
        ),
        Row::new(
            "lowered/tasks",
            "Incan: spawn, join and send, a task",
            1_000_000,
            vec![
                Case::new("chaski", |ops| lowered(include_str!("tasks.incn"), tasks(ops), ops)),
                Case::new("rust", |ops| by_hand(tasks(ops), ops)),
            ],
        ),
    ];
    rows.map(|row| row.target(Target::WithinPercent(10.0)).slow()).into()
}

/// The program prints its answer, which must be its twin's, and the nanoseconds that it took.
fn lowered(program: &str, twin: impl Future<Output = i64>, ops: u64) -> f64 {
    let (shell, chaski) = super::commands::command();
    shell.write_file("lowered.incn", program).unwrap();
    cmd!(shell, "{chaski} build lowered.incn -o lowered").read().unwrap();
    let (binary, expected) = (shell.current_dir().join("lowered"), chaski::block_on(twin));
    let once = |_| {
        let printed = cmd!(shell, "{binary}").read().unwrap();
        let (answer, nanos) = printed.split_once(' ').unwrap();
        assert_eq!(answer.parse(), Ok(expected));
        nanos.parse::<f64>().unwrap() / ops as f64
    };
    (0..3).map(once).fold(f64::INFINITY, f64::min)
}

fn by_hand(program: impl Future<Output = i64>, ops: u64) -> f64 {
    let stopwatch = Stopwatch::start();
    assert!(black_box(chaski::block_on(program)) > 0);
    stopwatch.per(ops)
}

struct Readings {
    left: u64,
    state: i64,
}

impl AsyncIterator for Readings {
    type Item = i64;

    async fn next(&mut self) -> Option<i64> {
        self.left = self.left.checked_sub(1)?;
        self.state = (self.state * 75 + 74).rem_euclid(65537);
        Some(self.state)
    }
}

async fn batches(left: u64) -> i64 {
    let calibrate = |reading| if reading % 64 == 0 { Err(reading) } else { Ok(reading * 3) };
    let mut total = 0;
    let _outcome = (Readings { left, state: 1 }.map(calibrate).results())
        .for_each_batch(500, |batch| total += batch.iter().sum::<i64>())
        .ignore_item_errors()
        .await;
    total
}

async fn tasks(ops: u64) -> i64 {
    const WORKERS: u64 = 100;
    let (sender, results) = channel(64);
    for _ in 0..WORKERS {
        let sender = sender.clone();
        spawn(async move {
            for number in 0..(ops / WORKERS) as i64 {
                let square = spawn(async move {
                    yield_now().await;
                    number * number
                });
                sender.send(square.await.unwrap()).await.unwrap();
            }
        });
    }
    let mut total = 0;
    for _ in 0..ops {
        total += results.recv().await.unwrap();
    }
    total
}
