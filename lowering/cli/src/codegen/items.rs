//! Types, their trait implementations, and functions.

use chaski_lowering::Emitter;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{Generator, names};
use crate::check::program::{FunctionId, LocalId, Role, Storage, TypeDef};
use crate::check::ty::{Traits, Ty, TypeId};

impl Generator<'_> {
    /// The declaration of one of the program's types, and each of its `impl` blocks.
    pub(super) fn type_items(&mut self, id: TypeId) -> Vec<TokenStream> {
        let def = self.program.def(id);
        let (generics, this) = (self.generics(&def.generics), self.ty(&self.program.self_type(id)));
        let mut members =
            def.fields.iter().map(|f| &f.name).chain(def.variants.iter().map(|v| &v.name));
        let is_renamed = self.names.ty(id).to_string().trim_start_matches("r#") != def.name
            || members.any(|name| names::is_forbidden(name));

        let mut items = vec![self.declaration(id, !is_renamed)];
        let mut methods = Vec::from_iter(def.methods.values().copied());
        methods.sort_by_key(|method| method.0);
        if !methods.is_empty() {
            let methods = methods.into_iter().map(|method| self.function(method));
            items.push(quote!(impl #generics #this { #(#methods)* }));
        }
        let formatter = quote!(fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result);
        if is_renamed {
            let body = debug_by_hand(def);
            let params = def.generics.iter().map(|&id| self.names.generic(id));
            items.push(quote! {
                impl #generics std::fmt::Debug for #this where #(#params: std::fmt::Debug),* {
                    #formatter { #body }
                }
            });
        }
        if let Some(method) = def.display_method() {
            let name = names::method(&self.program.function(method).name);
            items.push(quote! {
                impl #generics std::fmt::Display for #this { #formatter { f.pad(&self.#name()) } }
            });
        }
        for adopted in &def.adopts {
            if let Some((protocol, body)) = adopted.id().zip(self.adoption(def, adopted)) {
                let protocol = self.path(protocol);
                items.push(quote!(impl #generics #protocol for #this { #body }));
            }
        }
        let traits = self.program.own_traits(id).into_iter();
        items.extend(traits.map(|(adopted, args)| self.trait_impl(id, adopted, args)));
        items
    }

    fn declaration(&self, id: TypeId, derives_debug: bool) -> TokenStream {
        let def = self.program.def(id);
        let derivable = [
            (Traits::CLONE, "Clone"),
            (Traits::COPY, "Copy"),
            (Traits::EQ, "PartialEq"),
            (Traits::ORD, "Eq"),
            (Traits::COMPARE, "PartialOrd"),
            (Traits::ORD, "Ord"),
        ];
        let derived = derivable
            .into_iter()
            .filter(|&(traits, _)| def.derived.has(traits))
            .map(|(_, name)| name);
        let derived = derives_debug
            .then_some("Debug")
            .into_iter()
            .chain(derived)
            .map(|name| format_ident!("{name}"));
        let (name, generics) = (self.names.ty(id), self.generics(&def.generics));
        if def.variants.is_empty() {
            let names = def.fields.iter().map(|field| names::member(&field.name));
            let types = def.fields.iter().map(|field| self.ty(&field.ty));
            return quote!(#[derive(#(#derived),*)] struct #name #generics { #(#names: #types),* });
        }
        let variants = def.variants.iter().map(|variant| {
            let (name, types) =
                (names::member(&variant.name), variant.fields.iter().map(|f| self.ty(&f.ty)));
            if variant.fields.is_empty() { quote!(#name) } else { quote!(#name(#(#types),*)) }
        });
        quote!(#[derive(#(#derived),*)] enum #name #generics { #(#variants),* })
    }

    /// The runtime's trait for a protocol, in terms of the type's own methods.
    fn adoption(&self, def: &TypeDef, adopted: &Ty) -> Option<TokenStream> {
        let [first, second] =
            [0, 1].map(|index| adopted.args.get(index).map(|member| self.ty(member)));
        let (members, next) = match &second {
            Some(error) => (
                quote!(type Item = #first; type Error = #error;),
                quote!(Result<Option<#first>, #error>),
            ),
            None => (quote!(type Item = #first;), quote!(Option<#first>)),
        };
        Some(match self.program.library_name(adopted)? {
            "Iterator" | "FallibleIterator" => {
                quote!(#members fn next(&mut self) -> #next { self.__next__() })
            }
            "AsyncIterator" | "AsyncFallibleIterator" => {
                quote! {
                    #members
                    fn next(&mut self) -> impl Future<Output = #next> { self.__anext__() }
                }
            }
            "AsyncIterable" => {
                quote! {
                    #members
                    fn async_iter(&self) -> impl iter::AsyncIterator<Item = #first> { self.__aiter__() }
                }
            }
            "AsyncContextManager" => {
                let entry = if def.enters_itself { Some(quote!(())) } else { first };
                quote! {
                    type Entry<'a> = #entry;
                    type Exit = #second;
                    async fn enter(&mut self) -> #entry { self.__enter__().await }
                    async fn exit(&mut self, exit: scope::ScopeExit) -> #second {
                        self.__exit__(exit).await
                    }
                }
            }
            _ => return None,
        })
    }

    pub(super) fn function(&mut self, id: FunctionId) -> TokenStream {
        self.names.start_function();
        self.line = None;
        self.emitter = Emitter::new(quote!(chaski));
        let function = self.program.function(id);
        let (name, inherited) = match function.owner {
            Some(owner) => (names::method(&function.name), self.program.def(owner).generics.len()),
            None => (self.names.function(id).clone(), 0),
        };
        let generics = self.generics(&function.generics[inherited..]);
        let params = Vec::from_iter(
            function.params.iter().map(|&param| self.parameter(param, self.mutability(param))),
        );
        let returns = self.return_type(&function.returns, &function.generics);
        let mut prologue = self.prologue(&function.params);
        for &id in &function.statics {
            let (local, key) = (self.program.local(id), syn::Index::from(id.0));
            let (variable, ty, name) = (self.names.local(id), self.ty(&local.ty), &local.name);
            prologue.extend(self.marker(function.span));
            prologue.extend(quote!(let #variable = lang::static_variable::<#ty>(#key, #name);));
        }
        let statements = function.body.as_ref().map(|body| self.statements(body, true));
        let mut body = quote!(#prologue #statements);
        if function.is_async && function.is_recursive {
            body = quote!(Box::pin(async move { #body }).await);
        }
        let keyword = function.is_async.then(|| quote!(async));
        quote!(#keyword fn #name #generics(#(#params),*) #returns { #body })
    }

    pub(super) fn parameter(&mut self, id: LocalId, keyword: Option<TokenStream>) -> TokenStream {
        let local = self.program.local(id);
        if local.role == Role::Receiver {
            return match local.storage {
                Storage::Owned => quote!(#keyword self),
                Storage::Ref | Storage::Text => quote!(&self),
                Storage::RefMut => quote!(&mut self),
            };
        }
        let (name, ty) = (self.names.local(id), self.ty(&local.ty));
        match local.storage {
            Storage::Owned => quote!(#keyword #name: #ty),
            Storage::Ref => quote!(#name: &#ty),
            Storage::Text => quote!(#name: &str),
            Storage::RefMut => quote!(#name: &mut #ty),
        }
    }
}

/// What `derive(Debug)` would write, with the names that the program uses.
fn debug_by_hand(def: &TypeDef) -> TokenStream {
    let name = &def.name;
    if def.variants.is_empty() {
        let labels = def.fields.iter().map(|field| &field.name);
        let fields = def.fields.iter().map(|field| names::member(&field.name));
        return quote!(f.debug_struct(#name) #(.field(#labels, &self.#fields))* .finish());
    }
    let arms = def.variants.iter().map(|variant| {
        let (label, name) = (&variant.name, names::member(&variant.name));
        let positions = (0..variant.fields.len()).map(syn::Index::from);
        let values =
            Vec::from_iter((0..variant.fields.len()).map(|index| format_ident!("__field{index}")));
        let shown = quote!(f.debug_tuple(#label) #(.field(#values))* .finish());
        quote!(Self::#name { #(#positions: #values),* } => #shown)
    });
    quote!(match self { #(#arms),* })
}
