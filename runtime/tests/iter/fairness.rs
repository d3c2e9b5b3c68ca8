//! Work that is always ready still shares its thread, and its source is dropped on time.

use std::cell::Cell;
use std::future::{poll_fn, ready};
use std::pin::pin;
use std::rc::Rc;

use chaski::iter::ConsumptionFailure::{Cancelled, Deadline};
use chaski::iter::{self, AsyncIterator, ErrorPolicy};
use chaski::join::join;
use chaski::race::race;
use chaski::sync::Mutex;
use chaski::task::{spawn, yield_now};
use chaski::time::timeout;

use crate::fixtures::*;

/// Always ready, and unaware of the runtime. It fails a test that would otherwise hang.
struct Hot(u64);

impl AsyncIterator for Hot {
    type Item = ();

    async fn next(&mut self) -> Option<()> {
        self.0 += 1;
        assert!(self.0 < 100_000_000, "nothing interrupted the source");
        Some(())
    }
}

async fn spin() {
    let mut source = Hot(0);
    while source.advance().await.is_some() {}
}

/// On the real clock, since the virtual one stands still while a task is ready.
#[track_caller]
fn assert_times_out(endless: impl IntoFuture) {
    assert!(chaski::block_on(timeout(ms(2), endless.into_future())).is_err());
}

#[test]
fn a_timeout_interrupts_a_loop_an_adapter_and_every_consumer() {
    assert_times_out(spin());
    assert_times_out(Hot(0).fold((), |(), ()| ()));
    assert_times_out(Hot(0).filter(|()| false).next());
    assert_times_out(Hot(0).flat_map(|()| None::<()>).next());
    assert_times_out(Hot(0).for_each(|()| ()));
    assert_times_out(Hot(0).for_each_batch(8, |_| ()));
    assert_times_out(Hot(0).collect());
    assert_times_out(Hot(0).for_each_concurrent(4, async |()| ()));
    assert_times_out(Hot(0).for_each_concurrent(4, async |()| spin().await));
}

#[test]
fn a_timeout_interrupts_a_loop_of_joins_or_races() {
    let (mut a, mut b, mut c) = (Hot(0), Hot(0), Hot(0));
    assert_times_out(async {
        loop {
            join((a.advance(),)).await;
        }
    });
    assert_times_out(async {
        loop {
            race((b.advance(),)).await;
        }
    });
    assert_times_out(async {
        loop {
            join((ready(c.next().await.ok_or(())),)).errors(ErrorPolicy::Ignore).await;
        }
    });
}

#[test]
fn a_deadline_interrupts_a_callback_that_uses_up_its_budget() {
    let sequential = Hot(0).for_each_async(async |()| spin().await).deadline(in_ms(2));
    assert_eq!(chaski::block_on(sequential.run()).into_result(), Err(Deadline));
    let concurrent = Hot(0).for_each_concurrent(2, async |()| spin().await).deadline(in_ms(2));
    assert_eq!(chaski::block_on(concurrent.into_future()).into_result(), Err(Deadline));
}

#[test]
fn another_task_gets_to_cancel_a_hot_consumer() {
    run(async {
        let sequential = Hot(0).for_each(|()| ()).stop(cancelled_after(0));
        assert_eq!(sequential.await.into_result(), Err(Cancelled));
        let self_waking = Hot(0).for_each_concurrent(3, async |()| {
            while Hot(0).next().await.is_some() {
                yield_now().await;
            }
        });
        assert_eq!(self_waking.stop(cancelled_after(0)).await.into_result(), Err(Cancelled));
    });
}

#[test]
fn a_hot_branch_does_not_starve_its_sibling() {
    run(async {
        let sibling = || iter::from_iter(0..1000).fold((), |(), _| ());
        race((spin(), sibling())).await;
        let slots = join((
            async {
                spin().await;
                Ok::<(), ()>(())
            },
            async {
                sibling().await;
                Err::<(), ()>(())
            },
        ));
        assert_eq!(slots.errors(ErrorPolicy::FailFast).await.1, chaski::join::JoinSlot::Failed(()));
        let outcome = iter::from_iter([true, false]).for_each_concurrent(2, async |&hot| {
            if hot {
                spin().await
            } else {
                sibling().await
            }
            Err(hot)
        });
        assert_eq!(outcome.await.into_result(), Err(iter::ConsumptionFailure::Callback(false)));
    });
}

#[test]
fn polls_grow_linearly_when_callbacks_queue_on_one_mutex() {
    run(async {
        const CALLS: usize = 100_000;
        let (lock, polls) = (Mutex::new(()), Cell::new(0));
        let outcome = iter::from_iter(0..CALLS)
            .for_each_concurrent(CALLS, async |&n| {
                let mut work = pin!(async {
                    let _guard = lock.lock().await;
                    // The first holder keeps the lock until all the others have queued.
                    pause((n == 0).into()).await;
                });
                poll_fn(|cx| {
                    polls.set(polls.get() + 1);
                    work.as_mut().poll(cx)
                })
                .await;
            })
            .await;
        assert_eq!(outcome, completed([CALLS, CALLS, 0, 0]));
        assert!(polls.get() <= 2 * CALLS, "{} polls", polls.get());
    });
}

#[test]
fn a_source_is_dropped_as_its_consumer_ends_even_if_the_run_is_kept() {
    run(async {
        let log = Log::default();
        let source = || {
            let note = log.on_drop("source");
            iter::from_iter([90, 1]).inspect(move |_| {
                let _ = &note;
            })
        };
        assert!(source().for_each_async(slow_even).await.into_result().is_err());
        assert_eq!(log.events(), ["source"]);
        let mut run = source().for_each_concurrent(2, slow_even).run();
        assert!(run.outcome().await.into_result().is_err());
        assert_eq!(log.events(), ["source", "source"]);
    });
}

#[test]
fn a_forgotten_run_never_resumes_its_callbacks() {
    run(async {
        let resumed = Rc::new(Cell::new(false));
        let mut run = iter::from_iter([5])
            .for_each_concurrent(1, async |&n| {
                pause(n).await;
                resumed.set(true);
            })
            .run();
        assert!(timeout(ms(1), run.outcome()).await.is_err());
        std::mem::forget(run);
        spawn(pause(50)).await.unwrap();
        assert!(!resumed.get());
    });
}
