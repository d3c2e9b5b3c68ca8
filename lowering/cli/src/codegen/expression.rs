//! Expressions and statements.
//!
//! Every expression determines its own Rust type, unless its `is_typed` context does: then a
//! literal needs no suffix and a constructor no type arguments.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use super::place::{Held, Usage, operand, receiver};
use super::{Generator, layout};
use crate::check::program::Storage;
use crate::check::tree::{Block, Callee, Expr, ExprKind, Operand, Pattern, Supply};
use crate::check::ty::{Head, Ty, TypeId};
use crate::source::Span;
use crate::syntax::ast;

impl Generator<'_> {
    /// A block's contents, without braces.
    pub(super) fn statements(&mut self, block: &Block, is_typed: bool) -> TokenStream {
        let mut tokens = TokenStream::new();
        for (index, stmt) in block.stmts.iter().enumerate() {
            tokens.extend(self.marker(stmt.span));
            let is_value = block.has_value && index + 1 == block.stmts.len();
            tokens.extend(if is_value { self.value(stmt, is_typed) } else { self.statement(stmt) });
        }
        tokens
    }

    /// Nothing inside a call, where it might end up in a macro and on a line with other code.
    pub(super) fn marker(&mut self, span: Span) -> Option<TokenStream> {
        let line = self.program.sources.file(span.file).line(span.start);
        let is_new =
            self.call_depth == 0 && self.line.replace((span.file, line)) != Some((span.file, line));
        is_new.then(|| layout::marker(span.file, line))
    }

    fn statement(&mut self, stmt: &Expr) -> TokenStream {
        let is_unit = stmt.ty == Ty::NONE || stmt.ty == Ty::NEVER;
        match &stmt.kind {
            ExprKind::Let(pattern, value) => self.let_(pattern, value),
            ExprKind::Scope(scope) => self.scope(scope),
            ExprKind::Literal(_) => TokenStream::new(),
            ExprKind::If { .. }
            | ExprKind::Match { .. }
            | ExprKind::Loop { .. }
            | ExprKind::For(_)
                if is_unit =>
            {
                self.value(stmt, false)
            }
            kind => {
                let value = self.value(stmt, false);
                let is_bare = is_unit && !matches!(kind, ExprKind::Place(_));
                if is_bare { quote!(#value;) } else { quote!(let _ = #value;) }
            }
        }
    }

    fn let_(&mut self, pattern: &Pattern, value: &Expr) -> TokenStream {
        let is_vague = match &value.kind {
            ExprKind::Literal(literal) => {
                !matches!(literal, ast::Literal::Str(_) | ast::Literal::Bool(_))
            }
            ExprKind::Call(call) => {
                matches!(call.callee, Callee::List | Callee::Tuple | Callee::Variant(..))
                    && !value.ty.args.is_empty()
            }
            _ => false,
        };
        let ty = self.ty(&value.ty);
        let annotation = is_vague.then(|| quote!(: #ty));
        let value = self.value(value, is_vague);
        let (names, prologue) =
            (self.pattern(pattern, &mut Vec::new()), self.prologue(&pattern.bindings()));
        quote!(let #names #annotation = #value; #prologue)
    }

    pub(super) fn value(&mut self, expr: &Expr, is_typed: bool) -> TokenStream {
        self.with_prelude(|this| this.bare_value(expr, is_typed))
    }

    /// What `write` gives, in a block with whatever has to run before it.
    pub(super) fn with_prelude(
        &mut self,
        write: impl FnOnce(&mut Self) -> TokenStream,
    ) -> TokenStream {
        let outer = std::mem::take(&mut self.prelude);
        let tokens = write(self);
        let prelude = std::mem::replace(&mut self.prelude, outer);
        if prelude.is_empty() { tokens } else { quote!({ #(#prelude)* #tokens }) }
    }

    fn bare_value(&mut self, expr: &Expr, is_typed: bool) -> TokenStream {
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal, &expr.ty, is_typed),
            ExprKind::Place(place) => self.read(place, &expr.ty),
            ExprKind::Call(call) => self.call(call, &expr.ty, is_typed),
            ExprKind::Closure(closure) => self.closure(closure, &expr.ty),
            ExprKind::Await(operation) => self.await_(operation),
            ExprKind::Try(result, propagation) => {
                let result = operand(self.value(result, false));
                self.emitter.try_(result, *propagation)
            }
            ExprKind::Logic { is_and, left, right } => {
                let (left, right) =
                    (operand(self.value(left, true)), operand(self.value(right, true)));
                if *is_and { quote!(#left && #right) } else { quote!(#left || #right) }
            }
            ExprKind::Block(block) => {
                let statements = self.statements(block, is_typed);
                quote!({ #statements })
            }
            ExprKind::If { branches, otherwise } => {
                self.if_(branches, otherwise.as_ref(), is_typed)
            }
            ExprKind::Match { subject, arms } => self.match_(subject, arms, is_typed),
            ExprKind::Loop { condition, body } => self.loop_(condition.as_deref(), body),
            ExprKind::For(each) => self.for_(each),
            ExprKind::Assign { target, value } => self.assign(target, value),
            ExprKind::Return(value) => {
                let value = value.as_ref().map(|value| self.value(value, true));
                self.emitter.return_(value)
            }
            ExprKind::Break(value) => {
                let value = value.as_ref().map(|value| self.value(value, false));
                self.emitter.break_(value)
            }
            ExprKind::Continue => self.emitter.continue_(),
            ExprKind::Invalid | ExprKind::Let(..) | ExprKind::Scope(_) => {
                unreachable!("a checked program has no {:?} where a value belongs", expr.kind)
            }
        }
    }

    pub(super) fn literal(&self, literal: &ast::Literal, ty: &Ty, is_typed: bool) -> TokenStream {
        let signed = |is_negative: bool, digits: Literal| {
            if is_negative { quote!(-#digits) } else { digits.into_token_stream() }
        };
        match *literal {
            ast::Literal::None if ty.head != Head::Named(TypeId::OPTION) => quote!(()),
            ast::Literal::None => {
                let turbofish = self.turbofish(&ty.args).filter(|_| !is_typed);
                quote!(None #turbofish)
            }
            ast::Literal::Bool(value) => quote!(#value),
            ast::Literal::Int(i64::MIN) => quote!(i64::MIN),
            ast::Literal::Int(value) if is_typed && i32::try_from(value).is_ok() => {
                signed(value < 0, Literal::i64_unsuffixed(value.abs()))
            }
            ast::Literal::Int(value) => signed(value < 0, Literal::i64_suffixed(value.abs())),
            ast::Literal::Float(value) if is_typed => {
                signed(value.is_sign_negative(), Literal::f64_unsuffixed(value.abs()))
            }
            ast::Literal::Float(value) => {
                signed(value.is_sign_negative(), Literal::f64_suffixed(value.abs()))
            }
            ast::Literal::Str(ref text) => quote!(#text.to_owned()),
        }
    }

    fn await_(&mut self, operation: &Operand) -> TokenStream {
        // What the call borrows from its prelude has to last until it has been awaited.
        let future = operand(match operation.value.place() {
            Some(place) if operation.supply == Supply::Loan => {
                let place = self.place(place, Usage { changes: true, lasts: false });
                quote!(&mut #place)
            }
            _ => self.bare_value(&operation.value, false),
        });
        quote!(#future.await)
    }

    fn assign(&mut self, target: &Expr, value: &Expr) -> TokenStream {
        let Some(place) = target.place() else { unreachable!("only a place is assigned to") };
        let (usage, mut value) = (Usage { changes: true, lasts: false }, self.value(value, true));
        match self.variable(place.local) {
            (cell, Held::InCell) if place.steps.is_empty() => return quote!(#cell.set(#value)),
            _ if !self.has_stable_indices(place, usage) => value = self.hoist("value", value),
            _ => {}
        }
        let place = self.place(place, usage);
        quote!(#place = #value)
    }

    /// `expr`, which is a `str`, as a `&str`.
    pub(super) fn text(&mut self, expr: &Expr, is_lent: bool) -> TokenStream {
        let string = match &expr.kind {
            ExprKind::Literal(ast::Literal::Str(text)) => return quote!(#text),
            ExprKind::Place(place) if is_lent => match self.variable(place.local) {
                (name, Held::As(Storage::Text)) => return quote!(#name),
                _ => receiver(self.place(place, Usage::default())),
            },
            _ => operand(self.value(expr, false)),
        };
        quote!(#string.as_str())
    }
}
