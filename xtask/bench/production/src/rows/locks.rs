//! Locks and the other primitives that make tasks wait for each other.
#![allow(clippy::arc_with_non_send_sync, reason = "only some peers' primitives are `Send`")]

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use harness::{Row, Stopwatch, Target, cases};

use super::spawn_each;
use crate::contenders::suspend;

const TASKS: u64 = 100;

/// Long enough for tasks just spawned to start, and queue for a lock that is held meanwhile.
const LINE_UP: Duration = Duration::from_millis(1);

pub fn rows() -> Vec<Row> {
    vec![mutex(), mutex_uncontended()]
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
