//! `cargo xtask bench`: builds the benchmarks, runs their cases in turn, and reports.

mod chart;
mod outcome;
mod suite;
mod table;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use harness::{Row, Unit};
use xshell::Shell;

use outcome::Outcome;
use suite::Suite;

/// Measures chaski beside its peers.
///
/// Every case runs in a process of its own, the contenders take turns, and each keeps its best
/// round. A ratio is the other's cost divided by chaski's, so above 1 chaski is ahead.
#[derive(Parser)]
#[command(name = "cargo xtask bench", bin_name = "cargo xtask bench")]
struct Options {
    /// Run only the rows whose name contains one of these
    filter: Vec<String>,
    /// Also run the rows that compile programs, which take minutes
    #[arg(long)]
    slow: bool,
    /// Run only these contenders (`chaski` alone also builds much faster)
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    only: Vec<String>,
    /// How many turns each contender gets
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Count instructions with callgrind, which a busy machine does not disturb, and keep the
    /// profiles in xtask/bench/target/callgrind
    #[arg(long, conflicts_with = "rounds")]
    instructions: bool,
    /// Print JSON
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Print a Markdown table
    #[arg(long)]
    markdown: bool,
    /// Also draw the ratios to the fastest peer as an SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

impl Options {
    /// Drops the cases that were not asked for, and says whether the row is still wanted.
    fn narrow(&self, row: &mut Row) -> bool {
        row.cases.retain(|case| self.only.is_empty() || self.only.contains(&case.contender));
        !row.cases.is_empty()
            && (self.filter.is_empty() || self.filter.iter().any(|part| row.name.contains(part)))
            && (self.slow || !row.slow)
            && (!self.instructions || row.unit == Unit::Nanoseconds)
    }

    fn measure(&self, suite: &Suite, row: Row) -> Outcome {
        let rounds = match (self.instructions, row.slow) {
            (true, _) => 1,
            (false, true) => self.rounds.min(3),
            (false, false) => self.rounds,
        };
        let unit = if self.instructions { Unit::Instructions } else { row.unit };
        let mut outcome = Outcome::new(&row, unit);
        for _ in 0..rounds {
            for case in &row.cases {
                let measure = if self.instructions { Suite::count } else { Suite::time };
                outcome.record(&case.contender, measure(suite, &row, &case.contender));
            }
        }
        outcome
    }
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run() -> Result<()> {
    let options = Options::parse();
    let shell = Shell::new()?;
    let build = |package| Suite::build(package, options.only == ["chaski"]);
    let suites = [build("production")?, build("virtual-time")?];
    let mut outcomes = Vec::new();
    for suite in &suites {
        for mut row in suite.rows()? {
            if options.narrow(&mut row) {
                let outcome = options.measure(suite, row);
                eprintln!("{}", table::progress(&outcome));
                outcomes.push(outcome);
            }
        }
    }
    ensure!(!outcomes.is_empty(), "no row matches (rows that compile programs need --slow)");

    if options.json {
        let rows: Vec<_> = outcomes.iter().map(Outcome::to_json).collect();
        println!("{}", serde_json::to_string_pretty(&rows)?);
    } else if options.markdown {
        print!("{}", table::markdown(&outcomes));
    } else {
        print!("\n{}", table::plain(&outcomes));
    }
    if let Some(file) = &options.chart {
        shell.write_file(file, chart::svg(&outcomes))?;
    }
    let failures: Vec<String> = outcomes.iter().flat_map(Outcome::failures).collect();
    ensure!(failures.is_empty(), "some cases failed:\n{}", failures.join("\n"));
    Ok(())
}
