//! `join`, plain and with an error policy.

use chaski::iter::ErrorPolicy::{CollectAll, FailFast, Ignore};
use chaski::join::JoinSlot::{Failed, Ignored, Succeeded, Unfinished};
use chaski::join::join;
use chaski::task::spawn;
use chaski::time::Instant;

use crate::fixtures::*;

#[test]
fn outputs_keep_their_own_types_and_argument_order() {
    run(async {
        let start = Instant::now();
        let outputs = join((slow_even(&30), async { "text" }, slow_even(&7))).await;
        assert_eq!(outputs, (Ok(()), "text", Err(7)));
        assert_eq!(start.elapsed(), ms(30));
    });
}

#[test]
fn a_join_takes_none_to_twelve_branches() {
    run(async {
        assert_eq!(join((join(()), join(()).errors(FailFast))).await, ((), ()));
        let n = async |n: u8| n;
        let all = join((n(1), n(2), n(3), n(4), n(5), n(6), n(7), n(8), n(9), n(10), n(11), n(12)));
        assert_eq!(all.await, (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12));
    });
}

#[test]
fn branches_are_polled_left_to_right() {
    run(async {
        let log = Log::default();
        let note = async |line| log.note(line);
        join((note("a"), note("b"), note("c"))).await;
        assert_eq!(log.events(), ["a", "b", "c"]);
    });
}

#[test]
fn runtime_policies_share_one_outcome_type() {
    run(async {
        for (policy, expected, took) in [
            (FailFast, (Unfinished, Succeeded(()), Failed(5)), 5),
            (CollectAll, (Failed(9), Succeeded(()), Failed(5)), 9),
            (Ignore, (Ignored, Succeeded(()), Ignored), 9),
        ] {
            let start = Instant::now();
            assert_eq!(
                join((slow_even(&9), slow_even(&2), slow_even(&5))).errors(policy).await,
                expected
            );
            assert_eq!(start.elapsed(), ms(took));
        }
    });
}

#[test]
fn fail_fast_stops_scanning_and_drops_the_rest_before_it_returns() {
    run(async {
        let log = Log::default();
        let unpolled = async {
            log.note("polled");
            even(&2)
        };
        let branches = (log.hang::<Result<(), ()>>("dropped"), async { even(&1) }, unpolled);
        let mut joined = std::pin::pin!(join(branches).errors(FailFast));
        assert_eq!(joined.as_mut().await, (Unfinished, Failed(1), Unfinished));
        assert_eq!(log.events(), ["dropped"]);
    });
}

#[test]
fn ignore_drops_an_error_at_once() {
    run(async {
        let log = Log::default();
        let later = async {
            log.note("later");
            even(&2)
        };
        join((async { Err::<(), _>(log.on_drop("error")) }, later)).errors(Ignore).await;
        assert_eq!(log.events(), ["error", "later"]);
    });
}

#[test]
fn a_task_whose_handle_is_unfinished_runs_on() {
    run(async {
        let log = Log::default();
        let task_log = log.clone();
        let task = spawn(async move {
            pause(10).await;
            task_log.note("finished");
        });
        let slots = join((task, slow_even(&1))).errors(FailFast).await;
        assert!(matches!(slots, (Unfinished, Failed(1))));
        pause(20).await;
        assert_eq!(log.events(), ["finished"]);
    });
}

#[test]
fn dropping_a_pending_join_drops_its_branches_and_outputs() {
    run(async {
        let log = Log::default();
        drop_while_pending(join((log.hang::<()>("branch"), async { log.on_drop("output") })));
        drop_while_pending(join((log.hang::<Result<(), ()>>("fallible"),)).errors(CollectAll));
        assert_eq!(log.events(), ["branch", "output", "fallible"]);
    });
}

#[test]
fn a_panic_in_a_branch_is_a_panic_of_the_join() {
    let branch = async || -> Result<(), ()> { panic!("boom") };
    assert_eq!(panic_message(|| chaski::block_on(join((branch(),)).errors(Ignore))), "boom");
}
