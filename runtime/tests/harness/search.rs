//! Seeds, exhaustive search, shrinking and replay.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use chaski::iter::{AsyncIterator as _, from_iter};
use chaski::join::join;
use chaski::race::race;
use chaski::task::{spawn, spawn_blocking, yield_now};
use chaski::testing::{FailureKind, Harness, Seed, Seeds, VirtualClock, random};
use chaski::time::sleep;

use crate::support::{Log, ms};
use crate::{fails, secs};

/// The order in which `tasks` take their `steps`, as in `abab`.
async fn interleave(clock: &VirtualClock, tasks: &str, steps: usize) -> String {
    let order = Rc::new(RefCell::new(String::new()));
    for name in tasks.chars() {
        let order = Rc::clone(&order);
        spawn(async move {
            order.borrow_mut().push(name);
            for _ in 1..steps {
                yield_now().await;
                order.borrow_mut().push(name);
            }
        });
    }
    clock.settle().await;
    order.take()
}

/// What `observe` returns in each run.
fn outcomes<T: Ord>(
    harness: Harness,
    observe: impl AsyncFn(VirtualClock) -> T,
) -> (BTreeSet<T>, u64) {
    let mut seen = BTreeSet::new();
    let summary = harness.check(async |clock| _ = seen.insert(observe(clock).await)).unwrap();
    (seen, summary.runs())
}

#[test]
fn no_seed_and_seed_zero_are_first_in_first_out() {
    for harness in [Harness::new(), Harness::new().seed(0), Harness::new().seeds(1)] {
        let (orders, _) = outcomes(harness, async |clock| interleave(&clock, "abc", 2).await);
        assert_eq!(Vec::from_iter(orders), ["abcabc"]);
    }
}

#[test]
fn an_exhaustive_search_makes_every_interleaving_once() {
    // There are 6! / (2! 2! 2!) and 8! / (4! 4!) of them.
    for (tasks, steps, count) in [("abc", 2, 90), ("ab", 4, 70), ("a", 3, 1)] {
        let (orders, runs) = outcomes(Harness::new().exhaustive(), async |clock| {
            interleave(&clock, tasks, steps).await
        });
        assert_eq!((orders.len(), runs), (count, count as u64));
    }
}

#[test]
fn an_exhaustive_search_never_passes_short_of_the_end() {
    let test = async |clock| drop(interleave(&clock, "abc", 2).await);
    let summary = Harness::new().exhaustive_within(90).check(test).unwrap();
    assert_eq!(summary.to_string(), "passed all 90 schedules");
    fails(Harness::new().exhaustive_within(89).check(test), FailureKind::TooManySchedules);
}

async fn yield_until_another_has_run(_: VirtualClock) {
    let other = spawn(async {});
    while !other.is_finished() {
        yield_now().await;
    }
}

#[test]
fn a_loop_on_a_yield_ends_under_every_seed_but_has_endless_schedules() {
    let summary = Harness::new().seeds(200).spin_limit(2000).check(yield_until_another_has_run);
    assert_eq!(summary.unwrap().runs(), 200);
    let outcome = Harness::new().exhaustive().check(yield_until_another_has_run);
    fails(outcome, FailureKind::TooManySchedules);
}

#[test]
fn seeds_reach_every_interleaving_of_a_small_test() {
    let (orders, runs) =
        outcomes(Harness::new().seeds(1000), async |clock| interleave(&clock, "abc", 2).await);
    assert_eq!((orders.len(), runs), (90, 1000));
}

#[test]
fn priorities_let_one_task_fall_far_behind() {
    // Choosing at random, one seed in a million million would do this.
    let starved = "b".repeat(40) + &"a".repeat(40);
    let (orders, _) =
        outcomes(Harness::new().seeds(50), async |clock| interleave(&clock, "ab", 40).await);
    assert!(orders.contains(&starved));
}

#[test]
fn a_seed_reorders_woken_callbacks() {
    let (orders, _) = outcomes(Harness::new().exhaustive(), async |_| {
        let log = Log::default();
        let callback = async |item: &u8| {
            sleep(secs(1)).await;
            log.note(item);
        };
        _ = from_iter(1..=3).for_each_concurrent(3, callback).run().outcome().await;
        log.events()
    });
    assert_eq!(orders.len(), 6);
}

#[chaski::test(seeds = 100)]
async fn a_seed_never_reorders_join_or_race(_: VirtualClock) {
    let log = Log::default();
    let branch = async |name| {
        spawn(async {});
        sleep(secs(1)).await;
        log.note(name);
    };
    join((branch("a"), branch("b"), branch("c"))).await;
    race((branch("d"), branch("e"))).await;
    chaski::structured::race((branch("f"), branch("g"))).await;
    assert_eq!(log.events(), ["a", "b", "c", "d", "f"]);
}

#[test]
fn a_seed_decides_when_a_blocking_job_runs() {
    let (orders, _) = outcomes(Harness::new().exhaustive(), async |_| {
        let log = Log::default();
        let jobs = ["a", "b"].map(|name| {
            let log = log.clone();
            spawn_blocking(move || log.note(name))
        });
        for job in jobs {
            job.await.unwrap();
        }
        log.events().concat()
    });
    assert_eq!(Vec::from_iter(orders), ["ab", "ba"]);
}

