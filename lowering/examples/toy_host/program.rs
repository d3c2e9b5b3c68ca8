//! The one program that the toy compiler compiles, built by hand since there is no parser.
//!
//! ```text
//! 1  async def drain() -> Result[None, str]:
//! 2      async for item in Sensor(0)?:
//! 3          async with Valve():
//! 4              if item > 20: break
//! 5              println(item)
//! 6      return Ok(None)
//! ```

use chaski_lowering::{Diagnostic, Emitter, Function};
use proc_macro2::TokenStream;
use quote::quote;

use super::compiler::{Compiler, Expression, Statement};
use super::types::{Toy, Type};

/// Compiles the program, with or without the `?` of line 2, to Rust and the loop's hover text.
pub fn compile(marked: bool) -> Result<(TokenStream, String), Vec<Diagnostic>> {
    let function =
        Function { is_async: true, returns: Type::Result(Type::None.into(), Type::Str.into()) };
    let body = [Statement::AsyncFor {
        line: 2,
        source: Expression { ty: Type::Sensor, rust: quote!(Sensor(0)) },
        marked,
        body: vec![Statement::AsyncWith {
            line: 3,
            manager: Expression { ty: Type::Valve, rust: quote!(Valve) },
            body: vec![Statement::BreakAbove(20), Statement::PrintItem],
        }],
    }];

    let mut compiler = Compiler::default();
    compiler.check(&function, &body);
    if !compiler.diagnostics.is_empty() {
        return Err(compiler.diagnostics);
    }
    let body = compiler.emit(&Emitter::new(quote!(chaski)), &body);
    let classes = classes();
    let rust = quote! {
        #classes
        async fn drain() -> Result<(), String> {
            #body
            Ok(())
        }
        pub fn main() -> Result<(), String> {
            chaski::block_on(drain())
        }
    };
    Ok((rust, compiler.loops[&2].metadata(&Toy).hover()))
}

/// The language's two built-in classes, which implement none of the runtime's traits.
fn classes() -> TokenStream {
    quote! {
        struct Sensor(i64);
        impl Sensor {
            async fn __anext__(&mut self) -> Result<Option<i64>, String> {
                self.0 += 10;
                Ok(Some(self.0))
            }
        }
        struct Valve;
        impl Valve {
            async fn __enter__(&mut self) {}
            async fn __exit__(&mut self, exit: chaski::scope::ScopeExit) {
                println!("valve closed on {exit:?}");
            }
        }
    }
}
