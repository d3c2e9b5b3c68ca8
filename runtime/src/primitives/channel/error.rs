//! How sending and receiving fail.

use std::fmt;

/// The channel did not take a value, and gives it back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SendError<T> {
    /// The value that was not sent.
    pub value: T,
}

impl<T> SendError<T> {
    /// The value that was not sent.
    pub fn into_value(self) -> T {
        self.value
    }
}

// Leaves the value out, so that `unwrap` and `?` work for any `T`.
impl<T> fmt::Debug for SendError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SendError").finish_non_exhaustive()
    }
}

impl<T> fmt::Display for SendError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("channel send failed")
    }
}

impl<T> std::error::Error for SendError<T> {}

/// No further value will come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RecvError;

impl fmt::Display for RecvError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("channel closed: no more messages")
    }
}

impl std::error::Error for RecvError {}

/// Why a broadcast subscriber got no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BroadcastRecvError {
    /// It fell behind and missed exactly this many values. The next one is the oldest still held.
    Lagged(usize),
    /// Every sender is gone, and it has received all that they sent.
    Closed,
}

impl fmt::Display for BroadcastRecvError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lagged(1) => f.write_str("receiver lagged: missed 1 message"),
            Self::Lagged(missed) => write!(f, "receiver lagged: missed {missed} messages"),
            Self::Closed => RecvError.fmt(f),
        }
    }
}

impl std::error::Error for BroadcastRecvError {}
