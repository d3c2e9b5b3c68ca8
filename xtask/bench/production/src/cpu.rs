//! The processor time of the whole process, for workloads that mostly wait.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

pub struct CpuClock(Duration);

impl CpuClock {
    pub fn start() -> Self {
        Self(used())
    }

    /// The nanoseconds that each of `ops` operations took.
    pub fn per(self, ops: u64) -> f64 {
        (used() - self.0).as_nanos() as f64 / ops as f64
    }
}

fn used() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap()
}
