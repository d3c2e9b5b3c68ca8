//! When virtual time moves, and how far.

use std::future::pending;
use std::time::Duration;

use chaski::channel::oneshot;
use chaski::task::{spawn, spawn_blocking, yield_now};
use chaski::testing::{FailureKind, Harness, VirtualClock, run};
use chaski::time::{Instant, interval, sleep, sleep_until, timeout};

use crate::support::{Log, ms};
use crate::{fails, secs};

#[chaski::test]
async fn time_is_exact_to_the_nanosecond(clock: VirtualClock) {
    let odd = Duration::from_nanos(1_234_567);
    clock.advance(Duration::from_micros(1)).await;
    assert_eq!(clock.elapsed(), Duration::from_micros(1));
    sleep_until(Instant::now()).await;
    sleep(odd).await;
    sleep(secs(1)).await;
    assert_eq!(clock.elapsed(), Duration::from_micros(1) + odd + secs(1));
}

#[chaski::test]
async fn timers_fire_by_deadline_and_then_in_the_order_they_were_armed(clock: VirtualClock) {
    let log = Log::default();
    for (name, seconds) in [("c", 2), ("a", 1), ("d", 2), ("b", 1)] {
        let log = log.clone();
        spawn(async move {
            sleep(secs(seconds)).await;
            log.note(name);
        });
    }
    clock.advance(secs(2)).await;
    assert_eq!(log.events(), ["a", "b", "c", "d"]);
}

#[test]
fn one_long_advance_is_as_three_short_ones_in_every_order() {
    for steps in [&[3][..], &[1, 1, 1]] {
        let outcome = Harness::new().exhaustive().check(async |clock| {
            let log = Log::default();
            for _ in 0..2 {
                let (log, clock) = (log.clone(), clock.clone());
                spawn(async move {
                    loop {
                        sleep(secs(1)).await;
                        yield_now().await;
                        log.note(clock.elapsed().as_secs());
                    }
                });
            }
            for &step in steps {
                clock.advance(secs(step)).await;
            }
            assert_eq!(log.events(), ["1", "1", "2", "2", "3", "3"]);
            assert_eq!(clock.elapsed(), secs(3));
        });
        assert!(outcome.unwrap().runs() > 1);
    }
}

#[chaski::test]
async fn settling_runs_everything_that_can_run_and_leaves_the_clock(clock: VirtualClock) {
    let busy = spawn(async {
        for _ in 0..100 {
            yield_now().await;
        }
        spawn_blocking(|| std::thread::sleep(ms(5))).await
    });
    let asleep = spawn(sleep(Duration::from_nanos(1)));
    clock.settle().await;
    assert!(busy.is_finished() && !asleep.is_finished());
    assert_eq!(clock.elapsed(), Duration::ZERO);
}

#[chaski::test]
async fn a_dropped_advance_leaves_the_clock_where_it_got_to(clock: VirtualClock) {
    assert!(timeout(secs(2), clock.advance(secs(9))).await.is_err());
    clock.settle().await;
    assert_eq!(clock.elapsed(), secs(2));
}

#[chaski::test]
async fn two_advances_each_end_at_their_own_target(clock: VirtualClock) {
    let other = clock.clone();
    let short = spawn(async move {
        other.advance(secs(1)).await;
        other.elapsed()
    });
    clock.advance(secs(5)).await;
    assert_eq!((short.await, clock.elapsed()), (Ok(secs(1)), secs(5)));
}

#[chaski::test]
async fn the_longest_advance_does_not_reach_a_deadline_that_never_comes(clock: VirtualClock) {
    let (never, someday) = (spawn(sleep(Duration::MAX)), spawn(sleep(secs(1 << 32))));
    clock.advance(Duration::MAX).await;
    assert!(someday.is_finished() && !never.is_finished());
}

#[chaski::test(seeds = 4)]
async fn the_clock_waits_for_a_blocking_job_which_reads_it(clock: VirtualClock) {
    sleep(secs(5)).await;
    let job = spawn_blocking(|| {
        std::thread::sleep(ms(5));
        Instant::now()
    });
    assert_eq!(timeout(secs(100), job).await, Ok(Ok(Instant::now())));
    assert_eq!(clock.elapsed(), secs(5));
}

