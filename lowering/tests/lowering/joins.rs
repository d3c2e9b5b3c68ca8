//! `join`, with and without `errors=`.

use chaski_lowering::Code;
use insta::assert_snapshot;
use quote::quote;

use crate::support::source::join;
use crate::support::{Text, accepted, assert_silent, emitter, lowered, refusals};

#[test]
fn only_the_policy_form_has_slots() {
    let lines = [
        "join(int, Result[str, Full])",
        "join(Result[int, Torn], Result[str, Full], errors=ErrorPolicy.CollectAll)",
        "join(Result[int, Torn], Result[str, Full], errors=ErrorPolicy)",
    ];
    assert_snapshot!(String::from_iter(lines.map(|line| {
        let plan = accepted(join(line));
        let rust =
            emitter().join(&plan, &[quote!(a()), quote!(b())], plan.policy.map(|_| quote!(policy)));
        lowered(line, &plan.metadata(&Text), rust)
    })));
}

#[test]
fn wrong_branches_and_options_are_refused() {
    let branch = ["join(Result[int, Torn], str, errors=ErrorPolicy.FailFast)"];
    let options = [
        "join(Result[int, Torn], error=ErrorPolicy.FailFast)",
        "join(int, limit=2)",
        "join(Result[int, Torn], errors=bool)",
        "join(errors=ErrorPolicy, errors=ErrorPolicy)",
    ];
    let joined = |count| format!("join({})", vec!["int"; count].join(", "));
    assert_silent(join, &[&joined(0), &joined(12), "join(?, errors=?)"]);
    assert_snapshot!(
        refusals(Code::JoinBranchNotResult, join, &branch)
            + &refusals(Code::InvalidConsumerOption, join, &options)
            + &refusals(Code::TooManyJoinBranches, join, &[&joined(13)])
    );
}

#[test]
fn each_branch_that_is_no_result_is_reported() {
    assert_eq!(join("join(int, str, errors=ErrorPolicy)").diagnostics.len(), 2);
}
