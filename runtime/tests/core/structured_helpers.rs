use std::future::pending;
use std::sync::mpsc;

use chaski::block_on;
use chaski::structured::{all, blocking, race, ready, timeout};
use chaski::testing::run;
use chaski::time::{Instant, TimeoutError, sleep};

use crate::executor_budget::shares_the_thread;
use crate::structured_cleanup::cleaned;
use crate::support::{Drops, Log, ms, panic_message};

pub async fn after<T>(milliseconds: u64, value: T) -> T {
    sleep(ms(milliseconds)).await;
    value
}

#[test]
fn dropping_an_unawaited_helper_starts_nothing_and_drops_its_captures() {
    let (log, drops) = (Log::default(), Drops::default());
    let job = || {
        let (log, token) = (log.clone(), drops.token());
        move || Ok::<_, ()>((log.note("ran"), drop(token)))
    };
    let child = || {
        let job = job();
        async { job() }
    };
    block_on(async {
        drop((
            all((child(),)),
            race((child(),)),
            timeout(ms(1), child()),
            blocking(job()),
            ready(job()),
        ))
    });
    assert_eq!((log.events().len(), drops.count()), (0, 5));
}

#[test]
fn all_keeps_every_position_unit_included_and_runs_children_together() {
    run(async |_| {
        let start = Instant::now();
        assert_eq!(all((after(20, Ok::<_, ()>(())), after(10, Ok(1)))).await, Ok(((), 1)));
        assert_eq!(start.elapsed(), ms(20));
        assert_eq!(all::<_, ()>(()).await, Ok(()));
    });
}

#[test]
fn all_returns_the_leftmost_failure_of_a_scan_after_its_siblings_have_cleaned_up() {
    run(async |_| {
        let (log, start) = (Log::default(), Instant::now());
        let sibling = cleaned(&log, "sibling", pending::<Result<(), _>>());
        assert_eq!(
            all((sibling, after(5, Err::<(), _>("left")), after(5, Err::<(), _>("right")))).await,
            Err("left")
        );
        assert_eq!((log.events().len(), start.elapsed()), (1, ms(15)));
    });
}

#[test]
fn race_returns_the_leftmost_completion_even_a_failure_after_the_losers_have_cleaned_up_together() {
    run(async |_| {
        let (log, start) = (Log::default(), Instant::now());
        let losers = (cleaned(&log, "a", pending()), cleaned(&log, "b", pending()));
        assert_eq!(
            race((losers.0, after(5, Err("left")), after(5, Ok("right")), losers.1)).await,
            Err("left")
        );
        assert_eq!((log.events().len(), start.elapsed()), (2, ms(15)));
    });
}

#[test]
fn a_child_wins_a_tie_with_its_deadline_in_success_or_failure() {
    run(async |_| {
        for result in [Ok(1), Err("bad")] {
            assert_eq!(timeout(ms(5), after(5, result)).await, Ok(result));
        }
        assert_eq!(timeout(ms(5), after(6, ())).await, Err(TimeoutError));
    });
}

#[test]
fn a_childs_panic_waits_for_its_siblings_cleanup() {
    let log = Log::default();
    let children = (cleaned(&log, "sibling", pending::<()>()), async { panic!("child") });
    assert_eq!(panic_message(|| block_on(race(children))), "child");
    assert_eq!(log.events(), ["sibling"]);
}

#[test]
fn cancellation_waits_for_a_blocking_job_that_has_started() {
    let (log, (started, has_started), (open, gate)) =
        (Log::default(), chaski::channel::oneshot(), mpsc::channel());
    let note = log.clone();
    let job = blocking(move || {
        started.send(()).unwrap();
        gate.recv().unwrap();
        std::thread::sleep(ms(20));
        note.note("returned");
    });
    block_on(async {
        race((job, async {
            has_started.await.unwrap();
            open.send(()).unwrap();
        }))
        .await;
        assert_eq!(log.events(), ["returned"]);
    });
}

#[test]
fn a_blocking_jobs_panic_goes_on_in_its_caller() {
    assert_eq!(panic_message(|| block_on(blocking(|| -> u8 { panic!("job") }))), "job");
}

#[test]
fn a_loop_of_ready_helpers_shares_the_thread() {
    shares_the_thread(async || race((ready(()),)).await);
    shares_the_thread(async || all((ready(Ok::<_, ()>(())),)).await.unwrap().0);
    shares_the_thread(async || {
        _ = chaski::structured::Scope::local(async |_| Ok::<_, ()>(())).await
    });
}
