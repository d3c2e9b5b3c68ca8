//! The rules of `async for`.

use super::function::{propagation, require_async, returning};
use super::{is_unknown, source};
use crate::{
    AsyncFor, Checked, Code, Diagnostic, Function, Host, LoopPlan, Marker, Propagation, Protocol,
    Shape, Span, Stage,
};

/// Checks the header of an `async for`. Once the body is checked, call
/// [`LoopPlan::check_body`].
///
/// | Source | Header | The `?` handles |
/// |---|---|---|
/// | `AsyncIterable`, `AsyncIterator` | `in source:` | |
/// | a `Result` of one of those | `in source?:` | setup, once |
/// | `AsyncFallibleIterator` | `in source?:` | each advancement |
pub fn check_async_for<H: Host>(
    host: &H,
    function: &Function<H::Type>,
    node: &AsyncFor<H::Type>,
) -> Checked<LoopPlan<H::Type>> {
    let mut diagnostics = Vec::from_iter(require_async(function, "async for", node.header));
    let plan = match resolve(host, node) {
        Ok(Some(mut plan)) => {
            diagnostics.extend(check_marker(host, function, node, &mut plan));
            Some(plan)
        }
        Ok(None) => None,
        Err(diagnostic) => {
            diagnostics.push(diagnostic);
            None
        }
    };
    diagnostics.extend(node.else_clause.map(|clause| {
        Diagnostic::new(
            Code::LoopElse,
            clause,
            "`async for` has no `else` clause",
            "put these statements after the loop; if a `break` should skip them, set a flag \
             before it and test the flag",
        )
    }));
    Checked { plan, diagnostics }
}

/// Works out what the loop means from the source's type alone, whatever the header says.
fn resolve<H: Host>(
    host: &H,
    node: &AsyncFor<H::Type>,
) -> Result<Option<LoopPlan<H::Type>>, Diagnostic> {
    let (source, setup_error) = match host.shape(&node.source) {
        Shape::Result { ok, error } => (ok, Some(error)),
        _ => (node.source.clone(), None),
    };
    if is_unknown(host, &source) {
        return Ok(None);
    }
    if node.is_unawaited {
        return Err(Diagnostic::new(
            Code::UnsupportedAsyncIteration,
            node.header,
            format!(
                "this `{}` has not been awaited, and `async for` awaits only items",
                host.display(&node.source)
            ),
            "await it first, as in `source = await ...`, then loop over `source`",
        ));
    }
    let protocols = source::async_protocols(host, &source);
    let Some(protocol) = source::only(host, &source, protocols, node.header)? else {
        return Err(unsupported(host, &source, node.header));
    };
    let failure = match (setup_error, protocol.error()) {
        (Some(setup), Some(advancement)) => {
            return Err(Diagnostic::new(
                Code::SetupOrAdvancement,
                node.header,
                format!(
                    "one `?` cannot handle two failures: setting up `{}` can fail with `{}`, and \
                     fetching each `{}` can fail with `{}`",
                    host.display(&source),
                    host.display(&setup),
                    host.display(protocol.item()),
                    host.display(advancement),
                ),
                "unwrap the setup into a local, as in `source = ...?`, then write \
                 `async for ... in source?:`",
            ));
        }
        (Some(error), None) => Some((Stage::Setup, error)),
        (None, Some(error)) => Some((Stage::Advancement, error.clone())),
        (None, None) => None,
    };
    let marker =
        failure.map(|(handles, error)| Marker { handles, error, propagation: Propagation::Direct });
    let item = protocol.item().clone();
    Ok(Some(LoopPlan { header: node.header, source, protocol, item, marker }))
}

fn unsupported<H: Host>(host: &H, source: &H::Type, header: Span) -> Diagnostic {
    let name = host.display(source);
    let (message, help) = match host.protocols(source).first() {
        Some(protocol) => (
            format!(
                "`{name}` is not an async source: it yields `{}` without waiting",
                host.display(protocol.item())
            ),
            "use a plain `for`; its body can still `await`",
        ),
        None => (
            format!("`{name}` is not an async source"),
            "use a plain `for` for a collection; a source that waits adopts `AsyncIterator`, \
             `AsyncFallibleIterator` or `AsyncIterable`",
        ),
    };
    Diagnostic::new(Code::UnsupportedAsyncIteration, header, message, help)
}

