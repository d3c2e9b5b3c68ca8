//! What a failure says. A `// <tag>` marks a line that a report should name.

use std::future::pending;
use std::pin::pin;

use chaski::channel::channel;
use chaski::iter::{AsyncIterator as _, from_iter};
use chaski::structured::with_cleanup;
use chaski::sync::{Mutex, Notify, RwLock, Semaphore};
use chaski::task::{TaskGroup, spawn, spawn_blocking, yield_now};
use chaski::testing::{
    FailureKind, Harness, VirtualClock, allow_task_panics, live_tasks, random, run,
};
use chaski::time::{sleep, timeout};

use crate::support::{on_drop, panic_message};
use crate::{fails, secs};

fn tagged(text: &str) -> String {
    crate::tagged(text, file!(), include_str!("reports.rs"))
}

#[track_caller]
fn report(harness: Harness, kind: FailureKind, test: impl AsyncFnMut(VirtualClock)) -> String {
    tagged(fails(harness.check(test), kind).report())
}

#[track_caller]
fn deadlock(test: impl AsyncFnMut(VirtualClock)) -> String {
    report(Harness::new(), FailureKind::Deadlock, test)
}

#[track_caller]
fn assert_says(report: &str, text: &str) {
    assert!(report.contains(text), "no `{text}` in:\n{report}");
}

async fn transfer(from: Mutex<()>, to: Mutex<()>) {
    let _from = from.lock().await; // <first>
    sleep(secs(2)).await;
    let _to = to.lock().await; // <second>
}

#[test]
fn a_deadlock_names_each_task_its_wait_the_holder_and_the_cycle() {
    let report = deadlock(async |_| {
        let (a, b) = (Mutex::new(()), Mutex::new(()));
        let there = spawn(transfer(a.clone(), b.clone())); // <there>
        spawn(transfer(b, a)).named("refund"); // <back>
        there.await.unwrap(); // <join>
    });
    let expected = "\
deadlock at 2s: every task waits, and no timer is left to wake one

cycle: task 1 `transfer` -> task 2 `refund` -> task 1 `transfer`

task 1 `transfer`, spawned at <there>
  waits for a mutex at <second>
    held by task 2 `refund`, which took it at <first>
task 2 `refund`, spawned at <back>
  waits for a mutex at <second>
    held by task 1 `transfer`, which took it at <first>

the test
  waits for task 1 `transfer` at <join>";
    assert_eq!(report, expected);
}

#[test]
fn a_cycle_can_pass_through_a_join() {
    let report = deadlock(async |_| {
        let lock = RwLock::new(());
        let _reading = lock.try_read(); // <read>
        let writer = lock.clone();
        spawn(async move { drop(writer.write().await) }).await.unwrap();
    });
    assert_says(&report, "cycle: the test -> task 1 -> the test");
    assert_says(&report, "held by the test, which took it at <read>");
}

#[test]
fn every_wait_of_a_join_is_listed_and_none_that_was_dropped() {
    let report = deadlock(async |_| {
        let ((_sender, receiver), signal) = (channel::<()>(1), Notify::new());
        _ = timeout(secs(1), signal.notified()).await; // <over>
        let message = receiver.recv(); // <message>
        let notice = signal.notified(); // <notice>
        chaski::join::join((message, notice)).await;
    });
    assert_says(&report, "waits for a value from a channel at <message>");
    assert_says(&report, "at <notice>");
    assert!(!report.contains("<over>") && !report.contains("cycle"), "{report}");
}

#[test]
fn what_lost_to_a_timeout_or_a_race_is_no_longer_waited_for() {
    let report = deadlock(async |_| {
        let mut task = spawn(pending::<()>());
        chaski::race::race((sleep(secs(9)), sleep(secs(1)))).await;
        _ = timeout(secs(0), &mut task).await;
        Notify::new().notified().await; // <at last>
    });
    assert_says(&report, "the test\n  waits for a notification at <at last>\ntask 1");
}

