//! `#[chaski::main]` and `#[chaski::test]`, and the variables that steer a test from outside.

use std::cell::Cell;
use std::rc::Rc;

use chaski::task::{spawn, yield_now};
use chaski::testing::{Cut, VirtualClock, random};
use chaski::time::sleep;

use crate::support::ms;
use crate::{in_another_process, secs};

#[test]
fn main_runs_an_async_function_and_returns_its_value() {
    #[chaski::main]
    async fn main() -> Result<u8, String> {
        spawn(async { 7 }).await.map_err(|error| error.to_string())
    }
    assert_eq!(main(), Ok(7));
}

#[chaski::test]
async fn a_test_without_a_clock_runs_in_real_time() {
    let start = std::time::Instant::now();
    sleep(ms(20)).await;
    assert!(start.elapsed() >= ms(20));
}

#[chaski::test]
async fn a_test_with_a_clock_runs_on_virtual_time(clock: VirtualClock) -> Result<(), String> {
    sleep(secs(86_400)).await;
    (clock.elapsed() == secs(86_400)).then_some(()).ok_or_else(|| format!("{clock:?}"))
}

#[chaski::test]
#[should_panic(expected = "the test returned an error: \"refused\"")]
async fn an_err_fails_the_test() -> Result<(), &'static str> {
    Err("refused")
}

#[chaski::test(seeds = 5..9, forbid_leftovers)]
#[should_panic(expected = "CHASKI_SEED=5:fifo")]
async fn options_reach_the_harness(_: VirtualClock) {
    spawn(std::future::pending::<()>());
}

#[chaski::test]
#[should_panic(expected = "dropped at suspension 1")]
async fn a_second_parameter_makes_a_sweep(_: VirtualClock, cut: Cut) {
    assert!(cut.run(sleep(secs(1))).await.is_some());
}

#[chaski::test(seeds = 200)]
#[ignore = "it fails, and other tests run it to see how"]
async fn flaky(_: VirtualClock) {
    println!("drew {}", random().next_u64());
    let ready = Rc::new(Cell::new(false));
    let flag = Rc::clone(&ready);
    spawn(async move { flag.set(true) });
    yield_now().await;
    assert!(ready.get(), "not ready");
}

#[test]
fn the_line_that_a_failure_prints_replays_it_in_one_run() {
    let (passed, search) = in_another_process("attributes::flaky", &[]);
    assert!(!passed);
    assert_eq!(search.matches("not ready").count(), 1, "the search's panics are muted: {search}");
    let line = search.lines().find_map(|line| line.strip_prefix("To replay: CHASKI_SEED="));
    let (seed, command) = line.unwrap().split_once(' ').unwrap();
    assert_eq!(command, "cargo test -- --exact attributes::flaky");

    let (passed, replay) = in_another_process("attributes::flaky", &[("CHASKI_SEED", seed)]);
    assert!(!passed && replay.contains("the test ran ahead of task 1"), "{replay}");
    let draws: Vec<_> = replay.lines().filter(|line| line.starts_with("drew")).collect();
    assert_eq!(draws, [search.lines().rfind(|line| line.starts_with("drew")).unwrap()]);
}

#[test]
fn a_variable_gives_a_shard_its_range() {
    assert!(in_another_process("attributes::flaky", &[("CHASKI_SEEDS", "0..1")]).0);
    let (_, shard) = in_another_process("attributes::flaky", &[("CHASKI_SEEDS", "7000..7100")]);
    assert!(shard.contains("CHASKI_SEED=70"), "{shard}");
}

#[test]
fn a_variable_sets_a_limit() {
    let (_, output) = in_another_process("attributes::flaky", &[("CHASKI_SPIN_LIMIT", "2")]);
    assert!(output.contains("tasks ran 2 times in a row"), "{output}");
}

#[test]
fn a_variable_that_is_not_a_seed_fails_the_test_and_says_so() {
    let (passed, output) = in_another_process("attributes::flaky", &[("CHASKI_SEED", "x1")]);
    assert!(!passed && output.contains("CHASKI_SEED: `x1` is not a seed"), "{output}");
}
