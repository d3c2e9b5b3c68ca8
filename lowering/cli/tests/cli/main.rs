//! The front end and the `chaski` command, from the outside.

mod command;
mod explain;
mod format;
mod generator;
mod mutation;
mod ownership;
mod parser;
mod parser_errors;
mod parser_limits;
mod project;
#[path = "../support/mod.rs"]
mod support;

/// How much work a seeded test does: `CHASKI_FUZZ=N` multiplies it by N.
fn effort() -> u64 {
    std::env::var("CHASKI_FUZZ").map_or(1, |factor| factor.parse().expect("CHASKI_FUZZ is a count"))
}
