//! Descriptors and signals on Unix.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io;
pub(crate) use std::os::fd::AsFd as AsSocket;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixDatagram;

use mio::unix::SourceFd;
use mio::{Interest, Registry, Token};

/// Whether a TCP read that returns less than it could has taken all that there was, bar what an
/// event announces. Linux documents it in epoll(7), and announces urgent data.
pub(crate) const SHORT_READS_DRAIN: bool = cfg!(target_os = "linux");

#[cfg(target_os = "linux")]
const INTERESTS: Interest = Interest::READABLE.add(Interest::WRITABLE).add(Interest::PRIORITY);
#[cfg(not(target_os = "linux"))]
const INTERESTS: Interest = Interest::READABLE.add(Interest::WRITABLE);

/// Names a descriptor to mio. It must not outlive the descriptor.
pub(crate) struct Handle(RawFd);

impl Handle {
    pub(crate) fn of(socket: &impl AsSocket) -> Self {
        Self(socket.as_fd().as_raw_fd())
    }

    pub(crate) fn register(&self, registry: &Registry, token: Token) -> io::Result<()> {
        registry.register(&mut SourceFd(&self.0), token, INTERESTS)
    }

    pub(crate) fn deregister(&self, registry: &Registry) -> io::Result<()> {
        registry.deregister(&mut SourceFd(&self.0))
    }

    #[inline]
    pub(crate) fn attempt<T>(&self, call: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        call()
    }
}

pub(crate) fn set_nonblocking(socket: &impl AsSocket) -> io::Result<()> {
    let mut on: c_int = 1;
    // SAFETY: the descriptor is borrowed, and this request reads one `c_int`.
    let result = unsafe { libc::ioctl(socket.as_fd().as_raw_fd(), libc::FIONBIO, &mut on) };
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Lets a restarted server bind while its old connections linger and, if `shared`, lets several
/// listeners bind at once.
pub(crate) fn prepare_listener(socket: &socket2::Socket, shared: bool) -> io::Result<()> {
    socket.set_reuse_address(true)?;
    if shared { socket.set_reuse_port(true) } else { Ok(()) }
}

/// Whether the system is out of descriptors or buffers, which may pass.
pub(crate) fn is_shortage(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE | libc::ENOBUFS | libc::ENOMEM))
}

/// Whether an error from `accept` concerns only the connection that it was about to return.
pub(crate) fn is_lost_connection(error: &io::Error) -> bool {
    use libc::{ECONNABORTED, ECONNRESET, EHOSTDOWN, EHOSTUNREACH, ENETDOWN, ENETUNREACH, EPROTO};
    const LOST: [c_int; 7] =
        [ECONNABORTED, ECONNRESET, EHOSTDOWN, EHOSTUNREACH, ENETDOWN, ENETUNREACH, EPROTO];
    error.raw_os_error().is_some_and(|code| LOST.contains(&code))
}

/// A socket that a signal handler can send a byte to.
pub(crate) type Doorbell = UnixDatagram;

/// A doorbell, and the button that rings it.
pub(crate) fn doorbell() -> io::Result<(Doorbell, Doorbell)> {
    UnixDatagram::pair()
}

/// Has `signal` press `button`.
pub(crate) fn ring_on(signal: c_int, button: Doorbell) -> io::Result<signal_hook::SigId> {
    signal_hook::low_level::pipe::register(signal, button)
}

/// Whether `signal` is neither handled nor ignored.
pub(crate) fn has_default_action(signal: c_int) -> bool {
    // SAFETY: all zeroes are a valid `sigaction`, and with no new action the call only writes it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_DFL
    }
}
