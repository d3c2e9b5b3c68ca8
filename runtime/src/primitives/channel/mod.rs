//! Channels. Their ends can be cloned, sent to other threads and used under any executor.

mod error;
mod oneshot;
mod queue;

pub use error::{RecvError, SendError};
pub use oneshot::{OneshotReceiver, OneshotRecv, OneshotSender, oneshot};
pub use queue::{
    Receiver, Recv, Reserve, Sender, SenderPermit, Sending, channel, unbounded_channel,
};
