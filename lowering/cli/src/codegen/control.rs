//! Branches, loops and scopes.

use chaski_lowering::{self as lowering, Binding, Carried};
use proc_macro2::TokenStream;
use quote::quote;

use super::Generator;
use super::place::{Held, Usage, operand, referent};
use crate::check::program::{LocalId, Storage};
use crate::check::tree::{
    Block, Expr, For, ForKind, Operand, Pattern, Scope, ScopeKind, Supply, Wants,
};

impl Generator<'_> {
    pub(super) fn if_(
        &mut self,
        branches: &[(Expr, Block)],
        otherwise: Option<&Block>,
        is_typed: bool,
    ) -> TokenStream {
        let mut parts = Vec::new();
        for (index, (condition, block)) in branches.iter().enumerate() {
            let (condition, body) =
                (operand(self.value(condition, true)), self.statements(block, is_typed));
            let next = branches
                .get(index + 1)
                .filter(|_| !block.has_value)
                .and_then(|(next, _)| self.marker(next.span));
            parts.push(quote!(if #condition { #body #next }));
        }
        parts.extend(
            otherwise.map(|block| self.statements(block, is_typed)).map(|body| quote!({ #body })),
        );
        quote!(#(#parts)else*)
    }

    fn loop_body(&mut self, bound: &[LocalId], body: &Block) -> TokenStream {
        let inside = self.emitter.in_loop();
        let outside = std::mem::replace(&mut self.emitter, inside);
        let (prologue, statements) = (self.prologue(bound), self.statements(body, false));
        self.emitter = outside;
        quote!(#prologue #statements)
    }

    pub(super) fn loop_(&mut self, condition: Option<&Expr>, body: &Block) -> TokenStream {
        let condition = condition.map(|condition| operand(self.value(condition, true)));
        let body = self.loop_body(&[], body);
        condition
            .map_or_else(|| quote!(loop { #body }), |condition| quote!(while #condition { #body }))
    }

    /// The source of a loop, or the manager of a scope.
    fn driven(&mut self, driven: &Operand, is_source: bool) -> lowering::Operand {
        let Some(place) = driven.value.place().filter(|_| driven.supply == Supply::Loan) else {
            return lowering::Operand::Moved(self.value(&driven.value, false));
        };
        match self.variable(place.local) {
            (cell, Held::InCell)
                if is_source && place.steps.is_empty() && driven.wants == Wants::Drive =>
            {
                lowering::Operand::Moved(quote!(#cell.share()))
            }
            _ => lowering::Operand::Borrowed(
                self.place(place, Usage { changes: driven.form == Storage::RefMut, lasts: true }),
            ),
        }
    }

    pub(super) fn for_(&mut self, each: &For) -> TokenStream {
        use lowering::Operand::{Borrowed, Moved};
        let source = self.driven(&each.source, true);
        let pattern = self.pattern(&each.pattern, &mut Vec::new());
        let body = self.loop_body(&each.pattern.bindings(), &each.body);
        match (&each.kind, source) {
            (ForKind::Async(plan), source) => self.emitter.async_for(plan, source, pattern, body),
            (ForKind::List | ForKind::Iterator, Moved(items)) => {
                let items = operand(items);
                quote!(for #pattern in #items { #body })
            }
            (ForKind::List, Borrowed(list)) => {
                let lend =
                    if each.source.form == Storage::RefMut { quote!(&mut) } else { quote!(&) };
                let pattern = match each.pattern {
                    Pattern::Bind(item) if self.program.local(item).storage != Storage::Owned => {
                        let item = self.names.local(item);
                        quote!(#item)
                    }
                    _ => quote!(#lend #pattern),
                };
                let items = match (referent(&list), each.source.form) {
                    (Some(list), Storage::RefMut) => quote!(#list.iter_mut()),
                    (Some(list), _) => quote!(#list.iter()),
                    (None, _) => quote!(#lend #list),
                };
                quote!(for #pattern in #items { #body })
            }
            (ForKind::Iterator, Borrowed(items)) => {
                quote!(while let Some(#pattern) = Iterator::next(&mut #items) { #body })
            }
            (ForKind::Fallible(propagation), source) => {
                let items = match source {
                    Borrowed(place) => place,
                    Moved(value) => {
                        let items = self.names.fresh("items");
                        self.prelude.push(quote!(let mut #items = #value;));
                        quote!(#items)
                    }
                };
                let next = self
                    .emitter
                    .try_(quote!(iter::FallibleIterator::next(&mut #items)), *propagation);
                quote!(while let Some(#pattern) = #next { #body })
            }
        }
    }

    pub(super) fn scope(&mut self, scope: &Scope) -> TokenStream {
        let outer = std::mem::take(&mut self.prelude);
        let [on_success, on_break, on_continue] = scope
            .restored
            .each_ref()
            .map(|names| names.iter().map(|&id| self.names.local(id)).collect());
        let binding = |&id: &LocalId| Binding {
            is_mut: self.mutability(id).is_some(),
            name: self.names.local(id),
        };
        let carried = Carried {
            bound: scope.kept.iter().map(binding).collect(),
            on_success,
            on_break,
            on_continue,
        };
        let open = match &scope.kind {
            ScopeKind::Manager(plan) => {
                let manager = self.driven(&scope.head, false);
                let pattern =
                    scope.pattern.as_ref().map(|pattern| self.pattern(pattern, &mut Vec::new()));
                self.emitter.async_with(plan, manager, pattern, carried)
            }
            ScopeKind::Policy(plan) => {
                let policy = self.value(&scope.head.value, true);
                self.emitter.policy_scope(plan, policy, carried)
            }
        };
        let outside = std::mem::replace(&mut self.emitter, open.emitter().clone());
        let prologue =
            self.prologue(&scope.pattern.as_ref().map(Pattern::bindings).unwrap_or_default());
        let body = self.statements(&scope.body, false);
        self.emitter = outside;
        let (prelude, closed) =
            (std::mem::replace(&mut self.prelude, outer), open.close(quote!(#prologue #body)));

        // A variable whose value has gone may still be given another.
        let is_reassigned = |id: &&LocalId| {
            self.program.local(**id).last_mention > scope.end
                && scope.kept.binary_search(id).is_err()
        };
        let mut redeclared = TokenStream::new();
        for &id in Vec::from_iter(
            scope.declared.iter().filter(is_reassigned).filter(|_| !scope.body.diverges()),
        ) {
            let (name, ty) = (self.names.local(id), self.ty(&self.program.local(id).ty));
            redeclared.extend(quote!(let mut #name: #ty;));
        }
        quote!(#(#prelude)* #closed #redeclared)
    }
}
