//! The test harness, the bugs that it must catch, and the runtime under it.

#[path = "../support/mod.rs"]
mod support;

mod attributes;
mod clock;
mod gallery;
mod reports;
mod runtime;
mod search;
#[cfg(feature = "net")]
mod sockets;
mod sweep;
mod trace;

use std::time::Duration;

use chaski::testing::{Failure, FailureKind, Summary};

const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

#[track_caller]
fn fails(outcome: Result<Summary, Failure>, kind: FailureKind) -> Failure {
    let failure = outcome.expect_err("the test should fail");
    assert_eq!(failure.kind(), kind, "{failure}");
    failure
}

/// `text` with each place in the test file `file` replaced by the `// <tag>` on its line, or by
/// `<?>`. So an expected report says which lines it names, and survives edits around them.
fn tagged(text: &str, file: &str, source: &str) -> String {
    let mut pieces = text.split(file);
    let mut tagged = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let mut fields = piece.splitn(3, ':').skip(1);
        let line: usize = fields.next().unwrap().parse().unwrap();
        let comment = source.lines().nth(line - 1).unwrap().rsplit_once("// ");
        tagged += comment.map_or("<?>", |(_, tag)| tag);
        tagged += fields.next().unwrap().trim_start_matches(|c: char| c.is_ascii_digit());
    }
    tagged
}

/// Runs one ignored test of this binary in another process. Returns its success and its output.
fn in_another_process(test: &str, variables: &[(&str, &str)]) -> (bool, String) {
    let output = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", test, "--ignored", "--show-output"])
        .envs(variables.iter().copied())
        .env("RUST_BACKTRACE", "0")
        .env("RUST_TEST_THREADS", "2")
        .env_remove("RUST_TEST_NOCAPTURE")
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("running 1 test"), "{text}");
    (output.status.success(), text)
}
