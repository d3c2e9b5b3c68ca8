//! Arguments: how they are spelled in messages, and whether they suit an option.

use crate::{Argument, Callable, Code, Diagnostic, Host, Ownership, Shape, Value};

/// The type of `callable`, as in `async (Owned[Row]) -> None`.
pub(super) fn signature<H: Host>(host: &H, callable: &Callable<H::Type>) -> String {
    let parameters = callable.parameters.iter().map(|parameter| {
        let ty = host.display(&parameter.ty);
        match parameter.ownership {
            Ownership::Inferred => ty,
            Ownership::Borrowed => format!("Borrowed[{ty}]"),
            Ownership::Owned => format!("Owned[{ty}]"),
        }
    });
    let parameters = Vec::from_iter(parameters).join(", ");
    let prefix = if callable.is_async { "async " } else { "" };
    format!("{prefix}({parameters}) -> {}", host.display(&callable.returns))
}

/// The type of `value`.
pub(super) fn describe<H: Host>(host: &H, value: &Value<H::Type>) -> String {
    match value {
        Value::Callable(callable) => signature(host, callable),
        Value::Int(_) => "int".to_owned(),
        Value::Policy(_) | Value::NeverCollectAll => "ErrorPolicy".to_owned(),
        Value::Typed(ty) => host.display(ty),
    }
}

/// The types that options have, reporters aside.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OptionType {
    Int,
    Policy,
    CancellationToken,
    Instant,
}

pub(super) fn check_option_type<H: Host>(
    host: &H,
    name: &str,
    argument: &Argument<H::Type>,
    expected: OptionType,
) -> Option<Diagnostic> {
    let shape = match &argument.value {
        Value::Callable(_) => Shape::Other,
        Value::Int(_) => Shape::Int,
        Value::Policy(_) | Value::NeverCollectAll => Shape::ErrorPolicy,
        Value::Typed(ty) => host.shape(ty),
    };
    let (ty, example) = match (expected, shape) {
        (_, Shape::Unknown)
        | (OptionType::Int, Shape::Int)
        | (OptionType::Policy, Shape::ErrorPolicy)
        | (OptionType::CancellationToken, Shape::CancellationToken)
        | (OptionType::Instant, Shape::Instant) => return None,
        (OptionType::Int, _) => ("an `int`", "10"),
        (OptionType::Policy, _) => ("an `ErrorPolicy`", "ErrorPolicy.FailFast"),
        (OptionType::CancellationToken, _) => ("a `CancellationToken`", "token.child_token()"),
        (OptionType::Instant, _) => ("an `Instant`", "deadline_after(5.0)"),
    };
    Some(Diagnostic::new(
        Code::InvalidConsumerOption,
        argument.span,
        format!("`{name}` takes {ty}, and this is `{}`", describe(host, &argument.value)),
        format!("write something like `{name}={example}`"),
    ))
}
