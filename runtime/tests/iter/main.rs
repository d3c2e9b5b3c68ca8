//! Iteration, consumers, joins, races, context managers and validation scopes.

mod adapters;
mod batches;
mod collect;
mod concurrent;
mod concurrent_stops;
mod fairness;
mod fixtures;
mod join;
mod loop_exits;
mod memory;
mod model;
mod policies;
mod race;
mod scope;
mod sources;
mod stops;
#[path = "../support/mod.rs"]
mod support;
mod sync_sources;
mod validation;

#[test]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/iter/misuse/*.rs");
}
