//! Turns JSON lines into batches, and accounts for every line however the run ends.

use std::cell::Cell;
use std::io::{self, LineWriter, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use chaski::cancel::CancellationToken;
use chaski::io::{AsyncBufRead, BadLine};
use chaski::iter::{
    AsyncFallibleIterator, Attempted, Consumption, ConsumptionFailure, ErrorPolicy,
};
use chaski::{fs, task, time};

const USAGE: &str = "\
usage: ingest FILE [--policy collect-all|fail-fast|ignore] [--quarantine FILE] [--batch N]

Writes the records of FILE (- for standard input) to standard output, one JSON array a batch.
A bad line is reported (collect-all, the default), reported and fatal (fail-fast), or only counted
(ignore). Reports go to the quarantine file, or else with the progress to standard error.";

struct Options {
    input: PathBuf,
    policy: ErrorPolicy,
    quarantine: Option<PathBuf>,
    batch: usize,
}

struct Record {
    line: u64,
    json: String,
}

/// How many lines have been read, and how many of them were blank.
#[derive(Default)]
struct Tally {
    lines: Cell<u64>,
    blank: Cell<u64>,
}

#[chaski::main]
async fn main() -> Result<()> {
    let options = parse_options()?;
    let input = open(&options).await?;
    let mut quarantine: LineWriter<Box<dyn Write>> = LineWriter::new(match &options.quarantine {
        Some(path) => Box::new(
            std::fs::File::create(path).with_context(|| format!("cannot create {path:?}"))?,
        ),
        None => Box::new(io::stderr()),
    });

    let (stop, tally) = (CancellationToken::new(), Rc::new(Tally::default()));
    let (signal, token) = (chaski::signal::shutdown(), stop.clone());
    task::spawn(async move { signal.await.map(|()| token.cancel()) });
    task::spawn(show_progress(Rc::clone(&tally)));

    let mut quarantined = Ok(());
    // Delivery is not async, so Ctrl-C never finds a batch half written.
    let outcome = chaski::io::lines(input)
        .recoverable()
        .flat_map(|line| parse(line, &tally))
        .results()
        .for_each_batch(options.batch, |batch| deliver(batch))
        .item_errors(options.policy, |report| {
            if let Err(error) = writeln!(quarantine, "{report}") {
                quarantined = Err(error);
                stop.cancel();
            }
        })
        .stop(stop.clone())
        .await;
    let quarantined = quarantined.and(quarantine.flush());

    let status = summarize(outcome, &tally);
    quarantined.context("cannot write the quarantine file")?;
    // Returning would wait for a read in progress, which on a named pipe may never end.
    std::process::exit(status)
}

fn parse_options() -> Result<Options> {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{USAGE}");
        std::process::exit(0);
    }
    let policy = match arguments.opt_value_from_str::<_, String>("--policy")?.as_deref() {
        None | Some("collect-all") => ErrorPolicy::CollectAll,
        Some("fail-fast") => ErrorPolicy::FailFast,
        Some("ignore") => ErrorPolicy::Ignore,
        Some(other) => bail!("there is no policy `{other}`\n{USAGE}"),
    };
    let batch = arguments.opt_value_from_str("--batch").context("bad --batch")?;
    let quarantine = arguments.opt_value_from_str("--quarantine")?;
    let [input] = &arguments.finish()[..] else { bail!(USAGE) };
    Ok(Options {
        input: input.into(),
        policy,
        quarantine,
        batch: batch.map_or(500, NonZeroUsize::get),
    })
}

async fn open(
    Options { input, quarantine, .. }: &Options,
) -> Result<Box<dyn AsyncBufRead + Unpin>> {
    if input.as_os_str() == "-" {
        return Ok(Box::new(chaski::io::stdin()));
    }
    let file = fs::File::open(input).await.with_context(|| format!("cannot open {input:?}"))?;
    if let Some(path) = quarantine
        && let Ok(path) = fs::canonicalize(path).await
    {
        let is_input = fs::canonicalize(input).await.is_ok_and(|input| input == path);
        ensure!(!is_input, "the quarantine file would overwrite the input");
    }
    Ok(Box::new(file))
}

/// A record, a report for the quarantine, or nothing for a blank line.
fn parse(
    line: Result<String, BadLine>,
    tally: &Tally,
) -> Option<Result<Record, serde_json::Value>> {
    tally.lines.update(|count| count + 1);
    let number = tally.lines.get();
    let (error, text) = match line {
        Ok(text) if text.trim().is_empty() => {
            tally.blank.update(|count| count + 1);
            return None;
        }
        Ok(json) => match serde_json::from_str::<serde::de::IgnoredAny>(&json) {
            Ok(_) => return Some(Ok(Record { line: number, json })),
            Err(error) => (error.to_string(), json),
        },
        Err(bad) => (bad.fault.to_string(), String::from_utf8_lossy(&bad.bytes).into_owned()),
    };
    Some(Err(serde_json::json!({ "line": number, "error": error, "text": text })))
}

fn deliver(batch: &[Record]) -> io::Result<()> {
    let records: Vec<&str> = batch.iter().map(|record| record.json.trim()).collect();
    io::stdout().write_all(format!("[{}]\n", records.join(",")).as_bytes())
}

async fn show_progress(tally: Rc<Tally>) {
    loop {
        time::sleep(Duration::from_secs(1)).await;
        eprintln!("{} lines so far", tally.lines.get());
    }
}

/// Says where every line went, and returns the exit status.
fn summarize(
    outcome: Consumption<Record, io::Error, serde_json::Value, io::Error>,
    tally: &Tally,
) -> i32 {
    let (progress, pending, status) = match outcome {
        Consumption::Completed(progress) => (progress, Vec::new(), 0),
        Consumption::Stopped { progress, failure, mut pending, attempted } => {
            if let Attempted::Retained(refused) = attempted {
                pending.splice(..0, refused);
            }
            let (reason, status) = match failure {
                ConsumptionFailure::Source(error) => (format!("cannot read: {error}"), 1),
                ConsumptionFailure::Item(report) => (format!("line {} is bad", report["line"]), 1),
                ConsumptionFailure::Callback(error) => (format!("cannot deliver: {error}"), 1),
                _ => ("interrupted".to_owned(), 130),
            };
            eprintln!("stopped: {reason}");
            (progress, pending, status)
        }
    };
    if let (Some(first), Some(last)) = (pending.first(), pending.last()) {
        eprintln!("the records of lines {} to {} were not delivered", first.line, last.line);
    }
    let (lines, blank, pending) = (tally.lines.get(), tally.blank.get(), pending.len());
    let (delivered, bad) = (progress.delivered, progress.item_failures);
    eprintln!("{lines} lines: {delivered} delivered, {pending} pending, {bad} bad, {blank} blank");
    status
}
