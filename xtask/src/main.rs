//! The project's chores, each one `cargo xtask` command away.

mod ci;
mod layering;
mod memory;
mod package;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use xshell::{Shell, cmd};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

Commands:
  ci [STEP]...            Run every CI step, or those named
  bench [OPTION]...       Measure chaski beside its peers (see `cargo xtask bench --help`)
  valgrind [OPTION]...    Run the runtime's tests under valgrind, with these `cargo test` options
  soak [SECONDS [SEED]]   Run a random load, and check that memory and descriptors stay flat
  package                 Package every crate, and use and install them outside the checkout";

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace");
    let at_root = || Shell::new().inspect(|shell| shell.change_dir(root));
    match arguments.split_first().map(|(command, rest)| (command.as_str(), rest)) {
        Some(("ci", steps)) => ci::run(&at_root()?, steps),
        Some(("valgrind", options)) => memory::valgrind(&at_root()?, options),
        Some(("soak", options)) => memory::soak(&at_root()?, options),
        Some(("package", _)) => package::check(&at_root()?),
        Some(("bench", options)) => {
            let shell = Shell::new()?;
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
