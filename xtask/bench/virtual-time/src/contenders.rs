//! One module for each contender. Its `run` starts a fresh runtime on virtual time.

pub mod chaski {
    pub use chaski::task::spawn;
    pub use chaski::time::{Instant, interval, sleep, timeout};

    pub fn run<T>(future: impl Future<Output = T>) -> T {
        chaski::testing::run(async |_clock| future.await)
    }
}

pub mod tokio {
    pub use tokio::task::spawn_local as spawn;
    pub use tokio::time::{Instant, interval, sleep, timeout};

    pub fn run<T>(future: impl Future<Output = T>) -> T {
        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime = builder.enable_time().start_paused(true).build_local(Default::default());
        runtime.unwrap().block_on(future)
    }
}

pub mod madsim {
    pub use madsim::task::spawn_local as spawn;
    pub use madsim::time::{Instant, interval, sleep, timeout};

    pub fn run<T>(future: impl Future<Output = T>) -> T {
        madsim::runtime::Runtime::new().block_on(future)
    }
}
