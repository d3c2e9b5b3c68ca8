//! The wheel against a `BTreeMap`, with its invariants checked after each step.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::entries::Entry;
use crate::wheel::KEPT_CAPACITY;
use crate::{Key, TimerWheel};

/// A wheel and its model. A timer's payload is its position in `timers`.
#[derive(Default)]
struct Pair {
    wheel: TimerWheel<usize>,
    model: BTreeMap<(u64, usize), usize>,
    /// Every key given out, stale or not, with the place that its timer last had in the model.
    timers: Vec<(Key, (u64, usize))>,
    filings: usize,
}

impl Pair {
    /// A pair whose wheel has outgrown its one list, so that new timers go to the levels.
    fn with_levels() -> Self {
        let mut pair = Self::default();
        (0..32).for_each(|_| pair.insert(0));
        pair.pop_all(0);
        pair
    }

    fn file(&mut self, deadline: u64, timer: usize) -> (u64, usize) {
        self.filings += 1;
        self.model.insert((deadline, self.filings), timer);
        (deadline, self.filings)
    }

    fn insert(&mut self, deadline: u64) {
        let timer = self.timers.len();
        let place = self.file(deadline, timer);
        self.timers.push((self.wheel.insert(deadline, timer), place));
    }

    fn cancel(&mut self, timer: usize) {
        let (key, place) = self.timers[timer];
        assert_eq!(self.wheel.get(key), self.model.get(&place));
        assert_eq!(self.wheel.get_mut(key), self.model.get_mut(&place));
        assert_eq!(self.wheel.deadline(key), self.model.get(&place).map(|_| place.0));
        assert_eq!(self.wheel.cancel(key), self.model.remove(&place));
    }

    fn cancel_earliest(&mut self) {
        if let Some(&timer) = self.model.values().next() {
            self.cancel(timer);
        }
    }

    fn reset(&mut self, timer: usize, deadline: u64) {
        let (key, place) = self.timers[timer];
        let live = self.model.remove(&place).is_some();
        assert_eq!(self.wheel.reset(key, deadline), live);
        if live {
            self.timers[timer].1 = self.file(deadline, timer);
        }
    }

    fn next_deadline(&mut self) -> Option<u64> {
        let expected = self.model.keys().next().map(|place| place.0);
        assert_eq!(self.wheel.next_deadline(), expected);
        expected
    }

    fn pop(&mut self, now: u64) -> Option<u64> {
        let due = self.model.first_entry().filter(|first| first.key().0 <= now);
        let expected = due.map(|first| (first.key().0, first.remove()));
        assert_eq!(self.wheel.pop_due(now), expected);
        expected.map(|(deadline, _)| deadline)
    }

    fn pop_all(&mut self, now: u64) {
        while self.pop(now).is_some() {}
        self.check();
    }

    fn check(&self) {
        self.wheel.check();
        assert_eq!(self.wheel.len(), self.model.len());
    }
}

#[derive(Clone, Copy, Debug)]
enum Time {
    After(u64),
    Before(u64),
    /// Within two ticks of the next multiple of 64 to this power.
    Boundary(u32, i64),
    At(u64),
}

impl Time {
    fn resolve(self, now: u64) -> u64 {
        match self {
            Self::After(span) => now.saturating_add(span),
            Self::Before(span) => now.saturating_sub(span),
            Self::Boundary(level, by) => (now | ((1 << (6 * level)) - 1)).saturating_add_signed(by),
            Self::At(tick) => tick,
        }
    }
}

#[derive(Clone, Debug)]
enum Step {
    Insert(Time),
    Cancel(Index),
    CancelEarliest,
    Reset(Index, Time),
    NextDeadline,
    PopOne(Time),
    JumpToNext,
}

/// Spans of every magnitude up to `bits`: a small limit crowds the slots, a large one spreads them.
fn time(bits: u32) -> impl Strategy<Value = Time> {
    let span = move || (any::<u64>(), 1..=bits).prop_map(|(random, bits)| random >> (64 - bits));
    prop_oneof![
        10 => span().prop_map(Time::After),
        2 => span().prop_map(Time::Before),
        6 => (0..=bits / 6, -1..=2_i64).prop_map(|(level, by)| Time::Boundary(level, by)),
        1 => prop_oneof![Just(0), Just(u64::MAX - 1), Just(u64::MAX)].prop_map(Time::At),
    ]
}

