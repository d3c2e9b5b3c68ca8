//! Channels that deliver each message to every receiver. One operation is one delivery.
#![allow(unused_mut, reason = "only some peers' receivers need `mut`")]

use harness::{Row, Stopwatch, Target, cases, sum_below};

use super::spawn_each;
use crate::contenders::suspend;

const RECEIVERS: u64 = 16;

pub fn rows() -> Vec<Row> {
    vec![broadcast(), watch()]
}

fn broadcast() -> Row {
    const CAPACITY: usize = 64;
    let cases = cases!(
        [chaski, tokio, tokio_set, async_broadcast + tokio, async_broadcast + monoio],
        async |ops| {
            let (sender, mut receivers) = lib::broadcast(CAPACITY, RECEIVERS);
            let stopwatch = Stopwatch::start();
            let sum = spawn_each!(RECEIVERS, |_| {
                let mut receiver = receivers.pop().unwrap();
                async move {
                    let mut sum = 0;
                    for _ in 0..ops / RECEIVERS {
                        sum += receiver.recv().await.unwrap();
                    }
                    sum
                }
            });
            for value in 0..ops / RECEIVERS {
                lib::publish(&sender, value).await;
                // Most of these channels never make a sender wait, so it lets the receivers keep up.
                if value % (CAPACITY as u64 / 2) == 0 {
                    suspend().await;
                }
            }
            assert_eq!(sum.await, RECEIVERS * sum_below(ops / RECEIVERS));
            stopwatch.per(ops)
        }
    );
    Row::new("channel/broadcast", "broadcast delivery, 16 receivers", 480_000, cases)
        .target(Target::Times(2.0))
}

fn watch() -> Row {
    let cases = cases!([chaski, tokio, tokio_set, tokio + compio], async |ops| {
        let (sender, receiver) = lib::watch(0);
        let stopwatch = Stopwatch::start();
        let sum = spawn_each!(RECEIVERS, |_| {
            let mut receiver = receiver.clone();
            async move {
                let mut sum = 0;
                while receiver.changed().await.is_ok() {
                    sum += lib::latest(&receiver);
                }
                sum
            }
        });
        for value in 0..ops / RECEIVERS {
            sender.send(value).unwrap();
            suspend().await;
        }
        drop(sender);
        assert_eq!(sum.await, RECEIVERS * sum_below(ops / RECEIVERS), "no value is skipped");
        stopwatch.per(ops)
    });
    Row::new("channel/watch", "watch delivery, 16 receivers", 160_000, cases)
        .target(Target::Times(3.0))
}
