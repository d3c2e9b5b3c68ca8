//! Files and folders.

use std::fs::OpenOptions;
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::Instant;

use chaski::fs::{self, File};
use chaski::iter::AsyncFallibleIterator;
use chaski::structured;
use futures::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt, FutureExt};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fixtures::{pattern, run};
use crate::reactor::gives_way;
use crate::support::ms;

#[test]
fn whole_file_operations_do_what_their_namesakes_do() {
    run(async || {
        let folder = tempfile::tempdir()?;
        let path = |name| folder.path().join(name);
        fs::create_dir_all(path("a/b")).await?;
        fs::write(path("a/b/one"), "text").await?;
        assert_eq!(fs::copy(path("a/b/one"), path("two")).await?, 4);
        fs::rename(path("two"), path("three")).await?;
        fs::remove_dir_all(path("a")).await?;
        assert_eq!(fs::read_to_string(path("three")).await?, "text");
        assert_eq!(fs::metadata(path("three")).await?.len(), 4);
        assert!(!fs::exists(path("two")).await?);
        assert_eq!(fs::read(path("a/b/one")).await.unwrap_err().kind(), ErrorKind::NotFound);
        Ok(())
    });
}

#[test]
fn a_listing_has_every_entry_though_advancements_are_dropped() {
    run(async || {
        let folder = tempfile::tempdir()?;
        (0..600).try_for_each(|name| std::fs::write(folder.path().join(name.to_string()), ""))?;
        let (mut entries, mut count) = (fs::read_dir(folder.path()).await?, 0);
        loop {
            match entries.next().now_or_never().transpose()? {
                Some(Some(_)) => count += 1,
                Some(None) => break,
                None => chaski::task::yield_now().await,
            }
        }
        assert_eq!(count, 600);
        Ok(())
    });
}

#[derive(Clone, Debug)]
enum Step {
    Read(usize),
    /// Starts a read, and drops it if it has to wait.
    Glance,
    Write(usize),
    Seek(SeekFrom),
    SetLength(u64),
    /// Empties the page cache, so that reads go from the short cut to the pool and back.
    Evict,
}

fn step() -> impl Strategy<Value = Step> {
    // The large sizes reach the chunks that are read ahead.
    let size = || prop_oneof![1_usize..100, 1_usize..3 << 20];
    prop_oneof![
        4 => size().prop_map(Step::Read),
        2 => Just(Step::Glance),
        1 => Just(Step::Evict),
        2 => size().prop_map(Step::Write),
        1 => (0_u64..1 << 20).prop_map(|to| Step::Seek(SeekFrom::Start(to))),
        1 => (-100_i64..100).prop_map(|by| Step::Seek(SeekFrom::Current(by))),
        1 => (3_u64 << 20..5 << 20).prop_map(Step::SetLength),
    ]
}

#[allow(unsafe_code)]
fn evict(file: &std::fs::File) -> std::io::Result<()> {
    file.sync_data()?;
    #[cfg(target_os = "linux")]
    // SAFETY: the call takes no pointers.
    unsafe {
        libc::posix_fadvise(std::os::fd::AsRawFd::as_raw_fd(file), 0, 0, libc::POSIX_FADV_DONTNEED);
    }
    Ok(())
}

