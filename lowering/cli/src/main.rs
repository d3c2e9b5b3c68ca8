//! The `chaski` binary.

use std::process::ExitCode;

use chaski_cli::command::Command;
use clap::Parser;

fn main() -> ExitCode {
    Command::parse().execute()
}
