use std::future::pending;
use std::task::Poll;

use chaski::prelude::*;
use chaski::testing;
use proptest::prelude::{ProptestConfig, any, prop, prop_assert_eq, proptest};
use proptest::test_runner::RngSeed;

use crate::support::{Drops, Manual, ms, with_time_limit};

#[test]
fn a_request_goes_down_and_never_up_or_across() {
    let parent = CancellationToken::new();
    let (child, sibling) = (parent.child_token(), parent.child_token());
    let grandchild = child.child_token();
    child.clone().cancel();
    let tokens = [&parent, &sibling, &child, &grandchild];
    assert_eq!(tokens.map(CancellationToken::is_cancelled), [false, false, true, true]);
}

#[test]
fn a_child_of_a_cancelled_parent_is_cancelled() {
    let parent = CancellationToken::new();
    parent.cancel();
    parent.cancel();
    assert!(Manual::new(parent.child_token().cancelled()).poll().is_ready());
}

#[test]
fn dropping_a_token_cancels_nothing_and_keeps_its_descendants_linked() {
    let root = CancellationToken::new();
    let leaf = root.child_token().child_token();
    let mut waiting = Manual::waiting(leaf.cancelled());
    root.cancel();
    waiting.finish();
}

#[test]
fn a_deep_tree_is_cancelled_and_dropped_on_a_small_stack() {
    with_time_limit(|| {
        let chain = || {
            let tokens = std::iter::successors(Some(CancellationToken::new()), |parent| {
                Some(parent.child_token())
            });
            tokens.take(100_000).collect::<Vec<_>>()
        };
        drop(chain());
        let tokens = chain();
        tokens[0].cancel();
        assert!(tokens.iter().all(CancellationToken::is_cancelled));
    });
}

#[test]
fn run_on_a_cancelled_token_never_starts_the_operation() {
    let token = CancellationToken::new();
    token.cancel();
    assert_eq!(chaski::block_on(token.run(async { panic!("it started") })), Run::<()>::Cancelled);
}

#[test]
fn run_has_dropped_the_operation_when_it_reports_a_stop() {
    let (token, drops) = (CancellationToken::new(), Drops::default());
    let held = drops.token();
    let mut run = Manual::waiting(token.run(async move { (pending::<()>().await, held).0 }));
    token.cancel();
    assert_eq!((run.finish(), drops.count()), (Run::Cancelled, 1));
}

#[test]
fn an_operation_that_finishes_as_it_cancels_the_token_keeps_its_output() {
    let token = CancellationToken::new();
    let mut run = Manual::new(token.run(async { token.cancel() }));
    assert_eq!(run.poll(), Poll::Ready(Run::Completed(())));
}

#[test]
fn a_timeout_or_failure_inside_run_is_the_operations_own_result() {
    testing::run(async |_| {
        let token = CancellationToken::new();
        let timed = token.run(timeout(ms(1), pending::<()>())).await;
        assert_eq!(timed, Run::Completed(Err(TimeoutError)));
        assert!(!token.is_cancelled());
    });
}

#[test]
fn run_stops_an_operation_that_is_always_ready() {
    let (token, lock) = (CancellationToken::new(), Mutex::new(()));
    let stopper = token.clone();
    let run = chaski::block_on(async {
        spawn(async move { stopper.cancel() });
        let busy = async {
            for _ in 0..100_000 {
                drop(lock.lock().await);
            }
        };
        token.run(busy).await
    });
    assert_eq!(run, Run::Cancelled);
}

#[test]
fn a_token_aborts_no_task() {
    testing::run(async |_| {
        let token = CancellationToken::new();
        let task = spawn(sleep(ms(5)));
        token.cancel();
        assert_eq!(task.await, Ok(()));
    });
}

#[test]
fn children_made_while_another_thread_cancels_all_end_up_cancelled() {
    with_time_limit(|| {
        for _ in 0..50 {
            let root = CancellationToken::new();
            let children = std::thread::scope(|threads| {
                threads.spawn(|| root.cancel());
                (0..200).map(|_| root.child_token().child_token().clone()).collect::<Vec<_>>()
            });
            assert!(children.iter().all(CancellationToken::is_cancelled));
        }
    });
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// The model gives each token the list of its ancestors and itself.
    #[test]
    fn a_token_is_cancelled_exactly_when_it_or_an_ancestor_was(
        steps in prop::collection::vec((0..10, any::<prop::sample::Index>()), 0..80),
    ) {
        let mut tokens = vec![(CancellationToken::new(), vec![usize::MAX])];
        let mut cancelled = Vec::new();
        for (name, (action, which)) in steps.into_iter().enumerate() {
            let which = which.index(tokens.len());
            let (token, line) = &tokens[which];
            match action {
                0 => {
                    token.cancel();
                    cancelled.extend(line.last().copied());
                }
                1 => tokens.push(tokens[which].clone()),
                2..5 if tokens.len() > 1 => drop(tokens.swap_remove(which)),
                _ => tokens.push((token.child_token(), [line, &[name][..]].concat())),
            }
            for (token, line) in &tokens {
                prop_assert_eq!(token.is_cancelled(), line.iter().any(|name| cancelled.contains(name)));
            }
        }
    }
}
