//! Every method with every kind of callback, spread over every kind of source.
//!
//! A source yields 1 to 5 and then, if it is fallible, fails. Among `Result` items the second is
//! bad, and a fallible callback refuses any input that holds a 4.

use chaski_lowering::{CallPlan, Method, Operand, Passing};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::support::{accepted, emitter, source};

const ITEMS: [&str; 2] = ["Result[N, str]", "N"];

/// The async or the sync sources, by protocol, dispatch and item.
fn sources(is_async: bool) -> Vec<String> {
    let prefix = if is_async { "Async" } else { "" };
    let protocols = ITEMS.map(|item| {
        [format!("{prefix}Iterator[{item}]"), format!("{prefix}FallibleIterator[{item}, str]")]
    });
    protocols
        .into_iter()
        .flatten()
        .flat_map(|source| [format!("Inherent[{source}]"), source])
        .collect()
}

fn consumer_lines(is_async: bool) -> Vec<String> {
    let sources = sources(is_async);
    // Three and eight share no factor, so each callback meets several sources.
    let mut sources = sources.iter().cycle().step_by(3);
    let mut policies =
        ["ErrorPolicy.CollectAll", "ErrorPolicy.Ignore", "ErrorPolicy", "", "ErrorPolicy.FailFast"]
            .into_iter()
            .cycle();
    let consumers = [
        ("for_each", "N", "", "callback"),
        ("for_each_batch", "list[N]", ", size=2", "batch"),
        ("for_each_concurrent", "N", ", limit=2", "callback"),
    ];
    let mut lines = Vec::new();
    for (method, input, required, stage) in consumers {
        let kinds = ["", "async "].into_iter().filter(|kind| match method {
            "for_each_concurrent" => is_async && !kind.is_empty(),
            _ => is_async || kind.is_empty(),
        });
        for kind in kinds {
            for (takes, fails) in [(false, false), (true, false), (false, true), (true, true)] {
                let source = sources.next().unwrap();
                let mut options = |stage, parameters: &str| {
                    let reporter = format!(", report_{stage}_error={kind}({parameters}) -> None");
                    match policies.next().unwrap() {
                        "" => reporter,
                        policy @ ("ErrorPolicy.Ignore" | "ErrorPolicy.FailFast") => {
                            format!(", {stage}_errors={policy}")
                        }
                        policy => format!(", {stage}_errors={policy}{reporter}"),
                    }
                };
                let mut arguments = format!(
                    "{kind}({}) -> {}{required}",
                    if takes { format!("Owned[{input}]") } else { input.to_owned() },
                    if fails { "Result[None, str]" } else { "None" },
                );
                if source.contains("Result") {
                    arguments += &options("item", "str");
                }
                if fails {
                    arguments += &options(
                        stage,
                        &if takes { "str".into() } else { format!("{input}, str") },
                    );
                }
                if !is_async && !arguments.contains('=') {
                    arguments += ", max_items=9";
                }
                lines.push(format!("{source}.{method}({arguments})"));
            }
        }
    }
    lines
}

const OTHER_LINES: &[&str] = &[
    "AsyncIterator[N].collect()",
    "AsyncFallibleIterator[Result[N, str], str].collect(item_errors=ErrorPolicy)",
    "AsyncIterator[Result[N, str]].collect(item_errors=ErrorPolicy.CollectAll, report_item_error=async (str) -> None)",
    "AsyncIterator[N].collect(stop=CancellationToken)",
    "AsyncIterator[N].collect(deadline=Instant)",
    "AsyncIterator[N].for_each_batch((list[N]) -> None, max_items=int, size=int)",
    "AsyncIterator[Result[N, str]].for_each_concurrent(max_items=int, report_callback_error=(N, str) -> None, item_errors=ErrorPolicy.Ignore, callback_errors=ErrorPolicy, limit=int, callback=async (N) -> Result[None, str])",
    "Iterator[Result[N, str]].collect(item_errors=ErrorPolicy.Ignore)",
    "FallibleIterator[N, str].collect(max_items=2)",
    "Iterator[N].collect()",
    "Inherent[Iterator[Result[N, str]]].collect()",
    "FallibleIterator[N, str].collect()",
    "Iterator[N].for_each((N) -> None)",
    "Inherent[FallibleIterator[N, str]].for_each((N) -> None)",
    "AsyncIterator[N].map((N) -> Result[None, str])",
    "AsyncIterator[N].map(async (N) -> Result[None, str])",
    "Inherent[AsyncFallibleIterator[N, str]].map(async (N) -> Result[None, str])",
    "Iterator[N].map((N) -> Result[None, str])",
    "FallibleIterator[N, str].map((N) -> Result[None, str])",
    "AsyncFallibleIterator[N, str].take(int)",
    "AsyncIterator[N].take(-1)",
    "Iterator[N].take(2)",
    "FallibleIterator[N, str].take(2)",
    "AsyncIterator[Result[N, str]].for_each((N) -> Result[None, str], item_errors=NeverCollectAll, callback_errors=NeverCollectAll)",
    "Iterator[N].for_each_batch((Owned[list[N]]) -> Result[None, str], size=2, batch_errors=NeverCollectAll)",
];

