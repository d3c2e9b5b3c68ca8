//! chaski's own primitives and consumers, in every order and cancelled at every point.

mod channels;
mod consumers;
mod locks;
mod owners;
