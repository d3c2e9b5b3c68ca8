use std::task::Poll;

use chaski::sync::Barrier;

use crate::support::{Manual, panic_message, with_time_limit};

#[test]
fn a_size_of_zero_is_refused_by_name() {
    assert!(panic_message(|| Barrier::new(0)).contains("`size`"));
}

#[test]
fn a_dropped_waiter_no_longer_counts_and_slots_stay_distinct() {
    let barrier = Barrier::new(3);
    let (withdrawn, mut second) =
        (Manual::waiting(barrier.wait()), Manual::waiting(barrier.wait()));
    drop(withdrawn);
    let mut third = Manual::waiting(barrier.wait());
    assert_eq!(Manual::new(barrier.wait()).poll(), Poll::Ready(2));
    assert_eq!([third.finish(), second.finish()], [0, 1]);
}

#[test]
fn a_waiter_of_an_earlier_round_has_no_part_in_the_next() {
    let barrier = Barrier::new(2);
    let slow = Manual::waiting(barrier.wait());
    assert!(Manual::new(barrier.wait()).poll().is_ready());
    let mut next = Manual::waiting(barrier.wait());
    drop(slow);
    assert_eq!(Manual::new(barrier.wait()).poll(), Poll::Ready(1));
    assert_eq!(next.finish(), 0);
}

#[test]
fn threads_get_distinct_slots_round_after_round() {
    with_time_limit(|| {
        let barrier = Barrier::new(3);
        let slots = || (0..200).map(|_| chaski::block_on(barrier.wait())).collect::<Vec<_>>();
        let by_thread = std::thread::scope(|threads| {
            [(); 3].map(|()| threads.spawn(slots)).map(|thread| thread.join().unwrap())
        });
        for round in 0..200 {
            let mut slots = by_thread.each_ref().map(|slots| slots[round]);
            slots.sort_unstable();
            assert_eq!(slots, [0, 1, 2]);
        }
    });
}
