//! loom explores every interleaving of remote wakes, parking and join handles, on the real code.

use std::sync::Arc;

use loom::cell::Cell;
use loom::future::block_on;
use loom::sync::Notify;
use loom::{model, thread};

use super::inbox::{Bell, Inbox, Letter};
use super::{SendTask, TaskId};

struct TestBell(Notify);

impl Bell for TestBell {
    fn ring(&self) {
        self.0.notify();
    }
}

fn open_inbox() -> Arc<Inbox> {
    let inbox = Arc::new(Inbox::default());
    inbox.open(1);
    inbox
}

/// A task whose output loom watches for data races and leaks.
fn task() -> (SendTask, super::JoinHandle<(Cell<u8>, loom::sync::Arc<()>)>) {
    SendTask::new(async || (Cell::new(7), loom::sync::Arc::new(())))
}

#[test]
fn a_parking_runtime_gets_every_remote_wake() {
    model(|| {
        let (inbox, bell) = (open_inbox(), Arc::new(TestBell(Notify::new())));
        for index in 0..2 {
            let inbox = Arc::clone(&inbox);
            thread::spawn(move || inbox.wake(TaskId::new(index, 1)));
        }
        let mut letters = 0;
        while letters < 2 {
            inbox.park(bell.clone(), || bell.0.wait());
            if inbox.has_mail() {
                letters += inbox.take().len();
            }
        }
    });
}

#[test]
fn a_spawn_that_races_shutdown_is_cancelled() {
    model(|| {
        let (inbox, (task, handle)) = (open_inbox(), task());
        let sender = Arc::clone(&inbox);
        thread::spawn(move || drop(sender.send(1, Letter::Spawn(task))));
        drop(inbox.close());
        assert!(block_on(handle).unwrap_err().is_cancelled());
    });
}

#[test]
fn a_handle_on_another_thread_gets_the_output() {
    model(|| {
        let (task, handle) = task();
        thread::spawn(|| task.run_here());
        assert_eq!(block_on(handle).unwrap().0.get(), 7);
    });
}

#[test]
fn the_output_is_dropped_once_whoever_lets_go_last() {
    for polled in [false, true] {
        model(move || {
            let (task, mut handle) = task();
            thread::spawn(|| task.run_here());
            if polled {
                block_on(async { drop(futures::poll!(&mut handle)) });
            }
        });
    }
}

#[test]
fn an_abort_that_races_the_task_gives_its_output_or_cancellation() {
    model(|| {
        let (task, handle) = task();
        thread::spawn(|| task.run_here());
        handle.abort();
        assert!(
            block_on(handle)
                .map_or_else(|error| error.is_cancelled(), |output| output.0.get() == 7)
        );
    });
}
