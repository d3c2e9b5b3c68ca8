//! Standard input, read on the blocking pool.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::pin::Pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};

use futures_io::{AsyncBufRead, AsyncRead};

use super::chunks::{Chunks, Origin, poll_copy_out};

/// The process's standard input, buffered.
///
/// ```no_run
/// use chaski::iter::AsyncFallibleIterator;
///
/// # chaski::block_on(async {
/// let mut lines = chaski::io::lines(chaski::io::stdin());
/// while let Some(line) = lines.advance().await? {
///     println!("{}", line.to_uppercase());
/// }
/// # std::io::Result::Ok(()) }).unwrap();
/// ```
pub fn stdin() -> Stdin {
    Stdin { chunks: Chunks::default() }
}

/// The reader that [`stdin`] returns. Two that read at the same time each get part of the input.
///
/// # Cancel safety
///
/// A read of standard input cannot be interrupted and may never end, so nothing waits for one: not
/// a structured owner, and not the end of the program. No input is lost. What a dropped `Stdin` had
/// buffered or was waiting for goes to the next one that reads.
pub struct Stdin {
    chunks: Chunks,
}

/// What dropped readers have left, oldest first.
fn leftovers() -> MutexGuard<'static, VecDeque<Chunks>> {
    static LEFTOVERS: Mutex<VecDeque<Chunks>> = Mutex::new(VecDeque::new());
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone)]
struct StandardInput;

impl Origin for StandardInput {
    fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        io::stdin().read(buffer)
    }

    fn allows_reading_ahead(&self) -> bool {
        false
    }
}

impl AsyncBufRead for Stdin {
    fn poll_fill_buf(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<&[u8]>> {
        let chunks = &mut self.get_mut().chunks;
        if chunks.is_spent()
            && let Some(left) = leftovers().pop_front()
        {
            *chunks = left;
        }
        chunks.poll_fill(&StandardInput, cx).map_ok(|()| chunks.unread())
    }

    fn consume(mut self: Pin<&mut Self>, count: usize) {
        self.chunks.consume(count);
    }
}

impl AsyncRead for Stdin {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut [u8],
    ) -> Poll<io::Result<usize>> {
        poll_copy_out(self, cx, buffer)
    }
}

impl Drop for Stdin {
    fn drop(&mut self) {
        if !self.chunks.is_spent() {
            leftovers().push_back(std::mem::take(&mut self.chunks));
        }
    }
}

impl std::fmt::Debug for Stdin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Stdin").finish_non_exhaustive()
    }
}
