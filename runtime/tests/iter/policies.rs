//! `for_each`: callbacks, the two policies and their reporters.

use chaski::iter::ConsumptionFailure::{Callback, Item, Source};
use chaski::iter::ErrorPolicy::{CollectAll, FailFast, Ignore};
use chaski::iter::{self, AsyncFallibleIterator, AsyncIterator, Attempted, Consumption};

use crate::fixtures::*;

#[test]
fn an_empty_source_completes_with_no_progress_and_no_call() {
    run(async {
        let log = Log::default();
        assert_eq!(script(&[]).results().for_each(|n| log.note(n)).await, completed([0; 4]));
        assert!(log.events().is_empty());
    });
}

#[test]
fn each_callback_finishes_before_the_next_item_is_requested() {
    run(async {
        let log = Log::default();
        let outcome = script(&[1, 2])
            .logged(&log)
            .results()
            .for_each_async(async |n| {
                pause(5).await;
                log.note(n);
            })
            .await;
        assert_eq!(outcome, completed([2, 2, 0, 0]));
        assert_eq!(log.events(), ["read", "1", "read", "2", "read"]);
    });
}

#[test]
fn stages_that_cannot_fail_have_the_unit_type() {
    run(async {
        let outcome: Consumption<u8, (), (), ()> = iter::from_iter([7]).for_each(|_| ()).await;
        assert_eq!(outcome, completed([1, 1, 0, 0]));
    });
}

#[test]
fn a_result_is_a_plain_value_until_results_is_called() {
    run(async {
        assert_eq!(script(&[1, -2]).for_each(|_| ()).await, completed([2, 2, 0, 0]));
    });
}

#[test]
fn a_nested_result_stays_a_value() {
    run(async {
        let mut values = Vec::new();
        let items: [Result<Result<u8, &str>, ()>; 1] = [Ok(Err("inner"))];
        let outcome =
            iter::from_iter(items).results().for_each_owned(|value| values.push(value)).await;
        assert_eq!((outcome, values), (completed([1, 1, 0, 0]), vec![Err("inner")]));
    });
}

#[test]
fn the_item_policy_defaults_to_fail_fast() {
    run(async {
        let log = Log::default();
        let outcome = script(&[2, -3, 4]).logged(&log).results().for_each(even).await;
        assert_eq!(outcome, stopped([2, 1, 1, 0], Item(-3), &[], &[]));
        assert_eq!(log.events(), ["read", "read"]);
    });
}

#[test]
fn the_callback_policy_defaults_to_fail_fast_and_retains_the_input() {
    run(async {
        let outcome = script(&[2, 3, 4]).results().for_each(even).await;
        assert_eq!(outcome, stopped([2, 1, 0, 1], Callback(3), &[], &[3]));
    });
}

#[test]
fn a_failed_taking_callback_has_consumed_its_input() {
    run(async {
        let outcome = script(&[2, 3]).results().for_each_owned(|n| even(&n)).await;
        assert_eq!(outcome, consumed([2, 1, 0, 1], Callback(3)));
    });
}

#[test]
fn the_reporter_of_a_taking_callback_gets_the_error_alone() {
    run(async {
        let log = Log::default();
        let consumer =
            script(&[3, 4]).results().for_each_owned_async(async |n| slow_even(&n).await);
        let outcome = consumer.callback_errors(CollectAll, |error| log.note(error)).await;
        assert_eq!(outcome, completed([2, 1, 0, 1]));
        assert_eq!(log.events(), ["3"]);
    });
}

