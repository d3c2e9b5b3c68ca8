//! The queue of admitted jobs, and the workers that empty it.
//!
//! While jobs are queued, some worker has been called. One that answers and leaves jobs behind
//! calls the next, or two more if no job has ended meanwhile. So every job soon has a thread of its
//! own if the others block or compute, and a burst of short jobs wakes few threads.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::Job;
use super::admission::Place;
use crate::executor::Hooks;

const MAX_WORKERS: usize = 512;
/// How long a worker with nothing to do stays.
const KEEP_ALIVE: Duration = Duration::from_secs(10);
/// How long one worker stays awake after a job. Jobs often come in chains, as a file's writes do,
/// and waking a thread costs about this much.
const LINGER: Duration = Duration::from_micros(50);

static POOL: Pool = Pool::new();

#[inline]
pub(super) fn submit(job: Job, place: Place) {
    POOL.submit(job, place, start_thread);
    Hooks::job_submitted();
}

/// Cancels a queued job whose handle has just aborted it, if there is one.
#[inline]
pub(crate) fn withdraw_aborted() {
    let _withdrawn = {
        let queue = &mut POOL.state().queue;
        queue
            .iter()
            .position(|(job, _)| job.task.is_aborted())
            .and_then(|index| queue.remove(index))
    };
}

#[inline]
fn start_thread(pool: &'static Pool) -> bool {
    std::thread::Builder::new()
        .name("chaski-blocking".to_owned())
        .spawn(|| pool.work(start_thread))
        .is_ok()
}

/// Starts a worker, and says whether the system allowed it.
type Start = fn(&'static Pool) -> bool;

struct Pool {
    state: Mutex<State>,
    has_work: Condvar,
    /// Set while the lingering worker has no job. Clearing it calls that worker to the queue.
    awaits_call: AtomicBool,
}

struct State {
    queue: VecDeque<(Job, Place)>,
    workers: usize,
    /// The workers that are starting, lingering or asleep.
    idle: usize,
    /// How many of those have been called, and have yet to answer.
    calls: usize,
    /// Whether a job has ended since a worker last answered.
    is_moving: bool,
    has_lingerer: bool,
}

impl Pool {
    const fn new() -> Self {
        let state = State {
            queue: VecDeque::new(),
            workers: 0,
            idle: 0,
            calls: 0,
            is_moving: false,
            has_lingerer: false,
        };
        Self {
            state: Mutex::new(state),
            has_work: Condvar::new(),
            awaits_call: AtomicBool::new(false),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Queues `job`, or cancels it if it is aborted or the system gives the pool no thread at all.
    #[inline]
    fn submit(&'static self, job: Job, place: Place, start_worker: Start) {
        let mut state = self.state();
        if state.workers == 0 {
            self.grow(&mut state, start_worker);
        }
        // Checked under the lock, so that an abort is seen either here or by `withdraw_aborted`.
        if state.workers > 0 && !job.task.is_aborted() {
            state.queue.push_back((job, place));
            self.call_workers(state, 1, start_worker);
        }
    }

    #[inline]
    fn grow(&'static self, state: &mut State, start_worker: Start) {
        if state.workers < MAX_WORKERS && start_worker(self) {
            state.workers += 1;
            state.idle += 1;
        }
    }

    /// Calls workers until `wanted` are on their way, or one for each queued job.
    #[inline]
    fn call_workers(
        &'static self,
        mut state: MutexGuard<'_, State>,
        wanted: usize,
        start_worker: Start,
    ) {
        let before = state.calls;
        for _ in before..wanted.min(state.queue.len()) {
            if state.calls == state.idle {
                self.grow(&mut state, start_worker);
            }
            state.calls = state.idle.min(state.calls + 1);
        }
        let called = state.calls - before;
        let is_heard = called > 0 && self.awaits_call.swap(false, Relaxed);
        drop(state);
        (usize::from(is_heard)..called).for_each(|_| self.has_work.notify_one());
    }

    #[inline]
    fn work(&'static self, start_worker: Start) {
        let mut state = self.state();
        loop {
            let waited =
                self.has_work.wait_timeout_while(state, KEEP_ALIVE, |state| state.calls == 0);
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
            state.idle -= 1;
            let Some(calls) = state.calls.checked_sub(1) else { break };
            state.calls = calls;
            let mut wanted = if std::mem::take(&mut state.is_moving) { 1 } else { calls + 2 };
            while let Some((job, place)) = state.queue.pop_front() {
                self.call_workers(state, wanted, start_worker);
                drop(place);
                job.run();
                state = self.state();
                (state.is_moving, wanted) = (true, 1);
            }
            state.idle += 1;
            if state.calls == 0 && !state.has_lingerer {
                state = self.linger(state);
            }
        }
        state.workers -= 1;
    }

    #[inline]
    fn linger<'a>(&'a self, mut state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        state.has_lingerer = true;
        self.awaits_call.store(true, Relaxed);
        drop(state);
        let start = Instant::now();
        while self.awaits_call.load(Relaxed) && start.elapsed() < LINGER {
            std::thread::yield_now();
        }
        state = self.state();
        state.has_lingerer = false;
        self.awaits_call.store(false, Relaxed);
        state
    }
}

#[cfg(all(test, not(chaski_loom)))]
mod tests {
    use super::*;
    use crate::blocking::admission::try_admit;
    use crate::executor::{JoinHandle, context};

    fn submit_to<T: Send + 'static>(
        pool: &'static Pool,
        start_worker: Start,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> JoinHandle<T> {
        let (job, handle) = context::with(|scheduler| Job::new(scheduler.unwrap(), work));
        pool.submit(job, try_admit().unwrap(), start_worker);
        handle
    }

    #[test]
    fn a_job_fails_if_the_system_refuses_the_first_thread() {
        static REFUSED: Pool = Pool::new();
        assert!(
            crate::block_on(async { submit_to(&REFUSED, |_| false, || ()).await })
                .unwrap_err()
                .is_cancelled()
        );
    }

    #[test]
    fn an_existing_worker_takes_a_job_if_the_system_refuses_another() {
        static ONE_THREAD: Pool = Pool::new();
        let only_this_one: Start = |pool| {
            std::thread::spawn(|| pool.work(|_| false));
            true
        };
        crate::block_on(async {
            let (open, gate) = std::sync::mpsc::channel::<()>();
            let busy = submit_to(&ONE_THREAD, only_this_one, move || {
                gate.recv().map(|()| std::thread::current().id())
            });
            let queued = submit_to(&ONE_THREAD, |_| false, || std::thread::current().id());
            open.send(()).unwrap();
            assert_eq!(busy.await.unwrap(), Ok(queued.await.unwrap()));
        });
    }
}
