//! A toy syntax tree, and the two passes over it.

use std::collections::HashMap;

use chaski_lowering::{
    AsyncFor, AsyncWith, Carried, Diagnostic, Emitter, Function, LoopPlan, Operand, ScopeBody,
    ScopePlan, Span, check_async_for, check_async_with,
};
use proc_macro2::TokenStream;
use quote::quote;

use super::types::{Toy, Type};

/// An expression, already typed and lowered.
pub struct Expression {
    pub ty: Type,
    pub rust: TokenStream,
}

pub enum Statement {
    /// `async for item in source:`, or `source?:` if it is `marked`.
    AsyncFor { line: usize, source: Expression, marked: bool, body: Vec<Statement> },
    /// `async with manager:`
    AsyncWith { line: usize, manager: Expression, body: Vec<Statement> },
    /// `println(item)`
    PrintItem,
    /// `if item > limit: break`
    BreakAbove(i64),
}

/// What the first pass leaves for the second. This host's spans are line numbers.
#[derive(Default)]
pub struct Compiler {
    pub diagnostics: Vec<Diagnostic>,
    pub loops: HashMap<usize, LoopPlan<Type>>,
    scopes: HashMap<usize, ScopePlan<Type>>,
}

impl Compiler {
    /// Checks `block`, and returns the types of the errors that can leave it.
    pub fn check(&mut self, function: &Function<Type>, block: &[Statement]) -> Vec<Type> {
        let mut failures = Vec::new();
        for statement in block {
            match statement {
                Statement::AsyncFor { line, source, marked, body } => {
                    let header = Span::from(*line..line + 1);
                    let node = AsyncFor {
                        header,
                        source: source.ty.clone(),
                        marker: marked.then_some(header),
                        is_unawaited: false,
                        else_clause: None,
                    };
                    let checked = check_async_for(&Toy, function, &node);
                    self.diagnostics.extend(checked.diagnostics);
                    if let Some(plan) = checked.plan {
                        failures.extend(plan.marker.iter().map(|marker| marker.error.clone()));
                        self.loops.insert(*line, plan);
                    }
                    failures.extend(self.check(function, body));
                }
                Statement::AsyncWith { line, manager, body } => {
                    let inside = self.check(function, body);
                    failures.extend(inside.iter().cloned());
                    let node = AsyncWith {
                        header: Span::from(*line..line + 1),
                        manager: manager.ty.clone(),
                        body: ScopeBody { failures: inside, falls_through: true },
                    };
                    let checked = check_async_with(&Toy, function, &node);
                    self.diagnostics.extend(checked.diagnostics);
                    if let Some(plan) = checked.plan {
                        failures.extend(plan.exit_error().cloned());
                        self.scopes.insert(*line, plan);
                    }
                }
                Statement::PrintItem | Statement::BreakAbove(_) => {}
            }
        }
        failures
    }

    /// Lowers a block that was checked without diagnostics.
    pub fn emit(&self, emitter: &Emitter, block: &[Statement]) -> TokenStream {
        let lower = |statement: &Statement| match statement {
            Statement::AsyncFor { line, source, body, .. } => {
                let body = self.emit(&emitter.in_loop(), body);
                let source = Operand::Moved(source.rust.clone());
                emitter.async_for(&self.loops[line], source, quote!(item), body)
            }
            Statement::AsyncWith { line, manager, body } => {
                let manager = Operand::Moved(manager.rust.clone());
                let scope =
                    emitter.async_with(&self.scopes[line], manager, None, Carried::default());
                let body = self.emit(scope.emitter(), body);
                scope.close(body)
            }
            Statement::PrintItem => quote!(println!("{item}");),
            Statement::BreakAbove(limit) => {
                let leave = emitter.break_(None);
                quote!(if item > #limit { #leave; })
            }
        };
        block.iter().map(lower).collect()
    }
}