#[test]
fn runtime_policies_are_independent_and_share_one_outcome_type() {
    run(async {
        for (items, calls, expected, reports) in [
            (FailFast, Ignore, stopped([2, 0, 1, 1], Item(-2), &[], &[]), vec!["item -2"]),
            (Ignore, FailFast, stopped([1, 0, 0, 1], Callback(1), &[], &[1]), vec!["call 1 1"]),
            (CollectAll, Ignore, completed([3, 1, 1, 1]), vec!["item -2"]),
            (Ignore, CollectAll, completed([3, 1, 1, 1]), vec!["call 1 1"]),
            (Ignore, Ignore, completed([3, 1, 1, 1]), vec![]),
        ] {
            let log = Log::default();
            let outcome = script(&[1, -2, 4])
                .results()
                .for_each(even)
                .item_errors(items, |error| log.note(format!("item {error}")))
                .callback_errors(calls, |n, error| log.note(format!("call {n} {error}")))
                .await;
            assert_eq!(outcome, expected);
            assert_eq!(log.events(), reports);
        }
    });
}

#[test]
fn ignoring_needs_no_reporter_and_never_retries() {
    run(async {
        let log = Log::default();
        let consumer = script(&[1, -2, 4]).results().for_each(|n| {
            log.note(n);
            even(n)
        });
        let outcome = consumer.ignore_item_errors().ignore_callback_errors().await;
        assert_eq!(outcome, completed([3, 1, 1, 1]));
        assert_eq!(log.events(), ["1", "4"]);
    });
}

#[test]
fn an_async_report_finishes_before_the_next_item_is_requested() {
    run(async {
        let log = Log::default();
        let report = async |error: &i32| {
            pause(5).await;
            log.note(error);
        };
        let outcome = script(&[-1, 3])
            .logged(&log)
            .results()
            .for_each(even)
            .item_errors_async(CollectAll, report)
            .callback_errors_async(FailFast, async |_, error| report(error).await)
            .await;
        assert_eq!(outcome, stopped([2, 0, 1, 1], Callback(3), &[], &[3]));
        assert_eq!(log.events(), ["read", "-1", "read", "3"]);
    });
}

#[test]
fn no_item_policy_governs_a_source_failure() {
    run(async {
        let log = Log::default();
        let outcome =
            script(&[2, 0, 4]).logged(&log).results().for_each(even).ignore_item_errors().await;
        assert_eq!(outcome, stopped([1, 1, 0, 0], Source("broken"), &[], &[]));
        assert_eq!(log.events(), ["read", "read"]);
    });
}

#[test]
fn items_and_errors_need_no_clone() {
    run(async {
        #[derive(Debug, PartialEq)]
        struct Unique(u8);

        let outcome = iter::from_iter([Ok(Unique(1)), Err(Unique(2))])
            .results()
            .for_each(|_| Err(Unique(3)))
            .callback_errors(FailFast, |_, _| ())
            .await;
        let Consumption::Stopped { failure, attempted, .. } = outcome else { panic!("completed") };
        assert_eq!(
            (failure, attempted),
            (Callback(Unique(3)), Attempted::Retained(vec![Unique(1)]))
        );
    });
}

#[test]
fn no_policy_turns_a_panic_into_a_failure() {
    let consumer = script(&[1]).results().for_each(|_| -> Result<(), ()> { panic!("boom") });
    assert_eq!(panic_message(|| chaski::block_on(consumer.ignore_callback_errors().run())), "boom");
}

#[test]
fn a_count_of_zero_panics_with_its_name_before_the_source_is_touched() {
    let log = Log::default();
    let source = || script(&[1]).logged(&log).results();
    assert_eq!(panic_message(|| source().for_each_batch(0, |_| ())), "`size` must be positive");
    assert_eq!(
        panic_message(|| source().for_each_concurrent(0, slow_even)),
        "`limit` must be positive"
    );
    assert_eq!(panic_message(|| source().collect().max_items(0)), "`max_items` must be positive");
    assert!(log.events().is_empty());
}

#[test]
fn a_run_over_sendable_parts_is_sendable() {
    let consumer = iter::from_iter([2, 4]).for_each(even).run();
    let outcome = std::thread::spawn(|| chaski::block_on(consumer)).join().unwrap();
    assert_eq!(outcome, completed([2, 2, 0, 0]));
}
