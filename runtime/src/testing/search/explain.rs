//! From a run that failed to a report that a person can act on.

use super::shrink::{Budget, Shrinker};
use super::{Search, Trial};
use crate::testing::report::LISTED;
use crate::testing::run::{Fault, History};
use crate::testing::{Failure, FailureKind, Seed};

/// How often a seed is run again to see whether it always does the same.
const REPLAYS: usize = 8;

impl Search<'_> {
    /// Checks that the failure replays, shrinks it, and reports the smallest run.
    pub(super) fn investigate(&mut self, seed: &Seed, fault: &Fault, history: &History) -> Failure {
        let fails_alike = |trial: &Trial| trial.fault.as_ref().is_some_and(|it| it.is_like(fault));
        let mut budget = Budget::new();
        for _ in 0..REPLAYS {
            if budget.spend() {
                let again = self.muted(seed, false);
                let differs = again.history.fingerprint != history.fingerprint;
                if !fails_alike(&again) || differs && !history.felt_the_outside {
                    return self.nondeterministic(seed, Some(fault), history);
                }
            }
        }
        let departures = history.departures.clone();
        let (departures, is_fewest) =
            Shrinker { search: self, seed, fault, budget, departures }.shrink();
        let count = departures.len();
        let smallest = if count > LISTED { seed.clone() } else { seed.with_departures(departures) };
        let trial = self.muted(&smallest, true);
        let remark = if is_fewest && count <= LISTED { ", the fewest that fail" } else { "" };
        match &trial.fault {
            Some(last) if last.is_like(fault) => {
                self.explain(last, &trial, Some(&smallest), remark)
            }
            _ => self.nondeterministic(seed, Some(fault), history),
        }
    }

    /// `remark` follows the count of departures.
    pub(super) fn explain(
        &self,
        fault: &Fault,
        trial: &Trial,
        seed: Option<&Seed>,
        remark: &str,
    ) -> Failure {
        let mut sections = vec![fault.text.clone()];
        sections.extend(trial.cut.account().map(str::to_owned));
        if let Some(timeline) = trial.history.timeline.as_ref().filter(|_| seed.is_some()) {
            sections.push(match trial.history.departures.len() {
                0 => "Tasks ran first in, first out.".to_owned(),
                count => format!(
                    "Tasks ran first in, first out but for {count} departure{}{remark}:\n  {}",
                    if count == 1 { "" } else { "s" },
                    timeline.departures(),
                ),
            });
        }
        sections.extend(self.trace_section(trial));
        Failure {
            kind: fault.kind,
            report: sections.join("\n\n"),
            advice: fault.advice,
            seed: seed.cloned(),
        }
    }

    /// `seed` has given two different runs, of which one had `history` and ended in `fault`.
    pub(super) fn nondeterministic(
        &mut self,
        seed: &Seed,
        fault: Option<&Fault>,
        history: &History,
    ) -> Failure {
        let mut sections =
            vec![format!("the test is not deterministic: seed {seed} gave two different runs")];
        let (first, mut budget) = (self.muted(seed, true), Budget::new());
        sections.extend((0..REPLAYS).take_while(|_| budget.spend()).find_map(|_| {
            let other = self.muted(seed, true).history.timeline?;
            first.history.timeline.as_ref()?.first_difference(&other)
        }));
        sections.push(
            if history.felt_the_outside {
                "Another thread, a socket or the real clock woke its tasks, at moments that no seed decides."
            } else {
                "Look for the real clock, the order of a `HashMap` or `HashSet`, addresses, random numbers \
                 that are not `testing::random`'s, and state that outlives a run."
            }
            .to_owned(),
        );
        sections.extend(fault.map(|fault| format!("One run failed: {}", fault.text)));
        sections.extend(self.trace_section(&first));
        let (kind, report) = (FailureKind::Nondeterministic, sections.join("\n\n"));
        Failure { seed: Some(seed.clone()), ..Failure::new(kind, report) }
    }

    /// A trace that cannot be written must not hide the test's own failure.
    fn trace_section(&self, trial: &Trial) -> Option<String> {
        match self.write_trace(trial) {
            Ok(file) => file.map(|file| format!("The timeline is in {file}.")),
            Err(failure) => Some(failure.report),
        }
    }
}

pub(super) fn too_many(runs: u64) -> Failure {
    let report = format!(
        "the test has too many schedules to try them all: {runs} passed, and there are more\n\n\
         Make it smaller, raise the limit with `exhaustive_within`, or use `seeds`. A task that \
         yields in a loop until another has run makes their number endless."
    );
    Failure::new(FailureKind::TooManySchedules, report)
}
