//! Structured concurrency, beside the nearest thing that `futures` has, which awaits no cleanup.

use chaski::cancel::Run;
use chaski::structured::Scope;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use harness::{Case, Row, Stopwatch, Target, sum_below};

use crate::contenders::{self, suspend};

pub fn rows() -> Vec<Row> {
    vec![
        scopes::<3>("scope/few", "scope of 3 children that suspend once, a child"),
        scopes::<1000>("scope/many", "scope of 1,000 such children, a child"),
    ]
}

async fn child(value: u64) -> Result<u64, ()> {
    suspend().await;
    Ok(value)
}

async fn in_a_scope(children: u64) -> u64 {
    let scope = Scope::local(async |scope| {
        let joins: Vec<_> = (0..children).map(|value| scope.start(child(value))).collect();
        let mut sum = 0;
        for join in joins {
            sum += join.await?;
        }
        Ok(sum)
    });
    let Ok(Run::Completed(sum)) = scope.await else { panic!("the scope did not complete") };
    sum
}

async fn unordered(children: u64) -> u64 {
    let set: FuturesUnordered<_> = (0..children).map(child).collect();
    set.fold(0, async |sum, value| sum + value.unwrap()).await
}

async fn repeat(ops: u64, children: u64, once: impl AsyncFn(u64) -> u64) -> f64 {
    let stopwatch = Stopwatch::start();
    for _ in 0..ops / children {
        assert_eq!(once(children).await, sum_below(children));
    }
    stopwatch.per(ops)
}

fn scopes<const CHILDREN: u64>(name: &'static str, about: &'static str) -> Row {
    let cases = vec![
        Case::new("chaski", |ops| contenders::chaski::run(repeat(ops, CHILDREN, in_a_scope))),
        Case::new("futures+tokio", |ops| contenders::tokio::run(repeat(ops, CHILDREN, unordered))),
    ];
    Row::new(name, about, 60_000, cases).target(Target::Times(1.0))
}
