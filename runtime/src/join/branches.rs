//! A tuple of futures as a list that can be pinned and scanned in safe code.
//!
//! `(a, b)` becomes `Link(a, Link(b, End))`. Scanning is written once, on [`Link`]; the macro at
//! the bottom only converts between tuples and lists.

use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;

use super::JoinSlot;
use crate::executor::budget;
use crate::primitives::ErrorPolicy;

/// A tuple of up to 12 futures, of any types.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of up to 12 futures",
    note = "the branches go in one tuple, as in `join((a, b))`"
)]
pub trait Branches {
    /// The tuple of their outputs.
    type Outputs;
    #[doc(hidden)]
    type List: List;
    #[doc(hidden)]
    fn into_list(self) -> Self::List;
    #[doc(hidden)]
    fn outputs(list: Pin<&mut Self::List>) -> Self::Outputs;
}

/// A tuple of futures that all return a `Result`.
#[diagnostic::on_unimplemented(message = "an error policy needs every branch to return a `Result`")]
pub trait FallibleBranches: Branches<List: FallibleList> {
    /// The tuple of their [`JoinSlot`]s.
    type Slots;
    #[doc(hidden)]
    fn slots(list: Pin<&mut Self::List>) -> Self::Slots;
}

pin_project! {
    #[project = BranchRef]
    #[project_replace = BranchOwned]
    enum Branch<F: Future> {
        Running { #[pin] future: F },
        Done { output: F::Output },
        // Its output was taken, or was an ignored error.
        Empty,
    }
}

impl<F: Future> Branch<F> {
    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        if let BranchRef::Running { future } = self.as_mut().project() {
            let output = std::task::ready!(budget::fresh(|| future.poll(cx)));
            self.set(Self::Done { output });
        }
        Poll::Ready(())
    }
}

pin_project! {
    /// One branch, and the branches to its right.
    pub struct Link<F: Future, Rest> {
        #[pin]
        branch: Branch<F>,
        #[pin]
        rest: Rest,
    }
}

/// The end of a list.
pub struct End;

impl<F: Future, Rest> Link<F, Rest> {
    #[inline]
    fn new(future: F, rest: Rest) -> Self {
        Self { branch: Branch::Running { future }, rest }
    }

    /// Takes the output of a finished branch.
    #[inline]
    fn output(self: Pin<&mut Self>) -> (F::Output, Pin<&mut Rest>) {
        let this = self.project();
        match this.branch.project_replace(Branch::Empty) {
            BranchOwned::Done { output } => (output, this.rest),
            _ => panic!("a join was polled after it had finished"),
        }
    }
}

impl<T, E, F: Future<Output = Result<T, E>>, Rest> Link<F, Rest> {
    /// Takes what became of the branch, and drops it if it is unfinished.
    #[inline]
    fn slot(self: Pin<&mut Self>) -> (JoinSlot<T, E>, Pin<&mut Rest>) {
        let this = self.project();
        let slot = match this.branch.project_replace(Branch::Empty) {
            BranchOwned::Done { output: Ok(value) } => JoinSlot::Succeeded(value),
            BranchOwned::Done { output: Err(error) } => JoinSlot::Failed(error),
            BranchOwned::Empty => JoinSlot::Ignored,
            BranchOwned::Running { .. } => JoinSlot::Unfinished,
        };
        (slot, this.rest)
    }
}

