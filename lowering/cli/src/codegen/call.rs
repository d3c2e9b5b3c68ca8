//! Calls, and everything else that has operands.

use chaski_lowering as lowering;
use proc_macro2::TokenStream;
use quote::quote;

use super::pattern::labelled;
use super::place::{Held, Usage, operand, receiver, referent};
use super::{Generator, names};
use crate::check::program::{Field, FunctionId, Storage};
use crate::check::tree::{Call, Callee, ExprKind, Operand, Reach, Supply};
use crate::check::ty::{Head, Traits, Ty, TypeId};

/// An operand in Rust: a value, a place to be borrowed, or a `&str`, as its form says.
pub(super) struct Argument {
    pub tokens: TokenStream,
    pub form: Storage,
    /// Whether `tokens` may start by dereferencing a guard, which is not a reference.
    is_guarded: bool,
    slot: usize,
}

impl Argument {
    /// The reference that it is the target of.
    pub fn reference(&self) -> Option<TokenStream> {
        referent(&self.tokens).filter(|_| !self.is_guarded)
    }

    /// As something generic receives it, which would otherwise move a `&mut`.
    pub fn reborrowed(&self) -> TokenStream {
        let place = &self.tokens;
        if self.form == Storage::RefMut { quote!(&mut #place) } else { self.passed() }
    }

    /// As a Rust function receives it.
    pub fn passed(&self) -> TokenStream {
        let tokens = operand(self.tokens.clone());
        match (self.form, self.reference()) {
            (Storage::Owned | Storage::Text, _) => self.tokens.clone(),
            (_, Some(reference)) => reference,
            (Storage::Ref, _) => quote!(&#tokens),
            (Storage::RefMut, _) => quote!(&mut #tokens),
        }
    }
}

/// When a call's operands are evaluated.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Staging {
    InPlace,
    /// The values first, into variables.
    Before,
    /// All first, into variables that an async block takes over.
    Deferred,
}

fn is_literal(operand: &Operand) -> bool {
    matches!(operand.value.kind, ExprKind::Literal(_))
        && operand.form != Storage::Ref
        && operand.form != Storage::RefMut
}

impl Generator<'_> {
    pub(super) fn call(&mut self, call: &Call, ty: &Ty, is_typed: bool) -> TokenStream {
        let staging = self.staging(call, ty);
        self.call_depth += 1;
        let argument = |operand| {
            let is_typed =
                staging == Staging::InPlace && self.types_operand(&call.callee, operand, is_typed);
            self.argument(operand, staging, is_typed)
        };
        let mut arguments = Vec::from_iter(call.operands.iter().map(argument));
        self.call_depth -= 1;
        if !matches!(call.callee, Callee::Record(_)) {
            arguments.sort_by_key(|argument| argument.slot);
        }
        let mut tokens = self.apply(call, arguments, ty, is_typed);
        if staging == Staging::Deferred {
            let future = operand(tokens);
            tokens = quote!(async move { #future.await });
            if let (Reach::Spawned, Callee::Function(id, _)) = (call.reach, &call.callee) {
                let name = &self.program.function(*id).name;
                tokens = quote!(lang::named(#name, #tokens));
            }
        }
        if call.is_boxed { quote!(lang::Operation::new(#tokens)) } else { tokens }
    }

    fn staging(&mut self, call: &Call, ty: &Ty) -> Staging {
        // The callee borrows these from a variable or a cell that the call itself provides.
        let is_held = |operand: &Operand| {
            operand.supply != Supply::Loan && operand.form != Storage::Owned && !is_literal(operand)
        };
        if call.is_lazy
            && call.reach != Reach::Direct
            && ty.head == Head::Operation
            && call.operands.iter().any(is_held)
        {
            return Staging::Deferred;
        }
        let is_reordered = !matches!(call.callee, Callee::Record(_))
            && !call.operands.is_sorted_by_key(|operand| operand.slot);
        let mut is_staged = call.is_staged
            || is_reordered && call.operands.iter().any(|operand| !is_literal(operand));
        for operand in &call.operands {
            match operand.value.place() {
                Some(place) if operand.supply == Supply::Loan => {
                    let usage = Usage { changes: operand.form == Storage::RefMut, lasts: false };
                    is_staged |= self.variable(place.local).1 == Held::InCell
                        || !self.has_stable_indices(place, usage);
                }
                Some(place) if !place.is_cloned => is_staged |= is_held(operand),
                // A guard that is borrowed for the call is let go with it, not with the statement.
                _ if is_held(operand)
                    && !self.program.traits(&operand.value.ty).has(Traits::INERT) =>
                {
                    self.prelude.push(TokenStream::new());
                }
                _ => {}
            }
        }
        if is_staged { Staging::Before } else { Staging::InPlace }
    }

    /// Whether the callee determines the Rust type of `operand`.
    fn types_operand(&self, callee: &Callee, operand: &Operand, is_typed: bool) -> bool {
        match callee {
            Callee::Function(id, _) => self.types_parameter(*id, operand.slot),
            Callee::Tuple | Callee::List | Callee::Variant(TypeId::OPTION, _) => is_typed,
            Callee::Record(_) | Callee::Variant(..) => true,
            Callee::Value | Callee::Source(_) => operand.slot > 0,
            Callee::Field(_) | Callee::Format { .. } | Callee::Join(_) => false,
        }
    }

    fn argument(&mut self, given: &Operand, staging: Staging, is_typed: bool) -> Argument {
        let (form, changes) = (given.form, given.form == Storage::RefMut);
        let mut is_guarded = false;
        let tokens = match (given.value.place(), given.supply) {
            (Some(place), Supply::Share) => {
                let (cell, _) = self.variable(place.local);
                if form == Storage::Owned {
                    let handle = quote!(#cell.share());
                    if staging == Staging::Deferred { self.hoist("source", handle) } else { handle }
                } else {
                    let handle = self.names.fresh("shared");
                    self.prelude.push(quote!(let #handle = #cell.share();));
                    let outer = self.held.clone();
                    self.held.insert(place.local, (handle, Held::InCell));
                    let tokens = self.place(place, Usage { changes, lasts: true });
                    (self.held, is_guarded) = (outer, true);
                    tokens
                }
            }
            (Some(place), Supply::Loan) => {
                is_guarded = self.variable(place.local).1 == Held::InCell;
                let lent = if form == Storage::Text {
                    self.text(&given.value, true)
                } else {
                    self.place(place, Usage { changes, lasts: false })
                };
                match form {
                    _ if staging < Staging::Deferred => lent,
                    Storage::Text => self.hoist("text", lent),
                    _ => {
                        let reference = self.hoist(
                            "lent",
                            if changes { quote!(&mut #lent) } else { quote!(&#lent) },
                        );
                        quote!(*#reference)
                    }
                }
            }
            _ if staging > Staging::InPlace && !is_literal(given) => {
                let (name, value) = (self.names.fresh("arg"), self.value(&given.value, false));
                let keyword = changes.then(|| quote!(mut));
                self.prelude.push(quote!(let #keyword #name = #value;));
                if form == Storage::Text { quote!(#name.as_str()) } else { quote!(#name) }
            }
            _ if form == Storage::Text => self.text(&given.value, false),
            _ => self.value(&given.value, is_typed),
        };
        Argument { tokens, form, is_guarded, slot: given.slot }
    }

    fn apply(
        &mut self,
        call: &Call,
        arguments: Vec<Argument>,
        ty: &Ty,
        is_typed: bool,
    ) -> TokenStream {
        let passed = arguments.iter().map(Argument::passed);
        let turbofish = self.turbofish(&ty.args).filter(|_| !is_typed);
        match &call.callee {
            Callee::Function(id, args) if self.program.function(*id).stub.is_some() => {
                self.library_call(*id, args, &arguments)
            }
            Callee::Function(id, args) => self.own_call(*id, args, &arguments),
            Callee::Value => {
                let (function, passed) = (&arguments[0].tokens, passed.skip(1));
                quote!((#function)(#(#passed),*))
            }
            Callee::Record(id) => {
                let (path, fields) = (self.path(*id), &self.program.def(*id).fields);
                let fields = arguments.iter().map(|given| {
                    labelled(
                        names::member(&fields[given.slot].name),
                        stored(&fields[given.slot], given),
                    )
                });
                quote!(#path #turbofish { #(#fields),* })
            }
            Callee::Variant(id, index) => {
                let fields = self.program.def(*id).variants[*index].fields.iter().zip(&arguments);
                let turbofish = turbofish.filter(|_| *id != TypeId::OPTION || arguments.is_empty());
                self.variant(
                    *id,
                    *index,
                    turbofish,
                    fields.map(|(field, given)| stored(field, given)).collect(),
                )
            }
            Callee::Field(member) => {
                let (base, name) = (receiver(arguments[0].tokens.clone()), self.member(*member));
                let is_count = member
                    .owner
                    .is_some_and(|owner| self.program.def(owner).fields[member.index].is_count);
                if is_count { quote!(lang::int(#base.#name)) } else { quote!(#base.#name) }
            }
            Callee::Tuple => quote!((#(#passed,)*)),
            Callee::List if arguments.is_empty() => quote!(Vec #turbofish::new()),
            Callee::List => quote!(vec![#(#passed),*]),
            Callee::Format { parts, end, prints } => {
                self.format(parts, end, *prints, &call.operands, &arguments)
            }
            Callee::Source(source) => {
                let items = match arguments[0].tokens.clone() {
                    value if arguments[0].form == Storage::Owned => lowering::Operand::Moved(value),
                    place => lowering::Operand::Borrowed(place),
                };
                self.emitter.call(&source.1, items, &Vec::from_iter(passed.skip(1)))
            }
            Callee::Join(plan) => {
                let mut branches = Vec::from_iter(arguments.iter().map(Argument::reborrowed));
                let policy = plan.policy.and_then(|_| branches.pop());
                self.emitter.join(plan, &branches, policy)
            }
        }
    }

    fn own_call(&self, id: FunctionId, args: &[Ty], arguments: &[Argument]) -> TokenStream {
        let (function, passed) =
            (self.program.function(id), arguments.iter().map(Argument::passed));
        let Some(owner) = function.owner else {
            let (name, turbofish) = (self.names.function(id), self.turbofish(args));
            return quote!(#name #turbofish(#(#passed),*));
        };
        let def = self.program.def(owner);
        let (inherited, own) = args.split_at(def.generics.len());
        let (name, turbofish) = (names::method(&function.name), self.turbofish(own));
        if let Some((this, inherited)) = inherited.split_last().filter(|_| def.is_own_trait()) {
            let (this, bound) = (self.ty(this), self.ty(&Ty::named(owner, inherited)));
            return quote!(<#this as #bound>::#name(#(#passed),*));
        }
        // After a dot, a trait's method of the same name could win.
        let is_contested = !def.adopts.is_empty()
            || ["into", "try_into", "min", "max", "clamp"].contains(&&*function.name);
        if function.has_receiver && !is_contested && !arguments[0].is_guarded {
            let (this, passed) = (receiver(arguments[0].tokens.clone()), passed.skip(1));
            return quote!(#this.#name #turbofish(#(#passed),*));
        }
        let (path, inherited) = (self.path(owner), self.turbofish(inherited));
        quote!(#path #inherited::#name #turbofish(#(#passed),*))
    }
}

fn stored(field: &Field, given: &Argument) -> TokenStream {
    let value = given.passed();
    if field.is_count { quote!(lang::count(#value)) } else { value }
}
