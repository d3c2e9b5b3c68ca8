use chaski::incan::channel::*;
use chaski::incan::iter::AsyncIterator;

use crate::run;
use crate::support::{Manual, panic_message};

#[test]
fn a_capacity_is_raised_to_one_and_may_be_enormous() {
    for (capacity, takes_two) in [(i64::MIN, false), (0, false), (i64::MAX, true)] {
        let (sender, _receiver) = channel(capacity);
        assert!(sender.try_send(1).is_ok());
        assert_eq!(sender.try_send(2).is_ok(), takes_two);
    }
}

#[test]
fn receiver_clones_share_one_queue_and_buffered_values_survive_a_close() {
    let (sender, first) = unbounded_channel();
    let second = first.clone();
    (1..=3).for_each(|value| sender.try_send(value).unwrap());
    assert_eq!(first.try_recv(), Some(1));
    assert!(first.close() && sender.is_closed());
    assert_eq!(run(sender.send(4)), Err(SendError { value: 4 }));
    assert_eq!(run(second.fold(0, |digits, value| digits * 10 + value)), 23);
}

#[test]
fn while_one_clone_waits_anothers_close_returns_false_and_does_nothing() {
    let (sender, receiver) = channel(1);
    let mut waiting = Manual::waiting(receiver.recv());
    assert!(!receiver.clone().close());
    sender.try_send(1).unwrap();
    assert_eq!(waiting.finish(), Some(1));
}

#[test]
fn a_permit_sends_once_and_gives_its_room_back_if_unused() {
    let (sender, receiver) = channel(1);
    let unused = run(sender.reserve()).unwrap();
    let mut next = Manual::waiting(sender.reserve());
    drop(unused);
    let permit = next.finish().unwrap();
    assert_eq!([permit.send(1), permit.send(2)], [Ok(()), Err(SendError { value: 2 })]);
    assert_eq!(receiver.try_recv(), Some(1));
}

#[test]
fn a_second_oneshot_send_returns_the_value_and_a_second_receive_fails() {
    let (sender, receiver) = oneshot();
    assert_eq!([sender.send(1), sender.send(2)], [Ok(()), Err(2)]);
    assert_eq!([run(receiver.recv()), run(receiver.recv())], [Ok(1), Err(RecvError)]);
}

#[test]
fn a_broadcast_counts_in_ints_and_needs_a_positive_capacity() {
    let (sender, _first) = broadcast(i64::MAX);
    let second = sender.subscribe();
    assert_eq!((sender.send("news"), run(second.recv())), (Ok(2_i64), Ok("news")));
    assert!(panic_message(|| broadcast::<()>(-1)).contains("`capacity`"));
}
