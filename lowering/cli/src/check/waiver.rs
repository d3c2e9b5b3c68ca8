//! Type parameters that are given values which cannot be copied or shown.
//!
//! A plain `T` is assumed to allow both. Whether a body relies on that is known only once its
//! ownership has been decided, which itself depends on the assumption. So where a use does not meet
//! it, the program is checked again without it, and it is restored if the declaration then breaks.

use std::collections::{HashMap, HashSet};

use super::declare::{Checker, Origin};
use super::program::{LocalId, Storage};
use super::ty::{GenericId, Traits};
use crate::source::Span;

/// For some type parameters, what is no longer assumed of them.
pub(super) type Waivers = HashMap<GenericId, Traits>;

/// Each pass follows a value through one more generic declaration.
const MAX_PASSES: usize = 32;

/// The result of `check` under the waivers that the program needs and can bear.
pub(super) fn settle<'a, 's>(check: impl Fn(Waivers) -> Checker<'a, 's>) -> Checker<'a, 's> {
    let strict = check(Waivers::new());
    if strict.unmet.is_empty() {
        return strict;
    }
    let known = HashSet::from_iter(strict.diagnostics.iter().map(|found| found.span));
    let (mut waivers, mut refused) = (strict.unmet.clone(), HashSet::new());
    for _ in 0..MAX_PASSES {
        let mut lenient = check(waivers.clone());
        lenient.unmet.retain(|id, _| !refused.contains(id));
        for (&id, &traits) in &lenient.unmet {
            waivers.entry(id).and_modify(|waived| *waived = *waived | traits).or_insert(traits);
        }
        if lenient.unmet.is_empty() {
            let broken = broken(&strict, &lenient, &known);
            if waivers.extract_if(|id, _| broken.contains(id)).count() == 0 {
                return lenient;
            }
            refused.extend(broken);
        }
    }
    strict
}

/// The type parameters of each declaration that has a new error, or that would now differ in
/// whether it changes its caller's value.
fn broken(strict: &Checker, lenient: &Checker, known: &HashSet<Span>) -> HashSet<GenericId> {
    let mut errors = Vec::from_iter(lenient.diagnostics.iter().map(|found| found.span));
    errors.retain(|span| !known.contains(span));
    errors.sort_unstable();
    let has_error = |extent: Span| {
        let next =
            errors.partition_point(|span| (span.file, span.start) < (extent.file, extent.start));
        errors.get(next).is_some_and(|span| span.file == extent.file && span.start < extent.end)
    };
    let behaves_differently = |&param: &LocalId| {
        let (before, after) = (strict.program.local(param), lenient.program.local(param));
        strict.program.is_clone(&before.ty)
            && (before.storage == Storage::RefMut) != (after.storage == Storage::RefMut)
    };

    let mut broken = HashSet::new();
    for (function, declared) in lenient.program.functions.iter().zip(&lenient.function_syntax) {
        let Origin::Function(decl) = declared.syntax else { continue };
        let extent = decl.body.as_ref().map_or(decl.header, |body| decl.header.to(body.span));
        if has_error(extent) || function.params.iter().any(behaves_differently) {
            broken.extend(&function.generics);
        }
    }
    for (def, declared) in lenient.program.types.iter().zip(&lenient.type_syntax) {
        let decl = declared.syntax;
        let in_variants = decl.variants.iter().flat_map(|variant| &variant.fields);
        let fields = decl.fields.iter().map(|f| f.ty.span).chain(in_variants.map(|f| f.ty.span));
        if fields.chain([decl.header]).any(has_error) {
            broken.extend(&def.generics);
        }
    }
    broken
}
