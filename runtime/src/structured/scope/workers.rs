//! The threads of parallel scopes: one runtime for each core, started on first use.

use std::future::pending;
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;

use crate::executor::unwind::{self, Payload};
use crate::task::JoinHandle;
use crate::{Runtime, Spawner};

// `#[inline]` here and on `start` leaves compiling them to the programs that use them.
#[inline]
fn workers() -> &'static [Worker] {
    static WORKERS: OnceLock<Vec<Worker>> = OnceLock::new();
    WORKERS.get_or_init(|| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        (0..cores).map_while(|_| Worker::start()).collect()
    })
}

struct Worker {
    spawner: Spawner,
    /// Each child on this worker holds a clone.
    load: Arc<()>,
}

impl Worker {
    #[inline]
    fn start() -> Option<Self> {
        let (sender, spawner) = mpsc::channel();
        let serve = move || {
            let runtime = Runtime::new();
            _ = sender.send(runtime.spawner());
            runtime.block_on(pending::<()>());
        };
        thread::Builder::new().name("chaski-parallel".to_owned()).spawn(serve).ok()?;
        Some(Self { spawner: spawner.recv().ok()?, load: Arc::new(()) })
    }
}

#[track_caller]
pub(super) fn spawn<F>(
    make: impl FnOnce() -> F + Send + 'static,
) -> JoinHandle<Result<F::Output, Payload>>
where
    F: Future<Output: Send> + 'static,
{
    // The task waits for the child's orphans, so an abort meanwhile cannot displace its result.
    let child = || unwind::catch_future(async { make().await });
    if crate::clock::is_virtual() {
        return crate::task::spawn(child());
    }
    let least_busy = workers().iter().min_by_key(|worker| Arc::strong_count(&worker.load));
    let worker = least_busy.expect("the system gave a parallel scope no thread");
    let load = Arc::clone(&worker.load);
    worker.spawner.spawn_with(async move || {
        let _load = load;
        child().await
    })
}
