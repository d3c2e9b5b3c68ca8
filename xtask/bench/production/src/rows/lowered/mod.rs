//! Incan programs built by `chaski build`, beside the same programs written in Rust on chaski.

mod twins;

use std::hint::black_box;

use harness::{Case, Row, Stopwatch, Target};
use xshell::cmd;

/// The row of the program and the twin that are called `$name`.
macro_rules! row {
    ($name:ident, $about:literal, $ops:literal) => {{
        const PROGRAM: &str = include_str!(concat!(stringify!($name), ".incn"));
        let cases = vec![
            Case::new("chaski", |ops| lowered(PROGRAM, twins::$name(ops), ops)),
            Case::new("rust", |ops| by_hand(|| twins::$name(black_box(ops)), ops)),
        ];
        Row::new(concat!("lowered/", stringify!($name)), $about, $ops, cases)
    }};
}

pub fn rows() -> Vec<Row> {
    let rows = [
        row!(batches, "Incan: map and batches, an item", 10_000_000),
        row!(orders, "Incan: async for over pages of records, a record", 1_000_000),
        row!(concurrent, "Incan: for_each_concurrent with a mutex, an item", 2_000_000),
        row!(sessions, "Incan: async with, join and race for, a round", 500_000),
        row!(tasks, "Incan: spawn, join and send, a task", 1_000_000),
        row!(group, "Incan: task group under a semaphore, a task", 1_000_000),
    ];
    rows.map(|row| row.target(Target::WithinPercent(10.0)).slow()).into()
}

/// The program prints its answer, which must be its twin's, and the nanoseconds that it took.
fn lowered(program: &str, twin: impl Future<Output = i64>, ops: u64) -> f64 {
    let (shell, chaski) = super::commands::command();
    shell.write_file("lowered.incn", program).unwrap();
    cmd!(shell, "{chaski} build lowered.incn -o lowered").read().unwrap();
    let (binary, expected) = (shell.current_dir().join("lowered"), chaski::block_on(twin));
    let once = || {
        let printed = cmd!(shell, "{binary}").read().unwrap();
        let (answer, nanos) = printed.split_once(' ').unwrap();
        assert_eq!(answer.parse(), Ok(expected));
        nanos.parse::<f64>().unwrap() / ops as f64
    };
    best_of_three(once)
}

fn by_hand<F: Future<Output = i64>>(program: impl Fn() -> F, ops: u64) -> f64 {
    best_of_three(|| {
        let stopwatch = Stopwatch::start();
        assert!(black_box(chaski::block_on(program())) > 0);
        stopwatch.per(ops)
    })
}

fn best_of_three(once: impl Fn() -> f64) -> f64 {
    once().min(once()).min(once())
}
