//! Everything that differs between operating systems, each with a portable path.

#[cfg_attr(all(target_os = "linux", not(miri)), path = "linux.rs")]
#[cfg_attr(not(all(target_os = "linux", not(miri))), path = "portable.rs")]
mod os;

mod local;
#[cfg(feature = "net")]
#[cfg_attr(unix, path = "net/unix.rs")]
#[cfg_attr(windows, path = "net/windows.rs")]
pub(crate) mod net;
mod prefetch;
pub(crate) mod sync;

pub(crate) use local::LocalCell;
pub(crate) use prefetch::prefetch;

#[cfg(feature = "fs")]
pub(crate) use os::read_cached;
pub(crate) use os::{Alarm, is_surely_before, monotonic_nanos};
#[cfg(feature = "net")]
pub(crate) use os::{receive, send};
