use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::task::Poll;

use chaski::sync::{Semaphore, SemaphoreAcquireError};
use chaski::task::yield_now;

use crate::support::{Manual, panic_message, with_time_limit};

#[test]
fn a_large_request_is_not_overtaken_and_its_leaving_lets_small_ones_in() {
    let semaphore = Semaphore::new(2);
    let large = Manual::waiting(semaphore.acquire_many(3));
    assert!(semaphore.try_acquire().is_none());
    let mut small = Manual::waiting(semaphore.acquire());
    drop(large);
    let _permit = small.finish().unwrap();
    assert_eq!(semaphore.available_permits(), 1);
}

#[test]
fn permits_are_conserved_when_a_chosen_waiter_is_dropped() {
    let semaphore = Semaphore::new(3);
    let held = semaphore.try_acquire().unwrap().into_owned();
    let chosen = Manual::waiting(semaphore.acquire_many(3));
    drop(held);
    assert!(chosen.is_woken());
    assert_eq!(semaphore.available_permits(), 0);
    drop(chosen);
    assert_eq!(semaphore.available_permits(), 3);
}

#[test]
fn closing_fails_every_wait_whose_turn_has_not_come() {
    let semaphore = Semaphore::new(0);
    let (mut chosen, mut waiting) =
        (Manual::waiting(semaphore.acquire()), Manual::waiting(semaphore.acquire_owned()));
    semaphore.add_permits(1);
    semaphore.close();
    assert!(chosen.finish().is_ok());
    assert_eq!(waiting.finish().unwrap_err(), SemaphoreAcquireError);
    assert!(semaphore.is_closed() && semaphore.try_acquire().is_none());
    assert!(matches!(Manual::new(semaphore.acquire()).poll(), Poll::Ready(Err(_))));
}

#[test]
fn permits_past_the_largest_count_are_refused_even_while_some_are_held() {
    let semaphore = Semaphore::new(usize::MAX);
    let held = semaphore.try_acquire().unwrap();
    assert!(panic_message(|| semaphore.add_permits(1)).contains("usize::MAX"));
    held.forget();
    semaphore.add_permits(1);
    assert_eq!(semaphore.available_permits(), usize::MAX);
}

#[test]
fn the_limit_holds_across_threads() {
    with_time_limit(|| {
        let (semaphore, inside) = (Semaphore::new(2), AtomicUsize::new(0));
        let work = async || {
            for _ in 0..500 {
                let _permit = semaphore.acquire().await.unwrap();
                assert!(inside.fetch_add(1, SeqCst) < 2);
                yield_now().await;
                inside.fetch_sub(1, SeqCst);
            }
        };
        std::thread::scope(|threads| {
            (0..4).for_each(|_| _ = threads.spawn(|| chaski::block_on(work())))
        });
        assert_eq!(semaphore.available_permits(), 2);
    });
}
