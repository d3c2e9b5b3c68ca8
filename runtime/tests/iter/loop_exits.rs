//! However a loop or consumer is left, its source is dropped there, with the tasks that it owns.

use chaski::iter::AsyncIterator;
use chaski::scope::steps::catch_panic;
use chaski::task::TaskGroup;

use crate::fixtures::*;

/// Yields as each member ends. One ends soon, and the other never.
struct Members(TaskGroup<u8, (), ()>, Log);

impl Members {
    fn new(log: &Log) -> Self {
        let (mut group, member_log) = (TaskGroup::new(), log.clone());
        group.spawn(1, async move { member_log.hang("member cancelled").await });
        group.spawn(2, async {
            pause(1).await;
            Ok(())
        });
        Self(group, log.clone())
    }
}

impl AsyncIterator for Members {
    type Item = ();

    async fn next(&mut self) -> Option<()> {
        self.1.note("read");
        self.0.next().await.map(drop)
    }
}

#[derive(Clone, Copy, Debug)]
enum Exit {
    Break,
    Return,
    Error,
    Panic,
}

async fn leave_loop(mut source: Members, exit: Exit) -> Result<(), ()> {
    let mut exits = [exit].into_iter();
    while source.advance().await.is_some() {
        match exits.next() {
            Some(Exit::Break) => break,
            Some(Exit::Return) => return Ok(()),
            Some(Exit::Error) => Err(())?,
            Some(Exit::Panic) => panic!("boom"),
            None => {}
        }
    }
    Ok(())
}

#[test]
fn leaving_a_loop_reads_no_more_and_cancels_the_members_of_its_source() {
    for exit in [Exit::Break, Exit::Return, Exit::Error, Exit::Panic] {
        run(async {
            let log = Log::default();
            let left = catch_panic(leave_loop(Members::new(&log), exit)).await;
            assert_eq!(left.is_err(), matches!(exit, Exit::Panic));
            pause(1).await;
            assert_eq!(log.events(), ["read", "member cancelled"], "{exit:?}");
        });
    }
}

#[test]
fn a_consumer_that_fails_cancels_the_members_of_its_source() {
    run(async {
        let log = Log::default();
        let mut run = Members::new(&log).for_each_concurrent(1, async |()| Err(())).run();
        assert!(run.outcome().await.into_result().is_err());
        pause(1).await;
        assert_eq!(log.events(), ["read", "member cancelled"]);
    });
}
