//! From a checked program to one Rust file.

mod call;
mod closure;
mod control;
mod expression;
mod items;
mod layout;
mod names;
mod pattern;
mod place;
mod template;
mod traits;
mod types;

use std::collections::HashMap;
use std::num::NonZero;
use std::panic::resume_unwind;
use std::thread;

use chaski_lowering::Emitter;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::check::Program;
use crate::check::program::{FunctionId, LocalId};
use crate::check::ty::TypeId;
use crate::diagnostic::{Diagnostic, code};
use crate::source::FileId;
use crate::with_deep_stack;
use layout::Layout;
use names::Names;
use place::Held;

/// What the Rust program's `main` runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// The entry file's `main`.
    Main,
    /// The entry file's `test_*` functions.
    Tests,
}

/// A program in Rust.
#[derive(Clone, Debug)]
pub struct Generated {
    /// One formatted file, of edition 2024, that links to `chaski`.
    pub rust: String,
    /// Whether it links to `serde_json` too.
    pub uses_json: bool,
    /// The names of its tests.
    pub tests: Vec<String>,
}

/// Writes `program` in Rust. It fails only for want of a `main`.
pub fn generate(program: &Program, entry: Entry) -> Result<Generated, Vec<Diagnostic>> {
    let generator = Generator::new(program);
    let main = match (entry, program.main) {
        (Entry::Tests, _) => generator.test_main(),
        (Entry::Main, Some(main)) => generator.main(main),
        (Entry::Main, None) => {
            let missing = Diagnostic::new(
                code::UNKNOWN_NAME,
                program.start,
                "this file has no `main` to run",
            );
            return Err(vec![
                missing.with_help("add `def main() -> None:`, or run its tests with `chaski test`"),
            ]);
        }
    };
    let mut layout = Layout::new(program.sources);
    items(program).iter().for_each(|item| layout.push(item));
    let rust = layout.finish(&layout::format(main));
    let tests = program.tests.iter().map(|&id| program.function(id).name.clone()).collect();
    Ok(Generated { uses_json: rust.contains("serde_json::"), rust, tests })
}

/// Less than this is not worth a thread.
const ITEMS_A_THREAD: usize = 64;

#[derive(Clone, Copy)]
enum Item {
    Type(TypeId),
    Function(FunctionId),
}

/// The text of each item, in order. Formatting is the slow part, so a large program gets threads.
fn items(program: &Program) -> Vec<String> {
    let types = program.types.iter().enumerate().filter(|(_, def)| def.rust.is_none());
    let functions = program.functions.iter().enumerate();
    let functions =
        functions.filter(|(_, function)| function.stub.is_none() && function.owner.is_none());
    let items = types.map(|(id, _)| Item::Type(TypeId(id)));
    let items =
        Vec::from_iter(items.chain(functions.map(|(id, _)| Item::Function(FunctionId(id)))));

    let write = |items: &[Item]| {
        let mut generator = Generator::new(program);
        let tokens = items.iter().flat_map(|&item| match item {
            Item::Type(id) if program.def(id).is_own_trait() => {
                vec![generator.trait_declaration(id)]
            }
            Item::Type(id) => generator.type_items(id),
            Item::Function(id) => vec![generator.function(id)],
        });
        Vec::from_iter(tokens.map(layout::format))
    };
    let threads = thread::available_parallelism().map_or(1, NonZero::get);
    let mut shares = items.chunks(items.len().div_ceil(threads).max(ITEMS_A_THREAD));
    let own = shares.next().unwrap_or_default();
    thread::scope(|scope| {
        let others = Vec::from_iter(
            shares.map(|share| scope.spawn(move || with_deep_stack(|| write(share)))),
        );
        let mut texts = write(own);
        for other in others {
            texts.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        texts
    })
}

struct Generator<'p> {
    program: &'p Program<'p>,
    names: Names<'p>,
    emitter: Emitter,
    /// Statements that must run before the expression in progress, in a block around it.
    prelude: Vec<TokenStream>,
    /// Variables that are reached in some other way here than where they were declared.
    held: HashMap<LocalId, (Ident, Held)>,
    templates: HashMap<FunctionId, TokenStream>,
    /// How many calls the expression in progress is an operand of.
    call_depth: usize,
    /// The line that the last marker named.
    line: Option<(FileId, usize)>,
}

impl<'p> Generator<'p> {
    fn new(program: &'p Program) -> Self {
        Self {
            program,
            names: Names::new(program),
            emitter: Emitter::new(quote!(chaski)),
            prelude: Vec::new(),
            held: HashMap::new(),
            templates: HashMap::new(),
            call_depth: 0,
            line: None,
        }
    }

    /// Gives each static its first value.
    fn define_statics(&self) -> TokenStream {
        let define = |&(id, value): &(LocalId, FunctionId)| {
            let (key, value) = (syn::Index::from(id.0), self.names.function(value));
            quote!(lang::define_static(#key, #value());)
        };
        self.program.statics.iter().map(define).collect()
    }

    /// A closure that makes `call`, with statics that start afresh.
    fn start(&self, head: TokenStream, call: TokenStream) -> TokenStream {
        let statics = self.define_statics();
        if statics.is_empty() { quote!(#head #call) } else { quote!(#head { #statics #call }) }
    }

    fn main(&self, id: FunctionId) -> TokenStream {
        let name = self.names.function(id);
        let is_async = self.program.function(id).is_async;
        let call = if is_async { quote!(chaski::block_on(#name())) } else { quote!(#name()) };
        let main = self.start(quote!(||), call);
        quote!(fn main() { lang::register(&SOURCE_LINES); lang::run(#main) })
    }

    fn test_main(&self) -> TokenStream {
        let tests = self.program.tests.iter().map(|&id| {
            let (function, path) = (self.program.function(id), self.names.function(id));
            let (name, wait) = (&function.name, function.is_async.then(|| quote!(.await)));
            let (kind, head, clock) = match (function.params.is_empty(), function.is_async) {
                (true, false) => (quote!(plain), quote!(||), None),
                (true, true) => (quote!(real_time), quote!(async ||), None),
                (false, _) => {
                    (quote!(virtual_time), quote!(async |__clock|), Some(quote!(__clock.into())))
                }
            };
            let test = self.start(head, quote!(#path(#clock) #wait));
            quote!(Test::#kind(#name, #test))
        });
        quote! {
            fn main() -> std::process::ExitCode {
                lang::register(&SOURCE_LINES);
                use chaski::incan::test_runner;
                test_runner::main(&[#(test_runner::#tests),*])
            }
        }
    }
}
