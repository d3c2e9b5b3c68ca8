//! The ways in which a wait goes wrong, each tried on every primitive.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::task::{RawWaker, RawWakerVTable, Waker};

use chaski::task::{spawn, yield_now};
use chaski::{Runtime, block_on};

use crate::subjects::{CROWD, Subject};
use crate::support::{Manual, heap, waker_fn, with_time_limit};

fn a_dropped_wait_lets_go_of_its_waker_and_takes_nothing(subject: Subject) {
    let woken = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&woken);
    let mut dropped = Manual::new(subject.wait());
    assert!(dropped.poll_with(&waker_fn(move || flag.store(true, SeqCst))).is_pending());
    let mut next = Manual::waiting(subject.wait());
    drop(dropped);
    assert_eq!(Arc::strong_count(&woken), 1);
    assert!(!next.is_woken());
    subject.release();
    next.finish();
    assert!(!woken.load(SeqCst));
}

fn a_wait_dropped_after_its_wake_strands_nobody(subject: Subject) {
    let (first, mut second) = (Manual::waiting(subject.wait()), Manual::waiting(subject.wait()));
    subject.release();
    assert!(first.is_woken());
    drop(first);
    second.finish();
}

fn a_wait_that_moves_wakes_its_new_task_and_keeps_its_place(subject: Subject) {
    let (mut moved, _later) = (Manual::waiting(subject.wait()), Manual::waiting(subject.wait()));
    let woken = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&woken);
    assert!(moved.poll_with(&waker_fn(move || flag.store(true, SeqCst))).is_pending());
    assert_eq!(moved.wakers_held(), 0);
    subject.release();
    assert!(woken.load(SeqCst) && !moved.is_woken());
    assert!(moved.poll().is_ready());
}

fn a_waker_that_panics_strands_nobody(subject: Subject) {
    let mut first = Manual::new(subject.wait());
    assert!(first.poll_with(&waker_fn(|| panic!("a faulty waker"))).is_pending());
    let mut second = Manual::waiting(subject.wait());
    subject.release();
    drop(first);
    second.finish();
}

/// Uses the primitive whenever it is cloned, woken or dropped.
struct Meddler {
    subject: Subject,
    visits: AtomicUsize,
}

#[allow(unsafe_code)]
impl Meddler {
    const VTABLE: &RawWakerVTable = &RawWakerVTable::new(
        |meddler| {
            Self::visit(meddler);
            RawWaker::new(meddler, Self::VTABLE)
        },
        Self::visit,
        Self::visit,
        Self::visit,
    );

    fn visit(meddler: *const ()) {
        // SAFETY: it came from `waker`, whose reference is `'static`.
        let meddler = unsafe { &*meddler.cast::<Self>() };
        meddler.visits.fetch_add(1, SeqCst);
        // A newcomer may take a channel's value before the woken receiver does, so put it back.
        if Manual::new(meddler.subject.wait()).poll().is_ready() {
            meddler.subject.release();
        }
    }

    fn waker(&'static self) -> Waker {
        // SAFETY: the functions only read `self`, which is `Sync` and lives for ever.
        unsafe { Waker::new(std::ptr::from_ref(self).cast(), Self::VTABLE) }
    }
}

fn a_waker_may_use_the_primitive_from_clone_wake_and_drop(subject: Subject) {
    // Keeps the meddlers reachable, so that a leak checker has nothing to say.
    static KEPT: std::sync::Mutex<Vec<&Meddler>> = std::sync::Mutex::new(Vec::new());
    let meddler = &*Box::leak(Box::new(Meddler { subject, visits: AtomicUsize::new(0) }));
    KEPT.lock().unwrap().push(meddler);
    let (waker, mut wait) = (meddler.waker(), Manual::new(meddler.subject.wait()));
    assert!(wait.poll_with(&waker).is_pending());
    assert!(wait.poll_with(&waker).is_pending());
    let before_the_wake = meddler.visits.load(SeqCst);
    assert!(before_the_wake > 0);
    meddler.subject.release();
    assert!(meddler.visits.load(SeqCst) > before_the_wake);
    assert!(wait.poll().is_ready());
}

