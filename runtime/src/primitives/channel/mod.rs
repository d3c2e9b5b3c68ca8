//! Channels. Their ends can be cloned, sent to other threads and used under any executor.

mod broadcast;
mod error;
mod oneshot;
mod queue;
mod watch;

pub use broadcast::{BroadcastReceiver, BroadcastRecv, BroadcastSender, broadcast};
pub use error::{BroadcastRecvError, RecvError, SendError};
pub use oneshot::{OneshotReceiver, OneshotRecv, OneshotSender, oneshot};
pub use queue::{
    Receiver, Recv, Reserve, Sender, SenderPermit, Sending, channel, unbounded_channel,
};
pub use watch::{Changed, WatchReceiver, WatchSender, watch};
