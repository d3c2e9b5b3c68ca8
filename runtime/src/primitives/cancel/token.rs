//! The cancellation token.

use std::fmt;
use std::pin::Pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::task::{Context, Poll};

use super::Running;
use super::tree::{Span, Tree};
use crate::wait::{Lock, Operation, Shared, Turn, WaitQueue, Waiter, Wakes};

/// A request to stop, which travels down to linked children and never up or across.
///
/// Clones are the same token. A token never starts, owns or aborts a task: workers look at it where
/// they can stop. Dropping a token cancels nothing, and its descendants stay linked to its ancestors.
///
/// ```
/// use chaski::{cancel::CancellationToken, task::spawn};
///
/// chaski::block_on(async {
///     let service = CancellationToken::new();
///     let request = service.child_token();
///     let worker = spawn(async move { request.cancelled().await });
///     service.cancel();
///     worker.await.unwrap();
/// });
/// ```
pub struct CancellationToken {
    node: Shared<Node>,
}

struct Node {
    /// Set under the tree's lock, as the node leaves the tree.
    cancelled: AtomicBool,
    waiters: Lock<WaitQueue>,
    tree: Shared<Lock<Tree<Member>>>,
    span: Span,
}

/// The tree's hold on a node, which ends when the node is cancelled or its last handle is dropped.
struct Member {
    node: Shared<Node>,
    handles: usize,
}

impl CancellationToken {
    /// Makes a token with no parent.
    #[inline]
    pub fn new() -> Self {
        let tree = Shared::new(Lock::new(Tree::new()));
        Self::insert(&tree, &mut tree.lock(), None)
    }

    /// Makes a token that is cancelled with this one, at once if this one already is.
    #[inline]
    pub fn child_token(&self) -> Self {
        let mut tree = self.node.tree.lock();
        if self.is_cancelled() {
            // Nothing can tell two cancelled tokens apart.
            return Self { node: Shared::clone(&self.node) };
        }
        Self::insert(&self.node.tree, &mut tree, Some(self.node.span))
    }

    #[inline]
    fn insert(
        shared: &Shared<Lock<Tree<Member>>>,
        tree: &mut Tree<Member>,
        parent: Option<Span>,
    ) -> Self {
        let member = tree.insert(parent, |span| {
            let node = Node {
                cancelled: AtomicBool::new(false),
                waiters: Lock::new(WaitQueue::default()),
                tree: Shared::clone(shared),
                span,
            };
            Member { node: Shared::new(node), handles: 1 }
        });
        Self { node: Shared::clone(&member.node) }
    }

    /// Cancels this token and its descendants, to any depth. It does not wait for anyone to stop.
    #[inline]
    pub fn cancel(&self) {
        self.node.tree.update(|tree, wakes| {
            if !self.is_cancelled() {
                tree.prune(self.node.span, |Member { node, .. }| {
                    node.cancelled.store(true, Release);
                    node.waiters.lock().release_all(wakes);
                });
            }
        });
    }

    /// Whether this token or one of its ancestors has been cancelled.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.node.cancelled.load(Acquire)
    }

    /// Waits until the token is cancelled.
    ///
    /// # Cancel safety
    ///
    /// A cancelled token stays cancelled, so dropping the future loses nothing.
    #[inline]
    #[track_caller]
    pub fn cancelled(&self) -> Cancelled<'_> {
        Cancelled { token: self, waiter: Waiter::new() }
    }

    /// Awaits `operation` once, or drops it as soon as the token is cancelled.
    ///
    /// The token is looked at before each poll, so on a cancelled token the operation never starts.
    ///
    /// ```
    /// use chaski::cancel::{CancellationToken, Run};
    ///
    /// chaski::block_on(async {
    ///     let stop = CancellationToken::new();
    ///     assert_eq!(stop.run(async { 1 }).await, Run::Completed(1));
    ///     stop.cancel();
    ///     assert_eq!(stop.run(async { 2 }).await, Run::Cancelled);
    /// });
    /// ```
    ///
    /// # Cancel safety
    ///
    /// As safe as `operation`, which is dropped with this future.
    #[inline]
    #[track_caller]
    pub fn run<F: IntoFuture>(&self, operation: F) -> Running<'_, F::IntoFuture> {
        Running::new(self.cancelled(), operation.into_future())
    }

    /// Changes the count of handles, which matters only until the token is cancelled.
    #[inline]
    fn count_handles(&self, change: isize) {
        if self.is_cancelled() {
            return;
        }
        let mut tree = self.node.tree.lock();
        if !self.is_cancelled()
            && let Some(member) = tree.get_mut(self.node.span)
        {
            member.handles = member.handles.wrapping_add_signed(change);
            if member.handles == 0 {
                tree.remove(self.node.span);
            }
        }
    }
}

impl Clone for CancellationToken {
    #[inline]
    fn clone(&self) -> Self {
        self.count_handles(1);
        Self { node: Shared::clone(&self.node) }
    }
}

impl Drop for CancellationToken {
    #[inline]
    fn drop(&mut self) {
        self.count_handles(-1);
    }
}

impl Default for CancellationToken {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for CancellationToken {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CancellationToken").field("cancelled", &self.is_cancelled()).finish()
    }
}

/// The future of [`CancellationToken::cancelled`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct Cancelled<'a> {
    pub(super) token: &'a CancellationToken,
    waiter: Waiter,
}

impl Future for Cancelled<'_> {
    type Output = ();

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let Self { token, waiter } = self.get_mut();
        waiter.poll(&token.node.waiters, &mut Observe(token), cx)
    }
}

impl Drop for Cancelled<'_> {
    #[inline]
    fn drop(&mut self) {
        self.waiter.cancel(&self.token.node.waiters, &mut Observe(self.token));
    }
}

struct Observe<'a>(&'a CancellationToken);

impl Operation for Observe<'_> {
    type State = WaitQueue;
    type Output = ();

    const WAITS_FOR: &'static str = "a cancellation token";

    #[inline]
    fn queue(waiters: &mut WaitQueue) -> &mut WaitQueue {
        waiters
    }

    #[inline]
    fn attempt(&mut self, _: &mut WaitQueue, _: Turn, _: &mut Wakes) -> Option<()> {
        self.0.is_cancelled().then_some(())
    }
}
