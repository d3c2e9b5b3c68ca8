//! The active validation policy, and scopes that override it.
//!
//! A scope belongs to the future that it wraps: a sibling `join` branch or another task never sees
//! it. A spawned task keeps the policy that was active where it was spawned.
//!
//! ```
//! use chaski::validation::{ErrorPolicy, current_policy, validation_policy};
//!
//! # chaski::block_on(async {
//! let inside = validation_policy(ErrorPolicy::FailFast, async { current_policy() }).await;
//! assert_eq!(inside, ErrorPolicy::FailFast);
//! assert_eq!(current_policy(), ErrorPolicy::CollectAll);
//! # });
//! ```

use crate::executor::policy;
pub use crate::executor::policy::WithPolicy;
#[doc(hidden)]
pub use crate::executor::policy::{PolicyGuard, enter};
pub use crate::primitives::ErrorPolicy;

/// The policy of the innermost scope, or `CollectAll` outside any.
#[inline]
#[must_use]
pub fn current_policy() -> ErrorPolicy {
    policy::current()
}

/// Runs `body` with `policy` active whenever it is polled.
///
/// # Cancel safety
///
/// As cancel safe as `body`. The policy is restored after every poll, so a dropped or panicking
/// scope leaves nothing behind.
pub fn validation_policy<F: IntoFuture>(policy: ErrorPolicy, body: F) -> WithPolicy<F::IntoFuture> {
    WithPolicy::new(policy, body.into_future())
}

/// Calls `body` with `policy` active, and restores the previous one even if it panics.
pub fn validation_policy_sync<T>(policy: ErrorPolicy, body: impl FnOnce() -> T) -> T {
    policy::scoped(policy, body)
}
