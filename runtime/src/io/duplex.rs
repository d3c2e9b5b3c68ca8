//! A connection in memory.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_io::{AsyncRead, AsyncWrite};

use crate::wait::{Lock, Operation, Shared, Turn, WaitQueue, Waiter, Wakes};

/// Two connected streams in memory, each direction holding up to `capacity` bytes.
///
/// It stands in for a socket in tests, and involves no operating system, so a seed replays it
/// exactly. A small capacity brings out mistakes with partial reads and writes.
///
/// ```
/// use futures::{AsyncReadExt, AsyncWriteExt};
///
/// # chaski::block_on(async {
/// let (mut client, mut server) = chaski::io::duplex(2);
/// chaski::task::spawn(async move { client.write_all(b"in pieces").await });
/// let mut request = String::new();
/// server.read_to_string(&mut request).await.unwrap();
/// assert_eq!(request, "in pieces");
/// # });
/// ```
///
/// # Panics
///
/// If `capacity` is zero.
#[track_caller]
pub fn duplex(capacity: usize) -> (Duplex, Duplex) {
    assert!(capacity > 0, "a duplex pipe's `capacity` must be positive");
    let [there, back] =
        [(); 2].map(|()| Shared::new(Lock::new(Pipe { capacity, ..Pipe::default() })));
    let (inbound, outbound) = (Shared::clone(&back), Shared::clone(&there));
    (
        Duplex { inbound, outbound, reader: Waiter::new(), writer: Waiter::new() },
        Duplex { inbound: there, outbound: back, reader: Waiter::new(), writer: Waiter::new() },
    )
}

/// One end of a [`duplex`] pipe. It is `Send`, and works under any executor.
///
/// Once it is closed or dropped, the other end reads what is left and then an end of stream. Once
/// it is dropped, the other end's writes fail with `BrokenPipe`.
///
/// # Cancel safety
///
/// A read or write that returned `Pending` has moved no bytes.
pub struct Duplex {
    inbound: Shared<Lock<Pipe>>,
    outbound: Shared<Lock<Pipe>>,
    reader: Waiter,
    writer: Waiter,
}

#[derive(Default)]
struct Pipe {
    bytes: VecDeque<u8>,
    capacity: usize,
    is_closed: bool,
    reading: WaitQueue,
    writing: WaitQueue,
}

impl Pipe {
    fn close(&mut self, wakes: &mut Wakes) {
        self.is_closed = true;
        self.reading.release_all(wakes);
        self.writing.release_all(wakes);
    }
}

struct Take<'a>(&'a mut [u8]);

impl Operation for Take<'_> {
    type State = Pipe;
    type Output = io::Result<usize>;

    const WAITS_FOR: &'static str = "bytes from a duplex pipe";

    fn queue(pipe: &mut Pipe) -> &mut WaitQueue {
        &mut pipe.reading
    }

    fn attempt(&mut self, pipe: &mut Pipe, _: Turn, wakes: &mut Wakes) -> Option<Self::Output> {
        if pipe.bytes.is_empty() && !pipe.is_closed {
            return None;
        }
        pipe.writing.release_all(wakes);
        Some(pipe.bytes.read(self.0))
    }
}

struct Put<'a>(&'a [u8]);

impl Operation for Put<'_> {
    type State = Pipe;
    type Output = io::Result<usize>;

    const WAITS_FOR: &'static str = "room in a duplex pipe";

    fn queue(pipe: &mut Pipe) -> &mut WaitQueue {
        &mut pipe.writing
    }

    fn attempt(&mut self, pipe: &mut Pipe, _: Turn, wakes: &mut Wakes) -> Option<Self::Output> {
        if pipe.is_closed {
            return Some(Err(io::ErrorKind::BrokenPipe.into()));
        }
        let count = self.0.len().min(pipe.capacity - pipe.bytes.len());
        (count > 0).then(|| {
            pipe.bytes.extend(&self.0[..count]);
            pipe.reading.release_all(wakes);
            Ok(count)
        })
    }
}

impl AsyncRead for Duplex {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut [u8],
    ) -> Poll<io::Result<usize>> {
        if buffer.is_empty() {
            return super::poll_nothing(cx);
        }
        let this = self.get_mut();
        this.reader.poll(&this.inbound, &mut Take(buffer), cx)
    }
}

impl AsyncWrite for Duplex {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        if bytes.is_empty() {
            return super::poll_nothing(cx);
        }
        let this = self.get_mut();
        this.writer.poll(&this.outbound, &mut Put(bytes), cx)
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        super::poll_nothing(cx)
    }

    fn poll_close(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.outbound.update(Pipe::close);
        super::poll_nothing(cx)
    }
}

impl Drop for Duplex {
    fn drop(&mut self) {
        self.reader.cancel(&self.inbound, &mut Take(&mut []));
        self.writer.cancel(&self.outbound, &mut Put(&[]));
        self.inbound.update(Pipe::close);
        self.outbound.update(Pipe::close);
    }
}

impl std::fmt::Debug for Duplex {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Duplex").finish_non_exhaustive()
    }
}
