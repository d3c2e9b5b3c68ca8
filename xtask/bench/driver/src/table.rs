//! Outcomes as text.

use crate::outcome::Outcome;

const HEADINGS: [&str; 8] =
    ["Workload", "chaski", "tokio", "Fastest peer", "vs tokio", "vs fastest", "Target", "Met"];

/// Three digits, or more if they are all before the point.
fn number(value: f64) -> String {
    match value {
        ..9.995 => format!("{value:.2}"),
        ..99.95 => format!("{value:.1}"),
        _ => format!("{value:.0}"),
    }
}

pub fn ratio(value: f64) -> String {
    format!("{}x", number(value))
}

fn cells(label: &str, outcome: &Outcome) -> [String; 8] {
    let cost = |cost| format!("{} {}", number(cost), outcome.unit);
    [
        Some(label.to_owned()),
        outcome.chaski().map(cost),
        outcome.tokio().map(cost),
        outcome.fastest_peer().map(|(name, value)| format!("{} {name}", cost(value))),
        outcome.ratio_to_tokio().map(ratio),
        outcome.ratio_to_fastest().map(ratio),
        Some(outcome.describe_targets()),
        outcome.met().map(|met| if met { "yes" } else { "no" }.to_owned()),
    ]
    .map(Option::unwrap_or_default)
}

/// Every contender's cost, on one line.
pub fn progress(outcome: &Outcome) -> String {
    let entry = |(name, cost)| format!("{name} {}", number(cost));
    let entries: Vec<_> = outcome.ranking().into_iter().map(entry).collect();
    format!("{} ({}): {}", outcome.name, outcome.unit, entries.join(", "))
}

pub fn plain(outcomes: &[Outcome]) -> String {
    let mut lines = vec![HEADINGS.map(str::to_owned)];
    lines.extend(outcomes.iter().map(|outcome| cells(&outcome.name, outcome)));
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
    let pad = |(column, cell): (usize, &String)| format!("{cell:0$}  ", width(column).unwrap_or(0));
    let padded = |line: &[String; 8]| line.iter().enumerate().map(pad).collect::<String>();
    lines.iter().map(|line| format!("{}\n", padded(line).trim_end())).collect()
}

pub fn markdown(outcomes: &[Outcome]) -> String {
    let mut text = format!("| {} |\n|---|--:|--:|---|--:|--:|---|---|\n", HEADINGS.join(" | "));
    for outcome in outcomes {
        let cells = cells(&outcome.about, outcome).map(|cell| cell.replace('|', "\\|"));
        text += &format!("| {} |\n", cells.join(" | "));
    }
    text
}
