use std::collections::VecDeque;
use std::task::Poll;

use chaski::channel::{SendError, channel, unbounded_channel};
use proptest::prelude::*;

use crate::support::{Drops, Manual, on_drop, panic_message, waker_fn};

#[test]
fn a_capacity_of_zero_is_refused_by_name() {
    assert!(panic_message(|| channel::<()>(0)).contains("`capacity`"));
}

#[test]
fn waiting_senders_get_room_in_turn_and_are_not_overtaken() {
    let (sender, receiver) = channel(1);
    sender.try_send(0).unwrap();
    let [mut first, mut second] = [1, 2].map(|n| Manual::waiting(sender.send(n)));
    assert_eq!(receiver.try_recv(), Some(0));
    assert_eq!((sender.try_send(3), second.is_woken()), (Err(SendError { value: 3 }), false));
    first.finish().unwrap();
    assert_eq!(receiver.try_recv(), Some(1));
    second.finish().unwrap();
    assert_eq!(receiver.try_recv(), Some(2));
}

#[test]
fn a_dropped_send_sends_nothing_and_passes_its_room_on() {
    let (sender, receiver) = channel(1);
    sender.try_send(0).unwrap();
    let [chosen, mut next] = [1, 2].map(|n| Manual::waiting(sender.send(n)));
    receiver.try_recv();
    drop(chosen);
    next.finish().unwrap();
    assert_eq!((receiver.try_recv(), receiver.try_recv()), (Some(2), None));
}

#[test]
fn a_dropped_recv_leaves_the_value_and_wakes_the_next_receiver() {
    let (sender, receiver) = channel(1);
    let [chosen, mut next] = [(); 2].map(|()| Manual::waiting(receiver.recv()));
    sender.try_send(5).unwrap();
    drop(chosen);
    assert_eq!(next.finish(), Some(5));
}

#[test]
fn a_reservation_keeps_its_room_until_it_is_used_or_dropped() {
    let (sender, receiver) = channel(1);
    let Poll::Ready(Ok(permit)) = Manual::new(sender.reserve()).poll() else { panic!("no permit") };
    let [abandoned, mut waiting] = [(); 2].map(|()| Manual::waiting(sender.reserve()));
    assert!(sender.try_send(1).is_err());
    drop((permit, abandoned));
    let permit = waiting.finish().unwrap();
    drop(waiting);
    drop(sender);
    permit.send(2).unwrap();
    assert_eq!((receiver.try_recv(), receiver.is_closed()), (Some(2), true));
}

#[test]
fn closing_keeps_buffered_values_and_gives_waiting_ones_back() {
    let (sender, receiver) = channel(2);
    sender.try_send(1).unwrap();
    let permit = chaski::block_on(sender.reserve()).unwrap();
    let mut waiting = Manual::waiting(sender.send(2));
    receiver.close();
    assert_eq!(
        (waiting.finish(), permit.send(3)),
        (Err(SendError { value: 2 }), Err(SendError { value: 3 }))
    );
    assert_eq!(
        chaski::block_on(async { (receiver.recv().await, receiver.recv().await) }),
        (Some(1), None)
    );
}

#[test]
fn the_last_sender_ends_every_wait() {
    let (sender, receiver) = channel::<()>(1);
    let (clone, waits) = (sender.clone(), [(); 2].map(|()| Manual::waiting(receiver.recv())));
    drop(sender);
    assert!(!waits[0].is_woken());
    drop(clone);
    assert_eq!(waits.map(|mut wait| wait.finish()), [None, None]);
}

#[test]
fn the_last_receiver_drops_unread_values_which_may_use_the_channel() {
    let (drops, (sender, receiver)) = (Drops::default(), unbounded_channel::<Box<dyn Send>>());
    let inner = sender.clone();
    sender
        .try_send(Box::new((drops.token(), on_drop(move || assert!(inner.is_closed())))))
        .unwrap();
    drop(receiver.clone());
    assert_eq!(drops.count(), 0);
    drop(receiver);
    assert_eq!(drops.count(), 1);
}

#[test]
fn a_waker_may_use_the_channel_or_panic_without_stranding_others() {
    let (sender, receiver) = channel::<u8>(1);
    let (inner, log) = (receiver.clone(), crate::support::Log::default());
    let note = log.clone();
    let reenter_on_drop = on_drop({
        let (receiver, log) = (receiver.clone(), log.clone());
        move || log.note(receiver.len())
    });
    let [mut panics, mut reenters, mut plain] = [(); 3].map(|()| Manual::waiting(receiver.recv()));
    assert!(panics.poll_with(&waker_fn(|| panic!("in wake"))).is_pending());
    assert!(
        reenters
            .poll_with(&waker_fn(move || {
                note.note(inner.is_closed());
                let _held = &reenter_on_drop;
            }))
            .is_pending()
    );
    drop(sender);
    assert_eq!((plain.finish(), log.events()), (None, vec!["true".to_owned(), "0".to_owned()]));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    /// Starts, drops and polls sends and receives at random, and polls only what has been woken.
    #[test]
    fn no_value_is_lost_or_reordered_and_nobody_waits_in_vain(capacity in 1..4_usize, steps in prop::collection::vec((0..6_u8, any::<prop::sample::Index>()), 0..80)) {
        let (sender, receiver) = channel(capacity);
        let (mut sends, mut receives, mut model) = (Vec::new(), Vec::new(), VecDeque::new());
        for (value, (step, pick)) in steps.into_iter().enumerate() {
            match step {
                0 | 1 => sends.push((value, Manual::new(sender.send(value)), true)),
                2 => receives.push((Manual::new(receiver.recv()), true)),
                3 if !sends.is_empty() => drop(sends.remove(pick.index(sends.len()))),
                4 if !receives.is_empty() => drop(receives.remove(pick.index(receives.len()))),
                _ => prop_assert_eq!(receiver.try_recv(), model.pop_front()),
            }
            sends.retain_mut(|(value, send, new)| {
                let sent = (std::mem::take(new) || send.is_woken()) && send.poll().is_ready();
                model.extend(sent.then_some(*value));
                !sent
            });
            receives.retain_mut(|(receive, new)| match (std::mem::take(new) || receive.is_woken()).then(|| receive.poll()) {
                Some(Poll::Ready(value)) => { assert_eq!(value, model.pop_front()); false },
                _ => true,
            });
            prop_assert!(model.len() <= capacity);
            prop_assert!(sends.is_empty() || model.len() == capacity || sends.iter().any(|(_, send, _)| send.is_woken()));
            prop_assert!(receives.is_empty() || model.is_empty() || receives.iter().any(|(receive, _)| receive.is_woken()));
        }
    }
}
