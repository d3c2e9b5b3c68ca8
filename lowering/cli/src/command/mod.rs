//! The `chaski` command.

mod program;
mod test;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use crate::diagnostic::Diagnostic;
use crate::source::SourceMap;
use crate::{explain, report, toolchain};

/// Past this many, the diagnostics for people are only counted.
const SHOWN_DIAGNOSTICS: usize = 100;

/// Runs, tests and checks Incan programs on the chaski runtime.
#[derive(Debug, Parser)]
#[command(name = "chaski", version)]
pub enum Command {
    /// Compile a program and run its `main`
    Run {
        /// An .incn file
        file: PathBuf,
    },
    /// Write a standalone, optimized binary
    Build {
        /// An .incn file
        file: PathBuf,
        /// Where the binary goes [default: the file's name without .incn]
        #[arg(short, long, value_name = "PATH")]
        output: Option<PathBuf>,
    },
    /// Run every `test_*` function of a file or folder
    Test(test::Options),
    /// Report a program's errors without compiling it
    Check {
        /// An .incn file
        file: PathBuf,
        /// How to print the errors
        #[arg(long, value_enum, default_value_t = Format::Human)]
        format: Format,
    },
    /// Print the Rust that a program becomes
    Lower {
        /// An .incn file
        file: PathBuf,
    },
    /// Describe each async loop, consumer and scope as JSON
    Inspect {
        /// An .incn file
        file: PathBuf,
    },
    /// Respell async loop and scope headers, and protocol declarations, in place
    Fmt {
        /// The .incn files
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// Change nothing, and fail if anything would change
        #[arg(long)]
        check: bool,
    },
    /// Show the rule behind a diagnostic, with a wrong example and its fix
    Explain {
        /// A code, such as missing-fallible-marker
        code: String,
    },
}

/// How diagnostics are printed.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Format {
    /// Source snippets, on stderr
    Human,
    /// One object a line, on stdout
    Json,
}

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
enum Failure {
    /// The reason has been printed.
    #[error("refused")]
    Refused,
    #[error("cannot {action} {}: {source}", path.display())]
    File { action: &'static str, path: PathBuf, source: io::Error },
    #[error("cannot write to stdout: {0}")]
    Stdout(io::Error),
    #[error(transparent)]
    Toolchain(#[from] toolchain::Error),
}

type Outcome<T = ExitCode> = Result<T, Failure>;

impl Command {
    /// Does what was asked, and gives the process's exit status.
    pub fn execute(self) -> ExitCode {
        crate::with_deep_stack(|| self.dispatch()).unwrap_or_else(|failure| {
            match failure {
                Failure::Refused => {}
                Failure::Stdout(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
                failure => tell(format_args!("error: {failure}")),
            }
            ExitCode::FAILURE
        })
    }

    fn dispatch(self) -> Outcome {
        match self {
            Self::Run { file } => return program::run(&file),
            Self::Build { file, output } => program::build(&file, output)?,
            Self::Test(options) => return test::run(&options),
            Self::Check { file, format } => program::check(&file, format)?,
            Self::Lower { file } => program::lower(&file)?,
            Self::Inspect { file } => program::inspect(&file)?,
            Self::Fmt { files, check } => return program::format(&files, check),
            Self::Explain { code } => match explain::page(&code) {
                Ok(page) => print(page)?,
                Err(unknown) => {
                    tell(format_args!("error: {unknown}"));
                    return Ok(ExitCode::from(2));
                }
            },
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Prints the diagnostics that refuse a program.
fn refuse(sources: &SourceMap, mut diagnostics: Vec<Diagnostic>, format: Format) -> Failure {
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span.file, diagnostic.span.start));
    if let Format::Json = format {
        let printed = diagnostics.iter().try_for_each(|each| print(report::json(sources, each)));
        return printed.err().unwrap_or(Failure::Refused);
    }
    for diagnostic in diagnostics.iter().take(SHOWN_DIAGNOSTICS) {
        tell(format_args!("{}\n", report::human(sources, diagnostic)));
    }
    if diagnostics.len() > SHOWN_DIAGNOSTICS {
        let more = diagnostics.len() - SHOWN_DIAGNOSTICS;
        tell(format_args!("... and {more} more, which `chaski check --format json` lists."));
    }
    if let Some(first) = diagnostics.first() {
        tell(format_args!("For the rule and an example, run `chaski explain {}`.", first.code));
    }
    Failure::Refused
}

fn cannot(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |source| Failure::File { action, path: path.to_owned(), source }
}

/// Writes a line to stdout.
fn print(line: impl Display) -> Outcome<()> {
    writeln!(io::stdout(), "{line}").map_err(Failure::Stdout)
}

/// Writes a line to stderr, in colour if that is a terminal.
fn tell(line: impl Display) {
    _ = writeln!(anstream::stderr(), "{line}");
}
