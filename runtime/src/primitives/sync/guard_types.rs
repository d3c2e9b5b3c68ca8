//! The public futures and guards of one way to hold a lock, which differ only in their names.

/// Declares a guard and the future that yields it, each in a borrowing and an owning form.
macro_rules! guard_types {
    (
        $lock:ident as $mode:ident $(, $deref_mut:ident)?:
        $method:ident -> $future:ident -> $guard:ident,
        $owned_method:ident -> $owned_future:ident -> $owned_guard:ident
    ) => {
        #[doc = concat!("The future of [`", stringify!($lock), "::", stringify!($method), "`].")]
        #[derive(Debug)]
        #[must_use = "futures do nothing unless awaited"]
        pub struct $future<'a, T>(Acquire<'a, T, $mode>);

        impl<'a, T> Future for $future<'a, T> {
            type Output = $guard<'a, T>;

            #[inline]
            fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
                self.0.poll(cx).map($guard)
            }
        }

        #[doc = concat!("The future of [`", stringify!($lock), "::", stringify!($owned_method), "`].")]
        #[derive(Debug)]
        #[must_use = "futures do nothing unless awaited"]
        pub struct $owned_future<'a, T>(Acquire<'a, T, $mode>, &'a $lock<T>);

        impl<T> Future for $owned_future<'_, T> {
            type Output = $owned_guard<T>;

            #[inline]
            fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
                self.0.poll(cx).map(|access| $owned_guard(access.into_owned(&self.1.guarded)))
            }
        }

        #[doc = concat!("Holds what [`", stringify!($lock), "::", stringify!($method), "`] took")]
        /// until it is dropped.
        #[must_use = "dropping the guard releases the lock"]
        pub struct $guard<'a, T>(Borrowed<'a, T, $mode>);

        #[doc = concat!("A [`", stringify!($guard), "`] that keeps its lock alive.")]
        #[must_use = "dropping the guard releases the lock"]
        pub struct $owned_guard<T>(Owned<T, $mode>);

        guard_types!(@deref $guard<'_, T> $(, $deref_mut)?);
        guard_types!(@deref $owned_guard<T> $(, $deref_mut)?);
    };
    (@deref $guard:ty $(, $deref_mut:ident)?) => {
        impl<T> std::ops::Deref for $guard {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                &self.0
            }
        }

        $(impl<T> std::ops::$deref_mut for $guard {
            #[inline]
            fn deref_mut(&mut self) -> &mut T {
                &mut self.0
            }
        })?

        impl<T: fmt::Debug> fmt::Debug for $guard {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                T::fmt(self, f)
            }
        }
    };
}

pub(super) use guard_types;
