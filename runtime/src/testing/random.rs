//! Random numbers that a seed replays.

use std::ops::Range;
use std::time::Duration;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::clock;

/// A new source of random numbers, decided by the test's seed and by how many came before it.
///
/// It is apart from the schedule, so drawing numbers does not change the order of tasks.
///
/// ```
/// use std::time::Duration;
/// use chaski::testing::{random, run};
///
/// let jitter = async |_clock| random().duration(Duration::ZERO..Duration::from_secs(1));
/// assert_eq!(run(jitter), run(jitter));
/// ```
///
/// # Panics
///
/// If no test is running on this thread.
#[track_caller]
pub fn random() -> Random {
    super::in_test("`random`", |observer| {
        let mut source = Random::new(observer.entropy.get());
        observer.entropy.set(source.next_u64());
        source
    })
}

/// The source that [`random`] returns: xoshiro256++, which is not for secrets.
#[derive(Clone, Debug)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub(super) fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// Any 64 bits. They can seed another crate's generator.
    pub fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number in `range`.
    ///
    /// # Panics
    ///
    /// If `range` is empty.
    #[track_caller]
    pub fn number(&mut self, range: Range<u64>) -> u64 {
        assert!(!range.is_empty(), "no number is in the empty range {range:?}");
        let scaled = u128::from(self.next_u64()) * u128::from(range.end - range.start);
        range.start + (scaled >> 64) as u64
    }

    /// A duration in `range`, to the nanosecond.
    ///
    /// # Panics
    ///
    /// If `range` is empty.
    #[track_caller]
    pub fn duration(&mut self, range: Range<Duration>) -> Duration {
        assert!(!range.is_empty(), "no duration is in the empty range {range:?}");
        range.start + Duration::from_nanos(self.number(0..clock::nanos(range.end - range.start)))
    }

    /// True with that probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        const STEPS: u64 = 1 << f64::MANTISSA_DIGITS;
        (self.number(0..STEPS) as f64) < probability * STEPS as f64
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for length in (2..=items.len()).rev() {
            items.swap(length - 1, self.below(length));
        }
    }

    pub(super) fn below(&mut self, count: usize) -> usize {
        self.number(0..count as u64) as usize
    }
}