#[test]
fn other_threads_read_the_real_clock() {
    let before = Instant::now();
    let outside = run(async |_| {
        sleep(secs(1_000_000)).await;
        std::thread::spawn(Instant::now).join().unwrap()
    });
    assert!(before <= outside && outside <= Instant::now());
}

async fn job_that_waits_for_a_sleeper() {
    let (sender, receiver) = std::sync::mpsc::channel();
    spawn(async move {
        sleep(secs(1)).await;
        sender.send(7)
    });
    assert_eq!(spawn_blocking(move || receiver.recv()).await, Ok(Ok(7))); // <job>
}

#[test]
fn a_job_that_waits_for_virtual_time_is_reported_with_the_way_out() {
    let outcome =
        Harness::new().stall_limit(ms(30)).check(async |_| job_that_waits_for_a_sleeper().await);
    let failure = fails(outcome, FailureKind::Stall);
    let report = crate::tagged(failure.report(), file!(), include_str!("clock.rs"));
    assert!(report.contains("a blocking job was spawned at <job>"), "{report}");
    assert!(failure.to_string().contains("clock.ignore_blocking_jobs()"), "{failure}");
}

#[chaski::test]
async fn a_test_can_let_the_clock_pass_its_blocking_jobs(clock: VirtualClock) {
    clock.ignore_blocking_jobs();
    job_that_waits_for_a_sleeper().await;
}

#[chaski::test]
async fn a_hold_keeps_time_still_for_another_thread(clock: VirtualClock) {
    let (hold, (sender, receiver)) = (clock.hold(), oneshot());
    std::thread::spawn(move || {
        std::thread::sleep(ms(10));
        sender.send(7).unwrap();
        std::thread::sleep(ms(10));
        drop(hold);
    });
    assert_eq!(timeout(secs(1), receiver).await, Ok(Ok(7)));
    assert_eq!(clock.elapsed(), Duration::ZERO);
    sleep(secs(1)).await;
    assert_eq!(clock.elapsed(), secs(1));
}

#[chaski::test]
async fn advance_moves_a_held_clock(clock: VirtualClock) {
    let _hold = clock.hold();
    let nap = spawn(sleep(secs(1)));
    clock.advance(secs(1)).await;
    assert!(nap.is_finished());
}

#[test]
fn a_forgotten_hold_is_reported() {
    let outcome = Harness::new().stall_limit(ms(10)).check(async |clock| {
        let _hold = clock.hold(); // <hold>
        sleep(secs(1)).await;
    });
    let failure = fails(outcome, FailureKind::Stall);
    let report = crate::tagged(failure.report(), file!(), include_str!("clock.rs"));
    assert!(report.contains("the hold was taken at <hold>"), "{report}");
}

#[test]
fn a_test_ends_with_its_own_future_though_an_interval_goes_on() {
    let elapsed = run(async |clock| {
        spawn(async {
            let mut beat = interval(secs(1));
            loop {
                beat.tick().await;
            }
        });
        sleep(secs(3)).await;
        clock.elapsed()
    });
    assert_eq!(elapsed, secs(3));
}

#[test]
fn jumps_inside_an_advance_are_not_endless() {
    let outcome = Harness::new().jump_limit(5).check(async |clock| {
        spawn(async {
            loop {
                sleep(secs(1)).await;
            }
        });
        clock.advance(secs(100)).await;
    });
    assert_eq!(outcome.unwrap().runs(), 1);
}

#[test]
fn a_deadline_that_never_comes_is_a_deadlock() {
    let outcome = Harness::new().check(async |_| timeout(Duration::MAX, pending::<()>()).await);
    fails(outcome, FailureKind::Deadlock);
}

#[test]
fn in_real_time_a_yielding_task_holds_up_no_timer() {
    let outcome = Harness::new().seeds(3).check_real_time(async || {
        spawn(async {
            loop {
                yield_now().await;
            }
        });
        sleep(ms(2)).await;
    });
    assert_eq!(outcome.unwrap().runs(), 3);
}

#[test]
fn in_real_time_only_a_wait_for_nothing_meets_the_stall_limit() {
    let impatient = || Harness::new().stall_limit(ms(1));
    let outcome = impatient().check_real_time(async || {
        sleep(ms(10)).await;
        spawn_blocking(|| std::thread::sleep(ms(10))).await
    });
    assert_eq!(outcome.unwrap().runs(), 1);
    fails(impatient().check_real_time(pending::<()>), FailureKind::Deadlock);
}
