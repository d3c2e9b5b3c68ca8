//! Timelines as JSON and as pictures.

use std::path::{Path, PathBuf};

use chaski::channel::channel;
use chaski::sync::Mutex;
use chaski::task::{spawn, yield_now};
use chaski::testing::{FailureKind, Harness, VirtualClock};
use chaski::time::{sleep, timeout};
use serde_json::Value;

use crate::support::ms;
use crate::{fails, in_another_process};

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}-{name}", std::process::id()))
}

fn take(file: &Path) -> String {
    let text = std::fs::read_to_string(file).unwrap();
    std::fs::remove_file(file).unwrap();
    text
}

fn traced(harness: Harness, name: &str, test: impl AsyncFnMut(VirtualClock)) -> String {
    harness.trace(scratch(name)).check(test).unwrap();
    take(&scratch(name))
}

fn events(json: &str, phase: &str) -> Vec<Value> {
    let trace: Value = serde_json::from_str(json).unwrap();
    trace["traceEvents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event["ph"] == phase)
        .cloned()
        .collect()
}

/// Two fetches feed a writer, which shares a lock with a checkpoint.
async fn pipeline(_: VirtualClock) {
    let ((sender, receiver), store) = (channel(1), Mutex::new(Vec::new()));
    for (page, latency) in [(1, 120), (2, 450)] {
        let sender = sender.clone();
        let fetch = async move {
            sleep(ms(latency)).await;
            sender.send(page).await
        };
        spawn(fetch).named(format_args!("fetch page {page}"));
    }
    drop(sender);
    let pages = store.clone();
    let writer = spawn(async move {
        while let Some(page) = receiver.recv().await {
            pages.lock().await.push(page);
        }
    });
    let checkpoint = async move {
        sleep(ms(50)).await;
        let _frozen = store.lock().await;
        sleep(ms(250)).await;
    };
    spawn(checkpoint).named("checkpoint");
    timeout(ms(1000), writer.named("writer")).await.unwrap().unwrap();
}

#[test]
fn the_picture_in_the_docs_is_what_the_harness_draws() {
    let file_only = |text: &str| {
        crate::tagged(text, file!(), include_str!("trace.rs")).replace("<?>", "pipeline.rs")
    };
    let drawn = scratch("docs.svg");
    Harness::new().places(file_only).trace(&drawn).check(pipeline).unwrap();
    let published = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/timeline.svg");
    let [new, old] = [&drawn, &published].map(|file| std::fs::read_to_string(file).unwrap());
    assert!(
        new.lines().eq(old.lines()),
        "if the change is wanted, copy {drawn:?} to {published:?}"
    );
    take(&drawn);
}

#[test]
fn json_has_tasks_timers_waits_and_wakes_at_their_virtual_times() {
    let json = traced(Harness::new(), "pipeline.json", pipeline);
    let threads = events(&json, "M");
    let writer =
        &threads.iter().find(|event| event["args"]["name"] == "task 3 `writer`").unwrap()["tid"];
    let timers: Vec<_> =
        events(&json, "i").iter().map(|event| event["ts"].as_f64().unwrap()).collect();
    assert_eq!(timers, [50_000.0, 120_000.0, 300_000.0, 450_000.0]);

    let slices: Vec<_> =
        events(&json, "X").into_iter().filter(|slice| slice["tid"] == *writer).collect();
    let span = |slice: &Value| {
        let start = slice["ts"].as_f64().unwrap();
        (start, start + slice["dur"].as_f64().unwrap())
    };
    assert!(slices.windows(2).all(|pair| (span(&pair[0]).1 - span(&pair[1]).0).abs() < 1e-6));
    let (start, end) =
        span(slices.iter().find(|slice| slice["name"] == "waits for a mutex").unwrap());
    assert!((120e3..130e3).contains(&start) && (300e3..310e3).contains(&end), "{start} {end}");

    let (starts, ends) = (events(&json, "s"), events(&json, "f"));
    assert_eq!(starts.len(), 8);
    assert!(starts.iter().zip(&ends).all(|(start, end)| {
        start["id"] == end["id"] && start["ts"].as_f64() < end["ts"].as_f64()
    }));
}

#[test]
fn task_names_stay_text() {
    const NAME: &str = "<b a=\"&amp;\">\\ ]]> é\u{1}\n";
    let test = async |_| spawn(async {}).named(NAME).await.unwrap();
    let json = traced(Harness::new(), "names.json", test);
    assert!(
        events(&json, "M").iter().any(|event| event["args"]["name"] == format!("task 1 `{NAME}`"))
    );

    let svg = traced(Harness::new(), "names.svg", test);
    let picture = roxmltree::Document::parse(&svg).unwrap();
    let label = "task 1 `<b a=\"&amp;\">\\ ]]> é\u{fffd}\u{fffd}`";
    assert!(
        picture.descendants().any(|node| node.has_tag_name("text") && node.text() == Some(label))
    );
}

#[chaski::test]
#[ignore = "another test runs it in a process of its own"]
async fn pipeline_elsewhere(clock: VirtualClock) {
    pipeline(clock).await;
}

#[test]
fn a_seed_gives_the_same_trace_twice_here_and_in_another_process() {
    let here = |seed| traced(Harness::new().seed(seed), "here.json", pipeline);
    let file = scratch("elsewhere.json");
    let variables = [("CHASKI_SEED", "7"), ("CHASKI_TRACE", file.to_str().unwrap())];
    assert!(in_another_process("trace::pipeline_elsewhere", &variables).0);
    let elsewhere = take(&file);
    assert_eq!([here(7), here(7)], [elsewhere.as_str(); 2]);
    assert_ne!(here(8), elsewhere);
}

#[test]
fn a_search_draws_its_smallest_failure() {
    let file = scratch("failure.svg");
    let outcome = Harness::new().seeds(100).trace(&file).check(async |_| {
        let task = spawn(async {});
        yield_now().await;
        assert!(task.is_finished());
    });
    assert!(fails(outcome, FailureKind::Panic).report().contains(file.to_str().unwrap()));
    assert!(take(&file).contains("Failed at 0ns, after 2 steps"));
}

#[test]
fn the_picture_of_a_long_run_says_what_it_leaves_out() {
    let svg = traced(Harness::new(), "long.svg", async |_| {
        for _ in 0..110_000 {
            yield_now().await;
        }
    });
    assert!(svg.contains("after 110001 steps, of which these are the first 1000"));
    assert!(svg.len() < 1 << 20);
}

#[test]
fn a_trace_that_cannot_be_written_is_a_failure_that_hides_no_other() {
    let unknown = Harness::new().trace("run.png").check(pipeline);
    assert!(fails(unknown, FailureKind::Setup).report().contains("must end in `.json` or `.svg`"));
    let homeless = || Harness::new().trace(scratch("missing/run.svg"));
    assert!(
        fails(homeless().check(pipeline), FailureKind::Setup).report().contains("cannot write")
    );
    let both = homeless().check(async |_| std::future::pending::<()>().await);
    assert!(fails(both, FailureKind::Deadlock).report().contains("cannot write"));
}
