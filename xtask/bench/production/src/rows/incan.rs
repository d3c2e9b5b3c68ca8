//! The layer that Incan's generated code calls, beside the tokio calls that it replaces.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures::future::{FutureExt, select_all};
use harness::{Case, Row, Stopwatch, Target};

use super::spawn_each;
use crate::contenders::{self, suspend};

const TASKS: u64 = 100;

pub fn rows() -> Vec<Row> {
    vec![mutex(), rwlock(), request(), race()]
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

fn rwlock() -> Row {
    let cases = vec![
        counted!(
            chaski,
            lock = chaski::incan::sync::RwLock::new(0),
            {
                let seen = lock.read().await.get();
                let guard = lock.write().await;
                guard.set(guard.get().max(seen) + 1);
            },
            lock.read().await.get()
        ),
        counted!(
            tokio,
            lock = Arc::new(tokio::sync::RwLock::new(0)),
            {
                let seen = *Arc::clone(&lock).read_owned().await;
                let mut guard = Arc::clone(&lock).write_owned().await;
                *guard = seen.max(*guard) + 1;
            },
            *lock.read().await
        ),
    ];
    Row::new("incan/rwlock", "Incan's RwLock: a read and a write among 100 tasks", 100_000, cases)
        .target(Target::Times(2.0))
}

fn request() -> Row {
    let cases = vec![
        counted!(
            chaski,
            total = Rc::new(Cell::new(0)),
            {
                let (reply, answer) = chaski::incan::channel::oneshot();
                chaski::incan::task::spawn(async move { reply.send(1) });
                let answer = chaski::incan::time::timeout(30.0, answer.recv()).await;
                total.update(|total| total + answer.unwrap().unwrap());
            },
            total.get()
        ),
        counted!(
            tokio,
            total = Rc::new(Cell::new(0)),
            {
                let (reply, answer) = tokio::sync::oneshot::channel();
                tokio::task::spawn_local(async move { reply.send(1) });
                let answer = tokio::time::timeout(Duration::from_secs(30), answer).await;
                total.update(|total| total + answer.unwrap().unwrap());
            },
            total.get()
        ),
    ];
    Row::new("incan/request", "Incan's spawn, oneshot and timeout", 100_000, cases)
        .target(Target::Times(2.0))
}

/// Both box their arms, as the compiler's output does.
fn race() -> Row {
    use chaski::incan::race::{scoped_arm, scoped_race};
    let cases = vec![
        counted!(
            chaski,
            total = Rc::new(Cell::new(0)),
            {
                let late = scoped_arm(chaski::incan::time::sleep(30.0), |()| 0);
                let won = scoped_race(vec![scoped_arm(suspend(), |()| 1), late]).await;
                total.update(|total| total + won);
            },
            total.get()
        ),
        counted!(
            tokio,
            total = Rc::new(Cell::new(0)),
            {
                let late = tokio::time::sleep(Duration::from_secs(30)).map(|()| 0).boxed();
                let (won, ..) = select_all([suspend().map(|()| 1).boxed(), late]).await;
                total.update(|total| total + won);
            },
            total.get()
        ),
    ];
    Row::new("incan/race", "Incan's race of an operation and a sleep", 100_000, cases)
        .target(Target::Times(2.0))
}
