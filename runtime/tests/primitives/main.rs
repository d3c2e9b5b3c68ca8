//! Locks, signals, watch and broadcast, tokens, intervals and task groups.

#[path = "../support/mod.rs"]
mod support;

mod barrier;
mod broadcast;
mod budget;
mod cancel;
mod group;
mod group_scope;
mod hazards;
mod heap_use;
mod interval;
mod lone_waits;
mod names;
mod notify;
mod rwlock;
mod semaphore;
mod stream;
mod stress;
mod subjects;
mod timeout_join;
mod watch;
