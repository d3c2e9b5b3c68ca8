//! `for_each_concurrent`: stops, shutdown and dropping.

use chaski::cancel::CancellationToken;
use chaski::iter::ConsumptionFailure::{Callback, Cancelled, Deadline, Item, Source};
use chaski::iter::ErrorPolicy::{CollectAll, FailFast};
use chaski::iter::{self, AsyncFallibleIterator, AsyncIterator};
use chaski::sync::Mutex;
use chaski::time::{Instant, timeout};

use crate::fixtures::*;

#[test]
fn a_stop_drops_every_callback_and_attempted_holds_their_inputs() {
    run(async {
        let consumer = script(&[2, 90, 80, 70]).results().for_each_concurrent(2, slow_even);
        let mut run = consumer.stop(cancelled_after(30)).run();
        assert_eq!(run.outcome().await, stopped([3, 1, 0, 0], Cancelled, &[], &[90, 80]));
        assert!(run.shutdown().await.is_empty());
    });
}

#[test]
fn inputs_that_callbacks_took_are_not_returned() {
    run(async {
        let taking = |steps| {
            script(steps).results().for_each_concurrent_owned(2, async |n| slow_even(&n).await)
        };
        assert_eq!(taking(&[90]).deadline(in_ms(5)).await, consumed([1, 0, 0, 0], Deadline));
        let mut run = taking(&[90, 1]).run();
        assert_eq!(run.outcome().await, consumed([2, 0, 0, 1], Callback(1)));
        assert!(run.shutdown().await.is_empty());
    });
}

#[test]
fn a_failure_that_finishes_as_the_stop_fires_is_reported() {
    run(async {
        let (log, token) = (Log::default(), CancellationToken::new());
        let outcome = iter::from_iter([1, 2])
            .for_each_concurrent(1, async |n| {
                pause(1).await;
                token.cancel();
                even(n)
            })
            .callback_errors(CollectAll, |n, _| log.note(n))
            .stop(token.clone())
            .await;
        assert_eq!(outcome, stopped([1, 0, 0, 1], Cancelled, &[], &[]));
        assert_eq!(log.events(), ["1"]);
    });
}

#[test]
fn a_stop_does_not_hide_a_failure_that_was_read_during_a_report() {
    run(async {
        for (step, counts, failure) in
            [(0, [1, 0, 0, 1], Source("broken")), (-7, [2, 0, 1, 1], Item(-7))]
        {
            let mut run = (script(&[1, step]).taking(5).results())
                .for_each_concurrent(2, slow_even)
                .callback_errors_async(CollectAll, async |_, _| pause(90).await)
                .deadline(in_ms(50))
                .run();
            assert_eq!(run.outcome().await, stopped(counts, failure, &[], &[]));
            assert_eq!(run.shutdown().await, [1]);
        }
    });
}

#[test]
fn a_dropped_wait_for_the_outcome_loses_nothing() {
    run(async {
        let start = Instant::now();
        let mut run =
            script(&[10, 10]).taking(10).results().for_each_concurrent(2, slow_even).run();
        assert!(timeout(ms(15), run.outcome()).await.is_err());
        assert_eq!(run.outcome().await, completed([2, 2, 0, 0]));
        assert_eq!(start.elapsed(), ms(30));
    });
}

#[test]
fn callbacks_make_no_progress_while_the_run_is_not_awaited() {
    run(async {
        let log = Log::default();
        let mut run = iter::from_iter([5])
            .for_each_concurrent(1, async |&n| {
                pause(n).await;
                log.note("resumed");
            })
            .run();
        drop_while_pending(run.outcome());
        pause(50).await;
        assert_eq!(run.shutdown().await, [5]);
        assert!(log.events().is_empty());
    });
}

#[test]
fn after_an_early_shutdown_the_outcome_is_cancelled_and_the_token_is_not() {
    run(async {
        let token = CancellationToken::new();
        let consumer = script(&[90, 80, 70]).results().for_each_concurrent(2, slow_even);
        let mut run = consumer.stop(token.clone()).run();
        drop_while_pending(run.outcome());
        assert_eq!(run.shutdown().await, [90, 80]);
        assert!(run.shutdown().await.is_empty());
        assert_eq!(run.outcome().await, stopped([2, 0, 0, 0], Cancelled, &[], &[]));
        assert!(!token.is_cancelled());
    });
}

#[test]
fn shutdown_before_the_first_poll_reads_nothing() {
    run(async {
        let log = Log::default();
        let mut run = script(&[2]).logged(&log).results().for_each_concurrent(1, slow_even).run();
        assert!(run.shutdown().await.is_empty());
        assert!(log.events().is_empty());
    });
}

#[test]
fn shutdown_returns_an_input_that_awaits_its_reporter() {
    run(async {
        let consumer = script(&[1, 90]).results().for_each_concurrent(2, slow_even);
        let mut run = consumer.callback_errors_async(FailFast, async |_, _| pause(50).await).run();
        assert!(timeout(ms(5), run.outcome()).await.is_err());
        assert_eq!(run.shutdown().await, [1, 90]);
        assert_eq!(run.outcome().await, stopped([2, 0, 0, 1], Callback(1), &[], &[]));
    });
}

#[test]
fn shutdown_frees_the_locks_of_callbacks_left_in_flight() {
    run(async {
        let lock = Mutex::new(());
        let mut run = iter::from_iter([90, 80, 1])
            .for_each_concurrent(3, async |n| {
                let _guard = if *n > 1 { Some(lock.lock().await) } else { None };
                slow_even(n).await
            })
            .run();
        assert_eq!(run.outcome().await.into_result(), Err(Callback(1)));
        assert!(timeout(ms(500), lock.lock()).await.is_err());
        assert_eq!(run.shutdown().await, [90, 80]);
        assert!(timeout(ms(0), lock.lock()).await.is_ok());
    });
}

#[test]
fn dropping_a_run_drops_its_callbacks_and_then_their_inputs() {
    run(async {
        let log = Log::default();
        let source = iter::from_iter(0..2).map(|_| log.on_drop("input"));
        drop_while_pending(
            source.for_each_concurrent(2, async |_| log.hang::<()>("callback").await),
        );
        assert_eq!(log.events(), ["callback", "callback", "input", "input"]);
    });
}

#[test]
fn asking_for_the_outcome_twice_panics() {
    run(async {
        let mut run = script(&[]).results().for_each_concurrent(1, slow_even).run();
        assert_eq!(run.outcome().await, completed([0; 4]));
        assert!(panic_message(|| drop(run.outcome())).contains("called again"));
    });
}

#[test]
fn a_panic_in_a_callback_passes_through_and_ends_the_run() {
    let mut run =
        iter::from_iter([1]).for_each_concurrent(1, async |n| assert_eq!(*n, 2, "boom")).run();
    assert!(panic_message(|| chaski::block_on(run.outcome())).contains("boom"));
    assert!(chaski::block_on(run.shutdown()).is_empty());
}
