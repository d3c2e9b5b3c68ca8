//! The Incan programs beside this file, as a person would write them in Rust. Where a sum could
//! otherwise be vectorized, it checks for overflow as Incan's does.

use std::collections::BTreeMap;
use std::time::Duration;

use chaski::channel::channel;
use chaski::iter::{self, AsyncFallibleIterator, AsyncIterator};
use chaski::scope::{self, AsyncContextManager, ScopeExit};
use chaski::sync::{Mutex, Semaphore};
use chaski::task::{TaskGroup, TaskOutcome, spawn, yield_now};
use chaski::{join::join, race::race, time::sleep};

struct Readings {
    left: u64,
    state: i64,
}

impl AsyncIterator for Readings {
    type Item = i64;

    async fn next(&mut self) -> Option<i64> {
        self.left = self.left.checked_sub(1)?;
        self.state = (self.state * 75 + 74).rem_euclid(65537);
        Some(self.state)
    }
}

pub async fn batches(left: u64) -> i64 {
    let calibrate = |reading| if reading % 64 == 0 { Err(reading) } else { Ok(reading * 3) };
    let mut total = 0;
    let _outcome = (Readings { left, state: 1 }.map(calibrate).results())
        .for_each_batch(500, |batch| total = batch.iter().copied().fold(total, i64::strict_add))
        .ignore_item_errors()
        .await;
    total
}

pub async fn tasks(ops: u64) -> i64 {
    const WORKERS: u64 = 100;
    let (sender, results) = channel(64);
    for _ in 0..WORKERS {
        let sender = sender.clone();
        spawn(async move {
            for number in 0..(ops / WORKERS) as i64 {
                let square = spawn(async move {
                    yield_now().await;
                    number * number
                });
                sender.send(square.await.unwrap()).await.unwrap();
            }
        });
    }
    let mut total = 0;
    for _ in 0..ops {
        total += results.recv().await.unwrap();
    }
    total
}

struct Order {
    region: String,
    cents: i64,
}

struct Orders {
    pages: i64,
    waiting: Vec<Order>,
}

async fn fetch_page(page: i64) -> Result<Vec<Order>, String> {
    yield_now().await;
    let regions = ["north", "east", "south", "west"];
    let order = |cents: i64| Order { region: regions[cents as usize % 4].to_owned(), cents };
    Ok((page..page + 100).map(order).collect())
}

impl AsyncFallibleIterator for Orders {
    type Item = Order;
    type Error = String;

    async fn next(&mut self) -> Result<Option<Order>, String> {
        if self.waiting.is_empty() && self.pages > 0 {
            self.pages -= 1;
            self.waiting = fetch_page(self.pages).await?;
        }
        Ok(self.waiting.pop())
    }
}

pub async fn orders(ops: u64) -> i64 {
    let mut orders = Orders { pages: ops as i64 / 100, waiting: Vec::new() };
    let mut totals = BTreeMap::<String, i64>::new();
    while let Some(order) = orders.advance().await.unwrap() {
        match totals.get_mut(&order.region) {
            Some(total) => *total += order.cents,
            None => _ = totals.insert(order.region, order.cents),
        }
    }
    totals["north"] + totals.len() as i64
}

struct Session(i64);

impl AsyncContextManager for Session {
    type Entry<'a> = i64;
    type Exit = ();

    async fn enter(&mut self) -> i64 {
        self.0
    }

    async fn exit(&mut self, _: ScopeExit) {
        yield_now().await;
    }
}

pub async fn sessions(ops: u64) -> i64 {
    async fn ask(number: i64) -> i64 {
        yield_now().await;
        number % 1000
    }
    async fn give_up() -> i64 {
        sleep(Duration::from_secs(30)).await;
        0
    }
    let mut total = 0;
    for number in 0..ops as i64 {
        let answer = scope::with(Session(number), async |key| {
            let (first, second) = join((ask(key), ask(key + 1))).await;
            Ok::<_, ()>(race((ask(first + second), give_up())).await)
        });
        total += answer.await.unwrap();
    }
    total
}

pub async fn concurrent(ops: u64) -> i64 {
    let total = Mutex::new(0);
    let record = async |&number: &i64| {
        yield_now().await;
        *total.lock().await += number;
    };
    let numbers = iter::from_iter((0..ops as i64).rev());
    let _outcome = numbers.for_each_concurrent(64, record).run().outcome().await;
    *total.lock().await
}

pub async fn group(ops: u64) -> i64 {
    let (places, mut total) = (Semaphore::new(16), 0);
    for _ in 0..ops / 1000 {
        let mut probes = TaskGroup::new();
        for number in 0..1000 {
            let places = places.clone();
            probes.spawn(number, async move {
                let _place = places.acquire().await.unwrap();
                yield_now().await;
                if number % 10 == 0 { Err(number) } else { Ok(number) }
            });
        }
        while let Some(outcome) = probes.next().await {
            total += if let TaskOutcome::Succeeded(_, value) = outcome { value } else { 1 };
        }
    }
    total
}
