//! Channels that deliver each message once.
#![allow(unused_mut, reason = "only some peers' receivers need `mut`")]

use harness::{Case, Row, Stopwatch, Target, cases, sum_below};

use super::spawn_each;
use crate::contenders::Received;

pub fn rows() -> Vec<Row> {
    vec![
        round_trip(),
        Row::new(
            "channel/stream",
            "message through capacity 64, 1 producer",
            200_000,
            stream::<1>(),
        )
        .target(Target::Times(2.0)),
        Row::new(
            "channel/fan-in",
            "message through capacity 64, 8 producers",
            200_000,
            stream::<8>(),
        )
        .target(Target::Times(2.0)),
        unbounded(),
        reserve(),
        large(),
        short_lived(),
        oneshot(),
        request(),
    ]
}

fn round_trip() -> Row {
    let cases = cases!(
        [
            chaski,
            tokio,
            tokio_set,
            tokio_multi,
            smol,
            local_sync + monoio,
            local_sync + tokio,
            kanal + monoio,
            kanal + tokio
        ],
        async |ops| {
            let (ask, mut asked) = lib::channel::<u64>(1);
            let (answer, mut answered) = lib::channel(1);
            rt::detach(async move {
                while let Some(value) = asked.recv().await.value() {
                    answer.send(value).await.unwrap();
                }
            });
            let mut sum = 0;
            let stopwatch = Stopwatch::start();
            for value in 0..ops {
                ask.send(value).await.unwrap();
                sum += answered.recv().await.unwrap();
            }
            assert_eq!(sum, sum_below(ops));
            stopwatch.per(ops)
        }
    );
    Row::new("channel/round-trip", "channel round trip, capacity 1", 100_000, cases)
        .target(Target::Times(2.0))
}

fn stream<const PRODUCERS: u64>() -> Vec<Case> {
    cases!(
        [
            chaski,
            tokio,
            tokio_set,
            tokio_multi,
            smol,
            local_sync + monoio,
            local_sync + tokio,
            kanal + monoio,
            kanal + tokio
        ],
        async |ops| {
            let (sender, mut receiver) = lib::channel(64);
            let stopwatch = Stopwatch::start();
            for _ in 0..PRODUCERS {
                let sender = sender.clone();
                rt::detach(async move {
                    for value in 0..ops / PRODUCERS {
                        sender.send(value).await.unwrap();
                    }
                });
            }
            let mut sum = 0;
            for _ in 0..ops {
                sum += receiver.recv().await.unwrap();
            }
            assert_eq!(sum, PRODUCERS * sum_below(ops / PRODUCERS));
            stopwatch.per(ops)
        }
    )
}

fn unbounded() -> Row {
    const BURST: u64 = 1000;
    let cases = cases!([chaski, tokio, local_sync + monoio], async |ops| {
        let (sender, mut receiver) = lib::unbounded_channel();
        let mut sum = 0;
        let stopwatch = Stopwatch::start();
        for _ in 0..ops / BURST {
            (0..BURST).for_each(|value| lib::send_now(&sender, value));
            for _ in 0..BURST {
                sum += receiver.recv().await.unwrap();
            }
        }
        assert_eq!(sum, ops / BURST * sum_below(BURST));
        stopwatch.per(ops)
    });
    Row::new("channel/unbounded", "unbounded message, bursts of 1,000", 400_000, cases)
        .target(Target::Times(1.0))
}

#[allow(clippy::let_unit_value, reason = "only chaski's permits can fail to send")]
fn reserve() -> Row {
    let cases = cases!([chaski, tokio, tokio + monoio], async |ops| {
        let (sender, mut receiver) = lib::channel(64);
        let stopwatch = Stopwatch::start();
        rt::detach(async move {
            for value in 0..ops {
                _ = sender.reserve().await.unwrap().send(value);
            }
        });
        let mut sum = 0;
        while let Some(value) = receiver.recv().await {
            sum += value;
        }
        assert_eq!(sum, sum_below(ops));
        stopwatch.per(ops)
    });
    Row::new("channel/reserve", "reserve, then send, through capacity 64", 200_000, cases)
        .target(Target::Times(2.0))
}

fn oneshot() -> Row {
    let cases = cases!([chaski, tokio, futures + monoio, local_sync + monoio], async |ops| {
        let mut sum = 0;
        let stopwatch = Stopwatch::start();
        for value in 0..ops {
            let (sender, receiver) = std::hint::black_box(lib::oneshot());
            sender.send(value).unwrap();
            sum += receiver.await.unwrap();
        }
        assert_eq!(sum, sum_below(ops));
        stopwatch.per(ops)
    });
    Row::new("channel/oneshot", "oneshot made, sent and received", 200_000, cases)
        .target(Target::Times(1.0))
}

fn large() -> Row {
    let cases = cases!([chaski, tokio, local_sync + monoio, kanal + tokio], async |ops| {
        let (sender, mut receiver) = lib::channel(64);
        let stopwatch = Stopwatch::start();
        rt::detach(async move {
            for value in 0..ops {
                assert!(sender.send([value; 128]).await.is_ok());
            }
        });
        let mut sum = 0;
        for _ in 0..ops {
            sum += std::hint::black_box(&receiver.recv().await.unwrap())[127];
        }
        assert_eq!(sum, sum_below(ops));
        stopwatch.per(ops)
    });
    Row::new("channel/large", "1 KB message through capacity 64", 100_000, cases)
        .target(Target::Times(1.0))
}

fn short_lived() -> Row {
    let cases = cases!([chaski, tokio, smol, local_sync + monoio, kanal + tokio], async |ops| {
        let mut sum = 0;
        let stopwatch = Stopwatch::start();
        for value in 0..ops {
            let (sender, mut receiver) = std::hint::black_box(lib::channel(8));
            sender.send(value).await.unwrap();
            sum += receiver.recv().await.unwrap();
        }
        assert_eq!(sum, sum_below(ops));
        stopwatch.per(ops)
    });
    Row::new("channel/short-lived", "channel made, used once and dropped", 100_000, cases)
        .target(Target::Times(1.0))
}

fn request() -> Row {
    const CLIENTS: u64 = 100;
    let cases = cases!([chaski, tokio, local_sync + monoio, local_sync + tokio], async |ops| {
        let (requests, mut inbox) = lib::channel::<(u64, lib::Reply<u64>)>(64);
        rt::detach(async move {
            while let Some((value, reply)) = inbox.recv().await {
                reply.send(value).unwrap();
            }
        });
        let stopwatch = Stopwatch::start();
        let sum = spawn_each!(CLIENTS, |_| {
            let requests = requests.clone();
            async move {
                let mut sum = 0;
                for value in 0..ops / CLIENTS {
                    let (reply, answer) = lib::oneshot();
                    assert!(requests.send((value, reply)).await.is_ok());
                    sum += answer.await.unwrap();
                }
                sum
            }
        });
        assert_eq!(sum.await, CLIENTS * sum_below(ops / CLIENTS));
        stopwatch.per(ops)
    });
    Row::new("channel/request", "request with a oneshot for the reply, 100 clients", 100_000, cases)
        .target(Target::Times(2.0))
}
