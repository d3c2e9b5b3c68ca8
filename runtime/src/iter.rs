//! Async iteration: sources, lazy adapters, and consumers that account for every value.
//!
//! A source implements [`AsyncIterator`], or [`AsyncFallibleIterator`] if advancing can fail. Loop
//! over it with [`advance`](AsyncIterator::advance), or hand it to a consumer:
//!
//! | Consumer | Does | Returns |
//! |---|---|---|
//! | `for_each` | one call for each value | [`Consumption`] |
//! | `for_each_batch` | one call for each batch | [`Consumption`] |
//! | `for_each_concurrent` | several calls in flight | [`ConcurrentRun`] |
//! | `collect` | keeps every value | [`Collected`] |
//!
//! A callback borrows its input and is an ordinary closure. The suffix `_owned` makes it take its
//! input, and `_async` makes it an async closure, which a concurrent callback always is.
//! [`Consumer`] has the options: error policies, a stop token, a deadline and an item limit.
//! A [`FallibleIterator`], and through [`sync`] any iterator, has the same consumers with no
//! runtime.
//!
//! ```
//! use chaski::iter::{self, AsyncIterator, Consumption, ConsumptionFailure};
//!
//! # chaski::block_on(async {
//! let outcome = iter::from_iter(["10", "20", "thirty", "40"])
//!     .map(str::parse::<u32>)
//!     .results()
//!     .for_each_batch(3, |rows| println!("{rows:?}"))
//!     .await;
//!
//! // The bad line stopped the run, and the two rows before it are not lost.
//! let Consumption::Stopped { failure, pending, .. } = outcome else { panic!("completed") };
//! assert!(matches!(failure, ConsumptionFailure::Item(_)));
//! assert_eq!(pending, [10, 20]);
//! # });
//! ```

pub use crate::primitives::ErrorPolicy;
pub use crate::primitives::iter::*;
