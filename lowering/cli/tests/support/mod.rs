//! Runs the `chaski` binary. Every test shares one cache, and so one build of the runtime.

use std::path::{Path, PathBuf};
use std::process::Command;

/// A command that has finished.
#[derive(Debug)]
pub struct Finished {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// `chaski`, set to fail on any warning about the Rust that it generates.
pub fn chaski() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_chaski"));
    command.env("CHASKI_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("chaski-cache"));
    command.env("CHASKI_DENY_WARNINGS", "1").env("NO_COLOR", "1");
    command
}

pub fn finish(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished {
        status: output.status.code(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// The programs in one folder of `testdata/`.
pub fn fixtures(kind: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata").join(kind);
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut programs: Vec<_> =
        paths.filter(|path| path.extension() == Some("incn".as_ref())).collect();
    programs.sort();
    programs
}
