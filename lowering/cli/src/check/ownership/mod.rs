//! Whether each use of a variable moves, copies, lends or shares it.
//!
//! Incan has no references, so every value that can be stored owns what it needs, and a loan never
//! outlasts the statement, loop or arm that made it. Three passes arrange that:
//!
//! 1. `demand` finds what is changed or given away, and so how each parameter is passed.
//! 2. `liveness` finds, for each use of a variable, whether another can follow.
//! 3. `transfer` decides. A last use moves. Another copies what is `Clone` and lends what is not.
//!    Where two uses overlap and one changes the value, the other gets a copy, or the variable
//!    goes into a shared cell; if neither is possible, the program is refused.

mod closure;
mod demand;
mod liveness;
mod loans;
mod operand;
mod transfer;

use std::collections::HashSet;

use super::Program;
use super::program::FunctionId;
use crate::diagnostic::Diagnostic;

pub(super) fn analyze(
    program: &mut Program,
    sound: &[FunctionId],
    diagnostics: &mut Vec<Diagnostic>,
) {
    demand::infer(program);
    let (mut refusals, mut explained) = (Vec::new(), HashSet::new());
    for id in sound {
        let Some(mut body) = program.functions[id.0].body.take() else { continue };
        liveness::mark(program, &mut body);
        let mut outcome = transfer::decide(program, &mut body);
        program.functions[id.0].body = Some(body);
        program.metadata.append(&mut outcome.metadata);
        refusals.append(&mut outcome.refusals);
        explained.extend(outcome.explained);
    }
    refusals.retain(|(local, _)| local.is_none_or(|local| !explained.contains(&local)));
    diagnostics.extend(refusals.into_iter().map(|(_, diagnostic)| diagnostic));
}
