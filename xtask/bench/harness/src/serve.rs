//! The `main` of a benchmark binary.

use std::time::{Duration, Instant};

use crate::Row;

/// A process repeats its workload for this long. The first run warms caches and the allocator.
const BUDGET: Duration = Duration::from_millis(60);

/// With no arguments, prints the rows as JSON. With `ROW CONTENDER`, prints that case's lowest cost
/// over several runs, or with `ROW CONTENDER once`, the cost of one run.
pub fn serve(rows: Vec<Row>) {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [row, contender, once @ ..] = &arguments[..] else {
        return println!("{}", serde_json::to_string(&rows).expect("rows are plain data"));
    };
    let row = rows.iter().find(|known| known.name == *row).expect("the first argument is a row");
    let case = row.cases.iter().find(|case| case.contender == *contender);
    let workload = case.and_then(|case| case.workload).expect("the second is its contender");

    let start = Instant::now();
    let mut lowest = workload(row.ops);
    while once.is_empty() && !row.slow && start.elapsed() < BUDGET {
        lowest = lowest.min(workload(row.ops));
    }
    println!("{lowest}");
}
