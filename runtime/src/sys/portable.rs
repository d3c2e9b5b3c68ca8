//! Every other system: only what the standard library and mio offer.

use std::io;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use mio::{Registry, Token};

/// Nanoseconds since an arbitrary moment.
pub(crate) fn monotonic_nanos() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

/// True only if `moment` is still well ahead. There is no cheap clock to ask here.
pub(crate) fn is_surely_before(_moment: u64) -> bool {
    false
}

/// Ends the reactor's wait at a deadline, through the wait's own timeout, which mio rounds up.
pub(crate) struct Alarm;

impl Alarm {
    pub(crate) fn new(_: &Registry, _: Token) -> io::Result<Self> {
        Ok(Self)
    }

    /// Makes the next wait end by `deadline`, which is after `now`, and returns its timeout.
    pub(crate) fn set(&mut self, now: u64, deadline: u64) -> io::Result<Option<Duration>> {
        const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);
        Ok(Some(Duration::from_nanos(deadline - now).min(LONGEST_WAIT)))
    }
}

#[cfg(feature = "net")]
pub(crate) fn receive(socket: &mut impl io::Read, buffer: &mut [u8]) -> io::Result<usize> {
    socket.read(buffer)
}

#[cfg(feature = "net")]
pub(crate) fn send(socket: &mut impl io::Write, bytes: &[u8]) -> io::Result<usize> {
    socket.write(bytes)
}

/// There is no way to read only what is cached.
#[cfg(feature = "fs")]
pub(crate) fn read_cached(_: &std::fs::File, _: &mut [u8]) -> io::Result<usize> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Whether [`fence_all_threads`] may be called.
pub(crate) fn can_fence_all_threads() -> bool {
    false
}

pub(crate) fn fence_all_threads() {
    unreachable!("no lock is biased on this system");
}
