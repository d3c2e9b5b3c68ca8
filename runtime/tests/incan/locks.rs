use chaski::incan::sync::*;

use crate::run;
use crate::support::Manual;

#[test]
fn a_guard_outlives_its_handle_and_is_set_through_a_shared_reference() {
    let lock = Mutex::new(1);
    let guard = run(lock.clone().lock());
    guard.set(guard.get() + 1);
    let mut next = Manual::waiting(lock.lock());
    drop(guard);
    assert_eq!(next.finish().get(), 2);
}

#[test]
fn a_waiting_writer_blocks_new_readers() {
    let lock = RwLock::new(1);
    let reader = lock.try_read().unwrap();
    assert!(lock.try_write().is_none());
    let mut writer = Manual::waiting(lock.write());
    assert!(lock.try_read().is_none());
    let mut late = Manual::waiting(lock.read());
    drop(reader);
    writer.finish().set(2);
    assert_eq!(late.finish().get(), 2);
}

#[test]
fn permits_are_raised_to_zero_and_may_be_enormous() {
    assert_eq!(Semaphore::new(-4).available_permits(), 0);
    let plenty = Semaphore::new(i64::MAX);
    let all = plenty.available_permits();
    assert_eq!(all, i64::try_from(usize::MAX).unwrap_or(i64::MAX));
    let permit = run(plenty.acquire());
    assert_eq!(plenty.available_permits(), all - 1);
    drop(permit);
    assert_eq!(plenty.available_permits(), all);
}

#[test]
fn a_barriers_size_is_raised_to_one_and_may_be_enormous() {
    assert_eq!(run(Barrier::new(-1).wait()), 0);
    assert!(Manual::new(Barrier::new(i64::MAX).wait()).poll().is_pending());
}

#[test]
fn a_barrier_is_reusable_gives_distinct_slots_and_forgets_a_dropped_waiter() {
    let barrier = Barrier::new(2);
    for _ in 0..2 {
        drop(Manual::waiting(barrier.wait()));
        let mut first = Manual::waiting(barrier.wait());
        assert_eq!([run(barrier.wait()), first.finish()], [1, 0]);
    }
}
