use std::cell::RefCell;
use std::future::{pending, poll_fn};
use std::rc::Rc;
use std::task::{Poll, Waker};

use chaski::task::{spawn, yield_now};
use chaski::{Runtime, block_on};

use crate::support::{Drops, Log, Manual, on_drop, panic_message, with_time_limit};

pub async fn own_waker() -> Waker {
    poll_fn(|cx| Poll::Ready(cx.waker().clone())).await
}

#[test]
fn ready_tasks_run_first_in_first_out_and_never_inline() {
    let log = Log::default();
    block_on(async {
        let tasks = ["a", "b"].map(|name| {
            let log = log.clone();
            spawn(async move {
                log.note(name);
                yield_now().await;
                log.note(name.to_uppercase());
            })
        });
        log.note("spawned");
        for task in tasks {
            task.await.unwrap();
        }
    });
    assert_eq!(log.events(), ["spawned", "a", "b", "A", "B"]);
}

#[test]
fn a_task_and_its_output_need_not_be_send() {
    let shared = Rc::new(RefCell::new(1));
    let inner = Rc::clone(&shared);
    let returned =
        block_on(async { spawn(async move { (inner.replace(2), inner) }).await }).unwrap();
    assert_eq!((returned.0, *shared.borrow()), (1, 2));
}

#[test]
fn large_and_overaligned_futures_keep_their_values() {
    #[repr(align(256))]
    struct Aligned([u8; 5000]);
    let task = async {
        let value = Aligned([7; 5000]);
        yield_now().await;
        assert!(std::ptr::from_ref(&value).is_aligned());
        value
    };
    assert_eq!(block_on(async { spawn(task).await }).unwrap().0, [7; 5000]);
}

#[test]
fn a_dropped_handle_detaches_and_the_task_survives_between_calls() {
    let (sender, receiver) = chaski::channel::oneshot();
    block_on(async { drop(spawn(async { sender.send("still ran") })) });
    assert_eq!(block_on(receiver), Ok("still ran"));
}

#[test]
fn abort_drops_the_future_before_the_handle_resolves() {
    let drops = Drops::default();
    block_on(async {
        for started in [false, true] {
            let (before, token) = (drops.count(), drops.token());
            let task = spawn(async move {
                pending::<()>().await;
                drop(token);
            });
            if started {
                yield_now().await;
            }
            task.abort();
            task.abort();
            let error = task.await.unwrap_err();
            assert!(error.is_cancelled() && error.to_string().ends_with("was cancelled"));
            assert_eq!(drops.count(), before + 1);
        }
    });
}

#[test]
fn aborting_a_finished_task_keeps_its_result_and_spares_its_successor() {
    block_on(async {
        let finished = spawn(async { 1 });
        yield_now().await;
        let successor = spawn(async { 2 });
        finished.abort();
        assert_eq!((finished.await, successor.await), (Ok(1), Ok(2)));
    });
}

#[test]
fn a_task_can_abort_itself() {
    block_on(async {
        let own = Rc::new(RefCell::new(None::<chaski::task::JoinHandle<()>>));
        let inner = Rc::clone(&own);
        own.replace(Some(spawn(async move {
            inner.borrow().as_ref().unwrap().abort();
            pending().await
        })));
        yield_now().await;
        assert!(own.take().unwrap().await.unwrap_err().is_cancelled());
    });
}

#[test]
fn a_panic_goes_to_the_handle_and_other_tasks_go_on() {
    block_on(async {
        let (broken, sound) = (spawn(async { panic!("bad {}", "gear") }), spawn(async { 3 }));
        let error = broken.await.unwrap_err();
        assert_eq!((error.is_panic(), error.panic_message()), (true, Some("bad gear")));
        assert!(error.to_string().ends_with("panicked with message \"bad gear\""));
        assert_eq!(sound.await, Ok(3));
    });
}

#[test]
fn a_panic_in_the_futures_destructor_goes_to_the_handle() {
    block_on(async {
        for abort in [false, true] {
            let bomb = on_drop(|| panic!("in drop"));
            let task = spawn(poll_fn(move |_| {
                let _held = &bomb;
                Poll::Ready(())
            }));
            if abort {
                task.abort();
            }
            assert_eq!(task.await.unwrap_err().panic_message(), Some("in drop"));
        }
    });
}

