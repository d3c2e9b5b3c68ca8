//! `map`, `take` and the consumers.

use chaski_lowering::{Code, Method, Operand, Passing, expected_parameters};
use insta::assert_snapshot;
use proc_macro2::TokenStream;
use quote::quote;

use crate::support::source::{self, call};
use crate::support::{Text, accepted, assert_silent, emitter, lowered, refusals};

/// Each line beside its Rust, in which an argument is a constant or is named for its keyword.
fn lowerings(lines: &[&str]) -> String {
    let tokens = |argument: &str| -> TokenStream {
        match argument.split_once('=') {
            Some((_, policy)) if policy.starts_with("ErrorPolicy.") => policy.replace('.', "::"),
            Some((name, "int" | "Instant")) => format!("get_{name}()"),
            Some((name, _)) => name.to_owned(),
            None => "argument".to_owned(),
        }
        .parse()
        .unwrap()
    };
    String::from_iter(lines.iter().map(|line| {
        let plan = accepted(call(line));
        let arguments = Vec::from_iter(source::arguments(line).into_iter().map(tokens));
        let rust = emitter().call(&plan, Operand::Moved(quote!(source)), &arguments);
        lowered(line, &plan.metadata(&Text), rust)
    }))
}

#[test]
fn adapters_keep_the_source_error_apart_from_result_items() {
    assert_snapshot!(lowerings(&[
        "Laps.map((int) -> Result[Row, BadRow])",
        "Pages.map(async (Page) -> Result[Row, BadRow])",
        "Parsed.map((Result[Row, BadRow]) -> str)",
        "Lines.map((Result[Row, BadRow]) -> str)",
        "Tape.take(-3)",
        "Inherent[Pages].take(int)",
    ]));
}

#[test]
fn the_overload_follows_from_declared_types() {
    assert_snapshot!(lowerings(&[
        "Laps.for_each((int) -> None)",
        "Pages.for_each(async (Owned[Page]) -> Result[None, Full], report_callback_error=(Full) -> None)",
        "Parsed.for_each_batch(async (list[Row]) -> Result[None, Full], size=500, item_errors=ErrorPolicy, report_item_error=async (BadRow) -> None, batch_errors=ErrorPolicy.Ignore)",
        "Pages.for_each_concurrent(async (Page) -> None, limit=8, stop=CancellationToken, max_items=100)",
        "Parsed.collect(item_errors=ErrorPolicy.CollectAll, deadline=Instant)",
        "AsyncIterator[Result[Result[int, str], BadRow]].collect()",
        "Lines.for_each((Row) -> None, item_errors=ErrorPolicy.FailFast)",
        "Tape.for_each_batch(mut (list[int]) -> None, size=2)",
    ]));
}

#[test]
fn a_sync_source_without_options_keeps_its_older_meaning() {
    assert_snapshot!(lowerings(&[
        "Iterator[int].collect()",
        "Lines.collect()",
        "Tape.collect()",
        "Lines.for_each((Result[Row, BadRow]) -> None)",
        "Tape.for_each(callback=(int) -> None)",
    ]));
}

#[test]
fn arguments_are_evaluated_in_the_order_written() {
    assert_snapshot!(lowerings(&[
        "Laps.for_each_batch((list[int]) -> None, size=int, max_items=int)",
        "Laps.for_each_batch((list[int]) -> None, max_items=int, size=int)",
        "Parsed.collect(item_errors=ErrorPolicy.CollectAll, deadline=Instant, report_item_error=(BadRow) -> None, max_items=int)",
    ]));
}

#[test]
fn a_callback_takes_its_input_only_if_it_says_so_or_must() {
    let passing = |line| accepted(call(line)).passing(0).unwrap();
    assert_eq!(passing("Sockets.for_each((Socket) -> None)"), Passing::Borrowed);
    assert_eq!(passing("Laps.for_each((kept int) -> None)"), Passing::Borrowed);
    assert_eq!(passing("Laps.for_each((kept Borrowed[int]) -> None)"), Passing::Borrowed);
    assert_eq!(passing("Laps.for_each((Owned[int]) -> None)"), Passing::Taken);
    assert_eq!(passing("Sockets.for_each((kept Socket) -> None)"), Passing::Taken);
}

