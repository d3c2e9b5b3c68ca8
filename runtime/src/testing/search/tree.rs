//! Every schedule of a test, each exactly once, those with fewer departures first.
//!
//! The root is first in, first out. A schedule's children add one departure after its last.

use crate::testing::seed::Departure;

pub(super) struct Tree {
    /// Breadth first, without the root: each schedule's parent, and the departure that it adds.
    nodes: Vec<(u32, Departure)>,
    /// How many schedules have been handed out. The root is schedule 0, and `nodes[0]` schedule 1.
    visited: usize,
    most_schedules: usize,
    most_departures: usize,
    is_whole: bool,
}

impl Tree {
    /// A test that can depart more often than this is looping on a yield, and has no last schedule.
    pub(super) const DEEPEST: usize = 256;

    pub(super) fn new(most_schedules: usize, most_departures: usize) -> Self {
        Self { nodes: Vec::new(), visited: 0, most_schedules, most_departures, is_whole: true }
    }

    pub(super) fn next(&mut self) -> Option<Vec<Departure>> {
        let mut departures: Vec<_> =
            (self.visited <= self.nodes.len()).then(|| self.lineage(self.visited))?.collect();
        departures.reverse();
        self.visited += 1;
        Some(departures)
    }

    /// Adds the children of the latest schedule, whose choices had these numbers of candidates.
    pub(super) fn branch(&mut self, widths: &[u32]) {
        let parent = self.visited - 1;
        let first_choice = self.lineage(parent).next().map_or(0, |last| last.choice + 1);
        let may_deepen = self.lineage(parent).count() < self.most_departures;
        for (choice, &width) in (0..).zip(widths).skip(first_choice as usize) {
            for place in 1..width {
                if !may_deepen || self.nodes.len() + 1 >= self.most_schedules {
                    self.is_whole = false;
                    return;
                }
                self.nodes.push((parent as u32, Departure { choice, place }));
            }
        }
    }

    /// Whether no limit has kept a schedule out.
    pub(super) fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// A schedule's departures, last first.
    fn lineage(&self, schedule: usize) -> impl Iterator<Item = Departure> {
        let node = |schedule: usize| schedule.checked_sub(1).map(|index| self.nodes[index]);
        std::iter::successors(node(schedule), move |&(parent, _)| node(parent as usize))
            .map(|(_, departure)| departure)
    }
}
