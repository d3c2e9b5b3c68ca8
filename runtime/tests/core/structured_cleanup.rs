use std::future::pending;

use chaski::structured::with_cleanup;
use chaski::task::{spawn, yield_now};
use chaski::testing::run;
use chaski::time::{self, Instant, sleep};
use chaski::{Runtime, structured};
use futures::FutureExt;

use crate::support::{Drops, Log, Manual, ms, panic_message};

/// Awaits `body` in a region whose cleanup takes 10 ms and then notes `name`.
pub fn cleaned<T, F: Future<Output = T>>(
    log: &Log,
    name: &'static str,
    body: F,
) -> impl Future<Output = T> + use<T, F> {
    let log = log.clone();
    with_cleanup(async move |cleanup| {
        cleanup.defer_async(async move {
            sleep(ms(10)).await;
            log.note(name);
        });
        body.await
    })
}

#[test]
fn sync_and_async_actions_share_one_stack_and_run_last_first() {
    let log = Log::default();
    let [a, b, c] = [(); 3].map(|()| log.clone());
    let value = run(async |_| {
        with_cleanup(async |cleanup| {
            cleanup.defer(move || a.note("first"));
            cleanup.defer_async(async move {
                sleep(ms(1)).await;
                b.note("second");
            });
            cleanup.defer(move || c.note("third"));
            7
        })
        .await
    });
    assert_eq!((value, log.events().join(" ").as_str()), (7, "third second first"));
}

#[test]
fn cancelled_regions_clean_up_from_the_inside_out() {
    run(async |_| {
        let (log, start) = (Log::default(), Instant::now());
        let nested = cleaned(&log, "outer", cleaned(&log, "inner", pending::<()>()));
        assert!(structured::timeout(ms(1), nested).await.is_err());
        assert_eq!((log.events().join(" ").as_str(), start.elapsed()), ("inner outer", ms(21)));
    });
}

#[test]
fn cleanup_that_has_begun_is_masked_from_cancellation_and_runs_once() {
    run(async |_| {
        let (log, start) = (Log::default(), Instant::now());
        let twice_cancelled =
            structured::timeout(ms(6), structured::timeout(ms(3), cleaned(&log, "done", async {})));
        assert!(twice_cancelled.await.is_err());
        assert_eq!((log.events().join(" ").as_str(), start.elapsed()), ("done", ms(10)));
    });
}

#[test]
fn a_plain_drop_returns_at_once_and_the_enclosing_region_waits() {
    run(async |_| {
        let (log, start) = (Log::default(), Instant::now());
        cleaned(&log, "outer", async {
            assert!(time::timeout(ms(1), cleaned(&log, "orphan", pending::<()>())).await.is_err());
            assert_eq!(start.elapsed(), ms(1));
        })
        .await;
        assert_eq!((log.events().join(" ").as_str(), start.elapsed()), ("orphan outer", ms(21)));
    });
}

#[test]
fn orphaned_cleanup_runs_beside_a_body_that_waits_for_it() {
    run(async |_| {
        let (done, is_done) = chaski::channel::oneshot();
        let region = with_cleanup(async |cleanup| {
            (cleanup.defer(|| done.send(1).unwrap()), pending::<()>().await)
        });
        assert!(time::timeout(ms(1), region).await.is_err());
        assert_eq!(is_done.await, Ok(1));
    });
}

#[test]
fn a_task_is_not_complete_until_its_orphans_have_run() {
    run(async |_| {
        let log = Log::default();
        let aborted = spawn(cleaned(&log, "aborted", pending::<()>()));
        yield_now().await;
        aborted.abort();
        assert!(aborted.await.unwrap_err().is_cancelled());
        assert_eq!(log.events(), ["aborted"]);
        assert!(
            spawn(time::timeout(ms(1), cleaned(&log, "returned", pending::<()>())))
                .await
                .unwrap()
                .is_err()
        );
        assert_eq!(log.events(), ["aborted", "returned"]);
    });
}

#[test]
fn block_on_waits_for_its_futures_orphans() {
    let log = Log::default();
    assert!(
        chaski::block_on(time::timeout(ms(1), cleaned(&log, "root", pending::<()>()))).is_err()
    );
    assert_eq!(log.events(), ["root"]);
}

#[test]
fn the_first_panic_goes_on_once_every_action_has_run() {
    for (body_panics, expected) in [(true, "body"), (false, "action")] {
        let log = Log::default();
        let region = with_cleanup(async |cleanup| {
            let log = log.clone();
            cleanup.defer(move || log.note("ran"));
            cleanup.defer(|| panic!("action"));
            assert!(!body_panics, "body");
        });
        assert_eq!(panic_message(|| chaski::block_on(region)), expected);
        assert_eq!(log.events(), ["ran"]);
    }
}

#[test]
fn a_panic_in_orphaned_cleanup_reaches_its_owner() {
    let region =
        with_cleanup(async |cleanup| (cleanup.defer(|| panic!("late")), pending::<()>().await));
    assert_eq!(panic_message(|| chaski::block_on(structured::timeout(ms(1), region))), "late");
}

#[test]
fn a_panic_in_a_tasks_orphaned_cleanup_goes_to_its_handle() {
    let region =
        || with_cleanup(async |cleanup| (cleanup.defer(|| panic!("late")), pending::<()>().await));
    chaski::block_on(async {
        let drops = Drops::default();
        let token = drops.token();
        let aborted = spawn(region());
        let returning = spawn(async move { (time::timeout(ms(0), region()).await, token) });
        yield_now().await;
        aborted.abort();
        assert_eq!(aborted.await.unwrap_err().panic_message(), Some("late"));
        assert_eq!(returning.await.err().unwrap().panic_message(), Some("late"));
        assert_eq!(drops.count(), 1);
    });
}

#[test]
fn an_owner_stops_waiting_for_cleanup_that_was_dropped_with_its_runtime() {
    let region =
        with_cleanup(async |cleanup| (cleanup.defer_async(pending()), pending::<()>().await));
    let (runtime, mut owner) = (Runtime::new(), Manual::new(structured::timeout(ms(0), region)));
    runtime.block_on(async { assert!(owner.poll().is_pending()) });
    drop(runtime);
    assert!(owner.finish().is_err());
}

#[test]
fn dropping_the_runtime_drops_what_is_left_exactly_once() {
    let (runtime, drops, log) = (Runtime::new(), Drops::default(), Log::default());
    runtime.block_on(async {
        for abort in [false, true] {
            let token = drops.token();
            let stuck = with_cleanup(async |cleanup| {
                cleanup.defer_async(async {
                    pending::<()>().await;
                    drop(token);
                });
                pending::<()>().await;
            });
            let task = spawn(cleaned(&log, "never", stuck));
            yield_now().await;
            if abort {
                task.abort();
            }
        }
        sleep(ms(1)).await;
    });
    drop(runtime);
    assert_eq!((drops.count(), log.events().len()), (2, 0));
}

#[test]
fn cleanup_that_was_passed_up_a_very_long_chain_of_owners_ends_without_recursion() {
    let log = Log::default();
    run(async |_| {
        let mut attempt = cleaned(&log, "first", pending()).boxed_local();
        for _ in 0..100_000 {
            assert!(futures::poll!(&mut attempt).is_pending());
            let next = structured::race((async move {
                drop(attempt);
                pending::<()>().await
            },));
            attempt = next.boxed_local();
        }
    });
    assert_eq!(log.events(), ["first"]);
}
