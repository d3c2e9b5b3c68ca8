#![doc = include_str!("../README.md")]
#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]

extern crate alloc;

mod entries;
mod heap;
mod levels;
#[cfg(test)]
mod tests;
mod wheel;

pub use entries::{IntoIter, Key};
pub use wheel::TimerWheel;
