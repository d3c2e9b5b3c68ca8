use chaski::sync::RwLock;
use chaski::task::{spawn, yield_now};
use chaski::time::{Instant, timeout};
use chaski::{block_on, join::join, testing};

use crate::support::{Manual, ms, with_time_limit};

#[test]
fn readers_share_and_a_writer_is_alone() {
    let lock = RwLock::new(1);
    let readers = (lock.try_read().unwrap(), lock.try_read_owned().unwrap());
    assert!(lock.try_write().is_none());
    drop(readers);
    let mut writer = lock.try_write_owned().unwrap();
    *writer = 2;
    assert!(lock.try_read().is_none() && lock.try_write().is_none());
    drop(writer);
    assert_eq!(lock.into_inner(), Some(2));
}

#[test]
fn a_waiting_writer_holds_back_new_readers_who_then_enter_together() {
    let lock = RwLock::new(0);
    let reader = lock.try_read().unwrap();
    let mut writer = Manual::waiting(lock.write());
    assert!(lock.try_read().is_none());
    let (mut second, mut third) = (Manual::waiting(lock.read()), Manual::waiting(lock.read()));
    drop(reader);
    assert!(!second.is_woken());
    *writer.finish() = 7;
    assert_eq!([second.finish(), third.finish()].map(|guard| *guard), [7, 7]);
}

#[test]
fn when_the_writer_times_out_the_reader_behind_it_enters_at_once() {
    testing::run(async |_| {
        let (lock, start) = (RwLock::new(()), Instant::now());
        let _reader = lock.read().await;
        let second = async { (lock.read().await, start.elapsed()).1 };
        let (writer, waited) = join((timeout(ms(5), lock.write()), second)).await;
        assert!(writer.is_err());
        assert_eq!(waited, ms(5));
    });
}

#[test]
fn a_panic_releases_the_lock_without_poisoning_it() {
    let lock = RwLock::new(());
    let held = lock.clone();
    let task = async move {
        let _guard = held.write().await;
        panic!("while writing");
    };
    assert!(block_on(async { spawn(task).await }).is_err());
    assert!(lock.try_write().is_some());
}

#[test]
fn readers_on_other_threads_never_see_half_a_write() {
    let lock = RwLock::new((0, 0));
    let work = |lock: RwLock<(u32, u32)>| async move {
        for _ in 0..500 {
            let mut pair = lock.write().await;
            pair.0 += 1;
            yield_now().await;
            pair.1 += 1;
            drop(pair);
            let pair = lock.read().await;
            assert_eq!(pair.0, pair.1);
        }
    };
    with_time_limit(move || {
        std::thread::scope(|threads| {
            threads.spawn(|| block_on(work(lock.clone())));
            threads.spawn(|| futures::executor::block_on(work(lock.clone())));
            block_on(work(lock.clone()));
        });
        assert_eq!(lock.into_inner(), Some((1_500, 1_500)));
    });
}
