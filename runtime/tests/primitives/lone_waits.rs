//! The ways in which a wait goes wrong, tried on what has one waiter at a time. `hazards.rs` tries
//! them on what has a queue.

use std::future::{pending, poll_fn};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use chaski::net::{TcpListener, TcpStream, UdpSocket};
use chaski::prelude::*;
use chaski::structured::{self, Scope, with_cleanup};
use chaski::{Runtime, iter};
use futures::{AsyncReadExt, AsyncWriteExt, FutureExt};

use crate::support::{Manual, ms, waker_fn, with_time_limit};

/// Ends soon after its gate opens, and not before.
type Wait = Pin<Box<dyn Future<Output = ()>>>;
type Subject = fn(Gate) -> Wait;
type Gate = CancellationToken;

async fn opened(gate: Gate) {
    gate.cancelled().await;
}

/// Polls until the future has been left in peace for a moment, and so waits for its gate alone.
async fn settle(wait: &mut Manual<Wait>) {
    loop {
        assert!(wait.poll().is_pending());
        sleep(ms(5)).await;
        if !wait.is_woken() {
            return;
        }
    }
}

/// Moves a wait to a waker that also calls `on_wake`, and polls it to its end only when woken.
async fn finish_with(subject: Subject, on_wake: fn()) {
    let (gate, woken) = (Gate::new(), Arc::new(AtomicBool::new(true)));
    let (mut wait, flag) = (Manual::new(subject(gate.clone())), Arc::clone(&woken));
    let waker = waker_fn(move || (flag.store(true, SeqCst), on_wake()).1);
    settle(&mut wait).await;
    assert!(wait.poll_with(&waker).is_pending());
    assert_eq!(wait.wakers_held(), 0, "the old waker is kept");
    woken.store(false, SeqCst);
    gate.cancel();
    while !(woken.swap(false, SeqCst) && wait.poll_with(&waker).is_ready()) {
        sleep(ms(1)).await;
    }
}

async fn a_wait_that_moves_wakes_its_new_task(subject: Subject) {
    finish_with(subject, || ()).await;
}

async fn a_waker_may_use_the_runtime(subject: Subject) {
    finish_with(subject, || {
        drop(Manual::waiting(sleep(Duration::MAX)));
        drop(spawn(async {}));
    })
    .await;
}

async fn a_waker_that_panics_harms_nobody(subject: Subject) {
    finish_with(subject, || std::panic::resume_unwind(Box::new("a faulty waker"))).await;
}

async fn a_dropped_wait_lets_go_of_its_waker(subject: Subject) {
    let (gate, marker) = (Gate::new(), Arc::new(()));
    let (mut wait, kept) = (Manual::new(subject(gate.clone())), Arc::clone(&marker));
    settle(&mut wait).await;
    assert!(wait.poll_with(&waker_fn(move || _ = Arc::clone(&kept))).is_pending());
    drop(wait);
    gate.cancel();
    while Arc::strong_count(&marker) > 1 {
        sleep(ms(1)).await;
    }
}

fn join_handle(gate: Gate) -> Wait {
    Box::pin(async { spawn(opened(gate)).await.unwrap() })
}

fn timed_join(gate: Gate) -> Wait {
    Box::pin(async { _ = timeout_join(Duration::MAX, spawn(opened(gate))).await })
}

fn group_next(gate: Gate) -> Wait {
    Box::pin(async {
        let mut group = TaskGroup::<(), (), ()>::new();
        group.spawn((), opened(gate).map(Ok));
        group.next().await.unwrap();
    })
}

fn reset_sleep(gate: Gate) -> Wait {
    let timer = std::rc::Rc::new(std::cell::RefCell::new(sleep(Duration::MAX)));
    let weak = std::rc::Rc::downgrade(&timer);
    spawn(async move {
        opened(gate).await;
        weak.upgrade().inspect(|timer| timer.borrow_mut().reset(deadline_after(ms(1))));
    });
    Box::pin(poll_fn(move |cx| Pin::new(&mut *timer.borrow_mut()).poll(cx)))
}

fn scope_child(gate: Gate) -> Wait {
    let child = opened(gate).map(Ok::<_, ()>);
    Box::pin(async { _ = Scope::local(async |scope| scope.start(child).await).await })
}

fn orphaned_cleanup(gate: Gate) -> Wait {
    let region = with_cleanup(async |cleanup| {
        cleanup.defer_async(opened(gate));
        pending::<()>().await
    });
    Box::pin(async { _ = structured::timeout(Duration::ZERO, region).await })
}

fn concurrent_run(gate: Gate) -> Wait {
    Box::pin(async move {
        _ = iter::from_iter(0..2).for_each_concurrent(2, async |_| gate.cancelled().await).await;
    })
}

fn pipe_read(gate: Gate) -> Wait {
    let (mut near, far) = chaski::io::duplex(1);
    spawn(async { (opened(gate).await, drop(far)) });
    Box::pin(async move { assert_eq!(near.read(&mut [0]).await.unwrap(), 0) })
}

fn pipe_write(gate: Gate) -> Wait {
    let (mut near, far) = chaski::io::duplex(1);
    spawn(async { (opened(gate).await, drop(far)) });
    Box::pin(async move { assert!(near.write_all(b"too long").await.is_err()) })
}

fn tcp_read(gate: Gate) -> Wait {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let near = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let (mut near, far) = (TcpStream::from_std(near).unwrap(), listener.accept().unwrap());
    spawn(async { (opened(gate).await, drop(far)) });
    Box::pin(async move { assert_eq!(near.read(&mut [0]).await.unwrap(), 0) })
}

fn tcp_accept(gate: Gate) -> Wait {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (kept, listener) =
        (listener.try_clone().unwrap(), TcpListener::from_std(listener).unwrap());
    spawn(async move {
        opened(gate).await;
        std::net::TcpStream::connect(kept.local_addr().unwrap()).unwrap()
    });
    Box::pin(async move { drop(listener.accept().await.unwrap()) })
}

fn udp_recv(gate: Gate) -> Wait {
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let (same, socket) = (socket.try_clone().unwrap(), UdpSocket::from_std(socket).unwrap());
    spawn(async move {
        opened(gate).await;
        same.send_to(b"!", same.local_addr().unwrap()).unwrap()
    });
    Box::pin(async move { _ = socket.recv_from(&mut [0]).await.unwrap() })
}

macro_rules! tests {
    ($($subject:ident)*) => {$(
        mod $subject {
            tests! { $subject:
                a_wait_that_moves_wakes_its_new_task
                a_waker_may_use_the_runtime
                a_waker_that_panics_harms_nobody
                a_dropped_wait_lets_go_of_its_waker
            }
        }
    )*};
    ($subject:ident: $($hazard:ident)*) => {$(
        #[test]
        fn $hazard() {
            let test = || super::Runtime::new().block_on(super::$hazard(super::$subject));
            super::with_time_limit(test);
        }
    )*};
}

tests! {
    join_handle timed_join group_next reset_sleep scope_child orphaned_cleanup concurrent_run
    pipe_read pipe_write tcp_read tcp_accept udp_recv
}
