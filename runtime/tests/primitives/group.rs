use std::future::pending;

use chaski::prelude::TaskOutcome::{Cancelled, Failed, Panicked, Succeeded};
use chaski::prelude::*;
use chaski::structured::with_cleanup;
use chaski::testing;
use chaski::validation::{current_policy, validation_policy_sync};

use crate::support::{Drops, Manual, ms, on_drop, panic_message, with_time_limit};

pub type Group = TaskGroup<&'static str, u32, u32>;

pub async fn after(milliseconds: u64, result: Result<u32, u32>) -> Result<u32, u32> {
    sleep(ms(milliseconds)).await;
    result
}

/// Never ends, and holds `value` until it is dropped.
pub async fn holding(value: impl Sized) -> Result<u32, u32> {
    let _held = value;
    pending().await
}

#[test]
fn outcomes_come_in_completion_order_with_their_ids_however_late_they_are_read() {
    testing::run(async |_| {
        let mut group = Group::new();
        group.spawn("slow", after(30, Ok(1)));
        group.spawn("fast", after(10, Err(2)));
        group.spawn("medium", after(20, Ok(3)));
        assert_eq!((group.next().await, group.len()), (Some(Failed("fast", 2)), 2));
        sleep(ms(100)).await;
        assert_eq!(group.next().await, Some(Succeeded("medium", 3)));
        assert_eq!(group.next().await, Some(Succeeded("slow", 1)));
        assert_eq!(group.next().await, None);
    });
}

#[test]
fn a_panic_in_a_poll_or_a_drop_is_an_outcome_and_cancels_nobody() {
    testing::run(async |_| {
        let mut group = Group::new();
        group.spawn("poll", async { panic!("in poll") });
        group.spawn("drop", holding(on_drop(|| panic!("in drop"))));
        group.spawn("fine", after(1, Ok(1)));
        let Some(Panicked("poll", error)) = group.next().await else { panic!() };
        assert_eq!(error.panic_message(), Some("in poll"));
        assert_eq!(group.next().await, Some(Succeeded("fine", 1)));
        assert!(matches!(group.shutdown().await.undelivered[..], [Panicked("drop", _)]));
    });
}

#[test]
fn dropping_the_group_cancels_its_members_without_waiting_but_not_detached_ones() {
    testing::run(async |_| {
        let (mut group, drops) = (Group::new(), Drops::default());
        group.spawn("owned", holding(drops.token()));
        group.spawn("free", after(5, Ok(1)));
        let free = group.detach(&"free").unwrap();
        yield_now().await;
        drop(group);
        assert_eq!(drops.count(), 0);
        assert_eq!((free.await, drops.count()), (Ok(Ok(1)), 1));
    });
}

#[test]
fn detach_takes_the_oldest_namesake_and_knows_no_stranger() {
    #[derive(Debug, PartialEq)]
    struct NotClone(u8);

    testing::run(async |_| {
        let mut group = TaskGroup::new();
        group.spawn(NotClone(0), after(0, Ok(0)));
        group.spawn(NotClone(1), after(9, Ok(1)));
        group.next().await;
        group.spawn(NotClone(1), after(1, Ok(2)));
        assert!(group.detach(&NotClone(0)).is_none());
        assert_eq!(group.detach(&NotClone(1)).unwrap().await, Ok(Ok(1)));
        assert_eq!(group.next().await, Some(Succeeded(NotClone(1), 2)));
    });
}

#[test]
fn a_finished_undelivered_member_can_be_detached_with_its_result() {
    testing::run(async |_| {
        let mut group = Group::new();
        group.spawn("done", after(0, Err(4)));
        sleep(ms(1)).await;
        assert_eq!(group.detach(&"done").unwrap().await, Ok(Err(4)));
        assert_eq!(group.next().await, None);
    });
}

#[test]
fn the_end_of_a_detached_task_is_not_taken_for_that_of_a_later_member() {
    testing::run(async |_| {
        let mut group = Group::new();
        group.spawn("gone", after(1, Ok(0)));
        drop(group.detach(&"gone"));
        group.spawn("slow", after(9, Ok(1)));
        group.spawn("quick", after(5, Ok(2)));
        assert_eq!(group.next().await, Some(Succeeded("quick", 2)));
    });
}

#[test]
fn shutdown_waits_for_termination_and_reports_only_what_was_undelivered() {
    testing::run(async |_| {
        let (mut group, drops) = (Group::new(), Drops::default());
        group.spawn("running", holding(drops.token()));
        group.spawn("read", after(1, Err(1)));
        group.spawn("unread", after(2, Err(2)));
        assert_eq!(group.next().await, Some(Failed("read", 1)));
        sleep(ms(5)).await;
        assert_eq!(group.shutdown().await.undelivered, [Failed("unread", 2), Cancelled("running")]);
        assert!(drops.count() == 1 && group.is_empty());
    });
}

#[test]
fn an_interrupted_shutdown_loses_nothing_and_a_late_member_is_owned() {
    testing::run(async |_| {
        let mut group = Group::new();
        group.spawn("failed", after(0, Err(1)));
        group.spawn("running", holding(()));
        drop(group.shutdown());
        sleep(ms(1)).await;
        drop(Manual::waiting(group.shutdown()));
        group.spawn("late", holding(()));
        let expected = [Failed("failed", 1), Cancelled("running"), Cancelled("late")];
        assert_eq!(group.shutdown().await.undelivered, expected);
    });
}

