//! `race`.

use std::future::{Ready, ready};

use chaski::race::race;

use crate::fixtures::*;

#[test]
fn the_first_arm_to_finish_wins() {
    run(async {
        assert_eq!(race((slow_even(&9), slow_even(&3), slow_even(&5))).await, Err(3));
        assert_eq!(
            race(Vec::from([9, 3, 5].each_ref().map(|n| Box::pin(slow_even(n))))).await,
            Err(3)
        );
    });
}

#[test]
fn the_leftmost_arm_wins_a_tie_and_later_ones_are_not_polled() {
    run(async {
        let log = Log::default();
        let later = async {
            log.note("polled");
            2
        };
        assert_eq!((race((ready(1), later)).await, race([ready(1), ready(2)]).await), (1, 1));
        assert!(log.events().is_empty());
    });
}

#[test]
fn losers_are_dropped_before_the_race_returns() {
    run(async {
        let log = Log::default();
        let mut raced = std::pin::pin!(race((log.hang("loser"), pause(1))));
        raced.as_mut().await;
        assert_eq!(log.events(), ["loser"]);
    });
}

#[test]
fn dropping_a_pending_race_drops_every_arm() {
    run(async {
        let log = Log::default();
        drop_while_pending(race((log.hang::<()>("a"), log.hang("b"))));
        assert_eq!(log.events(), ["a", "b"]);
    });
}

#[test]
fn a_race_of_nothing_panics() {
    assert_eq!(panic_message(|| race(Vec::<Ready<()>>::new())), "a race needs at least one arm");
}
