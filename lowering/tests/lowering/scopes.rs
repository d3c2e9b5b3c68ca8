//! `async with` and `with validation_policy`. What their code does is tested in `compiled`.

use chaski_lowering::{
    Binding, Carried, Code, Function, Operand, PolicyScope, Span, check_policy_scope,
};
use insta::assert_snapshot;
use quote::{format_ident, quote};

use crate::support::source::async_with;
use crate::support::{Text, accepted, assert_silent, emitter, lowered, refusals};

#[test]
fn the_exits_error_goes_where_the_function_can_hold_it() {
    let lines = [
        "async def -> None: async with Lease:",
        "async def -> Result[None, CommitError]: async with Inherent[Transaction]:",
        "async def -> Result[None, ScopeFailure[BadRow, CommitError]]: async with Transaction: fails with BadRow",
    ];
    assert_snapshot!(String::from_iter(lines.map(|line| {
        let plan = accepted(async_with(line));
        let scope = emitter().async_with(
            &plan,
            Operand::Moved(quote!(open())),
            Some(quote!(entry)),
            Carried::default(),
        );
        lowered(line, &plan.metadata(&Text), scope.close(quote!(work(entry);)))
    })));
}

#[test]
fn a_policy_scope_needs_an_async_block_only_if_it_awaits() {
    assert_snapshot!(String::from_iter([false, true].map(|suspends| {
        let function = Function { is_async: true, returns: "None".to_owned() };
        let node = PolicyScope { header: Span::default(), suspends, falls_through: true };
        let plan = check_policy_scope(&Text, &function, &node);
        let carried = Carried {
            bound: vec![Binding { name: format_ident!("handle"), is_mut: true }],
            on_success: vec![format_ident!("job")],
            ..Carried::default()
        };
        let scope = emitter().policy_scope(&plan, quote!(policy), carried);
        let leave = scope.emitter().break_(None);
        let rust = scope.close(quote!(let handle = start(); if late() { drop(job); #leave; }));
        lowered(
            &format!("with validation_policy(policy):  # awaits: {suspends}"),
            &plan.metadata(),
            rust,
        )
    })));
}

#[test]
fn two_failures_need_a_scope_failure() {
    assert_snapshot!(refusals(
        Code::IncompatibleError,
        async_with,
        &[
            "async def -> int: async with Transaction:",
            "async def -> Result[int, BadRow]: async with Transaction: fails with BadRow",
            "async def -> Result[int, CommitError]: async with Transaction: fails with CommitError",
            "async def -> Result[int, BadRow]: async with Transaction: fails with CommitError, BadRow",
            "async def -> Result[int, ScopeFailure[BadRow, str]]: async with Transaction: fails with ScopeFailure[BadRow, str]",
        ]
    ));
}

#[test]
fn a_scope_needs_a_manager_and_an_async_function() {
    let managers = [
        "async def -> None: async with Laps:",
        "async def -> None: async with Result[Lease, str]:",
    ];
    assert_snapshot!(
        refusals(Code::NotAContextManager, async_with, &managers)
            + &refusals(
                Code::OutsideAsyncFunction,
                async_with,
                &["def -> None: async with Lease:"]
            )
    );
}

#[test]
fn one_failure_or_an_unknown_type_needs_nothing() {
    assert_silent(
        async_with,
        &[
            "async def -> Result[int, BadRow]: async with Lease: fails with BadRow",
            "async def -> Result[int, ScopeFailure[BadRow, CommitError]]: async with Transaction:",
            "async def -> None: async with ?:",
            "async def -> ?: async with Transaction: fails with BadRow",
            "async def -> Result[int, ?]: async with Transaction: fails with BadRow",
            "async def -> Result[int, BadRow]: async with Transaction: fails with ?",
        ],
    );
}
