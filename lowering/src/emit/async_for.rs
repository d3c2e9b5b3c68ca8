//! The Rust for `async for`.

use proc_macro2::TokenStream;
use quote::quote;

use super::syntax::{self, Temporaries};
use super::{Emitter, Operand};
use crate::{Dispatch, LoopPlan, Marker, Protocol, Stage};

impl Emitter {
    /// The statement for an `async for`. `body` is its statements, lowered with
    /// [`in_loop`](Self::in_loop), and `source` is without the header's `?`.
    ///
    /// ```text
    /// {
    ///     let mut __items = source;
    ///     while let Some(pattern) = AsyncFallibleIterator::advance(&mut __items).await? {
    ///         body
    ///     }
    /// }
    /// ```
    ///
    /// A setup `Result` is always moved.
    pub fn async_for<T>(
        &self,
        plan: &LoopPlan<T>,
        source: Operand,
        pattern: TokenStream,
        body: TokenStream,
    ) -> TokenStream {
        let runtime = &self.runtime;
        let mut temporaries = Temporaries::avoiding([source.tokens(), &pattern, &body]);
        let items = temporaries.name("items");
        let marker = |stage| plan.marker.as_ref().filter(|marker| marker.handles == stage);

        let mut source = match marker(Stage::Setup) {
            Some(setup) => Operand::Moved(self.try_(source.tokens().clone(), setup.propagation)),
            None => source,
        };
        let mut hold_iterable = None;
        if let Protocol::AsyncIterable { acquire, .. } = &plan.protocol {
            let iterable = match source {
                Operand::Borrowed(place) => syntax::receiver(&place),
                Operand::Moved(value) => {
                    // The iterator may borrow from its iterable, which must outlive the loop.
                    let name = temporaries.name("source");
                    hold_iterable = Some(quote!(let #name = #value;));
                    quote!(#name)
                }
            };
            source = Operand::Moved(match acquire {
                Dispatch::Trait => quote!(#runtime::iter::AsyncIterable::async_iter(&#iterable)),
                Dispatch::Inherent(name) => {
                    let name = syntax::method(name);
                    quote!(#iterable.#name())
                }
            });
        }

        let (hold_items, place) = source.hold(&items);
        let mut next = match plan.protocol.advance() {
            Dispatch::Trait if plan.protocol.error().is_some() => {
                quote!(#runtime::iter::AsyncFallibleIterator::advance(&mut #place).await)
            }
            Dispatch::Trait => quote!(#runtime::iter::AsyncIterator::advance(&mut #place).await),
            Dispatch::Inherent(name) => {
                let (place, name) = (syntax::receiver(&place), syntax::method(name));
                quote!(#runtime::iter::cooperative(#place.#name()).await)
            }
        };
        if let Some(&Marker { propagation, .. }) = marker(Stage::Advancement) {
            next = self.try_(next, propagation);
        }
        quote!({
            #hold_iterable
            #hold_items
            while let Some(#pattern) = #next { #body }
        })
    }
}
