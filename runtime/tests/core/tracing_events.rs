use std::fmt::Debug;
use std::future::pending;

use chaski::task::{spawn, yield_now};
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use crate::support::Log;

impl Subscriber for Log {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == "chaski::task"
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        self.note(span.metadata().name());
        Id::from_u64(1)
    }

    fn event(&self, event: &Event<'_>) {
        event.record(&mut |field: &Field, value: &dyn Debug| {
            if field.name() == "message" {
                self.note(format!("{value:?}"));
            }
        });
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[test]
fn a_subscriber_sees_a_task_spawned_polled_cancelled_and_finished() {
    // With only one subscriber, `tracing` would cache what another test's thread, which has none,
    // thinks of a call site.
    let _second = tracing::Dispatch::new(Log::default());
    let log = Log::default();
    tracing::subscriber::with_default(log.clone(), || {
        chaski::Runtime::new().block_on(async {
            let task = spawn(pending::<()>());
            yield_now().await;
            task.abort();
            assert!(task.await.is_err());
        });
    });
    assert_eq!(log.events(), ["spawned", "poll", "poll", "task 1 was cancelled", "finished"]);
}
