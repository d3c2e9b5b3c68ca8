//! The bounded and unbounded channel: a queue with any number of senders and receivers.

mod receiver;
mod sender;

use std::collections::VecDeque;

pub use receiver::{Receiver, Recv};
pub use sender::{Reserve, Sender, SenderPermit, Sending};

use crate::wait::{Lock, Permits, Shared, WaitQueue, Wakes};

/// A buffer larger than this shrinks as it empties, so that a burst does not cost memory for good.
const KEPT_BYTES: usize = 64 << 10;

/// Makes a channel that holds up to `capacity` values. Senders wait for room in turn.
///
/// ```
/// chaski::block_on(async {
///     let (sender, receiver) = chaski::channel::channel(1);
///     sender.send("first").await.unwrap();
///     assert!(sender.try_send("no room").is_err());
///     drop(sender);
///     assert_eq!(receiver.recv().await, Some("first"));
///     assert_eq!(receiver.recv().await, None);
/// });
/// ```
///
/// # Panics
///
/// If `capacity` is zero.
#[inline]
#[track_caller]
pub fn channel<T>(capacity: usize) -> (Sender<T>, Receiver<T>) {
    assert!(capacity > 0, "a channel's `capacity` must be positive");
    let shared = Shared::new_with(|| {
        Lock::new(State {
            buffer: VecDeque::new(),
            room: Permits::new(capacity),
            waiting_receivers: WaitQueue::default(),
            senders: 1,
            receivers: 1,
            closed: false,
        })
    });
    (Sender { shared: Shared::clone(&shared) }, Receiver::new(shared))
}

/// Makes a channel that never makes a sender wait.
#[inline]
pub fn unbounded_channel<T>() -> (Sender<T>, Receiver<T>) {
    channel(usize::MAX)
}

struct State<T> {
    buffer: VecDeque<T>,
    /// One permit is out for each value in the buffer, each reservation and each chosen sender.
    room: Permits,
    waiting_receivers: WaitQueue,
    senders: usize,
    receivers: usize,
    /// No further value can enter the buffer.
    closed: bool,
}

impl<T> State<T> {
    /// Adds a value for which the caller has taken room.
    #[inline(always)]
    fn push(&mut self, value: T, wakes: &mut Wakes) {
        self.buffer.push_back(value);
        if !self.waiting_receivers.is_empty() {
            self.wake_receiver(wakes);
        }
    }

    /// Wakes the first `recv` in the queue, and the streams ahead of it, which may never be polled.
    #[inline(never)]
    fn wake_receiver(&mut self, wakes: &mut Wakes) {
        while let Some(wants) = self.waiting_receivers.first_wants() {
            self.waiting_receivers.choose_first(wakes);
            if wants > 0 {
                break;
            }
        }
    }

    #[inline(always)]
    fn pop(&mut self, wakes: &mut Wakes) -> Option<T> {
        if self.buffer.is_empty() {
            return None;
        }
        // The value leaves last, so that a large one is not copied to be kept meanwhile.
        self.room.release(1, wakes);
        if self.buffer.len() == 1 && self.buffer.capacity() * size_of::<T>() > KEPT_BYTES {
            self.shrink();
        }
        self.buffer.pop_front()
    }

    #[cold]
    fn shrink(&mut self) {
        self.buffer.shrink_to_fit();
    }

    #[inline]
    fn close(&mut self, wakes: &mut Wakes) {
        self.closed = true;
        self.room.waiters.release_all(wakes);
        self.waiting_receivers.release_all(wakes);
    }
}
