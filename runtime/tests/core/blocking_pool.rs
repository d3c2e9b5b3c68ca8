use std::sync::mpsc;

use chaski::block_on;
use chaski::task::spawn_blocking;
use chaski::time::{Instant, sleep, timeout};
use chaski::validation::{ErrorPolicy, current_policy, validation_policy};

use crate::support::{ms, with_time_limit};

#[test]
fn a_job_starts_at_once_on_another_thread() {
    let (sender, receiver) = mpsc::channel();
    block_on(async {
        let _job = spawn_blocking(move || sender.send(std::thread::current().id()));
        assert_ne!(receiver.recv().unwrap(), std::thread::current().id());
    });
}

#[test]
fn a_jobs_panic_goes_to_its_handle() {
    let error =
        block_on(async { spawn_blocking(|| -> u8 { panic!("bad block") }).await }).unwrap_err();
    assert_eq!(error.panic_message(), Some("bad block"));
}

#[test]
fn aborting_a_started_job_keeps_its_result() {
    let ((started, has_started), (open, gate)) = (mpsc::channel(), mpsc::channel());
    block_on(async {
        let job = spawn_blocking(move || {
            started.send(()).unwrap();
            gate.recv()
        });
        has_started.recv().unwrap();
        job.abort();
        open.send(4).unwrap();
        assert_eq!(job.await, Ok(Ok(4)));
    });
}

#[test]
fn a_job_captures_the_validation_policy_and_may_run_a_runtime() {
    let job = async { spawn_blocking(|| block_on(async { current_policy() })).await };
    assert_eq!(block_on(validation_policy(ErrorPolicy::Ignore, job)), Ok(ErrorPolicy::Ignore));
}

#[test]
fn a_job_reads_its_tests_clock_which_waits_for_it() {
    chaski::testing::run(async |_| {
        sleep(ms(5000)).await;
        let start = Instant::now();
        let job = spawn_blocking(|| {
            std::thread::sleep(ms(5));
            Instant::now()
        });
        assert_eq!(timeout(ms(1), job).await, Ok(Ok(start)));
    });
}

#[test]
fn jobs_that_wait_for_each_other_each_get_a_thread() {
    with_time_limit(|| {
        for size in (2..40).chain([2, 2, 3]) {
            let barrier = std::sync::Arc::new(std::sync::Barrier::new(size));
            let job = |_| {
                let barrier = barrier.clone();
                spawn_blocking(move || barrier.wait().is_leader())
            };
            let ended = block_on(async { futures::future::join_all((0..size).map(job)).await });
            assert_eq!(ended.into_iter().filter(|ended| *ended == Ok(true)).count(), 1);
        }
    });
}
