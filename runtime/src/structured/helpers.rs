//! `all`, `race` and `timeout`: their plain namesakes, followed by a wait for quiescence.

use std::time::Duration;

use crate::executor::cleanup::{Owned, Owner};
use crate::executor::unwind;
use crate::join::{FallibleBranches, JoinSlot, join};
use crate::primitives::ErrorPolicy;
use crate::primitives::iter::Then;
use crate::race::Arms;
use crate::time::TimeoutError;

/// Runs `future`, drops it, and waits for the cleanup that it orphaned. A panic waits too.
#[inline]
pub(super) fn quiescent<F: Future>(future: F) -> impl Future<Output = F::Output> {
    Then::new(Owned::new(Owner::default(), future), unwind::resume)
}

/// Runs a tuple of up to 12 children side by side, and returns their values in the same order.
///
/// Children are scanned left to right. The first error found cancels the others, and is returned
/// at quiescence.
///
/// ```
/// use chaski::structured::{all, ready};
///
/// let both = chaski::block_on(all((ready(Ok::<_, String>(())), async { Ok(7) })));
/// assert_eq!(both, Ok(((), 7)));
/// ```
///
/// # Cancel safety
///
/// Dropping the future cancels every child, and passes their cleanup to the nearest owner.
pub async fn all<B, E>(children: B) -> Result<<B::Slots as AllOrFirstError<E>>::Values, E>
where
    B: FallibleBranches<Slots: AllOrFirstError<E>>,
{
    quiescent(async { join(children).errors(ErrorPolicy::FailFast).await.into_result() }).await
}

/// Runs children side by side, cancels the rest when one finishes, and returns that one's output,
/// an error too, at quiescence. The leftmost wins a tie.
///
/// # Cancel safety
///
/// Dropping the future cancels every child, and passes their cleanup to the nearest owner.
///
/// # Panics
///
/// If there are no children.
#[track_caller]
pub fn race<A: Arms>(children: A) -> impl Future<Output = A::Output> {
    quiescent(crate::race::race(children))
}

/// Runs `child` for at most `duration`, counted from the first poll. The child wins a tie.
///
/// It returns at quiescence, which may be after the deadline.
///
/// # Cancel safety
///
/// Dropping the future cancels the child, and passes its cleanup to the nearest owner.
#[track_caller]
pub fn timeout<F: IntoFuture>(
    duration: Duration,
    child: F,
) -> impl Future<Output = Result<F::Output, TimeoutError>> {
    quiescent(crate::time::timeout(duration, child))
}

/// The results of children that share one error type.
#[diagnostic::on_unimplemented(
    message = "the children of `all` must return `Result`s with one error type"
)]
pub trait AllOrFirstError<E> {
    /// The tuple of their values.
    type Values;

    #[doc(hidden)]
    fn into_result(self) -> Result<Self::Values, E>;
}

macro_rules! tuples {
    () => {
        impl<E> AllOrFirstError<E> for () {
            type Values = ();

            fn into_result(self) -> Result<(), E> {
                Ok(())
            }
        }
    };
    ($slot:ident $T:ident $($slots:ident $Ts:ident)*) => {
        impl<E, $T, $($Ts),*> AllOrFirstError<E> for (JoinSlot<$T, E>, $(JoinSlot<$Ts, E>,)*) {
            type Values = ($T, $($Ts,)*);

            fn into_result(self) -> Result<Self::Values, E> {
                let ($slot, $($slots,)*) = self;
                match (value($slot)?, $(value($slots)?,)*) {
                    (Some($slot), $(Some($slots),)*) => Ok(($slot, $($slots,)*)),
                    _ => unreachable!("a child is unfinished only if another has failed"),
                }
            }
        }

        tuples!($($slots $Ts)*);
    };
}

tuples!(a T1 b T2 c T3 d T4 e T5 f T6 g T7 h T8 i T9 j T10 k T11 l T12);

fn value<T, E>(slot: JoinSlot<T, E>) -> Result<Option<T>, E> {
    match slot {
        JoinSlot::Succeeded(value) => Ok(Some(value)),
        JoinSlot::Failed(error) => Err(error),
        JoinSlot::Ignored | JoinSlot::Unfinished => Ok(None),
    }
}
