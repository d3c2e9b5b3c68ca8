//! Structured concurrency, where cancelling something includes waiting for it to stop.
//!
//! [`join`](crate::join), [`race`](crate::race) and [`time::timeout`](crate::time::timeout) drop
//! what they cancel and return at once. The helpers here return only at *quiescence*: every
//! cancelled child's [deferred cleanup](with_cleanup) has run, and every [`blocking`] job that it
//! started has returned.
//!
//! A plain drop does not lose cleanup either. It passes to the nearest helper, region or scope of
//! this module, and in the end to the task, which is not complete until it has run. Dropping the
//! runtime drops what is left, and so does dropping a future outside any runtime.
//!
//! ```
//! use std::{cell::Cell, future::pending, rc::Rc, time::Duration};
//! use chaski::structured::{timeout, with_cleanup};
//!
//! chaski::block_on(async {
//!     let signed_out = Rc::new(Cell::new(false));
//!     let flag = Rc::clone(&signed_out);
//!     let visit = with_cleanup(async |cleanup| {
//!         cleanup.defer_async(async move {
//!             chaski::task::yield_now().await;
//!             flag.set(true);
//!         });
//!         pending::<()>().await
//!     });
//!     assert!(timeout(Duration::from_millis(1), visit).await.is_err());
//!     assert!(signed_out.get());
//! });
//! ```

mod blocking;
mod cleanup;
mod helpers;
mod scope;
mod started;

pub use std::future::ready;

pub use blocking::blocking;
pub use cleanup::{Cleanup, with_cleanup};
pub use helpers::{AllOrFirstError, all, race, timeout};
pub use scope::{Failures, Join, Local, Parallel, Scope};
