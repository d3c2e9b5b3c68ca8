//! The timer wheel by itself, beside the standard collections that do its job.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use chaski_timer_wheel::TimerWheel;
use harness::{Case, Row, Stopwatch, Target, scatter};

const MILLISECOND: u64 = 1_000_000;
const SECOND: u64 = 1000 * MILLISECOND;

pub fn rows() -> Vec<Row> {
    let cancel = vec![Case::new("chaski", cancel_wheel), Case::new("btree_map", cancel_map)];
    vec![
        Row::new("wheel/cancel", "timer inserted and cancelled, 10,000 live", 400_000, cancel)
            .target(Target::Times(2.0)),
        Row::new(
            "wheel/fire",
            "timer inserted and fired, 100,000 live",
            400_000,
            fire::<100_000>(),
        )
        .target(Target::Times(1.0)),
        Row::new("wheel/fire-few", "timer inserted and fired, 2 live", 400_000, fire::<2>())
            .target(Target::Within(10.0)),
    ]
}

/// Between a millisecond and a second.
fn span(seed: u64) -> u64 {
    MILLISECOND + scatter(seed) % SECOND
}

fn cancel_wheel(ops: u64) -> f64 {
    let mut wheel = TimerWheel::new();
    (0..10_000).for_each(|id| _ = wheel.insert(60 * span(id), id));
    let stopwatch = Stopwatch::start();
    for id in 0..ops {
        let key = wheel.insert(30 * SECOND + 50 * id, id);
        assert_eq!(wheel.cancel(key), Some(id));
    }
    stopwatch.per(ops)
}

fn cancel_map(ops: u64) -> f64 {
    let mut map: BTreeMap<_, _> = (0..10_000).map(|id| ((60 * span(id), id), id)).collect();
    let stopwatch = Stopwatch::start();
    for id in 0..ops {
        let key = (30 * SECOND + 50 * id, id);
        map.insert(key, id);
        assert_eq!(map.remove(&key), Some(id));
    }
    stopwatch.per(ops)
}

trait Queue: Default {
    fn insert(&mut self, deadline: u64, id: u64);
    /// Removes the earliest timer, and returns its deadline.
    fn fire(&mut self) -> Option<u64>;
}

impl Queue for TimerWheel<u32> {
    fn insert(&mut self, deadline: u64, id: u64) {
        self.insert(deadline, id as u32);
    }

    fn fire(&mut self) -> Option<u64> {
        let now = self.next_deadline()?;
        Some(self.pop_due(now)?.0)
    }
}

/// Unlike the other two, it cannot cancel.
impl Queue for BinaryHeap<Reverse<(u64, u64)>> {
    fn insert(&mut self, deadline: u64, id: u64) {
        self.push(Reverse((deadline, id)));
    }

    fn fire(&mut self) -> Option<u64> {
        Some(self.pop()?.0.0)
    }
}

impl Queue for BTreeMap<(u64, u64), u32> {
    fn insert(&mut self, deadline: u64, id: u64) {
        self.insert((deadline, id), id as u32);
    }

    fn fire(&mut self) -> Option<u64> {
        Some(self.pop_first()?.0.0)
    }
}

fn fire<const LIVE: u64>() -> Vec<Case> {
    fn workload<Q: Queue, const LIVE: u64>(ops: u64) -> f64 {
        let mut queue = Q::default();
        (0..LIVE).for_each(|id| queue.insert(span(id), id));
        let mut now = 0;
        let stopwatch = Stopwatch::start();
        for id in LIVE..LIVE + ops {
            let deadline = queue.fire().unwrap();
            assert!(deadline >= now);
            now = deadline;
            queue.insert(now + span(id), id);
        }
        stopwatch.per(ops)
    }
    vec![
        Case::new("chaski", workload::<TimerWheel<u32>, LIVE>),
        Case::new("binary_heap", workload::<BinaryHeap<_>, LIVE>),
        Case::new("btree_map", workload::<BTreeMap<_, _>, LIVE>),
    ]
}
