//! Closures.

use chaski_lowering::Emitter;
use proc_macro2::TokenStream;
use quote::quote;

use super::Generator;
use super::place::Held;
use crate::check::program::{LocalId, Role, Storage};
use crate::check::tree::{Closure, ClosureForm, Reach, Supply};
use crate::check::ty::{Ty, TypeId};

impl Generator<'_> {
    /// One that is used on the spot borrows what it names. Any other owns it:
    ///
    /// ```text
    /// { let log = log.clone(); let seen = seen.share(); move |item: &i64| ... }
    /// ```
    pub(super) fn closure(&mut self, closure: &Closure, ty: &Ty) -> TokenStream {
        if let Some((local, receiver)) = &closure.receiver {
            let (name, value) = (self.names.local(*local), self.value(receiver, false));
            let prologue = self.prologue(&[*local]);
            self.prelude.push(quote!(let #name = #value; #prologue));
        }
        let (outer, owns) = (self.held.clone(), closure.reach >= Reach::Stored);
        let mut captured = Vec::new();
        for capture in closure.captures.iter().filter(|_| owns) {
            let Some(id) = capture.value.place().map(|place| place.local) else { continue };
            let (outside, _) = self.variable(id);
            let (value, held) = match capture.supply {
                Supply::Share => (quote!(#outside.share()), Held::InCell),
                _ => (self.value(&capture.value, false), Held::As(Storage::Owned)),
            };
            let name = if self.program.local(id).role == Role::Receiver {
                self.names.fresh("this")
            } else {
                outside
            };
            if name != value.to_string() {
                self.prelude.push(quote!(let #name = #value;));
            }
            self.held.insert(id, (name.clone(), held));
            captured.push(name);
        }

        let emitter = std::mem::replace(&mut self.emitter, Emitter::new(quote!(chaski)));
        let mut prologue = TokenStream::new();
        let params = closure.params.iter().zip(&closure.takes);
        let params =
            Vec::from_iter(params.map(|(&id, &takes)| {
                self.closure_parameter(id, takes, closure.form, &mut prologue)
            }));
        prologue.extend(self.prologue(&closure.params));
        // A `?`, or a body that never finishes, leaves the result's type open unless it is written.
        let is_open = |returns: &&Ty| returns.is(TypeId::RESULT) || closure.body.ty == Ty::NEVER;
        let returns = ty.args.last().filter(is_open).map(|ty| self.ty(ty));
        let is_boxed = closure.form == ClosureForm::Boxed;
        let body = self.value(&closure.body, is_boxed || returns.is_some());
        (self.emitter, self.held) = (emitter, outer);

        let (keyword, moves) =
            (closure.is_async.then(|| quote!(async)), owns.then(|| quote!(move)));
        let block = if prologue.is_empty() { body.clone() } else { quote!({ #prologue #body }) };
        if !is_boxed {
            let block = returns.map_or(block, |returns| quote!(-> #returns { #prologue #body }));
            return quote!(#keyword #moves |#(#params),*| #block);
        }
        let function = self.function_type(ty);
        let block = match closure.is_async {
            true => {
                quote!({
                    #(let #captured = #captured.clone();)*
                    Box::pin(async move { #prologue #body })
                })
            }
            false => block,
        };
        quote!(lang::Callable::<#function>::new(Box::new(move |#(#params),*| #block)))
    }

    fn closure_parameter(
        &mut self,
        id: LocalId,
        takes: bool,
        form: ClosureForm,
        prologue: &mut TokenStream,
    ) -> TokenStream {
        let (local, name, keyword) =
            (self.program.local(id), self.names.local(id), self.mutability(id));
        let pattern = match local.storage {
            _ if takes => quote!(#keyword #name),
            Storage::Owned if self.program.is_copy(&local.ty) && keyword.is_none() => {
                quote!(&#name)
            }
            Storage::Owned => {
                prologue.extend(quote!(let #keyword #name = #name.clone();));
                quote!(#name)
            }
            _ => quote!(#name),
        };
        let ty = self.ty(&local.ty);
        match form {
            ClosureForm::Boxed => pattern,
            _ if takes => quote!(#pattern: #ty),
            _ => quote!(#pattern: &#ty),
        }
    }
}
