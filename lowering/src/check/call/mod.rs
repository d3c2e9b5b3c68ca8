//! The rules of `map`, `take` and the consumers.

mod arguments;
mod callback;
mod options;
mod reporter;

use super::{is_unknown, source};
use crate::{
    Argument, ArgumentKind, CallPlan, Callable, Checked, Code, Constructed, Diagnostic, Form, Host,
    Method, Passing, PlannedArgument, Protocol, Role, Shape, SourceCall, Span, Value,
};
use arguments::Arguments;

/// Checks a call of `map`, `take` or a consumer.
///
/// The overload follows from declared types alone: the source's protocol, whether its items are
/// `Result`s, and the callback's async status, parameter and return type.
pub fn check_call<H: Host>(host: &H, call: &SourceCall<H::Type>) -> Checked<CallPlan<H::Type>> {
    let protocol = match select_protocol(host, call.method, &call.source, call.span) {
        Ok(Some(protocol)) => protocol,
        other => return Checked { plan: None, diagnostics: Vec::from_iter(other.err()) },
    };
    let (arguments, diagnostics) = Arguments::sort(call);
    let items = Items::new(host, call.method, protocol, arguments.has_options());
    let mut check = CallCheck { host, call, items, arguments, diagnostics };
    let plan = check.plan();
    check.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    Checked { plan, diagnostics: check.diagnostics }
}

/// The parameter types that a callback or reporter must have, for typing a closure that declares
/// none.
///
/// `option` is the argument's keyword, and `has_options` says whether the call has any consumer
/// option. A callback's reporter depends on the `callback`, so type that first. The answer is `None`
/// if no callable belongs there, which [`check_call`] will report.
pub fn expected_parameters<H: Host>(
    host: &H,
    method: Method,
    source: &H::Type,
    has_options: bool,
    option: Option<&str>,
    callback: Option<&Callable<H::Type>>,
) -> Option<Vec<H::Type>> {
    let protocol = select_protocol(host, method, source, Span::default()).ok()??;
    let items = Items::new(host, method, protocol, has_options);
    match arguments::role(method, option.unwrap_or("callback"))? {
        Role::Callback => Some(vec![items.input]),
        Role::ItemReporter => Some(vec![items.item_error?]),
        Role::CallbackReporter => {
            let Shape::Result { error, .. } = host.shape(&callback?.returns) else { return None };
            Some(match callback::passing(host, callback?) {
                Passing::Borrowed => vec![items.input, error],
                Passing::Taken => vec![error],
            })
        }
        _ => None,
    }
}

fn select_protocol<H: Host>(
    host: &H,
    method: Method,
    source: &H::Type,
    span: Span,
) -> Result<Option<Protocol<H::Type>>, Diagnostic> {
    if is_unknown(host, source) {
        return Ok(None);
    }
    let mut protocols = source::async_protocols(host, source);
    if protocols.is_empty() {
        protocols = host.protocols(source);
    }
    let help = match source::only(host, source, protocols, span)? {
        Some(Protocol::AsyncIterable { .. }) => {
            format!("ask the iterable for an iterator first: `.__aiter__().{method}(...)`")
        }
        None => "call it on a value that adopts `AsyncIterator`, `AsyncFallibleIterator`, \
                 `Iterator` or `FallibleIterator`"
            .to_owned(),
        iterator => return Ok(iterator),
    };
    let message = format!("`{}` is not an iterator, so it has no `{method}`", host.display(source));
    Err(Diagnostic::new(Code::UnsupportedAsyncIteration, span, message, help))
}

/// What a call makes of its source's items.
struct Items<T> {
    protocol: Protocol<T>,
    form: Form,
    value: T,
    item_error: Option<T>,
    /// What the callback receives: a value, or a batch of them.
    input: T,
}