fn a_crowd_finishes_in_order_with_two_polls_each(subject: Subject) {
    let (order, polls) = (Rc::new(RefCell::new(Vec::new())), Rc::new(Cell::new(0)));
    block_on(async {
        for place in 0..CROWD {
            let (subject, order, polls) = (subject.clone(), order.clone(), polls.clone());
            spawn(async move {
                let mut wait = subject.wait();
                poll_fn(|cx| {
                    polls.set(polls.get() + 1);
                    wait.as_mut().poll(cx)
                })
                .await;
                order.borrow_mut().push(place);
            });
        }
        yield_now().await;
    });
    while order.borrow().len() < CROWD {
        subject.release();
        block_on(yield_now());
    }
    assert!(order.borrow().iter().copied().eq(0..CROWD));
    assert_eq!(polls.get(), 2 * CROWD);
}

fn another_thread_wakes_every_waiter(subject: Subject) {
    let finished = Arc::new(AtomicBool::new(false));
    let (releaser, stop) = (subject.clone(), finished.clone());
    block_on(async {
        let wait = |subject: Subject| spawn(async move { subject.wait().await });
        let tasks: Vec<_> = (0..100).map(|_| wait(subject.clone())).collect();
        yield_now().await;
        let thread = std::thread::spawn(move || {
            while !stop.load(SeqCst) {
                releaser.release();
                std::thread::sleep(std::time::Duration::from_micros(50));
            }
        });
        for task in tasks {
            task.await.unwrap();
        }
        finished.store(true, SeqCst);
        thread.join().unwrap();
    });
}

fn a_dropped_runtime_withdraws_its_waiters(subject: Subject) {
    let (runtime, waiter) = (Runtime::new(), subject.clone());
    runtime.block_on(async {
        spawn(async move { waiter.wait().await });
        yield_now().await;
    });
    let mut next = Manual::waiting(subject.wait());
    drop(runtime);
    subject.release();
    next.finish();
}

fn abandoned_waits_give_their_memory_back(subject: Subject) {
    let before = heap::live_bytes();
    (0..CROWD).for_each(|_| drop(Manual::waiting(subject.wait())));
    let in_turn = heap::live_bytes() - before;
    drop((0..CROWD).map(|_| Manual::waiting(subject.wait())).collect::<Vec<_>>());
    let at_once = heap::live_bytes() - before;
    // A barrier keeps a word for each slot that was vacated in the current round.
    assert!(in_turn < 1 << 10 && at_once < 20 << 10, "{in_turn} and {at_once} bytes stay");
}

macro_rules! tests {
    ($($subject:ident)*) => {$(
        mod $subject {
            tests! { $subject:
                a_dropped_wait_lets_go_of_its_waker_and_takes_nothing
                a_wait_dropped_after_its_wake_strands_nobody
                a_wait_that_moves_wakes_its_new_task_and_keeps_its_place
                a_waker_that_panics_strands_nobody
                a_waker_may_use_the_primitive_from_clone_wake_and_drop
                a_crowd_finishes_in_order_with_two_polls_each
                another_thread_wakes_every_waiter
                a_dropped_runtime_withdraws_its_waiters
                abandoned_waits_give_their_memory_back
            }
        }
    )*};
    ($subject:ident: $($hazard:ident)*) => {$(
        #[test]
        fn $hazard() {
            super::with_time_limit(|| super::$hazard(crate::subjects::$subject()));
        }
    )*};
}

tests! {
    mutex_lock rwlock_write rwlock_read semaphore_acquire barrier_wait notify_one notify_waiters
    token_cancelled child_token_run channel_recv channel_stream channel_send channel_reserve
    oneshot_recv watch_changed broadcast_recv
}
