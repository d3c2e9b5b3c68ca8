//! `assert`, `fail` and `unwrap`.

use std::fmt::Debug;

/// `std.testing.fail`.
#[cold]
#[track_caller]
pub fn fail(message: &str) -> ! {
    panic!("{message}")
}

/// A failed `assert`. The message may be empty.
#[cold]
#[track_caller]
pub fn assertion_failed(message: &str) -> ! {
    let separator = if message.is_empty() { "" } else { ": " };
    panic!("AssertionError{separator}{message}")
}

/// The two sides of an `assert left == right` that does not hold.
#[derive(Debug)]
pub struct Sides(String);

/// Compares the sides of an `assert`, so that its message is evaluated only if they differ.
#[inline]
pub fn unequal<T: PartialEq + Debug + ?Sized>(left: &T, right: &T) -> Option<Sides> {
    (left != right).then(|| Sides(format!("   left: {left:?}\n  right: {right:?}")))
}

impl Sides {
    /// Fails the assertion. The message may be empty.
    #[cold]
    #[track_caller]
    pub fn fail(self, message: &str) -> ! {
        let message = if message.is_empty() { "left != right" } else { message };
        assertion_failed(&format!("{message}\n{}", self.0))
    }
}

/// `Option.unwrap`.
#[inline]
#[track_caller]
pub fn some<T>(option: Option<T>) -> T {
    option.expect("called `unwrap()` on `None`")
}

/// `Result.unwrap`.
#[inline]
#[track_caller]
pub fn ok<T, E: Debug>(result: Result<T, E>) -> T {
    result.expect("called `unwrap()` on an `Err`")
}
