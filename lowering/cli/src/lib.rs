//! The reference Incan front end, and the `chaski` command built on it.
//!
//! ```text
//! files -> modules -> syntax -> check -> codegen -> toolchain -> a binary
//! ```
//!
//! This crate knows Incan text, ordinary typing and cargo. It does not know RFC 142's rules: it
//! asks `chaski-lowering`.

pub mod diagnostic;
pub mod modules;
pub mod source;
pub mod syntax;
