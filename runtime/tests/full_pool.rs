//! The blocking pool when it is full. It belongs to the process, where it would hold up the jobs of
//! other tests, so these have a process of their own and take turns.

mod support;

use std::sync::{Arc, Mutex, RwLock};

use chaski::task::{spawn_blocking, yield_now};
use chaski::time::timeout;
use chaski::{Runtime, block_on};
use support::{Drops, ms, with_time_limit};

static FILLING_THE_POOL: Mutex<()> = Mutex::new(());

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
