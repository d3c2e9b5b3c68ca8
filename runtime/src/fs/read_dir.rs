//! A folder's entries as a source.

use std::collections::VecDeque;
use std::fs::{self, DirEntry};
use std::future::poll_fn;
use std::io;
use std::path::Path;

use super::file::finish_later;
use crate::executor::budget;
use crate::io::chunks::poll_job;
use crate::iter::AsyncFallibleIterator;
use crate::structured::blocking;
use crate::task::{JoinHandle, spawn_blocking};

const ENTRIES_PER_JOB: usize = 256;

/// Opens a folder for listing.
///
/// ```
/// use chaski::iter::AsyncFallibleIterator;
///
/// # chaski::block_on(async {
/// let mut entries = chaski::fs::read_dir(".").await?;
/// while let Some(entry) = entries.advance().await? {
///     println!("{}", entry.path().display());
/// }
/// # std::io::Result::Ok(()) }).unwrap();
/// ```
///
/// # Cancel safety
///
/// Withdrawn, or else finished and waited for, as the [module](super#cancel-safety) says.
#[track_caller]
pub fn read_dir(path: impl AsRef<Path>) -> impl Future<Output = io::Result<ReadDir>> {
    let path = path.as_ref().to_owned();
    blocking(move || Ok(ReadDir { batch: Batch::read(fs::read_dir(path)?), job: None }))
}

/// A folder's entries, in no particular order. They are the standard library's, whose `metadata`
/// blocks: pass their paths to [`metadata`](super::metadata).
///
/// # Cancel safety
///
/// A dropped advancement loses no entry.
#[derive(Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct ReadDir {
    batch: Batch,
    job: Option<JoinHandle<Batch>>,
}

#[derive(Debug)]
struct Batch {
    entries: VecDeque<io::Result<DirEntry>>,
    rest: Option<fs::ReadDir>,
}

impl Batch {
    fn read(mut rest: fs::ReadDir) -> Self {
        let entries: VecDeque<_> = rest.by_ref().take(ENTRIES_PER_JOB).collect();
        Self { rest: (entries.len() == ENTRIES_PER_JOB).then_some(rest), entries }
    }
}

impl AsyncFallibleIterator for ReadDir {
    type Item = DirEntry;
    type Error = io::Error;

    async fn next(&mut self) -> io::Result<Option<DirEntry>> {
        poll_fn(budget::poll_spend).await;
        if self.batch.entries.is_empty() {
            if let Some(rest) = self.batch.rest.take() {
                self.job = Some(spawn_blocking(|| Batch::read(rest)));
            }
            if let Some(batch) = poll_fn(|cx| poll_job(&mut self.job, cx)).await? {
                self.batch = batch;
            }
        }
        self.batch.entries.pop_front().transpose()
    }
}

impl Drop for ReadDir {
    fn drop(&mut self) {
        finish_later(self.job.take());
    }
}
