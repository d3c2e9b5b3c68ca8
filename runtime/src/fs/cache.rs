//! The short cut past the pool: bytes that the system already has in memory.

use std::fs::File;
use std::io::{ErrorKind, Seek};

use crate::executor::budget;
use crate::{clock, sys};

/// Copying takes time too, so it costs budget by the byte, and one read is bounded.
const BYTES_PER_UNIT: usize = 16 << 10;
const LARGEST_READ: usize = 256 << 10;

pub(super) struct Cache {
    is_usable: bool,
}

impl Cache {
    /// Only regular files qualify: a failed attempt on anything else may have used something up.
    pub(super) fn of(file: &File) -> Self {
        Self { is_usable: file.metadata().is_ok_and(|metadata| metadata.is_file()) }
    }

    /// Reads without waiting, or leaves everything, errors too, to the pool.
    pub(super) fn read(&mut self, file: &File, buffer: &mut [u8]) -> Option<usize> {
        // A test's schedule must not depend on what happens to be cached.
        if !self.is_usable || clock::is_virtual() {
            return None;
        }
        let room = buffer.len().min(LARGEST_READ);
        match sys::read_cached(file, &mut buffer[..room]) {
            // Linux 5.9 and 5.10 can report this before the end of the file.
            Ok(0) if !is_at_end(file) => None,
            Ok(count) => {
                (0..=count / BYTES_PER_UNIT).for_each(|_| budget::spend());
                Some(count)
            }
            Err(error) => {
                self.is_usable = error.kind() == ErrorKind::WouldBlock;
                None
            }
        }
    }
}

fn is_at_end(mut file: &File) -> bool {
    matches!((file.stream_position(), file.metadata()), (Ok(at), Ok(about)) if at >= about.len())
}
