//! Metadata in sentences.

use super::{CallMetadata, FailureMetadata, LoopMetadata, Metadata, ScopeMetadata, SourceMetadata};
use crate::{
    ErrorPolicy, ExitFailure, Form, Method, Passing, PolicyChoice, Propagation, Role, Stage,
};

impl Metadata {
    /// A few sentences of Markdown, one a line, for an editor to show over the construct.
    pub fn hover(&self) -> String {
        let lines = match self {
            Self::AsyncFor(metadata) => async_for(metadata),
            Self::Call(metadata) => call(metadata),
            Self::Join { policy, output, .. } => vec![
                format!("`join` runs its branches together on this task, and gives `{output}`."),
                match policy {
                    None => {
                        "It waits for every branch, also after one returns an `Err`.".to_owned()
                    }
                    Some(policy) => {
                        format!("A failed branch {}.", effect(*policy, "is kept in its slot"))
                    }
                },
            ],
            Self::AsyncWith(metadata) => async_with(metadata),
            Self::ValidationPolicy { .. } => vec![
                "Sets the validation policy for this block, and for the tasks that it spawns."
                    .to_owned(),
            ],
        };
        lines.join("\n")
    }
}

fn protocol(SourceMetadata { protocol, item, source_error, .. }: &SourceMetadata) -> String {
    match source_error {
        Some(error) => format!("`{protocol}[{item}, {error}]`"),
        None => format!("`{protocol}[{item}]`"),
    }
}

fn async_for(
    LoopMetadata { source, reads, marker_handles, error, .. }: &LoopMetadata,
) -> Vec<String> {
    vec![
        format!("Awaits one `{}` at a time from `{source}`, an {}.", reads.item, protocol(reads)),
        match marker_handles.zip(error.as_ref()) {
            None => "Neither setup nor advancement can fail.".to_owned(),
            Some((Stage::Setup, error)) => format!(
                "The `?` handles setup: an error (`{error}`) leaves the function before the first item. \
                 Advancement cannot fail."
            ),
            Some((Stage::Advancement, error)) => format!(
                "The `?` handles advancement: an error (`{error}`) from any fetch ends the loop and leaves \
                 the function."
            ),
        },
    ]
}

fn call(call: &CallMetadata) -> Vec<String> {
    let CallMetadata { method, reads, value, output, .. } = call;
    let verb = if call.form == Form::Adapter { "lazily adapts" } else { "consumes" };
    let mut lines = vec![format!("`{method}` {verb} {}, and gives `{output}`.", protocol(reads))];
    lines.extend(call.callback.map(|callback| {
        let status = if callback.is_async { "async" } else { "sync" };
        let verb = if callback.passing == Passing::Taken { "takes" } else { "borrows" };
        let batch = if *method == Method::ForEachBatch { "batch of " } else { "" };
        format!("Its {status} callback {verb} each {batch}`{value}`.")
    }));
    let failure = |stage, FailureMetadata { error, policy, reporter }: &FailureMetadata| {
        let collected = if reporter.is_some() { "is reported" } else { "is kept in `failures`" };
        format!("{stage} (`{error}`) {}.", effect(*policy, collected))
    };
    lines.extend(call.item_failures.iter().map(|item| failure("An `Err` item", item)));
    lines.extend(
        call.callback_failures.iter().map(|callback| failure("A failed callback", callback)),
    );
    lines.extend(reads.source_error.iter().map(|error| match call.form {
        Form::Adapter => format!("A source failure (`{error}`) passes through."),
        Form::Consumer | Form::Plain => format!("A source failure (`{error}`) always stops it."),
    }));
    lines.extend(call.stops.iter().map(|role| {
        let when = match role {
            Role::Stop => "its token is cancelled",
            Role::Deadline => "its deadline passes",
            _ => "it has read `max_items` items",
        };
        format!("It stops when {when}.")
    }));
    lines
}

/// What `policy` does about a failure. `collected` is where `CollectAll` puts it.
fn effect(policy: PolicyChoice, collected: &str) -> String {
    match policy {
        PolicyChoice::Constant(ErrorPolicy::FailFast) => "stops it at once".to_owned(),
        PolicyChoice::Constant(ErrorPolicy::CollectAll) => format!("{collected}, and it goes on"),
        PolicyChoice::Constant(ErrorPolicy::Ignore) => "is ignored, and it goes on".to_owned(),
        PolicyChoice::Runtime => "follows a policy chosen at run time".to_owned(),
    }
}

fn async_with(scope: &ScopeMetadata) -> Vec<String> {
    let ScopeMetadata { manager, entry, .. } = scope;
    let route = match scope.exit_failure {
        ExitFailure::Impossible | ExitFailure::Propagated(Propagation::Direct) => "as by `?`",
        ExitFailure::Propagated(Propagation::Work) => "as `ScopeFailure.Work`",
        ExitFailure::Combined => "in a `ScopeFailure`, beside any failure of the body",
    };
    vec![
        format!(
            "Enters `{manager}`, which gives `{entry}`, and awaits its exit however the body ends, \
             unless the task is cancelled."
        ),
        match &scope.exit_error {
            Some(error) => format!("A failed exit (`{error}`) leaves the function {route}."),
            None => "The exit cannot fail.".to_owned(),
        },
    ]
}
