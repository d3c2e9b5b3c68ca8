//! Keeps each child's failure until its `Join` or the scope delivers it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;

use crate::cancel::Run;

/// Every failure of a [`Scope`](super::Scope) that its body did not take from a `Join`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failures<E> {
    /// The body's error, or else the first child's.
    pub primary: E,
    /// The other children's errors, in the order they failed.
    pub others: Vec<E>,
}

impl<E: fmt::Display> fmt::Display for Failures<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.primary.fmt(f)?;
        self.others.iter().try_for_each(|other| write!(f, "; also: {other}"))
    }
}

impl<E: fmt::Debug + fmt::Display> std::error::Error for Failures<E> {}

/// Stands for a failure in a [`Ledger`].
pub(super) struct Receipt(u64);

pub(super) struct Ledger<E> {
    undelivered: RefCell<BTreeMap<u64, E>>,
    recorded: Cell<u64>,
}

impl<E> Default for Ledger<E> {
    fn default() -> Self {
        Self { undelivered: RefCell::default(), recorded: Cell::new(0) }
    }
}

impl<E> Ledger<E> {
    pub(super) fn record(&self, error: E) -> Receipt {
        let number = self.recorded.replace(self.recorded.get() + 1);
        self.undelivered.borrow_mut().insert(number, error);
        Receipt(number)
    }

    pub(super) fn deliver(&self, Receipt(number): Receipt) -> E {
        self.undelivered
            .borrow_mut()
            .remove(&number)
            .expect("a receipt is used once, before the scope ends")
    }

    /// The scope's outcome, given the body's.
    pub(super) fn conclude<R>(&self, body: Run<Result<R, E>>) -> Result<Run<R>, Failures<E>> {
        let mut children = self.undelivered.take().into_values();
        let outcome = match body {
            Run::Completed(result) => result.map(Run::Completed),
            Run::Cancelled => Ok(Run::Cancelled),
        };
        outcome
            .and_then(|run| children.next().map_or(Ok(run), Err))
            .map_err(|primary| Failures { primary, others: children.collect() })
    }
}
