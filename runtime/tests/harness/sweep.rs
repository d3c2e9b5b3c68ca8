//! Cancelling an operation at every point.

use chaski::task::{spawn, yield_now};
use chaski::testing::{Cut, FailureKind, Harness, VirtualClock};
use chaski::time::sleep;

use crate::{fails, secs, tagged};

#[test]
fn each_suspension_is_cut_before_and_after_its_wake() {
    let mut endings = Vec::new();
    let summary = Harness::new().sweep(async |clock, cut| {
        let mut naps = 0;
        let operation = async {
            while naps < 2 {
                sleep(secs(1)).await;
                naps += 1;
            }
        };
        let finished = cut.run(operation).await.is_some();
        endings.push((finished, naps, clock.elapsed().as_secs()));
    });
    assert_eq!(summary.unwrap().to_string(), "passed 5 runs, with cuts at 4 points");
    endings.dedup();
    assert_eq!(endings, [(true, 2, 2), (false, 0, 0), (false, 0, 1), (false, 1, 1), (false, 1, 2)]);
}

async fn loses_the_parcel_on_the_way(_: VirtualClock, cut: Cut) {
    let (mut shelf, mut van) = (vec!["parcel"], Vec::new());
    let load = async {
        sleep(secs(1)).await;
        let parcel = shelf.pop();
        sleep(secs(1)).await; // <carrying>
        van.extend(parcel);
    };
    cut.run(load).await;
    assert_eq!(shelf.len() + van.len(), 1);
}

#[test]
fn the_report_gives_the_point_and_its_seed_replays_it() {
    let failure = fails(Harness::new().sweep(loses_the_parcel_on_the_way), FailureKind::Panic);
    let seed = failure.seed().unwrap().clone();
    assert_eq!(seed.to_string(), "0:fifo@3");
    let replay =
        fails(Harness::new().seed(seed).sweep(loses_the_parcel_on_the_way), FailureKind::Panic);
    for failure in [failure, replay] {
        let report = tagged(failure.report(), file!(), include_str!("sweep.rs"));
        let point = "dropped at suspension 2, where it waits for a timer at <carrying>, before it was woken";
        assert!(report.contains(point), "{report}");
    }
}

#[test]
fn seeds_find_a_point_that_only_another_order_has() {
    let test = async |_, cut: Cut| {
        let (other, mut is_torn) = (spawn(async {}), false);
        let operation = async {
            yield_now().await;
            if !other.is_finished() {
                is_torn = true;
                sleep(secs(1)).await;
                is_torn = false;
            }
        };
        cut.run(operation).await;
        assert!(!is_torn);
    };
    assert_eq!(Harness::new().sweep(test).unwrap().cuts(), 2);
    fails(Harness::new().seeds(20).sweep(test), FailureKind::Panic);
    fails(Harness::new().exhaustive().sweep(test), FailureKind::Panic);
}

#[chaski::test]
async fn a_second_try_is_not_cut(_: VirtualClock, cut: Cut) {
    let first = cut.run(sleep(secs(1))).await;
    assert!(first.is_some() || cut.run(sleep(secs(1))).await.is_some());
}

#[test]
fn a_sweep_that_cuts_nothing_does_not_pass() {
    let outcome = Harness::new().sweep(async |_, cut| cut.run(async {}).await.ok_or(()));
    assert!(fails(outcome, FailureKind::Setup).report().contains("cut nothing"));
}
