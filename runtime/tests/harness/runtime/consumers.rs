//! Consumers. However a stop falls among the tasks, every item that was sent is in one place.

use std::cell::RefCell;

use chaski::cancel::CancellationToken;
use chaski::channel::{Receiver, channel};
use chaski::iter::{AsyncIterator as _, Attempted, Collected, Consumption};
use chaski::task::{spawn, yield_now};
use chaski::testing::{Cut, VirtualClock};

const ITEMS: u8 = 3;

/// A source that another task feeds, and a token that a third may cancel at any moment.
fn feed() -> (Receiver<u8>, CancellationToken) {
    let ((sender, receiver), stop) = (channel(1), CancellationToken::new());
    spawn(async move {
        for item in 0..ITEMS {
            sender.send(item).await.unwrap();
        }
    });
    let stopper = stop.clone();
    spawn(async move {
        yield_now().await;
        stopper.cancel();
    });
    (receiver, stop)
}

/// The items that an outcome hands back.
fn returned<S, E, F>(outcome: Consumption<u8, S, E, F>, delivered: usize) -> Vec<u8> {
    let (Consumption::Completed(progress) | Consumption::Stopped { progress, .. }) = &outcome;
    assert_eq!(progress.delivered, delivered);
    match outcome {
        Consumption::Stopped { pending, attempted: Attempted::Retained(inputs), .. } => {
            [inputs, pending].concat()
        }
        Consumption::Stopped { pending, .. } => pending,
        Consumption::Completed(_) => Vec::new(),
    }
}

async fn assert_all_found(mut found: Vec<u8>, unread: &Receiver<u8>) {
    while let Some(item) = unread.recv().await {
        found.push(item);
    }
    found.sort_unstable();
    assert_eq!(found, Vec::from_iter(0..ITEMS));
}

#[chaski::test(exhaustive, forbid_leftovers)]
async fn for_each_accounts_for_every_item(_: VirtualClock) {
    let ((receiver, stop), mut done) = (feed(), Vec::new());
    let store = async |item: &u8| {
        yield_now().await;
        done.push(*item);
    };
    let outcome = receiver.clone().for_each_async(store).stop(stop).run().await;
    assert_all_found([returned(outcome, done.len()), done].concat(), &receiver).await;
}

#[chaski::test(exhaustive, forbid_leftovers)]
async fn for_each_batch_accounts_for_every_item(_: VirtualClock) {
    let ((receiver, stop), mut done) = (feed(), Vec::new());
    let store = async |batch: &Vec<u8>| {
        yield_now().await;
        done.extend(batch);
    };
    let outcome = receiver.clone().for_each_batch_async(2, store).stop(stop).run().await;
    assert_all_found([returned(outcome, done.len()), done].concat(), &receiver).await;
}

#[chaski::test(exhaustive, forbid_leftovers)]
async fn collect_accounts_for_every_item(_: VirtualClock) {
    let (receiver, stop) = feed();
    let (Collected::Completed { values, .. } | Collected::Stopped { values, .. }) =
        receiver.clone().collect().stop(stop).run().await;
    assert_all_found(values, &receiver).await;
}

#[chaski::test(seeds = 300, forbid_leftovers)]
async fn a_concurrent_run_accounts_for_every_item(_: VirtualClock, cut: Cut) {
    let ((receiver, stop), done) = (feed(), RefCell::new(Vec::new()));
    let store = async |&item: &u8| {
        yield_now().await;
        if item == 1 {
            return Err("refused");
        }
        done.borrow_mut().push(item);
        Ok(())
    };
    let mut run = receiver.clone().for_each_concurrent(2, store).stop(stop).run();
    let outcome = loop {
        if let Some(outcome) = cut.run(run.outcome()).await {
            break outcome;
        }
    };
    let (in_flight, done) = (run.shutdown().await, done.take());
    assert_all_found([returned(outcome, done.len()), in_flight, done].concat(), &receiver).await;
}

#[chaski::test(exhaustive, forbid_leftovers)]
async fn a_cut_advancement_of_sync_adapters_loses_no_item(_: VirtualClock, cut: Cut) {
    let (mut source, mut items) =
        (feed().0.filter(|item| *item != 1).map(|item| item * 10).take(9), Vec::new());
    loop {
        match cut.run(source.next()).await {
            Some(Some(item)) => items.push(item),
            Some(None) => break,
            None => {}
        }
    }
    assert_eq!(items, [0, 20]);
}
