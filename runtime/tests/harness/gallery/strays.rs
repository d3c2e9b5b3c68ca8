//! Tasks that nobody watches, stops or lets rest.

use chaski::cancel::CancellationToken;
use chaski::channel::oneshot;
use chaski::task::{spawn, yield_now};
use chaski::time::{interval, sleep};

use super::Version::{self, Buggy, Fixed};
use crate::secs;

exhibits! {
    reply_to_a_caller_that_has_gone: InSomeOrders, UnobservedPanic;
    heartbeat_outlives_its_session: Always, Leftovers;
    busy_wait_for_a_timer: Always, Spin;
    wait_for_a_task_that_was_never_told_to_stop: Always, EndlessTime;
}

async fn reply_to_a_caller_that_has_gone(version: Version) {
    let (reply, answer) = oneshot();
    spawn(async move {
        let sent = reply.send(42);
        if version == Buggy {
            sent.unwrap();
        }
    });
    yield_now().await;
    assert!(matches!(answer.try_recv(), None | Some(42)));
}

async fn heartbeat(stop: CancellationToken) {
    let mut beat = interval(secs(1));
    let forever = async {
        loop {
            beat.tick().await;
        }
    };
    stop.run(forever).await;
}

async fn heartbeat_outlives_its_session(version: Version) {
    let beating = spawn(heartbeat(CancellationToken::new()));
    sleep(secs(3)).await;
    if version == Fixed {
        beating.abort();
    }
}

async fn busy_wait_for_a_timer(version: Version) {
    let warm_up = spawn(sleep(secs(1)));
    while version == Buggy && !warm_up.is_finished() {
        yield_now().await;
    }
    warm_up.await.unwrap();
}

async fn wait_for_a_task_that_was_never_told_to_stop(version: Version) {
    let shutdown = CancellationToken::new();
    let beating = spawn(heartbeat(shutdown.child_token()));
    sleep(secs(3)).await;
    match version {
        Buggy => shutdown.child_token().cancel(),
        Fixed => shutdown.cancel(),
    }
    beating.await.unwrap();
}
