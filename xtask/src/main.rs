//! CI steps and benchmarks.

fn main() {}
