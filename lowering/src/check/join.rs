//! The rules of `join`.

use super::{OptionType, check_option_type};
use crate::{
    Branch, Checked, Code, Constructed, Diagnostic, Host, Join, JoinPlan, PolicyChoice, Shape,
    Value, closest_name,
};

/// The longest tuple that the runtime's `join` takes.
const MAX_BRANCHES: usize = 12;
const POLICY: &str = "errors";

/// Checks a `join`, with or without `errors=`.
pub fn check_join<H: Host>(host: &H, join: &Join<H::Type>) -> Checked<JoinPlan<H::Type>> {
    let mut diagnostics = Vec::new();
    if let Some(extra) = join.branches.get(MAX_BRANCHES) {
        diagnostics.push(Diagnostic::new(
            Code::TooManyJoinBranches,
            extra.span,
            format!(
                "`join` takes at most {MAX_BRANCHES} branches, and has {}",
                join.branches.len()
            ),
            "group the branches in inner joins, or run them in a `TaskGroup`",
        ));
    }
    let policy = check_options(host, join, &mut diagnostics);
    let positions = join.branches.iter().map(|branch| match policy {
        Some(_) => slot(host, branch).map_err(|refusal| diagnostics.push(refusal)).ok(),
        None => Some(branch.output.clone()),
    });
    // Every branch is checked before the first refused one ends the plan.
    let positions: Option<_> = Vec::from_iter(positions).into_iter().collect();
    let output = positions.map(|positions| host.construct(Constructed::Tuple(positions)));
    Checked { plan: output.map(|output| JoinPlan { span: join.span, policy, output }), diagnostics }
}

fn check_options<H: Host>(
    host: &H,
    join: &Join<H::Type>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<PolicyChoice> {
    let mut policy = None;
    for option in &join.options {
        let name = option.name.as_deref().unwrap_or_default();
        let invalid = |message, help| {
            Diagnostic::new(Code::InvalidConsumerOption, option.span, message, help)
        };
        let means_policy = closest_name(name, [POLICY]).is_some() || name.ends_with(POLICY);
        if name != POLICY {
            let help =
                if means_policy { "did you mean `errors`?" } else { "its only option is `errors`" };
            diagnostics.push(invalid(format!("`join` has no option `{name}`"), help));
        } else if policy.is_some() {
            diagnostics
                .push(invalid("`errors` is given twice".to_owned(), "remove one of the two"));
        } else {
            diagnostics.extend(check_option_type(host, POLICY, option, OptionType::Policy));
        }
        if means_policy {
            policy = Some(match option.value {
                Value::Policy(constant) => PolicyChoice::Constant(constant),
                _ => PolicyChoice::Runtime,
            });
        }
    }
    policy
}

fn slot<H: Host>(host: &H, branch: &Branch<H::Type>) -> Result<H::Type, Diagnostic> {
    match host.shape(&branch.output) {
        Shape::Result { ok, error } => {
            Ok(host.construct(Constructed::JoinSlot { value: ok, error }))
        }
        Shape::Unknown => Ok(branch.output.clone()),
        _ => {
            let output = host.display(&branch.output);
            Err(Diagnostic::new(
                Code::JoinBranchNotResult,
                branch.span,
                format!(
                    "with `errors=`, every branch must give a `Result`, and this one gives `{output}`"
                ),
                format!(
                    "make it return `Result[{output}, ...]`, or remove `errors=` to get each output as it is"
                ),
            ))
        }
    }
}
