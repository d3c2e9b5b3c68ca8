//! A benchmark binary: building it, and running one case in it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use harness::{END_MARK, Row, START_MARK};
use xshell::{Cmd, Shell, cmd};

pub struct Suite {
    shell: Shell,
    binary: PathBuf,
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the driver is in the workspace")
}

impl Suite {
    /// Builds one package by itself, so that Cargo does not lend it another's features.
    pub fn build(package: &str, chaski_only: bool) -> Result<Self> {
        let shell = Shell::new()?;
        shell.change_dir(workspace().join(package));
        let target = workspace().join("target").join(package);
        let features = chaski_only.then_some("--features=chaski-only");
        cmd!(shell, "cargo build --release --target-dir {target} {features...}").quiet().run()?;
        Ok(Self { shell, binary: target.join("release").join(package) })
    }

    pub fn rows(&self) -> Result<Vec<Row>> {
        Ok(serde_json::from_str(&read(self.shell.cmd(&self.binary))?)?)
    }

    /// The cost of one operation, in the row's unit.
    pub fn time(&self, row: &Row, contender: &str) -> Result<f64> {
        Ok(read(self.shell.cmd(&self.binary).args([&row.name, contender]))?.trim().parse()?)
    }

    /// The instructions that one operation takes, outside the kernel.
    pub fn count(&self, row: &Row, contender: &str) -> Result<f64> {
        let Self { shell, binary } = self;
        let folder = shell.create_dir(workspace().join("target/callgrind"))?;
        let profile = folder.join(format!("{}.{contender}", row.name.replace('/', ".")));
        // Callgrind numbers the dump that it makes at the mark.
        let dump = profile.with_added_extension("1");
        shell.remove_path(&dump)?;
        let callgrind = cmd!(shell, "valgrind --quiet --tool=callgrind --fair-sched=try")
            .arg(format!("--callgrind-out-file={}", profile.display()))
            .args([format!("--zero-before={START_MARK}"), format!("--dump-before={END_MARK}")]);
        read(callgrind.arg(binary).args([&row.name, contender, "once"]))?;
        let text = shell.read_file(&dump)?;
        shell.remove_path(dump)?;
        // Calls begun before the start mark are counted as none, and `callgrind_annotate` would
        // then charge their whole cost to the caller.
        shell.write_file(profile, text.replace("\ncalls=0 ", "\ncalls=1 "))?;
        let total = text.lines().find_map(|line| line.strip_prefix("totals: "));
        Ok(total.context("callgrind wrote no total")?.parse::<f64>()? / row.ops as f64)
    }
}

/// What a command prints, or if it fails, what it complained of.
fn read(command: Cmd<'_>) -> Result<String> {
    let output = command.quiet().ignore_status().output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}: {}", output.status, complaint.trim());
    Ok(String::from_utf8(output.stdout)?)
}
