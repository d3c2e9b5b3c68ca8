//! Files, on the blocking pool.
//!
//! Each function is one blocking job, and behaves as its namesake in [`std::fs`]. For several
//! steps in a row, one [`blocking`] closure around `std::fs` is cheaper than a job for each.
//!
//! ```
//! # let path = std::env::temp_dir().join(format!("chaski-doc-{}", std::process::id()));
//! # chaski::block_on(async {
//! chaski::fs::write(&path, "kept").await?;
//! assert_eq!(chaski::fs::read_to_string(&path).await?, "kept");
//! chaski::fs::remove_file(&path).await
//! # }).unwrap();
//! ```
//!
//! # Cancel safety
//!
//! Dropping an operation withdraws it if it has not started. If it has, it runs to its end and is
//! not undone, and the nearest [structured](crate::structured) owner, or else the task, waits for
//! it. So once `structured::timeout` has returned, no cancelled write is still going on.

mod cache;
mod file;
mod read_dir;

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

pub use file::File;
pub use read_dir::{ReadDir, read_dir};

use crate::structured::blocking;

/// Defines an async twin of each function of `std::fs` that takes only paths.
macro_rules! on_the_pool {
    ($($(#[$doc:meta])+ fn $name:ident($($path:ident),+) -> $output:ty;)+) => {$(
        $(#[$doc])+
        ///
        /// # Cancel safety
        ///
        /// Withdrawn, or else finished and waited for, as the [module](self#cancel-safety) says.
        #[track_caller]
        pub fn $name($($path: impl AsRef<Path>),+) -> impl Future<Output = io::Result<$output>> {
            $(let $path = $path.as_ref().to_owned();)+
            blocking(move || fs::$name($($path),+))
        }
    )+};
}

on_the_pool! {
    /// Reads a whole file.
    fn read(path) -> Vec<u8>;
    /// Reads a whole file of UTF-8.
    fn read_to_string(path) -> String;
    /// Copies a file with its permissions, and returns its length.
    fn copy(from, to) -> u64;
    /// Moves a file or folder, replacing what was at `to`.
    fn rename(from, to) -> ();
    /// Removes a file.
    fn remove_file(path) -> ();
    /// Makes a folder.
    fn create_dir(path) -> ();
    /// Makes a folder and any that are missing above it.
    fn create_dir_all(path) -> ();
    /// Removes an empty folder.
    fn remove_dir(path) -> ();
    /// Removes a folder with all that it holds.
    fn remove_dir_all(path) -> ();
    /// Describes what is at `path`, following symbolic links.
    fn metadata(path) -> Metadata;
    /// Describes what is at `path`, without following a symbolic link.
    fn symlink_metadata(path) -> Metadata;
    /// Whether there is anything at `path`.
    fn exists(path) -> bool;
    /// The absolute form of `path`, with symbolic links resolved.
    fn canonicalize(path) -> PathBuf;
}

/// Makes `contents` the whole of a file, creating it if need be.
///
/// # Cancel safety
///
/// Withdrawn, or else finished and waited for, as the [module](self#cancel-safety) says.
#[track_caller]
pub fn write(
    path: impl AsRef<Path>,
    contents: impl AsRef<[u8]>,
) -> impl Future<Output = io::Result<()>> {
    let (path, contents) = (path.as_ref().to_owned(), contents.as_ref().to_owned());
    blocking(move || fs::write(path, contents))
}
