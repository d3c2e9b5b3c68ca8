//! Activation, the fixture, and what formatters, editors and `explain` get.

use chaski_lowering::{Code, Span, check_activation, check_virtual_clock, spelling};
use insta::assert_snapshot;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::support::source::{async_for, async_with, call, join};
use crate::support::{Text, accepted, underlined};
use crate::toy_host;

#[test]
fn only_the_async_modules_activate_async_syntax() {
    let check = |module| check_activation(["std.json", module], Span::from(0..5));
    for module in
        ["std.async", "std.async.iter", "std.primitives.async", "std.primitives.async.time"]
    {
        assert_eq!(check(module), None);
    }
    for module in ["std", "std.asyncio", "std.primitives", "my.std.async"] {
        assert_eq!(check(module).unwrap().code, Code::MissingAsyncActivation);
    }
    assert_snapshot!(underlined("async def main() -> None:", &check("std").unwrap()));
}

#[test]
fn the_fixture_belongs_to_tests() {
    assert_eq!(check_virtual_clock(true, Span::default()), None);
    let refusal = check_virtual_clock(false, Span::from(6..19)).unwrap();
    assert_snapshot!(underlined("await virtual_clock.advance(1.0)", &refusal));
}

#[test]
fn a_plan_lists_the_inherent_methods_that_its_code_calls() {
    let of_loop = |source| {
        let plan = accepted(async_for(&format!("async def -> None: async for item in {source}:")));
        Vec::from_iter(plan.protocol.inherent_methods()).join(" ")
    };
    assert_eq!(of_loop("Inherent[Shelf]"), "__aiter__ __anext__");
    assert_eq!(of_loop("Inherent[Laps]"), "__anext__");
    assert_eq!(of_loop("Shelf"), "");
    let scope = accepted(async_with("async def -> None: async with Inherent[Lease]:"));
    assert_eq!(Vec::from_iter(scope.protocol.inherent_methods()), ["__enter__", "__exit__"]);
}

fn round_trip<T: Serialize + DeserializeOwned + PartialEq + std::fmt::Debug>(value: &T) -> String {
    let json = serde_json::to_string(value).unwrap();
    assert_eq!(&serde_json::from_str::<T>(&json).unwrap(), value);
    json
}

#[test]
fn plans_diagnostics_and_metadata_survive_serialization() {
    let header = "async def -> Result[None, str]: async for item in Result[Laps, str]?:";
    let consumer = "Parsed.for_each(async (Row) -> Result[None, Full], item_errors=ErrorPolicy, report_item_error=(BadRow) -> None, max_items=9)";
    let scope = "async def -> Result[None, CommitError]: async with Transaction:";
    let joined = "join(Result[int, str], errors=ErrorPolicy.Ignore)";
    round_trip(&(async_for(header), call(consumer), async_with(scope), join(joined)));
    assert!(
        round_trip(&call("Laps.collect(size=1)")).contains(r#""code":"invalid-consumer-option""#)
    );

    let described = [
        (header, accepted(async_for(header)).metadata(&Text)),
        (consumer, accepted(call(consumer)).metadata(&Text)),
        (scope, accepted(async_with(scope)).metadata(&Text)),
        (joined, accepted(join(joined)).metadata(&Text)),
    ];
    assert_snapshot!(String::from_iter(
        described.map(|(line, data)| format!("{line}\n{}\n\n", round_trip(&data)))
    ));
}

#[test]
fn every_code_has_a_rule_and_two_different_programs() {
    for &code in Code::ALL {
        assert_eq!(Code::from_name(code.as_str()), Some(code));
        let explanation = code.explanation();
        assert!(explanation.rule.ends_with('.'), "{code}");
        assert_ne!(explanation.wrong, explanation.fixed, "{code}");
        for program in [explanation.wrong, explanation.fixed] {
            assert!(program.contains("def main()") && program.ends_with('\n'), "{code}");
        }
    }
    assert_eq!(Code::from_name("syntax"), None);
}

#[test]
fn headers_have_one_spelling() {
    assert_eq!(spelling::async_for(" a, b", "f(\" x \") ", false), "async for a, b in f(\" x \"):");
    assert_eq!(
        spelling::async_with(&[("a() ", Some(" x")), (" b", None)]),
        "async with a() as x, b:"
    );
    assert_eq!(spelling::validation_policy(" p "), "with validation_policy(p):");
    assert_eq!(
        spelling::protocol(true, "Feed", &["Item ", "Error"]),
        "pub trait Feed[infer Item, infer Error]:"
    );
    assert_eq!(spelling::protocol(false, "Feed", &[""; 0]), "trait Feed:");
    assert_eq!(
        spelling::method(true, "__anext__", &[" mut self"], "Option[int] "),
        "async def __anext__(mut self) -> Option[int]:"
    );
    assert!(spelling::is_protocol("AsyncIterator") && !spelling::is_protocol("Display"));
}

#[test]
fn the_example_host_reports_the_missing_marker() {
    let diagnostics = toy_host::program::compile(false).unwrap_err();
    assert_eq!(
        Vec::from_iter(diagnostics.iter().map(|d| (d.code, d.span.start))),
        [(Code::MissingFallibleMarker, 2)]
    );
}
