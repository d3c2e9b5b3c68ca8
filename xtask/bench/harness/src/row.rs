//! A row of the table: a workload, its contenders, and what chaski aims for.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Row {
    /// What a filter matches: `family/workload`.
    pub name: String,
    /// What one operation is.
    pub about: String,
    /// The operations in one run of the workload.
    pub ops: u64,
    pub unit: Unit,
    pub targets: Vec<Target>,
    /// A slow row runs only on request, and for three rounds at most.
    pub slow: bool,
    pub cases: Vec<Case>,
}

impl Row {
    pub fn new(name: &str, about: &str, ops: u64, cases: Vec<Case>) -> Self {
        let (name, about) = (name.to_owned(), about.to_owned());
        Self { name, about, ops, unit: Unit::Nanoseconds, targets: Vec::new(), slow: false, cases }
    }

    pub fn target(mut self, target: Target) -> Self {
        self.targets.push(target);
        self
    }

    pub fn unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    pub fn slow(self) -> Self {
        Self { slow: true, ..self }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Case {
    pub contender: String,
    /// Performs that many operations, checks their results, and returns the cost of one.
    /// Only the binary that defines the case has it.
    #[serde(skip)]
    pub(crate) workload: Option<fn(u64) -> f64>,
}

impl Case {
    pub fn new(contender: &str, workload: fn(u64) -> f64) -> Self {
        Self { contender: contender.to_owned(), workload: Some(workload) }
    }
}

/// What a cost is counted in. Less is always better.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Nanoseconds,
    Microseconds,
    Milliseconds,
    Bytes,
    Instructions,
}

impl fmt::Display for Unit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Nanoseconds => "ns",
            Self::Microseconds => "µs",
            Self::Milliseconds => "ms",
            Self::Bytes => "B",
            Self::Instructions => "instr",
        })
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// This many times as fast as the fastest peer.
    Times(f64),
    /// This many times as fast as tokio on one thread.
    TimesTokio(f64),
    /// No more than this above the fastest peer, in the row's unit.
    Within(f64),
    /// No more than this percentage above the fastest peer.
    WithinPercent(f64),
    /// No more than this, in the row's unit.
    AtMost(f64),
}
