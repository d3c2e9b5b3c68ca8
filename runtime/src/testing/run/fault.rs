//! What went wrong in one run.

use std::panic;
use std::sync::Once;

use crate::executor::observer::Observer;
use crate::executor::unwind::{self, Payload};
use crate::testing::FailureKind;
use crate::testing::report::{self, Census};

pub(in crate::testing) struct Fault {
    pub(in crate::testing) kind: FailureKind,
    pub(in crate::testing) text: String,
    /// What a Rust programmer can do about it, or nothing.
    pub(in crate::testing) advice: &'static str,
    /// Where the panic began, if it is one.
    pub(in crate::testing) place: Option<String>,
    payload: Option<Payload>,
}

impl Fault {
    pub(in crate::testing) fn new(kind: FailureKind, text: String) -> Box<Self> {
        Box::new(Self { kind, text, advice: "", place: None, payload: None })
    }

    /// The test cannot finish. A task that died unnoticed is a likely cause, so any are named.
    pub(super) fn stuck(
        kind: FailureKind,
        text: String,
        advice: &'static str,
        observer: &Observer,
    ) -> Box<Self> {
        Box::new(Self { advice, ..*Self::new(kind, text + &aside_on_panics(observer)) })
    }

    #[cold]
    pub(super) fn panicked(observer: &Observer, payload: Payload) -> Box<Self> {
        let place = observer.panic_place.take();
        let panic = report::panic(place.as_deref(), unwind::message(&payload));
        let text = format!("the test {panic}{}", aside_on_panics(observer));
        Box::new(Self { kind: FailureKind::Panic, text, advice: "", place, payload: Some(payload) })
    }

    pub(super) fn check_leftovers(observer: &Observer) -> Result<(), Box<Self>> {
        let leftovers = Census::new(observer).list(|task| task.id.is_some());
        if leftovers.is_empty() {
            return Ok(());
        }
        let text = format!("the test has finished, and left these tasks alive\n\n{leftovers}");
        Err(Self::new(FailureKind::Leftovers, text))
    }

    #[inline]
    pub(super) fn check_panics(observer: &Observer) -> Result<(), Box<Self>> {
        let panics = observer.panics.borrow();
        let unobserved = panics.iter().find(|panic| !panic.error.was_observed());
        let Some(first) = unobserved.filter(|_| !observer.allows_panics.get()) else {
            return Ok(());
        };
        let text = report::unobserved_panics(observer);
        let advice = "Await the task's handle, or call `testing::allow_task_panics()` in the test.";
        let (kind, place) = (FailureKind::UnobservedPanic, first.place.clone());
        Err(Box::new(Self { kind, text, advice, place, payload: None }))
    }

    /// Whether `other` is the same bug, as far as one can tell: values in a message may differ.
    pub(in crate::testing) fn is_like(&self, other: &Self) -> bool {
        self.kind == other.kind && self.place == other.place
    }

    /// Goes on with the test's own panic, or starts one with the report.
    #[cold]
    #[track_caller]
    pub(in crate::testing) fn raise(self) -> ! {
        match self.payload {
            Some(payload) => panic::resume_unwind(payload),
            None => panic!("{}", format!("{}\n\n{}", self.text, self.advice).trim_end()),
        }
    }
}

fn aside_on_panics(observer: &Observer) -> String {
    let panics = report::unobserved_panics(observer);
    if panics.is_empty() { panics } else { format!("\n\nEarlier, {panics}") }
}

/// Wraps the process's panic hook, to learn where a test's panics begin and to mute the thousands
/// that a search may cause. Panics anywhere else reach the earlier hook as before.
pub(in crate::testing) fn watch_panics() {
    static WRAPPED: Once = Once::new();
    if std::thread::panicking() {
        return;
    }
    WRAPPED.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let is_muted = Observer::with(|observer| {
                observer.panic_place.set(panic.location().map(ToString::to_string));
                observer.mutes_panics
            });
            if is_muted != Some(true) {
                earlier(panic);
            }
        }));
    });
}
