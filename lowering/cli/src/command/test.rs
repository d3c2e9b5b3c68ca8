//! `chaski test`. Each test has a process of its own, so that no crash or leftover state reaches
//! the next, and what it prints is shown only if it fails.

use std::io::{self, Read};
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus, Stdio};

use walkdir::WalkDir;

use super::{Failure, Format, Outcome, cannot, print, program, tell};
use crate::codegen::Entry;
use crate::modules;
use crate::source::SourceMap;
use crate::toolchain::Purpose;

/// The most output that is kept of one test: its end, where the failure is.
const KEPT_OUTPUT: usize = 1 << 20;

/// Which tests to run, and how.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// An .incn file, or a folder to search
    path: PathBuf,
    /// Run only the tests with TEXT in their name
    #[arg(short = 'k', value_name = "TEXT")]
    filter: Option<String>,
    /// Run each test under N task orders, or under those of the seeds A..B
    #[arg(long, value_name = "N", value_parser = seeds, conflicts_with = "seed")]
    seeds: Option<String>,
    /// Replay the task order that a failure printed
    #[arg(long, value_name = "S")]
    seed: Option<String>,
    /// Draw the first test to fail, or else the last, as FILE.svg or Perfetto's FILE.json
    #[arg(long, value_name = "FILE", value_parser = trace)]
    trace: Option<PathBuf>,
}

fn seeds(text: &str) -> Result<String, &'static str> {
    let (first, end) = text.split_once("..").unwrap_or(("0", text));
    match (first.parse::<u64>(), end.parse::<u64>()) {
        (Ok(first), Ok(end)) if first < end => Ok(text.to_owned()),
        _ => Err("expected a positive count, or a range such as 1000..2000"),
    }
}

fn trace(text: &str) -> io::Result<PathBuf> {
    if !text.ends_with(".svg") && !text.ends_with(".json") {
        return Err(io::Error::other("expected a name that ends in .svg or .json"));
    }
    path::absolute(text)
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    refused_files: usize,
}

pub fn run(options: &Options) -> Outcome {
    let mut tally = Tally::default();
    for file in files(&options.path)? {
        match run_file(&file, options, &mut tally) {
            Err(Failure::Refused) => tally.refused_files += 1,
            other => other?,
        }
    }
    let Tally { passed, failed, refused_files } = tally;
    let refused = match refused_files {
        0 => String::new(),
        1 => ", 1 file refused".to_owned(),
        many => format!(", {many} files refused"),
    };
    print(format_args!("{passed} passed, {failed} failed{refused}"))?;
    if passed + failed + refused_files == 0 {
        let path = options.path.display();
        match &options.filter {
            Some(text) => tell(format_args!("error: no test in {path} has `{text}` in its name")),
            None => tell(format_args!("error: {path} has no function named `test_...`")),
        }
    }
    let is_success = passed > 0 && failed + refused_files == 0;
    Ok(if is_success { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn files(path: &Path) -> Outcome<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let is_hidden = |name: &[u8]| name.starts_with(b".");
    for entry in
        walk.filter_entry(|e| e.depth() == 0 || !is_hidden(e.file_name().as_encoded_bytes()))
    {
        let entry = entry.map_err(io::Error::other).map_err(cannot("search", path))?;
        if entry.file_type().is_file() && entry.path().extension().is_some_and(|e| e == "incn") {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

fn run_file(file: &Path, options: &Options, tally: &mut Tally) -> Outcome<()> {
    let is_wanted = |name: &str| {
        name.starts_with("test_") && name.contains(options.filter.as_deref().unwrap_or_default())
    };
    if file != options.path && !may_hold(file, is_wanted)? {
        return Ok(());
    }
    let generated = program::generate(program::load(file, Format::Human)?, Entry::Tests)?;
    let names: Vec<_> = generated.tests.iter().filter(|name| is_wanted(name)).collect();
    if names.is_empty() {
        return Ok(());
    }
    let binary = program::compile(&generated, Purpose::Test)?;
    let path = file.to_string_lossy();
    let shell_word = shlex::try_quote(&path).unwrap_or_default();
    for name in names {
        let mut test = Command::new(&binary);
        test.arg(name).arg(format!("chaski test {shell_word} -k {name}"));
        test.envs(options.seeds.as_ref().map(|seeds| ("CHASKI_SEEDS", seeds)));
        test.envs(options.seed.as_ref().map(|seed| ("CHASKI_SEED", seed)));
        let trace = options.trace.as_ref().filter(|_| tally.failed == 0);
        test.envs(trace.map(|trace| ("CHASKI_TRACE", trace)));

        let (status, output) = capture(test).map_err(cannot("run", &binary))?;
        let verdict = if status.success() { "ok  " } else { "FAIL" };
        print(format_args!("{verdict} {}::{name}", file.display()))?;
        if status.success() {
            tally.passed += 1;
            continue;
        }
        tally.failed += 1;
        output.lines().try_for_each(|line| print(format!("     {line}").trim_end()))?;
        if status.code() != Some(1) {
            print(format_args!("     the test's process ended with {status}"))?;
        }
    }
    Ok(())
}

/// Whether a file found in a folder has a wanted test. Other files are helpers, whose imports start
/// at some other file's folder, so they are not checked alone.
fn may_hold(file: &Path, is_wanted: impl Fn(&str) -> bool) -> Outcome<bool> {
    let read = modules::parse_file(file, &mut SourceMap::default());
    let (_, parsed) = read.map_err(cannot("read", file))?;
    Ok(parsed.ok().is_none_or(|module| program::function_names(&module).any(is_wanted)))
}

/// Runs a test, and gives its stdout and stderr in the order they were written.
fn capture(mut test: Command) -> io::Result<(ExitStatus, String)> {
    let (mut reader, writer) = io::pipe()?;
    let mut child = test.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // The command holds the pipe open.
    drop(test);
    let (mut output, mut omitted) = (Vec::new(), 0);
    while reader.by_ref().take(KEPT_OUTPUT as u64).read_to_end(&mut output)? > 0 {
        omitted += output.drain(..output.len().saturating_sub(KEPT_OUTPUT)).len();
    }
    let mut output = String::from_utf8_lossy(&output).into_owned();
    if omitted > 0 {
        output.insert_str(0, &format!("({omitted} earlier bytes are left out)\n"));
    }
    Ok((child.wait()?, output))
}
