//! Channels. Whatever is cut, every value arrives once, in order, or stays with its sender.

use chaski::channel::{Receiver, broadcast, channel, oneshot, watch};
use chaski::task::{spawn, yield_now};
use chaski::testing::{Cut, VirtualClock};

async fn drain(receiver: Receiver<u8>) -> Vec<u8> {
    let mut values = Vec::new();
    while let Some(value) = receiver.recv().await {
        values.push(value);
    }
    values
}

#[chaski::test(exhaustive, forbid_leftovers)]
async fn two_receivers_share_every_value(_: VirtualClock, cut: Cut) {
    let (sender, receiver) = channel(1);
    spawn(async move {
        for value in 1..=3 {
            sender.send(value).await.unwrap();
        }
    });
    let other = spawn(drain(receiver.clone()));
    let mine = cut.run(receiver.recv()).await.flatten();
    let mut values = other.await.unwrap();
    assert!(values.is_sorted());
    values.extend(mine);
    values.sort_unstable();
    assert_eq!(values, [1, 2, 3]);
}

#[chaski::test(exhaustive, forbid_leftovers)]
async fn a_send_that_is_cut_sends_nothing_and_frees_its_room(_: VirtualClock, cut: Cut) {
    let (sender, receiver) = channel(1);
    sender.try_send(1).unwrap();
    let (rival, values) = (sender.clone(), spawn(drain(receiver)));
    spawn(async move { rival.send(2).await.unwrap() });
    let sent = cut.run(sender.send(3)).await.is_some();
    let reserved = cut.run(sender.reserve()).await.map(|room| room.unwrap().send(4)).is_some();
    drop(sender);
    let mut values = values.await.unwrap();
    values.sort_unstable();
    let expected = [Some(1), Some(2), sent.then_some(3), reserved.then_some(4)];
    assert_eq!(values, Vec::from_iter(expected.into_iter().flatten()));
}

#[chaski::test(exhaustive, forbid_leftovers)]
async fn a_oneshot_keeps_its_value_for_the_next_try(_: VirtualClock, cut: Cut) {
    let (sender, receiver) = oneshot();
    spawn(async move { sender.send(7).unwrap() });
    let value = loop {
        if let Some(value) = cut.run(receiver.recv()).await {
            break value;
        }
    };
    assert_eq!(value, Ok(7));
}

#[chaski::test(exhaustive, forbid_leftovers)]
async fn a_watcher_always_sees_the_last_value(_: VirtualClock, cut: Cut) {
    let (sender, receiver) = watch(0);
    spawn(async move {
        for value in 1..=3 {
            sender.send(value).unwrap();
            yield_now().await;
        }
    });
    let mut seen = Vec::new();
    loop {
        match cut.run(receiver.changed()).await {
            Some(Ok(())) => seen.push(receiver.latest()),
            Some(Err(_)) => break,
            None => {}
        }
    }
    assert!(seen.is_sorted_by(|a, b| a < b) && seen.last() == Some(&3), "{seen:?}");
}

#[chaski::test(exhaustive, forbid_leftovers)]
async fn a_broadcast_receiver_gets_each_value_or_counts_it_as_missed(_: VirtualClock, cut: Cut) {
    use chaski::channel::BroadcastRecvError::{Closed, Lagged};

    let (sender, receiver) = broadcast(2);
    spawn(async move {
        for value in 0..4 {
            sender.send(value).unwrap();
            yield_now().await;
        }
    });
    let mut next = 0;
    loop {
        match cut.run(receiver.recv()).await {
            Some(Ok(value)) => assert_eq!(std::mem::replace(&mut next, value + 1), value),
            Some(Err(Lagged(missed))) => next += missed,
            Some(Err(Closed)) => break,
            None => {}
        }
    }
    assert_eq!(next, 4);
}
