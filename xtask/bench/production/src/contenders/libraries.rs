//! The specialists, which have no runtime of their own.

pub mod async_broadcast {
    use async_broadcast::{RecvError, Sender};

    pub struct Receiver(async_broadcast::Receiver<u64>);

    impl Receiver {
        /// Its own `recv` boxes the future.
        pub fn recv(&mut self) -> impl Future<Output = Result<u64, RecvError>> {
            self.0.recv_direct()
        }
    }

    pub fn broadcast(capacity: usize, receivers: u64) -> (Sender<u64>, Vec<Receiver>) {
        let (sender, receiver) = async_broadcast::broadcast(capacity);
        (sender, (0..receivers).map(|_| Receiver(receiver.clone())).collect())
    }

    pub async fn publish(sender: &Sender<u64>, value: u64) {
        sender.broadcast_direct(value).await.unwrap();
    }
}

pub mod futures {
    pub use futures::channel::oneshot::{Sender as Reply, channel as oneshot};
    pub use futures::lock::Mutex;

    pub fn join<F: Future>((first, second, third): (F, F, F)) -> futures::future::Join3<F, F, F> {
        futures::future::join3(first, second, third)
    }

    pub async fn race<T>((first, second): (impl Future<Output = T>, impl Future<Output = T>)) -> T {
        let (first, second) = (std::pin::pin!(first), std::pin::pin!(second));
        futures::future::select(first, second).await.factor_first().0
    }
}

pub mod kanal {
    pub use kanal::bounded_async as channel;
}

pub mod local_sync {
    use std::cell::{RefCell, RefMut};
    use std::ops::{Deref, DerefMut};

    use local_sync::semaphore::SemaphorePermit;

    pub use local_sync::mpsc::bounded::channel;
    pub use local_sync::mpsc::unbounded::channel as unbounded_channel;
    pub use local_sync::oneshot::{Sender as Reply, channel as oneshot};
    pub use local_sync::semaphore::Semaphore;

    pub fn send_now(sender: &local_sync::mpsc::unbounded::Tx<u64>, value: u64) {
        sender.send(value).unwrap();
    }

    /// It has no mutex, so this is the one that its users write.
    pub struct Mutex<T>(Semaphore, RefCell<T>);

    pub struct Guard<'a, T> {
        value: RefMut<'a, T>,
        _permit: SemaphorePermit<'a>,
    }

    impl<T> Mutex<T> {
        pub fn new(value: T) -> Self {
            Self(Semaphore::new(1), RefCell::new(value))
        }

        pub async fn lock(&self) -> Guard<'_, T> {
            let _permit = self.0.acquire().await.unwrap();
            Guard { value: self.1.borrow_mut(), _permit }
        }
    }

    impl<T> Deref for Guard<'_, T> {
        type Target = T;

        fn deref(&self) -> &T {
            &self.value
        }
    }

    impl<T> DerefMut for Guard<'_, T> {
        fn deref_mut(&mut self) -> &mut T {
            &mut self.value
        }
    }
}

pub mod tokio_util {
    pub use tokio_util::sync::CancellationToken;

    pub fn run_until<T>(
        token: &CancellationToken,
        operation: impl Future<Output = T>,
    ) -> impl Future<Output = Option<T>> {
        token.run_until_cancelled(operation)
    }
}
