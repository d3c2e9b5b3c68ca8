use std::cell::Cell;
use std::future::pending;
use std::thread;

use chaski::block_on;
use chaski::cancel::Run;
use chaski::structured::{Failures, Scope, timeout};
use chaski::task::yield_now;
use chaski::testing::run;
use chaski::time::{Instant, sleep};
use chaski::validation::{ErrorPolicy, current_policy, validation_policy_sync};

use crate::structured_cleanup::cleaned;
use crate::structured_helpers::after;
use crate::support::{Log, Manual, ms, panic_message, with_time_limit};

type Outcome<T = ()> = Result<T, &'static str>;

#[test]
fn local_children_borrow_and_run_together() {
    run(async |_| {
        let (total, start) = (Cell::new(0), Instant::now());
        let add = async |n| {
            sleep(ms(n)).await;
            total.set(total.get() + n);
            Outcome::Ok(())
        };
        let scope = Scope::local(async |scope| {
            let (slow, quick) = (scope.start(add(30)), scope.start(add(12)));
            slow.await?;
            quick.await
        });
        assert_eq!(scope.await, Ok(Run::Completed(())));
        assert_eq!((total.get(), start.elapsed()), (42, ms(30)));
    });
}

#[test]
fn closing_cancels_and_joins_unfinished_children() {
    run(async |_| {
        let (log, start) = (Log::default(), Instant::now());
        let scope = Scope::local(async |scope| {
            scope.start(cleaned(&log, "child", pending::<Outcome>()));
            Ok(after(5, 1).await)
        });
        assert_eq!(scope.await, Ok(Run::Completed(1)));
        assert_eq!((log.events().len(), start.elapsed()), (1, ms(15)));
    });
}

#[test]
fn a_join_is_ready_only_when_its_child_is_quiescent() {
    run(async |_| {
        let log = Log::default();
        let leaves_an_orphan = async {
            Outcome::Ok(
                chaski::time::timeout(ms(1), cleaned(&log, "orphan", pending::<()>())).await,
            )
        };
        let scope = Scope::local(async |scope| {
            scope.start(leaves_an_orphan).await.map(|_| log.events().len())
        });
        assert_eq!(scope.await, Ok(Run::Completed(1)));
    });
}

#[test]
fn no_failure_is_lost_or_repeated_whatever_becomes_of_its_join() {
    run(async |_| {
        let scope = Scope::local(async |scope| {
            std::mem::forget(scope.start(after(3, Outcome::<()>::Err("forgotten"))));
            drop(scope.start(after(1, Outcome::<()>::Err("dropped"))));
            assert_eq!(scope.start(after(2, Outcome::<()>::Err("handled"))).await, Err("handled"));
            scope.start(after(5, Outcome::<()>::Err("propagated"))).await
        });
        assert_eq!(
            scope.await,
            Err(Failures { primary: "propagated", others: vec!["dropped", "forgotten"] })
        );
    });
}

#[test]
fn an_unawaited_failure_overrides_the_bodys_success_even_while_its_child_cleans_up() {
    run(async |_| {
        let log = Log::default();
        let scope = Scope::local(async |scope| {
            scope.start(async {
                _ = chaski::time::timeout(ms(1), cleaned(&log, "orphan", pending::<()>())).await;
                Outcome::<()>::Err("child")
            });
            after(2, Ok(())).await
        });
        assert_eq!(scope.await, Err(Failures { primary: "child", others: vec![] }));
    });
}

#[test]
fn cancel_stops_present_and_later_children_and_keeps_finished_results() {
    run(async |_| {
        let log = Log::default();
        let scope = Scope::local(async |scope| {
            let finished = scope.start(async { Outcome::Ok(1) });
            scope.start(cleaned(&log, "cancelled", pending::<Outcome>()));
            sleep(ms(1)).await;
            scope.cancel();
            scope.start(async {
                log.note("late");
                Ok(())
            });
            sleep(ms(20)).await;
            log.note("body");
            finished.await
        });
        assert_eq!(scope.await, Ok(Run::Completed(1)));
        assert_eq!(log.events(), ["cancelled", "body"]);
    });
}

#[test]
fn awaiting_a_cancelled_child_is_a_cancellation_and_not_an_error() {
    run(async |_| {
        let scope = Scope::local(async |scope| {
            let child = scope.start(pending::<Outcome>());
            scope.cancel();
            child.await
        });
        assert_eq!(scope.await, Ok(Run::Cancelled));
    });
}

