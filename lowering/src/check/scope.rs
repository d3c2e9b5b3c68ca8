//! The rules of `async with` and `with validation_policy`.

use super::function::{propagation, require_async, returning};
use super::{fits, is_unknown};
use crate::{
    AsyncWith, Checked, Code, Diagnostic, ExitFailure, Function, Host, PolicyPlan, PolicyScope,
    Propagation, ScopePlan, Shape,
};

/// Checks an `async with`, after its body: [`Host::context_manager`] gives the type that `as` binds.
///
/// | Can fail | The function's error type |
/// |---|---|
/// | the body, or nothing | whatever the body needs |
/// | the exit, with `X` | `X` |
/// | the exit, and also the body with `W` or an inner exit | `ScopeFailure[W, X]` |
pub fn check_async_with<H: Host>(
    host: &H,
    function: &Function<H::Type>,
    node: &AsyncWith<H::Type>,
) -> Checked<ScopePlan<H::Type>> {
    let mut diagnostics = Vec::from_iter(require_async(function, "async with", node.header));
    let Some(protocol) = host.context_manager(&node.manager) else {
        diagnostics.extend(not_a_manager(host, node));
        return Checked { plan: None, diagnostics };
    };
    let exit_failure = protocol.exit_error.as_ref().map_or(ExitFailure::Impossible, |error| {
        route_exit_error(host, function, node, error).unwrap_or_else(|| {
            // Where the statement cannot stand at all, its errors have no route to judge.
            if function.is_async {
                diagnostics.extend(incompatible(host, function, node, error));
            }
            ExitFailure::Propagated(Propagation::Direct)
        })
    });
    let plan = ScopePlan {
        header: node.header,
        manager: node.manager.clone(),
        protocol,
        exit_failure,
        returns_result: returns_result(host, function),
        falls_through: node.body.falls_through,
    };
    Checked { plan: Some(plan), diagnostics }
}

/// Plans a `with validation_policy(..)`, which is allowed in any function and cannot fail.
pub fn check_policy_scope<H: Host>(
    host: &H,
    function: &Function<H::Type>,
    node: &PolicyScope,
) -> PolicyPlan {
    let &PolicyScope { header, suspends, falls_through } = node;
    PolicyPlan { header, suspends, returns_result: returns_result(host, function), falls_through }
}

fn returns_result<H: Host>(host: &H, function: &Function<H::Type>) -> bool {
    matches!(host.shape(&function.returns), Shape::Result { .. })
}

fn not_a_manager<H: Host>(host: &H, node: &AsyncWith<H::Type>) -> Option<Diagnostic> {
    let help = match host.shape(&node.manager) {
        Shape::Unknown => return None,
        Shape::Result { ok, .. } if host.context_manager(&ok).is_some() => {
            format!("unwrap the `{}` with `?` first", host.display(&ok))
        }
        _ => "use a `TaskGroup`, or a class that adopts `AsyncContextManager` with an async \
              `__enter__` and `__exit__`"
            .to_owned(),
    };
    let message = format!("`{}` is not an async context manager", host.display(&node.manager));
    Some(Diagnostic::new(Code::NotAContextManager, node.header, message, help))
}

fn route_exit_error<H: Host>(
    host: &H,
    function: &Function<H::Type>,
    node: &AsyncWith<H::Type>,
    error: &H::Type,
) -> Option<ExitFailure> {
    if let Shape::Result { error: declared, .. } = host.shape(&function.returns)
        && let Shape::ScopeFailure { exit, .. } = host.shape(&declared)
        && fits(host, &exit, error)
    {
        return Some(ExitFailure::Combined);
    }
    let is_only_failure = node.body.failures.is_empty();
    propagation(host, function, error).filter(|_| is_only_failure).map(ExitFailure::Propagated)
}

fn incompatible<H: Host>(
    host: &H,
    function: &Function<H::Type>,
    node: &AsyncWith<H::Type>,
    error: &H::Type,
) -> Option<Diagnostic> {
    let declared = match host.shape(&function.returns) {
        Shape::Result { error, .. } => error,
        _ => function.returns.clone(),
    };
    let failures = &node.body.failures;
    if [error, &declared].into_iter().chain(failures).any(|ty| is_unknown(host, ty)) {
        return None;
    }
    // A failure of the exit's own type may be an inner exit's, so any other says more about `W`.
    let work = failures.iter().find(|failure| !host.accepts(error, failure)).or(failures.first());
    let work = work.map(|failure| match host.shape(failure) {
        Shape::ScopeFailure { work, .. } => host.display(&work),
        _ => host.display(failure),
    });
    let (manager, exit) = (host.display(&node.manager), host.display(error));
    let returns = host.display(&function.returns);
    let leaving = format!("leaving `{manager}` can fail with `{exit}`");
    let (message, needed) = match work {
        Some(work) => (
            format!(
                "{leaving} after its body has failed with `{work}`, and `{returns}` cannot hold both"
            ),
            format!("ScopeFailure[{work}, {exit}]"),
        ),
        None => {
            (format!("{leaving}, which cannot leave a function that returns `{returns}`"), exit)
        }
    };
    let help = format!("declare the function `-> {}`", returning(host, function, &needed));
    Some(Diagnostic::new(Code::IncompatibleError, node.header, message, help))
}
