use std::future::{poll_fn, ready};
use std::task::Poll;
use std::time::Duration;

use chaski::block_on;
use chaski::channel::{channel, oneshot, unbounded_channel};
use chaski::sync::Mutex;
use chaski::task::{spawn, yield_now};
use chaski::time::{Instant, sleep, sleep_until, timeout, timeout_at};

use crate::support::{ms, with_time_limit};

/// A loop over `step`, which never waits, must let a task and an enclosing timeout run.
pub fn shares_the_thread(mut step: impl AsyncFnMut() + Send + 'static) {
    with_time_limit(move || {
        block_on(async {
            let neighbour = spawn(async {});
            let endless = async {
                loop {
                    step().await;
                }
            };
            assert!(timeout(ms(5), endless).await.is_err());
            assert!(neighbour.is_finished());
        });
    });
}

#[test]
fn a_loop_over_a_ready_channel_shares_the_thread() {
    let (sender, receiver) = channel(1);
    shares_the_thread(async move || {
        sender.try_send(1).unwrap();
        receiver.recv().await;
    });
    let (sender, receiver) = unbounded_channel();
    shares_the_thread(async move || {
        sender.send(1).await.unwrap();
        receiver.try_recv();
    });
    let (sender, receiver) = channel::<()>(1);
    shares_the_thread(async move || drop((sender.reserve().await, &receiver)));
}

#[test]
fn a_loop_over_a_closed_channel_shares_the_thread() {
    let (sender, receiver, answer) = (channel(1).0, channel::<()>(1).1, oneshot::<()>().1);
    shares_the_thread(async move || assert!(sender.send(1).await.is_err()));
    shares_the_thread(async move || assert!(receiver.recv().await.is_none()));
    shares_the_thread(async move || assert!(answer.recv().await.is_err()));
}

#[test]
fn a_loop_over_a_free_lock_or_an_expired_timer_shares_the_thread() {
    let (mutex, past) = (Mutex::new(()), Instant::now());
    shares_the_thread(async move || drop(mutex.lock().await));
    shares_the_thread(async || sleep(Duration::ZERO).await);
    shares_the_thread(async move || sleep_until(past).await);
    shares_the_thread(async || timeout(ms(1), ready(())).await.unwrap());
    shares_the_thread(async move || assert!(timeout_at(past, ready(())).await.is_err()));
    shares_the_thread(async || yield_now().await);
}

#[test]
fn a_foreign_select_over_two_ready_channels_shares_the_thread() {
    let closed = channel::<()>(1).1;
    shares_the_thread(async move || {
        drop(futures::future::select(closed.recv(), closed.recv()).await)
    });
}

#[test]
fn a_zero_timeout_takes_a_ready_value_however_much_budget_is_left() {
    block_on(async {
        let (sender, receiver) = unbounded_channel();
        for n in 0..1000 {
            sender.try_send(n).unwrap();
            assert_eq!(timeout(Duration::ZERO, receiver.recv()).await, Ok(Some(n)));
        }
    });
}

#[test]
fn a_zero_timeout_lets_several_ready_operations_finish_however_much_budget_is_left() {
    block_on(async {
        let closed = channel::<()>(1).1;
        let four = async || {
            for _ in 0..4 {
                closed.recv().await;
            }
        };
        for _ in 0..1000 {
            assert_eq!(timeout(Duration::ZERO, four()).await, Ok(()));
        }
    });
}

#[test]
fn waiting_costs_no_budget() {
    block_on(async {
        let (_sender, receiver) = channel::<()>(1);
        let mut waits: Vec<_> = (0..1000).map(|_| Box::pin(receiver.recv())).collect();
        let closed = channel::<()>(1).1;
        let mut last = Box::pin(closed.recv());
        let reached = poll_fn(|cx| {
            assert!(waits.iter_mut().all(|wait| wait.as_mut().poll(cx).is_pending()));
            Poll::Ready(last.as_mut().poll(cx))
        });
        assert_eq!(reached.await, Poll::Ready(None));
    });
}

#[test]
fn a_foreign_executor_has_no_budget_and_one_nested_in_a_task_finishes() {
    with_time_limit(|| {
        let closed = channel::<()>(1).1;
        let drain = async || {
            for _ in 0..10_000 {
                closed.recv().await;
            }
        };
        assert!(crate::support::Manual::new(drain()).poll().is_ready());
        block_on(async { futures::executor::block_on(drain()) });
    });
}