#[test]
fn a_closure_is_told_its_parameter_types() {
    let expected = |method, option, callback: Option<&str>| {
        let callback = callback.map(source::callable);
        expected_parameters(&Text, method, &"Parsed".into(), true, option, callback.as_ref())
            .map(|types| types.join(", "))
    };
    let (batch, reporter) = (Method::ForEachBatch, Some("report_batch_error"));
    assert_eq!(expected(Method::Map, None, None).unwrap(), "Result[Row, BadRow]");
    assert_eq!(expected(batch, None, None).unwrap(), "list[Row]");
    assert_eq!(expected(batch, Some("report_item_error"), None).unwrap(), "BadRow");
    let borrows = Some("(list[Row]) -> Result[None, Full]");
    assert_eq!(expected(batch, reporter, borrows).unwrap(), "list[Row], Full");
    let takes = Some("(Owned[list[Row]]) -> Result[None, Full]");
    assert_eq!(expected(batch, reporter, takes).unwrap(), "Full");
    assert_eq!(expected(batch, reporter, Some("(list[Row]) -> None")), None);
    assert_eq!(expected(Method::Collect, None, None), None);
}

#[test]
fn a_consumer_needs_exactly_one_iterator_protocol() {
    let none = refusals(Code::UnsupportedAsyncIteration, call, &["Shelf.collect()", "int.take(1)"]);
    assert_snapshot!(none + &refusals(Code::AmbiguousProtocol, call, &["Both.collect()"]));
}

#[test]
fn async_status_must_suit_the_consumer() {
    assert_snapshot!(refusals(
        Code::CallbackAsyncMismatch,
        call,
        &[
            "Laps.for_each_concurrent((int) -> None, limit=2)",
            "Laps.for_each_concurrent((int) -> Awaitable[None], limit=2)",
            "Tape.for_each_concurrent(async (int) -> None, limit=2)",
            "Tape.for_each(async (int) -> None)",
            "Lines.for_each(async (Row) -> Result[None, Full])",
            "Tape.map(async (int) -> str)",
            "Lines.collect(report_item_error=async (BadRow) -> None)",
        ]
    ));
}

#[test]
fn a_callback_must_have_the_right_signature() {
    assert_snapshot!(refusals(
        Code::CallbackSignature,
        call,
        &[
            "Laps.for_each()",
            "Laps.map(str)",
            "Laps.for_each((str) -> None)",
            "Laps.map((int, int) -> int)",
            "Laps.for_each_batch((int) -> None, size=2)",
            "Parsed.for_each((Result[Row, BadRow]) -> None)",
            "Lines.for_each((Row) -> None)",
            "Laps.for_each((int) -> int)",
            "Laps.for_each((int) -> Result[int, Full], callback_errors=ErrorPolicy.Ignore)",
            "Tape.for_each((int) -> Result[None, Full])",
            "Laps.map(once (int) -> int)",
            "Laps.for_each_concurrent(mut async (int) -> None, limit=2)",
        ]
    ));
}

#[test]
fn nothing_keeps_what_it_only_borrows() {
    assert_snapshot!(refusals(
        Code::CallbackOwnership,
        call,
        &[
            "Sockets.for_each((kept Borrowed[Socket]) -> None)",
            "Laps.for_each((Owned[int]) -> Result[None, Full], report_callback_error=(int, Full) -> None)",
            "Sockets.for_each((Socket) -> Result[None, Full], report_callback_error=(kept Socket, Full) -> None)",
            "Parsed.collect(report_item_error=(Owned[BadRow]) -> None)",
        ]
    ));
}

