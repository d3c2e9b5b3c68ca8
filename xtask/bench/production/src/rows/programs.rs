//! Small whole programs, in which the runtime shares the time with ordinary work.
#![allow(unused_mut, reason = "only some peers' receivers need `mut`")]

use std::time::{Duration, Instant};

use harness::{Row, Stopwatch, Target, Unit, cases, scatter, sum_below};

use super::spawn_each;
use crate::contenders::suspend;

const PATIENCE: Duration = Duration::from_secs(30);

pub fn rows() -> Vec<Row> {
    vec![pipeline(), fan_out(), wake_up_latency()]
}

/// Four readers send lines to a parser, which hands batches to a writer. Each wait has a timeout.
fn pipeline() -> Row {
    const READERS: u64 = 4;
    const BATCH: usize = 100;
    let cases = cases!([chaski, tokio, tokio_set, tokio_multi], async |ops| {
        let (line_sender, mut lines) = lib::channel(64);
        let (batch_sender, mut batches) = lib::channel(4);
        let stopwatch = Stopwatch::start();
        for _ in 0..READERS {
            let sender = line_sender.clone();
            rt::detach(async move {
                for value in 0..ops / READERS {
                    sender.send(format!("reading={value}")).await.unwrap();
                }
            });
        }
        drop(line_sender);
        rt::detach(async move {
            let mut batch: Vec<u64> = Vec::with_capacity(BATCH);
            while let Some(line) = rt::timeout(PATIENCE, lines.recv()).await.unwrap() {
                batch.push(line.split_once('=').unwrap().1.parse().unwrap());
                if batch.len() == BATCH {
                    let full = std::mem::replace(&mut batch, Vec::with_capacity(BATCH));
                    batch_sender.send(full).await.unwrap();
                }
            }
            batch_sender.send(batch).await.unwrap();
        });
        let mut sum = 0;
        while let Some(batch) = batches.recv().await {
            let delivery = async {
                suspend().await;
                batch.iter().sum::<u64>()
            };
            sum += rt::timeout(PATIENCE, delivery).await.unwrap();
        }
        assert_eq!(sum, READERS * sum_below(ops / READERS));
        stopwatch.per(ops)
    });
    Row::new("program/pipeline", "parse, batch and deliver with timeouts, a line", 100_000, cases)
        .target(Target::TimesTokio(2.0))
}

/// Each request asks eight backends at once under one deadline. A quarter of the calls fail, and
/// are retried.
fn fan_out() -> Row {
    const CLIENTS: u64 = 50;
    const BACKENDS: u64 = 8;
    let cases = cases!([chaski, tokio, tokio_set, tokio_multi], async |ops| {
        let stopwatch = Stopwatch::start();
        let backends = [(); BACKENDS as usize].map(|()| {
            let (sender, mut calls) = lib::channel::<(u64, lib::Reply<Option<u64>>)>(64);
            rt::detach(async move {
                let mut served = 0;
                while let Some((value, reply)) = calls.recv().await {
                    served += 1;
                    reply.send((!scatter(served).is_multiple_of(4)).then_some(value)).unwrap();
                }
            });
            sender
        });
        let sum = spawn_each!(CLIENTS, |_| {
            let backends = backends.clone();
            async move {
                let mut sum = 0;
                for value in 0..ops / CLIENTS {
                    let deadline = rt::Instant::now() + PATIENCE;
                    let answers = spawn_each!(BACKENDS, |backend| {
                        let backend = backends[backend as usize].clone();
                        async move {
                            loop {
                                let (reply, answer) = lib::oneshot();
                                assert!(backend.send((value, reply)).await.is_ok());
                                let answer = rt::timeout_at(deadline, answer).await.unwrap();
                                if let Some(value) = answer.unwrap() {
                                    break value;
                                }
                            }
                        }
                    });
                    sum += answers.await;
                }
                sum
            }
        });
        assert_eq!(sum.await, CLIENTS * BACKENDS * sum_below(ops / CLIENTS));
        stopwatch.per(ops)
    });
    Row::new("program/fan-out", "request to 8 backends, with retries and a deadline", 5000, cases)
        .target(Target::TimesTokio(2.0))
}

/// How long a message waits for its receiver to run, while 100 other tasks are always ready.
fn wake_up_latency() -> Row {
    let cases = cases!([chaski, tokio, tokio_set], async |ops| {
        for _ in 0..100 {
            rt::detach(async {
                loop {
                    suspend().await;
                }
            });
        }
        let (sender, mut receiver) = lib::channel(1);
        rt::detach(async move {
            for _ in 0..ops {
                sender.send(Instant::now()).await.unwrap();
                suspend().await;
            }
        });
        let mut waits = Vec::with_capacity(ops as usize);
        for _ in 0..ops {
            waits.push(receiver.recv().await.unwrap().elapsed());
        }
        waits.sort();
        waits[waits.len() * 99 / 100].as_secs_f64() * 1e6
    });
    Row::new("program/latency", "99th-percentile wake-up among 100 busy tasks", 5000, cases)
        .unit(Unit::Microseconds)
        .target(Target::TimesTokio(2.0))
}
