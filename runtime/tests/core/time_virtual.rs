use std::future::pending;
use std::time::Duration;

use chaski::task::{spawn, yield_now};
use chaski::testing::run;
use chaski::time::{Instant, TimeoutError, sleep, sleep_until, timeout, timeout_at};
use proptest::prelude::*;

use crate::support::{Drops, Log, Manual, ms};

#[test]
fn a_sleep_takes_exactly_its_duration_from_its_first_poll() {
    run(async |_| {
        for nanos in [0, 1, 999, 1_000_001, 86_400_000_000_000] {
            let cold = sleep(Duration::from_nanos(nanos));
            sleep(ms(3)).await;
            let start = Instant::now();
            cold.await;
            assert_eq!(start.elapsed(), Duration::from_nanos(nanos));
        }
    });
}

#[test]
fn making_or_dropping_an_unpolled_timer_needs_no_runtime() {
    let drops = Drops::default();
    let token = drops.token();
    drop((sleep(ms(1)), sleep_until(Instant::now()), timeout(ms(1), async move { drop(token) })));
    assert_eq!(drops.count(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn timers_complete_by_deadline_then_by_arming_order(spans in prop::collection::vec((0..60_u32, 1..4_u64, any::<bool>()), 1..40)) {
        let (log, mut expected) = (Log::default(), Vec::new());
        run(async |_| {
            let (start, mut tasks) = (Instant::now(), Vec::new());
            for (index, &(level, offset, kept)) in spans.iter().enumerate() {
                let (span, log) = (Duration::from_nanos((1 << level) - 1 + offset), log.clone());
                tasks.push(spawn(async move { sleep(span).await; log.note(format!("{index} {:?}", start.elapsed())); }));
                expected.extend(kept.then_some((span, index)));
            }
            yield_now().await;
            tasks.iter().zip(&spans).filter(|(_, (_, _, kept))| !kept).for_each(|(task, _)| task.abort());
            futures::future::join_all(tasks).await;
        });
        expected.sort();
        prop_assert_eq!(log.events(), expected.iter().map(|(span, index)| format!("{index} {span:?}")).collect::<Vec<_>>());
    }
}

#[test]
fn a_deadline_too_far_to_represent_never_comes() {
    run(async |_| {
        let century = Duration::from_secs(100 * 365 * 86_400);
        for far in [Duration::MAX, Duration::from_secs(u64::MAX / 10)] {
            assert_eq!(timeout(century, sleep(far)).await, Err(TimeoutError));
            assert_eq!(timeout(far, sleep(ms(1))).await, Ok(()));
            let mut moved = sleep(ms(1));
            moved.reset(Instant::now() + far);
            assert_eq!(timeout(century, moved).await, Err(TimeoutError));
            assert_eq!(Instant::now().checked_add(far), None);
        }
    });
}

#[test]
fn a_reset_sleep_is_woken_once_at_its_new_deadline() {
    run(async |_| {
        for new in [ms(10), ms(1000), ms(100_000)] {
            let (start, mut timer) = (Instant::now(), sleep(ms(1000)));
            let (log, mut cx) = (Log::default(), None);
            let note = log.clone();
            let waker =
                cx.insert(crate::support::waker_fn(move || note.note(start.elapsed().as_millis())));
            assert!(Manual::new(&mut timer).poll_with(waker).is_pending());
            timer.reset(start + new);
            sleep(ms(200_000)).await;
            assert_eq!(log.events(), [new.as_millis().to_string()]);
            assert!(Manual::new(timer).poll().is_ready());
        }
    });
}

#[test]
fn a_sleep_can_be_reset_into_the_past_and_after_it_has_completed() {
    run(async |_| {
        sleep(ms(5)).await;
        let (start, mut timer) = (Instant::now(), sleep(ms(1000)));
        drop(Manual::waiting(&mut timer));
        timer.reset(start - ms(1));
        (&mut timer).await;
        assert_eq!(start.elapsed(), Duration::ZERO);
        timer.reset(start + ms(7));
        timer.await;
        assert_eq!(start.elapsed(), ms(7));
    });
}

#[test]
fn a_moved_sleep_wakes_its_new_task_and_releases_the_old_waker() {
    run(async |_| {
        let (start, mut timer) = (Instant::now(), sleep(ms(10)));
        let mut first = Manual::waiting(&mut timer);
        assert!(first.poll_with(std::task::Waker::noop()).is_pending());
        assert_eq!(first.wakers_held(), 0);
        drop(first);
        spawn(timer).await.unwrap();
        assert_eq!(start.elapsed(), ms(10));
    });
}

#[test]
fn a_dropped_sleep_releases_its_waker() {
    run(async |_| {
        let held = std::sync::Arc::new(());
        let inner = held.clone();
        let mut timer = Manual::new(sleep(ms(10)));
        assert!(timer.poll_with(&crate::support::waker_fn(move || _ = &*inner)).is_pending());
        drop(timer);
        assert_eq!(std::sync::Arc::strong_count(&held), 1);
    });
}

#[test]
fn a_timers_waker_that_panics_strands_no_other() {
    run(async |_| {
        let mut hostile = Manual::new(sleep(ms(1)));
        assert!(hostile.poll_with(&crate::support::waker_fn(|| panic!("in wake"))).is_pending());
        assert_eq!(timeout(ms(2), sleep(ms(1))).await, Ok(()));
    });
}

#[test]
fn timeout_at_never_starts_an_operation_whose_deadline_has_come() {
    run(async |_| {
        let log = Log::default();
        assert_eq!(
            timeout_at(Instant::now(), async { log.note("started") }).await,
            Err(TimeoutError)
        );
        assert!(log.events().is_empty());
    });
}

#[test]
fn a_relative_timeout_polls_once_even_at_zero() {
    run(async |_| {
        assert_eq!(timeout(Duration::ZERO, async { 1 }).await, Ok(1));
        assert_eq!(timeout(Duration::ZERO, pending::<()>()).await, Err(TimeoutError));
    });
}

#[test]
fn a_started_operation_wins_a_tie_and_loses_by_a_nanosecond() {
    run(async |_| {
        let in_two_steps = async {
            sleep(ms(4)).await;
            sleep(ms(6)).await;
        };
        assert_eq!(timeout(ms(10), in_two_steps).await, Ok(()));
        assert_eq!(timeout_at(Instant::now() + ms(10), sleep(ms(10))).await, Ok(()));
        assert_eq!(
            timeout(ms(10), sleep(ms(10) + Duration::from_nanos(1))).await,
            Err(TimeoutError)
        );
    });
}

#[test]
fn operations_that_share_a_deadline_share_one_budget() {
    run(async |_| {
        let start = Instant::now();
        assert_eq!(timeout_at(start + ms(50), sleep(ms(30))).await, Ok(()));
        assert_eq!(timeout_at(start + ms(50), sleep(ms(30))).await, Err(TimeoutError));
        assert_eq!(start.elapsed(), ms(50));
    });
}

#[test]
fn instants_saturate() {
    let now = Instant::now();
    assert_eq!(now - (now + ms(1)), Duration::ZERO);
    assert_eq!(now - (now - Duration::from_secs(1 << 31)), Duration::from_secs(1 << 31));
    assert_eq!(now + Duration::MAX - ms(1), now + Duration::MAX);
    assert_eq!(now.checked_sub(Duration::MAX), None);
}