#[test]
fn holders_that_have_let_go_are_not_named_and_finished_ones_are() {
    let report = deadlock(async |_| {
        let permits = Semaphore::new(1);
        drop(permits.acquire().await); // <returned>
        let shared = permits.clone();
        let taking = async move { shared.acquire_owned().await }; // <kept>
        let _permit = spawn(taking).await;
        _ = permits.acquire().await;
    });
    assert_says(&report, "held by task 1 (which has finished), which took it at <kept>");
    assert!(!report.contains("<returned>"), "{report}");
}

#[test]
fn a_grant_to_a_future_that_nobody_polls_is_named() {
    let report = deadlock(async |_| {
        let lock = Mutex::new(());
        let guard = lock.lock().await;
        let mut parked = pin!(lock.lock()); // <parked>
        assert!(timeout(secs(1), &mut parked).await.is_err());
        drop(guard);
        drop(lock.lock().await); // <again>
    });
    assert_says(
        &report,
        "waits for a mutex at <again>\n    \
         granted to a future that nobody polls: this same task began to wait at <parked>",
    );
}

#[test]
fn a_lock_in_a_callback_left_in_flight_is_named_until_shutdown_frees_it() {
    let test = async |shuts_down| {
        let lock = Mutex::new(());
        let store = async |&item: &u8| {
            if item == 1 {
                return Err("refused");
            }
            let _guard = lock.lock().await; // <callback>
            sleep(secs(1)).await;
            Ok(())
        };
        let mut storing = from_iter([0, 1]).for_each_concurrent(2, store).run();
        _ = storing.outcome().await;
        if shuts_down {
            assert_eq!(storing.shutdown().await, [0]);
        }
        drop(lock.lock().await);
    };
    let report = deadlock(async |_| test(false).await);
    assert_says(&report, "held by this same task, which took it at <callback>");
    run(async |_| test(true).await);
}

#[test]
fn a_groups_members_are_named_after_their_function() {
    async fn worker() -> Result<(), ()> {
        pending().await
    }
    let report = deadlock(async |_| {
        let mut group = TaskGroup::new();
        group.spawn((), worker()); // <member>
        group.next().await;
    });
    assert_says(&report, "task 1 `worker`, spawned at <member>");
}

#[test]
fn a_deadlock_in_the_tests_own_cleanup_is_reported() {
    let report = deadlock(async |_| {
        let region = with_cleanup(async |cleanup| {
            cleanup.defer_async(pending());
            pending::<()>().await;
        });
        assert!(timeout(secs(1), region).await.is_err());
    });
    assert_says(&report, "deadlock at 1s");
}

#[test]
fn a_report_on_a_long_chain_of_tasks_stays_short() {
    let report = deadlock(async |_| {
        let mut last = spawn(pending::<()>());
        for _ in 0..20_000 {
            last = spawn(async { last.await.unwrap() });
        }
        last.await.unwrap();
    });
    assert_says(&report, "and 19962 more");
    assert!(report.lines().count() < 100);
}

#[test]
fn a_spinning_task_is_named() {
    let report = report(Harness::new().spin_limit(500), FailureKind::Spin, async |_| {
        async fn spinner() {
            loop {
                yield_now().await;
            }
        }
        spawn(spinner()); // <spinner>
        sleep(secs(1)).await;
    });
    assert_says(&report, "spinning at 0ns: tasks ran 500 times in a row");
    assert_says(&report, "\n\nstill running: task 1 `spinner`, spawned at <spinner>\n\n");
}

#[test]
fn endless_time_names_the_task_that_ticks_and_the_ones_that_are_stuck() {
    let report = report(Harness::new().jump_limit(100), FailureKind::EndlessTime, async |_| {
        async fn heartbeat() {
            loop {
                sleep(secs(1)).await;
            }
        }
        spawn(heartbeat()); // <heartbeat>
        Notify::new().notified().await; // <stuck>
    });
    assert_says(&report, "100 jumps took the clock to 100s");
    assert_says(&report, "\n\nstill running: task 1 `heartbeat`, spawned at <heartbeat>\n\n");
    assert_says(&report, "at <stuck>");
}

async fn doomed() {
    panic!("out of cheese"); // <panic>
}

#[test]
fn a_panic_that_nothing_observed_fails_the_test() {
    let report = report(Harness::new(), FailureKind::UnobservedPanic, async |clock| {
        spawn(doomed()); // <doomed>
        clock.settle().await;
    });
    assert_says(
        &report,
        "task 1 `doomed`, spawned at <doomed>, panicked at <panic>:\nout of cheese",
    );
}

