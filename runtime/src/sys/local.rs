//! Thread-local cells for hot paths.

use std::cell::Cell;
use std::thread::LocalKey;

/// `LocalKey`'s own `get`, `set` and `with` are not `#[inline]`, so across codegen units each
/// costs a call. `try_with` is, and it cannot fail for a cell that has no destructor.
pub(crate) trait LocalCell<T> {
    fn load(&'static self) -> T;
    fn swap(&'static self, value: T) -> T;

    #[inline(always)]
    fn store(&'static self, value: T) {
        self.swap(value);
    }
}

impl<T: Copy> LocalCell<T> for LocalKey<Cell<T>> {
    #[inline(always)]
    fn load(&'static self) -> T {
        self.try_with(Cell::get).expect("the cell has no destructor")
    }

    #[inline(always)]
    fn swap(&'static self, value: T) -> T {
        self.try_with(|cell| cell.replace(value)).expect("the cell has no destructor")
    }
}
