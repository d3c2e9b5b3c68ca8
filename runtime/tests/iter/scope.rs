//! Async context managers.

use chaski::scope::ScopeFailure::{Exit, Multiple, Work};
use chaski::scope::steps::{self, Flow};
use chaski::scope::{self, AsyncContextManager, ScopeExit};

use crate::fixtures::*;

type Ended = Result<u8, &'static str>;

/// Notes its entry and exit. Its exit then returns what `outcome` does.
struct Manager {
    log: Log,
    outcome: fn() -> Result<(), &'static str>,
}

fn manager(log: &Log, outcome: fn() -> Result<(), &'static str>) -> Manager {
    Manager { log: log.clone(), outcome }
}

impl AsyncContextManager for Manager {
    type Entry<'a> = &'a Log;
    type Exit = Result<(), &'static str>;

    async fn enter(&mut self) -> &Log {
        self.log.note("enter");
        &self.log
    }

    async fn exit(&mut self, exit: ScopeExit) -> Self::Exit {
        pause(1).await;
        self.log.note(format!("{exit:?}"));
        (self.outcome)()
    }
}

#[test]
fn the_exit_runs_once_and_is_told_how_the_body_ended() {
    run(async {
        for (body, expected, exit) in
            [(Ok(1), Ok(1), "Success"), (Err("work"), Err(Work("work")), "Error")]
        {
            let log = Log::default();
            let result = scope::with(manager(&log, || Ok(())), async |log| {
                log.note("body");
                body
            });
            assert_eq!(result.await, expected);
            assert_eq!(log.events(), ["enter", "body", exit]);
        }
    });
}

#[test]
fn a_failed_exit_overrides_success_and_joins_an_error() {
    run(async {
        let ended = async |body: Ended| {
            scope::with(manager(&Log::default(), || Err("exit")), async |_| body).await
        };
        assert_eq!(ended(Ok(1)).await, Err(Exit("exit")));
        assert_eq!(ended(Err("work")).await, Err(Multiple(Some("work"), vec!["exit"])));
    });
}

#[test]
fn nested_exits_are_listed_from_the_inside_out() {
    run(async {
        for (body, work) in [(Ok(1), None), (Err("work"), Some("work"))] {
            let log = Log::default();
            let inner = scope::with(manager(&log, || Err("inner")), async |_| body);
            let outer = scope::with(manager(&log, || Err("outer")), async |_| inner.await).await;
            assert_eq!(outer.unwrap_err().flatten(), Multiple(work, vec!["inner", "outer"]));
        }
    });
}

#[test]
fn every_flow_has_its_exit() {
    run(async {
        let log = Log::default();
        for flow in [Flow::Success(1), Flow::Return(2), Flow::Break(3), Flow::Continue(4)] {
            let body = steps::catch_panic(async { Ok::<_, ()>(flow) }).await;
            assert_eq!(
                steps::leave(&mut manager(&log, || Ok(())), body, Flow::exit).await,
                Ok(flow)
            );
        }
        assert_eq!(log.events(), ["Success", "Return", "Break", "Continue"]);
    });
}

#[test]
fn a_dropped_scope_has_no_exit() {
    run(async {
        let log = Log::default();
        drop_while_pending(scope::with(manager(&log, || Ok(())), async |log| {
            log.hang::<Ended>("body dropped").await
        }));
        pause(5).await;
        assert_eq!(log.events(), ["enter", "body dropped"]);
    });
}

#[test]
fn a_panic_goes_on_after_the_body_is_dropped_and_the_exit_has_run() {
    let log = Log::default();
    let scoped = scope::with(manager(&log, || Ok(())), async |log| -> Ended {
        let _local = log.on_drop("local");
        pause(1).await;
        panic!("boom")
    });
    assert_eq!(panic_message(|| chaski::block_on(scoped)), "boom");
    assert_eq!(log.events(), ["enter", "local", "Panic"]);
}

#[test]
fn a_panic_wins_and_shows_what_it_displaced() {
    let message = |body: fn() -> Ended, exit| {
        panic_message(|| {
            chaski::block_on(scope::with(manager(&Log::default(), exit), async |_| body()))
        })
    };
    assert_eq!(message(|| panic!("body"), || Err("exit")), "body\nthis panic displaced: \"exit\"");
    assert_eq!(message(|| Err("work"), || panic!("exit")), "exit\nthis panic displaced: \"work\"");
    assert_eq!(
        message(|| panic!("body"), || panic!("exit")),
        "body\nthis panic displaced: Panic(\"exit\")"
    );
}

#[test]
fn a_manager_that_borrows_goes_through_the_steps() {
    struct Commit<'db>(&'db mut Vec<ScopeExit>);

    impl AsyncContextManager for Commit<'_> {
        type Entry<'a>
            = ()
        where
            Self: 'a;
        type Exit = ();

        async fn enter(&mut self) {}

        async fn exit(&mut self, exit: ScopeExit) {
            self.0.push(exit);
        }
    }

    run(async {
        let mut exits = Vec::new();
        let mut commit = Commit(&mut exits);
        commit.enter().await;
        let body = steps::catch_panic(async { Err::<Flow, _>("work") }).await;
        assert_eq!(steps::leave(&mut commit, body, Flow::exit).await, Err(Work("work")));
        assert_eq!(exits, [ScopeExit::Error]);
    });
}
