//! What the emitted code works on. This file is part of the compiled program, not of the tests.

use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::marker::PhantomData;

use chaski::iter::{AsyncFallibleIterator, AsyncIterable, AsyncIterator, FallibleIterator};
use chaski::scope::{AsyncContextManager, ScopeExit};

thread_local! {
    static NOTES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    pub static EXITS_FAIL: Cell<bool> = const { Cell::new(false) };
}

pub fn note(event: impl ToString) {
    NOTES.with_borrow_mut(|notes| notes.push(event.to_string()));
}

/// Prints a case's result, with what was noted on the way to it.
pub fn show(case: &str, result: impl Debug) {
    println!("{case}\n    [{}] {result:?}", NOTES.take().join(", "));
}

/// An item or error that is not `Clone`.
pub struct N(pub i64);

impl Debug for N {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

pub trait Item {
    fn at(position: i64) -> Self;
}

impl Item for N {
    fn at(position: i64) -> Self {
        N(position)
    }
}

/// The second item is bad.
impl Item for Result<N, &'static str> {
    fn at(position: i64) -> Self {
        if position == 2 { Err("bad") } else { Ok(N(position)) }
    }
}

/// Defines a source of the items 1 to 5 that has both its protocol's trait and inherent methods.
macro_rules! source {
    ($name:ident: $protocol:ident $($async:ident)?; fn $method:ident -> $next:ty, $end:expr $(, $error:ident)?) => {
        pub struct $name<T>(pub i64, PhantomData<T>);

        impl<T: Item> $name<T> {
            pub fn new() -> Self {
                Self(0, PhantomData)
            }

            fn step(&mut self) -> $next {
                self.0 += 1;
                $end((self.0 <= 5).then(|| T::at(self.0)))
            }

            pub $($async)? fn $method(&mut self) -> $next {
                self.step()
            }
        }

        impl<T: Item> $protocol for $name<T> {
            type Item = T;
            $(type $error = &'static str;)?

            $($async)? fn next(&mut self) -> $next {
                self.step()
            }
        }
    };
}

/// A fallible source fails where another would end.
fn tear<T>(item: Option<T>) -> Result<Option<T>, &'static str> {
    item.map(Some).ok_or("torn")
}

source!(Async: AsyncIterator async; fn __anext__ -> Option<T>, Option::from);
source!(AsyncFallible: AsyncFallibleIterator async; fn __anext__ -> Result<Option<T>, &'static str>, tear, Error);
source!(Plain: Iterator; fn __next__ -> Option<T>, Option::from);
source!(Fallible: FallibleIterator; fn __next__ -> Result<Option<T>, &'static str>, tear, Error);

pub struct Shelf;

impl Shelf {
    pub fn __aiter__(&self) -> Async<N> {
        Async::new()
    }
}

impl AsyncIterable for Shelf {
    type Item = N;

    fn async_iter(&self) -> impl AsyncIterator<Item = N> {
        Async::new()
    }
}

/// A source that is always ready and never ends.
pub struct Endless;

impl Endless {
    pub async fn __anext__(&mut self) -> Option<N> {
        Some(N(0))
    }
}

impl AsyncIterator for Endless {
    type Item = N;

    async fn next(&mut self) -> Option<N> {
        Some(N(0))
    }
}

/// Notes an input, and refuses one that holds a 4.
pub fn deliver(input: impl Debug) -> Result<(), &'static str> {
    let input = format!("{input:?}");
    note(&input);
    if input.contains('4') { Err("full") } else { Ok(()) }
}

/// Defines a manager that lends itself, notes its exit, and has both the trait and inherent methods.
macro_rules! manager {
    ($name:ident -> $outcome:ty, $finish:expr) => {
        pub struct $name(pub &'static str);

        impl $name {
            pub async fn __enter__(&mut self) -> &mut Self {
                self
            }

            pub async fn __exit__(&mut self, exit: ScopeExit) -> $outcome {
                chaski::task::yield_now().await;
                note(format!("{} {exit:?}", self.0));
                $finish(if EXITS_FAIL.get() { Err(self.0) } else { Ok(()) })
            }
        }

        impl AsyncContextManager for $name {
            type Entry<'a> = &'a mut Self;
            type Exit = $outcome;

            async fn enter(&mut self) -> &mut Self {
                self.__enter__().await
            }

            async fn exit(&mut self, exit: ScopeExit) -> $outcome {
                self.__exit__(exit).await
            }
        }
    };
}

manager!(Lease -> (), |_: Result<(), &str>| ());
manager!(Commit -> Result<(), &'static str>, std::convert::identity);

/// Runs `future` until it ends, panics, or has waited so long that it is cancelled.
pub fn attempt(case: &str, future: impl std::future::Future<Output: Debug>) {
    let patience = async {
        for _ in 0..50 {
            chaski::task::yield_now().await;
        }
        "cancelled".to_owned()
    };
    let finished = async { format!("{:?}", future.await) };
    let race = || chaski::Runtime::new().block_on(chaski::race::race((finished, patience)));
    let result =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(race)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            format!("panic {:?}", text.or(panic.downcast_ref::<&str>().copied()).unwrap())
        });
    println!("{case}: [{}] {result}", NOTES.take().join(", "));
}
