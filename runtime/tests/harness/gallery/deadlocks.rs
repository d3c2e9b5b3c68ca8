//! Waits that never end.

use std::cell::Cell;
use std::pin::pin;
use std::rc::Rc;

use chaski::channel::channel;
use chaski::sync::{Mutex, Notify, RwLock};
use chaski::task::{spawn, yield_now};
use chaski::time::{sleep, timeout};

use super::Version::{self, Buggy, Fixed};
use crate::secs;

exhibits! {
    locks_taken_in_two_orders: InSomeOrders, Deadlock;
    lost_wakeup: InSomeOrders, Deadlock;
    second_read_lock_behind_a_writer: InSomeOrders, Deadlock;
    lock_held_while_sending_to_a_full_channel: InSomeOrders, Deadlock;
    lock_held_by_an_unpolled_future: Always, Deadlock;
    forgotten_sender_keeps_a_channel_open: Always, Deadlock;
}

async fn locks_taken_in_two_orders(version: Version) {
    let (checking, savings) = (Mutex::new(()), Mutex::new(()));
    let transfer = async |first: Mutex<()>, second: Mutex<()>| {
        let _first = first.lock().await;
        yield_now().await;
        let _second = second.lock().await;
    };
    let other = spawn(transfer(checking.clone(), savings.clone()));
    yield_now().await;
    yield_now().await;
    match version {
        Buggy => transfer(savings, checking).await,
        Fixed => transfer(checking, savings).await,
    }
    other.await.unwrap();
}

async fn lost_wakeup(version: Version) {
    let (signal, is_done) = (Notify::new(), Rc::new(Cell::new(false)));
    let (heard, seen) = (signal.clone(), Rc::clone(&is_done));
    let waiter = spawn(async move {
        if version == Buggy || !seen.get() {
            heard.notified().await;
        }
    });
    spawn(async move {
        is_done.set(true);
        signal.notify_waiters();
    });
    waiter.await.unwrap();
}

async fn second_read_lock_behind_a_writer(version: Version) {
    let settings = RwLock::new(1);
    let (read, written) = (settings.clone(), settings);
    let writer = spawn(async move { *written.write().await += 1 });
    let reader = spawn(async move {
        let outer = read.read().await;
        yield_now().await;
        match version {
            Buggy => *outer + *read.read().await,
            Fixed => *outer + *outer,
        }
    });
    writer.await.unwrap();
    assert_eq!(reader.await.unwrap() % 2, 0);
}

async fn lock_held_while_sending_to_a_full_channel(version: Version) {
    let ((sender, receiver), statistics) = (channel(1), Mutex::new(0));
    let shared = statistics.clone();
    let consumer = spawn(async move {
        drop(shared.lock().await);
        while receiver.recv().await.is_some() {}
    });
    spawn(async move {
        for job in 0..2 {
            let mut sent = statistics.lock().await;
            *sent += 1;
            let _kept = (version == Buggy).then_some(sent);
            sender.send(job).await.unwrap();
        }
    });
    consumer.await.unwrap();
}

async fn lock_held_by_an_unpolled_future(version: Version) {
    let cache = Mutex::new(());
    let held = cache.lock_owned().await;
    spawn(async move {
        sleep(secs(5)).await;
        drop(held);
    });
    let mut refresh = pin!(cache.lock());
    let attempt = match version {
        Buggy => timeout(secs(1), &mut refresh).await,
        Fixed => timeout(secs(1), cache.lock()).await,
    };
    assert!(attempt.is_err());
    drop(cache.lock().await);
}

async fn forgotten_sender_keeps_a_channel_open(version: Version) {
    let (sender, receiver) = channel(4);
    for part in 1..=2 {
        let sender = sender.clone();
        spawn(async move { sender.send(part).await });
    }
    let _kept = (version == Buggy).then_some(sender);
    let mut total = 0;
    while let Some(part) = receiver.recv().await {
        total += part;
    }
    assert_eq!(total, 3);
}
