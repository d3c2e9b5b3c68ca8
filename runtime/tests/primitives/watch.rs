use std::sync::{Arc, OnceLock};
use std::task::Poll;

use chaski::channel::{RecvError, SendError, WatchReceiver, WatchSender, watch};

use crate::support::{Manual, with_time_limit};

fn changed<T>(receiver: &WatchReceiver<T>) -> Poll<Result<(), RecvError>> {
    Manual::new(receiver.changed()).poll()
}

#[test]
fn changes_merge_and_each_receiver_sees_them_for_itself() {
    let (sender, first) = watch(0);
    assert!(changed(&first).is_pending());
    (1..=3).for_each(|value| sender.send(value).unwrap());
    let second = first.clone();
    for receiver in [first, second] {
        assert_eq!((changed(&receiver), receiver.latest()), (Poll::Ready(Ok(())), 3));
        assert!(changed(&receiver).is_pending());
    }
}

#[test]
fn latest_does_not_mark_a_value_seen() {
    let (sender, receiver) = watch(0);
    sender.send(1).unwrap();
    assert_eq!(receiver.latest(), 1);
    assert!(changed(&receiver).is_ready());
}

#[test]
fn a_subscriber_starts_at_the_current_value() {
    let (sender, _receiver) = watch(0);
    sender.send(1).unwrap();
    let late = sender.subscribe();
    assert_eq!((late.latest(), changed(&late), sender.receiver_count()), (1, Poll::Pending, 2));
}

#[test]
fn a_last_unseen_value_comes_before_the_news_that_the_sender_is_gone() {
    let (sender, receiver) = watch(0);
    sender.send(1).unwrap();
    drop(sender);
    assert_eq!(changed(&receiver), Poll::Ready(Ok(())));
    assert_eq!(changed(&receiver), Poll::Ready(Err(RecvError)));
    assert_eq!(receiver.latest(), 1);
}

#[test]
fn only_the_last_sender_ends_a_wait() {
    let (sender, receiver) = watch(0);
    let mut waiting = Manual::waiting(receiver.changed());
    drop(sender.clone());
    assert!(!waiting.is_woken());
    drop(sender);
    assert_eq!(waiting.finish(), Err(RecvError));
}

#[test]
fn with_no_receiver_a_send_fails_and_still_replaces_the_value() {
    let (sender, _) = watch(0);
    assert_eq!(sender.send(1), Err(SendError { value: 1 }));
    assert_eq!((sender.latest(), sender.subscribe().latest()), (1, 1));
}

#[test]
fn a_dropped_wait_leaves_the_change_unseen() {
    let (sender, receiver) = watch(0);
    let woken = Manual::waiting(receiver.changed());
    sender.send(1).unwrap();
    drop(woken);
    assert!(changed(&receiver).is_ready());
}

#[test]
fn a_value_may_use_the_watch_while_it_is_copied_or_dropped() {
    static SENDER: OnceLock<WatchSender<Meddler>> = OnceLock::new();

    struct Meddler(Arc<()>);

    impl Clone for Meddler {
        fn clone(&self) -> Self {
            assert!(SENDER.wait().send(Self(Arc::new(()))).is_ok());
            Self(Arc::clone(&self.0))
        }
    }

    impl Drop for Meddler {
        fn drop(&mut self) {
            SENDER.wait().receiver_count();
        }
    }

    with_time_limit(|| {
        let first = Arc::new(());
        let (sender, receiver) = watch(Meddler(Arc::clone(&first)));
        let sender = SENDER.get_or_init(|| sender);
        assert!(Arc::ptr_eq(&receiver.latest().0, &first));
        assert_eq!(Arc::strong_count(&first), 1);
        assert!(sender.send(Meddler(first)).is_ok());
    });
}

#[test]
fn a_reader_on_another_thread_sees_whole_values_in_order_and_the_last() {
    with_time_limit(|| {
        let (sender, receiver) = watch(vec![0; 8]);
        std::thread::spawn(move || (1..=5_000).try_for_each(|value| sender.send(vec![value; 8])));
        let mut last = 0;
        while chaski::block_on(receiver.changed()).is_ok() {
            let value = receiver.latest();
            assert!(value[0] >= last && value == [value[0]; 8]);
            last = value[0];
        }
        assert_eq!(last, 5_000);
    });
}
