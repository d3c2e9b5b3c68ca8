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
//!
//! | Construct | Check | Emit |
//! |---|---|---|
//! | `async for` | [`check_async_for`], [`LoopPlan::check_body`] | [`Emitter::async_for`] |
//! | `map`, `take`, consumers | [`expected_parameters`], [`check_call`] | [`Emitter::call`] |
//! | `join` | [`check_join`] | [`Emitter::join`] |
//! | `async with` | [`check_async_with`] | [`Emitter::async_with`] |
//! | `with validation_policy` | [`check_policy_scope`] | [`Emitter::policy_scope`] |
//! | `?` | [`propagation`] | [`Emitter::try_`] |
//! | plain `for` | [`check_sync_for`] | |
//! | imports, the test fixture | [`check_activation`], [`check_virtual_clock`] | |
//!
//! For tools there are each plan's [`Metadata`] with its hover text, the [`spelling`] of headers,
//! and each code's [`Explanation`].
//!
//! # Example
//!
//! A host with two types, of which one is a source:
//!
//! ```
//! use chaski_lowering::*;
//! use quote::quote;
//!
//! struct Names;
//!
//! impl Host for Names {
//!     type Type = &'static str;
//!
//!     fn protocols(&self, ty: &Self::Type) -> Vec<Protocol<Self::Type>> {
//!         match *ty {
//!             "Laps" => vec![Protocol::AsyncIterator { item: "int", advance: Dispatch::Trait }],
//!             _ => Vec::new(),
//!         }
//!     }
//!     fn display(&self, ty: &Self::Type) -> String {
//!         ty.to_string()
//!     }
//!     // ...
//! #   fn shape(&self, _: &Self::Type) -> Shape<Self::Type> { Shape::Other }
//! #   fn accepts(&self, expected: &Self::Type, found: &Self::Type) -> bool { expected == found }
//! #   fn is_clone(&self, _: &Self::Type) -> bool { true }
//! #   fn context_manager(&self, _: &Self::Type) -> Option<ContextManager<Self::Type>> { None }
//! #   fn construct(&self, _: Constructed<Self::Type>) -> Self::Type { "other" }
//! }
//!
//! let function = Function { is_async: true, returns: "int" };
//! let header = Span::from(0..22);
//! let node = AsyncFor { header, source: "Laps", marker: None, is_unawaited: false, else_clause: None };
//!
//! let plan = check_async_for(&Names, &function, &node).plan.unwrap();
//! let (source, body) = (Operand::Moved(quote!(laps)), quote!(total += lap;));
//! let rust = Emitter::new(quote!(chaski)).async_for(&plan, source, quote!(lap), body);
//! assert!(rust.to_string().contains("while let Some (lap)"));
//!
//! let refused = check_async_for(&Names, &function, &AsyncFor { source: "int", ..node });
//! assert_eq!(refused.diagnostics[0].message, "`int` is not an async source");
//! ```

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
