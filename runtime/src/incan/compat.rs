//! What generated code reaches as `incan_stdlib::__private::tokio`.

/// The timers that Incan's compiled `time` and `race` modules call.
pub mod time {
    pub use crate::time::{sleep, timeout};
}

/// The runtime that the `incan test` harness builds.
pub mod runtime {
    use crate::incan::runtime::{RuntimeInitError, block_on};

    /// Makes a [`Runtime`]. There is nothing to configure.
    #[derive(Debug)]
    #[non_exhaustive]
    pub struct Builder;

    impl Builder {
        /// Starts a builder. Whatever the name says, tasks run on the thread that spawned them.
        pub fn new_multi_thread() -> Self {
            Self
        }

        /// Changes nothing, since timers and I/O start on first use.
        pub fn enable_all(&mut self) -> &mut Self {
            self
        }

        /// Makes the runtime. It never fails.
        pub fn build(&mut self) -> Result<Runtime, RuntimeInitError> {
            Ok(Runtime)
        }
    }

    /// Stands for the calling thread's runtime, so it can be kept in a `static`.
    #[derive(Debug)]
    #[non_exhaustive]
    pub struct Runtime;

    impl Runtime {
        /// Runs `future` as [`block_on`] does.
        #[track_caller]
        pub fn block_on<F: Future>(&self, future: F) -> F::Output {
            block_on(future).unwrap_or_else(|error| unreachable!("{error}"))
        }
    }
}
