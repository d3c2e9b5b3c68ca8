use chaski::prelude::*;
use chaski::testing;
use chaski::time::Instant;

use crate::support::{Manual, ms};

#[test]
fn a_task_that_is_too_slow_goes_on_and_its_handle_comes_back() {
    testing::run(async |_| {
        let start = Instant::now();
        let outcome = timeout_join(ms(3), spawn(sleep(ms(5)))).await;
        let TimeoutJoinOutcome::TimedOut(handle) = outcome else { panic!("{outcome:?}") };
        assert_eq!(start.elapsed(), ms(3));
        assert!(matches!(timeout_join(ms(3), handle).await, TimeoutJoinOutcome::Completed(())));
        assert_eq!(start.elapsed(), ms(5));
    });
}

#[test]
fn a_finished_task_wins_against_no_time_however_much_budget_is_left() {
    chaski::block_on(async {
        let handles: Vec<_> = (0..1_000).map(|_| spawn(async {})).collect();
        yield_now().await;
        for handle in handles {
            let outcome = timeout_join(Duration::ZERO, handle).await;
            assert!(matches!(outcome, TimeoutJoinOutcome::Completed(())));
        }
    });
}

#[test]
fn an_aborted_task_is_a_failed_join() {
    chaski::block_on(async {
        let handle = spawn(async {});
        handle.abort();
        let outcome = timeout_join(Duration::MAX, handle).await;
        assert!(matches!(outcome, TimeoutJoinOutcome::JoinFailed(error) if error.is_cancelled()));
    });
}

#[test]
fn dropping_the_wait_detaches_the_task() {
    testing::run(async |_| {
        let (sender, receiver) = oneshot();
        drop(Manual::waiting(timeout_join(ms(1), spawn(async { sender.send(7) }))));
        assert_eq!(receiver.await, Ok(7));
    });
}
