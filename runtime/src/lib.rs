//! A small, fast, single-threaded async runtime with a virtual clock.
//!
//! Tasks stay on the thread that spawned them, so they need not be `Send`. Handles (join handles,
//! channel ends, locks, tokens) are `Send + Sync`, so other threads can take part.
//!
//! ```
//! use std::time::Duration;
//! use chaski::{channel::channel, task::spawn, time::sleep};
//!
//! let total = chaski::block_on(async {
//!     let (sender, receiver) = channel(8);
//!     spawn(async move {
//!         for reading in 1..=3 {
//!             sleep(Duration::from_millis(1)).await;
//!             sender.send(reading).await.unwrap();
//!         }
//!     });
//!     let mut total = 0;
//!     while let Some(reading) = receiver.recv().await {
//!         total += reading;
//!     }
//!     total
//! });
//! assert_eq!(total, 6);
//! ```

// The machinery.
mod blocking;
mod clock;
mod executor;
mod reactor;
mod sys;
mod wait;

// The foundations.
pub mod primitives;

// Compositions, and the modules that applications import from.
pub mod cancel;
pub mod channel;
#[cfg(feature = "fs")]
pub mod fs;
#[cfg(any(feature = "net", feature = "fs"))]
pub mod io;
pub mod iter;
pub mod join;
#[cfg(feature = "net")]
pub mod net;
pub mod prelude;
pub mod race;
pub mod scope;
#[cfg(feature = "net")]
pub mod signal;
pub mod structured;
pub mod sync;
pub mod task;
pub mod time;
pub mod validation;

// Layers for particular users.
#[cfg(feature = "incan")]
pub mod incan;
#[cfg(feature = "testing")]
pub mod testing;

#[cfg(feature = "macros")]
pub use chaski_macros::{main, test};
pub use executor::{Runtime, Spawner, block_on};

/// Lets a benchmark assert that it measures a production build.
#[doc(hidden)]
pub const TESTING: bool = cfg!(feature = "testing");

/// Where this crate was compiled from. The `chaski` command bundles these sources.
#[doc(hidden)]
pub const SOURCE_DIR: &str = env!("CARGO_MANIFEST_DIR");
