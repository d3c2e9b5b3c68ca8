//! A consumer's policies, limits and stop conditions.

use super::arguments::keyword;
use super::reporter::Reported;
use super::{CallCheck, Delivery};
use crate::check::{OptionType, check_option_type, is_unknown};
use crate::{Code, ErrorPolicy, Form, Host, Method, Role, Value};

impl<H: Host> CallCheck<'_, H> {
    /// Checks the options that say how much to read, and for how long.
    pub(super) fn check_limits(&mut self) {
        let (host, method) = (self.host, self.call.method);
        let mut interruptions = Vec::new();
        for (_, role, argument) in Vec::from_iter(self.arguments.iter()) {
            let name = keyword(method, role);
            let expected = match role {
                Role::Count | Role::Size | Role::Limit | Role::MaxItems => OptionType::Int,
                Role::Stop => OptionType::CancellationToken,
                Role::Deadline => OptionType::Instant,
                _ => continue,
            };
            if expected != OptionType::Int && !self.items.protocol.is_async() {
                interruptions.push((format!("`{name}`"), argument.span));
            } else if let Some(mismatch) = check_option_type(host, name, argument, expected) {
                self.diagnostics.push(mismatch);
            } else if let Value::Int(count @ ..=0) = argument.value
                && role != Role::Count
            {
                let otherwise = if role == Role::MaxItems { ", or leave it out" } else { "" };
                self.report(
                    Code::InvalidConsumerOption,
                    argument.span,
                    format!("`{name}` must be positive, and this is {count}"),
                    format!("write `{name}=1` or more{otherwise}"),
                );
            }
        }
        let (names, spans): (Vec<_>, Vec<_>) = interruptions.into_iter().unzip();
        if let Some(&first) = spans.first() {
            let verb = if names.len() == 1 { "interrupts" } else { "interrupt" };
            let (names, source) = (names.join(" and "), host.display(&self.call.source));
            self.report(
                Code::InvalidConsumerOption,
                first,
                format!("{names} {verb} waiting, and `{source}` is a sync source"),
                format!("remove {names}; `max_items` bounds a sync source"),
            );
        }
    }

    /// Checks `item_errors` and its reporter.
    pub(super) fn check_item_failures(&mut self) {
        let roles = [Role::ItemPolicy, Role::ItemReporter];
        match (self.items.form, self.items.item_error.clone()) {
            (Form::Consumer, Some(error)) => self.check_channel(roles, &Reported::Item { error }),
            _ => {
                let item = self.host.display(self.items.protocol.item());
                let mut reason = format!("the items are `{item}`, not `Result`s");
                if let Some(error) = self.items.protocol.error() {
                    let error = self.host.display(error);
                    reason += &format!("; the source's own `{error}` always stops the consumer");
                }
                self.refuse_channel(roles, &reason);
            }
        }
    }

    /// Checks `callback_errors` or `batch_errors`, and its reporter.
    pub(super) fn check_callback_failures(&mut self, delivery: &Delivery<H::Type>) {
        let roles = [Role::CallbackPolicy, Role::CallbackReporter];
        match delivery.error.clone() {
            Some(error) => {
                let (input, passing) = (self.items.input.clone(), delivery.passing);
                self.check_channel(roles, &Reported::Callback { input, passing, error });
            }
            None => self.refuse_channel(roles, "the callback returns `None`, not a `Result`"),
        }
    }

    /// Refuses the options of a stage that cannot fail. A policy and its reporter are one mistake.
    fn refuse_channel(&mut self, roles: [Role; 2], reason: &str) {
        let given = Vec::from_iter(roles.into_iter().filter_map(|role| {
            let span = self.arguments.get(role)?.span;
            Some((format!("`{}`", keyword(self.call.method, role)), span))
        }));
        let Some((name, span)) = given.first() else { return };
        let message = format!("{name} has no failures to apply to: {reason}");
        let names = Vec::from_iter(given.iter().map(|(name, _)| name.as_str())).join(" and ");
        self.report(Code::InvalidConsumerOption, *span, message, format!("remove {names}"));
    }

    fn check_channel(&mut self, [policy, reporter]: [Role; 2], reported: &Reported<H::Type>) {
        let (host, method) = (self.host, self.call.method);
        let (policy_name, reporter_name) = (keyword(method, policy), keyword(method, reporter));
        let reporter = self.arguments.get(reporter);
        if let Some(reporter) = reporter {
            self.check_reporter(reporter_name, reporter, reported);
        }

        let Some(policy) = self.arguments.get(policy) else { return };
        if let Some(mismatch) = check_option_type(host, policy_name, policy, OptionType::Policy) {
            return self.diagnostics.push(mismatch);
        }
        let certainty = match &policy.value {
            Value::Policy(ErrorPolicy::CollectAll) => "is",
            Value::Typed(ty) if !is_unknown(host, ty) => "is chosen at run time, so it may be",
            _ => return,
        };
        if reporter.is_none() && method != Method::Collect && !is_unknown(host, reported.error()) {
            let (error, signature) = (host.display(reported.error()), reported.signature(host));
            self.report(
                Code::MissingReporter,
                policy.span,
                format!("`{policy_name}` {certainty} `CollectAll`, and no reporter receives each `{error}`"),
                format!(
                    "add `{reporter_name}=` with a function `{signature}`, or write \
                     `ErrorPolicy.Ignore` to drop the failures"
                ),
            );
        }
    }
}
