//! A task group as a context manager.

use chaski::prelude::TaskOutcome::{Failed, Panicked};
use chaski::prelude::*;
use chaski::scope::{self, AsyncContextManager, ScopeExit, ScopeFailure};
use chaski::task::TaskGroupFailure;
use chaski::testing;

use crate::group::{Group, after, holding};
use crate::support::{Drops, ms};

#[test]
fn an_orderly_exit_waits_for_every_member_and_any_other_shuts_them_down() {
    use ScopeExit::*;
    for exit in [Success, Return, Break, Continue, Error, Panic, Cancelled] {
        testing::run(async |_| {
            let mut group = Group::new();
            group.spawn("late", after(5, Err(1)));
            let waits = matches!(exit, Success | Return | Break | Continue);
            let failure = TaskGroupFailure { failures: vec![Failed("late", 1)] };
            assert_eq!(group.exit(exit).await.err(), waits.then_some(failure), "{exit:?}");
            assert!(group.is_empty());
        });
    }
}

#[test]
fn the_failure_holds_the_unread_failures_and_panics_in_completion_order() {
    let ended = testing::run(async |_| {
        scope::with(Group::new(), async |group| {
            group.spawn("read", after(0, Err(0)));
            group.next().await;
            group.spawn("failed", after(2, Err(2)));
            group.spawn("fine", after(1, Ok(1)));
            group.spawn("panicked", async { panic!("boom") });
            Ok::<_, ()>(())
        })
        .await
    });
    let Err(ScopeFailure::Exit(failure)) = ended else { panic!("{ended:?}") };
    assert!(matches!(failure.failures[..], [Panicked("panicked", _), Failed("failed", 2)]));
    assert!(failure.to_string().ends_with(r#"panicked with message "boom"; "failed": 2"#));
}

#[test]
fn a_failed_body_is_kept_beside_the_members_failures() {
    testing::run(async |_| {
        let drops = Drops::default();
        let ended = scope::with(Group::new(), async |group| {
            group.spawn("failed", after(0, Err(1)));
            group.spawn("running", holding(drops.token()));
            sleep(ms(1)).await;
            Err::<(), _>("body")
        });
        let members = TaskGroupFailure { failures: vec![Failed("failed", 1)] };
        assert_eq!(ended.await, Err(ScopeFailure::Multiple(Some("body"), vec![members])));
        assert_eq!(drops.count(), 1);
    });
}

#[test]
fn an_unread_success_is_dropped_while_the_exit_still_waits() {
    testing::run(async |_| {
        let (mut group, lock) = (TaskGroup::<_, _, ()>::new(), Mutex::new(()));
        for lock in [lock.clone(), lock] {
            group.spawn((), async move { Ok(lock.lock_owned().await) });
        }
        assert!(group.exit(ScopeExit::Success).await.is_ok());
    });
}

#[test]
fn cancelling_the_scope_in_its_exit_cancels_the_members_and_is_not_swallowed() {
    testing::run(async |_| {
        let drops = Drops::default();
        let held = drops.token();
        let task = spawn(scope::with(Group::new(), async |group| {
            group.spawn("running", holding(held));
            Ok::<_, ()>(())
        }));
        sleep(ms(1)).await;
        task.abort();
        assert!(task.await.unwrap_err().is_cancelled());
        yield_now().await;
        assert_eq!(drops.count(), 1);
    });
}

#[test]
fn members_of_nested_groups_that_fail_at_one_instant_each_surface_once() {
    let ended = testing::run(async |_| {
        scope::with(Group::new(), async |outer| {
            outer.spawn("outer", after(5, Err(1)));
            scope::with(Group::new(), async |inner| {
                inner.spawn("inner", after(5, Err(2)));
                Ok::<_, ()>(())
            })
            .await
        })
        .await
    });
    let exits = [Failed("inner", 2), Failed("outer", 1)]
        .map(|failure| TaskGroupFailure { failures: vec![failure] });
    assert_eq!(
        ended.map_err(ScopeFailure::flatten),
        Err(ScopeFailure::Multiple(None, exits.into()))
    );
}

#[test]
fn leaving_a_loop_over_a_group_cancels_the_rest() {
    testing::run(async |_| {
        let (mut group, drops) = (Group::new(), Drops::default());
        group.spawn("quick", after(1, Ok(1)));
        group.spawn("running", holding(drops.token()));
        assert_eq!(group.take(1).fold(0, |count, _| count + 1).await, 1);
        yield_now().await;
        assert_eq!(drops.count(), 1);
    });
}
