//! Every way to wait on a primitive, behind one interface.

use std::sync::Arc;

use chaski::cancel::CancellationToken;
use chaski::channel::{broadcast, channel, oneshot, unbounded_channel, watch};
use chaski::sync::{Barrier, Mutex, Notify, RwLock, Semaphore};
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt};

use crate::support::Manual;

/// The most waits that a test makes at once.
pub const CROWD: usize = 2_000;

/// A primitive on which waits are pending.
pub trait Primitive: Send + Sync {
    fn wait(&self) -> BoxFuture<'_, ()>;
    /// Lets at least the longest waiter finish.
    fn release(&self);
}

pub type Subject = Arc<dyn Primitive>;

fn subject<S: Send + Sync + 'static>(
    state: S,
    wait: fn(&S) -> BoxFuture<'_, ()>,
    release: fn(&S),
) -> Subject {
    struct Parts<S>(S, fn(&S) -> BoxFuture<'_, ()>, fn(&S));

    impl<S: Send + Sync> Primitive for Parts<S> {
        fn wait(&self) -> BoxFuture<'_, ()> {
            self.1(&self.0)
        }

        fn release(&self) {
            self.2(&self.0);
        }
    }

    Arc::new(Parts(state, wait, release))
}

/// Whatever holds a lock at the moment.
struct Holder(std::sync::Mutex<Option<Box<dyn Send>>>);

impl Holder {
    fn new(guard: Option<impl Send + 'static>) -> Self {
        Self(std::sync::Mutex::new(Some(Box::new(guard.unwrap()))))
    }

    fn keep(&self, guard: impl Send + 'static) {
        assert!(self.0.lock().unwrap().replace(Box::new(guard)).is_none(), "two hold the lock");
    }

    fn release(&self) {
        let guard = self.0.lock().unwrap().take();
        drop(guard);
    }
}

pub fn mutex_lock() -> Subject {
    let lock = Mutex::new(());
    subject(
        (Holder::new(lock.try_lock_owned()), lock),
        |(holder, lock)| lock.lock_owned().map(|guard| holder.keep(guard)).boxed(),
        |(holder, _)| holder.release(),
    )
}

pub fn rwlock_write() -> Subject {
    let lock = RwLock::new(());
    subject(
        (Holder::new(lock.try_read_owned()), lock),
        |(holder, lock)| lock.write_owned().map(|guard| holder.keep(guard)).boxed(),
        |(holder, _)| holder.release(),
    )
}

pub fn rwlock_read() -> Subject {
    let lock = RwLock::new(());
    subject(
        (Holder::new(lock.try_write_owned()), lock),
        |(_, lock)| lock.read().map(drop).boxed(),
        |(holder, _)| holder.release(),
    )
}

pub fn semaphore_acquire() -> Subject {
    subject(
        Semaphore::new(0),
        |semaphore| semaphore.acquire().map(|permit| permit.unwrap().forget()).boxed(),
        |semaphore| semaphore.add_permits(1),
    )
}

pub fn barrier_wait() -> Subject {
    subject(
        Barrier::new(CROWD + 1),
        |barrier| barrier.wait().map(drop).boxed(),
        |barrier| {
            let arrive = |_| {
                let mut arrival = Manual::new(barrier.wait());
                arrival.poll().is_pending().then_some(arrival)
            };
            drop((0..).map_while(arrive).collect::<Vec<_>>());
        },
    )
}

pub fn notify_one() -> Subject {
    subject(Notify::new(), |notify| notify.notified().boxed(), Notify::notify_one)
}

pub fn notify_waiters() -> Subject {
    subject(Notify::new(), |notify| notify.notified().boxed(), Notify::notify_waiters)
}

pub fn token_cancelled() -> Subject {
    subject(CancellationToken::new(), |token| token.cancelled().boxed(), CancellationToken::cancel)
}

pub fn child_token_run() -> Subject {
    subject(
        CancellationToken::new(),
        |parent| {
            let child = parent.child_token();
            async move { _ = child.run(std::future::pending::<()>()).await }.boxed()
        },
        CancellationToken::cancel,
    )
}

pub fn channel_recv() -> Subject {
    subject(
        unbounded_channel(),
        |(_, receiver)| receiver.recv().map(Option::unwrap).boxed(),
        |(sender, _)| sender.try_send(()).unwrap(),
    )
}

pub fn channel_stream() -> Subject {
    subject(
        unbounded_channel(),
        |(_, receiver)| receiver.clone().into_future().map(|(item, _)| item.unwrap()).boxed(),
        |(sender, _)| (0..CROWD).for_each(|_| sender.try_send(()).unwrap()),
    )
}

pub fn channel_send() -> Subject {
    let (sender, receiver) = channel(1);
    sender.try_send(()).unwrap();
    subject(
        (sender, receiver),
        |(sender, _)| sender.send(()).map(Result::unwrap).boxed(),
        |(_, receiver)| _ = receiver.try_recv(),
    )
}

pub fn channel_reserve() -> Subject {
    let (sender, receiver) = channel(1);
    sender.try_send(()).unwrap();
    subject(
        (sender, receiver),
        |(sender, _)| sender.reserve().map(|permit| permit.unwrap().send(()).unwrap()).boxed(),
        |(_, receiver)| _ = receiver.try_recv(),
    )
}

pub fn oneshot_recv() -> Subject {
    subject(
        oneshot(),
        |(_, receiver)| receiver.recv().map(drop).boxed(),
        |(sender, _)| _ = sender.clone().send(()),
    )
}

pub fn watch_changed() -> Subject {
    subject(
        watch(()),
        |(sender, _)| {
            let receiver = sender.subscribe();
            async move { receiver.changed().await.unwrap() }.boxed()
        },
        |(sender, _)| sender.send(()).unwrap(),
    )
}

pub fn broadcast_recv() -> Subject {
    subject(
        broadcast(usize::MAX).0,
        |sender| {
            let receiver = sender.subscribe();
            async move { receiver.recv().await.unwrap() }.boxed()
        },
        |sender| _ = sender.send(()),
    )
}
