//! Which arguments each method takes, and what each one written is for.

use crate::check::list;
use crate::{Argument, Code, Diagnostic, Method, Role, SourceCall, closest_name};

type Parameters = &'static [(&'static str, Role)];

const CALLBACK: (&str, Role) = ("callback", Role::Callback);
const CALLBACK_POLICY: (&str, Role) = ("callback_errors", Role::CallbackPolicy);
const CALLBACK_REPORTER: (&str, Role) = ("report_callback_error", Role::CallbackReporter);
const OF_EVERY_CONSUMER: Parameters = &[
    ("item_errors", Role::ItemPolicy),
    ("report_item_error", Role::ItemReporter),
    ("stop", Role::Stop),
    ("deadline", Role::Deadline),
    ("max_items", Role::MaxItems),
];

/// A method's parameters by keyword, with those that it requires first.
fn parameters(method: Method) -> impl Iterator<Item = (&'static str, Role)> {
    let (own, shared): (Parameters, Parameters) = match method {
        Method::Map => (&[CALLBACK], &[]),
        Method::Take => (&[("n", Role::Count)], &[]),
        Method::ForEach => (&[CALLBACK, CALLBACK_POLICY, CALLBACK_REPORTER], OF_EVERY_CONSUMER),
        Method::ForEachBatch => (
            &[
                CALLBACK,
                ("size", Role::Size),
                ("batch_errors", Role::CallbackPolicy),
                ("report_batch_error", Role::CallbackReporter),
            ],
            OF_EVERY_CONSUMER,
        ),
        Method::ForEachConcurrent => (
            &[CALLBACK, ("limit", Role::Limit), CALLBACK_POLICY, CALLBACK_REPORTER],
            OF_EVERY_CONSUMER,
        ),
        Method::Collect => (&[], OF_EVERY_CONSUMER),
    };
    own.iter().chain(shared).copied()
}

/// What the argument called `keyword` is for.
pub(super) fn role(method: Method, keyword: &str) -> Option<Role> {
    parameters(method).find(|&(name, _)| name == keyword).map(|(_, role)| role)
}

/// The keyword of `role`, which `method` must have.
pub(super) fn keyword(method: Method, role: Role) -> &'static str {
    let parameter = parameters(method).find(|&(_, candidate)| candidate == role);
    parameter.expect("roles come from the method's own parameters").0
}

fn is_required(role: Role) -> bool {
    matches!(role, Role::Callback | Role::Count | Role::Size | Role::Limit)
}

fn is_option(role: Role) -> bool {
    !matches!(role, Role::Callback | Role::Count)
}

/// A call's arguments by role. One with a wrong keyword gets the role that it evidently means, so
/// that one mistake is one diagnostic.
pub(super) struct Arguments<'a, T> {
    call: &'a SourceCall<T>,
    roles: Vec<(usize, Role)>,
}

impl<'a, T> Arguments<'a, T> {
    pub(super) fn sort(call: &'a SourceCall<T>) -> (Self, Vec<Diagnostic>) {
        let method = call.method;
        let mut sorted = Self { call, roles: Vec::new() };
        let mut diagnostics = Vec::new();
        let mut invalid = |span, (message, help): (String, String)| {
            diagnostics.push(Diagnostic::new(Code::InvalidConsumerOption, span, message, help));
        };
        let mut required = parameters(method).filter(|&(_, role)| is_required(role));
        let mut guesses = Vec::new();
        for (index, argument) in call.arguments.iter().enumerate() {
            let meant = match argument.name.as_deref() {
                Some(name) => role(method, name).ok_or_else(|| unknown_keyword(call, name)),
                None => match required.next() {
                    Some((_, role)) if !is_option(role) => Ok(role),
                    next => Err(stray_positional(method, next)),
                },
            };
            match meant {
                Ok(role) if sorted.get(role).is_some() => {
                    let message = format!("`{}` is given twice", keyword(method, role));
                    invalid(argument.span, (message, "remove one of the two".to_owned()));
                }
                Ok(role) => sorted.roles.push((index, role)),
                Err(Mistake { message, help, meant }) => {
                    if !follows_misplaced_policy(call, argument) {
                        invalid(argument.span, (message, help));
                    }
                    guesses.extend(meant.map(|role| (index, role)));
                }
            }
        }
        for (index, role) in guesses {
            if sorted.get(role).is_none() {
                sorted.roles.push((index, role));
            }
        }
        sorted.roles.sort_by_key(|&(index, _)| index);

        // A missing callback is reported with the signature that it needs.
        for (name, role) in parameters(method).filter(|&(_, role)| sorted.get(role).is_none()) {
            let help = match role {
                Role::Count => "say how many items to take, as in `take(10)`",
                Role::Size => "say how many values make a batch, as in `size=100`",
                Role::Limit => "say how many callbacks may run at once, as in `limit=8`",
                _ => continue,
            };
            invalid(call.span, (format!("`{method}` needs `{name}`"), help.to_owned()));
        }
        (sorted, diagnostics)
    }

