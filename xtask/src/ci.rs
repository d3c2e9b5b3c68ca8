//! The steps that a change must pass.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::layering;

type Step = fn(&Shell) -> Result<()>;

const STEPS: &[(&str, Step)] = &[
    ("test", test),
    ("loom", loom),
    ("format", format),
    ("clippy", clippy),
    ("docs", docs),
    ("layering", layering::check),
    ("features", features),
    ("benchmarks", benchmarks),
];

/// Runs the steps named, or all of them. A failure does not hide the steps after it.
pub fn run(shell: &Shell, wanted: &[String]) -> Result<()> {
    let names: Vec<&str> = STEPS.iter().map(|(name, _)| *name).collect();
    for name in wanted {
        let known = names.contains(&name.as_str());
        ensure!(known, "there is no step `{name}`; the steps are {}", names.join(", "));
    }
    let mut failed = Vec::new();
    for (name, step) in STEPS {
        if !wanted.is_empty() && !wanted.iter().any(|wanted| wanted == name) {
            continue;
        }
        let start = Instant::now();
        match step(shell) {
            Ok(()) => eprintln!("== {name}: passed in {:.0?}", start.elapsed()),
            Err(error) => {
                eprintln!("== {name}: FAILED\n{error:#}");
                failed.push(*name);
            }
        }
    }
    ensure!(failed.is_empty(), "these steps failed: {}", failed.join(", "));
    Ok(())
}

fn test(shell: &Shell) -> Result<()> {
    Ok(cmd!(shell, "cargo test --workspace --all-features").run()?)
}

/// The runtime's cross-thread code holds under loom's interleavings.
fn loom(shell: &Shell) -> Result<()> {
    let models = cmd!(shell, "cargo test -p chaski --lib --target-dir target/loom models::");
    Ok(models.env("RUSTFLAGS", "--cfg chaski_loom").run()?)
}

fn format(shell: &Shell) -> Result<()> {
    cmd!(shell, "cargo fmt --all --check").run()?;
    Ok(cmd!(shell, "cargo fmt --all --check --manifest-path xtask/bench/Cargo.toml").run()?)
}

fn clippy(shell: &Shell) -> Result<()> {
    Ok(cmd!(shell, "cargo clippy --workspace --all-targets --all-features -- -D warnings").run()?)
}

fn docs(shell: &Shell) -> Result<()> {
    let doc = cmd!(shell, "cargo doc --workspace --all-features --no-deps");
    Ok(doc.env("RUSTDOCFLAGS", "-D warnings").run()?)
}

/// The runtime compiles without warnings with no feature, and with each feature alone.
fn features(shell: &Shell) -> Result<()> {
    let metadata = cmd!(shell, "cargo metadata --no-deps --format-version 1").read()?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let features = (metadata["packages"].as_array().into_iter().flatten())
        .find(|package| package["name"] == "chaski")
        .and_then(|package| package["features"].as_object())
        .context("`cargo metadata` does not list the runtime's features")?;
    for feature in [""].into_iter().chain(features.keys().map(String::as_str)) {
        cmd!(shell, "cargo clippy -p chaski --no-default-features --features={feature}")
            .args(["--", "-D", "warnings"])
            .run()?;
    }
    // Only a build of its own has the test attribute without `testing`.
    Ok(cmd!(shell, "cargo test -p chaski-macros --doc").run()?)
}

/// The benchmarks compile, and their reports are right. Nothing is timed.
fn benchmarks(shell: &Shell) -> Result<()> {
    let _inside = shell.push_dir("xtask/bench");
    cmd!(shell, "cargo test -p driver").run()?;
    cmd!(shell, "cargo clippy -p driver -p production -- -D warnings").run()?;
    // Its own configuration file applies only from inside its folder.
    let _inside = shell.push_dir("virtual-time");
    Ok(cmd!(shell, "cargo clippy -- -D warnings").run()?)
}
