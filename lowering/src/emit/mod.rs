//! The second stage: Rust for a checked construct.

mod async_for;
mod call;
mod exits;
mod join;
mod scope;
mod syntax;

use std::rc::Rc;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use exits::Frame;
pub use scope::{Binding, Carried, OpenScope};

/// Writes the Rust for checked constructs, at one place in one function.
///
/// The body of a scope becomes an async block, which Rust's `return`, `break` and `continue` cannot
/// leave. An emitter knows which of those blocks surround its place, so the host asks it for every
/// exit and nothing has to be rewritten afterwards. Start each function or closure body with
/// [`new`](Self::new), and use [`in_loop`](Self::in_loop) for the body of every loop.
///
/// The output suits editions 2021 and 2024. It needs no imports, and expects `Some`, `Ok`, `Err`
/// and `Result` to be the prelude's.
#[derive(Clone, Debug)]
pub struct Emitter {
    runtime: TokenStream,
    /// The innermost scope whose body is an async block.
    frame: Option<Rc<Frame>>,
    /// Whether the innermost loop lies inside that block.
    in_own_loop: bool,
}

impl Emitter {
    /// An emitter for the top of a function's body. `runtime` is the path of the `chaski` crate.
    pub fn new(runtime: TokenStream) -> Self {
        Self { runtime, frame: None, in_own_loop: false }
    }

    /// The emitter for the body of a loop, of any kind, that starts here.
    #[must_use]
    pub fn in_loop(&self) -> Self {
        Self { in_own_loop: true, ..self.clone() }
    }
}

/// A source or a manager, and whether the construct gets to keep it. It is never cloned.
#[derive(Clone, Debug)]
pub enum Operand {
    /// An expression whose value the construct takes, and drops when it ends.
    Moved(TokenStream),
    /// A place, such as `rows`, `self.rows` or `*rows`, that can be used again afterwards. It must
    /// be mutable, unless it is an `AsyncIterable`.
    ///
    /// A loop or scope names the place again for each step, so that its body can use it too. It
    /// must stay the same place: for `rows[i]`, evaluate `i` into a temporary first.
    Borrowed(TokenStream),
}

impl Operand {
    fn tokens(&self) -> &TokenStream {
        match self {
            Self::Moved(tokens) | Self::Borrowed(tokens) => tokens,
        }
    }

    /// The statement, if any, that keeps the operand as `name`, and the place where it then is.
    fn hold(&self, name: &Ident) -> (Option<TokenStream>, TokenStream) {
        match self {
            Self::Moved(value) => (Some(quote!(let mut #name = #value;)), quote!(#name)),
            Self::Borrowed(place) => (None, place.clone()),
        }
    }
}
