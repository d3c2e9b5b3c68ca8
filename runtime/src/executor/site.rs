//! Where in the user's code an operation was made, for the test harness's reports.

/// A place in the source under the `testing` feature, and nothing otherwise.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    #[cfg(feature = "testing")]
    #[expect(dead_code)]
    location: &'static std::panic::Location<'static>,
}

impl Site {
    #[inline(always)]
    #[track_caller]
    pub(crate) fn caller() -> Self {
        Self {
            #[cfg(feature = "testing")]
            location: std::panic::Location::caller(),
        }
    }

    /// Notes that the running task is about to wait here.
    #[inline(always)]
    pub(crate) fn waits_for(self, _what: &'static str) {}
}
