//! The names, bounds and behaviour that the Incan compiler's output relies on.

#[path = "../support/mod.rs"]
mod support;

mod channels;
mod locks;
mod names;
mod programs;
mod timers;

/// Runs `future` as a generated `main` does.
fn run<F: Future>(future: F) -> F::Output {
    chaski::incan::runtime::block_on(future).unwrap()
}
