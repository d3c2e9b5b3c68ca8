use chaski::channel::channel;
use futures::StreamExt;

use crate::support::Manual;

#[test]
fn a_receiver_is_a_stream_that_ends_with_its_senders() {
    chaski::block_on(async {
        let (sender, receiver) = channel(1);
        chaski::task::spawn(async move {
            for value in 0..3 {
                sender.send(value).await.unwrap();
            }
        });
        assert_eq!(receiver.collect::<Vec<_>>().await, [0, 1, 2]);
    });
}

#[test]
fn a_stream_that_is_no_longer_polled_keeps_nothing_from_other_receivers() {
    let (sender, mut idle) = channel(1);
    drop(Manual::waiting(idle.next()));
    let mut waiting = Manual::waiting(idle.recv());
    sender.try_send(1).unwrap();
    assert_eq!(waiting.finish(), Some(1));
}
