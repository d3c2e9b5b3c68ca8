//! The places in the pool's queue, and the wait for one.

use std::future::poll_fn;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::LazyLock;

use crate::wait::{Claim, Lock, Permits, Take, Turn, Wait};

const MAX_QUEUED: usize = 1024;

static PLACES: LazyLock<Lock<Permits>> = LazyLock::new(|| Lock::new(Permits::new(MAX_QUEUED)));

/// A place in the queue.
pub(super) type Place = Permit<&'static Lock<Permits>>;

#[inline]
pub(super) fn try_admit() -> Option<Place> {
    let taken = PLACES.lock().take(1, Turn::Arriving);
    taken.then(|| Permit(&*PLACES))
}

/// Lets one job of a runtime wait for a place at a time. So runtimes take turns, and one that has
/// stopped running is given one place that it cannot use, rather than all of them.
#[derive(Clone)]
pub(crate) struct Turnstile(Rc<Lock<Permits>>);

impl Turnstile {
    #[inline]
    pub(super) fn new() -> Self {
        Self(Rc::new(Lock::new(Permits::new(1))))
    }

    pub(super) async fn admit(self) -> Place {
        let _first_in_line = Permit::take(self.0).await;
        Permit::take(&*PLACES).await
    }
}

/// One of the permits behind `L`, given back on drop.
pub(super) struct Permit<L: Deref<Target = Lock<Permits>>>(L);

impl<L: Deref<Target = Lock<Permits>>> Permit<L> {
    async fn take(permits: L) -> Self {
        let mut wait = Wait::new(&permits, Take::<OnePlace>(PhantomData));
        poll_fn(move |cx| wait.poll(cx)).await;
        Self(permits)
    }
}

impl<L: Deref<Target = Lock<Permits>>> Drop for Permit<L> {
    fn drop(&mut self) {
        self.0.update(|permits, wakes| permits.release(1, wakes));
    }
}

struct OnePlace;

impl Claim for OnePlace {
    const PERMITS: u32 = 1;
    const WAITS_FOR: &'static str = "a place in the blocking pool's queue";
}
