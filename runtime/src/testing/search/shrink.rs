//! Finding the fewest departures from first in, first out that still fail.
//!
//! Deleting departures is quick, but can get stuck, since each one changes what the later ones
//! mean. So it is followed by a search of every schedule with fewer, as far as the budget goes.

use std::time::{Duration, Instant};

use super::{Search, Tree, Trial};
use crate::testing::Seed;
use crate::testing::run::Fault;
use crate::testing::seed::Departure;

const MOST_RUNS: usize = 20_000;
const MOST_TIME: Duration = Duration::from_secs(5);

/// How much may be spent on one failure. Only a slow test meets the limit on time.
pub(super) struct Budget {
    runs: usize,
    start: Instant,
}

impl Budget {
    pub(super) fn new() -> Self {
        Self { runs: 0, start: Instant::now() }
    }

    pub(super) fn spend(&mut self) -> bool {
        self.runs += 1;
        self.runs <= MOST_RUNS && self.start.elapsed() < MOST_TIME
    }
}

pub(super) struct Shrinker<'a, 'b> {
    pub(super) search: &'a mut Search<'b>,
    pub(super) seed: &'a Seed,
    pub(super) fault: &'a Fault,
    pub(super) budget: Budget,
    /// The fewest so far.
    pub(super) departures: Vec<Departure>,
}

impl Shrinker<'_, '_> {
    /// Returns the departures, and whether it has shown that no fewer will do.
    pub(super) fn shrink(mut self) -> (Vec<Departure>, bool) {
        let is_fewest = self.delete().and_then(|()| self.try_all_with_fewer()).is_some();
        (self.departures, is_fewest)
    }

    /// Deletes stretches of departures, from the last, with each pass's half as long.
    fn delete(&mut self) -> Option<()> {
        let mut length = self.departures.len();
        while length > 0 {
            let (before, mut end) = (self.departures.len(), self.departures.len());
            while end > 0 {
                let start = end.saturating_sub(length);
                self.attempt([&self.departures[..start], &self.departures[end..]].concat())?;
                end = start.min(self.departures.len());
            }
            if length > 1 || self.departures.len() == before {
                length /= 2;
            }
        }
        Some(())
    }

    fn try_all_with_fewer(&mut self) -> Option<()> {
        let count = self.departures.len();
        let Some(fewer) = count.checked_sub(1) else { return Some(()) };
        // One more than the budget allows, so that the tree never ends early unnoticed.
        let mut tree = Tree::new(MOST_RUNS + 1, fewer);
        while self.departures.len() == count
            && let Some(departures) = tree.next()
        {
            tree.branch(&self.attempt(departures)?.history.widths);
        }
        Some(())
    }

    /// Keeps `departures` if the test fails the same way with them. `None` ends the budget.
    fn attempt(&mut self, departures: Vec<Departure>) -> Option<Trial> {
        self.budget.spend().then_some(())?;
        let trial = self.search.muted(&self.seed.with_departures(departures), false);
        if trial.fault.as_ref().is_some_and(|fault| fault.is_like(self.fault)) {
            // Those that the run really made: it may have ended before the rest.
            self.departures.clone_from(&trial.history.departures);
        }
        Some(trial)
    }
}
