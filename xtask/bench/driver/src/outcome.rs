//! The costs measured for one row, and how they compare.

use std::collections::BTreeMap;

use harness::{Row, Target, Unit};
use serde_json::json;

/// The ways to run tokio on one thread. The ratio to tokio uses the fastest.
const ONE_THREAD_TOKIO: [&str; 4] =
    ["tokio", "tokio_set", "tokio_util+tokio", "tokio_util+tokio_set"];

pub struct Outcome {
    pub name: String,
    pub about: String,
    pub unit: Unit,
    /// Empty when the unit is not the one that the targets were set in.
    targets: Vec<Target>,
    costs: BTreeMap<String, f64>,
    errors: BTreeMap<String, String>,
}

impl Outcome {
    pub fn new(row: &Row, unit: Unit) -> Self {
        Self {
            name: row.name.clone(),
            about: row.about.clone(),
            unit,
            targets: if unit == row.unit { row.targets.clone() } else { Vec::new() },
            costs: BTreeMap::new(),
            errors: BTreeMap::new(),
        }
    }

    /// Keeps a contender's lowest cost, and any failure.
    pub fn record(&mut self, contender: &str, result: anyhow::Result<f64>) {
        match result {
            Ok(cost) => {
                let lowest = self.costs.entry(contender.to_owned()).or_insert(cost);
                *lowest = lowest.min(cost);
            }
            Err(error) => _ = self.errors.insert(contender.to_owned(), format!("{error:#}")),
        }
    }

    pub fn failures(&self) -> impl Iterator<Item = String> {
        self.errors.iter().map(|(contender, error)| format!("{} {contender}: {error}", self.name))
    }

    /// Every contender that finished, cheapest first.
    pub fn ranking(&self) -> Vec<(&str, f64)> {
        let mut ranking: Vec<_> = self.costs.iter().map(|(name, cost)| (&**name, *cost)).collect();
        ranking.sort_by(|left, right| left.1.total_cmp(&right.1));
        ranking
    }

    pub fn chaski(&self) -> Option<f64> {
        self.costs.get("chaski").copied()
    }

    pub fn tokio(&self) -> Option<f64> {
        ONE_THREAD_TOKIO.iter().filter_map(|&name| self.costs.get(name)).copied().reduce(f64::min)
    }

    pub fn fastest_peer(&self) -> Option<(&str, f64)> {
        self.ranking().into_iter().find(|&(name, _)| name != "chaski")
    }

    pub fn ratio_to_tokio(&self) -> Option<f64> {
        Some(self.tokio()? / self.chaski()?)
    }

    pub fn ratio_to_fastest(&self) -> Option<f64> {
        Some(self.fastest_peer()?.1 / self.chaski()?)
    }

    /// The highest cost that meets every target, if the costs that they refer to were measured.
    pub fn allowance(&self) -> Option<f64> {
        let fastest = self.fastest_peer().map(|(_, cost)| cost);
        let allowance = |target: &Target| match *target {
            Target::Times(times) => Some(fastest? / times),
            Target::TimesTokio(times) => Some(self.tokio()? / times),
            Target::Within(margin) => Some(fastest? + margin),
            Target::WithinPercent(percent) => Some(fastest? * (1.0 + percent / 100.0)),
            Target::AtMost(limit) => Some(limit),
        };
        self.targets.iter().map(allowance).reduce(|left, right| Some(left?.min(right?)))?
    }

    pub fn met(&self) -> Option<bool> {
        Some(self.chaski()? <= self.allowance()?).filter(|_| self.errors.is_empty())
    }

    pub fn describe_targets(&self) -> String {
        let unit = self.unit;
        let describe = |target: &Target| match target {
            Target::Times(times) => format!("{times}x"),
            Target::TimesTokio(times) => format!("{times}x tokio"),
            Target::Within(margin) => format!("within {margin} {unit}"),
            Target::WithinPercent(percent) => format!("within {percent}%"),
            Target::AtMost(limit) => format!("{limit} {unit} or less"),
        };
        self.targets.iter().map(describe).collect::<Vec<_>>().join(", ")
    }

    pub fn to_json(&self) -> serde_json::Value {
        json!({
            "name": self.name,
            "about": self.about,
            "unit": self.unit,
            "costs": self.costs,
            "errors": self.errors,
            "fastest_peer": self.fastest_peer().map(|(name, _)| name),
            "ratio_to_tokio": self.ratio_to_tokio(),
            "ratio_to_fastest": self.ratio_to_fastest(),
            "targets": self.targets,
            "met": self.met(),
        })
    }
}