#[test]
fn a_dropped_next_loses_no_outcome_and_one_that_moves_wakes_its_new_task() {
    testing::run(async |_| {
        let mut group = Group::new();
        group.spawn("first", after(1, Ok(1)));
        group.spawn("second", after(5, Ok(2)));
        let woken = Manual::waiting(group.next());
        sleep(ms(2)).await;
        assert!(woken.is_woken());
        drop(woken);
        assert_eq!(group.next().await, Some(Succeeded("first", 1)));
        let mut next = group.next();
        drop(Manual::waiting(&mut next));
        assert_eq!(next.await, Some(Succeeded("second", 2)));
    });
}

#[test]
fn a_member_keeps_the_validation_policy_that_it_was_spawned_under() {
    testing::run(async |_| {
        let mut group = TaskGroup::<_, _, ()>::new();
        validation_policy_sync(ErrorPolicy::Ignore, || {
            group.spawn((), async { Ok(current_policy()) })
        });
        assert_eq!(group.next().await, Some(Succeeded((), ErrorPolicy::Ignore)));
    });
}

#[test]
fn spawning_with_no_runtime_names_the_mistake_and_adds_no_member() {
    let mut group = Group::new();
    let message = panic_message(|| group.spawn("early", holding(())));
    assert!(message.contains("`TaskGroup::spawn`") && message.contains(file!()), "{message}");
    assert_eq!(chaski::block_on(group.next()), None);
}

#[test]
fn members_dropped_with_their_runtime_are_cancelled() {
    let mut group = Group::new();
    chaski::Runtime::new().block_on(async { group.spawn("orphan", holding(())) });
    assert_eq!(chaski::block_on(group.next()), Some(Cancelled("orphan")));
}

#[test]
fn another_thread_can_take_the_outcomes() {
    with_time_limit(|| {
        let ids = chaski::block_on(async {
            let mut group = TaskGroup::<_, (), ()>::new();
            (0..5_000).for_each(|id| group.spawn(id, async { Ok(()) }));
            let read = move || {
                let outcomes = std::iter::from_fn(|| futures::executor::block_on(group.next()));
                outcomes.map(|outcome| *outcome.id()).collect::<Vec<_>>()
            };
            spawn_blocking(read).await.unwrap()
        });
        assert!(ids.into_iter().eq(0..5_000));
    });
}

#[test]
fn a_deep_chain_of_groups_is_cancelled_on_a_small_stack() {
    fn nest(group: &mut Group, depth: u32, bottom: Sender<()>) {
        group.spawn("inner", async move {
            let mut inner = Group::new();
            if depth == 0 {
                bottom.send(()).await.unwrap();
                return holding(bottom).await;
            }
            nest(&mut inner, depth - 1, bottom);
            holding(inner).await
        });
    }

    with_time_limit(|| {
        chaski::block_on(async {
            let (mut group, (bottom, news)) = (Group::new(), channel(1));
            nest(&mut group, 100_000, bottom);
            assert_eq!(news.recv().await, Some(()));
            drop(group);
            assert_eq!(news.recv().await, None);
        });
    });
}

/// Never ends, and leaves `milliseconds` of cleanup when it is dropped.
async fn slow_to_clean_up(milliseconds: u64) -> Result<u32, u32> {
    with_cleanup(async |cleanup| {
        cleanup.defer_async(sleep(ms(milliseconds)));
        pending().await
    })
    .await
}

#[test]
fn a_member_ends_when_its_cleanup_does_and_holds_back_no_other_meanwhile() {
    let test = async |clock: testing::VirtualClock| {
        let mut group = Group::new();
        group
            .spawn("untidy", async { timeout(ms(1), slow_to_clean_up(20)).await.unwrap_or(Ok(0)) });
        group.spawn("quick", after(5, Ok(1)));
        assert_eq!((group.next().await, clock.elapsed()), (Some(Succeeded("quick", 1)), ms(5)));
        assert_eq!((group.next().await, clock.elapsed()), (Some(Succeeded("untidy", 0)), ms(21)));
    };
    testing::Harness::new().spin_limit(10_000).seeds(50).check(test).unwrap();
}

#[test]
fn shutdown_sleeps_through_its_members_cleanup_and_lists_them_as_that_ends() {
    let test = async |clock: testing::VirtualClock| {
        let mut group = Group::new();
        group.spawn("slow", slow_to_clean_up(30));
        group.spawn("quick", slow_to_clean_up(10));
        clock.settle().await;
        assert_eq!(group.shutdown().await.undelivered, [Cancelled("quick"), Cancelled("slow")]);
        assert_eq!(clock.elapsed(), ms(30));
    };
    testing::Harness::new().spin_limit(10_000).seeds(50).check(test).unwrap();
}

#[test]
fn a_member_that_is_cleaning_up_can_be_detached_or_dropped_with_its_runtime() {
    let mut group = Group::new();
    testing::run(async |_| {
        for id in ["detached", "orphan"] {
            group.spawn(id, slow_to_clean_up(if id == "orphan" { 50 } else { 10 }));
        }
        sleep(ms(1)).await;
        drop(Manual::waiting(group.shutdown()));
        sleep(ms(1)).await;
        assert!(group.detach(&"detached").unwrap().await.unwrap_err().is_cancelled());
    });
    assert_eq!(chaski::block_on(group.shutdown()).undelivered, [Cancelled("orphan")]);
}
