//! Sockets and signals on Windows. `unix.rs` says what each item is for.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::c_int;
use std::io;
use std::mem::ManuallyDrop;
use std::net::{Ipv4Addr, UdpSocket};
pub(crate) use std::os::windows::io::AsSocket;
use std::os::windows::io::{AsRawSocket, FromRawSocket};

use mio::{Interest, Registry, Token};

pub(crate) const SHORT_READS_DRAIN: bool = false;

/// mio watches only its own socket types here, all in the same way, so one stands in for any.
pub(crate) struct Handle(RefCell<ManuallyDrop<mio::net::TcpStream>>);

impl Handle {
    pub(crate) fn of(socket: &impl AsSocket) -> Self {
        let raw = socket.as_socket().as_raw_socket();
        // SAFETY: the socket is open and outlives the handle, which never closes it.
        Self(RefCell::new(ManuallyDrop::new(unsafe { mio::net::TcpStream::from_raw_socket(raw) })))
    }

    pub(crate) fn register(&self, registry: &Registry, token: Token) -> io::Result<()> {
        let interests = Interest::READABLE | Interest::WRITABLE;
        registry.register(&mut **self.0.borrow_mut(), token, interests)
    }

    pub(crate) fn deregister(&self, registry: &Registry) -> io::Result<()> {
        registry.deregister(&mut **self.0.borrow_mut())
    }

    /// mio asks for the next event only when it sees a call that would block.
    pub(crate) fn attempt<T>(&self, call: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        self.0.borrow().try_io(call)
    }
}

pub(crate) fn set_nonblocking(socket: &impl AsSocket) -> io::Result<()> {
    socket2::SockRef::from(socket).set_nonblocking(true)
}

/// `SO_REUSEADDR` is not needed here, and would let another program take over the port.
pub(crate) fn prepare_listener(_: &socket2::Socket, shared: bool) -> io::Result<()> {
    if shared {
        return Err(io::Error::new(io::ErrorKind::Unsupported, "Windows has no SO_REUSEPORT"));
    }
    Ok(())
}

pub(crate) fn is_shortage(error: &io::Error) -> bool {
    const WSAEMFILE: i32 = 10024;
    const WSAENOBUFS: i32 = 10055;
    matches!(error.raw_os_error(), Some(WSAEMFILE | WSAENOBUFS))
}

pub(crate) fn is_lost_connection(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::ConnectionAborted | io::ErrorKind::ConnectionReset)
}

pub(crate) type Doorbell = UdpSocket;

pub(crate) fn doorbell() -> io::Result<(Doorbell, Doorbell)> {
    let bell = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    bell.connect(bell.local_addr()?)?;
    let button = bell.try_clone()?;
    Ok((bell, button))
}

pub(crate) fn ring_on(signal: c_int, button: Doorbell) -> io::Result<signal_hook::SigId> {
    // SAFETY: Windows runs the handler on an ordinary thread, and it neither locks nor panics.
    unsafe { signal_hook::low_level::register(signal, move || _ = button.send(&[0])) }
}

/// The C runtime cannot be asked without changing the action.
pub(crate) fn has_default_action(_: c_int) -> bool {
    true
}
