//! The order that a seed stands for.

use crate::executor::observer::Choose;
use crate::testing::seed::Departure;
use crate::testing::{Random, Seed};

/// Priorities compare only this many of the longest ready tasks, so that a choice stays cheap.
const RIVALS: usize = 64;
/// Keeps the schedule's random numbers apart from the test's own.
const STREAM: u64 = 0x6368_6173_6b69;

pub(super) struct Schedule {
    strategy: Strategy,
    /// How many candidates each choice so far had.
    pub(super) widths: Vec<u32>,
    pub(super) departures: Vec<Departure>,
}

enum Strategy {
    /// The departures to come, last first.
    Given(Vec<Departure>),
    Uniform(Random),
    Priorities(Priorities),
}

/// Probabilistic concurrency testing: the ready task of highest priority runs, and at a few points
/// the one that would run drops below all others.
///
/// A seed must stand alone, so it cannot know the test's length. It picks a scale for the gaps
/// between drops instead. They never stop, so a task that yields in a loop starves nobody for good.
struct Priorities {
    random: Random,
    /// By task number. First priorities are positive, and each drop goes further below zero.
    of_task: Vec<i64>,
    lowest: i64,
    longest_gap: u64,
    until_drop: u64,
}

impl Schedule {
    pub(super) fn new(seed: &Seed) -> Self {
        let random = || Random::new(seed.number ^ STREAM);
        let strategy = match &seed.departures {
            Some(departures) => Strategy::Given(departures.iter().rev().copied().collect()),
            None if seed.number == 0 => Strategy::Given(Vec::new()),
            None if seed.number % 2 == 1 => Strategy::Uniform(random()),
            None => Strategy::Priorities(Priorities::new(random())),
        };
        Self { strategy, widths: Vec::with_capacity(64), departures: Vec::with_capacity(64) }
    }

    /// Which of the ready tasks, given by number and longest ready first, runs next.
    #[inline]
    pub(super) fn choose_task(
        &mut self,
        ready: impl ExactSizeIterator<Item = u32> + Clone,
    ) -> usize {
        self.decide(ready.len(), |priorities| priorities.choose(ready.take(RIVALS)))
    }

    #[inline]
    fn decide(
        &mut self,
        count: usize,
        by_priority: impl FnOnce(&mut Priorities) -> usize,
    ) -> usize {
        if count < 2 {
            return 0;
        }
        let choice = self.widths.len() as u32;
        let place = match &mut self.strategy {
            Strategy::Given(to_come) => (to_come.pop_if(|next| next.choice == choice))
                .map_or(0, |next| (count - 1).min(next.place as usize)),
            Strategy::Uniform(random) => random.below(count),
            Strategy::Priorities(priorities) => by_priority(priorities),
        };
        self.widths.push(count as u32);
        if place > 0 {
            self.departures.push(Departure { choice, place: place as u32 });
        }
        place
    }
}

/// Callbacks come and go too fast to have priorities.
impl Choose for Schedule {
    fn choose(&mut self, count: usize) -> usize {
        self.decide(count, |priorities| priorities.random.below(count))
    }
}

impl Priorities {
    fn new(mut random: Random) -> Self {
        let longest_gap = 1 << random.number(2..10);
        let until_drop = random.number(0..longest_gap);
        Self { random, of_task: Vec::with_capacity(16), lowest: 0, longest_gap, until_drop }
    }

    fn choose(&mut self, ready: impl Iterator<Item = u32> + Clone) -> usize {
        let (place, task) = self.highest(ready.clone());
        if self.until_drop > 0 {
            self.until_drop -= 1;
            return place;
        }
        self.until_drop = self.random.number(0..self.longest_gap);
        self.lowest -= 1;
        self.of_task[task] = self.lowest;
        self.highest(ready).0
    }

    /// The place and number of the task with the highest priority.
    fn highest(&mut self, ready: impl Iterator<Item = u32>) -> (usize, usize) {
        let mut best = (i64::MIN, 0, 0);
        for (place, task) in ready.map(|task| task as usize).enumerate() {
            while self.of_task.len() <= task {
                self.of_task.push((self.random.next_u64() >> 1) as i64);
            }
            if self.of_task[task] > best.0 {
                best = (self.of_task[task], place, task);
            }
        }
        (best.1, best.2)
    }
}
