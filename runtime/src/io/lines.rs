//! Lines of text as a source, in bounded memory.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::{fmt, mem};

use futures_io::AsyncBufRead;

use crate::executor::budget;
use crate::iter::AsyncFallibleIterator;

/// The most bytes that a line may have, unless [`Lines::max_length`] says otherwise: 1 MiB.
pub const DEFAULT_MAX_LINE: usize = 1 << 20;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The lines of `reader`, without their `\n` or `\r\n` and without a leading byte-order mark. The
/// last line needs no ending.
///
/// Files and standard input are buffered already. Wrap a socket in `futures::io::BufReader`.
///
/// ```
/// use chaski::iter::AsyncFallibleIterator;
///
/// # chaski::block_on(async {
/// let mut lines = chaski::io::lines(&b"one\r\n\ntwo"[..]);
/// let mut all = Vec::new();
/// while let Some(line) = lines.advance().await? {
///     all.push(line);
/// }
/// assert_eq!(all, ["one", "", "two"]);
/// # std::io::Result::Ok(()) }).unwrap();
/// ```
pub fn lines<R: AsyncBufRead + Unpin>(reader: R) -> Lines<R> {
    Lines { reader, line: Vec::new(), count: 0, max_length: DEFAULT_MAX_LINE, is_skipping: false }
}

/// The source that [`lines`] returns.
///
/// A line that is too long or not UTF-8 is an `InvalidData` error that holds a [`BadLine`]. A long
/// one is refused as soon as it passes the limit. Advancing again goes on with the next line.
///
/// # Cancel safety
///
/// A dropped advancement loses nothing: the part of a line that it had read is kept.
#[derive(Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct Lines<R> {
    reader: R,
    line: Vec<u8>,
    count: u64,
    max_length: usize,
    /// The rest of a line that was refused is still to come.
    is_skipping: bool,
}

impl<R> Lines<R> {
    /// Sets the most bytes that a line may have, not counting its ending.
    pub fn max_length(self, max_length: usize) -> Self {
        Self { max_length, ..self }
    }

    /// Makes a bad line an `Err` item, which a consumer's item policy can get past. Only a failure
    /// to read is then a failure of the source.
    pub fn recoverable(self) -> RecoverableLines<R> {
        RecoverableLines(self)
    }

    /// Gives the reader back. Part of a line that a dropped advancement had read is lost.
    pub fn into_inner(self) -> R {
        self.reader
    }
}

impl<R: AsyncBufRead + Unpin> Lines<R> {
    #[inline]
    fn poll_line(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<Option<Line>>> {
        loop {
            ready!(budget::poll_available(cx));
            let mut available = ready!(Pin::new(&mut self.reader).poll_fill_buf(cx))?;
            budget::spend();
            if available.is_empty() {
                self.is_skipping = false;
                return Poll::Ready(Ok((!self.text().is_empty()).then(|| self.finish())));
            }
            if self.is_skipping {
                let skipped = through_newline(available).len();
                self.is_skipping = available[skipped - 1] != b'\n';
                Pin::new(&mut self.reader).consume(skipped);
                continue;
            }
            let most = self.max_length.saturating_add(BYTE_ORDER_MARK.len() + b"\r\n".len());
            available = &available[..available.len().min(most.saturating_sub(self.line.len()))];
            available = through_newline(available);
            let taken = available.len();
            if self.line.is_empty() {
                self.line = available.to_vec();
            } else {
                self.line.extend_from_slice(available);
            }
            Pin::new(&mut self.reader).consume(taken);
            if self.line.ends_with(b"\n") {
                return Poll::Ready(Ok(Some(self.finish())));
            }
            if self.is_surely_too_long() {
                self.is_skipping = true;
                return Poll::Ready(Ok(Some(self.finish())));
            }
        }
    }

    /// What has been read of this line, after any byte-order mark.
    #[inline]
    fn text(&self) -> &[u8] {
        match self.count {
            0 => self.line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.line),
            _ => &self.line,
        }
    }

    /// Whether no bytes that follow could make the unfinished line fit.
    fn is_surely_too_long(&self) -> bool {
        let may_become_a_mark = self.count == 0 && BYTE_ORDER_MARK.starts_with(&self.line);
        let text = self.text();
        !may_become_a_mark && text.strip_suffix(b"\r").unwrap_or(text).len() > self.max_length
    }

    #[inline(always)]
    fn finish(&mut self) -> Line {
        let mark = self.line.len() - self.text().len();
        let mut bytes = mem::take(&mut self.line);
        if mark > 0 {
            bytes.drain(..mark);
        }
        if bytes.pop_if(|last| *last == b'\n').is_some() {
            bytes.pop_if(|last| *last == b'\r');
        }
        self.count += 1;
        let (number, limit) = (self.count, self.max_length);
        if bytes.len() > limit {
            bytes.truncate(limit);
            return Err(BadLine { number, fault: LineFault::TooLong(limit), bytes });
        }
        String::from_utf8(bytes).map_err(|error| BadLine {
            number,
            fault: LineFault::NotUtf8,
            bytes: error.into_bytes(),
        })
    }
}

/// `bytes` up to and including the first line feed, or all of them.
#[inline]
fn through_newline(bytes: &[u8]) -> &[u8] {
    memchr::memchr(b'\n', bytes).map_or(bytes, |newline| &bytes[..=newline])
}

type Line = Result<String, BadLine>;

impl<R: AsyncBufRead + Unpin> AsyncFallibleIterator for Lines<R> {
    type Item = String;
    type Error = io::Error;

    fn next(&mut self) -> impl Future<Output = io::Result<Option<String>>> {
        poll_fn(|cx| Poll::Ready(Ok(ready!(self.poll_line(cx))?.transpose()?)))
    }
}

/// The source that [`Lines::recoverable`] returns: one item for every line, good or bad.
///
/// # Cancel safety
///
/// A dropped advancement loses nothing.
#[derive(Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct RecoverableLines<R>(Lines<R>);

impl<R: AsyncBufRead + Unpin> AsyncFallibleIterator for RecoverableLines<R> {
    type Item = Result<String, BadLine>;
    type Error = io::Error;

    fn next(&mut self) -> impl Future<Output = io::Result<Option<Self::Item>>> {
        poll_fn(|cx| self.0.poll_line(cx))
    }
}

/// A line that could not be given as text.
#[derive(Clone, PartialEq, Eq)]
pub struct BadLine {
    /// Which line it is, counting from 1.
    pub number: u64,
    /// What is wrong with it.
    pub fault: LineFault,
    /// The line without its ending, up to the limit.
    pub bytes: Vec<u8>,
}

/// What is wrong with a [`BadLine`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineFault {
    /// It has more than this many bytes.
    TooLong(usize),
    /// It is not UTF-8.
    NotUtf8,
}

impl fmt::Display for LineFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong(limit) => write!(f, "longer than {limit} bytes"),
            Self::NotUtf8 => f.write_str("not UTF-8"),
        }
    }
}

impl fmt::Display for BadLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {} is {}", self.number, self.fault)
    }
}

// Without the bytes: an error returned from `main` would print a megabyte of numbers.
impl fmt::Debug for BadLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { number, fault, .. } = self;
        f.debug_struct("BadLine")
            .field("number", number)
            .field("fault", fault)
            .finish_non_exhaustive()
    }
}

impl std::error::Error for BadLine {}

impl From<BadLine> for io::Error {
    fn from(line: BadLine) -> Self {
        Self::new(io::ErrorKind::InvalidData, line)
    }
}
