//! Ctrl-C and `SIGTERM`, as futures.
//!
//! A signal is caught only while a [`Signal`] listens for it. At other times it does what it did
//! before, so a second Ctrl-C ends a program that is slow to act on the first.
//!
//! ```no_run
//! use chaski::cancel::CancellationToken;
//!
//! # chaski::block_on(async {
//! let stop = CancellationToken::new();
//! let (signal, token) = (chaski::signal::shutdown(), stop.clone());
//! chaski::task::spawn(async move { signal.await.map(|()| token.cancel()) });
//! stop.cancelled().await;
//! # });
//! ```

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::c_int;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};
use std::{fmt, io};

use signal_hook::SigId;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::executor::budget;
use crate::net::socket::Socket;
use crate::reactor::Direction;
use crate::sys::net::{self as sys, Doorbell};
use crate::wait::Waiter;

/// Listens for Ctrl-C (`SIGINT`).
///
/// # Cancel safety
///
/// See [`Signal`].
#[track_caller]
pub fn ctrl_c() -> Signal {
    Signal::new(&[SIGINT])
}

/// Listens for `SIGTERM`, with which service managers ask a program to end.
///
/// # Cancel safety
///
/// See [`Signal`].
#[track_caller]
pub fn terminate() -> Signal {
    Signal::new(&[SIGTERM])
}

/// Listens for either Ctrl-C or `SIGTERM`.
///
/// # Cancel safety
///
/// See [`Signal`].
#[track_caller]
pub fn shutdown() -> Signal {
    Signal::new(&[SIGINT, SIGTERM])
}

/// Completes when its signal arrives, or with the reason why it cannot listen.
///
/// It listens from the moment it is made, not from its first poll, until it completes or is
/// dropped. Every listener, in every runtime, sees each signal.
///
/// # Cancel safety
///
/// Dropping it forgets a signal that it has not reported. In a loop, make it once and await
/// `&mut signal`.
#[must_use = "the signal is caught only while this value exists"]
pub struct Signal {
    /// `None` once it has completed.
    listener: Option<io::Result<Listener>>,
}

struct Listener {
    _hooks: Vec<Hook>,
    doorbell: Socket<Doorbell>,
    waiter: Waiter,
}

impl Signal {
    #[track_caller]
    fn new(signals: &[c_int]) -> Self {
        let waiter = Waiter::new();
        let listener = sys::doorbell().and_then(|(doorbell, button)| {
            let doorbell = Socket::new(doorbell)?;
            let hooks = signals.iter().map(|&signal| Hook::new(signal, button.try_clone()?));
            Ok(Listener { _hooks: hooks.collect::<io::Result<_>>()?, doorbell, waiter })
        });
        Self { listener: Some(listener) }
    }
}

impl Future for Signal {
    type Output = io::Result<()>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let mut result = Ok(());
        if let Some(Ok(Listener { doorbell, waiter, .. })) = &mut self.listener {
            // signal-hook probes the socket with an empty datagram, which is no signal.
            let rung = || {
                while doorbell.inner.recv(&mut [0])? == 0 {}
                Ok(())
            };
            result = ready!(doorbell.registration.poll_io(Direction::Read, waiter, cx, rung));
        } else {
            ready!(budget::poll_spend(cx));
        }
        Poll::Ready(
            self.listener.take().expect("a `Signal` was polled after it completed").and(result),
        )
    }
}

impl fmt::Debug for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Signal").finish_non_exhaustive()
    }
}

/// One listener's claim on one signal.
struct Hook {
    signal: c_int,
    action: SigId,
}

/// A handler cannot safely be removed, so it carries out the default action when nobody listens.
struct Audience {
    size: usize,
    is_empty: Arc<AtomicBool>,
}

fn audiences() -> MutexGuard<'static, BTreeMap<c_int, Audience>> {
    static AUDIENCES: Mutex<BTreeMap<c_int, Audience>> = Mutex::new(BTreeMap::new());
    AUDIENCES.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Hook {
    fn new(signal: c_int, button: Doorbell) -> io::Result<Self> {
        let mut audiences = audiences();
        let audience = match audiences.entry(signal) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let is_empty = Arc::new(AtomicBool::new(true));
                if sys::has_default_action(signal) {
                    signal_hook::flag::register_conditional_default(signal, Arc::clone(&is_empty))?;
                }
                entry.insert(Audience { size: 0, is_empty })
            }
        };
        let action = sys::ring_on(signal, button)?;
        audience.size += 1;
        audience.is_empty.store(false, SeqCst);
        Ok(Self { signal, action })
    }
}

impl Drop for Hook {
    fn drop(&mut self) {
        if let Some(audience) = audiences().get_mut(&self.signal) {
            audience.size -= 1;
            audience.is_empty.store(audience.size == 0, SeqCst);
        }
        signal_hook::low_level::unregister(self.action);
    }
}
