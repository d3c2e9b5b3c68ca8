//! The lazy adapters.

use chaski::iter::{self, AsyncFallibleIterator, AsyncIterator};

use crate::fixtures::*;

#[test]
fn making_adapters_advances_and_calls_nothing() {
    run(async {
        let log = Log::default();
        let mapped = script(&[1])
            .logged(&log)
            .map(|_| log.note("map"))
            .map_async(async |()| log.note("map_async"));
        let _pipeline = mapped.filter(|()| true).flat_map(Some).take(1);
        assert!(log.events().is_empty());
    });
}

#[test]
fn map_reads_one_item_and_calls_once_for_each_advancement() {
    run(async {
        let log = Log::default();
        let mut mapped = script(&[1, 2]).logged(&log).map(|item| log.note(format!("{item:?}")));
        assert_eq!(mapped.next().await, Ok(Some(())));
        assert_eq!(log.events(), ["read", "Ok(1)"]);
    });
}

#[test]
fn map_forwards_failure_and_exhaustion_without_a_call() {
    run(async {
        let log = Log::default();
        let mut mapped =
            script(&[0]).map(|_| log.note("map")).map_async(async |()| log.note("map_async"));
        assert_eq!((mapped.next().await, mapped.next().await), (Err("broken"), Ok(None)));
        assert!(log.events().is_empty());
    });
}

#[test]
fn an_error_from_a_mapping_callback_is_an_item() {
    run(async {
        let mut mapped = script(&[1]).map(|_| Err::<(), _>("bad"));
        assert_eq!(mapped.next().await, Ok(Some(Err("bad"))));
    });
}

#[test]
fn an_async_map_is_awaited_in_source_order() {
    run(async {
        let mapped = iter::from_iter([30, 10, 20]).map_async(async |n| {
            pause(n).await;
            n + 1
        });
        assert_eq!(mapped.collect().await.into_result(), Ok(vec![31, 11, 21]));
    });
}

#[test]
fn a_dropped_async_map_loses_only_the_item_in_hand() {
    run(async {
        let mut mapped = iter::from_iter([5, 6]).map_async(async |n| {
            pause(n).await;
            n
        });
        drop_while_pending(mapped.next());
        assert_eq!(mapped.next().await, Some(6));
    });
}

#[test]
fn take_never_advances_past_its_last_item() {
    run(async {
        for (count, reads) in [(0, 0), (2, 2), (9, 4)] {
            let log = Log::default();
            let outcome = script(&[1, 2, 3]).logged(&log).take(count).collect().await;
            assert_eq!((outcome.progress().seen, log.events().len()), (count.min(3), reads));
        }
    });
}

#[test]
fn take_leaves_the_rest_of_a_lent_source() {
    run(async {
        let mut source = iter::from_iter(1..);
        assert_eq!(source.by_ref().take(2).fold(0, |sum, n| sum + n).await, 3);
        assert_eq!(Box::new(source).next().await, Some(3));
    });
}

#[test]
fn a_dropped_advancement_loses_nothing_in_the_other_adapters() {
    run(async {
        let source =
            script(&[1, 2]).taking(5).map(Result::unwrap).inspect(|_| ()).map_err(str::len);
        let mut source = source.filter(|_| true).flat_map(Some).take(2);
        for expected in [1, 2] {
            drop_while_pending(source.advance());
            assert_eq!(source.advance().await, Ok(Some(expected)));
        }
    });
}

#[test]
fn filter_inspect_and_flat_map_keep_source_order() {
    run(async {
        let log = Log::default();
        let source =
            iter::from_iter(0..5).filter(|&n| n != 2).inspect(|n| log.note(n)).flat_map(|n| 0..n);
        assert_eq!(source.take(4).collect().await.into_result(), Ok(vec![0, 0, 1, 2]));
        assert_eq!(log.events(), ["0", "1", "3"]);
    });
}

#[test]
fn a_fallible_fold_ends_at_the_source_error() {
    run(async {
        let sum = |steps| script(steps).map_err(str::len).fold(0, |sum, item| sum + item.unwrap());
        assert_eq!((sum(&[1, 2]).await, sum(&[1, 0, 2]).await), (Ok(3), Err(6)));
    });
}

#[test]
fn dropping_a_pending_fold_drops_its_value() {
    run(async {
        let log = Log::default();
        drop_while_pending(script(&[1]).taking(5).fold(log.on_drop("value"), |value, _| value));
        assert_eq!(log.events(), ["value"]);
    });
}
