//! Checks one line of Incan in which each expression is replaced by its type.
//!
//! ```text
//! async def -> Result[None, NetError]: async for page in Pages?:
//! async def -> None: async with Lease: fails with BadRow
//! Laps.for_each_batch(async (list[int]) -> None, size=2)
//! join(int, Result[int, str], errors=ErrorPolicy.Ignore)
//! ```
//!
//! `once` or `mut` before a callable says how it can be called, and `kept` before a parameter that
//! the body moves it.

use chaski_lowering::*;

use super::host::{Text, parts, split};

/// Where `part`, a slice of `line`, lies in it.
fn span(line: &str, part: &str) -> Span {
    let start = part.as_ptr().addr() - line.as_ptr().addr();
    (start..start + part.len()).into()
}

/// The function that the line starts with, and the rest.
pub fn function(line: &str) -> (Function<String>, &str) {
    let (declaration, rest) = line.split_once(": ").unwrap();
    let (keywords, returns) = declaration.split_once(" -> ").unwrap();
    (Function { is_async: keywords == "async def", returns: returns.into() }, rest)
}

pub fn async_for(line: &str) -> Checked<LoopPlan<String>> {
    let (function, rest) = function(line);
    let (header, after) = rest.split_at(rest.find(':').unwrap() + 1);
    let source = header.split_once(" in ").unwrap().1.trim_end_matches(':');
    let unmarked = source.strip_suffix('?').filter(|rest| !rest.is_empty()).unwrap_or(source);
    let node = AsyncFor {
        header: span(line, header),
        source: unmarked.trim_start_matches("unawaited ").into(),
        marker: (unmarked != source).then(|| span(line, &source[unmarked.len()..])),
        is_unawaited: source.starts_with("unawaited "),
        else_clause: after.find("else:").map(|start| span(line, &after[start..])),
    };
    check_async_for(&Text, &function, &node)
}

pub fn async_with(line: &str) -> Checked<ScopePlan<String>> {
    let (function, rest) = function(line);
    let (header, body) = rest.split_at(rest.find(':').unwrap() + 1);
    let failures = body.split_once("fails with ").map_or(Vec::new(), |(_, errors)| split(errors));
    let node = AsyncWith {
        header: span(line, header),
        manager: header.trim_start_matches("async with ").trim_end_matches(':').into(),
        body: ScopeBody {
            failures: failures.into_iter().map(String::from).collect(),
            falls_through: !body.contains("never ends"),
        },
    };
    check_async_with(&Text, &function, &node)
}

pub fn call(line: &str) -> Checked<CallPlan<String>> {
    let (source, call) = line.split_once('.').unwrap();
    let method = Method::from_name(call.split_once('(').unwrap().0).unwrap();
    let arguments = arguments(line).into_iter().map(|text| argument(line, text)).collect();
    check_call(
        &Text,
        &SourceCall { span: span(line, call), method, source: source.into(), arguments },
    )
}

pub fn join(line: &str) -> Checked<JoinPlan<String>> {
    let (options, branches): (Vec<_>, _) =
        arguments(line).into_iter().partition(|a| a.contains('='));
    let branch = |output: &str| Branch { span: span(line, output), output: output.into() };
    let node = Join {
        span: span(line, line),
        branches: branches.into_iter().map(branch).collect(),
        options: options.into_iter().map(|text| argument(line, text)).collect(),
    };
    check_join(&Text, &node)
}

/// The text of each argument of the line's call.
pub fn arguments(line: &str) -> Vec<&str> {
    split(line.split_once('(').unwrap().1.strip_suffix(')').unwrap())
}

fn argument(line: &str, text: &str) -> Argument<String> {
    let (name, value) = text.split_once('=').map_or((None, text), |(n, v)| (Some(n.into()), v));
    let value = match value {
        "ErrorPolicy.FailFast" => Value::Policy(ErrorPolicy::FailFast),
        "ErrorPolicy.CollectAll" => Value::Policy(ErrorPolicy::CollectAll),
        "ErrorPolicy.Ignore" => Value::Policy(ErrorPolicy::Ignore),
        "NeverCollectAll" => Value::NeverCollectAll,
        _ if value.contains("->") => Value::Callable(callable(value)),
        _ => value.parse().map_or_else(|_| Value::Typed(value.into()), Value::Int),
    };
    Argument { name, span: span(line, text), value }
}

pub fn callable(text: &str) -> Callable<String> {
    let (keywords, rest) = text.split_once('(').unwrap();
    let (parameters, returns) = rest.split_once(") -> ").unwrap();
    let parameter = |text: &str| {
        let declared = text.trim_start_matches("kept ");
        let (ownership, ty) = match parts(declared) {
            ("Owned", inner) => (Ownership::Owned, inner[0]),
            ("Borrowed", inner) => (Ownership::Borrowed, inner[0]),
            _ => (Ownership::Inferred, declared),
        };
        Parameter { ty: ty.into(), ownership, is_kept: declared != text }
    };
    Callable {
        is_async: keywords.contains("async"),
        parameters: split(parameters).into_iter().map(parameter).collect(),
        returns: returns.into(),
        calls: match keywords.split(' ').next() {
            Some("once") => Calls::Once,
            Some("mut") => Calls::Exclusive,
            _ => Calls::Shared,
        },
    }
}
