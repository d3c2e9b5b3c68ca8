//! Where async syntax and the test fixture may be used at all.

use crate::{Code, Diagnostic, Span};

/// Whether importing the dotted path `module` switches async syntax on.
///
/// ```
/// use chaski_lowering::activates_async;
///
/// assert!(activates_async("std.async.time"));
/// assert!(!activates_async("std.primitives.text"));
/// ```
pub fn activates_async(module: &str) -> bool {
    ["std.async", "std.primitives.async"]
        .into_iter()
        .filter_map(|root| module.strip_prefix(root))
        .any(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Checks that a file which uses async syntax imports something that activates it.
///
/// Call it once a file, so that one missing import is one error.
pub fn check_activation(
    imports: impl IntoIterator<Item = impl AsRef<str>>,
    first_async_syntax: Span,
) -> Option<Diagnostic> {
    let is_active = imports.into_iter().any(|module| activates_async(module.as_ref()));
    (!is_active).then(|| {
        Diagnostic::new(
            Code::MissingAsyncActivation,
            first_async_syntax,
            "async syntax is not switched on in this file",
            "add `import std.async` at the top, or import anything from a module under it",
        )
    })
}

/// Checks one use of the `virtual_clock` fixture. Importing it is not a use.
pub fn check_virtual_clock(in_test_code: bool, fixture: Span) -> Option<Diagnostic> {
    (!in_test_code).then(|| {
        Diagnostic::new(
            Code::VirtualClockOutsideTest,
            fixture,
            "the `virtual_clock` fixture exists only in test code",
            "move this into an `async def test_...(virtual_clock: VirtualClock)`, or wait in real \
             time with `sleep`",
        )
    })
}