/// Holds the header's `?`, or its absence, against what can fail, and settles how errors leave.
fn check_marker<H: Host>(
    host: &H,
    function: &Function<H::Type>,
    node: &AsyncFor<H::Type>,
    plan: &mut LoopPlan<H::Type>,
) -> Option<Diagnostic> {
    let (source, item) = (host.display(&plan.source), host.display(&plan.item));
    let Some(marker) = &mut plan.marker else {
        let help = match host.shape(&plan.item) {
            Shape::Result { .. } => {
                "remove the `?`; each item is a `Result`, so use `?` or `match` on it in the body"
            }
            _ => "remove the `?`",
        };
        let message =
            format!("this `?` has nothing to handle: `{source}` yields `{item}` and cannot fail");
        return Some(Diagnostic::new(Code::NeedlessFallibleMarker, node.marker?, message, help));
    };
    let error = host.display(&marker.error);
    let failure = match marker.handles {
        Stage::Setup => {
            format!("setting up `{source}`, a source of `{item}`, can fail with `{error}`")
        }
        Stage::Advancement => {
            format!("fetching each `{item}` from `{source}` can fail with `{error}`")
        }
    };
    let leaves = propagation(host, function, &marker.error);
    marker.propagation = leaves.unwrap_or(Propagation::Direct);
    let needed = returning(host, function, &error);
    match (node.marker, leaves) {
        (Some(_), Some(_)) => None,
        (None, _) => {
            let mut help = "end the header with `?:` to return that error".to_owned();
            if leaves.is_none() {
                help += &format!(", and declare the function `-> {needed}`");
            }
            let message = format!("{failure}, and the header has no `?`");
            Some(Diagnostic::new(Code::MissingFallibleMarker, node.header, message, help))
        }
        (Some(_), None) => {
            let returns = host.display(&function.returns);
            let otherwise = match marker.handles {
                Stage::Setup => "`match` on the setup result before the loop",
                Stage::Advancement => {
                    "read the source with `for_each`, whose outcome holds the error"
                }
            };
            Some(Diagnostic::new(
                Code::IncompatibleError,
                node.header,
                format!("{failure}, which cannot leave a function that returns `{returns}`"),
                format!("declare the function `-> {needed}`, or {otherwise}"),
            ))
        }
    }
}

impl<T> LoopPlan<T> {
    /// Checks the loop's body, given each place where it advances, changes or moves the variable
    /// or field that the header names as its source.
    ///
    /// Those are errors unless the source is an `AsyncIterable`, whose loops each have an iterator
    /// of their own.
    pub fn check_body(&self, host: &impl Host<Type = T>, advancements: &[Span]) -> Vec<Diagnostic> {
        if matches!(self.protocol, Protocol::AsyncIterable { .. }) {
            return Vec::new();
        }
        let overlap = |&span| {
            let (source, item) = (host.display(&self.source), host.display(&self.item));
            Diagnostic::new(
                Code::OverlappingAdvancement,
                span,
                format!("the loop is still reading `{item}` items from this `{source}`"),
                "use `continue` to skip an item, or replace the loop with a `loop:` that makes \
                 every `__anext__()` call itself",
            )
            .with_label(self.header, "this loop holds the iterator until it ends")
        };
        advancements.iter().map(overlap).collect()
    }
}

/// Checks that a plain `for` is not given an async source, or a `Result` of one.
///
/// A source that also has a sync protocol is left to the host's own rules.
pub fn check_sync_for<H: Host>(host: &H, header: Span, source: &H::Type) -> Option<Diagnostic> {
    let (source, has_setup) = match host.shape(source) {
        Shape::Result { ok, .. } => (ok, true),
        _ => (source.clone(), false),
    };
    let protocols = host.protocols(&source);
    let protocol = protocols.first().filter(|_| protocols.iter().all(Protocol::is_async))?;
    let marker = if has_setup || protocol.error().is_some() { "?" } else { "" };
    Some(Diagnostic::new(
        Code::AsyncSourceInSyncFor,
        header,
        format!(
            "a plain `for` never waits, and `{}` is an `{}`",
            host.display(&source),
            protocol.display(host)
        ),
        format!("write `async for ... in ...{marker}:`, inside an `async def`"),
    ))
}
