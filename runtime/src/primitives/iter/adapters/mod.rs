//! The types that the adapter methods return.
//!
//! Every adapter is lazy: making one neither advances its source nor calls its closure. It
//! implements whichever protocol its source does, and passes the source's errors on untouched.

mod filter;
mod flat_map;
mod map;
mod take;

pub use filter::Filter;
pub use flat_map::FlatMap;
pub use map::{Inspect, Map, MapAsync, MapErr};
pub use take::Take;
