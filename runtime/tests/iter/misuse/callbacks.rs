use chaski::iter::{self, AsyncIterator, ErrorPolicy};

fn main() {
    let results = || iter::from_iter([Ok::<u8, u8>(1)]).results();

    // A callback whose value would be thrown away.
    results().for_each(|_| 1_u8);

    // A reporter whose own error would be thrown away.
    results().for_each(|_| ()).item_errors(ErrorPolicy::CollectAll, |_| Err::<(), u8>(1));

    // A reporter that asks for an input that the callback took.
    results().for_each_owned(|_| Err(1)).callback_errors(ErrorPolicy::CollectAll, |_, _| ());

    // A concurrent callback that cannot wait.
    results().for_each_concurrent(2, |_| ());

    // An async reporter on a synchronous source.
    let sync = iter::sync([Ok::<u8, u8>(1)]).results().collect();
    sync.item_errors_async(ErrorPolicy::CollectAll, async |_| ());

    // An error policy for a branch that is no `Result`.
    chaski::join::join((std::future::ready(1_u8),)).errors(ErrorPolicy::FailFast);
}