#[test]
fn an_output_or_payload_that_panics_in_drop_is_contained() {
    block_on(async {
        drop(spawn(async { on_drop(|| panic!("detached first")) }));
        let finished_first = spawn(async { on_drop(|| panic!("finished first")) });
        let payload = spawn(async { std::panic::panic_any(on_drop(|| panic!("payload"))) });
        assert!(payload.await.unwrap_err().is_panic());
        drop(finished_first);
        assert_eq!(spawn(async { 1 }).await, Ok(1));
    });
}

#[test]
fn a_runtime_goes_on_after_its_root_panics() {
    let runtime = Runtime::new();
    let task = runtime.spawner().spawn(async {
        yield_now().await;
        5
    });
    assert_eq!(panic_message(|| runtime.block_on(async { panic!("root") })), "root");
    assert_eq!(runtime.block_on(task), Ok(5));
}

#[test]
fn a_task_that_finishes_while_queued_frees_its_slot_once() {
    block_on(async {
        for round in 0..3 {
            let tasks = [0, 1, 2].map(|n| {
                spawn(async move {
                    own_waker().await.wake();
                    n + round
                })
            });
            for (n, task) in (0..).zip(tasks) {
                assert_eq!(task.await, Ok(n + round));
            }
        }
    });
}

/// How often a task that never wakes itself is polled, when `stale` is woken around it.
async fn polls_despite(stale: &Waker) -> usize {
    let log = Log::default();
    let polls = log.clone();
    spawn(poll_fn(move |_| {
        polls.note("poll");
        Poll::<()>::Pending
    }));
    for _ in 0..3 {
        yield_now().await;
        stale.wake_by_ref();
    }
    log.events().len()
}

#[test]
fn a_stale_waker_does_not_poll_the_next_task_in_its_slot() {
    Runtime::new().block_on(async {
        let stale = spawn(own_waker()).await.unwrap();
        assert_eq!(polls_despite(&stale).await, 1);
    });
}

#[test]
fn a_stale_waker_does_not_poll_a_later_runtimes_task() {
    let stale = Runtime::new().block_on(async { spawn(own_waker()).await.unwrap() });
    stale.wake_by_ref();
    assert_eq!(Runtime::new().block_on(polls_despite(&stale)), 1);
}

#[test]
fn more_runtimes_can_come_and_go_than_can_exist_at_once() {
    assert_eq!((0..20_000).map(|_| Runtime::new().block_on(async { 1 })).sum::<u32>(), 20_000);
}

#[test]
fn wakers_of_one_task_recognize_each_other() {
    block_on(async {
        let first = own_waker().await;
        yield_now().await;
        assert!(first.will_wake(&own_waker().await));
        assert!(!first.will_wake(&spawn(own_waker()).await.unwrap()));
    });
}

#[test]
fn a_moved_handle_wakes_its_new_owner_and_releases_the_old_waker() {
    let runtime = Runtime::new();
    let mut handle = runtime.spawner().spawn(async { 9 });
    let mut first = Manual::waiting(&mut handle);
    let woken = Log::default();
    let note = woken.clone();
    assert!(first.poll_with(&crate::support::waker_fn(move || note.note("second"))).is_pending());
    assert_eq!(first.wakers_held(), 0);
    runtime.block_on(yield_now());
    assert_eq!((first.is_woken(), woken.events().len()), (false, 1));
    assert_eq!(first.poll(), Poll::Ready(Ok(9)));
}

#[test]
fn mistakes_name_themselves_and_the_callers_place() {
    let nested = panic_message(|| block_on(async { block_on(async {}) }));
    let no_runtime = panic_message(|| spawn(async {}));
    let no_clock = panic_message(|| Manual::new(chaski::time::sleep(crate::support::ms(1))).poll());
    for (message, mistake) in
        [(nested, "inside a task"), (no_runtime, "`spawn`"), (no_clock, "timer")]
    {
        assert!(message.contains(mistake) && message.contains(file!()), "{message}");
    }
}

#[test]
fn a_deep_chain_of_tasks_completes_or_is_dropped_on_a_small_stack() {
    fn chain(depth: u32, ends: bool) -> chaski::task::JoinHandle<u32> {
        spawn(async move {
            match depth {
                0 if ends => 0,
                0 => pending().await,
                _ => chain(depth - 1, ends).await.unwrap() + 1,
            }
        })
    }
    with_time_limit(|| {
        Runtime::new().block_on(async {
            let _stuck = chain(100_000, false);
            assert_eq!(chain(100_000, true).await, Ok(100_000));
        });
    });
}