/// A change here breaks every seed that a user has written down.
#[test]
fn a_seed_means_the_same_everywhere() {
    let run = |seed: &str| {
        let harness = Harness::new().seed(seed.parse::<Seed>().unwrap());
        let observe = async |clock| {
            format!("{} {}", interleave(&clock, "abc", 3).await, random().number(0..1000))
        };
        outcomes(harness, observe).0.pop_first().unwrap()
    };
    assert_eq!(
        ["1", "2", "2:fifo", "2:0.2,3.1"].map(run),
        ["babcaabcc 747", "cbbbcaaca 537", "abcabcabc 537", "cabacbacb 537"]
    );
}

#[test]
fn shards_together_make_the_runs_of_the_whole_range() {
    let draws = |seeds| outcomes(Harness::new().seeds(seeds), async |_| random().next_u64()).0;
    assert_eq!(&draws(0..10) | &draws(10..25), draws(0..25));
    assert_eq!(draws(0..25).len(), 25);
    fails(Harness::new().seeds(0).check(async |_| ()), FailureKind::Setup);
}

#[test]
fn a_failure_shrinks_to_the_fewest_departures() {
    for (prefix, departures) in [("b", 1), ("cc", 2), ("dcb", 3)] {
        let test = async |clock| assert!(!interleave(&clock, "abcd", 4).await.starts_with(prefix));
        let failure = fails(Harness::new().seeds(1..1000).check(test), FailureKind::Panic);
        let seed = failure.seed().unwrap();
        assert_eq!(seed.to_string().matches('.').count(), departures, "{failure}");
        assert!(failure.report().contains("the fewest that fail"), "{failure}");
        fails(Harness::new().seed(seed.clone()).check(test), FailureKind::Panic);
    }
}

#[test]
fn shrinking_keeps_to_the_failure_that_was_found() {
    let failure = Harness::new().seeds(1..2).check(async |clock| {
        let order = interleave(&clock, "abcd", 4).await;
        assert_ne!(order, "abcd".repeat(4), "in turn");
        assert_eq!(order, "abcd".repeat(4), "out of turn");
    });
    assert!(failure.unwrap_err().report().contains("out of turn"));
}

#[test]
fn a_shrunk_seed_keeps_its_random_numbers() {
    let test = async |_| assert!(!random().chance(0.05));
    let failure = fails(Harness::new().seeds(1000).check(test), FailureKind::Panic);
    assert!(failure.seed().unwrap().to_string().ends_with(":fifo"));
    fails(Harness::new().seed(failure.seed().unwrap().clone()).check(test), FailureKind::Panic);
}

#[test]
fn hash_order_is_called_nondeterministic_though_the_test_passes() {
    let outcome = Harness::new().seeds(20).check(async |clock| {
        for seconds in (1..20).collect::<HashSet<u64>>() {
            spawn(sleep(secs(seconds)));
        }
        clock.advance(secs(20)).await;
    });
    let failure = fails(outcome, FailureKind::Nondeterministic);
    assert!(failure.report().contains("They part at step"), "{failure}");
}

#[test]
fn real_time_is_called_nondeterministic() {
    let start = std::time::Instant::now();
    let outcome = Harness::new().seeds(20).check(async |_| sleep(start.elapsed() + ms(1)).await);
    fails(outcome, FailureKind::Nondeterministic);
}

#[test]
fn a_failure_that_does_not_replay_is_called_nondeterministic_and_shown() {
    let runs = Cell::new(0);
    let outcome = Harness::new().seeds(100).check(async |_| {
        assert_ne!(runs.replace(runs.get() + 1), 30, "only once");
    });
    assert!(fails(outcome, FailureKind::Nondeterministic).report().contains("only once"));
}

#[test]
fn seeds_read_back_what_they_print_and_refuse_the_rest() {
    for text in ["0", "18446744073709551615", "17:fifo", "17:2.1,5.3", "17@4", "3:0.1@2"] {
        assert_eq!(text.parse::<Seed>().unwrap().to_string(), text);
    }
    for text in
        ["", "-1", "1:", "1:2", "1:5.1,2.1", "1:2.1,2.2", "1@", "1.5", "18446744073709551616"]
    {
        assert!(text.parse::<Seed>().unwrap_err().to_string().contains("is not a seed"), "{text}");
    }
    assert_eq!(" 12\r\n".parse(), Ok(Seeds::from(12)));
    assert_eq!("5..9".parse(), Ok(Seeds::from(5..9)));
    for text in ["0", "9..5", "5..", "many"] {
        assert!(text.parse::<Seeds>().is_err(), "{text}");
    }
}

#[chaski::test]
async fn random_values_cover_their_range_and_stay_in_it(_: VirtualClock) {
    let mut source = random();
    assert_ne!(source.next_u64(), random().next_u64());
    let numbers: BTreeSet<_> = (0..200).map(|_| source.number(3..7)).collect();
    assert_eq!(Vec::from_iter(numbers), [3, 4, 5, 6]);
    assert!((0..200).all(|_| (ms(1)..ms(2)).contains(&source.duration(ms(1)..ms(2)))));
    assert!((0..200).all(|_| source.chance(1.0) && !source.chance(0.0)));
    let mut shuffled = || {
        let mut items = [1, 2, 3];
        source.shuffle(&mut items);
        items
    };
    assert_eq!((0..200).map(|_| shuffled()).collect::<BTreeSet<_>>().len(), 6);
}
