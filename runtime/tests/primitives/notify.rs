use chaski::sync::Notify;

use crate::support::{Manual, with_time_limit};

fn takes_a_permit(notify: &Notify) -> bool {
    Manual::new(notify.notified()).poll().is_ready()
}

#[test]
fn notify_one_wakes_only_the_longest_waiter() {
    let notify = Notify::new();
    let (mut first, second) =
        (Manual::waiting(notify.notified()), Manual::waiting(notify.notified()));
    notify.notify_one();
    first.finish();
    assert!(!second.is_woken() && !takes_a_permit(&notify));
}

#[test]
fn calls_with_no_waiter_merge_into_one_permit() {
    let notify = Notify::new();
    (0..3).for_each(|_| notify.notify_one());
    drop(notify.notified());
    assert!(takes_a_permit(&notify));
    assert!(!takes_a_permit(&notify));
}

#[test]
fn notify_waiters_wakes_every_current_waiter_and_stores_no_permit() {
    let notify = Notify::new();
    let mut waiters = [(); 3].map(|()| Manual::waiting(notify.notified()));
    notify.notify_waiters();
    assert!(!takes_a_permit(&notify));
    waiters.iter_mut().for_each(Manual::finish);
}

#[test]
fn a_future_sees_notify_waiters_before_its_first_poll_and_leaves_the_permit() {
    let notify = Notify::new();
    let mut early = Manual::new(notify.notified());
    notify.notify_one();
    notify.notify_waiters();
    assert!(early.poll().is_ready());
    assert!(takes_a_permit(&notify));
}

#[test]
fn a_dropped_waiter_gives_back_a_permit_only_if_it_had_one() {
    let notify = Notify::new();
    let released = Manual::waiting(notify.notified());
    notify.notify_waiters();
    drop(released);
    assert!(!takes_a_permit(&notify));
    let chosen = Manual::waiting(notify.notified());
    notify.notify_one();
    drop(chosen);
    assert!(takes_a_permit(&notify));
}

#[test]
fn two_threads_take_turns_without_losing_a_wake() {
    with_time_limit(|| {
        let (ping, pong) = (Notify::new(), Notify::new());
        let play = |hear: &Notify, answer: &Notify| {
            for _ in 0..1_000 {
                chaski::block_on(hear.notified());
                answer.notify_one();
            }
        };
        ping.notify_one();
        std::thread::scope(|threads| {
            threads.spawn(|| play(&ping, &pong));
            play(&pong, &ping);
        });
        assert!(takes_a_permit(&ping) && !takes_a_permit(&pong));
    });
}
