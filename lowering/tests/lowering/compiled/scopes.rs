//! Every way out of every kind of scope.
//!
//! Each function is a loop of two passes around its scopes, whose body leaves as `how` says on the
//! first pass. It binds `made` for later code, and moves `held` on the paths that return.

use chaski_lowering::{
    Binding, Carried, Emitter, Operand, PolicyScope, Span, check_policy_scope, propagation,
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::support::{Text, accepted, emitter, source};

const LEASE: &str = "AsyncContextManager[Lease]";
const COMMIT: &str = "AsyncContextManager[Commit, str]";
const INHERENT: &str = "Inherent[AsyncContextManager[Commit, str]]";
const POLICY: &str = "validation_policy";
const BOTH: &str = "Result[int, ScopeFailure[N, str]]";

/// A function's name, return type and scopes from the outside in, and whether its body can fail.
type Shape = (&'static str, &'static str, &'static [&'static str], bool);

const SHAPES: &[Shape] = &[
    ("nothing_fails", "int", &[LEASE], false),
    ("body_fails", "Result[int, N]", &[LEASE], true),
    ("exit_fails", "Result[int, str]", &[INHERENT], false),
    ("exit_fails_as_work", "Result[int, ScopeFailure[str, N]]", &[COMMIT], false),
    ("both_fail", BOTH, &[COMMIT], true),
    ("nested", BOTH, &[INHERENT, POLICY, LEASE, COMMIT], true),
    ("policy", "int", &[POLICY], false),
];

fn rust_type(ty: &str) -> TokenStream {
    let spellings = [
        ("[", "<"),
        ("]", ">"),
        ("int", "i64"),
        ("str", "&'static str"),
        ("ScopeFailure", "chaski::scope::ScopeFailure"),
    ];
    spellings
        .iter()
        .fold(ty.to_owned(), |ty, (incan, rust)| ty.replace(incan, rust))
        .parse()
        .unwrap()
}

fn carried() -> Carried {
    let held = vec![format_ident!("held")];
    let bound = vec![Binding { name: format_ident!("made"), is_mut: false }];
    Carried { bound, on_success: held.clone(), on_break: held.clone(), on_continue: held }
}

