//! `async for`, and plain `for` over an async source.

use chaski_lowering::{Code, Operand, Span, check_sync_for};
use insta::assert_snapshot;
use quote::quote;

use crate::support::source::async_for;
use crate::support::{
    Text, accepted, assert_silent, emitter, formatted, lowered, refusals, underlined,
};

#[test]
fn each_header_form_lowers_to_one_while_let() {
    let lines = [
        "async def -> None: async for item in Laps:",
        "async def -> None: async for item in Shelf:",
        "async def -> None: async for item in Hybrid:",
        "async def -> Result[int, NetError]: async for item in Pages?:",
        "async def -> Result[int, NetError]: async for item in Result[Laps, NetError]?:",
        "async def -> Result[int, NetError]: async for item in Result[Shelf, NetError]?:",
        "async def -> Result[int, ScopeFailure[NetError, str]]: async for item in Pages?:",
        "async def -> None: async for item in Inherent[Shelf]:",
        "async def -> Result[int, NetError]: async for item in Inherent[Pages]?:",
    ];
    assert_snapshot!(String::from_iter(lines.map(|line| {
        let plan = accepted(async_for(line));
        let rust = emitter().async_for(
            &plan,
            Operand::Moved(quote!(open())),
            quote!(item),
            quote!(show(item);),
        );
        lowered(line, &plan.metadata(&Text), rust)
    })));
}

#[test]
fn temporaries_avoid_the_users_names_even_in_format_strings() {
    let plan = accepted(async_for("async def -> None: async for item in Laps:"));
    let body = quote!(println!("{__items_2}", r#__items_3););
    let rust = emitter().async_for(&plan, Operand::Moved(quote!(laps)), quote!(__items), body);
    assert!(formatted(rust).contains("let mut __items_4 = laps;"));
}

#[test]
fn the_marker_applies_to_the_whole_source_expression() {
    let plan =
        accepted(async_for("async def -> Result[int, str]: async for item in Result[Laps, str]?:"));
    let rust = emitter().async_for(&plan, Operand::Moved(quote!(*boxed)), quote!(_), quote!());
    assert!(formatted(rust).contains("= (*boxed)?;"));
}

#[test]
fn a_source_without_an_async_protocol_is_refused() {
    assert_snapshot!(refusals(
        Code::UnsupportedAsyncIteration,
        async_for,
        &[
            "async def -> None: async for item in list[int]:",
            "async def -> None: async for item in Tape?:",
            "async def -> None: async for item in unawaited Laps:",
            "async def -> Result[None, str]: async for item in Result[int, str]?:",
        ]
    ));
}

#[test]
fn a_header_that_can_fail_needs_its_marker() {
    assert_snapshot!(refusals(
        Code::MissingFallibleMarker,
        async_for,
        &[
            "async def -> Result[None, NetError]: async for item in Pages:",
            "async def -> int: async for item in Pages:",
            "async def -> Result[None, str]: async for item in Result[Laps, str]:",
        ]
    ));
}

#[test]
fn a_header_that_cannot_fail_takes_no_marker() {
    assert_snapshot!(refusals(
        Code::NeedlessFallibleMarker,
        async_for,
        &[
            "async def -> None: async for item in Laps?:",
            "async def -> Result[None, BadRow]: async for item in Parsed?:",
        ]
    ));
}

#[test]
fn the_headers_error_is_never_converted() {
    assert_snapshot!(refusals(
        Code::IncompatibleError,
        async_for,
        &[
            "async def -> Result[int, str]: async for item in Pages?:",
            "async def -> None: async for item in Result[Laps, str]?:",
            "async def -> Result[int, ScopeFailure[str, NetError]]: async for item in Pages?:",
        ]
    ));
}

#[test]
fn nothing_chooses_between_protocols_or_between_failures() {
    let protocols = refusals(
        Code::AmbiguousProtocol,
        async_for,
        &["async def -> None: async for item in Both:"],
    );
    let failures = refusals(
        Code::SetupOrAdvancement,
        async_for,
        &[
            "async def -> Result[None, NetError]: async for item in Result[Pages, NetError]?:",
            "async def -> None: async for item in Result[Pages, str]:",
        ],
    );
    assert_snapshot!(protocols + &failures);
}

#[test]
fn every_mistake_of_a_loop_is_reported_and_its_item_type_survives() {
    let line = "def -> None: async for item in Pages: ... else:";
    let checked = async_for(line);
    assert_eq!(checked.plan.unwrap().item, "Page");
    assert_snapshot!(String::from_iter(checked.diagnostics.iter().map(|d| underlined(line, d))));
}

#[test]
fn unknown_types_cause_no_diagnostics() {
    assert_silent(
        async_for,
        &[
            "async def -> None: async for item in ?:",
            "async def -> None: async for item in ??:",
            "async def -> None: async for item in Result[?, str]?:",
            "async def -> ?: async for item in Pages?:",
            "async def -> Result[None, ?]: async for item in Pages?:",
            "async def -> Result[None, str]: async for item in AsyncFallibleIterator[int, ?]?:",
        ],
    );
}

#[test]
fn a_body_may_advance_an_iterable_but_not_an_iterator() {
    let line = "async def -> None: async for item in Laps: await laps.__anext__()";
    let advancement = [Span::from(line.find("await").unwrap()..line.len())];
    let plan = accepted(async_for(line));
    let overlaps = plan.check_body(&Text, &advancement);
    assert_eq!(overlaps[0].labels[0].span, plan.header);
    assert_snapshot!(underlined(line, &overlaps[0]));

    let plan = accepted(async_for("async def -> None: async for item in Shelf:"));
    assert_eq!(plan.check_body(&Text, &advancement), []);
}

#[test]
fn a_plain_for_refuses_only_sources_that_must_be_awaited() {
    let check = |source: &str| {
        let line = format!("for item in {source}:");
        check_sync_for(&Text, (0..line.len()).into(), &source.into()).map(|d| underlined(&line, &d))
    };
    assert_eq!(["list[int]", "Tape", "Hybrid", "?"].map(check), [const { None }; 4]);
    assert_snapshot!(String::from_iter(
        ["Laps", "Pages", "Result[Shelf, str]"].map(|s| check(s).unwrap())
    ));
}
