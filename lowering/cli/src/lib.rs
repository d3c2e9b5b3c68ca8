//! The reference Incan front end, and the `chaski` command built on it.
//!
//! ```text
//! files -> modules -> syntax -> check -> codegen -> toolchain -> a binary
//! ```
//!
//! This crate knows Incan text, ordinary typing and cargo. It does not know RFC 142's rules: it
//! asks `chaski-lowering`.

pub mod check;
pub mod codegen;
pub mod command;
pub mod diagnostic;
pub mod explain;
pub mod format;
pub mod modules;
pub mod report;
pub mod source;
pub mod syntax;
pub mod toolchain;

/// Runs `work` on a stack that holds the deepest tree the parser accepts, through every stage and
/// in a debug build too. Only the pages that get used cost memory.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, work);
        let finished = thread.expect("the system can start one thread").join();
        finished.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
