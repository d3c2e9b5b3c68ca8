use harness::{Row, Target, Unit};

use crate::outcome::Outcome;
use crate::{chart, table};

fn outcome(targets: &[Target]) -> Outcome {
    let row = Row::new("family/row", "a <b> & c | d", 1, Vec::new());
    let row = targets.iter().copied().fold(row, Row::target);
    let mut outcome = Outcome::new(&row, Unit::Nanoseconds);
    let rounds = [("chaski", 10.0), ("chaski", 12.0), ("smol", 30.0), ("tokio_multi", 35.0)];
    for (contender, cost) in rounds.into_iter().chain([("tokio", 50.0), ("tokio_set", 40.0)]) {
        outcome.record(contender, Ok(cost));
    }
    outcome
}

#[test]
fn ratios_use_the_best_round_the_fastest_peer_and_tokio_on_one_thread() {
    let outcome = outcome(&[]);
    assert_eq!(outcome.ratio_to_fastest(), Some(3.0));
    assert_eq!(outcome.ratio_to_tokio(), Some(4.0));
    assert_eq!(outcome.met(), None);
}

#[test]
fn a_row_must_meet_every_target() {
    let met = |targets: &[Target]| outcome(targets).met().unwrap();
    assert!(met(&[Target::Times(3.0), Target::TimesTokio(4.0), Target::AtMost(10.0)]));
    assert!(!met(&[Target::Times(3.1), Target::TimesTokio(4.0)]));
    assert!(!met(&[Target::Times(3.0), Target::TimesTokio(4.1)]));
    assert!(!met(&[Target::AtMost(9.0)]));
    assert_eq!(outcome(&[Target::Within(2.0)]).allowance(), Some(32.0));
    assert_eq!(outcome(&[Target::WithinPercent(50.0)]).allowance(), Some(45.0));
}

#[test]
fn a_peer_that_failed_leaves_the_verdict_open() {
    let mut outcome = outcome(&[Target::Times(2.0)]);
    outcome.record("monoio", Err(anyhow::anyhow!("wrong sum")));
    assert_eq!(outcome.met(), None);
    assert!(outcome.failures().eq(["family/row monoio: wrong sum"]));
}

#[test]
fn descriptions_stay_text_in_markdown_and_svg() {
    let outcomes = [outcome(&[Target::Times(2.0)])];
    let line = "| a <b> & c \\| d | 10.0 ns | 40.0 ns | 30.0 ns smol | 4.00x | 3.00x | 2x | yes |";
    assert_eq!(table::markdown(&outcomes).lines().last(), Some(line));
    assert!(chart::svg(&outcomes).contains(">a &lt;b&gt; &amp; c | d<"));
}
