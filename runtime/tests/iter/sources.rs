//! The ready-made sources, and conversion to and from `Stream`.

use std::future::poll_fn;
use std::pin::pin;

use chaski::channel::channel;
use chaski::iter::ConsumptionFailure::Source;
use chaski::iter::{self, AsyncFallibleIterator, AsyncIterator};
use futures::Stream;

use crate::fixtures::*;

#[test]
fn a_receiver_yields_until_it_is_closed_and_a_dropped_wait_loses_nothing() {
    run(async {
        let (sender, mut receiver) = channel(2);
        drop_while_pending(receiver.advance());
        sender.try_send(1).unwrap();
        sender.try_send(2).unwrap();
        drop(sender);
        assert_eq!(receiver.collect().await.into_result(), Ok(vec![1, 2]));
    });
}

#[test]
fn an_unpolled_advancement_takes_nothing_from_an_iterator() {
    run(async {
        let mut source = iter::from_iter([1]);
        drop(source.next());
        assert_eq!(source.next().await, Some(1));
    });
}

#[test]
fn a_closure_is_called_afresh_after_a_dropped_advancement() {
    run(async {
        let mut calls = 0;
        let mut source = iter::from_fn(async || {
            calls += 1;
            pause(5).await;
            Some(calls)
        });
        drop_while_pending(source.next());
        assert_eq!(source.next().await, Some(2));
    });
}

#[test]
fn a_fallible_closure_fails_its_source() {
    run(async {
        let source = iter::try_from_fn(async || Err::<Option<u8>, _>("down"));
        assert_eq!(source.collect().await.into_result(), Err(Source("down")));
    });
}

#[test]
fn a_stream_round_trip_keeps_an_advancement_across_dropped_waits() {
    run(async {
        let stream = pin!(
            iter::from_iter([5, 6])
                .map_async(async |n| {
                    pause(n).await;
                    n
                })
                .into_stream()
        );
        let mut source = iter::from_stream(stream);
        drop_while_pending(source.next());
        assert_eq!(source.collect().await.into_result(), Ok(vec![5, 6]));
    });
}

#[test]
fn a_fallible_stream_ends_after_its_first_error() {
    run(async {
        let mut stream = pin!(script(&[1, 0, 2]).into_stream());
        for expected in [Some(Ok(Ok(1))), Some(Err("broken")), None, None] {
            assert_eq!(poll_fn(|cx| stream.as_mut().poll_next(cx)).await, expected);
        }
    });
}

#[test]
fn an_error_in_a_try_stream_is_a_source_failure() {
    run(async {
        let source = iter::from_try_stream(Box::pin(script(&[2, 0]).into_stream()));
        assert_eq!(
            source.results().for_each(even).await,
            stopped([1, 1, 0, 0], Source("broken"), &[], &[])
        );
    });
}
