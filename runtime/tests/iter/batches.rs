//! `for_each_batch`: what goes in a batch, and where a partial one ends up.

use chaski::iter::AsyncFallibleIterator;
use chaski::iter::ConsumptionFailure::{Callback, Cancelled, Item, Limit, Source};
use chaski::iter::ErrorPolicy::CollectAll;

use crate::fixtures::*;

#[test]
fn a_full_batch_is_delivered_before_the_next_read_and_exhaustion_delivers_the_rest() {
    run(async {
        let log = Log::default();
        let source = script(&[1, 2, 3]).logged(&log).results();
        let outcome = source.for_each_batch(2, |batch| log.note(format!("{batch:?}"))).await;
        assert_eq!(outcome, completed([3, 3, 0, 0]));
        assert_eq!(log.events(), ["read", "read", "[1, 2]", "read", "read", "[3]"]);
    });
}

#[test]
fn no_batch_is_empty() {
    run(async {
        let mut batches = Vec::new();
        let outcome =
            script(&[1, 2]).results().for_each_batch_owned(2, |batch| batches.push(batch)).await;
        assert_eq!((outcome, batches), (completed([2, 2, 0, 0]), vec![vec![1, 2]]));
    });
}

#[test]
fn item_errors_take_no_room() {
    run(async {
        let mut batches = Vec::new();
        let consumer =
            script(&[1, -2, 3, 4]).results().for_each_batch_owned(2, |batch| batches.push(batch));
        assert_eq!(consumer.ignore_item_errors().await, completed([4, 3, 1, 0]));
        assert_eq!(batches, [vec![1, 3], vec![4]]);
    });
}

#[test]
fn a_huge_size_reserves_nothing() {
    run(async {
        let outcome = script(&[1]).results().for_each_batch_owned(usize::MAX, drop).await;
        assert_eq!(outcome, completed([1, 1, 0, 0]));
    });
}

#[test]
fn no_stop_flushes_the_partial_batch() {
    run(async {
        let log = Log::default();
        let batches = |source: Script| source.results().for_each_batch(9, |_| log.note("flushed"));
        assert_eq!(
            batches(script(&[1, 2, -3])).await,
            stopped([3, 0, 1, 0], Item(-3), &[1, 2], &[])
        );
        assert_eq!(
            batches(script(&[1, 0])).await,
            stopped([1, 0, 0, 0], Source("broken"), &[1], &[])
        );
        assert_eq!(
            batches(script(&[1])).max_items(1).await,
            stopped([1, 0, 0, 0], Limit(1), &[1], &[])
        );
        let cancelled = batches(script(&[1, 2]).taking(10)).stop(cancelled_after(15));
        assert_eq!(cancelled.await, stopped([1, 0, 0, 0], Cancelled, &[1], &[]));
        assert!(log.events().is_empty());
    });
}

#[test]
fn a_failed_batch_is_attempted_and_not_delivered() {
    run(async {
        let outcome =
            script(&[2, 4, 5, 6, 8]).results().for_each_batch(2, |batch| even(&batch[0])).await;
        assert_eq!(outcome, stopped([4, 2, 0, 1], Callback(5), &[], &[5, 6]));
    });
}

#[test]
fn a_failed_last_batch_stops_the_run() {
    run(async {
        let outcome = script(&[5]).results().for_each_batch_owned(2, |batch| even(&batch[0])).await;
        assert_eq!(outcome, consumed([1, 0, 0, 1], Callback(5)));
    });
}

#[test]
fn a_reported_batch_is_shown_with_its_error_and_the_next_one_follows() {
    run(async {
        let log = Log::default();
        let outcome = script(&[1, 2, 4])
            .results()
            .for_each_batch_async(2, async |batch| slow_even(&batch[0]).await)
            .batch_errors(CollectAll, |batch, error| log.note(format!("{batch:?} {error}")))
            .await;
        assert_eq!(outcome, completed([3, 1, 0, 1]));
        assert_eq!(log.events(), ["[1, 2] 1"]);
    });
}

#[test]
fn the_last_allowed_item_delivers_the_batch_that_it_fills() {
    run(async {
        let outcome = script(&[1, 2, 3]).results().for_each_batch(2, |_| ()).max_items(2).await;
        assert_eq!(outcome, stopped([2, 2, 0, 0], Limit(2), &[], &[]));
    });
}
