//! What editors, documentation and manifests say about a plan.

use serde::{Deserialize, Serialize};

use crate::{
    ArgumentKind, CallPlan, ErrorPolicy, ExitFailure, Form, Host, JoinPlan, LoopPlan, Method,
    Passing, PolicyChoice, PolicyPlan, Protocol, Role, ScopePlan, Span, Stage,
};

mod hover;

/// A plan with its types spelled out, so that it means something without the host.
///
/// It serializes as one flat object whose `kind` is the variant's name in snake case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Metadata {
    /// An `async for`.
    AsyncFor(LoopMetadata),
    /// An adapter or consumer call.
    Call(CallMetadata),
    /// A `join`.
    Join {
        /// The call.
        span: Span,
        /// Its `errors=` option.
        policy: Option<PolicyChoice>,
        /// What awaiting it gives.
        output: String,
    },
    /// An `async with`.
    AsyncWith(ScopeMetadata),
    /// A `with validation_policy(..)`.
    ValidationPolicy {
        /// The header.
        span: Span,
        /// Whether the body awaits.
        suspends: bool,
    },
}

/// The protocol through which a construct reads its source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceMetadata {
    /// The protocol's name.
    pub protocol: String,
    /// Whether advancement is awaited.
    pub is_async: bool,
    /// The protocol's `Item` member.
    pub item: String,
    /// The protocol's `Error` member.
    pub source_error: Option<String>,
}

/// Describes an `async for`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoopMetadata {
    /// The header.
    pub span: Span,
    /// The source's type.
    pub source: String,
    /// How it is read.
    #[serde(flatten)]
    pub reads: SourceMetadata,
    /// What the header's `?` handles.
    pub marker_handles: Option<Stage>,
    /// The error that the `?` propagates.
    pub error: Option<String>,
}

/// Describes an adapter or consumer call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallMetadata {
    /// The call.
    pub span: Span,
    /// The adapter or consumer.
    pub method: Method,
    /// Which of its meanings the call has.
    pub form: Form,
    /// How the source is read.
    #[serde(flatten)]
    pub reads: SourceMetadata,
    /// The type of the values that reach the callback or the collection.
    pub value: String,
    /// The callback, if the method takes one.
    pub callback: Option<CallableMetadata>,
    /// What happens to `Err` items, if items can be.
    pub item_failures: Option<FailureMetadata>,
    /// What happens when the callback fails, if it can.
    pub callback_failures: Option<FailureMetadata>,
    /// Which of `stop`, `deadline` and `max_items` are given.
    pub stops: Vec<Role>,
    /// The call's type, once awaited if it has to be.
    pub output: String,
}

/// Describes a callback or reporter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallableMetadata {
    /// Whether each call is awaited.
    pub is_async: bool,
    /// How it receives its input.
    pub passing: Passing,
}

/// Describes how a consumer treats one kind of failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailureMetadata {
    /// The failure's type.
    pub error: String,
    /// Its policy.
    pub policy: PolicyChoice,
    /// Its reporter.
    pub reporter: Option<CallableMetadata>,
}

/// Describes an `async with`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScopeMetadata {
    /// The header.
    pub span: Span,
    /// The manager's type.
    pub manager: String,
    /// What `as` binds.
    pub entry: String,
    /// The exit's error type.
    pub exit_error: Option<String>,
    /// What becomes of that error.
    pub exit_failure: ExitFailure,
}

impl SourceMetadata {
    fn new<H: Host>(host: &H, protocol: &Protocol<H::Type>) -> Self {
        Self {
            protocol: protocol.name().to_owned(),
            is_async: protocol.is_async(),
            item: host.display(protocol.item()),
            source_error: protocol.error().map(|error| host.display(error)),
        }
    }
}

impl<T> LoopPlan<T> {
    /// Describes the loop for tools.
    pub fn metadata(&self, host: &impl Host<Type = T>) -> Metadata {
        Metadata::AsyncFor(LoopMetadata {
            span: self.header,
            source: host.display(&self.source),
            reads: SourceMetadata::new(host, &self.protocol),
            marker_handles: self.marker.as_ref().map(|marker| marker.handles),
            error: self.marker.as_ref().map(|marker| host.display(&marker.error)),
        })
    }
}

impl<T> CallPlan<T> {
    /// Describes the call for tools.
    pub fn metadata(&self, host: &impl Host<Type = T>) -> Metadata {
        let callable = |role| match self.argument(role)?.kind {
            ArgumentKind::Callable { is_async, passing } => {
                Some(CallableMetadata { is_async, passing })
            }
            _ => None,
        };
        let failures = |error: &Option<T>, policy, reporter| {
            Some(FailureMetadata {
                error: host.display(error.as_ref()?),
                policy: match self.argument(policy).map(|argument| argument.kind) {
                    None => PolicyChoice::Constant(ErrorPolicy::FailFast),
                    Some(ArgumentKind::Policy(constant)) => PolicyChoice::Constant(constant),
                    Some(_) => PolicyChoice::Runtime,
                },
                reporter: callable(reporter),
            })
        };
        let stops = [Role::Stop, Role::Deadline, Role::MaxItems];
        Metadata::Call(CallMetadata {
            span: self.span,
            method: self.method,
            form: self.form,
            reads: SourceMetadata::new(host, &self.protocol),
            value: host.display(&self.value),
            callback: callable(Role::Callback),
            item_failures: failures(&self.item_error, Role::ItemPolicy, Role::ItemReporter),
            callback_failures: failures(
                &self.callback_error,
                Role::CallbackPolicy,
                Role::CallbackReporter,
            ),
            stops: stops.into_iter().filter(|&role| self.argument(role).is_some()).collect(),
            output: host.display(&self.output),
        })
    }
}

impl<T> JoinPlan<T> {
    /// Describes the join for tools.
    pub fn metadata(&self, host: &impl Host<Type = T>) -> Metadata {
        Metadata::Join { span: self.span, policy: self.policy, output: host.display(&self.output) }
    }
}

impl<T> ScopePlan<T> {
    /// Describes the scope for tools.
    pub fn metadata(&self, host: &impl Host<Type = T>) -> Metadata {
        Metadata::AsyncWith(ScopeMetadata {
            span: self.header,
            manager: host.display(&self.manager),
            entry: host.display(&self.protocol.entry),
            exit_error: self.exit_error().map(|error| host.display(error)),
            exit_failure: self.exit_failure,
        })
    }
}

impl PolicyPlan {
    /// Describes the scope for tools.
    pub fn metadata(&self) -> Metadata {
        Metadata::ValidationPolicy { span: self.header, suspends: self.suspends }
    }
}