    pub(super) fn get(&self, role: Role) -> Option<&'a Argument<T>> {
        self.iter().find(|&(_, candidate, _)| candidate == role).map(|(.., argument)| argument)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, Role, &'a Argument<T>)> {
        self.roles.iter().map(|&(index, role)| (index, role, &self.call.arguments[index]))
    }

    pub(super) fn has_options(&self) -> bool {
        let mut keywords = self.call.arguments.iter().filter_map(|a| a.name.as_deref());
        keywords.any(|name| name != CALLBACK.0)
    }
}

struct Mistake {
    message: String,
    help: String,
    meant: Option<Role>,
}

fn stray_positional(method: Method, next: Option<(&str, Role)>) -> Mistake {
    Mistake {
        message: format!("`{method}` has too many positional arguments"),
        help: next
            .map_or_else(|| options_of(method), |(name, _)| format!("write it as `{name}=...`")),
        meant: next.map(|(_, role)| role),
    }
}

fn is_written<T>(call: &SourceCall<T>, keyword: &str) -> bool {
    call.arguments.iter().any(|argument| argument.name.as_deref() == Some(keyword))
}

/// Whether `argument` is another consumer's reporter, given beside that consumer's policy. The pair
/// is one mistake, which is reported at the policy.
fn follows_misplaced_policy<T>(call: &SourceCall<T>, argument: &Argument<T>) -> bool {
    Method::ALL.iter().any(|&owner| {
        argument.name.as_deref().and_then(|name| role(owner, name)) == Some(Role::CallbackReporter)
            && is_written(call, keyword(owner, Role::CallbackPolicy))
    })
}

fn unknown_keyword<T>(call: &SourceCall<T>, name: &str) -> Mistake {
    let method = call.method;
    let owners = Method::ALL.iter().filter(|&&other| role(other, name).is_some_and(is_option));
    let owners: Vec<_> = owners.copied().collect();
    let mut message = format!("`{method}` has no option `{name}`");
    let suggestion = match owners.first() {
        Some(&owner) => {
            message +=
                &format!(", which belongs to {}", list(owners.iter().map(|m| m.as_str()), "and"));
            parameters(method).find(|&(_, own)| Some(own) == role(owner, name)).map(|(own, _)| own)
        }
        None => closest_name(name, parameters(method).map(|(own, _)| own)),
    };
    // A keyword that resembles nothing may be the writer's own word for the one that is missing.
    let suggestion = suggestion.or_else(|| {
        let mut required =
            parameters(method).filter(|&(_, role)| is_required(role) && is_option(role));
        required.find(|(own, _)| !is_written(call, own)).map(|(own, _)| own)
    });
    Mistake {
        message,
        help: suggestion.map_or_else(|| options_of(method), |own| format!("did you mean `{own}`?")),
        meant: suggestion.and_then(|own| role(method, own)),
    }
}

fn options_of(method: Method) -> String {
    if matches!(method, Method::Map | Method::Take) {
        return format!(
            "`{method}` takes one argument; options go on the consumer that follows it"
        );
    }
    let options = parameters(method).filter(|&(_, role)| is_option(role));
    format!("its options are {}", list(options.map(|(name, _)| name), "and"))
}
