//! `return`, `break`, `continue` and `?`, inside and outside scopes.
//!
//! A scope's body is an async block of type `Result<Flow<S, R, B, C>, E>`, where `E` is the
//! function's own error type. `?` therefore needs nothing new, and each other exit is a `Flow`.

use std::cell::Cell;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::{Carried, Emitter, syntax};
use crate::Propagation;

/// The async block of one scope, with the exits that the host has asked for inside it.
#[derive(Debug, Default)]
pub(super) struct Frame {
    pub(super) returns_result: bool,
    pub(super) on_break: Vec<Ident>,
    pub(super) on_continue: Vec<Ident>,
    pub(super) returns: Cell<Option<Exit>>,
    pub(super) breaks: Cell<Option<Exit>>,
    pub(super) continues: Cell<bool>,
}

impl Frame {
    pub(super) fn new(returns_result: bool, carried: &Carried) -> Self {
        let (on_break, on_continue) = (carried.on_break.clone(), carried.on_continue.clone());
        Self { returns_result, on_break, on_continue, ..Self::default() }
    }
}

/// Whether a `return` or `break` has a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exit {
    Bare,
    WithValue,
}

impl Exit {
    fn record(seen: &Cell<Option<Self>>, value: Option<&TokenStream>) {
        let exit = if value.is_some() { Self::WithValue } else { Self::Bare };
        seen.set(seen.get().max(Some(exit)));
    }
}

/// One item as it is, and any other number as a tuple. Serves for values and for patterns.
pub(super) fn bundle(items: impl IntoIterator<Item = impl ToTokens>) -> TokenStream {
    match &Vec::from_iter(items)[..] {
        [only] => only.to_token_stream(),
        items => quote!((#(#items),*)),
    }
}

impl Emitter {
    /// The expression for `return` or `return value`.
    ///
    /// In a function that returns a `Result`, an `Err` value is an `Error` exit of each scope.
    pub fn return_(&self, value: Option<TokenStream>) -> TokenStream {
        let Some(frame) = &self.frame else {
            return quote!(return #value);
        };
        let flow = self.flow();
        let ended = match &value {
            Some(result) if frame.returns_result => match syntax::called(result) {
                Some((case, _)) if case == "Err" => return quote!(return #result),
                Some((case, payload)) if case == "Ok" => quote!(Ok(#flow::Return #payload)),
                _ => {
                    let result = syntax::receiver(result);
                    quote!(#result.map(#flow::Return))
                }
            },
            Some(value) => quote!(Ok(#flow::Return(#value))),
            None => quote!(Ok(#flow::Return(()))),
        };
        Exit::record(&frame.returns, value.as_ref());
        quote!(return #ended)
    }

    /// The expression for `break` or `break value`.
    pub fn break_(&self, value: Option<TokenStream>) -> TokenStream {
        let Some(frame) = self.frame_inside_loop() else {
            return quote!(break #value);
        };
        Exit::record(&frame.breaks, value.as_ref());
        let flow = self.flow();
        let carried = bundle(value.into_iter().chain(frame.on_break.iter().map(|n| quote!(#n))));
        quote!(return Ok(#flow::Break(#carried)))
    }

    /// The expression for `continue`.
    pub fn continue_(&self) -> TokenStream {
        let Some(frame) = self.frame_inside_loop() else {
            return quote!(continue);
        };
        frame.continues.set(true);
        let (flow, carried) = (self.flow(), bundle(&frame.on_continue));
        quote!(return Ok(#flow::Continue(#carried)))
    }

    /// The expression for `result?`, with what [`propagation`](crate::propagation) answered.
    pub fn try_(&self, result: TokenStream, propagation: Propagation) -> TokenStream {
        let (runtime, result) = (&self.runtime, syntax::receiver(&result));
        match propagation {
            Propagation::Direct => quote!(#result?),
            Propagation::Work => quote!(#result.map_err(#runtime::scope::ScopeFailure::Work)?),
        }
    }

    /// The scope that stands between this place and the innermost loop.
    fn frame_inside_loop(&self) -> Option<&Frame> {
        self.frame.as_deref().filter(|_| !self.in_own_loop)
    }

    pub(super) fn flow(&self) -> TokenStream {
        let runtime = &self.runtime;
        quote!(#runtime::scope::steps::Flow)
    }
}
