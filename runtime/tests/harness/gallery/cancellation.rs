//! What is lost when a future is dropped at an `.await`.

use std::cell::Cell;

use chaski::channel::channel;
use chaski::race::race;
use chaski::task::{spawn, yield_now};
use chaski::testing::Cut;
use chaski::time::sleep;

use super::Version::{self, Buggy, Fixed};
use crate::secs;
use crate::support::on_drop;

exhibits! {
    message_lost_in_a_race: InSomeOrders, Panic;
    half_written_frame: Always, Panic, swept;
    job_dropped_with_its_send: Always, Panic, swept;
    gauge_never_lowered: Always, Panic, swept;
}

async fn message_lost_in_a_race(version: Version) {
    let ((mail, mailbox), (tick, ticks)) = (channel(1), channel(1));
    spawn(async move { mail.send("invoice").await });
    spawn(async move {
        yield_now().await;
        yield_now().await;
        tick.send(()).await
    });
    let decode = async |message| {
        yield_now().await;
        message
    };
    let receive = async || match version {
        Buggy => decode(mailbox.recv().await).await,
        Fixed => mailbox.recv().await,
    };
    let mut message = race((receive(), async { ticks.recv().await.and(None) })).await;
    if message.is_none() {
        message = receive().await;
    }
    if version == Fixed {
        message = decode(message).await;
    }
    assert_eq!(message, Some("invoice"));
}

async fn half_written_frame(version: Version, cut: Cut) {
    let (wire, peer) = channel::<&[u8]>(1);
    let reader = spawn(async move {
        let mut bytes = Vec::new();
        while let Some(chunk) = peer.recv().await {
            bytes.extend(chunk);
            sleep(secs(1)).await;
        }
        String::from_utf8(bytes).unwrap()
    });
    wire.send(b"2:hi").await.unwrap();
    let write_frame = async {
        if version == Buggy {
            wire.send(b"5:").await?;
            wire.send(b"hello").await
        } else {
            wire.send(b"5:hello").await
        }
    };
    cut.run(write_frame).await;
    drop(wire);
    let bytes = reader.await.unwrap();
    assert!(bytes == "2:hi" || bytes == "2:hi5:hello", "the peer read {bytes}");
}

async fn job_dropped_with_its_send(version: Version, cut: Cut) {
    let ((sender, receiver), mut backlog) = (channel(1), vec!["resize"]);
    sender.send("crop").await.unwrap();
    let worker = spawn(async move {
        let mut done = 0;
        while receiver.recv().await.is_some() {
            done += 1;
        }
        done
    });
    let hand_over = async {
        match version {
            Buggy => sender.send(backlog.remove(0)).await,
            Fixed => sender.reserve().await.unwrap().send(backlog.remove(0)),
        }
    };
    cut.run(hand_over).await;
    drop(sender);
    assert_eq!(worker.await.unwrap() + backlog.len(), 2);
}

async fn gauge_never_lowered(version: Version, cut: Cut) {
    let in_flight = Cell::new(0);
    let request = async {
        in_flight.set(in_flight.get() + 1);
        let lower = || in_flight.set(in_flight.get() - 1);
        let _on_any_exit = (version == Fixed).then(|| on_drop(lower));
        sleep(secs(1)).await;
        if version == Buggy {
            lower();
        }
    };
    cut.run(request).await;
    assert_eq!(in_flight.get(), 0);
}
