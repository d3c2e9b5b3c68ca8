//! What people wait for at a terminal: builds, and the `chaski` command.

use std::path::{Path, PathBuf};

use harness::{Case, Row, Stopwatch, Target, Unit};
use xshell::{Cmd, Shell, cmd};

pub fn rows() -> Vec<Row> {
    let build_time = vec![
        Case::new("chaski", |_| build(&CHASKI_HELLO)),
        Case::new("tokio", |_| build(&TOKIO_HELLO)),
    ];
    let size = vec![
        Case::new("chaski", |_| size(&CHASKI_HELLO)),
        Case::new("tokio", |_| size(&TOKIO_HELLO)),
    ];
    let command = |name, about, lines, limit, workload| {
        let row = Row::new(name, about, lines, vec![Case::new("chaski", workload)]);
        row.unit(Unit::Milliseconds).target(Target::AtMost(limit))
    };
    let (check, lower) = (|lines| front_end("check", lines), |lines| front_end("lower", lines));
    let rows = [
        Row::new("build/time", "clean release build of a hello, as Incan links it", 1, build_time)
            .unit(Unit::Milliseconds)
            .target(Target::TimesTokio(2.0)),
        Row::new("build/size", "size of that hello", 1, size)
            .unit(Unit::Bytes)
            .target(Target::TimesTokio(1.0)),
        command("command/check", "chaski check, 10,000 lines", 10_000, 100.0, check as fn(_) -> _),
        command("command/check-large", "chaski check, 100,000 lines", 100_000, 1000.0, check),
        command("command/lower", "chaski lower, 10,000 lines", 10_000, 100.0, lower),
        command("command/lower-large", "chaski lower, 100,000 lines", 100_000, 1000.0, lower),
        command("command/run-edited", "chaski run after an edit", 50, 1500.0, run::<true>),
        command("command/run", "chaski run, nothing changed", 50, 100.0, run::<false>),
    ];
    rows.into_iter().map(Row::slow).collect()
}

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../.."))
}

/// A shell in a folder of its own under the benchmarks' target folder.
fn scratch(name: &str) -> Shell {
    let shell = Shell::new().unwrap();
    let folder = repository().join("xtask/bench/target/scratch").join(name);
    shell.change_dir(shell.create_dir(folder).unwrap());
    shell
}

fn milliseconds(command: Cmd<'_>) -> f64 {
    let stopwatch = Stopwatch::start();
    command.read().unwrap();
    stopwatch.per(1) / 1e6
}

struct Hello {
    runtime: &'static str,
    dependency: &'static str,
    main: &'static str,
}

const CHASKI_HELLO: Hello = Hello {
    runtime: "chaski",
    dependency: r#"path = "../../../../../runtime", default-features = false, features = ["incan"]"#,
    main: "chaski::block_on(async { chaski::time::sleep(PAUSE).await; println!(\"hello\") })",
};

const TOKIO_HELLO: Hello = Hello {
    runtime: "tokio",
    dependency: r#"version = "1", features = ["rt-multi-thread", "macros", "time", "sync", "net"]"#,
    main: "tokio::runtime::Runtime::new().unwrap()
        .block_on(async { tokio::time::sleep(PAUSE).await; println!(\"hello\") })",
};

fn project(Hello { runtime, dependency, main }: &Hello) -> Shell {
    let shell = scratch(runtime);
    let manifest = format!(
        "[package]\nname = \"hello\"\nedition = \"2024\"\n[workspace]\n\
         [dependencies]\n{runtime} = {{ {dependency} }}\n"
    );
    let pause = "const PAUSE: std::time::Duration = std::time::Duration::from_millis(1);";
    shell.write_file("Cargo.toml", manifest).unwrap();
    shell.write_file("src/main.rs", format!("{pause}\nfn main() {{ {main} }}\n")).unwrap();
    // The same versions as in every other row.
    shell.copy_file(repository().join("xtask/bench/Cargo.lock"), ".").unwrap();
    shell.set_var("CARGO_TARGET_DIR", "target");
    cmd!(shell, "cargo fetch").read().unwrap();
    shell
}

fn build(hello: &Hello) -> f64 {
    let shell = project(hello);
    shell.remove_path("target").unwrap();
    milliseconds(cmd!(shell, "cargo build --release"))
}

fn size(hello: &Hello) -> f64 {
    let shell = project(hello);
    assert_eq!(cmd!(shell, "cargo run --release").read().unwrap(), "hello");
    let binary = format!("target/release/hello{}", std::env::consts::EXE_SUFFIX);
    shell.read_binary_file(binary).unwrap().len() as f64
}

/// Builds the `chaski` command, and returns a shell for it and its path.
pub(super) fn command() -> (Shell, PathBuf) {
    let shell = scratch("command");
    let manifest = repository().join("lowering/cli/Cargo.toml");
    cmd!(shell, "cargo build --release --manifest-path {manifest} --target-dir .").read().unwrap();
    shell.set_var("CHASKI_CACHE_DIR", shell.current_dir().join("cache"));
    let binary = shell.current_dir().join("release/chaski");
    (shell, binary)
}

/// An Incan program of about `lines` lines that prints `answer`.
fn program(lines: u64, answer: u64) -> String {
    const PART: &str = include_str!("part.incn");
    let parts =
        (0..lines / PART.lines().count() as u64).map(|n| PART.replace("_0", &format!("_{n}")));
    let main = format!("async def main() -> None:\n    println({answer} + await total_0(0))\n");
    let imports = "from std.async.iter import AsyncIterator\nfrom std.async.time import sleep\n";
    format!("{imports}\n{}{main}", parts.collect::<String>())
}

fn front_end(verb: &str, lines: u64) -> f64 {
    let (shell, chaski) = command();
    shell.write_file("large.incn", program(lines, 0)).unwrap();
    let once = |_| milliseconds(cmd!(shell, "{chaski} {verb} large.incn"));
    (0..5).map(once).fold(f64::INFINITY, f64::min)
}

fn run<const EDITED: bool>(lines: u64) -> f64 {
    let (shell, chaski) = command();
    let once = |turn| {
        // Unlike any program that an earlier run left in the cache.
        let answer = u64::from(std::process::id()) * 10 + if EDITED { turn } else { 0 };
        shell.write_file("small.incn", program(lines, answer)).unwrap();
        let stopwatch = Stopwatch::start();
        assert_eq!(cmd!(shell, "{chaski} run small.incn").read().unwrap(), answer.to_string());
        stopwatch.per(1) / 1e6
    };
    (0..5).map(once).fold(f64::INFINITY, f64::min)
}
