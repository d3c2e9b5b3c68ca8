//! Converting a future's output. An `async` block would keep two copies of the future.

use std::pin::Pin;
use std::task::{Context, Poll};

#[inline]
pub(super) fn map<F: Future, U>(
    future: F,
    convert: impl Fn(F::Output) -> U,
) -> impl Future<Output = U> {
    Map { future, convert }
}

pin_project_lite::pin_project! {
    struct Map<F, C> {
        #[pin]
        future: F,
        convert: C,
    }
}

impl<F: Future, U, C: Fn(F::Output) -> U> Future for Map<F, C> {
    type Output = U;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<U> {
        let this = self.project();
        this.future.poll(cx).map(this.convert)
    }
}
