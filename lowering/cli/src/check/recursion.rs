//! Cycles among functions: an async one needs a box, and some others can never be compiled.

use super::Program;
use super::program::FunctionId;
use super::ty::TypeId;
use crate::diagnostic::{Diagnostic, code};
use crate::source::Span;

/// One function's use of another.
#[derive(Debug)]
pub(super) struct CallEdge {
    pub caller: FunctionId,
    pub callee: FunctionId,
    pub span: Span,
    /// Whether a type argument is built from one of the caller's own.
    pub grows_types: bool,
}

pub(super) fn analyze(
    program: &mut Program,
    calls: &[CallEdge],
    diagnostics: &mut Vec<Diagnostic>,
) {
    let dispatches = dispatches(program);
    let calls = Vec::from_iter(calls.iter().chain(&dispatches));
    let edges = calls.iter().map(|call| (call.caller.0, call.callee.0));
    let component = components(program.functions.len(), edges);
    for call in calls.iter().filter(|call| component[call.caller.0] == component[call.callee.0]) {
        let callee = &mut program.functions[call.callee.0];
        callee.is_recursive = true;
        let problem = match () {
            () if callee.is_constant => "is defined in terms of itself",
            () if call.grows_types => "calls itself with ever larger types",
            () => continue,
        };
        let message = format!("`{}` {problem}", callee.name);
        diagnostics.push(Diagnostic::new(code::UNSUPPORTED_CONSTRUCT, call.span, message));
    }
}

/// A trait's method calls that of each adopter.
fn dispatches(program: &Program) -> Vec<CallEdge> {
    let mut edges = Vec::new();
    for (id, def) in program.types.iter().enumerate() {
        for (adopted, _) in program.own_traits(TypeId(id)) {
            edges.extend(program.def(adopted).methods.iter().filter_map(|(name, &caller)| {
                let callee = *def.methods.get(name)?;
                Some(CallEdge { caller, callee, span: def.span, grows_types: false })
            }));
        }
    }
    edges
}

/// For each node of a graph, a number that it shares only with the nodes on a cycle through it.
pub(super) fn components(nodes: usize, edges: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    let (mut forward, mut backward) = (vec![Vec::new(); nodes], vec![Vec::new(); nodes]);
    for (from, to) in edges {
        forward[from].push(to);
        backward[to].push(from);
    }
    // Kosaraju's algorithm, with explicit stacks because a chain of calls can be any length.
    let (mut finished, mut is_seen) = (Vec::with_capacity(nodes), vec![false; nodes]);
    for root in 0..nodes {
        let mut stack = Vec::from_iter((!is_seen[root]).then_some(root));
        while let Some(&node) = stack.last() {
            is_seen[node] = true;
            match forward[node].pop() {
                Some(next) => stack.extend((!is_seen[next]).then_some(next)),
                None => finished.extend(stack.pop()),
            }
        }
    }
    let mut component = vec![usize::MAX; nodes];
    for &root in finished.iter().rev() {
        let mut stack = vec![root];
        while let Some(node) = stack.pop() {
            if component[node] == usize::MAX {
                component[node] = root;
                stack.append(&mut backward[node]);
            }
        }
    }
    component
}
