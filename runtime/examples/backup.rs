//! Copies a folder to several places at once, under one deadline.
//!
//! ```text
//! Ctrl-C --> root token --+--> first destination's token --> its copies
//!                         +--> second destination's token -> its copies
//! ```
//!
//! A failure cancels its own destination only. A file appears whole or not at all.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use chaski::cancel::{CancellationToken, Run};
use chaski::iter::AsyncFallibleIterator;
use chaski::structured::with_cleanup;
use chaski::task::{self, TaskGroup, TaskOutcome};
use chaski::time::{Instant, timeout_at};
use chaski::{fs, signal};

const USAGE: &str = "\
usage: backup [SOURCE DESTINATION...] [--seconds N]

Copies the regular files under SOURCE to each DESTINATION, and gives up after N seconds (600).
With no folders, it copies these examples to two temporary ones.";
const COPIES_AT_ONCE: usize = 8;

struct Destination {
    folder: PathBuf,
    stop: CancellationToken,
    copied: usize,
}

#[chaski::main]
async fn main() -> Result<()> {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    let seconds: u32 = arguments.opt_value_from_str("--seconds").context(USAGE)?.unwrap_or(600);
    let deadline = Instant::now() + Duration::from_secs(seconds.into());
    let mut folders: Vec<PathBuf> = arguments.finish().into_iter().map(PathBuf::from).collect();
    ensure!(!folders.iter().any(|folder| folder.to_string_lossy().starts_with('-')), USAGE);
    let scratch = folders.is_empty().then(tempfile::tempdir).transpose()?;
    if let Some(scratch) = &scratch {
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
        folders = vec![examples, scratch.path().join("near"), scratch.path().join("far")];
    }
    let [source, folders @ ..] = &folders[..] else { bail!(USAGE) };
    ensure!(!folders.is_empty(), USAGE);
    let files = list(source).await.with_context(|| format!("cannot list {source:?}"))?;

    let root = CancellationToken::new();
    let (signal, token) = (signal::shutdown(), root.clone());
    task::spawn(async move { signal.await.map(|()| token.cancel()) });
    let mut destinations: Vec<_> = (folders.iter().cloned())
        .map(|folder| Destination { folder, stop: root.child_token(), copied: 0 })
        .collect();

    let mut copies = TaskGroup::new();
    let mut to_do = files.iter().flat_map(|file| (0..folders.len()).map(move |to| (to, file)));
    loop {
        for (index, file) in to_do.by_ref().take(COPIES_AT_ONCE - copies.len()) {
            let Destination { folder, stop, .. } = &destinations[index];
            let (copy, stop) = (copy(source.join(file), folder.join(file)), stop.clone());
            copies.spawn((index, file), async move {
                match stop.run(timeout_at(deadline, copy)).await {
                    Run::Completed(Ok(copied)) => copied.map(Run::Completed),
                    Run::Completed(Err(_)) => Err(io::Error::other("the deadline has passed")),
                    Run::Cancelled => Ok(Run::Cancelled),
                }
            });
        }
        let ((index, file), error) = match copies.next().await {
            None => break,
            Some(TaskOutcome::Succeeded((index, _), Run::Completed(()))) => {
                destinations[index].copied += 1;
                continue;
            }
            Some(TaskOutcome::Succeeded(_, Run::Cancelled) | TaskOutcome::Cancelled(_)) => continue,
            Some(TaskOutcome::Failed(id, error)) => (id, error.to_string()),
            Some(TaskOutcome::Panicked(id, error)) => (id, error.to_string()),
        };
        eprintln!("{}: {error}", destinations[index].folder.join(file).display());
        destinations[index].stop.cancel();
    }

    for Destination { folder, copied, .. } in &destinations {
        println!("{}: {copied} of {} files", folder.display(), files.len());
    }
    ensure!(destinations.iter().all(|to| to.copied == files.len()), "the backup is incomplete");
    Ok(())
}

/// The regular files under `root`, relative to it.
async fn list(root: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        let mut entries = fs::read_dir(root.join(&folder)).await?;
        while let Some(entry) = entries.advance().await? {
            let path = folder.join(entry.file_name());
            match fs::symlink_metadata(entry.path()).await?.file_type() {
                kind if kind.is_dir() => folders.push(path),
                kind if kind.is_file() => files.push(path),
                _ => eprintln!("{}: skipped, as it is not a regular file", entry.path().display()),
            }
        }
    }
    Ok(files)
}

/// Copies through a temporary name, which is removed however this ends.
async fn copy(from: PathBuf, to: PathBuf) -> io::Result<()> {
    with_cleanup(async |cleanup| {
        let partial = to.with_added_extension(format!("{}.part", std::process::id()));
        let leftover = partial.clone();
        // It runs after any file operation that a cancellation cut off, so none can undo it.
        cleanup.defer_async(async move { _ = fs::remove_file(leftover).await });

        fs::create_dir_all(to.parent().unwrap_or(&to)).await?;
        let mut reader = fs::File::open(from).await?;
        let mut writer = fs::File::create(&partial).await?;
        writer.set_permissions(reader.metadata().await?.permissions()).await?;
        futures::io::copy_buf(&mut reader, &mut writer).await?;
        writer.sync_all().await?;
        fs::rename(&partial, &to).await
    })
    .await
}
