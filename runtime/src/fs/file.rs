//! An open file.
//!
//! At most one job is in flight, a read or a write, and each operation first waits out the other
//! kind. The system's position is ahead of the user's by the bytes that are read and not yet used.

use std::fs::{self, Metadata, OpenOptions, Permissions};
use std::future::poll_fn;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures_io::{AsyncBufRead, AsyncRead, AsyncSeek, AsyncWrite};

use super::cache::Cache;
use crate::executor::{budget, cleanup};
use crate::io::chunks::{
    Chunks, FIRST_CHUNK, LARGEST_CHUNK, Origin, poll_copy_out, poll_job, uninterrupted,
};
use crate::structured::blocking;
use crate::task::{JoinHandle, spawn_blocking};

/// An open file, with the futures-io traits.
///
/// Reads are buffered. They go to the pool in chunks that grow to 1 MiB, except for what Linux has
/// in its page cache, which is read on the spot.
///
/// Writes are not buffered: one is reported done only when the system has the bytes, so dropping
/// the file or ending the program in any way cannot lose them. Each costs a trip to the pool, so
/// gather small ones in a `futures::io::BufWriter`, and close that.
///
/// A file has one position, so it does one operation at a time: starting a read abandons a write
/// that is pending. To read and write at once, open the file twice rather than splitting it.
///
/// ```
/// use chaski::fs::File;
/// use futures::{AsyncReadExt, AsyncWriteExt};
///
/// # let path = std::env::temp_dir().join(format!("chaski-file-doc-{}", std::process::id()));
/// # chaski::block_on(async {
/// File::create(&path).await?.write_all(b"no flush needed").await?;
/// let mut text = String::new();
/// File::open(&path).await?.read_to_string(&mut text).await?;
/// assert_eq!(text, "no flush needed");
/// # chaski::fs::remove_file(&path).await }).unwrap();
/// ```
///
/// # Cancel safety
///
/// A dropped read loses nothing. A dropped write may still happen, before the next operation. If
/// the next one other than a flush is a write that starts with the same bytes, it is taken as the
/// retry, and they are written once. Dropping the file treats its job as the
/// [module](super#cancel-safety) says.
pub struct File {
    file: Arc<fs::File>,
    cache: Cache,
    chunks: Chunks,
    write: Option<JoinHandle<Written>>,
    /// A write that has ended, and that no caller has been told of.
    unreported: Option<Written>,
}

struct Written {
    bytes: Vec<u8>,
    count: io::Result<usize>,
}

impl File {
    /// Opens a file for reading.
    ///
    /// # Cancel safety
    ///
    /// Withdrawn, or else finished and waited for, as the [module](super#cancel-safety) says.
    #[track_caller]
    pub fn open(path: impl AsRef<Path>) -> impl Future<Output = io::Result<Self>> {
        Self::open_owned(path.as_ref(), OpenOptions::new().read(true))
    }

    /// Opens a file for writing, creating it or emptying it.
    ///
    /// # Cancel safety
    ///
    /// As [`open`](Self::open): the file may have been emptied.
    #[track_caller]
    pub fn create(path: impl AsRef<Path>) -> impl Future<Output = io::Result<Self>> {
        Self::open_owned(path.as_ref(), OpenOptions::new().write(true).create(true).truncate(true))
    }

    /// Opens a file as `options` say.
    ///
    /// # Cancel safety
    ///
    /// As [`open`](Self::open).
    #[track_caller]
    pub fn open_with<P: AsRef<Path>>(
        path: P,
        options: &OpenOptions,
    ) -> impl Future<Output = io::Result<Self>> + use<P> {
        Self::open_owned(path.as_ref(), options)
    }

    #[track_caller]
    fn open_owned(
        path: &Path,
        options: &OpenOptions,
    ) -> impl Future<Output = io::Result<Self>> + use<> {
        let (path, options) = (path.to_owned(), options.clone());
        blocking(move || options.open(path).map(Self::from_std))
    }

    /// Takes over an open file.
    pub fn from_std(file: fs::File) -> Self {
        Self {
            cache: Cache::of(&file),
            file: Arc::new(file),
            chunks: Chunks::default(),
            write: None,
            unreported: None,
        }
    }

    /// The file's length, times and permissions.
    ///
    /// # Cancel safety
    ///
    /// It changes nothing.
    pub async fn metadata(&self) -> io::Result<Metadata> {
        let file = Arc::clone(&self.file);
        blocking(move || file.metadata()).await
    }

    /// Changes who may read, write and run the file.
    ///
    /// # Cancel safety
    ///
    /// As [`open`](Self::open).
    pub async fn set_permissions(&self, permissions: Permissions) -> io::Result<()> {
        let file = Arc::clone(&self.file);
        blocking(move || file.set_permissions(permissions)).await
    }

    /// Waits until the data and metadata are on the disk, where a power cut cannot lose them.
    ///
    /// # Cancel safety
    ///
    /// As [`open`](Self::open).
    pub async fn sync_all(&mut self) -> io::Result<()> {
        self.when_settled(fs::File::sync_all).await
    }

    /// Like [`sync_all`](Self::sync_all), but may leave out metadata that reading does not need.
    ///
    /// # Cancel safety
    ///
    /// As [`open`](Self::open).
    pub async fn sync_data(&mut self) -> io::Result<()> {
        self.when_settled(fs::File::sync_data).await
    }

