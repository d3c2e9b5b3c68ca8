//! Entry points, tasks and races.

use std::future::pending;
use std::sync::LazyLock;

use chaski::incan::channel::{RecvError, SendError, oneshot};
use chaski::incan::race::{RaceArm, arm, race};
use chaski::incan::sync::{Mutex, Semaphore, SemaphoreAcquireError};
use chaski::incan::task::{spawn, spawn_blocking, yield_now};
use chaski::incan::time::{TimeoutError, TimeoutJoinOutcome, timeout_join_ms};

use crate::run;
use crate::support::{Drops, Log, panic_message};

/// The message of a join error, without the task's number.
fn unnumbered(message: &str) -> String {
    message.replacen(char::is_numeric, "N", 1).replace(char::is_numeric, "")
}

#[test]
fn tasks_and_handles_survive_between_calls_and_advance_only_inside_one() {
    let log = Log::default();
    let task_log = log.clone();
    let (task,) = run(async { (spawn(async move { task_log.note("ran") }),) });
    assert!(log.events().is_empty());
    chaski::incan::compat::runtime::Builder::new_multi_thread()
        .build()
        .unwrap()
        .block_on(task)
        .unwrap();
    assert_eq!(log.events(), ["ran"]);
}

#[test]
fn block_on_works_on_two_threads_and_inside_blocking_work() {
    let work = || run(async { spawn(async { 1 }).await.unwrap() });
    let both = run(async {
        spawn_blocking(work).await.unwrap() + std::thread::spawn(work).join().unwrap()
    });
    assert_eq!(both, 2);
}

#[test]
fn a_nested_block_on_and_a_spawn_outside_any_panic() {
    assert!(panic_message(|| run(async { run(async {}) })).contains("inside a task"));
    let message = panic_message(|| spawn(async {}));
    assert!(message.contains("`spawn`") && message.contains(file!()), "{message}");
}

#[test]
fn when_the_main_thread_ends_its_tasks_are_not_dropped_but_another_threads_are() {
    for (name, dropped) in [("main", 0), ("generator", 1)] {
        let drops = Drops::default();
        let held = drops.token();
        let program = || run(async { drop(spawn(async { (pending::<()>().await, held) })) });
        std::thread::Builder::new().name(name.into()).spawn(program).unwrap().join().unwrap();
        assert_eq!(drops.count(), dropped, "{name}");
    }
}

#[test]
fn a_tasks_panic_becomes_its_join_message() {
    let error = run(async { spawn(async { panic!("no disk") }).await }).unwrap_err();
    assert_eq!(unnumbered(&error.message()), r#"task N panicked with message "no disk""#);
    assert!(error.is_panic() && !error.is_cancelled() && error.source().is_none());
}

#[test]
fn abort_releases_guards_before_the_join_completes() {
    run(async {
        let lock = Mutex::new(0);
        let held = lock.clone();
        let task = spawn(async move { (held.lock().await, pending::<()>().await) });
        yield_now().await;
        assert!(lock.try_lock().is_none());
        task.abort();
        assert_eq!(unnumbered(&task.await.unwrap_err().message()), "task N was cancelled");
        assert!(lock.try_lock().is_some());
    });
}

#[test]
fn abort_has_no_effect_on_a_finished_task_or_running_blocking_work() {
    run(async {
        let ((started, has_started), (finish, may_finish)) =
            (oneshot(), std::sync::mpsc::channel());
        let finished = spawn(async { 1 });
        let running = spawn_blocking(move || started.send(()).map(|()| may_finish.recv().unwrap()));
        yield_now().await;
        has_started.recv().await.unwrap();
        finished.abort();
        running.abort();
        finish.send(2).unwrap();
        assert_eq!((finished.await, running.await), (Ok(1), Ok(Ok(2))));
    });
}

#[test]
fn a_task_whose_handle_times_out_and_is_dropped_keeps_running() {
    run(async {
        let (sender, receiver) = oneshot();
        let outcome = timeout_join_ms(0, spawn(async move { sender.send(7) })).await;
        assert!(matches!(outcome, TimeoutJoinOutcome::TimedOut(_)));
        drop(outcome);
        assert_eq!(receiver.recv().await, Ok(7));
    });
}

#[test]
fn handles_can_be_returned_from_a_task_kept_in_a_static_and_given_to_a_thread() {
    static SLOTS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(2));
    let lock = run(async { spawn(async { Mutex::new(3) }).await.unwrap() });
    let thread = std::thread::spawn(move || (lock.try_lock(), SLOTS.try_acquire()));
    let (guard, _permit) = thread.join().unwrap();
    assert_eq!((guard.unwrap().get(), SLOTS.available_permits()), (3, 1));
}

#[test]
fn the_earliest_ready_arm_wins_and_the_losers_are_dropped() {
    let drops = Drops::default();
    let held = drops.token();
    let arms = vec![
        arm(pending::<()>(), move |()| (0, held).0),
        arm(async { 1 }, |value| value * 10),
        arm(async { 2 }, |_| panic!("a loser's callback ran")),
    ];
    assert_eq!((run(race(arms)), drops.count()), (10, 1));
}

#[test]
fn a_race_with_no_arms_panics() {
    assert!(panic_message(|| run(race(Vec::<RaceArm<()>>::new()))).contains("at least one arm"));
}

#[test]
fn errors_have_incans_messages() {
    assert_eq!(TimeoutError.message(), "operation timed out");
    assert_eq!(SendError { value: 1 }.to_string(), "channel send failed");
    assert_eq!(RecvError.message(), "channel closed: no more messages");
    let closed = SemaphoreAcquireError;
    assert_eq!(closed.message(), "failed to acquire semaphore permit: semaphore closed");
    assert_eq!(closed.source(), None);
}