#[test]
fn so_does_that_of_a_blocking_job() {
    let report = report(Harness::new(), FailureKind::UnobservedPanic, async |clock| {
        assert!(spawn_blocking(|| panic!("awaited")).await.is_err());
        spawn_blocking(|| panic!("detached")); // <job>
        clock.settle().await;
    });
    assert_says(&report, "a blocking job, spawned at <job>, panicked:\ndetached");
    assert!(!report.contains("awaited"), "{report}");
}

#[test]
fn a_late_panic_of_cleanup_names_its_own_task_and_not_the_next_in_its_slot() {
    let report = report(Harness::new(), FailureKind::UnobservedPanic, async |clock| {
        let region = with_cleanup(async |cleanup| {
            cleanup.defer_async(async {
                sleep(secs(1)).await;
                panic!("flush failed");
            });
            pending::<()>().await
        });
        let guilty = spawn(region).named("guilty");
        clock.settle().await;
        guilty.abort();
        clock.settle().await;
        spawn(sleep(secs(2))).named("innocent");
        sleep(secs(3)).await;
    });
    assert_says(&report, "task 1 `guilty`");
    assert!(!report.contains("innocent"), "{report}");
}

#[test]
fn a_panic_in_a_leftover_tasks_destructor_fails_the_test() {
    let message = panic_message(|| {
        run(async |_| {
            let bomb = on_drop(|| panic!("in drop"));
            spawn(async move { drop(bomb) });
        });
    });
    assert_says(&message, "in drop");
}

#[chaski::test]
async fn a_panic_that_was_awaited_on_any_thread_does_not(clock: VirtualClock) {
    assert!(spawn(doomed()).await.unwrap_err().is_panic());
    let handle = spawn(doomed());
    clock.settle().await;
    assert!(std::thread::spawn(|| chaski::block_on(handle)).join().unwrap().is_err());
}

#[chaski::test]
async fn a_test_can_allow_unobserved_panics(clock: VirtualClock) {
    allow_task_panics();
    let handle = spawn(doomed());
    clock.settle().await;
    assert!(handle.is_finished());
}

#[test]
fn a_deadlock_mentions_the_panic_that_may_have_caused_it() {
    let report = deadlock(async |_| {
        spawn(doomed());
        pending().await
    });
    assert_says(&report, "Earlier, nothing observed that task 1 `doomed`");
}

#[test]
fn leftovers_can_be_listed_or_forbidden() {
    let test = async |clock: VirtualClock| {
        let nap = sleep(secs(60)); // <nap>
        spawn(nap).named(format_args!("napper {}", 1)); // <napper>
        let aborted = spawn(pending::<()>());
        clock.settle().await;
        aborted.abort();
    };
    let listed = run(async |clock| {
        test(clock.clone()).await;
        clock.settle().await;
        live_tasks()
    });
    let napper = "task 1 `napper 1`, spawned at <napper>\n  waits for a timer at <nap>";
    assert_eq!(listed.iter().map(|task| tagged(&task.to_string())).collect::<Vec<_>>(), [napper]);
    let report = report(Harness::new().forbid_leftovers(), FailureKind::Leftovers, test);
    assert_eq!(report, format!("the test has finished, and left these tasks alive\n\n{napper}"));
}

#[test]
fn places_can_be_rewritten() {
    let harness = Harness::new().places(|text| text.replace("reports.rs", "source.incn"));
    let failure = fails(harness.check(async |_| doomed().await), FailureKind::Panic);
    assert_says(failure.report(), "source.incn:");
    assert_eq!(failure.seed(), None);
}

#[test]
fn run_panics_with_the_report_and_lets_the_tests_own_panic_through() {
    assert_says(&panic_message(|| run(async |_| pending::<()>().await)), "deadlock at 0ns");
    assert_eq!(panic_message(|| run(async |_| doomed().await)), "out of cheese");
}

#[test]
fn misplaced_calls_name_the_mistake() {
    assert_says(&panic_message(random), "`random` needs a running test");
    assert_says(&panic_message(|| run(async |_| run(async |_| ()))), "cannot start inside a task");
}
