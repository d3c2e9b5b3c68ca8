//! Consumers allocate nothing for an item, and hold flat memory.

use std::hint::black_box;

use chaski::block_on;
use chaski::iter::ErrorPolicy::CollectAll;
use chaski::iter::{self, AsyncIterator};
use chaski::task::yield_now;

use crate::support::heap::allocations;

/// Every seventh item is bad.
fn items(count: usize) -> impl Iterator<Item = Result<usize, usize>> {
    (0..count).map(|n| if black_box(n) % 7 == 6 { Err(n) } else { Ok(n) })
}

/// Fails for every fifth value.
fn call(n: &usize) -> Result<(), usize> {
    if n % 5 == 4 { Err(*n) } else { Ok(()) }
}

/// Each reads `count` items, meets failures of both kinds, and returns how many it saw.
const CONSUMERS: [fn(usize) -> usize; 4] = [
    |count| {
        let consumer = iter::sync(items(count)).results().for_each(call);
        consumer.item_errors(CollectAll, |_| ()).ignore_callback_errors().run().progress().seen
    },
    |count| {
        let consumer =
            iter::from_iter(items(count)).map_async(async |item| item).results().for_each(call);
        block_on(consumer.ignore_item_errors().callback_errors(CollectAll, |_, _| ()).run())
            .progress()
            .seen
    },
    |count| {
        let consumer =
            iter::from_iter(items(count)).results().for_each_batch(64, |batch| call(&batch[0]));
        block_on(consumer.ignore_item_errors().ignore_batch_errors().run()).progress().seen
    },
    |count| {
        let consumer = iter::from_iter(items(count)).results().for_each_concurrent(16, async |n| {
            yield_now().await;
            call(n)
        });
        let mut run = consumer.ignore_item_errors().callback_errors(CollectAll, |_, _| ()).run();
        block_on(run.outcome()).progress().seen
    },
];

/// Growing a buffer counts as an allocation, so an equal count also means flat memory.
fn assert_flat(count: usize) {
    for (index, consume) in CONSUMERS.into_iter().enumerate() {
        let allocations_for = |count| {
            let before = allocations();
            assert_eq!(consume(count), count);
            allocations() - before
        };
        // Starts this thread's runtime and lets its own tables grow.
        allocations_for(2_000);
        assert_eq!(allocations_for(count), allocations_for(2_000), "consumer {index}");
    }
}

#[test]
#[ignore = "needs an optimized build: cargo test --release --test iter -- --ignored"]
fn memory_is_flat_over_a_hundred_million_items() {
    assert_flat(100_000_000);
}

#[test]
fn allocations_do_not_grow_with_the_items() {
    assert_flat(100_000);
}
