//! RFC 142's foundations. They depend on nothing above them, and the crate's other modules
//! re-export them with the same identity.

pub mod cancel;
pub mod channel;
pub mod iter;
pub mod sync;
pub mod time;
mod unit_result;

pub use crate::executor::policy::ErrorPolicy;
pub use unit_result::UnitResult;
