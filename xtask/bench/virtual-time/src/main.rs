//! Benchmarks of the runtime on its virtual clock.

mod contenders;
mod rows;

fn main() {
    harness::serve(rows::all());
}
