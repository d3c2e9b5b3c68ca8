//! Runs, tests and checks Incan programs on the chaski runtime.

fn main() {}
