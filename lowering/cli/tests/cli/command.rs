//! The command, as a user meets it.

use std::process::Command;
use std::thread;

use insta::assert_snapshot;
use serde_json::Value;

use crate::project::Project;
use crate::support::{finish, fixtures};

const HELLO: &str = "def main() -> None:\n    println(\"hello\")\n";

const TICKS: &str = "\
from std.async.iter import AsyncFallibleIterator

class Ticks with AsyncFallibleIterator[int, str]:
    left: int

    async def __anext__(mut self) -> Result[Option[int], str]:
        self.left -= 1
        return Ok(Some(self.left)) if self.left > 0 else Err(\"stopped\")

async def main() -> Result[None, str]:
    async for tick in Ticks(left=3)?:
        println(tick)
    return Ok(None)
";

#[test]
fn run_passes_on_the_programs_output_and_status() {
    let project = Project::new(&[("ticks.incn", TICKS)]);
    let ran = project.run("run ticks.incn");
    assert_eq!((ran.status, &*ran.stdout), (Some(1), "2\n1\n"), "{}", ran.stderr);
    assert!(ran.stderr.contains("stopped"));
}

#[test]
fn an_unchanged_program_needs_no_compiler_and_an_edited_one_does() {
    let project = Project::new(&[("a.incn", HELLO)]);
    assert_eq!(project.run("run a.incn").stdout, "hello\n");
    let without_rustc = || finish(project.command("run a.incn").env("RUSTC", "no-such-rustc"));
    assert_eq!(without_rustc().stdout, "hello\n");

    project.write("a.incn", HELLO.replace("hello", "never compiled"));
    let refused = without_rustc();
    assert_eq!(refused.status, Some(1));
    assert!(refused.stderr.starts_with("error: cannot run `no-such-rustc`"), "{}", refused.stderr);
}

#[test]
fn a_missing_cargo_is_named() {
    let project = Project::new(&[("a.incn", HELLO)]);
    let mut command = project.command("run a.incn");
    let refused = finish(command.env("CHASKI_CACHE_DIR", "cache").env("CARGO", "no-such-cargo"));
    assert_eq!(refused.status, Some(1));
    assert!(refused.stderr.contains("error: cannot run `no-such-cargo`"), "{}", refused.stderr);
    assert!(refused.stderr.contains("rustup.rs"));
}

#[test]
fn two_first_runs_share_one_build_of_the_runtime() {
    let project = Project::new(&[("a.incn", HELLO)]);
    let first_run = || finish(project.command("run a.incn").env("CHASKI_CACHE_DIR", "a cache"));
    let runs =
        thread::scope(|s| [s.spawn(first_run), s.spawn(first_run)].map(|t| t.join().unwrap()));
    assert!(runs.iter().all(|run| run.stdout == "hello\n"), "{runs:#?}");
    assert_eq!(runs.iter().filter(|run| run.stderr.contains("Building the")).count(), 1);
    assert_eq!(first_run().stderr, "");
}

#[test]
fn a_built_binary_stands_alone_and_checks_for_overflow() {
    let program = "\
def main() -> None:
    mut n = 2 ** 61
    loop:
        println(n)
        n *= 2
";
    let project = Project::new(&[("grow.incn", program)]);
    let built = project.run("build grow.incn -o bin/grow");
    assert_eq!(built.status, Some(0), "{}", built.stderr);
    let ran = finish(Command::new(project.path("bin/grow")).env_clear());
    assert_eq!((ran.status, ran.stdout.lines().count()), (Some(101), 2));
    assert!(ran.stderr.contains("overflow") && ran.stderr.contains("grow.incn:5"), "{ran:?}");
}

#[test]
fn build_never_overwrites_a_source_file() {
    let project = Project::new(&[("a.incn", HELLO), ("script", HELLO)]);
    assert_eq!(project.run("build a.incn -o a.incn").status, Some(1));
    assert_eq!(project.run("build script -o ./script").status, Some(1));
    assert_eq!([project.read("a.incn"), project.read("script")], [HELLO; 2]);
}

#[test]
fn testing_a_folder() {
    let sums = "\
def test_passes() -> None:
    println(\"not shown\")

def test_fails() -> None:
    println(\"shown\")
    assert 1 > 2, \"one is small\"
";
    let project = Project::new(&[
        ("suite/sums.incn", sums),
        ("suite/deep/more.incn", "from aid import two\n\ndef test_more():\n  assert two() == 2\n"),
        ("suite/deep/aid.incn", "pub def two() -> int:\n    return 2\n"),
        ("suite/.hidden/old.incn", "?"),
        ("mixed/broken.incn", "def test_it()\n    pass\n"),
        ("hello.incn", HELLO),
    ]);
    assert_snapshot!(project.transcript(&[
        "test suite",
        "test suite -k pass",
        "test suite -k nothing",
        "test hello.incn",
        "test mixed",
        "test suite --seeds 0",
        "test suite --trace run.png",
    ]));
}

#[test]
fn seeds_find_an_order_that_the_printed_line_replays() {
    let racy = "\
from std.async.channel import Sender, unbounded_channel
from std.async.task import spawn
from std.testing import VirtualClock

async def post(outbox: Sender[int], letter: int) -> None:
    await outbox.send(letter)

async def test_order(virtual_clock: VirtualClock) -> None:
    outbox, inbox = unbounded_channel[int]()
    spawn(post(outbox, 1))
    spawn(post(outbox, 2))
    assert await inbox.recv() == Some(1)
";
    let project = Project::new(&[("post.incn", racy)]);
    assert_eq!(project.run("test post.incn").status, Some(0));
    let found = project.run("test post.incn --seeds 100").stdout;
    assert!(found.contains("post.incn:12"), "{found}");

    let replay = found.lines().find_map(|line| line.trim().strip_prefix("replay: chaski "));
    let replayed = project.run(&format!("{} --trace run.svg", replay.unwrap()));
    assert!(replayed.stdout.contains("post.incn:12"), "{replayed:?}");
    assert!(project.read("run.svg").contains("<svg"));
}

#[test]
fn a_test_that_crashes_fails_alone() {
    let tests = "\
def descend(depth: int) -> int:
    return depth if depth < 0 else descend(depth + 1) + 1

def test_bottomless() -> None:
    descend(0)

def test_after() -> None:
    pass
";
    let tested = Project::new(&[("a.incn", tests)]).run("test a.incn");
    assert!(tested.stdout.contains("overflowed its stack"), "{tested:?}");
    assert!(tested.stdout.ends_with("1 passed, 1 failed\n"));
}

#[test]
fn refusals() {
    let project = Project::new(&[
        ("marker.incn", &TICKS.replace("?:", ":")),
        ("windows.incn", "\u{feff}def main() -> None:\r\n\tif \"é\" = 1:\r\n\t\tpass"),
        ("a.incn", "import b\nimport lost.module\n"),
        ("b.incn", "from a import f\n"),
        ("empty.incn", ""),
    ]);
    project.write("latin1.incn", b"# one\n# caf\xe9\n");
    assert_snapshot!(project.transcript(&[
        "run missing.incn",
        "run marker.incn",
        "check windows.incn",
        "check windows.incn --format json",
        "check latin1.incn",
        "lower a.incn",
        "run empty.incn",
    ]));
}

#[test]
fn explaining_a_code() {
    let lines = ["explain syntax", "explain loop-els"];
    assert_snapshot!(Project::new(&[]).transcript(&lines));
}

#[test]
fn inspect_describes_each_loop() {
    let inspected = Project::new(&[("ticks.incn", TICKS)]).run("inspect ticks.incn");
    let described: Value = inspected.stdout.parse().unwrap();
    assert_eq!(described.as_array().map(Vec::len), Some(1));
    assert_eq!(described[0]["line"], 11);
    assert!(inspected.stdout.contains("advancement"));
}

#[test]
fn fmt_respells_in_place_and_keeps_what_lower_prints() {
    let untidy = TICKS.replace("async for", "async  for").replace("?:", " ? :");
    let project = Project::new(&[("ticks.incn", &untidy)]);
    let lowered = project.run("lower ticks.incn").stdout;
    assert!(lowered.contains("fn main"));

    assert_eq!(project.run("fmt --check ticks.incn").status, Some(1));
    assert_eq!(project.read("ticks.incn"), untidy);
    assert_eq!(project.run("fmt ticks.incn").status, Some(0));
    assert_eq!(project.read("ticks.incn"), TICKS);
    assert_eq!(project.run("fmt --check ticks.incn").status, Some(0));
    assert_eq!(project.run("lower ticks.incn").stdout, lowered);
}

#[test]
fn the_way_a_file_was_saved_does_not_change_its_rust() {
    let orders = fixtures("run").into_iter().find(|path| path.ends_with("paginated_orders.incn"));
    let clean = std::fs::read_to_string(orders.unwrap()).unwrap();
    let lower = |text: &str| Project::new(&[("a.incn", text)]).run("lower a.incn").stdout;
    let saved = format!("\u{feff}{}", clean.trim_end().replace("    ", "\t").replace('\n', "\r\n"));
    assert!(lower(&clean).contains("fn main"));
    assert_eq!(lower(&saved), lower(&clean));
}
