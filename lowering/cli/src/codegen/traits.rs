//! The program's own traits. An adopter's `impl` only calls its inherent methods.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Generator, names};
use crate::check::program::FunctionId;
use crate::check::ty::{Ty, TypeId};

impl Generator<'_> {
    pub(super) fn trait_declaration(&mut self, id: TypeId) -> TokenStream {
        let def = self.program.def(id);
        let (name, generics) = (self.path(id), self.generics(def.written_generics()));
        let methods = def.methods.values().map(|&method| self.trait_signature(method));
        quote!(trait #name #generics: Sized { #(#methods;)* })
    }

    pub(super) fn trait_impl(
        &mut self,
        owner: TypeId,
        adopted: TypeId,
        args: Vec<Ty>,
    ) -> TokenStream {
        let def = self.program.def(owner);
        let (generics, this) =
            (self.generics(&def.generics), self.ty(&self.program.self_type(owner)));
        let bound = self.ty(&Ty::named(adopted, args));
        let methods = self.program.def(adopted).methods.keys().map(|name| {
            let method = self.program.function(def.methods[name]);
            let (signature, name) = (self.trait_signature(def.methods[name]), names::method(name));
            let params = method.params[1..].iter().map(|&param| self.names.local(param));
            let wait = method.is_async.then(|| quote!(.await));
            quote!(#signature { Self::#name(self #(, #params)*) #wait })
        });
        quote!(impl #generics #bound for #this { #(#methods)* })
    }

    fn trait_signature(&mut self, id: FunctionId) -> TokenStream {
        self.names.start_function();
        let method = self.program.function(id);
        let (keyword, name) = (method.is_async.then(|| quote!(async)), names::method(&method.name));
        let returns = self.return_type(&method.returns, &[]);
        let params = method.params.iter().map(|&param| self.parameter(param, None));
        quote!(#keyword fn #name(#(#params),*) #returns)
    }
}
