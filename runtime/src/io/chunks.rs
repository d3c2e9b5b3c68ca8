//! Reading on the blocking pool, in chunks large enough to pay for the trip.
//!
//! Chunks grow while reads fill them. At full size, the next one is read while this one is used.

use std::io::{self, ErrorKind};
use std::mem;
use std::ops::Range;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use crate::executor::budget;
use crate::task::{JoinHandle, spawn_blocking};

pub(crate) const FIRST_CHUNK: usize = 16 << 10;
pub(crate) const LARGEST_CHUNK: usize = 1 << 20;

/// Where chunks come from. Its methods run on the pool.
pub(crate) trait Origin: Clone + Send + 'static {
    fn read(&self, buffer: &mut [u8]) -> io::Result<usize>;

    /// Whether a read that nobody asked for is sure to end, and can be undone.
    fn allows_reading_ahead(&self) -> bool;
}

#[derive(Default)]
pub(crate) struct Chunks {
    buffer: Vec<u8>,
    unread: Range<usize>,
    /// How much to ask for next, or zero at the start.
    appetite: usize,
    job: Option<JoinHandle<Chunk>>,
    job_is_ahead: bool,
}

pub(crate) struct Chunk {
    buffer: Vec<u8>,
    length: io::Result<usize>,
    read_ahead: bool,
}

impl Chunks {
    /// Waits until [`unread`](Self::unread) has bytes, or is empty at the end of the stream.
    #[inline]
    pub(crate) fn poll_fill(
        &mut self,
        origin: &impl Origin,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<()>> {
        if self.unread.is_empty() {
            self.poll_next_chunk(origin, cx)
        } else {
            budget::poll_spend(cx).map(Ok)
        }
    }

    fn poll_next_chunk(
        &mut self,
        origin: &impl Origin,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<()>> {
        self.unread = 0..0;
        loop {
            if self.job.is_none() {
                let buffer = mem::take(&mut self.buffer);
                self.start(origin, buffer, false);
            }
            let Some(chunk) = ready!(poll_job(&mut self.job, cx))? else { continue };
            let used = mem::replace(&mut self.buffer, chunk.buffer);
            self.unread.end = chunk.length?;
            if self.unread.len() == self.appetite {
                self.appetite = (self.appetite * 4).min(LARGEST_CHUNK);
            }
            if chunk.read_ahead {
                self.start(origin, used, true);
            }
            // The file may have grown since a read ahead found its end.
            if !(self.unread.is_empty() && self.job_is_ahead) {
                return Poll::Ready(Ok(()));
            }
        }
    }

    /// Takes the next chunk from `read` if that has one without waiting, and says whether it did.
    pub(crate) fn fill_now(&mut self, read: impl FnOnce(&mut [u8]) -> Option<usize>) -> bool {
        // With no trip to pay for, a chunk that stays in the processor's cache is best.
        const SIZE: usize = 2 * FIRST_CHUNK;
        debug_assert!(self.is_spent());
        self.buffer.resize(self.buffer.len().max(SIZE), 0);
        read(&mut self.buffer[..SIZE]).map(|length| self.unread = 0..length).is_some()
    }

    fn start(&mut self, origin: &impl Origin, mut buffer: Vec<u8>, is_ahead: bool) {
        self.appetite = self.appetite.max(FIRST_CHUNK);
        let (origin, size) = (origin.clone(), self.appetite);
        self.job_is_ahead = is_ahead;
        self.job = Some(spawn_blocking(move || {
            buffer.resize(size, 0);
            let length = uninterrupted(|| origin.read(&mut buffer));
            let read_ahead = matches!(length, Ok(LARGEST_CHUNK)) && origin.allows_reading_ahead();
            Chunk { buffer, length, read_ahead }
        }));
    }

    #[inline]
    pub(crate) fn unread(&self) -> &[u8] {
        &self.buffer[self.unread.clone()]
    }

    #[inline]
    pub(crate) fn consume(&mut self, count: usize) {
        self.unread.start += count.min(self.unread.len());
    }

    /// Whether it neither holds nor awaits any bytes.
    #[inline]
    pub(crate) fn is_spent(&self) -> bool {
        self.unread.is_empty() && self.job.is_none()
    }

    /// Ends any read in progress, and says how far the origin has got beyond the reader.
    ///
    /// What that read brought joins the unread bytes.
    pub(crate) fn poll_lead(&mut self, cx: &mut Context<'_>) -> Poll<usize> {
        self.job.iter().for_each(JoinHandle::abort);
        // A read that was withdrawn or failed has moved nothing.
        if let Ok(Some(Chunk { buffer, length: Ok(length), .. })) =
            ready!(poll_job(&mut self.job, cx))
        {
            self.buffer.truncate(self.unread.end);
            self.buffer.extend_from_slice(&buffer[..length]);
            self.unread.end += length;
        }
        Poll::Ready(self.unread.len())
    }

    /// Forgets the unread bytes, once the origin has been moved back over them.
    pub(crate) fn restart(&mut self) {
        (self.unread, self.appetite) = (0..0, 0);
    }

    pub(crate) fn take_job(&mut self) -> Option<JoinHandle<Chunk>> {
        self.job.take()
    }
}

/// Waits for the job in `slot`, if there is one, and empties the slot.
pub(crate) fn poll_job<T>(
    slot: &mut Option<JoinHandle<T>>,
    cx: &mut Context<'_>,
) -> Poll<io::Result<Option<T>>> {
    let Some(job) = slot else { return Poll::Ready(Ok(None)) };
    let joined = ready!(Pin::new(job).poll(cx));
    *slot = None;
    Poll::Ready(joined.map(Some).map_err(|error| {
        io::Error::other(format!("the blocking pool did not carry out the operation: {error}"))
    }))
}

/// Repeats a system call that a signal has cut short, which futures-io must never report.
pub(crate) fn uninterrupted<T>(mut call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match call() {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

/// `AsyncRead::poll_read` for a reader that is buffered anyway.
#[inline]
pub(crate) fn poll_copy_out(
    mut reader: Pin<&mut impl futures_io::AsyncBufRead>,
    cx: &mut Context<'_>,
    buffer: &mut [u8],
) -> Poll<io::Result<usize>> {
    if buffer.is_empty() {
        return super::poll_nothing(cx);
    }
    let count = io::Read::read(&mut ready!(reader.as_mut().poll_fill_buf(cx))?, buffer)?;
    reader.consume(count);
    Poll::Ready(Ok(count))
}
