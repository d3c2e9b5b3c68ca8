//! Running a test many times: to find a failure, and then to make it small.

mod explain;
mod shrink;
mod tree;

use tree::Tree;

use super::run::{Fault, History, Plan, Run};
use super::trace::TraceFile;
use super::{Cut, Failure, FailureKind, Seed, Seeds, Summary};

/// To see whether a test is deterministic, this many of its first runs are made twice,
const FIRST_REPEATS: u64 = 8;
/// and one in this many after them.
const REPEAT_EVERY: u64 = 32;

/// The orders in which to run a test.
#[derive(Clone, Debug)]
pub(super) enum Orders {
    Plain,
    One(Seed),
    Seeds(Seeds),
    All { limit: u32 },
}

pub(super) struct Search<'a> {
    test: &'a mut dyn FnMut(Plan<'_>, &Cut) -> Run<()>,
    trace: Option<TraceFile>,
    runs: u64,
    /// The most points that an operation passed in a run that did not cut it.
    points: u32,
}

/// A run, and what is known of it.
struct Trial {
    fault: Option<Box<Fault>>,
    history: Box<History>,
    cut: Cut,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        test: &'a mut dyn FnMut(Plan<'_>, &Cut) -> Run<()>,
        trace: Option<TraceFile>,
    ) -> Self {
        Self { test, trace, runs: 0, points: 0 }
    }

    pub(super) fn run(mut self, orders: &Orders, sweeps: bool) -> Result<Summary, Failure> {
        match orders {
            Orders::Plain if !sweeps => return self.run_once(None),
            Orders::One(seed) if !sweeps || seed.cut > 0 || seed.departures.is_some() => {
                return self.run_once(Some(seed));
            }
            Orders::Seeds(seeds) if seeds.0.is_empty() => {
                return Err(Failure::new(
                    FailureKind::Setup,
                    format!("there is no seed in {seeds}"),
                ));
            }
            _ => self.try_orders(orders, 0)?,
        }
        if sweeps && self.points == 0 {
            let report = "the sweep cut nothing: no operation given to `Cut::run` ever suspended";
            return Err(Failure::new(FailureKind::Setup, report));
        }
        for cut in 1..=self.points {
            self.try_orders(orders, cut)?;
        }
        let is_exhaustive = matches!(orders, Orders::All { .. });
        Ok(Summary { runs: self.runs, is_exhaustive, cuts: self.points })
    }

    /// The only run, whose panics are shown as they happen.
    fn run_once(mut self, seed: Option<&Seed>) -> Result<Summary, Failure> {
        let keeps_timeline = seed.is_some() || self.trace.is_some();
        let trial = self.trial(Plan { seed, keeps_timeline, mutes_panics: false });
        match &trial.fault {
            Some(fault) => Err(self.explain(fault, &trial, seed, "")),
            None => {
                self.write_trace(&trial)?;
                Ok(Summary { runs: 1, is_exhaustive: false, cuts: 0 })
            }
        }
    }

    fn try_orders(&mut self, orders: &Orders, cut: u32) -> Result<(), Failure> {
        let numbered = |number| Seed { number, departures: None, cut };
        match orders {
            Orders::Plain => self.try_seed(&numbered(0)).map(drop),
            Orders::One(seed) => self.try_seed(&Seed { cut, ..seed.clone() }).map(drop),
            Orders::Seeds(seeds) => {
                seeds.0.clone().try_for_each(|number| self.try_seed(&numbered(number)).map(drop))
            }
            Orders::All { limit } => {
                let mut tree = Tree::new(*limit as usize, Tree::DEEPEST);
                while let Some(departures) = tree.next() {
                    tree.branch(&self.try_seed(&numbered(0).with_departures(departures))?.widths);
                }
                if tree.is_whole() { Ok(()) } else { Err(explain::too_many(self.runs)) }
            }
        }
    }

    fn try_seed(&mut self, seed: &Seed) -> Result<Box<History>, Failure> {
        let trial = self.muted(seed, self.runs == 0 && self.trace.is_some());
        self.runs += 1;
        if let Some(fault) = trial.fault {
            return Err(self.investigate(seed, &fault, &trial.history));
        }
        if self.runs == 1 {
            self.write_trace(&trial)?;
        }
        if seed.cut == 0 {
            self.points = self.points.max(trial.cut.points_passed());
        }
        let repeats = self.runs <= FIRST_REPEATS || self.runs.is_multiple_of(REPEAT_EVERY);
        if repeats && !trial.history.felt_the_outside {
            let again = self.muted(seed, false);
            let differs = again.history.fingerprint != trial.history.fingerprint;
            if again.fault.is_some() || differs && !again.history.felt_the_outside {
                return Err(self.nondeterministic(seed, again.fault.as_deref(), &again.history));
            }
        }
        Ok(trial.history)
    }

    fn muted(&mut self, seed: &Seed, keeps_timeline: bool) -> Trial {
        self.trial(Plan { seed: Some(seed), keeps_timeline, mutes_panics: true })
    }

    fn trial(&mut self, plan: Plan<'_>) -> Trial {
        let cut = Cut::new(plan.seed.map_or(0, |seed| seed.cut));
        let Run { result, history } = (self.test)(plan, &cut);
        let (fault, mut history) = (result.err(), history.unwrap_or_default());
        if let Some((timeline, fault)) = history.timeline.as_mut().zip(fault.as_ref()) {
            timeline.fail(fault.kind);
        }
        Trial { fault, history, cut }
    }

    /// Writes the trial's timeline if one was asked for, and says where it went.
    fn write_trace(&self, trial: &Trial) -> Result<Option<String>, Failure> {
        let wanted = self.trace.as_ref().zip(trial.history.timeline.as_ref());
        wanted.map(|(file, timeline)| file.write(timeline)).transpose()
    }
}
