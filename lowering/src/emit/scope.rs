//! The Rust for `async with` and `with validation_policy`.

use std::rc::Rc;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::exits::{Exit, Frame, bundle};
use super::syntax::{self, Temporaries};
use super::{Emitter, Operand};
use crate::{Dispatch, ExitFailure, PolicyPlan, Propagation, ScopePlan};

/// The variables that have to come back out of a scope's body.
///
/// A `with` block opens no binding scope in Incan, but its body is a block in Rust. What the body
/// binds would end with it, and what it moves on any path would be gone on all of them.
#[derive(Clone, Debug, Default)]
pub struct Carried {
    /// Variables that the body, or its `as`, binds and that live on after it.
    pub bound: Vec<Binding>,
    /// Outer variables that the body moves and that are used after it falls through. They are
    /// assigned back, so the host declares them `mut`.
    pub on_success: Vec<Ident>,
    /// The same for a `break` out of the body.
    pub on_break: Vec<Ident>,
    /// The same for a `continue` out of the body.
    pub on_continue: Vec<Ident>,
}

/// A variable that a scope's body binds for later code.
#[derive(Clone, Debug)]
pub struct Binding {
    /// Its name in Rust.
    pub name: Ident,
    /// Whether code after the scope changes it.
    pub is_mut: bool,
}

/// A scope whose body the host is lowering, with [`emitter`](Self::emitter).
#[derive(Debug)]
#[must_use = "`close` returns the scope's code"]
pub struct OpenScope {
    outside: Emitter,
    inside: Emitter,
    /// The body's async block, if it needs one.
    frame: Option<Rc<Frame>>,
    head: Head,
    carried: Carried,
    falls_through: bool,
}

#[derive(Debug)]
enum Head {
    Manager(Manager),
    Policy(TokenStream),
}

#[derive(Debug)]
struct Manager {
    operand: Operand,
    pattern: Option<TokenStream>,
    enter: Dispatch,
    exit: Dispatch,
    exit_failure: ExitFailure,
}

impl Emitter {
    /// Opens an `async with`. `pattern` is what follows `as`; without one, the entry is dropped at
    /// once.
    ///
    /// ```text
    /// let bound = {
    ///     let mut __manager = manager;
    ///     let __entry = AsyncContextManager::enter(&mut __manager).await;
    ///     let __body = catch_panic(async {
    ///         let pattern = __entry;
    ///         body
    ///         Ok(Flow::Success(bound))
    ///     })
    ///     .await;
    ///     let __ended = leave(&mut __manager, __body, Flow::exit).await;
    ///     match __ended {
    ///         Ok(Flow::Success(__bound)) => __bound,
    ///         Ok(Flow::Break(())) => break,
    ///         Err(__failure) => return Err(__failure.flatten()),
    ///     }
    /// };
    /// ```
    ///
    /// The function's error type and the exit's must be `Debug`, for the report of a panic that
    /// displaces them.
    pub fn async_with<T>(
        &self,
        plan: &ScopePlan<T>,
        manager: Operand,
        pattern: Option<TokenStream>,
        carried: Carried,
    ) -> OpenScope {
        let head = Head::Manager(Manager {
            operand: manager,
            pattern,
            enter: plan.protocol.enter.clone(),
            exit: plan.protocol.exit.clone(),
            exit_failure: plan.exit_failure,
        });
        let frame = Frame::new(plan.returns_result, &carried);
        self.open(head, Some(frame), carried, plan.falls_through)
    }

    /// Opens a `with validation_policy(policy)`.
    ///
    /// A body that never waits runs in place under a guard. Any other becomes an async block that
    /// has the policy only while it is polled, so that no `join` branch or task beside it does.
    pub fn policy_scope(
        &self,
        plan: &PolicyPlan,
        policy: TokenStream,
        carried: Carried,
    ) -> OpenScope {
        let frame = plan.suspends.then(|| Frame::new(plan.returns_result, &carried));
        self.open(Head::Policy(policy), frame, carried, plan.falls_through)
    }

