//! Decides when an idle runtime watches its inbox for a moment before it parks.
//!
//! Parking and being rung costs both threads several microseconds, more than many a blocking job
//! takes. Watching pays only while the other thread has a core and keeps answering at once. So a
//! run of quick answers starts it, one watch in vain ends it, and each such watch doubles the run
//! that is needed next.

use std::cell::Cell;

use crate::clock::Tick;

/// The longest watch, in nanoseconds.
const WATCH: Tick = 30_000;
/// The longest park that counts as a quick answer. It includes waking both threads.
const QUICK: Tick = 100_000;
const SHORTEST_RUN: u16 = 4;
const LONGEST_RUN: u16 = 1024;

pub(super) struct Vigil {
    run: Cell<u16>,
    run_needed: Cell<u16>,
}

impl Vigil {
    pub(super) fn new() -> Self {
        Self { run: Cell::new(0), run_needed: Cell::new(SHORTEST_RUN) }
    }

    /// Returns once `has_mail`. If that takes long it calls `park`, which may also return for
    /// another reason, and gives the time at which it did.
    #[inline]
    pub(super) fn wait(
        &self,
        now: impl Fn() -> Tick,
        has_mail: impl Fn() -> bool,
        park: impl FnOnce(),
    ) -> Option<Tick> {
        let start = now();
        if self.run.get() >= self.run_needed.get() {
            while now() - start <= WATCH {
                if has_mail() {
                    self.run_needed.set(SHORTEST_RUN);
                    return None;
                }
                std::hint::spin_loop();
            }
            self.run.set(0);
            self.run_needed.update(|needed| LONGEST_RUN.min(2 * needed));
        }
        park();
        let end = now();
        let was_quick = has_mail() && end - start <= QUICK;
        self.run.update(|run| if was_quick { run + 1 } else { 0 });
        Some(end)
    }
}

#[cfg(all(test, not(chaski_loom)))]
mod tests {
    use super::*;

    /// Waits `count` times for mail that comes after `delay`, and counts the parks and the time
    /// spent awake.
    fn costs(vigil: &Vigil, count: u64, delay: Tick) -> (u64, Tick) {
        let (mut parks, mut awake) = (0, 0);
        for _ in 0..count {
            let time = Cell::new(0);
            let now = || time.replace(time.get() + 100);
            let park = || awake += time.replace(delay.max(time.get()));
            match vigil.wait(now, || time.get() >= delay, park) {
                Some(_) => parks += 1,
                None => awake += time.get(),
            }
        }
        (parks, awake)
    }

    #[test]
    fn a_run_of_quick_answers_starts_the_watch_and_a_slow_one_ends_it() {
        let vigil = Vigil::new();
        assert_eq!(costs(&vigil, 100, WATCH / 2).0, u64::from(SHORTEST_RUN));
        let (parks, awake) = costs(&vigil, 100, 2 * QUICK);
        assert!(parks == 100 && awake < 2 * WATCH, "{parks} parks, awake for {awake} ns");
        assert_eq!(costs(&vigil, 100, WATCH / 2).0, u64::from(2 * SHORTEST_RUN));
    }

    #[test]
    fn answers_that_always_come_just_too_late_are_rarely_watched_for() {
        let (parks, awake) = costs(&Vigil::new(), 10_000, 2 * WATCH);
        assert!(parks == 10_000 && awake / parks < WATCH / 100, "awake for {awake} ns");
    }
}
