//! A random source script, with the consumer and options to run it under.

use chaski::iter::ErrorPolicy;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::{collection, option};

const MAX_STEPS: usize = 9;

/// A coarse unit of time, in nanoseconds. Each delay also gets a low bit of its own and stops are
/// odd, so no two unrelated events coincide and the model needs no rule for ties.
const UNIT: u64 = 1 << (3 * MAX_STEPS + 1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Good,
    /// A value whose callback fails, as does that of a batch that starts with it.
    Refused,
    BadItem,
    SourceFailure,
}

/// One advancement, and how many nanoseconds each stage takes over it.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub kind: Kind,
    pub read: u64,
    pub call: u64,
    pub report: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Each,
    Batch(usize),
    Concurrent(usize),
    Collect { reporter: bool },
}

/// Which parts are async.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Waits {
    Nothing,
    Source,
    Everything,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub steps: Vec<Step>,
    pub method: Method,
    pub waits: Waits,
    pub takes: bool,
    pub item_policy: ErrorPolicy,
    pub callback_policy: ErrorPolicy,
    pub max_items: Option<usize>,
    /// Zero is a token that is cancelled on entry.
    pub cancel_at: Option<u64>,
    pub deadline_at: Option<u64>,
}

pub fn any_plan() -> impl Strategy<Value = Plan> {
    let kind = prop_oneof![
        12 => Just(Kind::Good),
        8 => Just(Kind::Refused),
        4 => Just(Kind::BadItem),
        1 => Just(Kind::SourceFailure),
    ];
    let steps = collection::vec((kind, 0..3u64, 0..6u64, 0..4u64), 0..=MAX_STEPS);
    let method = prop_oneof![
        1 => Just(Method::Each),
        1 => (1..4usize).prop_map(Method::Batch),
        3 => (1..5usize).prop_map(Method::Concurrent),
        1 => any::<bool>().prop_map(|reporter| Method::Collect { reporter }),
    ];
    let waits = select(&[Waits::Nothing, Waits::Source, Waits::Everything, Waits::Everything][..]);
    let policy =
        || select(&[ErrorPolicy::FailFast, ErrorPolicy::CollectAll, ErrorPolicy::Ignore][..]);
    let stop = |offset| {
        option::weighted(
            0.3,
            (0..14u64).prop_map(move |units| (units * UNIT).saturating_sub(offset)),
        )
    };
    let limits = (option::weighted(0.3, 1..=MAX_STEPS), stop(1), stop(3));

    (steps, method, waits, any::<bool>(), policy(), policy(), limits).prop_map(
        |(steps, method, waits, takes, item_policy, callback_policy, limits)| {
            let waits =
                if matches!(method, Method::Concurrent(_)) { Waits::Everything } else { waits };
            let steps = steps.into_iter().enumerate().map(|(index, (kind, read, call, report))| {
                let delay = |can_wait: bool, units: u64, stage: usize| {
                    if can_wait && units > 0 {
                        units * UNIT + (2 << (3 * index + stage))
                    } else {
                        0
                    }
                };
                Step {
                    kind,
                    read: delay(waits != Waits::Nothing, read, 0),
                    call: delay(waits == Waits::Everything, call, 1),
                    report: delay(waits == Waits::Everything, report, 2),
                }
            });
            let (steps, (max_items, cancel_at, deadline_at)) = (steps.collect(), limits);
            Plan {
                steps,
                method,
                waits,
                takes,
                item_policy,
                callback_policy,
                max_items,
                cancel_at,
                deadline_at,
            }
        },
    )
}
