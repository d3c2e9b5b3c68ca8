//! Tools for polling by hand and for counting wakes, drops and allocations.
#![allow(dead_code, reason = "each test binary uses some of them")]

pub mod heap;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

pub const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// A future that is polled by hand, with a foreign waker that counts its wakes.
pub struct Manual<F> {
    future: Pin<Box<F>>,
    wakes: Arc<WakeCount>,
}

#[derive(Default)]
struct WakeCount(AtomicUsize);

impl Wake for WakeCount {
    fn wake(self: Arc<Self>) {
        self.0.fetch_add(1, SeqCst);
    }
}

impl<F: Future> Manual<F> {
    pub fn new(future: F) -> Self {
        Self { future: Box::pin(future), wakes: Arc::default() }
    }

    /// Polls `future` once, and asserts that it waits.
    #[track_caller]
    pub fn waiting(future: F) -> Self {
        let mut manual = Self::new(future);
        assert!(manual.poll().is_pending(), "the future did not wait");
        manual
    }

    pub fn poll(&mut self) -> Poll<F::Output> {
        self.wakes.0.store(0, SeqCst);
        self.poll_with(&Waker::from(Arc::clone(&self.wakes)))
    }

    pub fn poll_with(&mut self, waker: &Waker) -> Poll<F::Output> {
        self.future.as_mut().poll(&mut Context::from_waker(waker))
    }

    /// Asserts that the future was woken and is ready, and returns its output.
    #[track_caller]
    pub fn finish(&mut self) -> F::Output {
        assert!(self.is_woken(), "the future was not woken");
        let Poll::Ready(output) = self.poll() else {
            panic!("the future was woken, and still waits")
        };
        output
    }

    /// Whether the waker has been woken since the last `poll`.
    pub fn is_woken(&self) -> bool {
        self.wakes.0.load(SeqCst) > 0
    }

    /// How many clones of the waker are held elsewhere.
    pub fn wakers_held(&self) -> usize {
        Arc::strong_count(&self.wakes) - 1
    }
}

/// A waker that calls `on_wake`.
pub fn waker_fn(on_wake: impl Fn() + Send + Sync + 'static) -> Waker {
    struct Call<F>(F);

    impl<F: Fn()> Wake for Call<F> {
        fn wake(self: Arc<Self>) {
            self.0();
        }
    }

    Arc::new(Call(on_wake)).into()
}

/// Calls a closure when it is dropped.
pub struct OnDrop<F: FnOnce()>(Option<F>);

pub fn on_drop<F: FnOnce()>(action: F) -> OnDrop<F> {
    OnDrop(Some(action))
}

impl<F: FnOnce()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(|action| action());
    }
}

/// Counts how many of its tokens have been dropped.
#[derive(Clone, Default)]
pub struct Drops(Arc<AtomicUsize>);

impl Drops {
    pub fn token(&self) -> impl Send + Sync + use<> {
        let count = Arc::clone(&self.0);
        on_drop(move || _ = count.fetch_add(1, SeqCst))
    }

    pub fn count(&self) -> usize {
        self.0.load(SeqCst)
    }
}

/// Events, in the order they happened.
#[derive(Clone, Default)]
pub struct Log(Arc<std::sync::Mutex<Vec<String>>>);

impl Log {
    pub fn note(&self, event: impl ToString) {
        self.0.lock().unwrap().push(event.to_string());
    }

    pub fn events(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }
}

/// The message with which `run` panics.
#[track_caller]
pub fn panic_message<T>(run: impl FnOnce() -> T) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(run)) else { panic!("it did not panic") };
    payload
        .downcast::<String>()
        .map_or_else(|other| other.downcast::<&str>().unwrap().to_string(), |text| *text)
}

/// Runs `test` on a thread with a small stack, and fails it if it hangs.
pub fn with_time_limit<T: Send + 'static>(test: impl FnOnce() -> T + Send + 'static) -> T {
    let (done, wait) = std::sync::mpsc::channel::<()>();
    let thread = std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(move || {
            let _done = done;
            test()
        })
        .unwrap();
    assert_ne!(
        wait.recv_timeout(Duration::from_secs(120)),
        Err(std::sync::mpsc::RecvTimeoutError::Timeout),
        "it hangs"
    );
    thread.join().unwrap_or_else(|payload| std::panic::resume_unwind(payload))
}
