//! A complete host in three small files: its types, its two passes, and a program.
//!
//! `cargo run -p chaski-lowering --example toy_host` prints a Rust program to stdout, and to stderr
//! the loop's hover text and what the user is told when the loop's `?` is left out.

mod compiler;
mod program;
mod types;

fn main() -> Result<(), syn::Error> {
    for marked in [false, true] {
        match program::compile(marked) {
            Ok((rust, hover)) => {
                eprintln!("{hover}");
                print!("{}", prettyplease::unparse(&syn::parse2(rust)?));
            }
            Err(diagnostics) => {
                for error in diagnostics {
                    eprintln!(
                        "line {}: error[{}]: {}",
                        error.span.start, error.code, error.message
                    );
                    eprintln!("  help: {}", error.help);
                }
            }
        }
    }
    Ok(())
}
