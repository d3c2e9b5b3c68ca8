//! The consumers on synchronous sources. No test here has a runtime.

use chaski::cancel::CancellationToken;
use chaski::iter::ConsumptionFailure::{Callback, Cancelled, Deadline, Item, Limit, Source};
use chaski::iter::ErrorPolicy::CollectAll;
use chaski::iter::{self, FallibleIterator};

use crate::fixtures::*;

/// Counts from 1 to `last`, and then fails.
fn count_then_fail(last: i32) -> impl FallibleIterator<Item = i32, Error = &'static str> {
    let mut numbers = 1..=last;
    iter::sync_try_from_fn(move || numbers.next().map(Some).ok_or("ran out"))
}

#[test]
fn an_iterator_of_results_has_policies_and_reporters() {
    let log = Log::default();
    let outcome = iter::sync([Ok(2), Err(-1), Ok(3), Ok(4)])
        .results()
        .for_each(even)
        .item_errors(CollectAll, |error| log.note(error))
        .run();
    assert_eq!(outcome, stopped([3, 1, 1, 1], Callback(3), &[], &[3]));
    assert_eq!(log.events(), ["-1"]);
}

#[test]
fn a_failure_leaves_the_partial_batch_pending() {
    let failed = count_then_fail(3).for_each_batch(2, |_| ()).run();
    assert_eq!(failed, stopped([3, 2, 0, 0], Source("ran out"), &[3], &[]));
    let bad = count_then_fail(3).map(|n| if n < 2 { Ok(n) } else { Err(n) }).results();
    assert_eq!(bad.for_each_batch(2, |_| ()).run(), stopped([2, 0, 1, 0], Item(2), &[1], &[]));
}

#[test]
fn stops_are_checked_between_items() {
    let token = CancellationToken::new();
    let cancelled = iter::sync(1..).for_each(|_| token.cancel()).stop(token.clone()).run();
    assert_eq!(cancelled, stopped([1, 1, 0, 0], Cancelled, &[], &[]));
    let late = iter::sync(1..).for_each(even).deadline(in_ms(0)).run();
    assert_eq!(late, stopped([0; 4], Deadline, &[], &[]));
    assert_eq!(iter::sync(1..).collect().max_items(3).run().into_result(), Err(Limit(3)));
}

#[test]
fn the_plain_forms_return_the_values_or_the_first_error() {
    assert_eq!(count_then_fail(2).try_collect(), Err("ran out"));
    assert_eq!(count_then_fail(2).take(2).try_collect(), Ok(vec![1, 2]));
}

#[test]
fn adapters_apply_to_a_fallible_iterator() {
    let log = Log::default();
    let source = count_then_fail(4).filter(|n| n % 2 == 0).flat_map(|n| [n, -n]).map_err(str::len);
    assert_eq!(source.inspect(|n| log.note(n)).try_for_each(drop), Err(7));
    assert_eq!(log.events(), ["2", "-2", "4", "-4"]);
}

#[test]
fn a_sync_consumer_inside_a_task_has_no_budget() {
    let outcome = chaski::block_on(async { iter::sync(0..10_000).for_each(|_| ()).run() });
    assert_eq!(outcome, completed([10_000, 10_000, 0, 0]));
}
