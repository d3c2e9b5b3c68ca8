//! `for_each_concurrent`: slots, order and failures.

use std::cell::Cell;

use chaski::iter::ConsumptionFailure::{Callback, Item, Limit, Source};
use chaski::iter::ErrorPolicy::{CollectAll, FailFast};
use chaski::iter::{self, AsyncFallibleIterator, AsyncIterator, ConcurrentRun};
use chaski::sync::Mutex;
use chaski::task::yield_now;
use chaski::time::Instant;

use crate::fixtures::*;

#[test]
fn making_a_run_reads_nothing() {
    run(async {
        let log = Log::default();
        let _run = script(&[2]).logged(&log).results().for_each_concurrent(1, slow_even).run();
        pause(5).await;
        assert!(log.events().is_empty());
    });
}

#[test]
fn an_item_is_read_only_when_a_slot_is_free() {
    run(async {
        let (log, start) = (Log::default(), Instant::now());
        let mut run = script(&[20, 6, 8])
            .logged(&log)
            .results()
            .for_each_concurrent(2, async |n| {
                log.note(format!("start {n}"));
                slow_even(n).await.inspect(|()| log.note(format!("end {n}")))
            })
            .run();
        assert_eq!(run.outcome().await, completed([3, 3, 0, 0]));
        assert_eq!(
            log.events().join(", "),
            "read, start 20, read, start 6, end 6, read, start 8, end 8, read, end 20"
        );
        assert_eq!(start.elapsed(), ms(20));
        assert!(run.shutdown().await.is_empty());
    });
}

#[test]
fn item_errors_occupy_no_slot() {
    run(async {
        let start = Instant::now();
        let consumer = script(&[10, -1, -2, 10]).results().for_each_concurrent(2, slow_even);
        assert_eq!(consumer.ignore_item_errors().await, completed([4, 2, 2, 0]));
        assert_eq!(start.elapsed(), ms(10));
    });
}

#[test]
fn reporters_run_in_completion_order_with_the_input() {
    run(async {
        let log = Log::default();
        let consumer = script(&[9, 3, 4, 5]).results().for_each_concurrent(usize::MAX, slow_even);
        let outcome = consumer.callback_errors(CollectAll, |n, error| log.note(n + error)).await;
        assert_eq!(outcome, completed([4, 1, 0, 3]));
        assert_eq!(log.events(), ["6", "10", "18"]);
    });
}

#[test]
fn a_failure_is_returned_at_once_and_shutdown_returns_the_rest_in_source_order() {
    run(async {
        for (last, expected) in [
            (1, stopped([5, 2, 0, 1], Callback(1), &[], &[1])),
            (-1, stopped([5, 2, 1, 0], Item(-1), &[], &[])),
            (0, stopped([4, 2, 0, 0], Source("broken"), &[], &[])),
        ] {
            // 80 reuses the slot of 2, so slot order is not source order.
            let start = Instant::now();
            let mut run =
                script(&[2, 90, 6, 80, last]).results().for_each_concurrent(3, slow_even).run();
            assert_eq!(run.outcome().await, expected);
            assert_eq!(run.shutdown().await, [90, 80]);
            assert!(start.elapsed() <= ms(7));
        }
    });
}

#[test]
fn max_items_lets_the_callbacks_in_flight_finish() {
    run(async {
        let consumer = script(&[8, 4, 2]).results().for_each_concurrent(5, slow_even);
        assert_eq!(consumer.max_items(2).await, stopped([2, 2, 0, 0], Limit(2), &[], &[]));
    });
}

#[test]
fn fail_fast_resumes_no_callback_after_the_first_failure() {
    run(async {
        let mut run = iter::from_iter([1, 2])
            .for_each_concurrent(2, async |n| {
                pause(5).await;
                even(n)
            })
            .run();
        assert_eq!(run.outcome().await, stopped([2, 0, 0, 1], Callback(1), &[], &[1]));
        assert_eq!(run.shutdown().await, [2]);
    });
}

#[test]
fn a_second_failure_during_a_fail_fast_report_keeps_its_input() {
    run(async {
        let consumer = script(&[5, 3, 4]).results().for_each_concurrent(3, slow_even);
        let mut run = consumer.callback_errors_async(FailFast, async |_, _| pause(50).await).run();
        assert_eq!(run.outcome().await, stopped([3, 1, 0, 2], Callback(3), &[], &[3]));
        assert_eq!(run.shutdown().await, [5]);
    });
}

#[test]
fn nothing_is_read_or_started_while_a_reporter_runs() {
    run(async {
        let log = Log::default();
        let consumer = script(&[1, 2, 4]).logged(&log).results().for_each_concurrent(2, slow_even);
        let outcome = consumer
            .callback_errors_async(CollectAll, async |_, _| {
                pause(50).await;
                log.note("reported");
            })
            .await;
        assert_eq!(outcome, completed([3, 2, 0, 1]));
        assert_eq!(log.events(), ["read", "read", "reported", "read", "read"]);
    });
}

#[test]
fn callbacks_run_while_the_source_or_a_reporter_waits_for_their_lock() {
    run(async {
        let lock = Mutex::new(());
        let outcome = script(&[4, -1, 6, 8])
            .map_async(async |item| {
                if item == Ok(8) {
                    drop(lock.lock().await);
                }
                item
            })
            .results()
            .for_each_concurrent(4, async |n| {
                let _guard = lock.lock().await;
                slow_even(n).await
            })
            .item_errors_async(CollectAll, async |_| drop(lock.lock().await))
            .await;
        assert_eq!(outcome, completed([4, 3, 1, 0]));
    });
}

#[test]
fn a_pending_advancement_survives_a_report_and_can_release_its_lock() {
    run(async {
        let (lock, log) = (Mutex::new(()), Log::default());
        let outcome = script(&[1, 20])
            .logged(&log)
            .map_async(async |item| {
                let _guard = lock.lock().await;
                pause(10).await;
                item
            })
            .results()
            .for_each_concurrent(2, slow_even)
            .callback_errors_async(CollectAll, async |_, _| drop(lock.lock().await))
            .await;
        assert_eq!(outcome, completed([2, 1, 0, 1]));
        assert_eq!(log.events().len(), 3);
    });
}

#[test]
fn a_run_can_be_stored_while_it_borrows_a_receiver() {
    run(async {
        struct Tally(Cell<u32>);

        impl Tally {
            async fn add(&self, n: &u32) {
                yield_now().await;
                self.0.set(self.0.get() + n);
            }

            fn add_all(&self) -> ConcurrentRun<'_, u32, (), (), ()> {
                iter::from_iter(1..=4).for_each_concurrent(2, async |n| self.add(n).await).run()
            }
        }

        let tally = Tally(Cell::new(0));
        assert_eq!(tally.add_all().outcome().await, completed([4, 4, 0, 0]));
        assert_eq!(tally.0.get(), 10);
    });
}

#[test]
fn a_run_works_under_another_executor() {
    let consumer = iter::from_iter(0..500).for_each_concurrent(7, async |_| yield_now().await);
    assert_eq!(futures::executor::block_on(consumer.into_future()), completed([500, 500, 0, 0]));
}
