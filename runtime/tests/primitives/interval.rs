use std::time::Duration;

use chaski::testing;
use chaski::time::MissedTick::{self, Burst, Delay, Skip};
use chaski::time::{Instant, deadline_after, interval, sleep, timeout, timeout_at};

use crate::support::{Manual, ms, panic_message, with_time_limit};

/// After a first tick and a `stall`, when each tick was due and when it came, in milliseconds.
fn ticks_after<const N: usize>(stall: Duration, missed: MissedTick) -> [(u128, u128); N] {
    testing::run(async |_| {
        let mut ticks = interval(ms(1_000)).missed(missed);
        let start = ticks.tick().await;
        sleep(stall).await;
        let mut seen = [(0, 0); N];
        for tick in &mut seen {
            *tick = ((ticks.tick().await - start).as_millis(), start.elapsed().as_millis());
        }
        seen
    })
}

#[test]
fn a_period_of_zero_is_refused_by_name() {
    assert!(panic_message(|| interval(Duration::ZERO)).contains("`period`"));
}

#[test]
fn skip_is_the_default_and_waits_for_the_next_multiple() {
    assert_eq!(MissedTick::default(), Skip);
    assert_eq!(ticks_after(ms(3_500), Skip), [(4_000, 4_000), (5_000, 5_000)]);
    assert_eq!(ticks_after(ms(3_000), Skip), [(3_000, 3_000), (4_000, 4_000)]);
}

#[test]
fn burst_delivers_the_missed_ticks_at_once() {
    let expected = [(1_000, 3_500), (2_000, 3_500), (3_000, 3_500), (4_000, 4_000)];
    assert_eq!(ticks_after(ms(3_500), Burst), expected);
}

#[test]
fn delay_starts_the_schedule_again_from_the_late_tick() {
    assert_eq!(ticks_after(ms(3_500), Delay), [(1_000, 3_500), (4_500, 4_500)]);
}

#[test]
fn a_tick_at_most_one_period_late_comes_at_once_and_the_schedule_stays() {
    for missed in [Skip, Burst, Delay] {
        assert_eq!(ticks_after(ms(1_700), missed), [(1_000, 1_700), (2_000, 2_000)]);
        assert_eq!(
            ticks_after(ms(2_000), missed),
            [(1_000, 2_000), (2_000, 2_000), (3_000, 3_000)]
        );
    }
}

#[test]
fn the_first_tick_is_immediate_however_late_and_the_schedule_counts_from_creation() {
    testing::run(async |_| {
        let (start, mut ticks) = (Instant::now(), interval(ms(1_000)));
        sleep(ms(3_500)).await;
        assert_eq!((ticks.tick().await, start.elapsed()), (start, ms(3_500)));
        assert_eq!(ticks.tick().await, start + ms(4_000));
    });
}

#[test]
fn slightly_late_ticks_never_drift_and_only_delay_shifts_after_a_stall() {
    for (period, missed) in [(ms(1), Skip), (ms(100), Burst), (ms(1), Delay), (ms(100), Delay)] {
        testing::run(async |_| {
            let mut ticks = interval(period).missed(missed);
            let start = ticks.tick().await;
            sleep(period / 2).await;
            for count in 1..=10_000 {
                sleep(period).await;
                assert_eq!(ticks.tick().await, start + period * count);
            }
            sleep(period * 3).await;
            ticks.tick().await;
            let off_grid = (ticks.tick().await - start).as_nanos() % period.as_nanos();
            assert_eq!(off_grid > 0, missed == Delay);
        });
    }
}

#[test]
fn a_dropped_tick_is_left_for_the_next_call() {
    testing::run(async |_| {
        let mut ticks = interval(ms(10));
        drop(ticks.tick());
        let start = ticks.tick().await;
        assert!(timeout(ms(4), ticks.tick()).await.is_err());
        assert_eq!((ticks.tick().await, start.elapsed()), (start + ms(10), ms(10)));
    });
}

#[test]
fn a_tick_that_is_missed_while_it_is_awaited_is_skipped_too() {
    testing::run(async |_| {
        let mut ticks = interval(ms(10));
        let start = ticks.tick().await;
        let mut tick = ticks.tick();
        drop(Manual::waiting(&mut tick));
        sleep(ms(35)).await;
        assert_eq!(tick.await, start + ms(40));
    });
}

#[test]
fn an_enormous_period_neither_overflows_nor_ticks_early() {
    for period in [Duration::MAX, Duration::from_secs(u64::MAX / 10)] {
        for missed in [Skip, Burst, Delay] {
            testing::run(async |_| {
                let mut ticks = interval(period).missed(missed);
                sleep(ms(5)).await;
                ticks.tick().await;
                assert!(timeout(Duration::from_secs(1 << 31), ticks.tick()).await.is_err());
            });
        }
    }
}

#[test]
fn a_period_shorter_than_a_wake_up_still_ticks_and_never_early() {
    with_time_limit(|| {
        let mut ticks = interval(Duration::from_nanos(3));
        for _ in 0..100 {
            assert!(chaski::block_on(ticks.tick()) <= Instant::now());
        }
    });
}

#[test]
fn operations_given_one_deadline_share_its_budget() {
    testing::run(async |_| {
        let (start, deadline) = (Instant::now(), deadline_after(ms(5)));
        assert!(timeout_at(deadline, sleep(ms(3))).await.is_ok());
        assert!(timeout_at(deadline, sleep(ms(3))).await.is_err());
        assert_eq!(start.elapsed(), ms(5));
    });
}