impl<T: Clone> Items<T> {
    fn new(
        host: &impl Host<Type = T>,
        method: Method,
        protocol: Protocol<T>,
        has_options: bool,
    ) -> Self {
        let form = match method {
            Method::Map | Method::Take => Form::Adapter,
            Method::ForEach | Method::Collect if !protocol.is_async() && !has_options => {
                Form::Plain
            }
            _ => Form::Consumer,
        };
        let unwraps = match form {
            Form::Adapter => false,
            // A plain `collect` has one error to return, and the source's comes first.
            Form::Plain => method == Method::Collect && protocol.error().is_none(),
            Form::Consumer => true,
        };
        let item = protocol.item().clone();
        let (value, item_error) = match host.shape(&item) {
            Shape::Result { ok, error } if unwraps => (ok, Some(error)),
            Shape::Unknown if unwraps => (item.clone(), Some(item)),
            _ => (item, None),
        };
        let input = match method {
            Method::ForEachBatch => host.construct(Constructed::List(value.clone())),
            _ => value.clone(),
        };
        Self { protocol, form, value, item_error, input }
    }
}

/// What the rest of a call needs to know about its callback.
struct Delivery<T> {
    passing: Passing,
    returns: T,
    /// `F`, if a consumer's callback can fail. An unknown return type may be anything, so it can.
    error: Option<T>,
}

/// One call's check in progress.
struct CallCheck<'a, H: Host> {
    host: &'a H,
    call: &'a SourceCall<H::Type>,
    items: Items<H::Type>,
    arguments: Arguments<'a, H::Type>,
    diagnostics: Vec<Diagnostic>,
}

impl<H: Host> CallCheck<'_, H> {
    fn plan(&mut self) -> Option<CallPlan<H::Type>> {
        let delivery = self.check_callback();
        self.check_limits();
        self.check_item_failures();
        if let Some(delivery) = &delivery {
            self.check_callback_failures(delivery);
        }

        let passing = delivery.as_ref().map_or(Passing::Taken, |delivery| delivery.passing);
        let arguments = self.arguments.iter().map(|(index, role, argument)| {
            let passing = if role == Role::Callback { passing } else { Passing::Borrowed };
            PlannedArgument { index, role, kind: kind(argument, passing) }
        });
        Some(CallPlan {
            span: self.call.span,
            method: self.call.method,
            protocol: self.items.protocol.clone(),
            form: self.items.form,
            value: self.items.value.clone(),
            item_error: self.items.item_error.clone(),
            arguments: arguments.collect(),
            output: self.output(delivery.as_ref())?,
            callback_error: delivery.and_then(|delivery| delivery.error),
        })
    }

    /// The call's type, unless that depends on a callback which is missing.
    fn output(&self, delivery: Option<&Delivery<H::Type>>) -> Option<H::Type> {
        let Items { protocol, form, value, item_error, .. } = &self.items;
        let make = |ty| self.host.construct(ty);
        let or_none = |ty: Option<&H::Type>| ty.cloned().unwrap_or_else(|| make(Constructed::None));
        let (method, value) = (self.call.method, value.clone());
        Some(match form {
            Form::Adapter => make(Constructed::Adapter {
                item: if method == Method::Map { delivery?.returns.clone() } else { value },
                error: protocol.error().cloned(),
                is_async: protocol.is_async(),
            }),
            Form::Plain => {
                let collects = method == Method::Collect;
                let ok = make(if collects { Constructed::List(value) } else { Constructed::None });
                match protocol.error().or(item_error.as_ref()) {
                    Some(error) => make(Constructed::Result { ok, error: error.clone() }),
                    None => ok,
                }
            }
            Form::Consumer => {
                let source_error = or_none(protocol.error());
                let item_error = or_none(item_error.as_ref());
                if method == Method::Collect {
                    return Some(make(Constructed::Collected { value, source_error, item_error }));
                }
                let callback_error = or_none(delivery?.error.as_ref());
                make(if method == Method::ForEachConcurrent {
                    Constructed::ConcurrentRun { value, source_error, item_error, callback_error }
                } else {
                    Constructed::Consumption { value, source_error, item_error, callback_error }
                })
            }
        })
    }

    fn report(
        &mut self,
        code: Code,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.diagnostics.push(Diagnostic::new(code, span, message, help));
    }
}

fn kind<T>(argument: &Argument<T>, passing: Passing) -> ArgumentKind {
    match argument.value {
        Value::Callable(Callable { is_async, .. }) => ArgumentKind::Callable { is_async, passing },
        Value::Int(literal) => ArgumentKind::Int(literal),
        Value::Policy(policy) => ArgumentKind::Policy(policy),
        Value::NeverCollectAll | Value::Typed(_) => ArgumentKind::Runtime,
    }
}
