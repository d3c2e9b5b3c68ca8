//! The builder's policy options. Each exists only where its stage can fail.
//!
//! A policy comes together with its reporter, so `CollectAll` cannot be left without one.

use std::marker::PhantomData;

use super::Consumer;
use super::callback::{Awaited, Borrows, Call, Direct, NoCallback, Takes};
use super::feed::{Feed, Split};
use super::mode::Awaits;
use super::reporter::{OfAttempt, OfError, Silent};
use super::shape::{Batches, Each};
use crate::primitives::ErrorPolicy;

impl<'a, T, E, Mode, Src, Sh, Cb, CallRep> Consumer<'a, Mode, Split<Src>, Sh, Cb, Silent, CallRep>
where
    Src: Feed<Value = Result<T, E>>,
{
    /// Sets the policy for `Err` items. `report` sees each error unless the policy is `Ignore`;
    /// under `FailFast` it does so before the outcome is returned.
    pub fn item_errors<F: FnMut(&E)>(
        mut self,
        policy: ErrorPolicy,
        report: F,
    ) -> Consumer<'a, Mode, Split<Src>, Sh, Cb, OfError<Direct, F>, CallRep> {
        self.options.item_policy = policy;
        self.with_reporters(|_, other| (OfError(report, PhantomData), other))
    }

    /// [`item_errors`](Self::item_errors) with an async reporter, which finishes before another
    /// item is requested or callback is started.
    pub fn item_errors_async<F: AsyncFnMut(&E)>(
        mut self,
        policy: ErrorPolicy,
        report: F,
    ) -> Consumer<'a, Mode, Split<Src>, Sh, Cb, OfError<Awaited, F>, CallRep>
    where
        Mode: Awaits,
    {
        self.options.item_policy = policy;
        self.with_reporters(|_, other| (OfError(report, PhantomData), other))
    }

    /// Counts `Err` items, drops them and goes on.
    pub fn ignore_item_errors(mut self) -> Self {
        self.options.item_policy = ErrorPolicy::Ignore;
        self
    }
}

impl<Mode, Src, Sh> Consumer<'_, Mode, Split<Src>, Sh, NoCallback> {
    /// Sets the policy of `collect` for `Err` items, with no reporter. Under `CollectAll` the
    /// outcome's `failures` keeps every error.
    pub fn item_policy(mut self, policy: ErrorPolicy) -> Self {
        self.options.item_policy = policy;
        self
    }
}

/// The options for failed callbacks, under the names that one shape gives them.
macro_rules! callback_options {
    ($shape:ty, $input:ty, $set:ident, $set_async:ident, $ignore:ident) => {
        callback_options! {
            @set $shape, $set, $set_async, Borrows, OfAttempt, (&$input, &X),
            "the attempted input and the error"
        }
        callback_options! {
            @set $shape, $set, $set_async, Takes, OfError, (&X),
            "the error alone, since the callback took the input,"
        }

        impl<T, X, Mode, Src: Feed<Value = T>, Ownership, Style, C, ItemRep>
            Consumer<'_, Mode, Src, $shape, Call<Ownership, Style, C, Result<(), X>>, ItemRep>
        {
            /// Counts failed calls, drops their inputs and errors, and goes on.
            pub fn $ignore(mut self) -> Self {
                self.options.callback_policy = ErrorPolicy::Ignore;
                self
            }
        }
    };
    (
        @set $shape:ty, $set:ident, $set_async:ident, $ownership:ty, $reporter:ident,
        ($($argument:ty),+), $sees:literal
    ) => {
        impl<'a, T, X, Mode, Src: Feed<Value = T>, Style, C, ItemRep>
            Consumer<'a, Mode, Src, $shape, Call<$ownership, Style, C, Result<(), X>>, ItemRep>
        {
            /// Sets the policy for failed calls, none of which is ever retried. `report` sees
            #[doc = $sees]
            /// unless the policy is `Ignore`.
            pub fn $set<F: FnMut($($argument),+)>(
                mut self,
                policy: ErrorPolicy,
                report: F,
            ) -> Consumer<
                'a, Mode, Src, $shape, Call<$ownership, Style, C, Result<(), X>>, ItemRep,
                $reporter<Direct, F>,
            > {
                self.options.callback_policy = policy;
                self.with_reporters(|other, _| (other, $reporter(report, PhantomData)))
            }

            #[doc = concat!("`", stringify!($set), "` with an async reporter,")]
            /// which finishes before another item is requested or callback is started.
            pub fn $set_async<F: AsyncFnMut($($argument),+)>(
                mut self,
                policy: ErrorPolicy,
                report: F,
            ) -> Consumer<
                'a, Mode, Src, $shape, Call<$ownership, Style, C, Result<(), X>>, ItemRep,
                $reporter<Awaited, F>,
            >
            where
                Mode: Awaits,
            {
                self.options.callback_policy = policy;
                self.with_reporters(|other, _| (other, $reporter(report, PhantomData)))
            }
        }
    };
}

callback_options!(Each, T, callback_errors, callback_errors_async, ignore_callback_errors);
callback_options!(Batches<T>, Vec<T>, batch_errors, batch_errors_async, ignore_batch_errors);
