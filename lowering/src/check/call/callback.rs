//! The callback of `map` or a consumer: its async status, signature and ownership.

use super::{CallCheck, Delivery, arguments};
use crate::check::{describe, fits, is_unknown, signature};
use crate::{
    Callable, Calls, Code, Form, Host, Method, Ownership, Parameter, Passing, Role, Shape, Span,
    Value,
};

/// Whether the body needs the value itself. One that can be copied never does: the body copies it.
pub(super) fn needs_ownership<H: Host>(host: &H, parameter: &Parameter<H::Type>) -> bool {
    parameter.is_kept && !is_unknown(host, &parameter.ty) && !host.is_clone(&parameter.ty)
}

/// How a consumer hands `callback` its input.
pub(super) fn passing<H: Host>(host: &H, callback: &Callable<H::Type>) -> Passing {
    let takes = callback.parameters.first().is_some_and(|input| match input.ownership {
        Ownership::Owned => true,
        Ownership::Inferred => needs_ownership(host, input),
        Ownership::Borrowed => false,
    });
    if takes { Passing::Taken } else { Passing::Borrowed }
}

impl<H: Host> CallCheck<'_, H> {
    /// Checks the callback, and describes it if the method takes one and one was given.
    pub(super) fn check_callback(&mut self) -> Option<Delivery<H::Type>> {
        let (host, method) = (self.host, self.call.method);
        arguments::role(method, "callback")?;
        let argument = self.arguments.get(Role::Callback);
        let (span, callback) = match argument.map(|argument| (argument.span, &argument.value)) {
            Some((span, Value::Callable(callback))) => (span, callback),
            Some((_, Value::Typed(ty))) if is_unknown(host, ty) => return None,
            other => {
                let found = other.map_or_else(
                    || "none is given".to_owned(),
                    |(_, value)| format!("this is `{}`", describe(host, value)),
                );
                self.report(
                    Code::CallbackSignature,
                    other.map_or(self.call.span, |(span, _)| span),
                    format!("`{method}` needs a callback, and {found}"),
                    format!("pass a function that {}, without calling it", self.contract()),
                );
                return None;
            }
        };
        let reported = self.diagnostics.len();
        self.check_async_status(span, callback);
        // The cure changes the method or the callback, and with it the rest of the contract.
        if self.diagnostics.len() > reported {
            return None;
        }
        self.check_input(span, callback);
        self.check_repetition(span, callback);
        let passing = match self.items.form {
            Form::Consumer => passing(host, callback),
            Form::Adapter | Form::Plain => Passing::Taken,
        };
        let error = self.check_return(span, callback).ok()?;
        Some(Delivery { passing, returns: callback.returns.clone(), error })
    }

    /// What the callback has to do, to follow "a function that".
    fn contract(&self) -> String {
        let input = self.host.display(&self.items.input);
        match self.items.form {
            Form::Adapter => format!("takes one `{input}`"),
            Form::Plain => format!("takes one `{input}` and returns `None`"),
            Form::Consumer => {
                format!("takes one `{input}` and returns `None` or `Result[None, ...]`")
            }
        }
    }

    fn check_async_status(&mut self, span: Span, callback: &Callable<H::Type>) {
        let is_concurrent = self.call.method == Method::ForEachConcurrent;
        if !self.items.protocol.is_async() && is_concurrent {
            let source = self.host.display(&self.call.source);
            self.report(
                Code::CallbackAsyncMismatch,
                span,
                format!(
                    "`for_each_concurrent` awaits its callbacks, and `{source}` is a sync source"
                ),
                "use `for_each` with a sync callback, or make the source an `AsyncIterator`",
            );
        } else if is_concurrent && !callback.is_async {
            self.report(
                Code::CallbackAsyncMismatch,
                span,
                format!(
                    "`for_each_concurrent` needs an async callback, and `{}` is sync, so its calls \
                     could never overlap",
                    signature(self.host, callback)
                ),
                "use `for_each`, or declare the callback `async`",
            );
        } else {
            self.refuse_async_on_sync_source(span, "callback", callback);
        }
    }

    pub(super) fn refuse_async_on_sync_source(
        &mut self,
        span: Span,
        what: &str,
        callable: &Callable<H::Type>,
    ) {
        if callable.is_async && !self.items.protocol.is_async() {
            let source = self.host.display(&self.call.source);
            let found = signature(self.host, callable);
            self.report(
                Code::CallbackAsyncMismatch,
                span,
                format!(
                    "`{source}` is a sync source, so nothing would await this {what}, `{found}`"
                ),
                format!("pass a sync {what}, or use a `for` loop and `await` in its body"),
            );
        }
    }

    fn check_input(&mut self, span: Span, callback: &Callable<H::Type>) {
        let (host, method) = (self.host, self.call.method);
        let input = host.display(&self.items.input);
        match &callback.parameters[..] {
            [parameter] if fits(host, &parameter.ty, &self.items.input) => {
                if parameter.ownership == Ownership::Borrowed && needs_ownership(host, parameter) {
                    self.report(
                        Code::CallbackOwnership,
                        span,
                        format!(
                            "this callback only borrows its `{input}`, which is not `Clone`, and \
                             its body keeps it beyond the call"
                        ),
                        format!("declare the parameter `Owned[{input}]`, or do not keep the value"),
                    );
                }
            }
            _ if is_unknown(host, &self.items.value) => {}
            parameters => {
                let found = signature(host, callback);
                let hint = match parameters {
                    [parameter] => self.input_hint(&parameter.ty),
                    _ => "",
                };
                self.report(
                    Code::CallbackSignature,
                    span,
                    format!(
                        "`{method}` passes one `{input}` to its callback, and this is `{found}`"
                    ),
                    format!("pass a function that {}{hint}", self.contract()),
                );
            }
        }
    }

    /// Recognizes a parameter that would suit a neighbouring form of the call.
    fn input_hint(&self, parameter: &H::Type) -> &'static str {
        let (host, items) = (self.host, &self.items);
        let item = items.protocol.item();
        if self.call.method == Method::ForEachBatch && host.accepts(parameter, &items.value) {
            return "; for one value at a time, use `for_each`";
        }
        match host.shape(item) {
            Shape::Result { .. } if items.item_error.is_some() && host.accepts(parameter, item) => {
                "; the consumer unwraps each `Ok`, and `item_errors` decides about each `Err`"
            }
            Shape::Result { ok, .. }
                if items.form == Form::Plain && host.accepts(parameter, &ok) =>
            {
                "; or add `item_errors=`, and the consumer unwraps each `Ok`"
            }
            _ => "",
        }
    }

    fn check_repetition(&mut self, span: Span, callback: &Callable<H::Type>) {
        let method = self.call.method;
        let (problem, help) = match callback.calls {
            Calls::Once => (
                "calls its callback again and again, and one call uses up what this one holds",
                "make the callback borrow or copy what it holds, instead of moving it",
            ),
            Calls::Exclusive if method == Method::ForEachConcurrent => (
                "overlaps its callbacks, and this one changes its receiver or a variable that it \
                 captures",
                "keep the shared state in a `Mutex`, or use `for_each`",
            ),
            Calls::Exclusive | Calls::Shared => return,
        };
        let found = signature(self.host, callback);
        self.report(
            Code::CallbackSignature,
            span,
            format!("`{method}` {problem}: `{found}`"),
            help,
        );
    }

    /// The callback's error type if it can fail, or `Err` once its return type has been refused.
    fn check_return(
        &mut self,
        span: Span,
        callback: &Callable<H::Type>,
    ) -> Result<Option<H::Type>, ()> {
        let (host, method) = (self.host, self.call.method);
        let is_none = |ty| matches!(host.shape(ty), Shape::None | Shape::Unknown);
        let help = match (self.items.form, host.shape(&callback.returns)) {
            (Form::Adapter, _) | (_, Shape::None) | (Form::Plain, Shape::Unknown) => {
                return Ok(None);
            }
            (Form::Consumer, Shape::Unknown) => return Ok(Some(callback.returns.clone())),
            (Form::Consumer, Shape::Result { ref ok, error }) if is_none(ok) => {
                return Ok(Some(error));
            }
            (Form::Plain, Shape::Result { .. }) => {
                "add `callback_errors=ErrorPolicy.FailFast`: with any option, the consumer of a \
                 sync source returns its failures in an outcome"
                    .to_owned()
            }
            _ => format!("pass a function that {}; to transform items, use `map`", self.contract()),
        };
        let returns = host.display(&callback.returns);
        let message =
            format!("this callback returns `{returns}`, which `{method}` would throw away");
        self.report(Code::CallbackSignature, span, message, help);
        Err(())
    }
}