async fn follow(steps: Vec<Step>) -> std::io::Result<()> {
    let [mut ours, mut model] = [tempfile::tempfile()?, tempfile::tempfile()?];
    for file in [&mut ours, &mut model] {
        file.write_all(&pattern(5 << 20))?;
        file.rewind()?;
    }
    let same_file = ours.try_clone()?;
    let mut ours = File::from_std(ours);
    for step in steps.into_iter().chain([Step::Seek(SeekFrom::Start(0)), Step::Read(64 << 20)]) {
        match step {
            Step::Read(most) => {
                let mut expected = Vec::new();
                let mut got = vec![0; (&model).take(most as u64).read_to_end(&mut expected)?];
                ours.read_exact(&mut got).await?;
                if got.len() < most {
                    assert_eq!(ours.read(&mut [0]).await?, 0);
                }
                assert!(got == expected);
            }
            Step::Evict => evict(&same_file)?,
            Step::Glance => {
                if let Some(count) = ours.read(&mut [0]).now_or_never() {
                    model.seek_relative(count? as i64)?;
                }
            }
            Step::Write(length) => {
                ours.write_all(&pattern(length)).await?;
                model.write_all(&pattern(length))?;
            }
            Step::Seek(to) => assert_eq!(ours.seek(to).await.ok(), model.seek(to).ok()),
            Step::SetLength(length) => ours.set_len(length).await.and(model.set_len(length))?,
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_mix_of_operations_matches_a_plain_file(steps in prop::collection::vec(step(), 1..12)) {
        // On the virtual clock every read goes to the pool.
        chaski::testing::run(async |_| follow(steps.clone()).await).unwrap();
        run(|| follow(steps));
    }
}

#[test]
fn a_write_is_in_the_file_when_it_is_reported() {
    run(async || {
        let path = tempfile::NamedTempFile::new()?.into_temp_path();
        let mut file = File::create(&path).await?;
        file.write_all(b"done").await?;
        assert_eq!(std::fs::read(&path)?, b"done");
        Ok(())
    });
}

#[test]
fn a_failed_write_is_reported_by_that_write() {
    run(async || {
        let path = tempfile::NamedTempFile::new()?.into_temp_path();
        assert!(File::open(&path).await?.write(b"read only").await.is_err());
        Ok(())
    });
}

#[test]
fn a_dropped_write_is_not_mistaken_for_the_next_nor_doubled_by_a_retry() {
    run(async || {
        let path = tempfile::NamedTempFile::new()?.into_temp_path();
        let mut file = File::create(&path).await?;
        drop(file.write(b"dropped, ").now_or_never());
        file.write_all(b"another, ").await?;
        if file.write(b"retried").now_or_never().is_none() {
            file.write_all(b"retried").await?;
        }
        assert_eq!(std::fs::read_to_string(&path)?, "dropped, another, retried");
        Ok(())
    });
}

#[test]
fn a_flush_between_a_pending_write_and_its_retry_does_not_double_it() {
    chaski::testing::run(async |_| {
        let path = tempfile::NamedTempFile::new()?.into_temp_path();
        let mut file = File::create(&path).await?;
        if file.write(b"once").now_or_never().is_none() {
            file.flush().await?;
            file.write_all(b"once").await?;
        }
        assert_eq!(std::fs::read_to_string(&path)?, "once");
        std::io::Result::Ok(())
    })
    .unwrap();
}

#[test]
fn dropped_calls_leave_the_file_usable_and_a_new_length_comes_before_the_next_write() {
    run(async || {
        let path = tempfile::NamedTempFile::new()?.into_temp_path();
        let mut file = File::create(&path).await?;
        file.write_all(b"abcd").await?;
        drop(file.sync_all().now_or_never());
        drop(file.metadata().now_or_never());
        drop(file.set_len(2).now_or_never());
        file.write_all(b"e").await?;
        assert_eq!(std::fs::read(&path)?, b"ab\0\0e");
        Ok(())
    });
}

#[test]
fn reading_goes_on_when_the_file_grows() {
    chaski::testing::run(async |_| {
        // It ends with a full chunk of the largest size, so a read ahead finds the end.
        let length = (16 + 64 + 256 + 1024) << 10;
        let path = tempfile::NamedTempFile::new()?.into_temp_path();
        std::fs::write(&path, pattern(length))?;
        let mut file = File::open(&path).await?;
        file.read_exact(&mut vec![0; length]).await?;
        chaski::time::sleep(ms(10)).await;
        OpenOptions::new().append(true).open(&path)?.write_all(b"more")?;
        assert_eq!(file.read(&mut [0; 8]).await?, 4);
        assert_eq!(file.read(&mut [0; 8]).await?, 0);
        std::io::Result::Ok(())
    })
    .unwrap();
}

/// A named pipe, on which a job blocks until the test lets it go on.
fn named_pipe(path: &Path) -> std::io::Result<std::fs::File> {
    assert!(std::process::Command::new("mkfifo").arg(path).status()?.success());
    OpenOptions::new().read(true).write(true).open(path)
}

#[test]
fn cancellation_returns_only_when_the_job_has() {
    run(async || {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("pipe");
        let mut pipe = named_pipe(&path)?;
        let mut file = File::open(&path).await?;
        let bytes = pattern(1 << 20);
        let mut writer = File::from_std(pipe.try_clone()?);

        // The first byte to come through shows that the write has started, and it is too large
        // to finish until the rest is read.
        let started =
            chaski::task::spawn_blocking(move || pipe.read_exact(&mut [0]).map(|()| pipe));
        let cancelled = chaski::task::spawn(structured::race((
            async move { writer.write_all(&bytes).await },
            async move { started.await.unwrap().map(drop) },
        )));
        let start = Instant::now();
        while start.elapsed() < ms(50) {
            chaski::time::sleep(ms(5)).await;
            assert!(!cancelled.is_finished());
        }
        file.read_exact(&mut vec![0; (1 << 20) - 1]).await?;
        cancelled.await.unwrap()
    });
}

#[test]
fn buffered_reads_seeks_and_listings_give_way_to_a_timeout() {
    run(async || {
        let mut file = File::open("/dev/zero").await?;
        gives_way(async || file.read(&mut [0]).await).await;
        gives_way(async || file.seek(SeekFrom::Start(0)).await).await;
        gives_way(async || file.flush().await).await;

        let folder = tempfile::tempdir()?;
        let mut entries = fs::read_dir(&folder).await?;
        gives_way(async || entries.next().await).await;

        let mut cached = tempfile::tempfile()?;
        cached.write_all(&pattern(1 << 20))?;
        let mut file = File::from_std(cached.try_clone()?);
        gives_way(async || assert_eq!(file.read(&mut [0]).await.unwrap(), 0)).await;
        gives_way(async || (cached.rewind(), file.read(&mut vec![0; 1 << 16]).await)).await;
        Ok(())
    });
}

#[test]
fn file_work_takes_no_virtual_time() {
    chaski::testing::run(async |_| {
        let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        let work = async {
            File::create(&path).await?.write_all(&pattern(3 << 20)).await?;
            futures::io::copy_buf(File::open(&path).await?, &mut futures::io::sink()).await
        };
        assert_eq!(chaski::time::timeout(ms(1), work).await.unwrap().unwrap(), 3 << 20);
    });
}
