//! Every handle that can cross threads, used from two runtimes and a foreign executor at once, by
//! callers who keep giving up. Nothing wakes a waiter twice, so a lost wake is a hang.

use std::future::pending;
use std::pin::pin;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::task::Poll;
use std::thread;

use chaski::Runtime;
use chaski::prelude::*;
use futures::{AsyncReadExt, AsyncWriteExt};

use crate::support::{Drops, with_time_limit};

/// Well past the number of uses after which a primitive's lock is biased to one thread.
const ROUNDS: usize = 500;

/// Runs `work` on each executor with its number, all starting together.
fn on_three_executors<T: Send>(work: impl AsyncFn(usize) -> T + Sync) -> [T; 3] {
    let start = std::sync::Barrier::new(3);
    let work = async |number| (start.wait(), work(number).await).1;
    thread::scope(|scope| {
        let first = scope.spawn(|| chaski::block_on(work(0)));
        let second = scope.spawn(|| Runtime::new().block_on(work(1)));
        let foreign = scope.spawn(|| futures::executor::block_on(work(2)));
        [first, second, foreign].map(|thread| thread.join().unwrap())
    })
}

/// Begins a wait and gives it up, unless it is ready at once, and then waits in earnest.
async fn fickle<F: Future>(wait: impl Fn() -> F) -> F::Output {
    {
        let mut first = pin!(wait());
        if let Poll::Ready(output) = futures::poll!(&mut first) {
            return output;
        }
        thread::yield_now();
    }
    wait().await
}

#[test]
fn locks_stay_exclusive_when_another_thread_drops_their_guards() {
    with_time_limit(|| {
        let (mutex, rwlock) = (Mutex::new(0), RwLock::new((0, 0)));
        let (janitor, guards) = std::sync::mpsc::channel::<Box<dyn Send>>();
        let dropping = thread::spawn(|| guards.into_iter().for_each(drop));
        on_three_executors(async |_| {
            for _ in 0..ROUNDS {
                let mut count = fickle(|| mutex.lock_owned()).await;
                *count = (*count, yield_now().await).0 + 1;
                janitor.send(Box::new(count)).unwrap();
                let mut pair = fickle(|| rwlock.write_owned()).await;
                pair.0 += 1;
                yield_now().await;
                pair.1 += 1;
                janitor.send(Box::new(pair)).unwrap();
                let pair = fickle(|| rwlock.read()).await;
                assert_eq!(pair.0, pair.1);
            }
        });
        drop(janitor);
        dropping.join().unwrap();
        assert_eq!(mutex.into_inner(), Some(3 * ROUNDS));
        assert_eq!(rwlock.into_inner(), Some((3 * ROUNDS, 3 * ROUNDS)));
    });
}

#[test]
fn a_semaphore_conserves_its_permits() {
    with_time_limit(|| {
        let (semaphore, held) = (Semaphore::new(3), AtomicUsize::new(0));
        on_three_executors(async |number| {
            for _ in 0..ROUNDS {
                let _permits = fickle(|| semaphore.acquire_many(number as u32 + 1)).await.unwrap();
                assert!(held.fetch_add(number + 1, SeqCst) + number < 3);
                yield_now().await;
                held.fetch_sub(number + 1, SeqCst);
            }
        });
        assert_eq!(semaphore.available_permits(), 3);
    });
}

#[test]
fn a_channel_delivers_each_value_once() {
    with_time_limit(|| {
        let (sender, receiver) = channel(1);
        let received = on_three_executors(async |number| {
            let (sender, receiver, mut values) = (sender.clone(), receiver.clone(), Vec::new());
            for value in number * ROUNDS..(number + 1) * ROUNDS {
                fickle(|| sender.reserve()).await.unwrap().send(value).unwrap();
                values.extend(fickle(|| receiver.recv()).await);
            }
            values
        });
        let mut received = received.concat();
        received.sort();
        assert!(received.into_iter().eq(0..3 * ROUNDS));
    });
}

#[test]
fn a_baton_goes_round_through_notifications_oneshots_and_tokens() {
    with_time_limit(|| {
        let notify = Notify::new();
        let legs: Vec<_> = (0..ROUNDS).map(|_| (oneshot(), CancellationToken::new())).collect();
        on_three_executors(async |number| {
            for (round, ((reply, answer), token)) in legs.iter().enumerate() {
                match number {
                    0 => {
                        reply.clone().send(round).unwrap();
                        fickle(|| notify.notified()).await;
                    }
                    1 => {
                        assert_eq!(fickle(|| answer.recv()).await, Ok(round));
                        token.cancel();
                    }
                    _ => {
                        let child = token.child_token().child_token();
                        fickle(|| child.cancelled()).await;
                        notify.notify_one();
                    }
                }
            }
        });
    });
}

#[test]
fn watchers_and_subscribers_in_step_at_a_barrier_see_every_value() {
    with_time_limit(|| {
        let (status, events, barrier) = (watch(usize::MAX).0, broadcast(1).0, Barrier::new(3));
        on_three_executors(async |number| {
            let (watcher, subscriber) = (status.subscribe(), events.subscribe());
            for round in 0..ROUNDS {
                barrier.wait().await;
                if round % 3 == number {
                    status.send(round).unwrap();
                    assert_eq!(events.send(round), Ok(3));
                }
                fickle(|| watcher.changed()).await.unwrap();
                assert_eq!(watcher.latest(), round);
                assert_eq!(fickle(|| subscriber.recv()).await, Ok(round));
            }
        });
    });
}

#[test]
fn handles_groups_and_timers_of_a_fourth_runtime_end_once() {
    with_time_limit(|| {
        let (runtime, drops, (done, finished)) = (Runtime::new(), Drops::default(), oneshot());
        let spawner = runtime.spawner();
        let visit = async |_| {
            for round in 0..ROUNDS {
                let token = drops.token();
                let racing = spawner.spawn(async move { (yield_now().await, token) });
                let start = move || async move {
                    let (mut group, mut timer) = (TaskGroup::new(), sleep(Duration::MAX));
                    group.spawn(0, async move { Ok::<_, ()>((yield_now().await, round).1) });
                    group.spawn(1, pending());
                    assert!(futures::poll!(&mut timer).is_pending());
                    (group, timer, spawn_blocking(move || round))
                };
                let started = spawner.spawn_with(start);
                racing.abort();
                let (mut group, _timer, job) = started.await.unwrap();
                assert!(!racing.await.is_err_and(|error| error.is_panic()));
                assert_eq!(group.next().await, Some(TaskOutcome::Succeeded(0, round)));
                assert_eq!(group.shutdown().await.undelivered.len(), 1);
                assert_eq!(job.await, Ok(round));
            }
        };
        thread::scope(|scope| {
            scope.spawn(|| (on_three_executors(visit), done.send(())));
            runtime.block_on(finished).unwrap();
        });
        assert_eq!(drops.count(), 3 * ROUNDS);
    });
}

#[test]
fn a_ring_of_pipes_carries_every_byte() {
    with_time_limit(|| {
        let [a, b, c] = [(); 3].map(|()| chaski::io::duplex(3));
        let ends = [(a.0, b.1), (b.0, c.1), (c.0, a.1)].map(Mutex::new);
        on_three_executors(async |number| {
            let (writer, reader) = &mut *ends[number].lock().await;
            let sent: Vec<u8> = (0..=250).cycle().take(4 * ROUNDS).collect();
            let mut received = vec![0; sent.len()];
            futures::try_join!(writer.write_all(&sent), reader.read_exact(&mut received)).unwrap();
            assert_eq!(received, sent);
        });
    });
}
