//! A source that can be read from a `poll` function.
//!
//! An advancement borrows its source, so safe code cannot keep both side by side. Here the borrow
//! moves into each advancement, which hands it back with its result.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;

use crate::primitives::iter::consume::feed::{Feed, ReadOf};

pub(super) trait Reader<Src: Feed> {
    /// Whether the next [`poll_read`](Self::poll_read) would begin a new advancement.
    fn is_idle(&self) -> bool;

    /// Polls the pending advancement, or a new one.
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<ReadOf<Src>>;

    /// Drops the pending advancement, if any, after which nothing more is read.
    fn abandon(self: Pin<&mut Self>);
}

pub(super) fn reader<'s, Src: Feed>(feed: &'s mut Src) -> impl Reader<Src> {
    let begin = |feed: &'s mut Src| async move { (feed.next().await, feed) };
    Lending { idle: Some(feed), begin, advancement: None }
}

pin_project! {
    struct Lending<'s, Src, Begin, A> {
        idle: Option<&'s mut Src>,
        begin: Begin,
        #[pin]
        advancement: Option<A>,
    }
}

impl<'s, Src: Feed, Begin, A> Reader<Src> for Lending<'s, Src, Begin, A>
where
    Begin: Fn(&'s mut Src) -> A,
    A: Future<Output = (Src::Raw, &'s mut Src)>,
{
    #[inline(always)]
    fn is_idle(&self) -> bool {
        self.idle.is_some()
    }

    #[inline(always)]
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<ReadOf<Src>> {
        let mut this = self.project();
        if let Some(feed) = this.idle.take() {
            this.advancement.set(Some((this.begin)(feed)));
        }
        let Some(advancement) = this.advancement.as_pin_mut() else { return Poll::Pending };
        let (raw, feed) = ready!(advancement.poll(cx));
        *this.idle = Some(feed);
        Poll::Ready(Src::classify(raw))
    }

    fn abandon(self: Pin<&mut Self>) {
        self.project().advancement.set(None);
    }
}
