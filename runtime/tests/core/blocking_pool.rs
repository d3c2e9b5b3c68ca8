use std::sync::{Arc, RwLock, mpsc};

use chaski::task::{spawn_blocking, yield_now};
use chaski::time::{Instant, sleep, timeout};
use chaski::validation::{ErrorPolicy, current_policy, validation_policy};
use chaski::{Runtime, block_on};

use crate::support::{Drops, ms, with_time_limit};

/// The pool belongs to the process, so the tests that fill it take turns.
static FILLING_THE_POOL: std::sync::Mutex<()> = std::sync::Mutex::new(());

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
fn a_full_pool_delays_jobs_and_withdraws_those_that_have_not_started() {
    const WORKERS: usize = 512;
    let _alone = FILLING_THE_POOL.lock();
    with_time_limit(|| {
        let (gate, drops) = (Arc::new(RwLock::new(())), Drops::default());
        let closed = gate.write().unwrap();
        let start_jobs = async {
            let mut jobs: Vec<_> = (0..2000)
                .map(|_| {
                    let (gate, token) = (Arc::clone(&gate), drops.token());
                    spawn_blocking(move || {
                        drop((gate.read(), token));
                        std::thread::current().id()
                    })
                })
                .collect();
            // One job is in the pool's queue, and the other still waits for a place there.
            for index in [1999, 700] {
                let job = jobs.remove(index);
                job.abort();
                assert!(job.await.unwrap_err().is_cancelled());
            }
            jobs
        };
        let jobs = block_on(start_jobs);
        assert_eq!(drops.count(), 2);
        drop(closed);
        let threads: std::collections::HashSet<_> =
            block_on(futures::future::try_join_all(jobs)).unwrap().into_iter().collect();
        assert!(threads.len() <= WORKERS);
        assert_eq!(drops.count(), 2000);
    });
}

#[test]
fn a_runtime_that_stops_with_jobs_waiting_does_not_hold_up_another() {
    let _alone = FILLING_THE_POOL.lock();
    with_time_limit(|| {
        let (stopped, gate) = (Runtime::new(), Arc::new(RwLock::new(())));
        let closed = gate.write().unwrap();
        stopped.block_on(async {
            for _ in 0..3000 {
                let gate = Arc::clone(&gate);
                spawn_blocking(move || drop(gate.read()));
            }
            yield_now().await;
        });
        drop(closed);
        let job = async { timeout(ms(30_000), spawn_blocking(|| 7)).await };
        assert_eq!(block_on(job), Ok(Ok(7)));
    });
}
