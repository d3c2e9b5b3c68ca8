//! Each loop header over each kind of source, and both joins.

use chaski_lowering::Operand::{self, Borrowed, Moved};
use proc_macro2::TokenStream;
use quote::quote;

use crate::support::{accepted, emitter, source};

fn async_for(source: &str, operand: Operand, body: TokenStream) -> TokenStream {
    let line = format!("async def -> Result[None, str]: async for item in {source}:");
    emitter().async_for(&accepted(source::async_for(&line)), operand, quote!(N(item)), body)
}

fn case(name: &str, body: TokenStream) -> TokenStream {
    quote!(show(#name, async { #body Ok::<(), &str>(()) }.await);)
}

pub fn items() -> TokenStream {
    let mut cases = Vec::new();
    for dispatch in ["{}", "Inherent[{}]"] {
        let [iterator, fallible, iterable] =
            ["AsyncIterator[int]", "AsyncFallibleIterator[int, str]", "AsyncIterable[int]"]
                .map(|protocol| dispatch.replace("{}", protocol));
        let headers = [
            (iterator.clone(), quote!(Async::<N>::new())),
            (iterable.clone(), quote!(Shelf)),
            (format!("{fallible}?"), quote!(AsyncFallible::<N>::new())),
            (format!("Result[{iterator}, str]?"), quote!(Err::<Async<N>, _>("closed"))),
            (format!("Result[{iterable}, str]?"), quote!(Ok::<_, &str>(Shelf))),
        ];
        for (header, value) in headers {
            let body = quote!(if item == 2 { continue; } note(item););
            cases.push(case(&header, async_for(&header, Moved(value), body)));
        }
        for (source, binding) in [
            (&iterator, quote!(mut source = Async::<N>::new())),
            (&iterable, quote!(source = Shelf)),
        ] {
            let twice = async_for(
                source,
                Borrowed(quote!(source)),
                quote!(note(item); if item % 2 == 0 { break; }),
            );
            cases.push(case(
                &format!("{source}, lent to two loops"),
                quote!(let #binding; #twice #twice),
            ));
        }
        let reads = async_for(&iterator, Borrowed(quote!(*lent)), quote!(note(lent.0 - item);));
        let reads = quote!(let lent = &mut Async::<N>::new(); #reads);
        cases.push(case(&format!("{iterator}, read by the loop's body"), reads));
        let body = quote! {
            assert!(item + turns < 100_000, "the loop never yields");
            turns += 1;
            if flag.get() { break; }
        };
        let hot = async_for(&iterator, Moved(quote!(Endless)), body);
        cases.push(case(
            &format!("{iterator}, always ready, lets a task run"),
            quote! {
                let (flag, mut turns) = (std::rc::Rc::new(std::cell::Cell::new(false)), 0);
                let raised = flag.clone();
                drop(chaski::task::spawn(async move { raised.set(true) }));
                #hot
            },
        ));
    }

    let branches =
        [quote!(async { deliver(1) }), quote!(async { deliver(4) }), quote!(async { deliver(5) })];
    let result = "Result[None, str]";
    for (line, count) in [
        ("join()".to_owned(), 0),
        (format!("join({result})"), 1),
        (format!("join({result}, {result}, {result})"), 3),
        (format!("join({result}, {result}, {result}, errors=ErrorPolicy.FailFast)"), 3),
    ] {
        let plan = accepted(source::join(&line));
        let policy = plan.policy.map(|_| quote!(chaski::iter::ErrorPolicy::FailFast));
        let join = emitter().join(&plan, &branches[..count], policy);
        cases.push(quote!(show(#line, #join.await);));
    }
    quote!(pub async fn main() { #(#cases)* })
}