#[test]
fn cancelling_a_scope_from_outside_waits_for_its_childrens_cleanup() {
    run(async |_| {
        let log = Log::default();
        let scope = Scope::local(async |scope| {
            scope.start(cleaned(&log, "child", pending::<Outcome>())).await
        });
        assert!(timeout(ms(1), scope).await.is_err());
        assert_eq!(log.events(), ["child"]);
    });
}

#[test]
fn a_childs_panic_goes_on_at_quiescence() {
    let log = Log::default();
    let scope = Scope::local(async |scope| {
        let sibling = scope.start(cleaned(&log, "sibling", pending::<Outcome>()));
        scope.start::<()>(async { panic!("child") });
        sibling.await
    });
    assert_eq!(panic_message(|| block_on(scope)), "child");
    assert_eq!(log.events(), ["sibling"]);
}

#[test]
fn the_children_of_a_forgotten_scope_never_run_again() {
    block_on(async {
        let steps = Cell::new(0);
        let mut scope = Box::pin(Scope::local(async |scope| {
            let endless = async {
                loop {
                    steps.set(steps.get() + 1);
                    yield_now().await;
                }
            };
            scope.start::<()>(endless).await as Outcome
        }));
        while steps.get() == 0 {
            assert!(futures::poll!(scope.as_mut()).is_pending());
        }
        std::mem::forget(scope);
        sleep(ms(1)).await;
        assert_eq!(steps.get(), 1);
    });
}

#[test]
fn a_hot_child_starves_no_sibling() {
    with_time_limit(|| {
        let closed = chaski::channel::channel::<()>(1).1;
        let scope = Scope::local(async |scope| {
            scope.start::<()>(async {
                loop {
                    closed.recv().await;
                }
            });
            scope.start(after(1, Outcome::Ok(2))).await
        });
        assert_eq!(block_on(scope), Ok(Run::Completed(2)));
    });
}

#[test]
fn a_local_scope_can_move_between_executors() {
    with_time_limit(|| {
        let (sender, receiver) = chaski::channel::oneshot();
        let mut scope = Box::pin(Scope::local(async |scope| scope.start(receiver).await));
        assert!(block_on(chaski::time::timeout(ms(1), &mut scope)).is_err());
        assert!(Manual::new(&mut scope).poll().is_pending());
        thread::spawn(move || sender.send(3));
        assert_eq!(futures::executor::block_on(scope), Ok(Run::Completed(3)));
    });
}

#[test]
fn start_captures_the_validation_policy() {
    let policy = async || Outcome::Ok(current_policy());
    let local = Scope::local(async |scope| {
        validation_policy_sync(ErrorPolicy::Ignore, || scope.start(policy())).await
    });
    let parallel = Scope::parallel(async |scope| {
        validation_policy_sync(ErrorPolicy::Ignore, || scope.start(policy)).await
    });
    assert_eq!(
        [block_on(local), block_on(parallel)],
        [(); 2].map(|()| Ok(Run::Completed(ErrorPolicy::Ignore)))
    );
}

#[test]
fn parallel_children_run_on_workers_except_under_the_virtual_clock() {
    let place = async || {
        let child = async || {
            Outcome::Ok({
                let _held = std::rc::Rc::new(());
                after(1, thread::current().id()).await
            })
        };
        Scope::parallel(async |scope| scope.start(child).await).await
    };
    let here = Ok(Run::Completed(thread::current().id()));
    assert!(matches!(block_on(place()), Ok(Run::Completed(id)) if id != thread::current().id()));
    run(async |_| {
        let start = Instant::now();
        assert_eq!((place().await, start.elapsed()), (here, ms(1)));
    });
}

#[test]
fn closing_a_parallel_scope_waits_for_its_workers_and_keeps_a_late_failure() {
    with_time_limit(|| {
        let log = Log::default();
        let scope = Scope::parallel(async |scope| {
            let (started, has_started) = chaski::channel::channel(2);
            let (first, log) = (started.clone(), log.clone());
            scope.start(move || {
                cleaned(&log, "cancelled", async move {
                    first.try_send(()).unwrap();
                    pending::<Outcome>().await
                })
            });
            has_started.recv().await;
            scope.start(async move || {
                started.try_send(()).unwrap();
                thread::sleep(ms(20));
                Outcome::<()>::Err("late")
            });
            Ok(has_started.recv().await)
        });
        block_on(async {
            assert_eq!(scope.await, Err(Failures { primary: "late", others: vec![] }));
            assert_eq!(log.events(), ["cancelled"]);
        });
    });
}

#[test]
fn a_parallel_childs_panic_goes_on_in_the_scope() {
    let scope =
        Scope::parallel(async |scope| scope.start(async || -> Outcome { panic!("worker") }).await);
    assert_eq!(panic_message(|| block_on(scope)), "worker");
}
