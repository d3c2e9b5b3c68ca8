//! The Rust for `map`, `take` and the consumers.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::syntax::{self, Temporaries};
use super::{Emitter, Operand};
use crate::{
    ArgumentKind, CallPlan, Dispatch, ErrorPolicy, Form, Method, Passing, PlannedArgument,
    Protocol, Role,
};

impl Emitter {
    /// The expression for an adapter or consumer call: a future if the plan
    /// [is awaitable](CallPlan::is_awaitable).
    ///
    /// ```text
    /// AsyncIterator::results(source)
    ///     .for_each_batch_async(500, callback)
    ///     .item_errors(policy, reporter)
    ///     .run()
    /// ```
    ///
    /// `arguments` are the call's, in the order written, which is the order of their evaluation.
    /// An `int` is an `i64`. A callback or reporter is a Rust function or closure, async if it is in
    /// Incan, whose parameters are `&T` or `T` as [`CallPlan::passing`] says. A batch is a `Vec`.
    ///
    /// # Panics
    ///
    /// If the plan came with diagnostics, or `arguments` is shorter than the call's list.
    pub fn call<T>(
        &self,
        plan: &CallPlan<T>,
        source: Operand,
        arguments: &[TokenStream],
    ) -> TokenStream {
        let mut temporaries = Temporaries::avoiding(arguments.iter().chain([source.tokens()]));
        let source = self.iterator(&plan.protocol, source, &mut temporaries);
        let mut call = Call { runtime: &self.runtime, plan, arguments: arguments.to_vec() };
        let hoisted = call.hoist_arguments(&mut temporaries);
        if hoisted.is_empty() {
            return call.chain(source);
        }
        let name = temporaries.name("source");
        let chain = call.chain(quote!(#name));
        quote!({ let #name = #source; #hoisted #chain })
    }

    /// `source` as a value that implements its protocol's trait.
    fn iterator<T>(
        &self,
        protocol: &Protocol<T>,
        source: Operand,
        temporaries: &mut Temporaries,
    ) -> TokenStream {
        let Dispatch::Inherent(method) = protocol.advance() else {
            return match source {
                Operand::Moved(value) => value,
                Operand::Borrowed(place) => quote!(&mut #place),
            };
        };
        let (runtime, items) = (&self.runtime, temporaries.name("items"));
        let hold = match source {
            Operand::Moved(value) => quote!(let mut #items = #value;),
            Operand::Borrowed(place) => quote!(let #items = &mut #place;),
        };
        let method = syntax::method(method);
        let next = quote!(#items.#method());
        let adapter = match (protocol.is_async(), protocol.error()) {
            (true, None) => quote!(#runtime::iter::from_fn(async move || #next.await)),
            (true, Some(_)) => quote!(#runtime::iter::try_from_fn(async move || #next.await)),
            (false, None) => quote!(::core::iter::from_fn(move || #next)),
            (false, Some(_)) => quote!(#runtime::iter::sync_try_from_fn(move || #next)),
        };
        quote!({ #hold #adapter })
    }
}

/// The arguments of the chain's first call, in the runtime's order.
const OPERANDS: [Role; 4] = [Role::Count, Role::Size, Role::Limit, Role::Callback];

struct Call<'a, T> {
    runtime: &'a TokenStream,
    plan: &'a CallPlan<T>,
    arguments: Vec<TokenStream>,
}

impl<T> Call<'_, T> {
    /// Where the chain evaluates `role`: the operands come first, then the options as written, except
    /// that a policy joins its reporter.
    fn position(&self, role: Role) -> (Option<usize>, bool) {
        if OPERANDS.contains(&role) {
            return (None, role == Role::Callback);
        }
        let reporter = match role {
            Role::ItemPolicy => self.plan.argument(Role::ItemReporter),
            Role::CallbackPolicy => self.plan.argument(Role::CallbackReporter),
            _ => None,
        };
        let place = reporter.or(self.plan.argument(role)).map(|argument| argument.index);
        (place, reporter.is_none())
    }

    /// Moves into `let` statements each argument that a later one would overtake in the chain, and
    /// so those before it too. Closures stay, since they need the chain for their types.
    fn hoist_arguments(&mut self, temporaries: &mut Temporaries) -> TokenStream {
        let written = &self.plan.arguments;
        let has_effects = |argument: &PlannedArgument| {
            let tokens = &self.arguments[argument.index];
            match argument.kind {
                ArgumentKind::Runtime => !syntax::is_path(tokens),
                ArgumentKind::Callable { .. } => {
                    !syntax::is_path(tokens) && !syntax::is_closure(tokens)
                }
                ArgumentKind::Int(_) | ArgumentKind::Policy(_) => false,
            }
        };
        let is_overtaken = |argument: &PlannedArgument| {
            let mut later = written.iter().filter(|other| other.index > argument.index);
            later.any(|other| self.position(other.role) < self.position(argument.role))
        };
        let count = written
            .iter()
            .rposition(|a| has_effects(a) && is_overtaken(a))
            .map_or(0, |last| last + 1);
        let hoisted =
            Vec::from_iter(written[..count].iter().filter(|argument| has_effects(argument)));
        let statements = hoisted.into_iter().map(|argument| {
            let name = temporaries.name("argument");
            let value = std::mem::replace(&mut self.arguments[argument.index], quote!(#name));
            quote!(let #name = #value;)
        });
        statements.collect()
    }

    fn chain(&self, source: TokenStream) -> TokenStream {
        let (runtime, plan) = (self.runtime, self.plan);
        let protocol = self.protocol_trait();
        let is_std = matches!(plan.protocol, Protocol::Iterator { .. });
        let operands: Vec<_> = OPERANDS.into_iter().filter_map(|role| self.value(role)).collect();
        let method = self.method_name();
        match plan.form {
            Form::Plain if is_std && plan.method == Method::Collect => {
                let list = quote!(::std::vec::Vec<_>);
                let ty = if plan.item_error.is_some() { quote!(Result<#list, _>) } else { list };
                quote!(#protocol::collect::<#ty>(#source))
            }
            Form::Plain if !is_std => {
                let method = format_ident!("try_{method}");
                quote!(#protocol::#method(#source #(, #operands)*))
            }
            Form::Plain | Form::Adapter => quote!(#protocol::#method(#source #(, #operands)*)),
            Form::Consumer => {
                // The first call names its trait, so no import or method of the user's interferes.
                let consumer = quote!(.#method(#(#operands),*));
                let start = match (is_std, plan.item_error.is_some()) {
                    (true, true) => quote!(#runtime::iter::sync(#source).results() #consumer),
                    (true, false) => quote!(#runtime::iter::sync(#source) #consumer),
                    (false, true) => quote!(#protocol::results(#source) #consumer),
                    (false, false) => quote!(#protocol::#method(#source #(, #operands)*)),
                };
                let mut roles = Vec::from_iter(plan.arguments.iter().map(|argument| argument.role));
                roles.sort_by_key(|&role| self.position(role));
                let options = roles.into_iter().filter_map(|role| self.option(role));
                quote!(#start #(#options)* .run())
            }
        }
    }

    fn protocol_trait(&self) -> TokenStream {
        let (runtime, name) = (self.runtime, format_ident!("{}", self.plan.protocol.name()));
        match self.plan.protocol {
            Protocol::Iterator { .. } => quote!(::core::iter::#name),
            _ => quote!(#runtime::iter::#name),
        }
    }

    /// The runtime has one method for each kind of callback, told apart by suffixes.
    fn method_name(&self) -> Ident {
        let mut name = self.plan.method.as_str().to_owned();
        if let Some(ArgumentKind::Callable { is_async, passing }) = self.kind(Role::Callback) {
            if passing == Passing::Taken && self.plan.form == Form::Consumer {
                name += "_owned";
            }
            if is_async && self.plan.method != Method::ForEachConcurrent {
                name += "_async";
            }
        }
        format_ident!("{name}")
    }

    /// The call that sets the option `role`, unless it is a default or another call sets it.
    fn option(&self, role: Role) -> Option<TokenStream> {
        let (runtime, value) = (self.runtime, self.value(role));
        let delivery = if self.plan.method == Method::ForEachBatch { "batch" } else { "callback" };
        let (stage, policy, reporter) = match role {
            Role::Count | Role::Size | Role::Limit | Role::Callback => return None,
            Role::Stop => return Some(quote!(.stop(#value))),
            Role::Deadline => return Some(quote!(.deadline(#value))),
            Role::MaxItems => return Some(quote!(.max_items(#value))),
            Role::ItemPolicy | Role::ItemReporter => ("item", Role::ItemPolicy, Role::ItemReporter),
            Role::CallbackPolicy | Role::CallbackReporter => {
                (delivery, Role::CallbackPolicy, Role::CallbackReporter)
            }
        };
        match self.kind(role)? {
            ArgumentKind::Callable { is_async, .. } => {
                let method =
                    format_ident!("{stage}_errors{}", if is_async { "_async" } else { "" });
                let policy = self
                    .value(policy)
                    .unwrap_or_else(|| quote!(#runtime::iter::ErrorPolicy::FailFast));
                Some(quote!(.#method(#policy, #value)))
            }
            _ if self.plan.argument(reporter).is_some() => None,
            ArgumentKind::Policy(ErrorPolicy::FailFast) => None,
            ArgumentKind::Policy(ErrorPolicy::Ignore) => {
                let method = format_ident!("ignore_{stage}_errors");
                Some(quote!(.#method()))
            }
            _ if self.plan.method == Method::Collect => Some(quote!(.item_policy(#value))),
            // The host has ruled `CollectAll` out, so this reporter swallows nothing.
            _ => {
                let method = format_ident!("{stage}_errors");
                let lends_input = matches!(
                    self.kind(Role::Callback),
                    Some(ArgumentKind::Callable { passing: Passing::Borrowed, .. })
                );
                let input = (role == Role::CallbackPolicy && lends_input).then(|| quote!(_,));
                Some(quote!(.#method(#value, |#input _| ())))
            }
        }
    }

    fn kind(&self, role: Role) -> Option<ArgumentKind> {
        self.plan.argument(role).map(|argument| argument.kind)
    }

    /// The argument for `role`, with an `i64` made the `usize` that the runtime takes.
    fn value(&self, role: Role) -> Option<TokenStream> {
        let argument = self.plan.argument(role)?;
        let tokens = &self.arguments[argument.index];
        if !matches!(role, Role::Count | Role::Size | Role::Limit | Role::MaxItems) {
            return Some(tokens.clone());
        }
        Some(match argument.kind {
            ArgumentKind::Int(count) if count <= u32::MAX.into() => {
                let count = Literal::i64_unsuffixed(count.max(0));
                quote!(#count)
            }
            // A negative count becomes 0, which `take` accepts and each consumer refuses by name.
            _ => quote!(usize::try_from(i64::max(#tokens, 0)).unwrap_or(usize::MAX)),
        })
    }
}
