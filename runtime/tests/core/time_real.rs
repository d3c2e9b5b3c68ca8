use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Mutex;
use std::time::Duration;

use chaski::channel::{OneshotReceiver, oneshot};
use chaski::task::{spawn, spawn_blocking, yield_now};
use chaski::time::{Instant, Sleep, sleep, timeout};
use chaski::{Runtime, block_on};
use futures::stream::{FuturesUnordered, StreamExt};

use crate::support::{Manual, ms, waker_fn, with_time_limit};

#[test]
fn short_sleeps_are_never_early_and_are_polled_at_most_twice() {
    with_time_limit(|| {
        block_on(async {
            for micros in (1..2000).step_by(37) {
                let (start, span, mut polls) =
                    (std::time::Instant::now(), Duration::from_micros(micros), 0);
                let mut timer = pin!(sleep(span));
                poll_fn(|cx| {
                    polls += 1;
                    timer.as_mut().poll(cx)
                })
                .await;
                assert!(
                    start.elapsed() >= span && polls <= 2,
                    "{span:?}: {:?}, {polls} polls",
                    start.elapsed()
                );
            }
        });
    });
}

#[test]
fn a_cancelled_timer_neither_hides_nor_hastens_a_later_one() {
    with_time_limit(|| {
        block_on(async {
            let start = Instant::now();
            timeout(ms(20), sleep(ms(1))).await.unwrap();
            let (reply, answer) = oneshot();
            std::thread::spawn(move || reply.send(()));
            _ = timeout(ms(10), answer).await;
            sleep(ms(30)).await;
            assert!(start.elapsed() >= ms(31));
        });
    });
}

#[test]
fn a_timer_fires_while_another_task_spins() {
    with_time_limit(|| {
        block_on(async {
            let sleeper = spawn(sleep(ms(2)));
            while !sleeper.is_finished() {
                yield_now().await;
            }
        });
    });
}

#[test]
fn a_timeout_fires_at_the_next_yield_of_a_slow_loop() {
    let mut steps = 0;
    let slow = async {
        loop {
            steps += 1;
            std::thread::sleep(ms(5));
            yield_now().await;
        }
    };
    assert!(Runtime::new().block_on(timeout(ms(12), slow)).is_err());
    assert!(steps <= 4, "{steps} steps");
}

#[test]
fn a_timer_that_moves_to_another_runtime_keeps_its_deadline() {
    with_time_limit(|| {
        for keep_first in [false, true] {
            let (start, first, mut timer) = (Instant::now(), Runtime::new(), sleep(ms(20)));
            first.block_on(async { _ = Manual::new(&mut timer).poll() });
            let _first = keep_first.then_some(first);
            Runtime::new().block_on(timer);
            assert!(start.elapsed() >= ms(20));
        }
    });
}

#[cfg(target_os = "linux")]
#[test]
fn an_idle_runtime_sleeps_in_the_kernel_instead_of_polling() {
    fn counters() -> (u64, u64) {
        let stats = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap();
        let fields: Vec<u64> =
            stats.split_whitespace().map(|field| field.parse().unwrap()).collect();
        (fields[0], fields[2])
    }
    block_on(sleep(ms(1)));
    let (cpu_nanos, timeslices) = counters();
    block_on(sleep(ms(300)));
    let (used, woke) = (counters().0 - cpu_nanos, counters().1 - timeslices);
    assert!(used < 100_000_000 && woke < 50, "{used} ns of CPU in {woke} slices");
}

/// A sleep of an hour, armed in `runtime` with a waker that can be watched.
fn armed_in(runtime: &Runtime) -> (Sleep, Manual<OneshotReceiver<()>>) {
    let ((wake, woken), mut timer) = (oneshot(), sleep(Duration::from_secs(3600)));
    let waker = waker_fn(move || _ = wake.clone().send(()));
    runtime.block_on(async { assert!(Manual::new(&mut timer).poll_with(&waker).is_pending()) });
    (timer, Manual::waiting(woken))
}

#[test]
fn a_sleep_that_another_thread_resets_wakes_its_task() {
    let timer = Mutex::new(sleep(Duration::from_secs(3600)));
    let (start, mut polls) = (Instant::now(), 0);
    let wait = poll_fn(|cx| {
        let poll = Pin::new(&mut *timer.lock().unwrap()).poll(cx);
        polls += 1;
        if polls == 1 {
            let reset = || timer.lock().unwrap().reset(start + ms(5));
            std::thread::scope(|scope| drop(scope.spawn(reset)));
        }
        poll
    });
    block_on(timeout(ms(10_000), wait)).unwrap();
    assert!((ms(5)..ms(10_000)).contains(&start.elapsed()));
}

#[test]
fn a_sleep_that_is_dropped_or_polled_elsewhere_leaves_nothing_in_its_runtime() {
    let poll_in_another = |mut timer: Sleep| {
        Runtime::new().block_on(async { drop(Manual::waiting(&mut timer)) });
    };
    for leave in [drop, poll_in_another] {
        let runtime = Runtime::new();
        let (timer, waker_is_gone) = armed_in(&runtime);
        leave(timer);
        runtime.block_on(yield_now());
        assert!(waker_is_gone.is_woken());
    }
}

#[test]
fn sleeps_in_a_foreign_set_of_futures_outlive_the_runtime_that_armed_them() {
    let start = Instant::now();
    let mut timers: FuturesUnordered<_> = (0..3).map(|_| sleep(ms(20))).collect();
    Runtime::new().block_on(async {
        for _ in 0..3 {
            _ = futures::poll!(timers.next());
        }
    });
    block_on(timeout(ms(10_000), timers.count())).unwrap();
    assert!((ms(20)..ms(10_000)).contains(&start.elapsed()));
}

#[test]
fn a_far_deadline_neither_overflows_nor_comes_early_when_the_runtime_parks() {
    let centuries = Duration::from_secs(300 * 365 * 86_400);
    for far in [centuries, Duration::from_secs(u64::MAX / 10), Duration::MAX] {
        let job = async move { timeout(far, spawn_blocking(|| std::thread::sleep(ms(5)))).await };
        assert_eq!(with_time_limit(|| block_on(job)), Ok(Ok(())));
    }
}
