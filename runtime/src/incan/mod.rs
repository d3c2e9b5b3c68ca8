//! The names that the Incan compiler's generated code links to.
//!
//! `incan_stdlib` can re-export [`runtime`], [`task`], [`time`], [`race`], [`channel`] and [`sync`]
//! as its `async` module, and [`compat`] as `__private::tokio`. They are the crate's own tasks,
//! timers, channels and locks in Incan's style: seconds are `f64`, counts are `i64`, methods take
//! `&self`, and guards and permits are owned. Nothing panics for being large.
//!
//! ```
//! use chaski::incan::{runtime::block_on, sync::Mutex, task::spawn, time::sleep};
//!
//! let total = block_on(async {
//!     let total = Mutex::new(1);
//!     let shared = total.clone();
//!     let task = spawn(async move {
//!         sleep(0.001).await;
//!         let guard = shared.lock().await;
//!         guard.set(guard.get() + 1);
//!     });
//!     task.await.unwrap();
//!     total.lock().await.get()
//! });
//! assert_eq!(total.unwrap(), 2);
//! ```

/// Declares the free functions through which Incan's compiled modules call methods.
macro_rules! free_functions {
    ($(
        $owner:ident::$method:ident as
        fn $name:ident$(<$generic:ident $(: $bound:ident)?>)?($($argument:ident: $type:ty),*) $(-> $output:ty)?;
    )*) => {$(
        #[doc = concat!("Calls [`", stringify!($owner), "::", stringify!($method), "`].")]
        #[inline]
        #[track_caller]
        pub fn $name$(<$generic $(: $bound)?>)?($($argument: $type),*) $(-> $output)? {
            $owner::$method($($argument),*)
        }
    )*};
}

/// Implements `Debug` whatever `T` is, since generated types derive it over these.
macro_rules! opaque_debug {
    ($($name:ident),*) => {$(
        impl<T> std::fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

/// Implements `Clone` whatever `T` is, for a newtype over a handle.
macro_rules! clone_handle {
    ($($name:ident),*) => {$(
        impl<T> Clone for $name<T> {
            #[inline]
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        }
    )*};
}

/// Gives an error the two methods of Incan's `Error` trait.
macro_rules! incan_errors {
    ($($error:ty),*) => {$(
        impl $error {
            /// The text that `Display` shows, under the name that Incan calls.
            #[inline]
            pub fn message(&self) -> String {
                self.to_string()
            }

            /// The cause's message, under the name that Incan calls. This error never has a cause.
            pub fn source(&self) -> Option<String> {
                None
            }
        }
    )*};
}

pub mod channel;
pub mod compat;
#[cfg(feature = "incan-lang")]
pub mod lang;
pub mod race;
pub mod runtime;
pub mod sync;
pub mod task;
#[cfg(all(feature = "incan-lang", feature = "testing"))]
pub mod test_runner;
pub mod time;

pub use crate::{cancel, iter, join, scope, validation};

/// An Incan count, raised to `least` and lowered to what a `usize` holds.
#[inline]
fn clamp_count(count: i64, least: i64) -> usize {
    usize::try_from(count.max(least)).unwrap_or(usize::MAX)
}

#[inline]
fn to_int(count: usize) -> i64 {
    i64::try_from(count).unwrap_or(i64::MAX)
}
