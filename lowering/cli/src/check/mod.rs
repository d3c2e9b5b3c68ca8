//! From syntax trees to a typed program that is certain to compile.
//!
//! ```text
//! declare     names, signatures and the traits of each type
//! infer       a typed tree for each body, asking `chaski-lowering` about RFC 142's constructs
//! recursion   which async functions need a box
//! ownership   whether each use of a variable moves, copies, lends or shares it
//! ```
//!
//! Every stage runs even after errors, on whatever is sound, so one run reports them all.

mod declare;
mod host;
mod infer;
mod library;
mod ownership;
pub(crate) mod program;
mod recursion;
pub(crate) mod tree;
pub(crate) mod ty;
mod unify;
mod waiver;

pub use program::Program;

use crate::diagnostic::Diagnostic;
use crate::modules::Modules;

/// Checks a program. The library's stubs are added to its sources.
pub fn check(modules: &mut Modules) -> Result<Program<'_>, Vec<Diagnostic>> {
    let library = library::parse(&mut modules.sources)?;
    let mut checker = waiver::settle(|waivers| {
        let mut checker = declare::Checker::new(&modules.sources, waivers);
        checker.declare(&library, &modules.modules);
        let bodies = infer::bodies(&mut checker);
        recursion::analyze(&mut checker.program, &bodies.calls, &mut checker.diagnostics);
        ownership::analyze(&mut checker.program, &bodies.sound, &mut checker.diagnostics);
        checker
    });
    checker.report_defaults_once();
    let declare::Checker { program, mut diagnostics, fallbacks, .. } = checker;
    if diagnostics.is_empty() {
        diagnostics = fallbacks;
    }
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span.file, diagnostic.span.start));
    diagnostics.dedup();
    if diagnostics.is_empty() { Ok(program) } else { Err(diagnostics) }
}
