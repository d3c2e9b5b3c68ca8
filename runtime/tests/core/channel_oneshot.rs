use chaski::block_on;
use chaski::channel::{RecvError, oneshot};

use crate::support::{Drops, Manual};

#[test]
fn the_first_send_and_the_first_receive_win() {
    let (sender, receiver) = oneshot();
    let [mut first, mut second] = [receiver.clone(), receiver].map(Manual::waiting);
    assert_eq!((sender.clone().send(1), sender.send(2)), (Ok(()), Err(2)));
    assert_eq!((first.finish(), second.finish()), (Ok(1), Err(RecvError)));
}

#[test]
fn dropping_every_sender_fails_the_receive() {
    let (sender, receiver) = oneshot::<()>();
    let mut waiting = Manual::waiting(receiver.recv());
    drop(sender.clone());
    assert!(!waiting.is_woken());
    drop(sender);
    assert_eq!(waiting.finish(), Err(RecvError));
}

#[test]
fn a_dropped_recv_leaves_the_value() {
    let (sender, receiver) = oneshot();
    let waiting = Manual::waiting(receiver.recv());
    sender.send(1).unwrap();
    drop(waiting);
    assert_eq!(block_on(receiver), Ok(1));
}

#[test]
fn with_no_receiver_a_value_is_given_back_or_dropped() {
    let (sender, receiver) = oneshot();
    drop(Manual::waiting(receiver));
    assert_eq!((sender.is_closed(), sender.send(1)), (true, Err(1)));

    let (drops, (sender, receiver)) = (Drops::default(), oneshot());
    assert!(sender.clone().send(drops.token()).is_ok());
    drop(receiver);
    assert_eq!(drops.count(), 1);
}
