#![doc = include_str!("../README.md")]
#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]

extern crate alloc;

mod crowd;
mod entries;
mod heap;
mod levels;
mod list;
#[cfg(test)]
mod tests;
mod wheel;

pub use entries::{IntoIter, Key};
pub use wheel::TimerWheel;

/// Where this crate was compiled from. The `chaski` command bundles these sources.
#[doc(hidden)]
pub const SOURCE_DIR: &str = env!("CARGO_MANIFEST_DIR");
