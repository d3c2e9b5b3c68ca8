//! Validation policy scopes.

use chaski::join::join;
use chaski::task::spawn;
use chaski::validation::ErrorPolicy::{self, CollectAll, FailFast, Ignore};
use chaski::validation::{current_policy, validation_policy, validation_policy_sync};

use crate::fixtures::*;

async fn policy_after(delay: u64) -> ErrorPolicy {
    pause(delay).await;
    current_policy()
}

#[test]
fn scopes_nest_and_restore_the_default() {
    run(async {
        let inside = validation_policy(FailFast, async {
            (validation_policy(Ignore, policy_after(1)).await, policy_after(1).await)
        });
        assert_eq!((inside.await, current_policy()), ((Ignore, FailFast), CollectAll));
    });
}

#[test]
fn a_scope_leaks_into_no_sibling_branch_or_other_task() {
    run(async {
        let task = spawn(policy_after(1));
        let branches = join((validation_policy(Ignore, policy_after(2)), policy_after(1)));
        assert_eq!(branches.await, (Ignore, CollectAll));
        assert_eq!(task.await.unwrap(), CollectAll);
    });
}

#[test]
fn join_branches_run_under_the_callers_policy() {
    run(async {
        let branches = join((policy_after(1), policy_after(2)));
        assert_eq!(validation_policy(Ignore, branches).await, (Ignore, Ignore));
    });
}

#[test]
fn a_task_keeps_the_policy_of_its_spawn_and_its_own_scopes_restore_it() {
    run(async {
        let child =
            async { (validation_policy(Ignore, policy_after(1)).await, policy_after(1).await) };
        let task = validation_policy_sync(FailFast, || spawn(child));
        assert_eq!((task.await.unwrap(), current_policy()), ((Ignore, FailFast), CollectAll));
    });
}

#[test]
fn a_dropped_or_panicking_scope_leaves_nothing_behind() {
    run(async {
        drop_while_pending(validation_policy(Ignore, policy_after(1)));
        assert_eq!(panic_message(|| validation_policy_sync(Ignore, || panic!("boom"))), "boom");
        assert_eq!(current_policy(), CollectAll);
    });
}
