//! Variables and their parts.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::{Generator, names};
use crate::check::program::{LocalId, Role, Storage};
use crate::check::tree::{Callee, Expr, ExprKind, Member, Place, Step};
use crate::check::ty::Ty;

/// What a Rust variable is to the Incan variable that it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Held {
    As(Storage),
    InCell,
}

/// How a place is about to be used.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Usage {
    pub changes: bool,
    /// Whether it is named later, or more than once, so that its indices must not vary.
    pub lasts: bool,
}

/// `tokens` as something that any operator can be applied to.
pub(super) fn operand(tokens: TokenStream) -> TokenStream {
    let is_postfix = tokens.clone().into_iter().all(|token| match token {
        TokenTree::Ident(name) => name != "as" && name != "return" && name != "break",
        TokenTree::Punct(punct) => matches!(punct.as_char(), '.' | ':' | '?'),
        TokenTree::Group(group) => group.delimiter() != Delimiter::Brace,
        TokenTree::Literal(_) => true,
    });
    if is_postfix { tokens } else { quote!((#tokens)) }
}

/// `reference`, if `place` is `*reference`.
pub(super) fn referent(place: &TokenStream) -> Option<TokenStream> {
    let mut tokens = place.clone().into_iter();
    matches!(tokens.next()?, TokenTree::Punct(star) if star.as_char() == '*')
        .then(|| tokens.collect())
}

/// `place` as what comes before a dot, which dereferences by itself.
pub(super) fn receiver(place: TokenStream) -> TokenStream {
    operand(referent(&place).unwrap_or(place))
}

impl Generator<'_> {
    pub(super) fn variable(&mut self, id: LocalId) -> (Ident, Held) {
        let local = self.program.local(id);
        let declared = if local.is_shared { Held::InCell } else { Held::As(local.storage) };
        self.held.get(&id).cloned().unwrap_or_else(|| (self.names.local(id), declared))
    }

    pub(super) fn mutability(&self, id: LocalId) -> Option<TokenStream> {
        let local = self.program.local(id);
        (local.storage == Storage::Owned && local.is_changed && !local.is_shared)
            .then(|| quote!(mut))
    }

    /// What turns freshly bound Rust variables into the variables that the body expects.
    pub(super) fn prologue(&mut self, bound: &[LocalId]) -> TokenStream {
        let mut statements = TokenStream::new();
        for &id in bound {
            let (local, name) = (self.program.local(id), self.names.local(id));
            if local.is_count {
                statements.extend(quote!(let #name = lang::int(#name);));
            }
            if local.is_shared {
                let value = if local.role == Role::Receiver { quote!(self) } else { quote!(#name) };
                let cell =
                    if local.storage == Storage::Owned { quote!(Shared) } else { quote!(Lent) };
                statements.extend(quote!(let #name = lang::#cell::new(#value);));
            }
        }
        statements
    }

    pub(super) fn member(&self, member: Member) -> TokenStream {
        match member.owner {
            Some(owner) => names::member(&self.program.def(owner).fields[member.index].name)
                .into_token_stream(),
            None => syn::Index::from(member.index).into_token_stream(),
        }
    }

    /// A Rust place expression.
    pub(super) fn place(&mut self, place: &Place, usage: Usage) -> TokenStream {
        let (name, held) = self.variable(place.local);
        let usage = Usage { lasts: usage.lasts || held == Held::InCell, ..usage };
        let mut tokens = match held {
            Held::As(Storage::Owned) => quote!(#name),
            Held::As(_) => quote!(*#name),
            Held::InCell => {
                // The cell is let go at the end of the block that this asks for.
                self.prelude.push(TokenStream::new());
                if usage.changes { quote!(*#name.borrow_mut()) } else { quote!(*#name.borrow()) }
            }
        };
        let last_hoisted = place.steps.iter().rposition(|step| !self.is_stable_step(step, usage));
        for (position, step) in place.steps.iter().enumerate() {
            // An index that is evaluated ahead of the place must not overtake an earlier one.
            let usage = Usage { lasts: usage.lasts || Some(position) < last_hoisted, ..usage };
            let list = if usage.changes { quote!(&mut #tokens) } else { quote!(&#tokens) };
            let is_reference = position == 0 && held != Held::InCell;
            let list = referent(&tokens).filter(|_| is_reference).unwrap_or(list);
            tokens = match (step, usage.changes) {
                (Step::Field(member), _) => {
                    let (base, member) = (receiver(tokens), self.member(*member));
                    quote!(#base.#member)
                }
                (Step::Item(index), changes) => {
                    let (index, item) = (
                        self.index(index, usage),
                        if changes { quote!(item_mut) } else { quote!(item) },
                    );
                    quote!(*lang::#item(#list, #index))
                }
                (Step::Entry(key), changes) => {
                    let (key, entry) = (
                        self.key(key, usage),
                        if changes { quote!(entry_mut) } else { quote!(entry) },
                    );
                    quote!(*lang::#entry(#list, &#key))
                }
            };
        }
        tokens
    }

    fn index(&mut self, index: &Expr, usage: Usage) -> TokenStream {
        let value = self.value(index, true);
        if self.is_stable(index, usage) { value } else { self.hoist("index", value) }
    }

    fn key(&mut self, key: &Expr, usage: Usage) -> TokenStream {
        match key.place().filter(|_| self.is_stable(key, usage)) {
            Some(place)
                if matches!(
                    self.variable(place.local).1,
                    Held::As(Storage::Owned | Storage::Ref)
                ) =>
            {
                self.place(place, Usage::default())
            }
            _ => operand(self.index(key, usage)),
        }
    }

    /// Whether an index can be evaluated where it stands, while its list is borrowed.
    fn is_stable(&self, index: &Expr, usage: Usage) -> bool {
        match &index.kind {
            ExprKind::Literal(_) => true,
            _ if usage.lasts => false,
            ExprKind::Place(place) if usage.changes => place.steps.is_empty(),
            _ => !usage.changes && self.is_pure(index),
        }
    }

    /// Whether evaluating `expr` changes nothing.
    pub(super) fn is_pure(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Closure(_) => true,
            ExprKind::Place(place) => self.has_stable_indices(place, Usage::default()),
            ExprKind::Call(call) => {
                let is_pure = match call.callee {
                    Callee::Function(id, _) => {
                        let function = self.program.function(id);
                        function.stub.is_some()
                            && ["__add__", "__sub__", "__len__"].contains(&&*function.name)
                    }
                    Callee::Variant(..) | Callee::Tuple | Callee::Field(_) => true,
                    _ => false,
                };
                is_pure && call.operands.iter().all(|operand| self.is_pure(&operand.value))
            }
            _ => false,
        }
    }

    pub(super) fn has_stable_indices(&self, place: &Place, usage: Usage) -> bool {
        place.steps.iter().all(|step| self.is_stable_step(step, usage))
    }

    fn is_stable_step(&self, step: &Step, usage: Usage) -> bool {
        match step {
            Step::Field(_) => true,
            Step::Item(index) | Step::Entry(index) => self.is_stable(index, usage),
        }
    }

    /// Evaluates `value` before the expression in progress, and names it.
    pub(super) fn hoist(&mut self, role: &str, value: TokenStream) -> TokenStream {
        let name = self.names.fresh(role);
        self.prelude.push(quote!(let #name = #value;));
        name.into_token_stream()
    }

    /// A place as a value.
    pub(super) fn read(&mut self, place: &Place, ty: &Ty) -> TokenStream {
        match self.variable(place.local) {
            (name, Held::As(Storage::Text)) => quote!(#name.to_owned()),
            (name, Held::InCell) if !self.program.is_clone(ty) => quote!(#name.take_value()),
            _ if place.is_cloned => {
                let place = receiver(self.place(place, Usage::default()));
                quote!(#place.clone())
            }
            _ => self.place(place, Usage::default()),
        }
    }
}