fn scopes(emitter: &Emitter, shape: &Shape, depth: usize) -> TokenStream {
    let &(_, returns, managers, fails) = shape;
    let Some(&manager) = managers.get(depth) else { return body(emitter, shape) };
    let failures = if fails { " fails with N" } else { "" };
    let line = format!("async def -> {returns}: async with {manager}:{failures}");
    let (scope, first) = if manager == POLICY {
        let node = PolicyScope { header: Span::default(), suspends: true, falls_through: true };
        let plan = check_policy_scope(&Text, &source::function(&line).0, &node);
        (
            emitter.policy_scope(&plan, quote!(chaski::iter::ErrorPolicy::Ignore), carried()),
            quote!(),
        )
    } else {
        let class = if manager == LEASE { quote!(Lease) } else { quote!(Commit) };
        let (plan, name) = (accepted(source::async_with(&line)), format!("#{depth}"));
        let scope = emitter.async_with(
            &plan,
            Operand::Moved(quote!(#class(""))),
            Some(quote!(entry)),
            carried(),
        );
        (scope, quote!(entry.0 = #name;))
    };
    let inside = scopes(scope.emitter(), shape, depth + 1);
    scope.close(quote!(#first #inside))
}

fn body(emitter: &Emitter, &(_, returns, _, fails): &Shape) -> TokenStream {
    let function = source::function(&format!("async def -> {returns}: ...")).0;
    let value = if returns == "int" { quote!({ held }.0) } else { quote!(Ok({ held }.0)) };
    let (return_, break_, continue_) =
        (emitter.return_(Some(value)), emitter.break_(None), emitter.continue_());
    let inner_break = emitter.in_loop().break_(None);
    let failures = fails.then(|| {
        let try_ = emitter
            .try_(quote!(Err::<(), _>(N(-1))), propagation(&Text, &function, &"N".into()).unwrap());
        let error = if returns == BOTH {
            quote!(chaski::scope::ScopeFailure::Work(held))
        } else {
            quote!(held)
        };
        let literal = emitter.return_(Some(quote!(Err(#error))));
        let computed = emitter.return_(Some(quote!(std::hint::black_box(Err(#error)))));
        quote!("?" => #try_, "return Err" => #literal, "return result" => #computed,)
    });
    quote! {
        match if pass == 1 { how } else { "fall through" } {
            "return" => #return_,
            "break" => #break_,
            "continue" => #continue_,
            "inner break" => loop { #inner_break },
            "panic" => panic!("boom"),
            "cancel" => std::future::pending().await,
            "policy" => note(format!("{:?}", chaski::validation::current_policy())),
            #failures
            _ => chaski::task::yield_now().await,
        }
        let made = N(pass);
    }
}

/// Scopes that end a function or give a `loop` its value, over a manager that outlives them.
fn scopes_that_never_end() -> TokenStream {
    let plan =
        accepted(source::async_with(&format!("async def -> int: async with {LEASE}: never ends")));
    let scope = |emitter: &Emitter, exit: fn(&Emitter) -> TokenStream| {
        let scope =
            emitter.async_with(&plan, Operand::Borrowed(quote!(lease)), None, Carried::default());
        let exit = exit(scope.emitter());
        scope.close(quote!(#exit;))
    };
    let breaks = scope(&emitter().in_loop(), |inside| inside.break_(Some(quote!(__value + 1))));
    let returns = scope(&emitter(), |inside| inside.return_(Some(quote!(__manager * 2))));
    let returns_none = scope(&emitter(), |inside| {
        let leave = inside.return_(None);
        quote!(lease.0 = "renamed in the body"; #leave)
    });

    let node = PolicyScope { header: Span::default(), suspends: false, falls_through: true };
    let guarded = check_policy_scope(&Text, &source::function("def -> None: ...").0, &node);
    let guarded =
        emitter().policy_scope(&guarded, quote!(chaski::iter::ErrorPolicy::FailFast), carried());
    let guarded = guarded.close(quote!(let made = chaski::validation::current_policy();));
    quote! {
        async fn with_values(__value: i64) -> i64 {
            let mut lease = Lease("lent");
            let __manager = loop { #breaks };
            #returns
        }
        async fn without_a_value(mut lease: Lease) {
            #returns_none
        }
        async fn guarded() -> impl std::fmt::Debug {
            #guarded
            (made, chaski::validation::current_policy())
        }
    }
}

pub fn items() -> TokenStream {
    let functions = SHAPES.iter().map(|shape @ &(name, returns, ..)| {
        let (name, ty, scopes) =
            (format_ident!("{name}"), rust_type(returns), scopes(&emitter().in_loop(), shape, 0));
        let end = if returns == "int" { quote!(-held.0) } else { quote!(Ok(-held.0)) };
        quote! {
            async fn #name(how: &str) -> #ty {
                let mut held = N(7);
                for pass in 1..=2 {
                    #scopes
                    note(format!("made {made:?}"));
                }
                #end
            }
        }
    });
    let runs = SHAPES.iter().map(|&(name, _, managers, fails)| {
        let mut ways = vec!["fall through", "return", "break", "continue", "inner break", "panic", "cancel"];
        ways.extend(["?", "return Err", "return result"].into_iter().filter(|_| fails));
        ways.extend(managers.contains(&POLICY).then_some("policy"));
        let can_fail = managers.iter().any(|manager| manager.contains("Commit"));
        let (function, exits) = (format_ident!("{name}"), &[false, true][..=usize::from(can_fail)]);
        quote! {
            for exits_fail in [#(#exits),*] {
                EXITS_FAIL.set(exits_fail);
                println!("\n{}{}", #name, if exits_fail { ", with every exit failing" } else { "" });
                for how in [#(#ways),*] {
                    attempt(how, #function(how));
                }
            }
        }
    });
    let others = scopes_that_never_end();
    quote! {
        #(#functions)*
        #others
        pub fn main() {
            attempt("break and return with values", with_values(20));
            attempt("bare return", without_a_value(Lease("only")));
            attempt("a policy scope that never awaits", guarded());
            #(#runs)*
        }
    }
}
