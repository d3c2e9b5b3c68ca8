//! The first stage: RFC 142's static rules. No check has side effects.

mod async_for;
mod availability;
mod call;
mod function;
mod join;
mod scope;
mod source;
mod value;

pub use async_for::{check_async_for, check_sync_for};
pub use availability::{activates_async, check_activation, check_virtual_clock};
pub use call::{check_call, expected_parameters};
pub use function::propagation;
pub use join::check_join;
pub use scope::{check_async_with, check_policy_scope};

use crate::{Host, Shape};
use value::{OptionType, check_option_type, describe, signature};

fn is_unknown<H: Host>(host: &H, ty: &H::Type) -> bool {
    matches!(host.shape(ty), Shape::Unknown)
}

/// [`Host::accepts`], with the benefit of the doubt for unknown types.
fn fits<H: Host>(host: &H, expected: &H::Type, found: &H::Type) -> bool {
    is_unknown(host, expected) || is_unknown(host, found) || host.accepts(expected, found)
}

/// Joins `a`, `b` and `c` as a sentence would, each as code.
fn list(names: impl IntoIterator<Item = impl AsRef<str>>, conjunction: &str) -> String {
    let names: Vec<_> = names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    match names.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => names.concat(),
    }
}
