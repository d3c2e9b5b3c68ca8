//! The functions that are told of each failure.

use super::CallCheck;
use super::callback::needs_ownership;
use crate::check::{describe, fits, is_unknown, signature};
use crate::{Argument, Callable, Calls, Code, Host, Ownership, Passing, Shape, Span, Value};

/// A kind of failure, with what its reporter is given.
pub(super) enum Reported<T> {
    Item { error: T },
    Callback { input: T, passing: Passing, error: T },
}

impl<T> Reported<T> {
    pub(super) fn error(&self) -> &T {
        match self {
            Self::Item { error } | Self::Callback { error, .. } => error,
        }
    }

    fn parameters(&self) -> Vec<&T> {
        match self {
            Self::Callback { input, passing: Passing::Borrowed, error } => vec![input, error],
            _ => vec![self.error()],
        }
    }

    pub(super) fn signature(&self, host: &impl Host<Type = T>) -> String {
        let parameters: Vec<_> = self.parameters().into_iter().map(|ty| host.display(ty)).collect();
        format!("({}) -> None", parameters.join(", "))
    }
}

impl<H: Host> CallCheck<'_, H> {
    /// Checks a reporter, whatever the policy: `Ignore` today may be `CollectAll` tomorrow.
    pub(super) fn check_reporter(
        &mut self,
        name: &str,
        argument: &Argument<H::Type>,
        reported: &Reported<H::Type>,
    ) {
        let (host, span) = (self.host, argument.span);
        if is_unknown(host, reported.error()) {
            return;
        }
        let needed = reported.signature(host);
        let (problem, help) = match &argument.value {
            Value::Typed(ty) if is_unknown(host, ty) => return,
            Value::Callable(reporter) => {
                self.refuse_async_on_sync_source(span, "reporter", reporter);
                if !self.check_reporter_parameters(span, reporter, reported) {
                    ("has other parameters", format!("pass a function `{needed}`"))
                } else if let Shape::Result { .. } = host.shape(&reporter.returns) {
                    let help = "handle the error inside the reporter, and return `None`";
                    ("can fail, and nothing would see its error", help.to_owned())
                } else if !matches!(host.shape(&reporter.returns), Shape::None | Shape::Unknown) {
                    ("returns a value", "return `None` from the reporter".to_owned())
                } else if reporter.calls == Calls::Once {
                    let help =
                        "make the reporter borrow or copy what it holds, instead of moving it";
                    ("can be called only once", help.to_owned())
                } else {
                    return;
                }
            }
            _ => ("is no function", format!("pass a function `{needed}`, without calling it")),
        };
        let found = describe(host, &argument.value);
        let message = format!("`{name}` must be `{needed}`, and `{found}` {problem}");
        self.report(Code::ReporterSignature, span, message, help);
    }

    /// Reports any conflict of ownership, and says whether the parameters are otherwise right.
    fn check_reporter_parameters(
        &mut self,
        span: Span,
        reporter: &Callable<H::Type>,
        reported: &Reported<H::Type>,
    ) -> bool {
        let host = self.host;
        if let (Reported::Callback { input, passing: Passing::Taken, .. }, [_, _]) =
            (reported, &reporter.parameters[..])
        {
            let (input, found) = (host.display(input), signature(host, reporter));
            self.report(
                Code::CallbackOwnership,
                span,
                format!(
                    "the callback takes its `{input}`, so none is left for this reporter, `{found}`"
                ),
                format!(
                    "pass a reporter `{}`, or let the callback borrow its input",
                    reported.signature(host)
                ),
            );
            return true;
        }
        let given = reported.parameters();
        let pairs = || reporter.parameters.iter().zip(&given);
        if reporter.parameters.len() != given.len() || !pairs().all(|(p, ty)| fits(host, &p.ty, ty))
        {
            return false;
        }
        let mut parameters = reporter.parameters.iter();
        if let Some(greedy) =
            parameters.find(|p| p.ownership == Ownership::Owned || needs_ownership(host, p))
        {
            let ty = host.display(&greedy.ty);
            self.report(
                Code::CallbackOwnership,
                span,
                format!("this reporter takes its `{ty}`, which the consumer only lends, as its outcome may need it"),
                format!("declare the parameter as a plain `{ty}`, and keep only what can be copied"),
            );
        }
        true
    }
}
