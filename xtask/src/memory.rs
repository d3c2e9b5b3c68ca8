//! The slow checks of the runtime's use of memory.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

const VALGRIND: &[&str] = &[
    "valgrind",
    "--quiet",
    "--error-exitcode=1",
    "--leak-check=full",
    // A thread that is still running at exit, as the pools' are, has blocks "possibly" lost.
    "--show-leak-kinds=definite,indirect",
    "--errors-for-leak-kinds=definite,indirect",
    // glibc's tidying at exit loses its resolver's state if a thread that used it is still running.
    "--run-libc-freeres=no",
    // The blocking pool has up to 512 threads, and some tests wait for a thread by spinning.
    "--max-threads=1000",
    "--fair-sched=yes",
];

/// Parts of the names of tests that leak on purpose, or that only run the compiler.
const SKIPPED: &[&str] = &[
    "forgotten_scope",
    "forgotten_run",
    "whatever_becomes_of_its_join",
    "when_the_main_thread_ends",
    "misuse_does_not_compile",
];

/// Runs the runtime's tests under valgrind. `options` go to `cargo test`.
pub fn valgrind(shell: &Shell, options: &[String]) -> Result<()> {
    let runner = format!("target.'cfg(all())'.runner = {VALGRIND:?}");
    let all = ["--tests".to_owned()];
    let options = if options.is_empty() { &all } else { options };
    let skips = SKIPPED.iter().flat_map(|name| ["--skip", name]);
    let tests =
        cmd!(shell, "cargo test -p chaski --no-fail-fast --config {runner} {options...} --");
    // Valgrind runs one thread at a time, so tests side by side would only eat each other's limits.
    Ok(tests.args(skips).env("RUST_TEST_THREADS", "1").env("RUST_BACKTRACE", "0").run()?)
}

/// Runs the soak test alone in its process, for `[SECONDS [SEED]]`.
pub fn soak(shell: &Shell, options: &[String]) -> Result<()> {
    for (variable, value) in ["CHASKI_SOAK_SECONDS", "CHASKI_SOAK_SEED"].iter().zip(options) {
        value.parse::<u64>().with_context(|| format!("`{value}` is not a whole number"))?;
        shell.set_var(variable, value);
    }
    Ok(cmd!(shell, "cargo test -p chaski --test core -- --ignored --nocapture soak::").run()?)
}
