//! The table that leads from an event's token to a descriptor's readiness.
//!
//! A token is a slot and a generation. An event that outlives its registration finds the slot
//! empty or in a later generation, so it never reaches the slot's next owner.

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::Rc;

use mio::Token;
use mio::event::Event;
use slab::Slab;

use super::readiness::Readiness;
use crate::wait::Lock;

const SLOT_BITS: u32 = if usize::BITS >= 64 { 32 } else { 22 };
const SLOT_MASK: usize = (1 << SLOT_BITS) - 1;
/// The last two slots would collide with the reactor's own tokens.
const MAX_SOURCES: usize = SLOT_MASK - 1;

#[derive(Default)]
pub(super) struct Sources {
    slots: RefCell<Slab<(Token, Rc<Lock<Readiness>>)>>,
    generation: Cell<usize>,
}

impl Sources {
    pub(super) fn is_empty(&self) -> bool {
        self.slots.borrow().is_empty()
    }

    pub(super) fn insert(&self, readiness: Rc<Lock<Readiness>>) -> io::Result<Token> {
        let mut slots = self.slots.borrow_mut();
        if slots.len() >= MAX_SOURCES {
            return Err(io::Error::other(format!("a runtime holds at most {MAX_SOURCES} sockets")));
        }
        let generation = self.generation.replace(self.generation.get().wrapping_add(1));
        let token = Token(generation << SLOT_BITS | slots.vacant_key());
        slots.insert((token, readiness));
        Ok(token)
    }

    pub(super) fn remove(&self, token: Token) {
        self.slots.borrow_mut().remove(token.0 & SLOT_MASK);
    }

    pub(super) fn wake_all(&self) {
        // A waker may close a socket, so the table is not borrowed while they run.
        let all: Vec<_> = self.slots.borrow().iter().map(|(_, (_, one))| Rc::clone(one)).collect();
        all.iter().for_each(|readiness| readiness.update(Readiness::open_both));
    }

    #[inline]
    pub(super) fn deliver(&self, event: &Event) {
        if let Some(readiness) = self.find(event.token()) {
            readiness.update(|readiness, wakes| readiness.apply(event, wakes));
        }
    }

    #[inline]
    fn find(&self, token: Token) -> Option<Rc<Lock<Readiness>>> {
        let slots = self.slots.borrow();
        let (current, readiness) = slots.get(token.0 & SLOT_MASK)?;
        (*current == token).then(|| Rc::clone(readiness))
    }
}

#[cfg(all(test, not(chaski_loom)))]
mod tests {
    use super::*;

    #[test]
    fn an_old_token_does_not_find_the_next_owner_of_its_slot() {
        let sources = Sources::default();
        let insert = || sources.insert(Rc::new(Lock::new(Readiness::default()))).unwrap();
        let old = insert();
        sources.remove(old);
        let new = insert();
        assert_eq!(old.0 & SLOT_MASK, new.0 & SLOT_MASK);
        assert!(sources.find(old).is_none());
        assert!(sources.find(new).is_some());
    }
}
