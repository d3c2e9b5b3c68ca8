//! Finds a runtime's inbox from the number in a waker.

use std::sync::{Arc, PoisonError, RwLock};

use super::id::{MAX_RUNTIMES, Stamps, TaskId};
use super::inbox::{Inbox, Letter};
use crate::clock::Timer;

static REGISTRY: RwLock<Registry> =
    RwLock::new(Registry { addresses: Vec::new(), free: Vec::new(), serial: 0 });

struct Registry {
    /// The latest runtime of each number.
    addresses: Vec<Address>,
    free: Vec<(Address, Stamps)>,
    serial: u64,
}

/// Where a runtime gets its mail.
#[derive(Clone)]
pub(super) struct Address {
    /// Fits in a waker, and goes to a later runtime when this one is gone.
    pub(super) number: usize,
    /// Never used again.
    pub(super) serial: u64,
    pub(super) inbox: Arc<Inbox>,
}

pub(super) fn register() -> (Address, Stamps) {
    let mut registry = REGISTRY.write().unwrap_or_else(PoisonError::into_inner);
    let (mut address, stamps) = registry.free.pop().unwrap_or_else(|| {
        let number = registry.addresses.len();
        assert!(number < MAX_RUNTIMES, "at most {MAX_RUNTIMES} chaski runtimes can exist at once");
        let address = Address { number, serial: 0, inbox: Arc::default() };
        registry.addresses.push(address.clone());
        (address, Stamps::new(number))
    });
    registry.serial += 1;
    address.serial = registry.serial;
    registry.addresses[address.number].serial = address.serial;
    address.inbox.open(address.serial);
    (address, stamps)
}

pub(super) fn release(address: Address, stamps: Stamps) {
    REGISTRY.write().unwrap_or_else(PoisonError::into_inner).free.push((address, stamps));
}

/// Wakes a task whose runtime this thread is not running.
#[cold]
pub(super) fn wake(id: TaskId) {
    REGISTRY.read().unwrap_or_else(PoisonError::into_inner).addresses[id.runtime()].inbox.wake(id);
}

/// Has a runtime that this thread is not running fire `timer` now, and so let go of its waker.
#[cold]
pub(crate) fn fire_elsewhere(timer: Timer) {
    let registry = REGISTRY.read().unwrap_or_else(PoisonError::into_inner);
    if let Some(home) = registry.addresses.iter().find(|home| timer.belongs_to(home.serial)) {
        drop(home.inbox.send(home.serial, Letter::Fire(timer)));
    }
}
