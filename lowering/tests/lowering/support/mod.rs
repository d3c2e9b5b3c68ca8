//! Turns lines of source into what a snapshot shows.

mod host;
pub mod source;

use std::fmt::Debug;

use chaski_lowering::{Checked, Code, Diagnostic, Emitter, Metadata, Span};
pub use host::Text;
use proc_macro2::TokenStream;
use quote::quote;

pub fn emitter() -> Emitter {
    Emitter::new(quote!(chaski))
}

/// The plan of a construct that must have no diagnostics.
#[track_caller]
pub fn accepted<P>(checked: Checked<P>) -> P {
    assert_eq!(checked.diagnostics, []);
    checked.plan.expect("a plan")
}

/// Each line above its diagnostic, which must be its only one and have the given code.
#[track_caller]
pub fn refusals<P>(code: Code, check: fn(&str) -> Checked<P>, lines: &[&str]) -> String {
    let mut page = String::new();
    for line in lines {
        let diagnostics = check(line).diagnostics;
        assert_eq!(Vec::from_iter(diagnostics.iter().map(|d| d.code)), [code], "{line}");
        page += &underlined(line, &diagnostics[0]);
    }
    page
}

/// Asserts that no line has a diagnostic.
#[track_caller]
pub fn assert_silent<P: Debug>(check: fn(&str) -> Checked<P>, lines: &[&str]) {
    for line in lines {
        assert_eq!(check(line).diagnostics, [], "{line}");
    }
}

pub fn underlined(line: &str, diagnostic: &Diagnostic) -> String {
    let Diagnostic { code, span: Span { start, end }, message, help, .. } = diagnostic;
    let underline = " ".repeat(*start) + &"^".repeat(end - start);
    format!("{line}\n{underline}\nerror[{code}]: {message}\nhelp: {help}\n\n")
}

/// A line above its hover text and its Rust.
pub fn lowered(line: &str, metadata: &Metadata, rust: TokenStream) -> String {
    let hover = metadata.hover().replace('\n', "\n// ");
    format!("{line}\n// {hover}\n{}\n", formatted(rust))
}

pub fn formatted(statements: TokenStream) -> String {
    let file = prettyplease::unparse(&syn::parse2(quote!(async fn f() { #statements })).unwrap());
    let body = file.lines().filter_map(|line| line.strip_prefix("    "));
    body.map(|line| format!("{line}\n")).collect()
}
