//! Random scripts through every consumer, against a plain model.
//!
//! The two must agree on the outcome, on every delivery and report, and on the virtual time taken.
//! Apart from that, each value read must end in exactly one place and be dropped exactly once.

mod actual;
mod expected;
mod plan;

use chaski::iter::{Attempted, Consumption};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use plan::Plan;

/// Everything that can be seen of a run. Values and errors are named by their step's index.
#[derive(Debug, PartialEq)]
struct Observed {
    outcome: Consumption<usize, usize, usize, usize>,
    returned_by_shutdown: Vec<usize>,
    events: Vec<Event>,
    nanoseconds: u64,
}

#[derive(Clone, Debug, PartialEq)]
enum Event {
    /// A value left the source.
    Read(usize),
    Started(Vec<usize>),
    Delivered(Vec<usize>),
    Failed(Vec<usize>),
    /// A reporter was called with this error.
    Reported(usize),
}

/// Requires each value read to be in one place. A failed call's input may also be handed back,
/// and an input that a callback took is gone with it.
fn assert_one_place(plan: &Plan, observed: &Observed) {
    let (pending, attempted) = match &observed.outcome {
        Consumption::Stopped { pending, attempted: Attempted::Retained(inputs), .. } => {
            (&pending[..], &inputs[..])
        }
        Consumption::Stopped { pending, .. } => (&pending[..], &[][..]),
        Consumption::Completed(_) => (&[][..], &[][..]),
    };
    let (mut read, mut started, mut delivered, mut failed) = (vec![], vec![], vec![], vec![]);
    for event in observed.events.iter().cloned() {
        match event {
            Event::Read(id) => read.push(id),
            Event::Started(ids) => started.extend(ids),
            Event::Delivered(ids) => delivered.extend(ids),
            Event::Failed(ids) => failed.extend(ids),
            Event::Reported(_) => {}
        }
    }
    let handed_back = [pending, attempted, &observed.returned_by_shutdown].concat();
    let taken =
        started.iter().filter(|id| plan.takes && !delivered.contains(id) && !failed.contains(id));
    let mut placed: Vec<usize> = taken.copied().collect();
    placed.extend(failed.iter().filter(|id| !handed_back.contains(id)));
    placed.extend(handed_back.iter().chain(&delivered));
    placed.sort_unstable();
    assert_eq!(placed, read);
    assert_eq!(observed.outcome.progress().delivered, delivered.len());
}

proptest! {
    #![proptest_config(Config {
        cases: 4000,
        rng_seed: RngSeed::Fixed(142),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn every_consumer_agrees_with_the_model(plan in plan::any_plan()) {
        let observed = actual::observe(&plan);
        assert_one_place(&plan, &observed);
        prop_assert_eq!(observed, expected::predict(&plan));
    }
}
