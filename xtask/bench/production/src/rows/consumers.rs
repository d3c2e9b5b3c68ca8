//! Loops, adapters and consumers on a source that is always ready. One operation is one item.
//!
//! The libraries spell these too differently to share a body, so each case is only the expression
//! that sums the items, and `summed!` supplies the rest.

use std::cell::Cell;
use std::hint::black_box;
use std::ops::Range;

use chaski::iter::{self, AsyncIterator};
use futures::{Stream, StreamExt, future, stream};
use harness::{Case, Row, Stopwatch, Target, sum_below};

use crate::contenders::{self, suspend};

const ITEMS: u64 = 4_000_000;
const BATCH: usize = 500;
const LIMIT: usize = 64;

pub fn rows() -> Vec<Row> {
    vec![
        async_for(),
        for_each(),
        for_each_async(),
        with_policies(),
        batches(),
        collect(),
        adapters(),
        sync_for_each(),
        concurrent(),
    ]
}

/// A case whose body must add each of `0..ops` to `sum`, once.
macro_rules! summed {
    ($name:literal on $rt:ident, |$ops:ident, $sum:ident| $body:expr) => {
        Case::new($name, |$ops| {
            contenders::$rt::run(async move {
                let $sum = &Sum::default();
                let stopwatch = Stopwatch::start();
                let _outcome = $body;
                assert_eq!($sum.0.get(), sum_below($ops));
                stopwatch.per($ops)
            })
        })
    };
}

#[derive(Default)]
struct Sum(Cell<u64>);

impl Sum {
    fn add(&self, value: u64) {
        self.0.set(self.0.get() + value);
    }
}

/// Counts in a way that the optimizer cannot fold into a formula.
fn numbers(count: u64) -> impl Iterator<Item = u64> {
    (0..count).map(black_box)
}

/// A source written as Incan's compiler writes one.
struct Source(Range<u64>);

impl AsyncIterator for Source {
    type Item = u64;

    async fn next(&mut self) -> Option<u64> {
        Iterator::next(&mut self.0).map(black_box)
    }
}

fn peer_source(count: u64) -> impl Stream<Item = u64> + Unpin {
    stream::iter(numbers(count))
}

/// Its own inverse, so a mapped item can be restored and checked.
fn flip(value: u64) -> u64 {
    value ^ 0x55
}

fn async_for() -> Row {
    let cases = vec![
        summed!("chaski" on chaski, |ops, sum| {
            let mut source = Source(0..ops);
            while let Some(value) = source.advance().await {
                sum.add(value);
            }
        }),
        summed!("futures" on tokio, |ops, sum| {
            let mut source = peer_source(ops);
            while let Some(value) = source.next().await {
                sum.add(value);
            }
        }),
    ];
    Row::new("iter/async-for", "lowered async for, an item", ITEMS, cases)
        .target(Target::Within(1.0))
}

fn for_each() -> Row {
    let cases = vec![
        summed!("chaski" on chaski, |ops, sum| {
            Source(0..ops).map(flip).for_each(|&value| sum.add(flip(value))).await
        }),
        summed!("futures" on tokio, |ops, sum| {
            let add = |value| {
                sum.add(flip(value));
                future::ready(())
            };
            peer_source(ops).map(flip).for_each(add).await
        }),
    ];
    Row::new("iter/for-each", "map and for_each, an item", ITEMS, cases).target(Target::Within(2.0))
}

fn for_each_async() -> Row {
    let cases = vec![
        summed!("chaski" on chaski, |ops, sum| {
            let source = Source(0..ops).map_async(async |value| flip(value));
            source.for_each_async(async |&value| sum.add(flip(value))).await
        }),
        summed!("futures" on tokio, |ops, sum| {
            let source = peer_source(ops).then(async |value| flip(value));
            source.for_each(async |value| sum.add(flip(value))).await
        }),
    ];
    Row::new("iter/for-each-async", "map and for_each with async callbacks, an item", ITEMS, cases)
        .target(Target::Within(2.0))
}

