//! Variables that a closure, adapter or stored operation keeps while their function goes on.

use std::cell::{Ref, RefCell, RefMut};
use std::ops::Deref;
use std::rc::Rc;

use crate::iter::{AsyncFallibleIterator, AsyncIterator, FallibleIterator};

const BUSY: &str = "this variable is in use by an operation that has not finished";
const MOVED: &str = "this variable was moved after a closure or operation captured it";

/// A variable with several users. Uses that overlap panic.
#[derive(Debug)]
pub struct Shared<T>(Rc<RefCell<Option<T>>>);

impl<T> Shared<T> {
    /// A variable that holds `value`.
    pub fn new(value: T) -> Self {
        Self(Rc::new(RefCell::new(Some(value))))
    }

    /// The same variable, for another user.
    pub fn share(&self) -> Self {
        Self(Rc::clone(&self.0))
    }

    /// Reads the value.
    #[track_caller]
    pub fn borrow(&self) -> Ref<'_, T> {
        Ref::filter_map(self.0.try_borrow().expect(BUSY), Option::as_ref).ok().expect(MOVED)
    }

    /// Changes the value.
    #[track_caller]
    pub fn borrow_mut(&self) -> RefMut<'_, T> {
        RefMut::filter_map(self.slot(), Option::as_mut).ok().expect(MOVED)
    }

    /// Assigns to the variable.
    #[track_caller]
    pub fn set(&self, value: T) {
        let old = self.slot().replace(value);
        drop(old);
    }

    /// Moves the value out.
    #[track_caller]
    pub fn take_value(&self) -> T {
        self.slot().take().expect(MOVED)
    }

    #[track_caller]
    fn slot(&self) -> RefMut<'_, Option<T>> {
        self.0.try_borrow_mut().expect(BUSY)
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        self.share()
    }
}

#[expect(clippy::await_holding_refcell_ref, reason = "advancements of one source must not overlap")]
impl<S: AsyncIterator> AsyncIterator for Shared<S> {
    type Item = S::Item;

    async fn next(&mut self) -> Option<S::Item> {
        self.borrow_mut().next().await
    }
}

#[expect(clippy::await_holding_refcell_ref, reason = "advancements of one source must not overlap")]
impl<S: AsyncFallibleIterator> AsyncFallibleIterator for Shared<S> {
    type Item = S::Item;
    type Error = S::Error;

    async fn next(&mut self) -> Result<Option<S::Item>, S::Error> {
        self.borrow_mut().next().await
    }
}

impl<S: Iterator> Iterator for Shared<S> {
    type Item = S::Item;

    fn next(&mut self) -> Option<S::Item> {
        self.borrow_mut().next()
    }
}

impl<S: FallibleIterator> FallibleIterator for Shared<S> {
    type Item = S::Item;
    type Error = S::Error;

    fn next(&mut self) -> Result<Option<S::Item>, S::Error> {
        self.borrow_mut().next()
    }
}

/// A `mut` parameter as a [`Shared`] variable. Its value goes back to the caller on drop.
#[derive(Debug)]
pub struct Lent<'a, T: Clone> {
    variable: Shared<T>,
    home: &'a mut T,
}

impl<'a, T: Clone> Lent<'a, T> {
    /// Shares the value at `home`.
    pub fn new(home: &'a mut T) -> Self {
        Self { variable: Shared::new(home.clone()), home }
    }
}

impl<T: Clone> Deref for Lent<'_, T> {
    type Target = Shared<T>;

    fn deref(&self) -> &Shared<T> {
        &self.variable
    }
}

impl<T: Clone> Drop for Lent<'_, T> {
    fn drop(&mut self) {
        if let Ok(Some(value)) = self.variable.0.try_borrow().as_deref() {
            self.home.clone_from(value);
        }
    }
}
