//! The project's chores, each one `cargo xtask` command away.

mod ci;
mod layering;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use xshell::{Shell, cmd};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

Commands:
  ci [STEP]...        Run every CI step, or those named
  bench [OPTION]...   Measure chaski beside its peers (see `cargo xtask bench --help`)";

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace");
    let shell = Shell::new()?;
    match arguments.split_first().map(|(command, rest)| (command.as_str(), rest)) {
        Some(("ci", steps)) => {
            shell.change_dir(root);
            ci::run(&shell, steps)
        }
        Some(("bench", options)) => {
            let manifest = root.join("xtask/bench/driver/Cargo.toml");
            let driver = cmd!(shell, "cargo run --quiet --manifest-path {manifest} --");
            Ok(driver.args(options).quiet().run()?)
        }
        None | Some(("help" | "--help" | "-h", _)) => {
            println!("{USAGE}");
            Ok(())
        }
        Some((unknown, _)) => bail!("there is no command `{unknown}`\n\n{USAGE}"),
    }
}
