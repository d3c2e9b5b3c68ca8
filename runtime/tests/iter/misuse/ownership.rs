use chaski::iter::{self, AsyncIterator};

fn main() {
    // A borrowing callback that keeps its input.
    let mut kept = Vec::new();
    let _ = iter::from_iter([String::new()]).for_each(|text| kept.push(text));

    // A callback that can be called only once.
    let once = String::new();
    let _ = iter::from_iter([1]).map(move |_| drop(once));

    // Two advancements of one source at a time.
    let mut source = iter::from_iter([1]);
    let _ = chaski::join::join((source.next(), source.next()));
}
