//! Benchmarks of the runtime as programs ship it.
//!
//! To add a row, add a function to its family under `rows/` and list it in that file's `rows()`.

mod contenders;
mod cpu;
mod heap;
mod rows;

const _: () = assert!(!chaski::TESTING, "these rows must be built without the `testing` feature");

fn main() {
    harness::serve(rows::all());
}