fn step(bits: u32) -> impl Strategy<Value = Step> {
    prop_oneof![
        10 => time(bits).prop_map(Step::Insert),
        2 => any::<Index>().prop_map(Step::Cancel),
        2 => Just(Step::CancelEarliest),
        3 => (any::<Index>(), time(bits)).prop_map(|(timer, time)| Step::Reset(timer, time)),
        2 => Just(Step::NextDeadline),
        2 => time(bits).prop_map(Step::PopOne),
        2 => Just(Step::JumpToNext),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(142),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_script_matches_the_model(
        start in time(64),
        start_with_levels: bool,
        steps in (1..=64_u32).prop_flat_map(|bits| prop::collection::vec(step(bits), 0..300)),
    ) {
        let mut pair = if start_with_levels { Pair::with_levels() } else { Pair::default() };
        let mut now = start.resolve(0);
        pair.insert(now);
        for step in steps {
            let timers = pair.timers.len();
            match step {
                Step::Insert(time) => pair.insert(time.resolve(now)),
                Step::Cancel(timer) => pair.cancel(timer.index(timers)),
                Step::CancelEarliest => pair.cancel_earliest(),
                Step::Reset(timer, time) => pair.reset(timer.index(timers), time.resolve(now)),
                Step::NextDeadline => _ = pair.next_deadline(),
                Step::PopOne(time) => now = pair.pop(time.resolve(now)).unwrap_or(now),
                Step::JumpToNext => {
                    now = pair.next_deadline().unwrap_or(now);
                    pair.pop_all(now);
                }
            }
            pair.check();
        }
        pair.pop_all(u64::MAX);
    }
}

#[test]
fn timers_either_side_of_every_level_boundary_fire_on_their_tick() {
    let around = |bit: u32| [(1 << bit) + 1, 1 << bit, (1 << bit) - 1];
    let mut pair = Pair::with_levels();
    pair.insert(u64::MAX);
    for deadline in (1..64).rev().flat_map(around) {
        pair.insert(deadline);
        pair.insert(deadline);
    }
    while let Some(deadline) = pair.next_deadline() {
        assert_eq!(pair.pop(deadline - 1), None);
        pair.pop_all(deadline);
    }
}

#[test]
fn equal_deadlines_keep_insertion_order_wherever_they_are_filed() {
    let mut pair = Pair::default();
    for round in 0..40 {
        pair.insert(1 << 30);
        pair.insert((1 << 30) + 50 - round);
        pair.insert(round * 1000);
        pair.pop_all(round * 1000);
        if round % 10 == 9 {
            pair.cancel_earliest();
            pair.next_deadline();
        }
    }
    pair.pop_all(u64::MAX);
}

/// Searching the slot each time would take some 10¹⁰ steps.
#[test]
fn cancelling_the_earliest_of_a_crowded_slot_again_and_again_is_not_quadratic() {
    let scattered = |count: u64| (1 << 40) + count.wrapping_mul(0x9e37_79b9_7f4a_7c15) % (1 << 30);
    let mut pair = Pair::with_levels();
    (0..100_000).for_each(|count| pair.insert(scattered(count)));
    for count in 100_000..200_000 {
        pair.cancel_earliest();
        pair.insert(scattered(count));
        pair.next_deadline();
    }
    pair.check();
}

#[test]
fn resetting_one_timer_forever_leaves_no_pile_of_records() {
    let mut pair = Pair::with_levels();
    // Popping from an unsorted slot moves the cursor, and what is before the cursor goes to the heap.
    [5002, 5001, 5000].into_iter().for_each(|deadline| pair.insert(deadline));
    pair.pop_all(5000);
    pair.insert(1);
    pair.insert(2);
    let timer = pair.timers.len() - 1;
    (3..5000).for_each(|deadline| pair.reset(timer, deadline));
    pair.check();
}

#[test]
fn a_burst_gives_its_memory_back_and_its_keys_stay_stale() {
    let burst = 4 * KEPT_CAPACITY;
    let mut pair = Pair::default();
    (0..burst).for_each(|deadline| pair.insert(deadline as u64));
    pair.pop_all(u64::MAX);
    (0..burst).for_each(|deadline| pair.insert(deadline as u64));
    (0..burst).for_each(|stale| pair.cancel(stale));
    assert_eq!(pair.wheel.len(), burst);
}

#[test]
fn drain_returns_each_payload_once_and_makes_keys_stale() {
    let mut wheel = TimerWheel::new();
    let keys: Vec<Key> = (0..40).map(|payload| wheel.insert(payload * 1000, payload)).collect();
    wheel.cancel(keys[0]);
    let drained = wheel.drain();
    assert_eq!(drained.len(), 39);
    assert!(drained.eq(1..40));
    (0..40).for_each(|payload| _ = wheel.insert(7, payload));
    assert!(keys.iter().all(|&key| wheel.cancel(key).is_none()));
    assert_eq!(wheel.into_iter().count(), 40);
}

#[test]
fn keys_and_entries_are_small() {
    assert_eq!(size_of::<Option<Key>>(), 8);
    assert_eq!(size_of::<Entry<NonZeroU64>>(), 32);
}