    fn open(
        &self,
        head: Head,
        frame: Option<Frame>,
        carried: Carried,
        falls_through: bool,
    ) -> OpenScope {
        let frame = frame.map(Rc::new);
        let inside = match frame {
            Some(_) => Self { frame: frame.clone(), ..Self::new(self.runtime.clone()) },
            None => self.clone(),
        };
        OpenScope { outside: self.clone(), inside, frame, head, carried, falls_through }
    }
}

impl OpenScope {
    /// The emitter for the body.
    pub fn emitter(&self) -> &Emitter {
        &self.inside
    }

    /// The statement for the whole scope, given the statements of its body.
    pub fn close(self, body: TokenStream) -> TokenStream {
        let Carried { bound, on_success, on_break, on_continue } = &self.carried;
        let head = match &self.head {
            Head::Manager(Manager { operand, pattern, .. }) => {
                let operand = operand.tokens();
                quote!(#operand #pattern)
            }
            Head::Policy(policy) => policy.clone(),
        };
        // The exits that this scope passes on mention what the next one out carries.
        let outer = self.outside.frame.iter().flat_map(|f| f.on_break.iter().chain(&f.on_continue));
        let bound_names = bound.iter().map(|binding| &binding.name);
        let names =
            quote!(#(#bound_names)* #(#on_success)* #(#on_break)* #(#on_continue)* #(#outer)*);
        let mut temporaries = Temporaries::avoiding([&head, &body, &names]);

        let runtime = &self.outside.runtime;
        let statements = match (&self.head, &self.frame) {
            (Head::Manager(manager), Some(frame)) => {
                self.managed(manager, frame, body, &mut temporaries)
            }
            (_, Some(frame)) => {
                let block = self.block(body);
                let ended = quote!(#runtime::validation::validation_policy(#head, #block).await);
                let (error_type, failed) = if frame.returns_result {
                    let error = temporaries.name("error");
                    (quote!(_), quote!(Err(#error) => return Err(#error),))
                } else {
                    (never(), quote!())
                };
                self.resume(frame, ended, error_type, failed, &mut temporaries)
            }
            (_, None) => {
                let (guard, bound) = (temporaries.name("policy"), self.bound());
                quote!(let #guard = #runtime::validation::enter(#head); #body #bound)
            }
        };
        if self.bound().is_none() {
            return quote!({ #statements });
        }
        let pattern =
            bundle(bound.iter().map(
                |Binding { name, is_mut }| {
                    if *is_mut { quote!(mut #name) } else { quote!(#name) }
                },
            ));
        quote!(let #pattern = { #statements };)
    }

    /// The value that takes the body's bindings to later code, if there are both.
    fn bound(&self) -> Option<TokenStream> {
        let bound = &self.carried.bound;
        (self.falls_through && !bound.is_empty()).then(|| bundle(bound.iter().map(|b| &b.name)))
    }

    fn block(&self, body: TokenStream) -> TokenStream {
        let flow = self.outside.flow();
        let restored = self.carried.on_success.iter().map(|name| quote!(#name));
        let carried = bundle(self.bound().into_iter().chain(restored));
        let success = self.falls_through.then(|| quote!(Ok(#flow::Success(#carried))));
        quote!(async { #body #success })
    }

    fn managed(
        &self,
        manager: &Manager,
        frame: &Frame,
        body: TokenStream,
        temporaries: &mut Temporaries,
    ) -> TokenStream {
        let (runtime, flow) = (&self.outside.runtime, self.outside.flow());
        let [held, entry, caught, exit, error] =
            ["manager", "entry", "body", "exit", "error"].map(|role| temporaries.name(role));
        let (hold, place) = manager.operand.hold(&held);
        let receiver = syntax::receiver(&place);
        let enter = match &manager.enter {
            Dispatch::Trait => quote!(#runtime::scope::AsyncContextManager::enter(&mut #place)),
            Dispatch::Inherent(name) => {
                let name = syntax::method(name);
                quote!(#receiver.#name())
            }
        };
        let leave = match &manager.exit {
            Dispatch::Trait => quote!(leave(&mut #place, #caught, #flow::exit)),
            Dispatch::Inherent(name) => {
                let name = syntax::method(name);
                quote!(leave_with(async |#exit| #receiver.#name(#exit).await, #caught, #flow::exit))
            }
        };
        // The entry moves into the block, so that it has let go of the manager before the exit.
        let (entry, block) = match &manager.pattern {
            Some(pattern) => (quote!(#entry), self.block(quote!(let #pattern = #entry; #body))),
            None => (quote!(_), self.block(body)),
        };

        let failure = quote!(#runtime::scope::ScopeFailure);
        let work_failed = quote!(Err(#failure::Work(#error)) => return Err(#error),);
        let impossible = quote!(Err(_) => unreachable!("this scope cannot fail in that way"),);
        let failed = match manager.exit_failure {
            ExitFailure::Combined => quote!(Err(#error) => return Err(#error.flatten()),),
            ExitFailure::Impossible if frame.returns_result => quote!(#work_failed #impossible),
            ExitFailure::Impossible => impossible,
            ExitFailure::Propagated(Propagation::Direct) => quote! {
                Err(#failure::Work(#error) | #failure::Exit(#error)) => return Err(#error),
                #impossible
            },
            ExitFailure::Propagated(Propagation::Work) => quote! {
                #work_failed
                Err(#failure::Exit(#error)) => return Err(#failure::Work(#error)),
                #impossible
            },
        };
        let never = never();
        let error_type = if frame.returns_result { quote!(_) } else { quote!(#failure<#never, _>) };
        let ended = quote!(#runtime::scope::steps::#leave.await);
        let resume = self.resume(frame, ended, error_type, failed, temporaries);
        quote! {
            #hold
            let #entry = #enter.await;
            let #caught = #runtime::scope::steps::catch_panic(#block).await;
            #resume
        }
    }

    /// Takes, outside the block, the exit that the body asked for. An exit that it never asks for
    /// gets an uninhabited payload and no arm.
    fn resume(
        &self,
        frame: &Frame,
        ended: TokenStream,
        error_type: TokenStream,
        failed: TokenStream,
        temporaries: &mut Temporaries,
    ) -> TokenStream {
        let (outside, flow) = (&self.outside, self.outside.flow());
        let [name, value] = ["ended", "value"].map(|role| temporaries.name(role));
        let value = quote!(#value);
        let given = |exit| (exit == Exit::WithValue).then(|| value.clone());
        let mut arm = |case,
                       first: Option<TokenStream>,
                       restored: &[Ident],
                       then: Option<TokenStream>| {
            let copies: Vec<_> = restored.iter().map(|_| temporaries.name("carried")).collect();
            let payload = bundle(first.into_iter().chain(copies.iter().map(|copy| quote!(#copy))));
            match then {
                Some(then) if restored.is_empty() => quote!(Ok(#flow::#case(#payload)) => #then,),
                then => quote!(Ok(#flow::#case(#payload)) => { #(#restored = #copies;)* #then }),
            }
        };
        let arms = [
            self.falls_through.then(|| {
                let bound = self.bound().map(|_| value.clone());
                arm(quote!(Success), bound.clone(), &self.carried.on_success, bound)
            }),
            frame.returns.get().map(|exit| {
                let wrap = |value| if frame.returns_result { quote!(Ok(#value)) } else { value };
                arm(quote!(Return), given(exit), &[], Some(outside.return_(given(exit).map(wrap))))
            }),
            frame.breaks.get().map(|exit| {
                arm(quote!(Break), given(exit), &frame.on_break, Some(outside.break_(given(exit))))
            }),
            frame.continues.get().then(|| {
                arm(quote!(Continue), None, &frame.on_continue, Some(outside.continue_()))
            }),
        ];
        // All but the first of `Flow`'s parameters are uninhabited by default.
        let spelled = arms.iter().rposition(Option::is_some).unwrap_or(0);
        let payloads =
            arms[..=spelled].iter().map(|arm| if arm.is_some() { quote!(_) } else { never() });
        quote! {
            let #name: Result<#flow<#(#payloads),*>, #error_type> = #ended;
            match #name { #(#arms)* #failed }
        }
    }
}

fn never() -> TokenStream {
    quote!(::core::convert::Infallible)
}
