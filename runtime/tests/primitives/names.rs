//! Where each name lives, and which threads it may visit.

use std::any::TypeId;
use std::cell::Cell;

use chaski::{cancel, channel, prelude, primitives, sync, task, time};

#[test]
fn modules_and_the_prelude_re_export_the_foundations_themselves() {
    macro_rules! assert_same {
        ($($module:ident::{$($name:ident$(<$argument:ty>)?),*})*) => {$($(
            let foundation = TypeId::of::<primitives::$module::$name$(<$argument>)?>();
            assert_eq!(TypeId::of::<$module::$name$(<$argument>)?>(), foundation);
            assert_eq!(TypeId::of::<prelude::$name$(<$argument>)?>(), foundation);
        )*)*};
    }
    assert_same! {
        cancel::{CancellationToken, Run<u8>}
        channel::{
            WatchSender<u8>, WatchReceiver<u8>, BroadcastSender<u8>, BroadcastReceiver<u8>,
            BroadcastRecvError, SendError<u8>, RecvError
        }
        sync::{Notify}
        time::{TimeoutError}
    }
}

/// It is enough that this compiles.
const _: fn() = || {
    fn shareable<T: Send + Sync>(_: T) {}

    let (lock, semaphore) = (sync::RwLock::new(0), sync::Semaphore::new(0));
    shareable((lock.read(), lock.write(), lock.read_owned(), lock.write_owned()));
    shareable((lock.try_read(), lock.try_write(), lock.try_read_owned(), lock.try_write_owned()));
    shareable((semaphore.acquire(), semaphore.acquire_owned(), semaphore.try_acquire()));
    let (barrier, notify) = (sync::Barrier::new(1), sync::Notify::new());
    let token = cancel::CancellationToken::new();
    shareable((barrier.wait(), notify.notified(), token.cancelled(), token.run(async {})));
    let (watch, broadcast) = (channel::watch(0), channel::broadcast::<u8>(1));
    shareable((watch.1.changed(), broadcast.1.recv()));
    let mut group = task::TaskGroup::<u8, Cell<u8>, u8>::new();
    shareable(group.next());
    shareable(group.shutdown());
    shareable(time::interval(std::time::Duration::MAX).tick());
    shareable((lock, semaphore, barrier, notify, token, watch, broadcast, group));
    shareable(sync::Mutex::new(Cell::new(0)));
};
