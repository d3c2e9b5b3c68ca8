//! How an input outlives the call that borrowed it.

use std::cell::{Cell, RefCell};

/// How a call ended. It is this small because it is passed up for every item; a failure's details
/// go by way of [`Returns`].
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ended {
    Delivered,
    Failed,
}

/// Where inputs go when their calls are dropped or fail, each with its place in source order.
pub(super) struct Returns<T, F> {
    dropped: RefCell<Vec<(u64, T)>>,
    failure: Cell<Option<(u64, Option<T>, F)>>,
}

impl<T, F> Returns<T, F> {
    pub(super) fn new() -> Self {
        Self { dropped: RefCell::default(), failure: Cell::new(None) }
    }

    #[inline]
    pub(super) fn lend(&self, input: T, place: u64) -> Loan<'_, T, F> {
        Loan { input: Some(input), place, returns: self }
    }

    /// The loan and the error of the call that has just ended with [`Ended::Failed`].
    pub(super) fn take_failure(&self) -> (Loan<'_, T, F>, F) {
        let (place, input, error) = self.failure.take().expect("a failed call leaves its error");
        (Loan { input, place, returns: self }, error)
    }

    /// The inputs of the loans that were dropped.
    pub(super) fn take_in_source_order(&self) -> Vec<T> {
        let mut inputs = self.dropped.take();
        inputs.sort_unstable_by_key(|&(place, _)| place);
        inputs.into_iter().map(|(_, input)| input).collect()
    }
}

/// A call's input, or `None` once the callback has taken it. Dropping the loan sends the input to
/// [`Returns`].
pub(super) struct Loan<'r, T, F> {
    pub(super) input: Option<T>,
    place: u64,
    returns: &'r Returns<T, F>,
}

impl<T, F> Loan<'_, T, F> {
    /// Ends the call. A success drops the input, and a failure hands it in with the error.
    #[inline]
    pub(super) fn end(&mut self, result: Result<(), F>) -> Ended {
        let input = self.input.take();
        let Err(error) = result else { return Ended::Delivered };
        self.returns.failure.set(Some((self.place, input, error)));
        Ended::Failed
    }

    /// Drops the input, which nobody wants back.
    pub(super) fn close(mut self) {
        drop(self.input.take());
    }
}

impl<T, F> Drop for Loan<'_, T, F> {
    #[inline]
    fn drop(&mut self) {
        #[cold]
        fn hand_back<T>(dropped: &RefCell<Vec<(u64, T)>>, place: u64, input: T) {
            dropped.borrow_mut().push((place, input));
        }

        if let Some(input) = self.input.take() {
            hand_back(&self.returns.dropped, self.place, input);
        }
    }
}
