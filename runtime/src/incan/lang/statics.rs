//! A module's `static` variables, which belong to the thread that runs the program.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;

use super::Shared;

thread_local! {
    // Like its tasks, a program's statics are not dropped when it ends.
    static VARIABLES: ManuallyDrop<RefCell<BTreeMap<usize, Box<dyn Any>>>> =
        const { ManuallyDrop::new(RefCell::new(BTreeMap::new())) };
}

/// Starts the static numbered `key` afresh.
pub fn define_static<T: 'static>(key: usize, value: T) {
    let variable = Box::new(Shared::new(value));
    drop(VARIABLES.with(|variables| variables.borrow_mut().insert(key, variable)));
}

/// The static numbered `key`.
///
/// # Panics
///
/// If this thread has not defined it as a `T`.
#[track_caller]
pub fn static_variable<T: 'static>(key: usize, name: &str) -> Shared<T> {
    match VARIABLES.with(|variables| variables.borrow().get(&key)?.downcast_ref().cloned()) {
        Some(variable) => variable,
        None => panic!("the static `{name}` is used by a blocking job, or before it has a value"),
    }
}
