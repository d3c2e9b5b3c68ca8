//! Calls into the library, as its stubs spell them, and `format!`.

use std::fmt::Write;

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;

use super::call::Argument;
use super::place::{operand, receiver};
use super::{Generator, names};
use crate::check::program::{FunctionId, Storage};
use crate::check::tree::Operand;
use crate::check::ty::{Head, Traits, Ty};
use crate::syntax::ast::FormatSpec;

impl Generator<'_> {
    /// Whether the Rust that a call of `id` becomes determines the type of one argument.
    pub(super) fn types_parameter(&self, id: FunctionId, slot: usize) -> bool {
        let function = self.program.function(id);
        let param = self.program.local(function.params[slot]);
        let is_receiver = function.has_receiver && slot == 0;
        let Some(stub) = &function.stub else { return !is_receiver };
        let inherited = function.owner.map_or(&[][..], |owner| &self.program.def(owner).generics);
        let is_open = |head| matches!(head, Head::Generic(id) if !inherited.contains(&id));
        let precedes_dot = |template: &String| {
            template.split('$').any(|rest| {
                rest.strip_prefix(&param.name).is_some_and(|rest| rest.starts_with('.'))
            })
        };
        !is_receiver
            && !param.ty.mentions(&is_open)
            && !stub.template.as_ref().is_some_and(precedes_dot)
    }

    pub(super) fn library_call(
        &mut self,
        id: FunctionId,
        args: &[Ty],
        arguments: &[Argument],
    ) -> TokenStream {
        let function = self.program.function(id);
        let Some(text) = function.stub.as_ref().and_then(|stub| stub.template.as_ref()) else {
            let (name, passed) =
                (names::member(&function.name), arguments.iter().map(Argument::reborrowed));
            if !function.has_receiver {
                let owner = self.owner(id, args);
                return quote!(#owner::#name(#(#passed),*));
            }
            let (this, passed) = (receiver(arguments[0].tokens.clone()), passed.skip(1));
            return quote!(#this.#name(#(#passed),*));
        };
        let template = self
            .templates
            .entry(id)
            .or_insert_with(|| text.parse().expect("a stub's template is Rust"))
            .clone();
        self.expand(template, id, args, arguments)
    }

    fn owner(&self, id: FunctionId, args: &[Ty]) -> Option<TokenStream> {
        let owner = self.program.function(id).owner?;
        let (path, turbofish) =
            (self.path(owner), self.turbofish(&args[..self.program.def(owner).generics.len()]));
        Some(quote!(#path #turbofish))
    }

    fn expand(
        &self,
        template: TokenStream,
        id: FunctionId,
        args: &[Ty],
        arguments: &[Argument],
    ) -> TokenStream {
        let function = self.program.function(id);
        let (mut tokens, mut expanded) = (template.into_iter().peekable(), TokenStream::new());
        while let Some(token) = tokens.next() {
            let name = match token {
                TokenTree::Group(group) => {
                    expanded.extend([TokenTree::from(Group::new(
                        group.delimiter(),
                        self.expand(group.stream(), id, args, arguments),
                    ))]);
                    continue;
                }
                _ if is(Some(&token), '$') => {
                    tokens.next().map(|name| name.to_string()).unwrap_or_default()
                }
                _ => {
                    expanded.extend([token]);
                    continue;
                }
            };
            let slot =
                function.params.iter().position(|&param| self.program.local(param).name == name);
            let generic = function
                .generics
                .iter()
                .position(|generic| self.program.generics[generic.0].name == name);
            expanded.extend(match (slot, generic) {
                (Some(slot), _) => {
                    let argument = &arguments[slot];
                    let is_operation =
                        self.program.local(function.params[slot]).ty.head == Head::Operation;
                    Some(match argument.form {
                        _ if is_operation => argument.reborrowed(),
                        Storage::Ref | Storage::RefMut if is(tokens.peek(), '.') => {
                            receiver(argument.tokens.clone())
                        }
                        _ => operand(argument.tokens.clone()),
                    })
                }
                (_, Some(position)) => Some(self.ty(&args[position])),
                _ => self.owner(id, args),
            });
        }
        expanded
    }

    pub(super) fn format(
        &self,
        parts: &[(String, FormatSpec)],
        end: &str,
        prints: bool,
        operands: &[Operand],
        arguments: &[Argument],
    ) -> TokenStream {
        let escape = |text: &str| text.replace('{', "{{").replace('}', "}}");
        let (mut template, mut values) = (String::new(), Vec::new());
        for (((text, spec), given), argument) in parts.iter().zip(operands).zip(arguments) {
            let (ty, value) = (&given.value.ty, &argument.tokens);
            let is_debug = spec.kind == Some('?') || !self.program.traits(ty).has(Traits::DISPLAY);
            let (value, is_debug) = match () {
                () if *ty == Ty::NONE => (quote!({ let () = #value; "None" }), false),
                () if spec.kind.is_none() && matches!(ty.head, Head::Generic(_)) => {
                    let others = self.program.shown_as_text.iter().map(|ty| self.ty(ty));
                    (quote!(lang::plain(&(#value), &[#(lang::text_of::<#others>),*])), false)
                }
                // Width and precision are about the whole text, not each value inside it.
                () if is_debug && (FormatSpec { kind: None, ..*spec }) != FormatSpec::default() => {
                    (quote!(lang::shown(&(#value))), false)
                }
                () => (argument.reference().unwrap_or_else(|| value.clone()), is_debug),
            };
            template += &escape(text);
            template += &placeholder(spec, is_debug);
            values.push(value);
        }
        template += &escape(end);
        if prints {
            quote!(println!(#template #(, #values)*))
        } else {
            quote!(format!(#template #(, #values)*))
        }
    }
}

fn is(token: Option<&TokenTree>, wanted: char) -> bool {
    matches!(token, Some(TokenTree::Punct(found)) if found.as_char() == wanted)
}

fn placeholder(spec: &FormatSpec, is_debug: bool) -> String {
    let mut options = String::from_iter(spec.fill.into_iter().chain(spec.align));
    options.extend(spec.plus.then_some('+').into_iter().chain(spec.zero.then_some('0')));
    if let Some(width) = spec.width {
        _ = write!(options, "{width}");
    }
    if let Some(precision) = spec.precision.or((spec.kind == Some('f')).then_some(6)) {
        _ = write!(options, ".{precision}");
    }
    options.extend(is_debug.then_some('?').or(spec.kind.filter(|kind| "xXbo".contains(*kind))));
    if options.is_empty() { "{}".to_owned() } else { format!("{{:{options}}}") }
}
