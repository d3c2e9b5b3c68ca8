//! Marks the part of a workload that counts, for the clock and for callgrind alike.

use std::hint::black_box;
use std::time::Instant;

/// The function at which callgrind zeroes its counters.
pub const START_MARK: &str = "harness::stopwatch::start_mark";
/// The function at which callgrind writes them out.
pub const END_MARK: &str = "harness::stopwatch::end_mark";

#[inline(never)]
fn start_mark() {
    black_box(START_MARK);
}

#[inline(never)]
fn end_mark() {
    black_box(END_MARK);
}

pub struct Stopwatch(Instant);

impl Stopwatch {
    pub fn start() -> Self {
        start_mark();
        Self(Instant::now())
    }

    /// The nanoseconds that each of `ops` operations took.
    pub fn per(self, ops: u64) -> f64 {
        let elapsed = self.0.elapsed();
        end_mark();
        elapsed.as_nanos() as f64 / ops as f64
    }
}
