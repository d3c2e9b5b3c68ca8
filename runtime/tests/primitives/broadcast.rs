use std::collections::VecDeque;
use std::rc::Rc;

use chaski::channel::BroadcastRecvError::{Closed, Lagged};
use chaski::channel::{BroadcastSender, SendError, broadcast};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Manual, panic_message, with_time_limit};

#[test]
fn a_capacity_of_zero_is_refused_by_name() {
    assert!(panic_message(|| broadcast::<()>(0)).contains("`capacity`"));
}

#[test]
fn a_value_goes_to_those_subscribed_when_it_was_sent_and_send_counts_them() {
    let (sender, early) = broadcast(4);
    assert_eq!(sender.send(1), Ok(1));
    let late = sender.subscribe();
    assert_eq!((sender.send(2), sender.receiver_count()), (Ok(2), 2));
    assert_eq!([late.try_recv(), late.try_recv()], [Some(Ok(2)), None]);
    assert_eq!([early.try_recv(), early.try_recv()], [Some(Ok(1)), Some(Ok(2))]);
}

#[test]
fn with_no_subscriber_a_value_is_given_back() {
    let (sender, _) = broadcast(1);
    assert_eq!(sender.send(1), Err(SendError { value: 1 }));
    assert_eq!(sender.subscribe().try_recv(), None);
}

#[test]
fn lag_is_exact_and_belongs_to_one_subscriber() {
    let (sender, slow) = broadcast(3);
    let quick = sender.subscribe();
    for value in 0..10 {
        sender.send(value).unwrap();
        assert_eq!(quick.try_recv(), Some(Ok(value)));
    }
    assert!(std::iter::from_fn(|| slow.try_recv()).eq([Err(Lagged(7)), Ok(7), Ok(8), Ok(9)]));
}

#[test]
fn closed_comes_after_the_last_sender_and_the_last_value() {
    let (sender, behind) = broadcast(2);
    sender.clone().send(1).unwrap();
    let current = sender.subscribe();
    let mut waiting = Manual::waiting(current.recv());
    drop(sender);
    assert_eq!(waiting.finish(), Err(Closed));
    assert_eq!([behind.try_recv(), behind.try_recv()], [Some(Ok(1)), Some(Err(Closed))]);
}

#[test]
fn a_dropped_recv_loses_no_value_and_no_report_of_lag() {
    let (sender, receiver) = broadcast(1);
    let woken = Manual::waiting(receiver.recv());
    (1..=2).for_each(|value| _ = sender.send(value));
    drop(woken);
    assert_eq!([receiver.try_recv(), receiver.try_recv()], [Some(Err(Lagged(1))), Some(Ok(2))]);
}

#[test]
fn a_value_may_use_the_channel_while_it_is_copied_evicted_or_abandoned() {
    struct Meddler(BroadcastSender<Meddler>);

    impl Clone for Meddler {
        fn clone(&self) -> Self {
            Self(self.0.clone())
        }
    }

    with_time_limit(|| {
        // Cloning or dropping a sender takes the channel's lock.
        let (sender, first) = broadcast(1);
        let second = first.clone();
        (0..2).for_each(|_| assert!(sender.send(Meddler(sender.clone())).is_ok()));
        assert!(matches!(first.try_recv(), Some(Err(Lagged(1)))));
        assert!(matches!(first.try_recv(), Some(Ok(_))));
        drop((second, sender));
        assert!(matches!(first.try_recv(), Some(Err(Closed))));
    });
}

#[test]
fn a_value_that_is_evicted_while_it_is_copied_arrives_and_displaces_no_other() {
    struct Evicting(u8, Rc<BroadcastSender<Evicting>>);

    impl Clone for Evicting {
        fn clone(&self) -> Self {
            if self.0 == 1 {
                assert!(self.1.send(Self(2, Rc::clone(&self.1))).is_ok());
            }
            Self(self.0, Rc::clone(&self.1))
        }
    }

    let (sender, first) = broadcast(1);
    let (sender, second) = (Rc::new(sender), first.clone());
    assert!(sender.send(Evicting(1, Rc::clone(&sender))).is_ok());
    let seen =
        [&first, &first, &second, &second].map(|from| from.try_recv().unwrap().map(|got| got.0));
    assert_eq!(seen, [Ok(1), Ok(2), Err(Lagged(1)), Ok(2)]);
    assert_eq!(Rc::strong_count(&sender), 1);
}

#[test]
fn subscribers_on_other_threads_account_for_every_value_in_order() {
    with_time_limit(|| {
        let (sender, receiver) = broadcast::<String>(16);
        let readers = [receiver.clone(), receiver].map(|receiver| {
            std::thread::spawn(move || {
                let mut next = 0;
                loop {
                    next += match chaski::block_on(receiver.recv()) {
                        Ok(value) if value == next.to_string() => 1,
                        Ok(value) => panic!("{value} came in place of {next}"),
                        Err(Lagged(missed)) => missed,
                        Err(Closed) => return next,
                    };
                }
            })
        });
        (0..20_000).for_each(|value| _ = sender.send(value.to_string()));
        drop(sender);
        assert_eq!(readers.map(|reader| reader.join().unwrap()), [20_000; 2]);
    });
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// The model gives each subscriber a queue and a count of misses of its own.
    #[test]
    fn it_acts_as_a_queue_a_subscriber_and_keeps_only_what_is_unread(
        capacity in 1..5_usize,
        steps in prop::collection::vec((0..10, any::<prop::sample::Index>()), 0..80),
    ) {
        let (sender, _) = broadcast(capacity);
        let alive = Rc::new(());
        let mut subscribers = vec![(sender.subscribe(), VecDeque::new(), 0)];
        for (number, (action, which)) in steps.into_iter().enumerate() {
            let which = which.index(subscribers.len());
            let (receiver, queue, missed) = &mut subscribers[which];
            match action {
                0..4 => {
                    prop_assert_eq!(sender.send((number, Rc::clone(&alive))), Ok(subscribers.len()));
                    for (_, queue, missed) in &mut subscribers {
                        queue.push_back(number);
                        *missed += queue.drain(..queue.len().saturating_sub(capacity)).count();
                    }
                }
                4..7 => {
                    let expected = match std::mem::take(missed) {
                        0 => queue.pop_front().map(Ok),
                        missed => Some(Err(Lagged(missed))),
                    };
                    let got = receiver.try_recv().map(|got| got.map(|(number, _)| number));
                    prop_assert_eq!(got, expected);
                }
                7 => subscribers.push(subscribers[which].clone()),
                8 if subscribers.len() > 1 => drop(subscribers.swap_remove(which)),
                _ => subscribers.push((sender.subscribe(), VecDeque::new(), 0)),
            }
            let unread = subscribers.iter().map(|(_, queue, _)| queue.len()).max();
            prop_assert_eq!(Some(Rc::strong_count(&alive) - 1), unread);
        }
    }
}
