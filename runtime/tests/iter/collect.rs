//! `collect`: the values, the retained failures and the partial collection.

use chaski::iter::ConsumptionFailure::{self, Deadline, Item, Limit, Source};
use chaski::iter::ErrorPolicy::{CollectAll, FailFast};
use chaski::iter::{AsyncFallibleIterator, Collected};

use crate::fixtures::*;

type Outcome = Collected<i32, &'static str, i32>;

fn all(values: &[i32], failures: &[i32], counts: [usize; 4]) -> Outcome {
    Collected::Completed {
        values: values.to_vec(),
        failures: failures.to_vec(),
        progress: progress(counts),
    }
}

fn part(
    values: &[i32],
    failures: &[i32],
    counts: [usize; 4],
    failure: ConsumptionFailure<&'static str, i32, ()>,
) -> Outcome {
    Collected::Stopped {
        values: values.to_vec(),
        failures: failures.to_vec(),
        progress: progress(counts),
        failure,
    }
}

#[test]
fn collect_all_without_a_reporter_retains_every_failure_in_order() {
    run(async {
        let outcome = script(&[-1, 2, -3]).results().collect().item_policy(CollectAll).await;
        assert_eq!(outcome, all(&[2], &[-1, -3], [3, 1, 2, 0]));
    });
}

#[test]
fn with_a_reporter_failures_stays_empty() {
    run(async {
        let log = Log::default();
        let consumer = script(&[-1, 2]).results().collect();
        assert_eq!(
            consumer.item_errors(CollectAll, |error| log.note(error)).await,
            all(&[2], &[], [2, 1, 1, 0])
        );
        assert_eq!(log.events(), ["-1"]);
    });
}

#[test]
fn ignore_retains_no_failure() {
    run(async {
        let outcome = script(&[-1, 2]).results().collect().ignore_item_errors().await;
        assert_eq!(outcome, all(&[2], &[], [2, 1, 1, 0]));
    });
}

#[test]
fn fail_fast_puts_the_error_in_failure_and_not_in_failures() {
    run(async {
        let outcome = script(&[1, -2, 3]).results().collect().item_policy(FailFast).await;
        assert_eq!(outcome, part(&[1], &[], [2, 1, 1, 0], Item(-2)));
    });
}

#[test]
fn a_stop_keeps_the_partial_collection() {
    run(async {
        let failed = script(&[1, -2, 0]).results().collect().item_policy(CollectAll).await;
        assert_eq!(failed, part(&[1], &[-2], [2, 1, 1, 0], Source("broken")));
        let late = script(&[1, 2]).taking(10).results().collect().deadline(in_ms(15)).await;
        assert_eq!(late, part(&[1], &[], [1, 1, 0, 0], Deadline));
    });
}

#[test]
fn max_items_stops_where_take_completes() {
    run(async {
        let limited = script(&[1, 2, 3]).results().collect().max_items(2).await;
        assert_eq!(limited, part(&[1, 2], &[], [2, 2, 0, 0], Limit(2)));
        assert_eq!(
            script(&[1, 2, 3]).take(2).results().collect().await,
            all(&[1, 2], &[], [2, 2, 0, 0])
        );
    });
}
