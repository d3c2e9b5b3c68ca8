//! What a construct needs of the function around it.

use super::fits;
use crate::{Code, Diagnostic, Function, Host, Propagation, Shape, Span};

/// How a `?` on an `error` leaves `function`, or `None` if it cannot.
///
/// Ask this for every `?`: in a function that returns a `ScopeFailure[W, X]`, a `W` leaves as
/// `Work`. Hand the answer to [`Emitter::try_`](crate::Emitter::try_).
pub fn propagation<H: Host>(
    host: &H,
    function: &Function<H::Type>,
    error: &H::Type,
) -> Option<Propagation> {
    let declared = match host.shape(&function.returns) {
        Shape::Result { error, .. } => error,
        Shape::Unknown => return Some(Propagation::Direct),
        _ => return None,
    };
    if fits(host, &declared, error) {
        return Some(Propagation::Direct);
    }
    match host.shape(&declared) {
        Shape::ScopeFailure { work, .. } if fits(host, &work, error) => Some(Propagation::Work),
        _ => None,
    }
}

/// The return type that `function` would need for the error type spelled `error` to leave it.
pub(super) fn returning<H: Host>(host: &H, function: &Function<H::Type>, error: &str) -> String {
    let ok = match host.shape(&function.returns) {
        Shape::Result { ok, .. } => host.display(&ok),
        _ => host.display(&function.returns),
    };
    format!("Result[{ok}, {error}]")
}

pub(super) fn require_async<T>(
    function: &Function<T>,
    syntax: &str,
    header: Span,
) -> Option<Diagnostic> {
    (!function.is_async).then(|| {
        Diagnostic::new(
            Code::OutsideAsyncFunction,
            header,
            format!("`{syntax}` waits, and the function around it is not async"),
            "declare the function with `async def`, and `await` its calls",
        )
    })
}
