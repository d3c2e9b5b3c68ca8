use std::future::pending;
use std::thread;

use chaski::channel::{channel, oneshot};
use chaski::sync::Mutex;
use chaski::task::{spawn, yield_now};
use chaski::{Runtime, block_on};

use crate::executor_tasks::own_waker;
use crate::support::{Log, ms, on_drop, with_time_limit};

#[test]
fn handles_and_their_futures_are_send_and_sync() {
    fn shareable(_: impl Send + Sync) {}
    let (mutex, (sender, receiver), (reply, answer)) =
        (Mutex::new(0), channel::<u8>(1), oneshot::<u8>());
    shareable((
        mutex.lock(),
        mutex.lock_owned(),
        mutex.try_lock(),
        mutex.try_lock_owned(),
        mutex.clone(),
    ));
    shareable((sender.send(1), sender.reserve(), receiver.recv(), answer.recv()));
    shareable((
        sender,
        receiver,
        reply,
        answer,
        yield_now(),
        chaski::time::timeout(ms(1), chaski::time::sleep(ms(1))),
    ));
    let spawner = Runtime::new().spawner();
    shareable((spawner.spawn(async { std::cell::Cell::new(1) }), spawner));
}

#[test]
fn another_thread_wakes_ten_thousand_tasks_at_once() {
    with_time_limit(|| {
        block_on(async {
            let (senders, tasks): (Vec<_>, Vec<_>) = (0..10_000)
                .map(|_| oneshot())
                .map(|(sender, receiver)| (sender, spawn(receiver)))
                .unzip();
            yield_now().await;
            thread::spawn(|| {
                senders.into_iter().zip(0..).for_each(|(sender, n)| sender.send(n).unwrap())
            });
            for (task, n) in tasks.into_iter().zip(0..) {
                assert_eq!(task.await, Ok(Ok(n)));
            }
        });
    });
}

#[test]
fn two_runtimes_that_park_between_messages_lose_no_wake() {
    with_time_limit(|| {
        let ((ping, pings), (pong, pongs)) = (channel(1), channel(1));
        thread::spawn(move || {
            block_on(async {
                while let Some(n) = pings.recv().await {
                    pong.send(n + 1).await.unwrap();
                }
            });
        });
        block_on(async {
            for n in 0..3000 {
                ping.send(n).await.unwrap();
                assert_eq!(pongs.recv().await, Some(n + 1));
            }
        });
    });
}

#[test]
fn another_thread_spawns_aborts_and_joins_while_futures_stay_on_their_own() {
    with_time_limit(|| {
        let (runtime, log, home) = (Runtime::new(), Log::default(), thread::current().id());
        let (spawner, (done, finished), note) = (runtime.spawner(), oneshot(), log.clone());
        let outsider = thread::spawn(move || {
            let (started, has_started) = oneshot();
            let stuck = spawner.spawn_with(move || async move {
                let _local =
                    (std::rc::Rc::new(()), on_drop(|| note.note(thread::current().id() == home)));
                started.send(()).unwrap();
                pending::<()>().await;
            });
            futures::executor::block_on(async {
                has_started.await.unwrap();
                stuck.abort();
                assert!(stuck.await.unwrap_err().is_cancelled());
                for n in 0..1000 {
                    let racing = spawner.spawn(pending::<()>());
                    assert_eq!(spawner.spawn(async move { n }).await, Ok(n));
                    racing.abort();
                    assert!(racing.await.unwrap_err().is_cancelled());
                }
            });
            done.send(()).unwrap();
        });
        runtime.block_on(finished).unwrap();
        outsider.join().unwrap();
        assert_eq!(log.events(), ["true"]);
    });
}

#[test]
fn repeated_wakes_from_outside_take_no_more_memory() {
    let runtime = Runtime::new();
    let waker = runtime.block_on(own_waker());
    waker.wake_by_ref();
    let before = crate::support::heap::allocations();
    (0..100_000).for_each(|_| waker.wake_by_ref());
    assert_eq!(crate::support::heap::allocations(), before);
    drop(runtime);
    thread::spawn(move || waker.wake()).join().unwrap();
}

#[test]
fn a_lock_that_one_thread_has_made_its_own_stays_exclusive_when_others_arrive() {
    with_time_limit(|| {
        for _ in 0..50 {
            let (sender, receiver) = chaski::channel::unbounded_channel();
            let send = || (0..1000_u64).for_each(|n| sender.try_send(n).unwrap());
            send();
            thread::scope(|scope| {
                scope.spawn(send);
                scope.spawn(send);
                send();
            });
            assert_eq!(std::iter::from_fn(|| receiver.try_recv()).sum::<u64>(), 4 * 499_500);
        }
    });
}

#[test]
fn a_mutex_is_exclusive_across_runtimes_and_foreign_executors() {
    with_time_limit(|| {
        let count = Mutex::new(0);
        let add = async || {
            for _ in 0..2000 {
                let mut guard = count.lock().await;
                let seen = *guard;
                yield_now().await;
                *guard = seen + 1;
            }
        };
        thread::scope(|scope| {
            scope.spawn(|| block_on(add()));
            scope.spawn(|| futures::executor::block_on(add()));
            block_on(add());
        });
        assert_eq!(count.into_inner(), Some(6000));
    });
}

#[test]
fn primitives_that_are_born_biased_still_cross_threads() {
    chaski::block_on(async {
        // Enough that stay here for those that follow to skip their trial.
        for value in 0..50_000 {
            let (reply, answer) = oneshot();
            reply.send(value).unwrap();
            assert_eq!(answer.await, Ok(value));
        }
        let (replies, answers): (Vec<_>, Vec<_>) = (0..200).map(|_| oneshot()).unzip();
        let server = std::thread::spawn(|| {
            replies.into_iter().enumerate().for_each(|(value, reply)| reply.send(value).unwrap());
        });
        for (value, answer) in answers.into_iter().enumerate() {
            assert_eq!(answer.await, Ok(value));
        }
        server.join().unwrap();
    });
}

#[test]
fn a_thread_that_always_answers_at_once_starves_neither_timers_nor_sockets() {
    with_time_limit(|| {
        block_on(async {
            spawn(async {
                loop {
                    chaski::task::spawn_blocking(|| ()).await.unwrap();
                }
            });
            let socket = chaski::net::UdpSocket::bind("127.0.0.1:0").await.unwrap();
            let address = socket.local_addr().unwrap();
            for _ in 0..5 {
                chaski::time::sleep(ms(2)).await;
                thread::spawn(move || {
                    thread::sleep(ms(2));
                    std::net::UdpSocket::bind("127.0.0.1:0")?.send_to(b"!", address)
                });
                assert_eq!(socket.recv_from(&mut [0; 8]).await.unwrap().0, 1);
            }
        });
    });
}
