//! Patterns and `match`.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::place::{Held, Usage, operand};
use super::{Generator, names};
use crate::check::program::Storage;
use crate::check::tree::{Arm, Operand, Pattern, Supply};
use crate::check::ty::{Ty, TypeId};
use crate::syntax::ast;

impl Generator<'_> {
    pub(super) fn match_(
        &mut self,
        subject: &Operand,
        arms: &[Arm],
        is_typed: bool,
    ) -> TokenStream {
        let subject =
            operand(match subject.value.place().filter(|_| subject.supply == Supply::Loan) {
                Some(place) => self
                    .place(place, Usage { changes: subject.form == Storage::RefMut, lasts: false }),
                None => self.value(&subject.value, false),
            });
        let arms = Vec::from_iter(arms.iter().map(|arm| self.arm(arm, is_typed)));
        quote!(match #subject { #(#arms)* })
    }

    fn arm(&mut self, Arm { pattern, guard, body }: &Arm, is_typed: bool) -> TokenStream {
        let (bound, mut tests) = (pattern.bindings(), Vec::new());
        let pattern = self.pattern(pattern, &mut tests);
        if let Some(guard) = guard {
            // A guard comes before the prologue, and sees the names as the pattern binds them.
            for &id in &bound {
                self.held
                    .insert(id, (self.names.local(id), Held::As(self.program.local(id).storage)));
            }
            tests.push(operand(self.with_prelude(|this| {
                for &id in bound.iter().filter(|&&id| this.program.local(id).is_count) {
                    let name = this.names.local(id);
                    this.prelude.push(quote!(let #name = lang::int(#name);));
                }
                this.value(guard, true)
            })));
            bound.iter().for_each(|id| _ = self.held.remove(id));
        }
        let guard = (!tests.is_empty()).then(|| quote!(if #(#tests)&&*));
        let (prologue, body) = (self.prologue(&bound), self.statements(body, is_typed));
        quote!(#pattern #guard => { #prologue #body })
    }

    /// A Rust pattern. A `String` cannot be matched by one, so that adds to the arm's `tests`.
    pub(super) fn pattern(
        &mut self,
        pattern: &Pattern,
        tests: &mut Vec<TokenStream>,
    ) -> TokenStream {
        let texts = match pattern {
            Pattern::Or(alternatives) => alternatives.iter().map(text).collect(),
            _ => text(pattern).map(|only| vec![only]),
        };
        if let Some(texts) = texts {
            let name = self.names.fresh("text");
            tests.push(quote!(matches!(&#name[..], #(#texts)|*)));
            return quote!(ref #name);
        }
        let mut each =
            |parts: &[Pattern]| Vec::from_iter(parts.iter().map(|part| self.pattern(part, tests)));
        match pattern {
            Pattern::Wildcard => quote!(_),
            Pattern::Tuple(parts) => {
                let parts = each(parts);
                quote!((#(#parts,)*))
            }
            Pattern::Or(alternatives) => {
                let alternatives = each(alternatives);
                quote!(#(#alternatives)|*)
            }
            Pattern::Variant(id, index, parts) => {
                let parts = each(parts);
                self.variant(*id, *index, None, parts)
            }
            // Without a suffix, because the field may be a count.
            &Pattern::Literal(ast::Literal::Int(value @ 0..)) => {
                let digits = Literal::i64_unsuffixed(value);
                quote!(#digits)
            }
            Pattern::Literal(literal) => self.literal(literal, &Ty::NONE, true),
            &Pattern::Bind(id) => {
                let name = self.names.local(id);
                let mode = match self.program.local(id).storage {
                    Storage::Owned => self.mutability(id),
                    Storage::Ref | Storage::Text => Some(quote!(ref)),
                    Storage::RefMut => Some(quote!(ref mut)),
                };
                quote!(#mode #name)
            }
        }
    }

    /// A variant as a value or as a pattern.
    pub(super) fn variant(
        &self,
        id: TypeId,
        index: usize,
        turbofish: Option<TokenStream>,
        fields: Vec<TokenStream>,
    ) -> TokenStream {
        let def = self.program.def(id);
        let (variant, owner) = (&def.variants[index], self.path(id));
        let name = names::member(&variant.name);
        let path = match id {
            TypeId::OPTION | TypeId::RESULT => quote!(#name #turbofish),
            _ => quote!(#owner #turbofish::#name),
        };
        match fields.len() {
            0 => path,
            // The runtime names the fields of its longer variants.
            3.. if def.rust.is_some() => {
                let labels = variant.fields.iter().map(|field| names::member(&field.name));
                let fields = labels.zip(fields).map(|(label, field)| labelled(label, field));
                quote!(#path { #(#fields),* })
            }
            _ => quote!(#path(#(#fields),*)),
        }
    }
}

/// `label: field`, or its shorthand.
pub(super) fn labelled(label: proc_macro2::Ident, field: TokenStream) -> TokenStream {
    let mut tokens = field.clone().into_iter().map(|token| match token {
        proc_macro2::TokenTree::Ident(word) => Some(word),
        _ => None,
    });
    let is_label = tokens
        .find(|word| word.as_ref().is_none_or(|word| word != "ref" && word != "mut"))
        == Some(Some(label.clone()));
    if is_label && tokens.next().is_none() { field } else { quote!(#label: #field) }
}

fn text(pattern: &Pattern) -> Option<&str> {
    if let Pattern::Literal(ast::Literal::Str(text)) = pattern { Some(text) } else { None }
}
