//! `std.async.channel`. Each wait is as cancel safe as its namesake in [`crate::channel`].

pub use self::{
    OneshotReceiver as RawOneshotReceiver, OneshotSender as RawOneshotSender,
    Receiver as RawReceiver, Sender as RawSender, SenderPermit as RawSenderPermit,
};
use super::{clamp_count, to_int};
use crate::channel::{self as inner, OneshotRecv, Recv, Sending};
pub use crate::channel::{
    BroadcastReceiver, BroadcastRecvError, OneshotReceiver, RecvError, SendError, WatchReceiver,
    WatchSender, watch,
};
use crate::iter::AsyncIterator;
use crate::primitives::iter::Then;
use crate::wait::Lock;

/// Makes a channel that holds up to `buffer` values, and at least one.
#[track_caller]
pub fn channel<T>(buffer: i64) -> (Sender<T>, Receiver<T>) {
    let (sender, receiver) = inner::channel(clamp_count(buffer, 1));
    (Sender(sender), Receiver(receiver))
}

/// Makes a channel that never makes a sender wait.
pub fn unbounded_channel<T>() -> (Sender<T>, Receiver<T>) {
    let (sender, receiver) = inner::unbounded_channel();
    (Sender(sender), Receiver(receiver))
}

/// Makes a channel for one value.
#[track_caller]
pub fn oneshot<T>() -> (OneshotSender<T>, OneshotReceiver<T>) {
    let (sender, receiver) = inner::oneshot();
    (OneshotSender(sender), receiver)
}

/// Makes a channel that gives each subscriber a copy of each value.
///
/// # Panics
///
/// If `capacity` is not positive.
#[track_caller]
pub fn broadcast<T: Clone>(capacity: i64) -> (BroadcastSender<T>, BroadcastReceiver<T>) {
    let (sender, receiver) = inner::broadcast(clamp_count(capacity, 0));
    (BroadcastSender(sender), receiver)
}

/// Sends values into a channel. The channel closes when the last clone is dropped.
pub struct Sender<T>(inner::Sender<T>);

impl<T> Sender<T> {
    /// Waits for room, and sends `value`. Fails if the channel is closed.
    #[inline]
    #[track_caller]
    pub fn send(&self, value: T) -> Sending<'_, T> {
        self.0.send(value)
    }

    /// Sends `value` if there is room now. Fails if the channel is full or closed.
    #[inline]
    pub fn try_send(&self, value: T) -> Result<(), SendError<T>> {
        self.0.try_send(value)
    }

    /// Waits for room, and keeps it for one value.
    #[track_caller]
    pub fn reserve(&self) -> impl Future<Output = Result<SenderPermit<T>, SendError<()>>> {
        Then::new(self.0.reserve(), |room| room.map(|permit| SenderPermit(Lock::new(Some(permit)))))
    }

    /// Whether the channel was closed, or has no receiver left.
    pub fn is_closed(&self) -> bool {
        self.0.is_closed()
    }
}

/// Room for one value. Dropping it unused gives the room back.
pub struct SenderPermit<T>(Lock<Option<inner::SenderPermit<T>>>);

impl<T> SenderPermit<T> {
    /// Sends `value` without waiting. Fails if the permit has been used or the channel closed.
    pub fn send(&self, value: T) -> Result<(), SendError<T>> {
        let Some(permit) = self.0.lock().take() else { return Err(SendError { value }) };
        permit.send(value)
    }
}

/// Takes values from a channel. Clones share one queue.
pub struct Receiver<T>(inner::Receiver<T>);

impl<T> Receiver<T> {
    /// Waits for the next value. `None` means that the channel is closed and empty.
    #[inline]
    #[track_caller]
    pub fn recv(&self) -> Recv<'_, T> {
        self.0.recv()
    }

    /// The next value, if there is one now.
    #[inline]
    pub fn try_recv(&self) -> Option<T> {
        self.0.try_recv()
    }

    /// Refuses further values, and keeps those in the channel. While a clone is waiting for a value
    /// it does nothing, and returns false.
    pub fn close(&self) -> bool {
        self.0.close_if_idle()
    }
}

impl<T> AsyncIterator for Receiver<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Option<T>> {
        self.recv()
    }
}

/// Sends the one value.
pub struct OneshotSender<T>(inner::OneshotSender<T>);

impl<T> OneshotSender<T> {
    /// Sends `value`, or gives it back if one has been sent or no receiver is left.
    pub fn send(&self, value: T) -> Result<(), T> {
        self.0.clone().send(value)
    }
}

/// Sends to every subscriber. The channel closes when the last clone is dropped.
pub struct BroadcastSender<T>(inner::BroadcastSender<T>);

impl<T> BroadcastSender<T> {
    /// Sends `value` to the current subscribers and says how many they are. Fails if there is none.
    #[inline]
    pub fn send(&self, value: T) -> Result<i64, SendError<T>> {
        self.0.send(value).map(to_int)
    }

    /// Makes a subscriber to the values that are sent from now on.
    pub fn subscribe(&self) -> BroadcastReceiver<T> {
        self.0.subscribe()
    }
}

clone_handle!(Sender, Receiver, OneshotSender, BroadcastSender);
opaque_debug!(Sender, SenderPermit, Receiver, OneshotSender, BroadcastSender);
incan_errors!(RecvError, BroadcastRecvError);

free_functions! {
    Sender::send as fn sender_send<T>(sender: &Sender<T>, value: T) -> Sending<'_, T>;
    Sender::try_send as fn sender_try_send<T>(sender: &Sender<T>, value: T) -> Result<(), SendError<T>>;
    Sender::reserve as fn sender_reserve<T>(sender: &Sender<T>)
        -> impl Future<Output = Result<SenderPermit<T>, SendError<()>>>;
    Sender::is_closed as fn sender_is_closed<T>(sender: &Sender<T>) -> bool;
    SenderPermit::send as fn sender_permit_send<T>(permit: &SenderPermit<T>, value: T)
        -> Result<(), SendError<T>>;
    Receiver::recv as fn receiver_recv<T>(receiver: &Receiver<T>) -> Recv<'_, T>;
    Receiver::try_recv as fn receiver_try_recv<T>(receiver: &Receiver<T>) -> Option<T>;
    Receiver::close as fn receiver_close<T>(receiver: &Receiver<T>) -> bool;
    OneshotSender::send as fn oneshot_sender_send<T>(sender: &OneshotSender<T>, value: T) -> Result<(), T>;
    OneshotReceiver::recv as fn oneshot_receiver_recv<T>(receiver: &OneshotReceiver<T>)
        -> OneshotRecv<'_, T>;
}
