//! Builds the bundled runtime with cargo.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::Value;

use super::cache::{Shelf, failed};
use super::{Error, output, rustc, tool};

/// The runtime's sources, as `build.rs` gathered them.
struct Bundle {
    digest: u64,
    files: &'static [(&'static str, &'static str)],
}

static BUNDLE: Bundle = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));

/// An empty library, whose dependencies are what programs link.
const PROJECT: [(&str, &str); 2] = [("Cargo.toml", include_str!("project.toml")), ("lib.rs", "")];

/// The crates that generated code names.
const LINKED: [&str; 2] = ["chaski", "serde_json"];

#[derive(Clone, Copy)]
pub struct Features {
    pub testing: bool,
    pub json: bool,
}

impl Features {
    fn list(self) -> String {
        let all = [("incan", true), ("testing", self.testing), ("json", self.json)];
        all.iter().filter(|(_, on)| *on).map(|(name, _)| *name).collect::<Vec<_>>().join(",")
    }
}

/// Differs between any two runtimes.
pub fn digest() -> (u64, &'static str) {
    (BUNDLE.digest, PROJECT[0].1)
}

/// Builds the runtime unless that is done, and gives the rustc arguments that link it.
pub fn prepare(root: &Path, shelf: &Shelf, features: Features) -> Result<Vec<String>, Error> {
    let version = rustc(root, |rustc| rustc.arg("-vV"))?;
    let project = shelf.entry((digest(), &version))?;
    let record = project.join(format!("{}.json", features.list()));
    if let Some(libraries) = recorded(&record) {
        return Ok(link_arguments(&libraries));
    }

    let _lock = lock(&project.join("lock"))?;
    if let Some(libraries) = recorded(&record) {
        return Ok(link_arguments(&libraries));
    }
    anstream::eprintln!("Building the chaski runtime. Later runs reuse this build.");
    unpack(&project)?;
    let host = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap_or_default();
    let libraries = build(&project, host, features)?;
    fs::write(&record, serde_json::json!(libraries).to_string()).map_err(failed(&record))?;
    Ok(link_arguments(&libraries))
}

/// A compiled crate's name and file.
type Library = (String, PathBuf);

/// The libraries of an earlier build. A record that is still being written does not parse.
fn recorded(record: &Path) -> Option<Vec<Library>> {
    let libraries: Vec<Library> = serde_json::from_slice(&fs::read(record).ok()?).ok()?;
    libraries.iter().all(|(_, file)| file.exists()).then_some(libraries)
}

fn lock(path: &Path) -> Result<File, Error> {
    let file = File::create(path).map_err(failed(path))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            anstream::eprintln!("Waiting for another chaski to build the runtime.");
            file.lock().map_err(failed(path))?;
        }
        other => other.map_err(Into::into).map_err(failed(path))?,
    }
    Ok(file)
}

/// Writes the sources that are not there yet: touching the others would make cargo rebuild them.
fn unpack(project: &Path) -> Result<(), Error> {
    for (name, text) in BUNDLE.files.iter().chain(&PROJECT) {
        let path = project.join(name);
        if !fs::read(&path).is_ok_and(|present| present == text.as_bytes()) {
            fs::create_dir_all(path.parent().unwrap_or(project))
                .and_then(|()| fs::write(&path, text))
                .map_err(failed(&path))?;
        }
    }
    Ok(())
}

fn build(project: &Path, host: &str, features: Features) -> Result<Vec<Library>, Error> {
    let mut cargo = tool("CARGO", "cargo", project);
    cargo
        .args(["build", "--profile=programs", "--message-format=json-render-diagnostics"])
        .args(["--target-dir=target", "--target", host, "--features", &features.list()])
        // This also replaces the user's flags, which the programs would not be compiled with.
        .env("CARGO_ENCODED_RUSTFLAGS", "--cap-lints=allow")
        .stderr(Stdio::inherit());
    let built = output(&mut cargo)?;
    if !built.status.success() {
        return Err(Error::Runtime);
    }
    let library = |message: Value| {
        let name = message["target"]["name"].as_str()?;
        let is_script = message["target"]["kind"][0] == "custom-build";
        let file = message["filenames"][0].as_str().filter(|_| !is_script)?;
        Some((name.to_owned(), file.into()))
    };
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter();
    Ok(messages.map_while(Result::ok).filter_map(library).collect())
}

fn link_arguments(libraries: &[Library]) -> Vec<String> {
    let folders: BTreeSet<_> = libraries.iter().filter_map(|(_, file)| file.parent()).collect();
    let search = folders.into_iter().map(|folder| format!("-Ldependency={}", folder.display()));
    let linked = libraries.iter().filter(|(name, _)| LINKED.contains(&name.as_str()));
    search.chain(linked.map(|(name, file)| format!("--extern={name}={}", file.display()))).collect()
}