#[test]
fn collect_all_needs_a_reporter() {
    assert_snapshot!(refusals(
        Code::MissingReporter,
        call,
        &[
            "Parsed.for_each((Row) -> None, item_errors=ErrorPolicy.CollectAll)",
            "Laps.for_each_batch((list[int]) -> Result[None, Full], size=2, batch_errors=ErrorPolicy)",
            "Laps.for_each_concurrent(async (Owned[int]) -> Result[None, Full], limit=2, callback_errors=ErrorPolicy)",
        ]
    ));
}

#[test]
fn a_reporter_is_checked_under_every_policy() {
    assert_snapshot!(refusals(
        Code::ReporterSignature,
        call,
        &[
            "Parsed.collect(item_errors=ErrorPolicy.Ignore, report_item_error=(BadRow) -> Result[None, str])",
            "Parsed.collect(report_item_error=(str) -> None)",
            "Parsed.collect(report_item_error=(BadRow) -> int)",
            "Parsed.collect(report_item_error=once (BadRow) -> None)",
            "Parsed.collect(report_item_error=None)",
            "Laps.for_each((int) -> Result[None, Full], report_callback_error=(Full) -> None)",
        ]
    ));
}

#[test]
fn a_wrong_option_is_one_diagnostic() {
    assert_snapshot!(refusals(
        Code::InvalidConsumerOption,
        call,
        &[
            "Laps.for_each_batch((list[int]) -> None, szie=2)",
            "Parsed.for_each((Row) -> None, item_errors=ErrorPolicy, report_item_errors=(BadRow) -> None)",
            "Laps.collect(retries=3)",
            "Laps.for_each_concurrent(async (int) -> None, workers=2)",
            "Laps.for_each((int) -> Result[None, Full], batch_errors=ErrorPolicy, report_batch_error=(int, Full) -> None)",
            "Laps.collect(size=3)",
            "Laps.for_each((int) -> Result[None, Full], batch_errors=ErrorPolicy.Ignore)",
            "Laps.map((int) -> int, item_errors=ErrorPolicy.Ignore)",
            "Laps.for_each_batch((list[int]) -> None, 2)",
            "Laps.collect(max_items=1, max_items=2)",
            "Laps.for_each_batch((list[int]) -> None)",
            "Laps.for_each_concurrent(async (int) -> None)",
            "Laps.take()",
            "Laps.for_each_batch((list[int]) -> None, size=0)",
            "Laps.for_each_concurrent(async (int) -> None, limit=-1)",
            "Laps.collect(max_items=0)",
            "Pages.collect(item_errors=ErrorPolicy.Ignore)",
            "Laps.for_each((int) -> None, callback_errors=ErrorPolicy.CollectAll)",
            "Laps.collect(item_errors=ErrorPolicy, report_item_error=(str) -> None)",
            "Tape.collect(stop=CancellationToken)",
            "Laps.collect(deadline=float)",
            "Parsed.for_each((Row) -> None, item_errors=str)",
        ]
    ));
}

#[test]
fn all_of_a_calls_mistakes_are_reported_in_order() {
    let checked = call("Parsed.for_each_batch((str) -> None, item_errors=ErrorPolicy, size=0)");
    let codes = Vec::from_iter(checked.diagnostics.iter().map(|diagnostic| diagnostic.code));
    assert_eq!(
        codes,
        [Code::CallbackSignature, Code::MissingReporter, Code::InvalidConsumerOption]
    );
    assert_eq!(checked.plan.unwrap().output, "Consumption[Row, None, BadRow, None]");
}

#[test]
fn unknown_types_cause_no_diagnostics() {
    assert_silent(
        call,
        &[
            "?.for_each(str, size=0)",
            "Laps.for_each(?, callback_errors=ErrorPolicy.CollectAll)",
            "Laps.for_each((?) -> ?, callback_errors=ErrorPolicy.CollectAll)",
            "AsyncIterator[?].for_each_batch((list[int]) -> None, size=?, item_errors=ErrorPolicy)",
            "Parsed.for_each((Row) -> None, item_errors=?, stop=?)",
            "Parsed.collect(report_item_error=?)",
            "Parsed.collect(report_item_error=(?) -> ?)",
        ],
    );
}