fn with_policies() -> Row {
    fn parse(value: u64) -> Result<u64, u64> {
        if value.is_multiple_of(128) { Err(value) } else { Ok(value) }
    }
    let cases = vec![
        summed!("chaski" on chaski, |ops, sum| {
            let deadline = chaski::time::Instant::now() + std::time::Duration::from_secs(3600);
            (Source(0..ops).map(parse).results().for_each(|&value| sum.add(value)))
                .item_errors(black_box(iter::ErrorPolicy::CollectAll), |&error| sum.add(error))
                .stop(chaski::cancel::CancellationToken::new())
                .deadline(deadline)
                .await
        }),
        summed!("futures" on tokio, |ops, sum| {
            let token = tokio_util::sync::CancellationToken::new();
            let source = peer_source(ops).map(parse).take_until(token.cancelled());
            let run = source.for_each(async |(Ok(value) | Err(value))| sum.add(value));
            tokio::time::timeout(std::time::Duration::from_secs(3600), run).await.unwrap()
        }),
    ];
    Row::new("iter/policies", "for_each with a policy, a stop and a deadline", ITEMS / 4, cases)
        .target(Target::Within(2.0))
}

fn batches() -> Row {
    let cases = vec![
        summed!("chaski" on chaski, |ops, sum| {
            Source(0..ops).for_each_batch(BATCH, |batch| sum.add(batch.iter().sum())).await
        }),
        summed!("futures" on tokio, |ops, sum| {
            peer_source(ops).chunks(BATCH).for_each(async |batch| sum.add(batch.iter().sum())).await
        }),
    ];
    Row::new("iter/batches", "batches of 500, an item", ITEMS, cases).target(Target::Within(2.0))
}

fn collect() -> Row {
    let cases = vec![
        summed!("chaski" on chaski, |ops, sum| {
            if let iter::Collected::Completed { values, .. } = Source(0..ops).collect().await {
                sum.add(values.iter().sum());
            }
        }),
        summed!("futures" on tokio, |ops, sum| {
            sum.add(peer_source(ops).collect::<Vec<_>>().await.iter().sum())
        }),
    ];
    Row::new("iter/collect", "collect, an item", 100_000, cases).target(Target::Within(2.0))
}

fn adapters() -> Row {
    let cases = vec![
        summed!("chaski" on chaski, |ops, sum| {
            let evens = Source(0..u64::MAX).take(ops as usize).filter(|value| value % 2 == 0);
            let all = evens.flat_map(|even| [even, even + 1]).inspect(|value| _ = black_box(value));
            sum.add(all.fold(0, |total, value| total + value).await)
        }),
        summed!("futures" on tokio, |ops, sum| {
            let first = peer_source(u64::MAX).take(ops as usize);
            let evens = first.filter(|value| future::ready(value % 2 == 0));
            let all = evens.flat_map(|even| stream::iter([even, even + 1]));
            let all = all.inspect(|value| _ = black_box(value));
            sum.add(all.fold(0, |total, value| future::ready(total + value)).await)
        }),
    ];
    Row::new("iter/adapters", "take, filter, flat_map, inspect and fold, an item", ITEMS, cases)
        .target(Target::Within(2.0))
}

fn sync_for_each() -> Row {
    let cases = vec![
        summed!("chaski" on chaski, |ops, sum| {
            iter::sync(numbers(ops)).for_each(|&value| sum.add(value)).run()
        }),
        summed!("loop" on tokio, |ops, sum| numbers(ops).for_each(|value| sum.add(value))),
    ];
    Row::new("iter/sync", "for_each on a sync source, an item", ITEMS, cases)
        .target(Target::Within(1.0))
}

fn concurrent() -> Row {
    async fn callback(sum: &Sum, value: u64) {
        suspend().await;
        sum.add(value);
    }
    async fn plain(ops: u64, sum: &Sum) {
        peer_source(ops).for_each_concurrent(LIMIT, |value| callback(sum, value)).await;
    }
    async fn buffered(ops: u64, sum: &Sum) {
        use futures_buffered::BufferedStreamExt as Buffered;
        Buffered::for_each_concurrent(peer_source(ops), LIMIT, |value| callback(sum, value)).await;
    }
    let cases = vec![
        summed!("chaski" on chaski, |ops, sum| {
            let run = Source(0..ops).for_each_concurrent(LIMIT, async |&n| callback(sum, n).await);
            run.run().outcome().await
        }),
        summed!("futures+tokio" on tokio, |ops, sum| plain(ops, sum).await),
        summed!("futures_buffered+tokio" on tokio, |ops, sum| buffered(ops, sum).await),
        summed!("futures_buffered+monoio" on monoio, |ops, sum| buffered(ops, sum).await),
    ];
    Row::new(
        "iter/concurrent",
        "for_each_concurrent, limit 64, callback yields once",
        200_000,
        cases,
    )
    .target(Target::Times(4.0))
}
