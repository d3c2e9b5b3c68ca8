//! Shows that the crates work for someone who has no checkout.

use std::env::consts::EXE_SUFFIX;
use std::path::Path;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const CRATES: [&str; 5] =
    ["chaski", "chaski-cli", "chaski-lowering", "chaski-macros", "chaski-timer-wheel"];

const PROGRAM: &str = "\
from std.async.time import sleep

async def main() -> None:
    await sleep(0.001)
    println(6 * 7)
";

/// Packages every crate, and uses them from the packages and from a git URL of the last commit.
pub fn check(shell: &Shell) -> Result<()> {
    let root = shell.current_dir();
    let scratch = shell.create_temp_dir()?;
    // Cargo caches the packages that it verifies against by this path and their version, so under a
    // path that it had seen it would use those of an earlier run.
    let target = scratch.path().join(format!("target-{}", UNIX_EPOCH.elapsed()?.as_secs()));
    shell.set_var("CARGO_TARGET_DIR", &target);
    shell.set_var("CARGO_PROFILE_DEV_DEBUG", "false");
    cmd!(shell, "cargo package --workspace --exclude xtask --allow-dirty").run()?;

    let example = readme_example(&shell.read_file("README.md")?)?;
    shell.change_dir(scratch.path());
    shell.set_var("CHASKI_CACHE_DIR", scratch.path().join("cache"));
    shell.write_file("elsewhere/answer.incn", PROGRAM)?;

    // The patches stand in for a registry that has the packages.
    let mut patches = "[patch.crates-io]\n".to_owned();
    let unpacked = shell.create_dir("sources")?;
    for name in CRATES {
        let archive = target.join(format!("package/{name}-{VERSION}.crate"));
        cmd!(shell, "tar -xzf {archive} -C {unpacked}").run()?;
        let folder = unpacked.join(format!("{name}-{VERSION}"));
        for file in ["LICENSE", "README.md"] {
            ensure!(folder.join(file).is_file(), "the package of {name} has no {file}");
        }
        patches += &format!("{name} = {{ path = {folder:?} }}\n");
    }
    shell.write_file(".cargo/config.toml", patches)?;
    run_example(shell, "from-packages", &format!("{VERSION:?}"), &example)?;
    let command = unpacked.join(format!("chaski-cli-{VERSION}"));
    cmd!(shell, "cargo install --debug --root installed --path {command}").run()?;
    shell.remove_path(".cargo")?;
    run_installed(shell, &unpacked)?;

    cmd!(shell, "git clone --quiet {root} repository").run()?;
    let repository = shell.current_dir().join("repository");
    let url = format!("file://{}", repository.display());
    run_example(shell, "from-git", &format!("{{ git = {url:?} }}"), &example)?;
    cmd!(shell, "cargo install --debug --root installed --git {url} chaski-cli").run()?;
    run_installed(shell, &repository)
}

fn readme_example(readme: &str) -> Result<String> {
    let example = readme.split("```").find_map(|block| block.strip_prefix("rust"));
    Ok(example.context("the README has no Rust example")?.to_owned())
}

/// Runs `example` in a new project whose one dependency is chaski, from `source`.
fn run_example(shell: &Shell, name: &str, source: &str, example: &str) -> Result<()> {
    let _inside = shell.push_dir(shell.create_dir(name)?);
    let package = format!("[package]\nname = {name:?}\nedition = \"2024\"\n");
    shell.write_file("Cargo.toml", format!("{package}\n[dependencies]\nchaski = {source}\n"))?;
    shell.write_file("src/main.rs", example)?;
    Ok(cmd!(shell, "cargo run").run()?)
}

/// Deletes the `sources` of the installed command, has it run a program, and deletes it too.
fn run_installed(shell: &Shell, sources: &Path) -> Result<()> {
    shell.remove_path(sources)?;
    let chaski = shell.current_dir().join(format!("installed/bin/chaski{EXE_SUFFIX}"));
    let printed = {
        let _inside = shell.push_dir("elsewhere");
        cmd!(shell, "{chaski} run answer.incn").env_remove("CARGO_TARGET_DIR").read()?
    };
    ensure!(printed == "42", "the installed command printed {printed:?}");
    shell.remove_path("installed")?;
    Ok(shell.remove_path("cache")?)
}
