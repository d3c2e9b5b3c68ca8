use std::future::pending;
use std::time::Duration;

use chaski::incan::race::race_timeout;
use chaski::incan::time::*;
use chaski::testing;

use crate::support::{ms, panic_message};

#[test]
fn negative_nan_and_infinite_times_are_zero() {
    for seconds in [-1.0, -0.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        assert_eq!(clamp_seconds(seconds), Duration::ZERO, "{seconds}");
    }
    assert_eq!([clamp_millis(-1), clamp_millis(i64::MIN)], [Duration::ZERO; 2]);
}

#[test]
fn an_enormous_time_never_comes_and_does_not_panic() {
    testing::run(async |_| {
        assert_eq!(race_timeout(1e9, sleep(1e30)).await, None);
        assert_eq!(race_timeout(1e9, sleep_ms(i64::MAX)).await, None);
        assert_eq!(timeout(f64::MAX, sleep(1.0)).await, Ok(()));
        assert_eq!(timeout_at(deadline_after(1e30), sleep(1.0)).await, Ok(()));
    });
}

#[test]
fn seconds_and_milliseconds_mean_what_they_say() {
    testing::run(async |_| {
        let start = Instant::now();
        assert_eq!([deadline_after(0.25), deadline_after_ms(250)], [start + ms(250); 2]);
        sleep(1.5).await;
        sleep_ms(20).await;
        assert_eq!(timeout(0.003, pending::<()>()).await, Err(TimeoutError));
        assert_eq!(timeout_ms(4, pending::<()>()).await, Err(TimeoutError));
        assert_eq!(start.elapsed(), ms(1_527));
    });
}

#[test]
fn an_expired_timeout_polls_the_work_first_and_a_past_deadline_does_not() {
    testing::run(async |_| {
        assert_eq!(timeout(-1.0, async { 1 }).await, Ok(1));
        assert_eq!(race_timeout(0.0, async { 1 }).await, Some(1));
        assert_eq!(timeout_at(deadline_after(0.0), async { 1 }).await, Err(TimeoutError));
    });
}

#[test]
fn an_interval_takes_any_positive_period_and_names_any_other() {
    let period = |seconds| interval(seconds, MissedTick::Skip).period();
    assert_eq!(
        [1e-30, 0.5, f64::INFINITY].map(period),
        [Duration::from_nanos(1), ms(500), Duration::MAX]
    );
    for seconds in [0.0, -1.0, f64::NAN] {
        assert!(panic_message(|| period(seconds)).contains("`period`"));
    }
    assert!(panic_message(|| interval_ms(-1, MissedTick::Skip)).contains("`period`"));
}

#[test]
fn an_interval_follows_its_policy() {
    testing::run(async |_| {
        for mut ticks in [interval(0.01, MissedTick::Burst), interval_ms(10, MissedTick::Burst)] {
            let start = ticks.tick().await;
            sleep_ms(35).await;
            assert_eq!(ticks.tick().await, start + ms(10));
        }
    });
}
