//! What a checked construct means: plain data, which a host keeps from one pass to the next.

use serde::{Deserialize, Serialize};

use crate::{ContextManager, ErrorPolicy, Method, Protocol, Span};

/// How an error leaves the enclosing function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Propagation {
    /// As it is.
    Direct,
    /// As `ScopeFailure.Work(error)`.
    Work,
}

/// A checked `async for`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoopPlan<T> {
    /// The loop's header.
    pub header: Span,
    /// The source's type, inside its setup `Result` if it has one.
    pub source: T,
    /// The protocol through which the loop reads the source.
    pub protocol: Protocol<T>,
    /// The type that the loop's pattern binds.
    pub item: T,
    /// What the header's `?` does, if the header can fail.
    pub marker: Option<Marker<T>>,
}

/// The meaning of a loop header's `?`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marker<T> {
    /// The step whose failure it propagates.
    pub handles: Stage,
    /// That step's error type.
    pub error: T,
    /// How the error leaves the function.
    pub propagation: Propagation,
}

/// A step of a loop that can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// Evaluating the source, once.
    Setup,
    /// Asking for each item.
    Advancement,
}

/// A checked adapter or consumer call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallPlan<T> {
    /// The call.
    pub span: Span,
    /// The adapter or consumer.
    pub method: Method,
    /// The protocol through which it reads the source.
    pub protocol: Protocol<T>,
    /// Which of the method's meanings the call has.
    pub form: Form,
    /// The type of the values that reach the callback or the collection.
    pub value: T,
    /// `E`, if the call treats each item as a `Result[value, E]`.
    pub item_error: Option<T>,
    /// `F`, if a consumer's callback returns `Result[None, F]`.
    pub callback_error: Option<T>,
    /// The meaning of each argument, in the order written.
    pub arguments: Vec<PlannedArgument>,
    /// The call's type; for an [awaitable](Self::is_awaitable) call, what awaiting it gives.
    pub output: T,
}

impl<T> CallPlan<T> {
    /// Whether the call does its work only when it is awaited.
    pub fn is_awaitable(&self) -> bool {
        self.form == Form::Consumer
            && self.protocol.is_async()
            && self.method != Method::ForEachConcurrent
    }

    /// How the callback or reporter that is argument number `index` receives its parameters.
    pub fn passing(&self, index: usize) -> Option<Passing> {
        match self.arguments.iter().find(|argument| argument.index == index)?.kind {
            ArgumentKind::Callable { passing, .. } => Some(passing),
            _ => None,
        }
    }

    /// The argument that plays `role`, if one was given.
    pub fn argument(&self, role: Role) -> Option<&PlannedArgument> {
        self.arguments.iter().find(|argument| argument.role == role)
    }
}

/// The meanings that a call on a source can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// A lazy adapter: `map` or `take`.
    Adapter,
    /// A consumer with policies and an outcome.
    Consumer,
    /// `for_each` or `collect` on a sync source with no option, which ends at the first error.
    Plain,
}

/// One argument of a checked call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlannedArgument {
    /// Its position among the arguments as written.
    pub index: usize,
    /// What it is for.
    pub role: Role,
    /// What is known of its value.
    pub kind: ArgumentKind,
}

/// What an argument is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The callback.
    Callback,
    /// The length of `take`'s prefix.
    Count,
    /// `size=`.
    Size,
    /// `limit=`.
    Limit,
    /// `item_errors=`.
    ItemPolicy,
    /// `report_item_error=`.
    ItemReporter,
    /// `callback_errors=` or `batch_errors=`.
    CallbackPolicy,
    /// `report_callback_error=` or `report_batch_error=`.
    CallbackReporter,
    /// `stop=`.
    Stop,
    /// `deadline=`.
    Deadline,
    /// `max_items=`.
    MaxItems,
}

/// What a plan keeps of an argument's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ArgumentKind {
    /// A callback or reporter.
    Callable {
        /// Whether each call is awaited.
        is_async: bool,
        /// How it receives its parameters.
        passing: Passing,
    },
    /// An integer literal.
    Int(i64),
    /// A constant policy.
    Policy(ErrorPolicy),
    /// A value known only when the program runs.
    Runtime,
}

/// How a callback receives its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Passing {
    /// By reference: the consumer keeps it, and can hand it back as `Attempted.Retained`.
    Borrowed,
    /// By value.
    Taken,
}

/// When a policy is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PolicyChoice {
    /// In the program's text, or by default.
    Constant(ErrorPolicy),
    /// When the program runs.
    Runtime,
}

/// A checked `join`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JoinPlan<T> {
    /// The call.
    pub span: Span,
    /// The `errors=` option, if given.
    pub policy: Option<PolicyChoice>,
    /// What awaiting the join gives: a tuple with one position a branch.
    pub output: T,
}

/// A checked `async with`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScopePlan<T> {
    /// The scope's header.
    pub header: Span,
    /// The manager's type.
    pub manager: T,
    /// Its adoption of the protocol.
    pub protocol: ContextManager<T>,
    /// What becomes of a failed exit.
    pub exit_failure: ExitFailure,
    /// Whether the enclosing function returns a `Result`.
    pub returns_result: bool,
    /// Whether control can reach the end of the body.
    pub falls_through: bool,
}

impl<T> ScopePlan<T> {
    /// The exit's error: one of the [`failures`](crate::ScopeBody::failures) of any scope around
    /// this one.
    pub fn exit_error(&self) -> Option<&T> {
        self.protocol.exit_error.as_ref()
    }
}

/// What becomes of the error of a scope's exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExitFailure {
    /// The exit cannot fail.
    Impossible,
    /// Nothing else can fail, so it leaves as by `?`.
    Propagated(Propagation),
    /// It goes into a `ScopeFailure`, beside any failure that was already leaving.
    Combined,
}

/// A checked `with validation_policy(..)`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PolicyPlan {
    /// The scope's header.
    pub header: Span,
    /// Whether the body awaits, so that the policy has to come and go with each poll.
    pub suspends: bool,
    /// Whether the enclosing function returns a `Result`.
    pub returns_result: bool,
    /// Whether control can reach the end of the body.
    pub falls_through: bool,
}