    /// Cuts or extends the file. The position stays.
    ///
    /// # Cancel safety
    ///
    /// A dropped call may still happen, before the next operation.
    pub async fn set_len(&mut self, length: u64) -> io::Result<()> {
        poll_fn(|cx| self.poll_settle(cx)).await?;
        // It counts as a write of no bytes, so that later operations wait for it.
        self.start_write(Vec::new(), move |file, _| file.set_len(length).map(|()| 0));
        let written = poll_fn(|cx| poll_job(&mut self.write, cx)).await?;
        written.map_or(Ok(()), |written| written.count.map(drop))
    }

    async fn when_settled(&mut self, call: fn(&fs::File) -> io::Result<()>) -> io::Result<()> {
        poll_fn(|cx| self.poll_settle(cx)).await?;
        let file = Arc::clone(&self.file);
        blocking(move || call(&file)).await
    }

    fn start_write(
        &mut self,
        bytes: Vec<u8>,
        write: impl Fn(&fs::File, &[u8]) -> io::Result<usize> + Send + 'static,
    ) {
        let file = Arc::clone(&self.file);
        self.write = Some(spawn_blocking(move || {
            let count = uninterrupted(|| write(&file, &bytes));
            Written { bytes, count }
        }));
    }

    /// Waits for the write in flight, if any, and keeps its result for a retry.
    #[inline]
    fn poll_written(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if let Some(written) = ready!(poll_job(&mut self.write, cx))? {
            self.unreported = Some(written);
        }
        Poll::Ready(Ok(()))
    }

    /// Waits for a write whose future was dropped. Nobody is left to hear how it went.
    #[inline]
    fn poll_abandoned_write(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        self.poll_written(cx).map(|_| self.unreported = None)
    }

    /// Waits until no job is in flight, and puts the system's position where the user's is.
    fn poll_settle(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.poll_abandoned_write(cx));
        let lead = ready!(self.chunks.poll_lead(cx));
        if lead > 0 {
            match (&*self.file).seek_relative(-(lead as i64)) {
                // A terminal or pipe has no position, and what was read is still to be delivered.
                Err(error) if error.kind() == ErrorKind::NotSeekable => return Poll::Ready(Ok(())),
                result => result?,
            }
        }
        self.chunks.restart();
        Poll::Ready(Ok(()))
    }
}

impl Origin for Arc<fs::File> {
    fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        Read::read(&mut &**self, buffer)
    }

    fn allows_reading_ahead(&self) -> bool {
        self.metadata().is_ok_and(|metadata| metadata.is_file())
    }
}

impl AsyncBufRead for File {
    #[inline]
    fn poll_fill_buf(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<&[u8]>> {
        let this = self.get_mut();
        ready!(this.poll_abandoned_write(cx));
        if this.chunks.is_spent() {
            ready!(budget::poll_available(cx));
            if this.chunks.fill_now(|buffer| this.cache.read(&this.file, buffer)) {
                return Poll::Ready(Ok(this.chunks.unread()));
            }
        }
        this.chunks.poll_fill(&this.file, cx).map_ok(|()| this.chunks.unread())
    }

    #[inline]
    fn consume(mut self: Pin<&mut Self>, count: usize) {
        self.chunks.consume(count);
    }
}

impl AsyncRead for File {
    #[inline]
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut [u8],
    ) -> Poll<io::Result<usize>> {
        let Self { file, cache, chunks, write, unreported } = &mut *self;
        let is_settled = chunks.is_spent() && write.is_none() && unreported.is_none();
        if buffer.len() >= FIRST_CHUNK && is_settled {
            ready!(budget::poll_available(cx));
            if let Some(count) = cache.read(file, buffer) {
                return Poll::Ready(Ok(count));
            }
        }
        poll_copy_out(self, cx, buffer)
    }
}

impl AsyncWrite for File {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        if bytes.is_empty() {
            return crate::io::poll_nothing(cx);
        }
        loop {
            ready!(self.poll_written(cx))?;
            // The trait does not promise that this call continues the last one, so compare.
            if let Some(written) = self.unreported.take()
                && !written.bytes.is_empty()
                && bytes.starts_with(&written.bytes)
            {
                return Poll::Ready(written.count);
            }
            ready!(self.poll_settle(cx))?;
            let chunk = bytes[..bytes.len().min(LARGEST_CHUNK)].to_vec();
            self.start_write(chunk, |mut file, chunk| file.write(chunk));
        }
    }

    /// Only a write that returned `Pending` can be outstanding. Its caller may still repeat it.
    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.poll_written(cx))?;
        crate::io::poll_nothing(cx)
    }

    /// Only flushes. The file closes when it is dropped.
    fn poll_close(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_flush(cx)
    }
}

impl AsyncSeek for File {
    fn poll_seek(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        to: SeekFrom,
    ) -> Poll<io::Result<u64>> {
        ready!(budget::poll_available(cx));
        ready!(self.poll_settle(cx))?;
        budget::spend();
        // Seeking moves no data, so it needs no job, and a dropped seek has done nothing.
        Poll::Ready((&*self.file).seek(to))
    }
}

impl Drop for File {
    fn drop(&mut self) {
        finish_later(self.chunks.take_job());
        finish_later(self.write.take());
    }
}

/// Withdraws `job`, or has the nearest owner wait for it.
pub(super) fn finish_later<T: 'static>(job: Option<JoinHandle<T>>) {
    if let Some(job) = job {
        job.abort();
        cleanup::orphan(async { drop(job.await) });
    }
}

impl std::fmt::Debug for File {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.file.fmt(f)
    }
}
