//! What must not cross threads cannot. It is enough that this file compiles.

use std::cell::Cell;
use std::rc::Rc;

use chaski::channel::*;
use chaski::sync::*;
use chaski::task::{JoinHandle, TaskGroup};

/// Fails to compile, as ambiguous, if any of the types has the trait.
macro_rules! assert_not {
    ($trait:ident: $($type:ty),+ $(,)?) => {
        const _: fn() = || {
            trait Lacks<Which> {
                fn check() {}
            }
            impl<T> Lacks<()> for T {}
            impl<T: $trait> Lacks<u8> for T {}
            $(<$type as Lacks<_>>::check();)+
        };
    };
}

/// Neither `Send` nor `Sync`.
type Local = Rc<()>;
/// `Send`, and not `Sync`.
type Unshared = Cell<u8>;
/// `Sync`, and not `Send`.
type Anchored = std::sync::MutexGuard<'static, ()>;

assert_not!(Send:
    chaski::Runtime, JoinHandle<Local>, JoinHandle<Anchored>, TaskGroup<(), Anchored, ()>,
    Sender<Anchored>, Receiver<Anchored>, SenderPermit<Anchored>, Recv<'_, Anchored>,
    OneshotSender<Anchored>, OneshotReceiver<Anchored>,
    WatchSender<Anchored>, WatchReceiver<Anchored>,
    BroadcastSender<Anchored>, BroadcastReceiver<Anchored>,
    Mutex<Anchored>, MutexGuard<'_, Anchored>, OwnedMutexGuard<Anchored>, Locking<'_, Anchored>,
    RwLock<Anchored>, RwLockWriteGuard<'_, Anchored>, OwnedRwLockReadGuard<Anchored>,
    RwLock<Unshared>, RwLockReadGuard<'_, Unshared>, OwnedRwLockReadGuard<Unshared>,
);

assert_not!(Sync:
    chaski::Runtime, Sender<Anchored>, Receiver<Anchored>, OneshotReceiver<Anchored>,
    Mutex<Anchored>, MutexGuard<'_, Unshared>, OwnedMutexGuard<Unshared>,
    RwLock<Anchored>, RwLock<Unshared>, RwLockReadGuard<'_, Unshared>,
    RwLockWriteGuard<'_, Unshared>, OwnedRwLockWriteGuard<Unshared>,
);