fn argument(text: &str, passing: Option<Passing>) -> TokenStream {
    let (name, value) = text.split_once('=').unwrap_or(("count", text));
    let Some(passing) = passing else {
        return match value {
            "int" => quote!({ note(#name); 3 }),
            "Instant" => quote!(chaski::time::Instant::now()),
            "CancellationToken" => quote!({
                let token = chaski::cancel::CancellationToken::new();
                token.cancel();
                token
            }),
            "ErrorPolicy" => quote!(std::hint::black_box(chaski::iter::ErrorPolicy::CollectAll)),
            "NeverCollectAll" => quote!(std::hint::black_box(chaski::iter::ErrorPolicy::Ignore)),
            _ => value.replace("ErrorPolicy.", "chaski::iter::ErrorPolicy::").parse().unwrap(),
        };
    };
    let callable = source::callable(value);
    let names =
        Vec::from_iter((0..callable.parameters.len()).map(|index| format_ident!("p{index}")));
    let borrow = (passing == Passing::Borrowed).then(|| quote!(&));
    let types = callable.parameters.iter().map(|parameter| match parameter.ty.as_str() {
        "N" => quote!(#borrow N),
        "str" => quote!(#borrow &'static str),
        _ => quote!(#borrow Vec<N>),
    });
    let body = match callable.returns.as_str() {
        _ if name.starts_with("report") => quote!(note(format!("reported {:?}", (#(#names),* ,)))),
        "None" => quote!(note(format!("{p0:?}"))),
        _ => quote!(deliver(p0)),
    };
    let asyncness = callable.is_async.then(|| quote!(async));
    quote!(#asyncness |#(#names: #types),*| #body)
}

/// The call on `line`, awaited or run to its end.
fn evaluate(line: &str, source: Operand) -> TokenStream {
    let plan: CallPlan<_> = accepted(source::call(line));
    let arguments = source::arguments(line).into_iter().enumerate();
    let arguments =
        Vec::from_iter(arguments.map(|(index, text)| argument(text, plan.passing(index))));
    let call = emitter().call(&plan, source, &arguments);
    match plan.method {
        Method::Map | Method::Take => {
            evaluate(&format!("{}.collect()", plan.output), Operand::Moved(call))
        }
        Method::ForEachConcurrent => quote!(#call.outcome().await),
        _ if plan.is_awaitable() => quote!(#call.await),
        _ => call,
    }
}

pub fn items() -> TokenStream {
    let others = OTHER_LINES.iter().map(|&line| line.to_owned());
    let lines = consumer_lines(true).into_iter().chain(consumer_lines(false)).chain(others);
    let cases = lines.enumerate().map(|(number, line)| {
        let source = line.split_once('.').unwrap().0;
        let class = match (source.contains("Async"), source.contains("Fallible")) {
            (true, false) => quote!(Async),
            (true, true) => quote!(AsyncFallible),
            (false, false) => quote!(Plain),
            (false, true) => quote!(Fallible),
        };
        let item = if source.contains("Result") { quote!(Result<N, &str>) } else { quote!(N) };
        let source = quote!(#class::<#item>::new());
        let (hold, operand) = match number % 3 {
            0 => (quote!(let mut source = #source;), Operand::Borrowed(quote!(source))),
            _ => (quote!(), Operand::Moved(source)),
        };
        let result = evaluate(&line, operand);
        quote!(Box::pin(async { #hold show(#line, #result); }).await;)
    });
    quote!(pub async fn main() { #(#cases)* })
}
