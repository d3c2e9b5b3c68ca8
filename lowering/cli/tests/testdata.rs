//! One test for each program in `testdata/`, whose README says what each folder promises.

mod support;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use serde_json::Value;
use support::{Finished, chaski, finish, fixtures};

type Check = fn(&Path, &str);

const KINDS: [(&str, Check); 4] =
    [("run", run), ("test", test), ("fail", fail), ("reject", reject)];

fn main() -> ExitCode {
    let trials = KINDS.into_iter().flat_map(|(kind, check)| {
        fixtures(kind).into_iter().map(move |path| {
            Trial::test(format!("{kind}/{}", path.file_stem().unwrap().display()), move || {
                check(&path, &fs::read_to_string(&path).unwrap());
                Ok(())
            })
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn call(arguments: &[&str], path: &Path, status: i32) -> String {
    let Finished { status: actual, stdout, stderr } = finish(chaski().args(arguments).arg(path));
    assert_eq!(actual, Some(status), "\n{stdout}{stderr}");
    stdout
}

/// What follows `mark` on each line that has it, with the line's number.
fn marks<'a>(text: &'a str, mark: &'a str) -> impl Iterator<Item = (&'a str, u64)> {
    text.lines().zip(1..).filter_map(move |(line, at)| Some((line.split_once(mark)?.1.trim(), at)))
}

fn run(path: &Path, _: &str) {
    let stdout = call(&["run"], path, 0);
    let expected = fs::read_to_string(path.with_extension("stdout")).unwrap();
    let expected: Vec<_> = expected.lines().collect();
    let masked = |(at, line)| if expected.get(at) == Some(&"...") { "..." } else { line };
    assert_eq!(stdout.lines().enumerate().map(masked).collect::<Vec<_>>(), expected);
}

fn test(path: &Path, text: &str) {
    let (count, _) = marks(text, "# tests:").next().expect("a `# tests: N` line");
    let stdout = call(&["test"], path, 0);
    assert_eq!(stdout.lines().last(), Some(&*format!("{count} passed, 0 failed")));
}

fn fail(path: &Path, text: &str) {
    let stdout = call(&["test"], path, 1);
    assert!(stdout.lines().any(|line| line.starts_with("FAIL ")), "no test failed:\n{stdout}");
    // A verdict holds the file's name, which would satisfy a mark by accident.
    let is_report = |line: &&str| !line.starts_with("FAIL ") && !line.starts_with("ok ");
    let report = stdout.lines().filter(is_report).collect::<Vec<_>>().join("\n");
    for (wanted, _) in marks(text, "# reports:") {
        assert!(report.contains(wanted), "`{wanted}` is missing from:\n{report}");
    }
}

fn reject(path: &Path, text: &str) {
    let stdout = call(&["check", "--format=json"], path, 1);
    let errors: Vec<Value> = stdout.lines().map(|line| line.parse().unwrap()).collect();
    let found = errors.iter().map(|e| (e["code"].as_str().unwrap(), e["line"].as_u64().unwrap()));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(marks(text, "# error:")), "\n{stdout}");
}