/// A list of branches.
pub trait List {
    /// Polls every unfinished branch, and is ready once all have finished.
    fn poll_all(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()>;
}

impl List for End {
    #[inline]
    fn poll_all(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        Poll::Ready(())
    }
}

impl<F: Future, Rest: List> List for Link<F, Rest> {
    #[inline]
    fn poll_all(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let this = self.project();
        let (first, rest) = (this.branch.poll(cx), this.rest.poll_all(cx));
        if first.is_ready() { rest } else { Poll::Pending }
    }
}

/// How a scan under a policy ended.
pub enum Scan {
    Waiting,
    Finished,
    Failed,
}

/// A list of branches that return `Result`.
pub trait FallibleList {
    /// Polls the unfinished branches, up to the first failure under `FailFast`.
    fn poll_under(self: Pin<&mut Self>, policy: ErrorPolicy, cx: &mut Context<'_>) -> Scan;
}

impl FallibleList for End {
    #[inline]
    fn poll_under(self: Pin<&mut Self>, _: ErrorPolicy, _: &mut Context<'_>) -> Scan {
        Scan::Finished
    }
}

impl<T, E, F: Future<Output = Result<T, E>>, Rest: FallibleList> FallibleList for Link<F, Rest> {
    #[inline]
    fn poll_under(self: Pin<&mut Self>, policy: ErrorPolicy, cx: &mut Context<'_>) -> Scan {
        let mut this = self.project();
        let first = this.branch.as_mut().poll(cx);
        if let Branch::Done { output: Err(_) } = *this.branch {
            match policy {
                ErrorPolicy::FailFast => return Scan::Failed,
                ErrorPolicy::CollectAll => {}
                ErrorPolicy::Ignore => this.branch.set(Branch::Empty),
            }
        }
        match this.rest.poll_under(policy, cx) {
            Scan::Finished if first.is_pending() => Scan::Waiting,
            scan => scan,
        }
    }
}

/// Branches that all return `T`, for a race.
pub trait Contenders<T> {
    /// Polls left to right, up to the first branch that is ready.
    fn poll_first(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<T>;
}

impl<T> Contenders<T> for End {
    #[inline]
    fn poll_first(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<T> {
        Poll::Pending
    }
}

impl<F: Future, Rest: Contenders<F::Output>> Contenders<F::Output> for Link<F, Rest> {
    #[inline]
    fn poll_first(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<F::Output> {
        match self.as_mut().project().branch.poll(cx) {
            Poll::Ready(()) => Poll::Ready(self.output().0),
            Poll::Pending => self.project().rest.poll_first(cx),
        }
    }
}

macro_rules! list_type {
    () => { End };
    ($first:ident $($rest:ident)*) => { Link<$first::IntoFuture, list_type!($($rest)*)> };
}

macro_rules! list {
    () => { End };
    ($first:ident $($rest:ident)*) => { Link::new($first.into_future(), list!($($rest)*)) };
}

/// Implements the tuple traits for the given branches, and for every shorter tuple.
macro_rules! tuples {
    (@one $(($name:ident $F:ident $T:ident $E:ident))*) => {
        #[allow(clippy::unused_unit, reason = "the empty tuple is a tuple too")]
        impl<$($F: IntoFuture),*> Branches for ($($F,)*) {
            type Outputs = ($($F::Output,)*);
            type List = list_type!($($F)*);

            #[inline]
            fn into_list(self) -> Self::List {
                let ($($name,)*) = self;
                list!($($name)*)
            }

            #[inline]
            fn outputs(_list: Pin<&mut Self::List>) -> Self::Outputs {
                $(let ($name, _list) = _list.output();)*
                ($($name,)*)
            }
        }

        #[allow(clippy::unused_unit, reason = "the empty tuple is a tuple too")]
        impl<$($T, $E, $F: IntoFuture<Output = Result<$T, $E>>),*> FallibleBranches for ($($F,)*) {
            type Slots = ($(JoinSlot<$T, $E>,)*);

            #[inline]
            fn slots(_list: Pin<&mut Self::List>) -> Self::Slots {
                $(let ($name, _list) = _list.slot();)*
                ($($name,)*)
            }
        }
    };
    () => { tuples!(@one); };
    ($first:tt $($rest:tt)*) => {
        tuples!(@one $first $($rest)*);
        tuples!($($rest)*);
    };
}

tuples! {
    (a F1 T1 E1) (b F2 T2 E2) (c F3 T3 E3) (d F4 T4 E4) (e F5 T5 E5) (f F6 T6 E6)
    (g F7 T7 E7) (h F8 T8 E8) (i F9 T9 E9) (j F10 T10 E10) (k F11 T11 E11) (l F12 T12 E12)
}
