//! The attribute macros of the chaski runtime. Use them through the `chaski` crate.
//!
//! They read only a function's outline, so they need no parser and build in a moment.

mod function;
mod tokens;

use proc_macro::{Delimiter, TokenStream, TokenTree};

use function::Function;
use tokens::{Error, code, group, split_at_commas};

/// Runs an `async fn main` on this thread's runtime.
///
/// ```text
/// #[chaski::main]                  fn main() -> R {
/// async fn main() -> R { .. }          async fn main() -> R { .. }
///                                      chaski::block_on(main())
///                                  }
/// ```
#[proc_macro_attribute]
pub fn main(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_main(options, item).unwrap_or_else(Error::into_tokens)
}

/// Runs an `async fn` as a test, on a fresh runtime.
///
/// | Parameters | The test runs |
/// |---|---|
/// | none | in real time |
/// | `clock: VirtualClock` | on virtual time |
/// | `clock: VirtualClock, cut: Cut` | on virtual time, as a cancellation sweep |
///
/// Each option calls the method of that name on `chaski::testing::Harness`, as in
/// `#[chaski::test(seeds = 1000, forbid_leftovers)]`. Parameters and options need chaski's
/// `testing` feature, and are a build error without it.
#[cfg_attr(
    all(doctest, not(feature = "testing")),
    doc = "```\n#[chaski_macros::test] async fn real() {}\n```",
    doc = "```compile_fail\n#[chaski_macros::test] async fn never_real(clock: VirtualClock) {}\n```",
    doc = "```compile_fail\n#[chaski_macros::test(seeds = 10)] async fn never_plain() {}\n```",
    doc = "```compile_fail\n#[chaski_macros::test] fn not_async() {}\n```"
)]
#[proc_macro_attribute]
pub fn test(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_test(options, item).unwrap_or_else(Error::into_tokens)
}

fn expand_main(options: TokenStream, item: TokenStream) -> Result<TokenStream, Error> {
    let function = Function::parse(item)?;
    if let Some(option) = options.into_iter().next() {
        return Err(Error(option.span(), "`#[chaski::main]` takes no options"));
    }
    if let Some(parameter) = function.parameters.first() {
        return Err(Error(parameter[0].span(), "a `#[chaski::main]` function has no parameters"));
    }
    Ok(function.call_with("::chaski::block_on"))
}

fn expand_test(options: TokenStream, item: TokenStream) -> Result<TokenStream, Error> {
    let function = Function::parse(item)?;
    let options = split_at_commas(options);
    let mut test = code("#[::core::prelude::v1::test]");
    test.extend(if cfg!(feature = "testing") {
        in_harness(&function, &options)?
    } else if let Some(first) = function.parameters.iter().chain(&options).next() {
        return Err(Error(
            first[0].span(),
            "virtual time and test options need chaski's `testing` feature: turn it on under \
             `[dev-dependencies]`",
        ));
    } else {
        function.call_with("::chaski::Runtime::new().block_on")
    });
    Ok(test)
}

/// `fn name() { async fn name(..) { .. } conclude(Harness::new().option(value).check(name)) }`
fn in_harness(function: &Function, options: &[Vec<TokenTree>]) -> Result<TokenStream, Error> {
    let mut check = code("::chaski::testing::Harness::new()");
    for option in options {
        let value = match &option[..] {
            [TokenTree::Ident(_)] => &[],
            [TokenTree::Ident(_), TokenTree::Punct(equals), value @ ..] if *equals == '=' => value,
            _ => return Err(Error(option[0].span(), "an option is `name` or `name = value`")),
        };
        check.extend(code("."));
        check.extend([option[0].clone(), group(Delimiter::Parenthesis, value.iter().cloned())]);
    }
    check.extend(code(match &function.parameters[..] {
        [] => ".check_real_time",
        [_clock] => ".check",
        [_clock, _cut] => ".sweep",
        [_, _, extra, ..] => {
            return Err(Error(
                extra[0].span(),
                "a test takes at most a `VirtualClock` and a `Cut`",
            ));
        }
    }));
    check.extend([group(Delimiter::Parenthesis, [function.name.clone()])]);
    let mut body = code("::chaski::testing::conclude");
    body.extend([group(Delimiter::Parenthesis, check)]);
    Ok(function.wrap(TokenStream::new(), body))
}
