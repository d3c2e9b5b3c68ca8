//! Awaiting whichever of several operations finishes first.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;

use crate::executor::{WaitMark, budget};
use crate::join::Branches;
use crate::join::branches::Contenders;

/// Returns the output of the first of `arms` to finish, after dropping the others.
///
/// The arms are a tuple of up to 12 futures with one output type, or an array or `Vec` of `Unpin`
/// futures. They are polled left to right on the caller's task, each with a cooperative budget of
/// its own, so the leftmost wins a tie.
///
/// ```
/// use chaski::race::race;
///
/// let winner = chaski::block_on(race((std::future::pending(), async { "b" }, async { "c" })));
/// assert_eq!(winner, "b");
/// ```
///
/// # Panics
///
/// If there are no arms.
///
/// # Cancel safety
///
/// Dropping the race drops every arm, as winning it drops the losers. Nothing is lost if each arm
/// is cancel safe. To keep an arm alive, pass it by pinned reference.
#[track_caller]
pub fn race<A: Arms>(arms: A) -> Race<A> {
    Race { running: Some(arms.start()) }
}

pin_project! {
    /// The future of [`race`].
    #[must_use = "futures do nothing unless they are awaited"]
    pub struct Race<A: Arms> {
        #[pin]
        running: Option<A::Running>,
    }
}

impl<A: Arms> fmt::Debug for Race<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Race").finish_non_exhaustive()
    }
}

impl<A: Arms> Future for Race<A> {
    type Output = A::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<A::Output> {
        // The arms spend from budgets of their own, so a loop of races has to pay here.
        ready!(budget::poll_available(cx));
        let mut running = self.project().running;
        let arms = running.as_mut().as_pin_mut().expect("a race was polled after it had finished");
        let waits = WaitMark::new();
        let output = ready!(arms.poll_first(cx));
        waits.retract();
        running.set(None);
        budget::spend();
        Poll::Ready(output)
    }
}

/// Futures that can be raced: a tuple, array or `Vec` whose members have one output type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be raced",
    note = "pass a tuple of futures with one output type, or an array or `Vec` of `Unpin` futures"
)]
pub trait Arms {
    /// What every arm returns.
    type Output;
    #[doc(hidden)]
    type Running: Contenders<Self::Output>;
    #[doc(hidden)]
    #[track_caller]
    fn start(self) -> Self::Running;
}

impl<F: Future + Unpin> Arms for Vec<F> {
    type Output = F::Output;
    type Running = Self;

    fn start(self) -> Self {
        assert!(!self.is_empty(), "a race needs at least one arm");
        self
    }
}

impl<F: Future + Unpin, const N: usize> Arms for [F; N] {
    type Output = F::Output;
    type Running = Self;

    fn start(self) -> Self {
        const { assert!(N > 0, "a race needs at least one arm") };
        self
    }
}

impl<F: Future + Unpin> Contenders<F::Output> for Vec<F> {
    fn poll_first(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<F::Output> {
        poll_slice(self.get_mut(), cx)
    }
}

impl<F: Future + Unpin, const N: usize> Contenders<F::Output> for [F; N] {
    fn poll_first(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<F::Output> {
        poll_slice(self.get_mut(), cx)
    }
}

fn poll_slice<F: Future + Unpin>(arms: &mut [F], cx: &mut Context<'_>) -> Poll<F::Output> {
    let mut polls = arms.iter_mut().map(|arm| budget::fresh(|| Pin::new(arm).poll(cx)));
    polls.find(Poll::is_ready).unwrap_or(Poll::Pending)
}

/// Implements [`Arms`] for the given tuple, and for every shorter one that is not empty.
macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: IntoFuture, $($rest: IntoFuture<Output = $first::Output>),*> Arms
            for ($first, $($rest,)*)
        {
            type Output = $first::Output;
            type Running = <Self as Branches>::List;

            #[inline]
            fn start(self) -> Self::Running {
                self.into_list()
            }
        }

        tuples!($($rest)*);
    };
}

tuples!(F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12);
