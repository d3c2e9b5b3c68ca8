//! Rust's spelling of types.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

use super::Generator;
use crate::check::ty::{GenericId, Head, Traits, Ty, TypeId};

impl Generator<'_> {
    /// `ty` inside a body, where a type that has no name is left to inference.
    pub(super) fn ty(&self, ty: &Ty) -> TokenStream {
        self.spell(ty, None)
    }

    /// A return type. An opaque one may depend on `generics`, and borrows from nothing.
    pub(super) fn return_type(&self, ty: &Ty, generics: &[GenericId]) -> Option<TokenStream> {
        let spelled = self.spell(ty, Some(generics));
        (*ty != Ty::NONE).then(|| quote!(-> #spelled))
    }

    fn spell(&self, ty: &Ty, captured: Option<&[GenericId]>) -> TokenStream {
        let args = ty.args.iter().map(|arg| self.spell(arg, captured));
        match ty.head {
            Head::Generic(id) => self.names.generic(id).to_token_stream(),
            Head::Named(id) if ty.args.is_empty() => self.path(id),
            Head::Named(id) => {
                let (path, lifetime) =
                    (self.path(id), self.program.def(id).has_lifetime.then(|| quote!('static,)));
                quote!(#path<#lifetime #(#args),*>)
            }
            Head::Tuple => quote!((#(#args,)*)),
            Head::Never => quote!(()),
            Head::Operation => quote!(lang::Operation<#(#args),*>),
            Head::Callable { .. } => {
                let function = self.function_type(ty);
                quote!(lang::Callable<#function>)
            }
            Head::Opaque { protocol, .. } if captured.is_some() => {
                let bound = self.protocol(&Ty::named(protocol, ty.args.clone()));
                let captured = captured.into_iter().flatten().map(|&id| self.names.generic(id));
                quote!(impl #bound + use<#(#captured),*>)
            }
            Head::Opaque { .. } | Head::Unknown | Head::Variable(_) => quote!(_),
        }
    }

    /// The `dyn Fn` behind a `Callable`.
    pub(super) fn function_type(&self, ty: &Ty) -> TokenStream {
        let (Head::Callable { is_async, owned }, Some((params, returns))) =
            (ty.head, ty.signature())
        else {
            return quote!(_);
        };
        let borrows = (0..params.len()).any(|index| owned >> index & 1 == 0);
        let lifetime = (is_async && borrows).then(|| quote!('a));
        let params = params.iter().map(|param| self.ty(param)).enumerate();
        let params = params
            .map(|(index, ty)| if owned >> index & 1 == 1 { ty } else { quote!(&#lifetime #ty) });
        let returns = self.ty(returns);
        match (is_async, borrows) {
            (true, true) => quote!(dyn for<'a> Fn(#(#params),*) -> lang::Pending<'a, #returns>),
            (true, false) => quote!(dyn Fn(#(#params),*) -> lang::Pending<'static, #returns>),
            (false, _) => quote!(dyn Fn(#(#params),*) -> #returns),
        }
    }

    pub(super) fn path(&self, id: TypeId) -> TokenStream {
        let Some(path) = &self.program.def(id).rust else {
            return self.names.ty(id).to_token_stream();
        };
        let segments = path.split("::").map(|segment| Ident::new(segment, Span::call_site()));
        quote!(#(#segments)::*)
    }

    /// `::<A, B>`, or nothing.
    pub(super) fn turbofish(&self, args: &[Ty]) -> Option<TokenStream> {
        let spelled = args.iter().map(|arg| self.ty(arg));
        (!args.is_empty()).then(|| quote!(::<#(#spelled),*>))
    }

    /// A protocol as a bound, with its members.
    fn protocol(&self, protocol: &Ty) -> TokenStream {
        if self.program.library_name(protocol).is_none() {
            return self.ty(protocol);
        }
        let path = protocol.id().map(|id| self.path(id));
        let members =
            [quote!(Item), quote!(Error)].into_iter().zip(&protocol.args).map(|(name, ty)| {
                let ty = self.ty(ty);
                quote!(#name = #ty)
            });
        quote!(#path<#(#members),*>)
    }

    /// `<T: Clone>`, or nothing.
    pub(super) fn generics(&self, generics: &[GenericId]) -> Option<TokenStream> {
        let declared = generics.iter().map(|&id| {
            let (generic, name) = (&self.program.generics[id.0], self.names.generic(id));
            let traits = [
                (Traits::CLONE, quote!(Clone)),
                (Traits::DEBUG, quote!(std::fmt::Debug)),
                (Traits::EQ, quote!(PartialEq)),
                (Traits::COMPARE, quote!(PartialOrd)),
                (Traits::ORD, quote!(Ord)),
                (Traits::SEND, quote!(Send + std::marker::Sync)),
            ];
            let traits = traits
                .into_iter()
                .filter(|(traits, _)| generic.bounds.has(*traits))
                .map(|(_, name)| name);
            let bounds =
                traits.chain(generic.protocols.iter().map(|protocol| self.protocol(protocol)));
            quote!(#name: #(#bounds +)* 'static)
        });
        (!generics.is_empty()).then(|| quote!(<#(#declared),*>))
    }
}
