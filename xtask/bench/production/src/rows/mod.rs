//! The rows, one file for each family.

mod branches;
mod channels;
mod commands;
mod consumers;
mod fan_out;
mod files;
mod groups;
mod incan;
mod locks;
mod lowered;
mod programs;
mod scopes;
mod sockets;
mod tasks;
mod threads;
mod timers;
mod wheel;

use harness::Row;

pub fn all() -> Vec<Row> {
    let families = [
        tasks::rows(),
        threads::rows(),
        timers::rows(),
        channels::rows(),
        fan_out::rows(),
        locks::rows(),
        groups::rows(),
        branches::rows(),
        scopes::rows(),
        consumers::rows(),
        incan::rows(),
        sockets::rows(),
        files::rows(),
        programs::rows(),
        wheel::rows(),
        lowered::rows(),
        commands::rows(),
    ];
    families.into_iter().flatten().collect()
}

/// Spawns `count` tasks on the contender's runtime. Awaiting the result joins them, and gives the
/// sum of what they returned.
macro_rules! spawn_each {
    ($count:expr, $task:expr) => {{
        let handles: Vec<_> = (0..$count).map($task).map(rt::spawn).collect();
        async {
            let mut sum = 0_u64;
            for handle in handles {
                sum += rt::joined(handle.await);
            }
            sum
        }
    }};
}
use spawn_each;
