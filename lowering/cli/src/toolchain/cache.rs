//! Folders named by the hash of their inputs, of which the least recently used are deleted.

use std::cmp::Reverse;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{self, Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs, io};

use super::Error;

/// An entry used this recently may be in use by another process, and stays.
const GRACE: Duration = Duration::from_secs(10 * 60);

/// The file in each entry whose age is the entry's.
const STAMP: &str = "used";

pub fn root() -> Result<PathBuf, Error> {
    let chosen = env::var_os("CHASKI_CACHE_DIR").filter(|dir| !dir.is_empty()).map(PathBuf::from);
    let root = chosen.or_else(|| Some(dirs::cache_dir()?.join("chaski")));
    let root = root.ok_or(Error::NoCacheFolder)?;
    path::absolute(&root).map_err(failed(&root))
}

pub fn failed(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Cache { path: path.to_owned(), source }
}

/// Entries of one kind.
pub struct Shelf {
    dir: PathBuf,
    capacity: usize,
}

impl Shelf {
    pub fn new(dir: PathBuf, capacity: usize) -> Self {
        Self { dir, capacity }
    }

    /// The folder for `key`, which now exists and is the most recently used.
    pub fn entry(&self, key: impl Hash) -> Result<PathBuf, Error> {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        let entry = self.dir.join(format!("{:016x}", hasher.finish()));
        fs::create_dir_all(&entry)
            .and_then(|()| fs::write(entry.join(STAMP), "\n"))
            .map_err(failed(&entry))?;
        Ok(entry)
    }

    /// Deletes the entries past the capacity. One that resists is left for the next time.
    pub fn evict(&self) {
        let used = |entry: fs::DirEntry| {
            Some((entry.path().join(STAMP).metadata().ok()?.modified().ok()?, entry.path()))
        };
        let entries = fs::read_dir(&self.dir).into_iter().flatten().flatten();
        let mut entries: Vec<(SystemTime, PathBuf)> = entries.filter_map(used).collect();
        entries.sort_by_key(|&(used, _)| Reverse(used));
        for (used, entry) in entries.into_iter().skip(self.capacity) {
            if used.elapsed().is_ok_and(|age| age > GRACE) {
                _ = fs::remove_dir_all(entry);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn aged(shelf: &Shelf, key: u32, age: Duration) -> PathBuf {
        let entry = shelf.entry(key).unwrap();
        let stamp = fs::File::options().write(true).open(entry.join(STAMP)).unwrap();
        stamp.set_modified(SystemTime::now() - age).unwrap();
        entry
    }

    #[test]
    fn the_least_recently_used_entries_go() {
        let dir = tempfile::tempdir().unwrap();
        let shelf = Shelf::new(dir.path().to_owned(), 2);
        let entries = [2, 3, 4, 5].map(|key| aged(&shelf, key, GRACE * key));
        shelf.entry(5_u32).unwrap();
        shelf.evict();
        assert_eq!(entries.map(|entry| entry.exists()), [true, false, false, true]);
    }

    #[test]
    fn an_entry_that_may_be_in_use_stays() {
        let dir = tempfile::tempdir().unwrap();
        let shelf = Shelf::new(dir.path().to_owned(), 0);
        let entry = aged(&shelf, 1, GRACE / 2);
        shelf.evict();
        assert!(entry.exists());
    }

    #[test]
    fn a_folder_that_is_not_ours_stays() {
        let dir = tempfile::tempdir().unwrap();
        fs::create_dir(dir.path().join("notes")).unwrap();
        Shelf::new(dir.path().to_owned(), 0).evict();
        assert!(dir.path().join("notes").exists());
    }
}
