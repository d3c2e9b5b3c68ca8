//! What every kind of socket shares: a registered descriptor, and the future of one system call.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::{fmt, io};

use crate::reactor::{Direction, Registration};
use crate::sys::net::{self as sys, AsSocket, Handle};
use crate::wait::Waiter;

pub(crate) struct Socket<S> {
    // First, so that it is dropped while the descriptor is still open.
    pub(crate) registration: Registration,
    pub(crate) inner: S,
}

impl<S: AsSocket> Socket<S> {
    pub(crate) fn new(inner: S) -> io::Result<Self> {
        sys::set_nonblocking(&inner)?;
        Ok(Self { registration: Registration::new(Handle::of(&inner))?, inner })
    }
}

impl<S> Socket<S> {
    pub(super) fn into_inner(self) -> S {
        self.inner
    }

    #[inline]
    #[track_caller]
    pub(super) fn when_ready<T, F: FnMut() -> io::Result<T>>(
        &self,
        direction: Direction,
        attempt: F,
    ) -> WhenReady<'_, F> {
        WhenReady { registration: &self.registration, direction, waiter: Waiter::new(), attempt }
    }
}

/// The future of one system call, made when its socket is ready for it.
///
/// Any number of them can wait on one socket.
///
/// # Cancel safety
///
/// The call takes effect only in the poll that returns its result, so dropping the future sends
/// nothing and loses nothing.
#[must_use = "futures do nothing unless awaited"]
pub struct WhenReady<'a, F> {
    registration: &'a Registration,
    direction: Direction,
    waiter: Waiter,
    attempt: F,
}

impl<T, F: FnMut() -> io::Result<T>> Future for WhenReady<'_, F> {
    type Output = io::Result<T>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<T>> {
        let Self { registration, direction, waiter, attempt } = self.get_mut();
        registration.poll_io(*direction, waiter, cx, attempt)
    }
}

// The closure is never pinned.
impl<F> Unpin for WhenReady<'_, F> {}

impl<F> Drop for WhenReady<'_, F> {
    fn drop(&mut self) {
        self.registration.cancel(self.direction, &mut self.waiter);
    }
}

impl<F> fmt::Debug for WhenReady<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("WhenReady").field(&self.direction).finish()
    }
}

/// Gives `$ours`, whose [`Socket`] is at `$path`, what all wrappers of a `$std` socket have.
macro_rules! wraps_std_socket {
    ($ours:ident, $std:ty, $address:ty, $($path:tt).+) => {
        impl $ours {
            /// The address that this socket is bound to.
            pub fn local_addr(&self) -> std::io::Result<$address> {
                self.as_std().local_addr()
            }

            /// The standard library's socket, for its options. It must stay non-blocking.
            pub fn as_std(&self) -> &$std {
                &self.$($path).+.inner
            }

            /// Takes the socket out of the runtime, in the blocking mode that `std` expects.
            pub fn into_std(self) -> std::io::Result<$std> {
                let socket = self.$($path).+.into_inner();
                socket.set_nonblocking(false)?;
                Ok(socket)
            }
        }

        impl std::fmt::Debug for $ours {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.as_std().fmt(f)
            }
        }

        #[cfg(unix)]
        impl std::os::fd::AsFd for $ours {
            fn as_fd(&self) -> std::os::fd::BorrowedFd<'_> {
                self.as_std().as_fd()
            }
        }

        #[cfg(unix)]
        impl std::os::fd::AsRawFd for $ours {
            fn as_raw_fd(&self) -> std::os::fd::RawFd {
                self.as_std().as_raw_fd()
            }
        }

        #[cfg(windows)]
        impl std::os::windows::io::AsSocket for $ours {
            fn as_socket(&self) -> std::os::windows::io::BorrowedSocket<'_> {
                self.as_std().as_socket()
            }
        }
    };
}
pub(super) use wraps_std_socket;
