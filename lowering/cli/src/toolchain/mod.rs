//! From generated Rust to a binary.
//!
//! Cargo builds the runtime once, from sources that travel inside this binary. Each program is then
//! one call of rustc against those libraries, and is kept under the hash of what went into it.

mod cache;
mod runtime;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs, io};

use cache::Shelf;

/// How many binaries, and how many builds of the runtime, the cache keeps.
const KEPT_PROGRAMS: usize = 64;
const KEPT_RUNTIMES: usize = 2;

/// What a binary is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// To run now: quick to compile.
    Run,
    /// To run tests now: quick to compile, and with the virtual clock.
    Test,
    /// To keep: optimized.
    Release,
}

/// A program to compile.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Job<'a> {
    /// The whole crate.
    pub rust: &'a str,
    /// Whether it names `serde_json`.
    pub uses_json: bool,
    /// What the binary is for.
    pub purpose: Purpose,
}

/// Why there is no binary.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Cargo or rustc could not be started.
    #[error(
        "cannot run `{tool}`: {source}\n\
         help: chaski compiles programs with cargo and rustc; install them from https://rustup.rs"
    )]
    MissingTool {
        /// The program's name or path.
        tool: String,
        /// What the system said.
        source: io::Error,
    },
    /// The user has no home folder.
    #[error("there is no folder for compiled programs\nhelp: set CHASKI_CACHE_DIR")]
    NoCacheFolder,
    /// The cache could not be read or written.
    #[error("cannot use {}: {source}\nhelp: CHASKI_CACHE_DIR moves the cache", path.display())]
    Cache {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// Cargo failed, and has said why on stderr.
    #[error("cargo could not build the runtime")]
    Runtime,
    /// Rustc failed, with this output.
    #[error(
        "rustc failed:\n{0}\n\
         note: an error in the Rust that `chaski lower` prints is a bug in chaski"
    )]
    Rustc(String),
}

/// Compiles a program, unless the cache has it already, and gives the binary's place in the cache.
pub fn compile(job: Job<'_>) -> Result<PathBuf, Error> {
    let root = cache::root()?;
    let flags = rustc_flags(job.purpose);
    let programs = Shelf::new(root.join("programs"), KEPT_PROGRAMS);
    let entry = programs.entry((runtime::digest(), job, &flags))?;
    let name = format!("program{}", env::consts::EXE_SUFFIX);
    let binary = entry.join(&name);
    if binary.exists() {
        return Ok(binary);
    }

    let features = runtime::Features { testing: job.purpose == Purpose::Test, json: job.uses_json };
    let runtimes = Shelf::new(root.join("runtimes"), KEPT_RUNTIMES);
    let link = runtime::prepare(&root, &runtimes, features)?;

    // Another shell may be compiling the same program, so the binary appears whole or not at all.
    let scratch = tempfile::tempdir_in(&entry).map_err(cache::failed(&entry))?;
    let (source, built) = (scratch.path().join("program.rs"), scratch.path().join(&name));
    fs::write(&source, job.rust).map_err(cache::failed(&source))?;
    rustc(scratch.path(), |rustc| rustc.args(flags).args(link).args(["program.rs", "-o", &name]))?;
    fs::rename(built, &binary).map_err(cache::failed(&binary))?;

    programs.evict();
    runtimes.evict();
    Ok(binary)
}

fn rustc_flags(purpose: Purpose) -> Vec<&'static str> {
    let mut flags = vec!["--edition=2024", "-Coverflow-checks=on", "-Cdebug-assertions=off"];
    flags.extend(match purpose {
        Purpose::Run | Purpose::Test => ["-Copt-level=0", "-Ccodegen-units=4", "-Cstrip=debuginfo"],
        Purpose::Release => ["-Copt-level=3", "-Ccodegen-units=1", "-Cstrip=symbols"],
    });
    let is_strict = env::var_os("CHASKI_DENY_WARNINGS").is_some();
    flags.push(if is_strict { "-Dwarnings" } else { "--cap-lints=allow" });
    flags
}

/// Runs rustc in `dir`, and gives what it printed.
fn rustc(
    dir: &Path,
    arguments: impl FnOnce(&mut Command) -> &mut Command,
) -> Result<String, Error> {
    let Output { status, stdout, stderr } = output(arguments(&mut tool("RUSTC", "rustc", dir)))?;
    if status.success() {
        Ok(String::from_utf8_lossy(&stdout).into_owned())
    } else {
        Err(Error::Rustc(String::from_utf8_lossy(&stderr).trim_end().to_owned()))
    }
}

/// Tools run inside the cache, where no project's toolchain file or cargo settings reach them.
fn tool(variable: &str, default: &str, dir: &Path) -> Command {
    let mut command = Command::new(env::var_os(variable).unwrap_or(OsString::from(default)));
    command.current_dir(dir);
    command
}

fn output(command: &mut Command) -> Result<Output, Error> {
    let tool = command.get_program().display().to_string();
    command.output().map_err(|source| Error::MissingTool { tool, source })
}
