//! The layer that Incan's generated code calls, beside the tokio calls that it replaces.

use std::sync::Arc;

use harness::{Case, Row, Stopwatch, Target};

use super::spawn_each;
use crate::contenders;

const TASKS: u64 = 100;

pub fn rows() -> Vec<Row> {
    vec![mutex()]
}

/// A case in which each of 100 tasks repeats `step` on its own clone of `shared`, adding one to
/// the count that `count` then reads.
macro_rules! counted {
    ($rt:ident, $shared:ident = $new:expr, $step:expr, $count:expr) => {
        Case::new(stringify!($rt), |ops| {
            use contenders::$rt as rt;
            rt::run(async move {
                let ($shared, stopwatch) = ($new, Stopwatch::start());
                let tasks = spawn_each!(TASKS, |_| {
                    let $shared = $shared.clone();
                    async move {
                        for _ in 0..ops / TASKS {
                            $step;
                        }
                        1
                    }
                });
                assert_eq!((tasks.await, $count), (TASKS, ops));
                stopwatch.per(ops)
            })
        })
    };
}

fn mutex() -> Row {
    let cases = vec![
        counted!(
            chaski,
            mutex = chaski::incan::sync::Mutex::new(0),
            {
                let guard = mutex.lock().await;
                chaski::incan::task::yield_now().await;
                guard.set(guard.get() + 1);
            },
            mutex.lock().await.get()
        ),
        counted!(
            tokio,
            mutex = Arc::new(tokio::sync::Mutex::new(0)),
            {
                let mut guard = Arc::clone(&mutex).lock_owned().await;
                tokio::task::yield_now().await;
                *guard += 1;
            },
            *mutex.lock().await
        ),
    ];
    Row::new("incan/mutex", "Incan's mutex: hand-off, get and set among 100 tasks", 100_000, cases)
        .target(Target::Times(2.0))
}
