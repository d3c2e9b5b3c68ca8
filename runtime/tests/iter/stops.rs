//! `stop`, `deadline`, `max_items` and plain dropping, for the sequential consumers.

use chaski::cancel::CancellationToken;
use chaski::iter::AsyncFallibleIterator;
use chaski::iter::ConsumptionFailure::{Callback, Cancelled, Deadline, Item, Limit};
use chaski::iter::ErrorPolicy::{CollectAll, FailFast};
use chaski::time::Instant;

use crate::fixtures::*;

#[test]
fn a_stop_on_entry_comes_before_the_first_advancement_and_the_token_wins() {
    run(async {
        let (log, token) = (Log::default(), CancellationToken::new());
        token.cancel();
        let late = || script(&[2]).logged(&log).results().for_each(even).deadline(in_ms(0));
        assert_eq!(late().await, stopped([0; 4], Deadline, &[], &[]));
        assert_eq!(late().stop(token).await, stopped([0; 4], Cancelled, &[], &[]));
        assert!(log.events().is_empty());
    });
}

#[test]
fn a_stop_drops_the_pending_advancement() {
    run(async {
        let start = Instant::now();
        let outcome =
            script(&[2, 4]).taking(10).results().for_each(even).stop(cancelled_after(13)).await;
        assert_eq!(outcome, stopped([1, 1, 0, 0], Cancelled, &[], &[]));
        assert_eq!(start.elapsed(), ms(13));
    });
}

#[test]
fn a_callback_dropped_by_a_stop_is_attempted_and_is_no_failure() {
    run(async {
        let lent = script(&[50]).results().for_each_async(slow_even).deadline(in_ms(5)).await;
        assert_eq!(lent, stopped([1, 0, 0, 0], Deadline, &[], &[50]));
        let taken = script(&[50]).results().for_each_owned_async(async |n| slow_even(&n).await);
        assert_eq!(taken.deadline(in_ms(5)).await, consumed([1, 0, 0, 0], Deadline));
    });
}

#[test]
fn an_item_read_as_the_stop_fires_is_pending() {
    run(async {
        let token = CancellationToken::new();
        let source = script(&[2]).inspect(|_| token.cancel());
        let outcome = source.results().for_each(even).stop(token.clone()).await;
        assert_eq!(outcome, stopped([1, 0, 0, 0], Cancelled, &[2], &[]));
    });
}

#[test]
fn a_callback_that_finishes_as_the_stop_fires_counts() {
    run(async {
        let token = CancellationToken::new();
        let outcome =
            script(&[1, 2]).results().for_each(|_| token.cancel()).stop(token.clone()).await;
        assert_eq!(outcome, stopped([1, 1, 0, 0], Cancelled, &[], &[]));
    });
}

#[test]
fn a_callback_wins_a_tie_with_the_deadline() {
    run(async {
        let outcome =
            script(&[10, 10]).results().for_each_async(slow_even).deadline(in_ms(10)).await;
        assert_eq!(outcome, stopped([1, 1, 0, 0], Deadline, &[], &[]));
    });
}

#[test]
fn a_stop_drops_an_item_reporter_and_fail_fast_keeps_its_failure() {
    run(async {
        for (policy, failure) in [(FailFast, Item(-1)), (CollectAll, Deadline)] {
            let log = Log::default();
            let consumer = script(&[-1]).results().for_each(even).deadline(in_ms(5));
            let outcome =
                consumer.item_errors_async(policy, async |_| log.hang("dropped").await).await;
            assert_eq!(outcome, stopped([1, 0, 1, 0], failure, &[], &[]));
            assert_eq!(log.events(), ["dropped"]);
        }
    });
}

#[test]
fn an_input_whose_report_is_stopped_is_attempted() {
    run(async {
        for (policy, failure) in [(FailFast, Callback(1)), (CollectAll, Deadline)] {
            let consumer = script(&[1]).results().for_each(even).deadline(in_ms(5));
            let outcome =
                consumer.callback_errors_async(policy, async |_, _| pause(50).await).await;
            assert_eq!(outcome, stopped([1, 0, 0, 1], failure, &[], &[1]));
        }
    });
}

#[test]
fn the_limit_is_reported_even_if_the_source_held_no_more() {
    run(async {
        let log = Log::default();
        let outcome = script(&[2, 4]).logged(&log).results().for_each(even).max_items(2).await;
        assert_eq!(outcome, stopped([2, 2, 0, 0], Limit(2), &[], &[]));
        assert_eq!(log.events(), ["read", "read"]);
    });
}

#[test]
fn item_errors_count_toward_the_limit() {
    run(async {
        let consumer = script(&[-1, 2]).results().for_each(even).ignore_item_errors();
        assert_eq!(consumer.max_items(1).await, stopped([1, 0, 1, 0], Limit(1), &[], &[]));
    });
}

#[test]
fn a_fail_fast_failure_of_the_last_allowed_item_wins_over_the_limit() {
    run(async {
        let outcome = script(&[3]).results().for_each(even).max_items(1).await;
        assert_eq!(outcome, stopped([1, 0, 0, 1], Callback(3), &[], &[3]));
    });
}

#[test]
fn dropping_a_pending_consumer_drops_its_callback_and_then_its_input() {
    run(async {
        let log = Log::default();
        let source = script(&[1, 2]).map(|_| log.on_drop("input"));
        drop_while_pending(source.for_each_async(async |_| log.hang::<()>("callback").await));
        assert_eq!(log.events(), ["callback", "input"]);
    });
}

#[test]
fn dropping_a_pending_consumer_flushes_nothing() {
    run(async {
        let log = Log::default();
        let source = || {
            script(&[1, 2]).map_async(async |n| {
                if n == Ok(1) { log.on_drop("input") } else { log.hang("read").await }
            })
        };
        drop_while_pending(source().for_each_batch(5, |_| log.note("flushed")));
        drop_while_pending(source().collect());
        assert_eq!(log.events(), ["read", "input", "read", "input"]);
    });
}
