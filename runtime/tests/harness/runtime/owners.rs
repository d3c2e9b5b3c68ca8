//! Handles, groups, tokens, timers and scopes.

use chaski::cancel::CancellationToken;
use chaski::structured::{Scope, blocking, with_cleanup};
use chaski::task::{TaskGroup, spawn, yield_now};
use chaski::testing::{Cut, VirtualClock};
use chaski::time::{Instant, interval};

use crate::secs;
use crate::support::{Drops, Log};

#[chaski::test(exhaustive, forbid_leftovers)]
async fn an_aborted_task_is_dropped_before_its_handle_resolves(_: VirtualClock, cut: Cut) {
    let drops = Drops::default();
    let token = drops.token();
    let mut task = spawn(async move {
        let _token = token;
        yield_now().await;
    });
    yield_now().await;
    let had_finished = task.is_finished();
    task.abort();
    let result = match cut.run(&mut task).await {
        Some(result) => result,
        None => task.await,
    };
    assert_eq!((result.is_ok(), drops.count()), (had_finished, 1));
}

#[chaski::test(exhaustive, forbid_leftovers)]
async fn a_group_gives_each_outcome_once(_: VirtualClock, cut: Cut) {
    let mut group = TaskGroup::new();
    for id in 0..3 {
        group.spawn(id, async move {
            yield_now().await;
            if id == 1 { Err("failed") } else { Ok(()) }
        });
    }
    let mut outcomes = Vec::from_iter(cut.run(group.next()).await.flatten());
    outcomes.extend(cut.run(group.shutdown()).await.into_iter().flat_map(|it| it.undelivered));
    outcomes.extend(group.shutdown().await.undelivered);
    let mut ids: Vec<_> = outcomes.iter().map(|outcome| *outcome.id()).collect();
    ids.sort_unstable();
    assert_eq!(ids, [0, 1, 2]);
}

#[chaski::test(exhaustive, forbid_leftovers)]
async fn cancellation_reaches_every_descendant(_: VirtualClock, cut: Cut) {
    let root = CancellationToken::new();
    let (middle, leaf) = (root.child_token(), root.child_token());
    let descendant = spawn(async move {
        let grandchild = middle.child_token();
        drop(middle);
        grandchild.cancelled().await;
    });
    spawn(async move { root.cancel() });
    cut.run(leaf.cancelled()).await;
    descendant.await.unwrap();
    assert!(leaf.is_cancelled());
}

#[chaski::test]
async fn an_interval_loses_no_tick(_: VirtualClock, cut: Cut) {
    let (start, mut beat, mut ticks) = (Instant::now(), interval(secs(1)), Vec::new());
    while ticks.len() < 3 {
        ticks.extend(cut.run(beat.tick()).await.map(|due| due - start));
    }
    assert_eq!(ticks, [secs(0), secs(1), secs(2)]);
}

#[chaski::test(seeds = 300, forbid_leftovers)]
async fn a_scopes_cleanup_runs_once_however_it_ends(_: VirtualClock, cut: Cut) {
    let log = Log::default();
    let noted = log.clone();
    let owner = spawn(async move {
        let child = async |name: &'static str| {
            let region = with_cleanup(async |cleanup| {
                let log = noted.clone();
                noted.note(name);
                cleanup.defer_async(async move {
                    yield_now().await;
                    log.note(name);
                });
                yield_now().await;
            });
            region.await;
            Ok::<(), ()>(())
        };
        let scope = Scope::local(async |scope| {
            let _other = scope.start(child("a"));
            scope.start(child("b")).await
        });
        cut.run(scope).await;
    });
    owner.await.unwrap();
    for name in ["a", "b"] {
        let notes = log.events().iter().filter(|event| *event == name).count();
        assert!(notes == 0 || notes == 2, "{:?}", log.events());
    }
}

#[chaski::test(exhaustive, forbid_leftovers)]
async fn a_blocking_job_is_over_or_withdrawn_when_its_task_ends(_: VirtualClock, cut: Cut) {
    let drops = Drops::default();
    let token = drops.token();
    spawn(async move { cut.run(blocking(move || drop(token))).await }).await.unwrap();
    assert_eq!(drops.count(), 1);
}
