use chaski::iter::{self, AsyncIterator, ErrorPolicy};

fn main() {
    let results = || iter::from_iter([Ok::<u8, u8>(1)]).results();

    // An item policy, where items cannot fail.
    iter::from_iter([1]).for_each(|_| ()).ignore_item_errors();

    // A callback policy, where the callback cannot fail.
    results().for_each(|_| ()).ignore_callback_errors();

    // A batch policy, where there are no batches.
    results().for_each(|_| Err(1)).ignore_batch_errors();

    // A policy that could be `CollectAll`, with nowhere for the errors to go.
    results().for_each(|_| ()).item_policy(ErrorPolicy::CollectAll);
}
