//! The rows. Each stopwatch runs outside the runtime, since inside madsim's even `std`'s clock is
//! virtual.

use std::time::Duration;

use harness::{Case, Row, Stopwatch, Target, cases, scatter};

pub fn all() -> Vec<Row> {
    vec![
        Row::new(
            "virtual/sleep",
            "virtual sleep, 100,000 tasks",
            400_000,
            sleep::<100_000, 1000>(),
        )
        .target(Target::Times(3.0))
        .target(Target::TimesTokio(4.0)),
        Row::new("virtual/sleep-few", "virtual sleep, 3 tasks", 30_000, sleep::<3, 1000>())
            .target(Target::Times(2.0)),
        Row::new(
            "virtual/sleep-equal",
            "equal virtual sleeps, 100,000 tasks",
            400_000,
            sleep::<100_000, 1>(),
        )
        .target(Target::Times(2.0)),
        Row::new(
            "virtual/sleep-many",
            "virtual sleep, a million tasks",
            1_000_000,
            sleep::<1_000_000, 1000>(),
        )
        .target(Target::Times(2.0)),
        start_up(),
        seeds(),
        timeout(),
        interval(),
    ]
}

/// Each task sleeps again and again, for between 1 and `LONGEST` milliseconds.
fn sleep<const TASKS: u64, const LONGEST: u64>() -> Vec<Case> {
    cases!([chaski, tokio, madsim], |ops| {
        let sleeper = move |task: u64| async move {
            let (start, mut asked) = (rt::Instant::now(), Duration::ZERO);
            for turn in 0..ops / TASKS {
                let duration = Duration::from_millis(1 + scatter(turn * TASKS + task) % LONGEST);
                rt::sleep(duration).await;
                asked += duration;
            }
            start.elapsed() >= asked
        };
        let stopwatch = Stopwatch::start();
        rt::run(async {
            for handle in (0..TASKS).map(sleeper).map(rt::spawn).collect::<Vec<_>>() {
                assert!(handle.await.unwrap());
            }
        });
        stopwatch.per(ops)
    })
}

fn start_up() -> Row {
    const HOUR: Duration = Duration::from_secs(3600);
    let cases = cases!([chaski, tokio, madsim], |ops| {
        let stopwatch = Stopwatch::start();
        for _ in 0..ops {
            rt::run(async {
                let start = rt::Instant::now();
                rt::sleep(HOUR).await;
                assert!(start.elapsed() >= HOUR);
            });
        }
        stopwatch.per(ops)
    });
    Row::new("virtual/start-up", "start, run and drop a virtual-time test", 5000, cases)
        .target(Target::Times(4.0))
        .target(Target::TimesTokio(5.0))
}

/// Ten tasks take turns at a lock, sleep, and report on a channel. 100,000 seeds a second is 10 µs
/// for each.
fn seeds() -> Row {
    use chaski::{channel::channel, sync::Mutex, task, testing::Harness, time};

    async fn ten_tasks(_: chaski::testing::VirtualClock) {
        let (total, (sender, receiver)) = (Mutex::new(0), channel(4));
        for number in 0..10 {
            let (total, sender) = (total.clone(), sender.clone());
            task::spawn(async move {
                let mut total = total.lock().await;
                task::yield_now().await;
                *total += number;
                drop(total);
                time::sleep(Duration::from_millis(number % 3)).await;
                sender.send(number).await.unwrap();
            });
        }
        let mut received = 0;
        for _ in 0..10 {
            received += receiver.recv().await.unwrap();
        }
        assert_eq!((received, *total.lock().await), (45, 45));
    }

    let search = Case::new("chaski", |ops| {
        let stopwatch = Stopwatch::start();
        assert_eq!(Harness::new().seeds(ops).check(ten_tasks).unwrap().runs(), ops);
        stopwatch.per(ops)
    });
    Row::new("virtual/seeds", "one seed of a ten-task test", 5000, vec![search])
        .target(Target::AtMost(10_000.0))
}

fn timeout() -> Row {
    const TASKS: u64 = 100;
    let cases = cases!([chaski, tokio, madsim], |ops| {
        let waiter = move |task: u64| async move {
            for _ in 0..ops / TASKS {
                let never = std::future::pending::<()>();
                assert!(rt::timeout(Duration::from_millis(1 + task), never).await.is_err());
            }
        };
        let stopwatch = Stopwatch::start();
        rt::run(async {
            for handle in (0..TASKS).map(waiter).map(rt::spawn).collect::<Vec<_>>() {
                handle.await.unwrap();
            }
        });
        stopwatch.per(ops)
    });
    Row::new("virtual/timeout", "timeout that fires, 100 tasks", 50_000, cases)
        .target(Target::Times(2.0))
}

fn interval() -> Row {
    const PERIOD: Duration = Duration::from_millis(10);
    let cases = cases!([chaski, tokio, madsim], |ops| {
        let stopwatch = Stopwatch::start();
        rt::run(async {
            let mut interval = rt::interval(PERIOD);
            let first = interval.tick().await;
            for tick in 1..ops as u32 {
                assert!(interval.tick().await == first + PERIOD * tick);
            }
        });
        stopwatch.per(ops)
    });
    Row::new("virtual/interval", "interval tick", 30_000, cases).target(Target::Times(2.0))
}
