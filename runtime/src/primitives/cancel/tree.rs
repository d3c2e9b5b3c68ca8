//! The links between tokens that have not been cancelled.
//!
//! A tree is kept as a ring of brackets, in which a token's descendants lie between its own two:
//!
//! ```text
//! (root  (a  (b  b)  a)  (c  c)  root)
//! ```
//!
//! Cancelling walks from one bracket to the other, so depth needs no recursion. Dropping a token
//! takes out its two brackets, which leaves its descendants inside its ancestors.

use slab::Slab;

/// A ring that grew past this many brackets gives them back when at most one token is left.
const KEPT_BRACKETS: usize = 1024;

/// Where a token's brackets are.
#[derive(Clone, Copy)]
pub(super) struct Span {
    open: usize,
    close: usize,
}

struct Bracket<T> {
    previous: usize,
    next: usize,
    /// Only an opening bracket has one.
    member: Option<T>,
}

pub(super) struct Tree<T> {
    brackets: Slab<Bracket<T>>,
}

impl<T> Tree<T> {
    pub(super) fn new() -> Self {
        Self { brackets: Slab::new() }
    }

    /// Adds the last child of `parent` or, to an empty tree, the root.
    #[inline]
    pub(super) fn insert(&mut self, parent: Option<Span>, make: impl FnOnce(Span) -> T) -> &mut T {
        let close = self.insert_before(parent.map(|parent| parent.close));
        let open = self.insert_before(Some(close));
        self.brackets[open].member.insert(make(Span { open, close }))
    }

    #[inline]
    pub(super) fn get_mut(&mut self, span: Span) -> Option<&mut T> {
        self.brackets[span.open].member.as_mut()
    }

    /// Removes one member, and keeps its descendants.
    #[inline]
    pub(super) fn remove(&mut self, span: Span) {
        self.unlink(span.open);
        self.unlink(span.close);
        self.trim();
    }

    /// Removes a member and its descendants, parents first and siblings in order.
    pub(super) fn prune(&mut self, span: Span, mut visit: impl FnMut(T)) {
        let mut key = span.open;
        while key != span.close {
            let bracket = self.unlink(key);
            key = bracket.next;
            if let Some(member) = bracket.member {
                visit(member);
            }
        }
        self.unlink(span.close);
        self.trim();
    }

    #[inline]
    fn insert_before(&mut self, next: Option<usize>) -> usize {
        let key = self.brackets.vacant_key();
        let (previous, next) = next.map_or((key, key), |next| (self.brackets[next].previous, next));
        self.brackets.insert(Bracket { previous, next, member: None });
        self.brackets[previous].next = key;
        self.brackets[next].previous = key;
        key
    }

    #[inline]
    fn unlink(&mut self, key: usize) -> Bracket<T> {
        let Bracket { previous, next, .. } = self.brackets[key];
        self.brackets[previous].next = next;
        self.brackets[next].previous = previous;
        self.brackets.remove(key)
    }

    #[inline]
    fn trim(&mut self) {
        if self.brackets.len() <= 2 && self.brackets.capacity() > KEPT_BRACKETS {
            self.brackets.shrink_to_fit();
        }
    }
}
