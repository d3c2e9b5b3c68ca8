//! Byte streams: the futures-io traits, lines, standard input, and a pipe for tests.
//!
//! chaski has no I/O helpers of its own. `futures::io` and `futures-lite` supply `read_exact`,
//! `write_all`, `copy`, `BufReader` and the rest for everything that implements these traits.

#[cfg(feature = "fs")]
pub(crate) mod chunks;
mod duplex;
mod lines;
#[cfg(feature = "fs")]
mod stdin;

pub use duplex::{Duplex, duplex};
#[doc(no_inline)]
pub use futures_io::{AsyncBufRead, AsyncRead, AsyncSeek, AsyncWrite};
pub use lines::{BadLine, DEFAULT_MAX_LINE, LineFault, Lines, RecoverableLines, lines};
#[cfg(feature = "fs")]
pub use stdin::{Stdin, stdin};

use std::task::{Context, Poll};

/// An operation with nothing to do, such as a read of no bytes. It only spends budget.
#[inline]
pub(crate) fn poll_nothing<T: Default>(cx: &mut Context<'_>) -> Poll<std::io::Result<T>> {
    crate::executor::budget::poll_spend(cx).map(|()| Ok(T::default()))
}
