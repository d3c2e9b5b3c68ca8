//! Operations that return nothing, and may or may not be able to fail.

/// What a consumer's callback or a context manager's exit may return: `()` or `Result<(), E>`.
#[diagnostic::on_unimplemented(
    message = "expected `()` or `Result<(), E>`, found `{Self}`",
    note = "an async closure needs the method whose name ends in `_async`"
)]
pub trait UnitResult {
    /// The error, or `()` if there can be none.
    type Error;

    /// Gives both forms one shape.
    ///
    /// # Errors
    ///
    /// The error that `self` holds.
    fn into_result(self) -> Result<(), Self::Error>;
}

impl UnitResult for () {
    type Error = ();

    #[inline]
    fn into_result(self) -> Result<(), ()> {
        Ok(())
    }
}

impl<E> UnitResult for Result<(), E> {
    type Error = E;

    #[inline]
    fn into_result(self) -> Self {
        self
    }
}
