//! Checks Incan's async constructs (RFC 142) and lowers them to Rust that calls the `chaski`
//! runtime.
//!
//! The crate knows RFC 142's static rules, their diagnostics and the Rust to emit. It knows no
//! parser, no files and no one compiler's types: a compiler describes those through [`Host`].
//!
//! There are two stages, because a compiler checks in one pass and emits in another.
//!
//! 1. **Check.** The host describes a construct and gets a [`Checked`]: a plan, diagnostics, or
//!    both. They are plain data that can be cloned, stored and serialized.
//! 2. **Emit.** An [`Emitter`] turns a plan and the host's tokens for the parts into a
//!    [`TokenStream`](proc_macro2::TokenStream). It never rewrites the host's tokens.

mod check;
mod diagnostic;
mod emit;
mod explain;
mod host;
mod metadata;
mod node;
mod plan;
pub mod spelling;

pub use check::*;
pub use diagnostic::*;
pub use emit::*;
pub use explain::*;
pub use host::*;
pub use metadata::*;
pub use node::*;
pub use plan::*;
