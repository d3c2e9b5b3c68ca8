//! Finds a runtime's inbox from the number in a waker.

use std::sync::{Arc, PoisonError, RwLock};

use super::id::{MAX_RUNTIMES, Stamps, TaskId};
use super::inbox::Inbox;

static REGISTRY: RwLock<Registry> =
    RwLock::new(Registry { inboxes: Vec::new(), free: Vec::new(), serial: 0 });

struct Registry {
    inboxes: Vec<Arc<Inbox>>,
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
        let (number, inbox) = (registry.inboxes.len(), Arc::<Inbox>::default());
        assert!(number < MAX_RUNTIMES, "at most {MAX_RUNTIMES} chaski runtimes can exist at once");
        registry.inboxes.push(Arc::clone(&inbox));
        (Address { number, serial: 0, inbox }, Stamps::new(number))
    });
    registry.serial += 1;
    address.serial = registry.serial;
    address.inbox.open(address.serial);
    (address, stamps)
}

pub(super) fn release(address: Address, stamps: Stamps) {
    REGISTRY.write().unwrap_or_else(PoisonError::into_inner).free.push((address, stamps));
}

/// Wakes a task whose runtime this thread is not running.
#[cold]
pub(super) fn wake(id: TaskId) {
    REGISTRY.read().unwrap_or_else(PoisonError::into_inner).inboxes[id.runtime()].wake(id);
}
