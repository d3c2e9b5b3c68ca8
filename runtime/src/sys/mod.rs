//! Everything that differs between operating systems, each with a portable path.

#[cfg_attr(all(target_os = "linux", not(miri)), path = "linux.rs")]
#[cfg_attr(not(all(target_os = "linux", not(miri))), path = "portable.rs")]
mod os;

pub(crate) mod sync;

pub(crate) use os::{Alarm, monotonic_nanos};
