//! The `ingest` example, as a process.

use std::io::{BufRead, BufReader, Read, Write};

use crate::fixtures::{Process, example};

/// Runs it on `input`, and returns its exit code, output, errors and quarantine.
fn ingest(input: &[u8], options: &[&str]) -> (Option<i32>, String, String, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("input"), input).unwrap();
    let mut command = example("ingest");
    command.current_dir(&folder).args(["input", "--quarantine", "bad"]).args(options);
    let (status, output, errors) = Process::start(&mut command).finish();
    let quarantine = std::fs::read_to_string(folder.path().join("bad")).unwrap_or_default();
    (status.code(), output, errors, quarantine)
}

const MESSY: &[u8] = b"\xef\xbb\xbf{\"a\":1}\r\n\r\n2\n[3]\n{oops\n\xff\n  \n\"last\"";

#[test]
fn messy_lines_do_not_stop_it_and_each_is_accounted_for() {
    let (code, output, errors, quarantine) = ingest(MESSY, &["--batch", "3"]);
    assert_eq!((code, output.as_str()), (Some(0), "[{\"a\":1},2,[3]]\n[\"last\"]\n"));
    assert!(errors.ends_with("8 lines: 4 delivered, 0 pending, 2 bad, 2 blank\n"), "{errors}");
    let reports: Vec<serde_json::Value> =
        quarantine.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((&reports[0]["line"], &reports[0]["text"]), (&5.into(), &"{oops".into()));
    assert_eq!((&reports[1]["line"], &reports[1]["error"]), (&6.into(), &"not UTF-8".into()));
}

#[test]
fn the_policy_decides_what_a_bad_line_does() {
    let (code, output, errors, quarantine) = ingest(MESSY, &["--batch=2", "--policy=fail-fast"]);
    assert_eq!(
        (code, output.as_str(), quarantine.lines().count()),
        (Some(1), "[{\"a\":1},2]\n", 1)
    );
    assert!(errors.contains("stopped: line 5 is bad\nthe records of lines 4 to 4 were not"));
    assert!(errors.ends_with("5 lines: 2 delivered, 1 pending, 1 bad, 1 blank\n"), "{errors}");

    let (code, _, errors, quarantine) = ingest(MESSY, &["--policy", "ignore"]);
    assert_eq!((code, quarantine.as_str()), (Some(0), ""));
    assert!(errors.ends_with("8 lines: 4 delivered, 0 pending, 2 bad, 2 blank\n"), "{errors}");
}

#[test]
fn it_will_not_quarantine_over_its_input() {
    let input = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&input, "1\n").unwrap();
    let process = Process::start(example("ingest").arg(&input).arg("--quarantine").arg(&input));
    assert!(process.finish().2.contains("would overwrite the input"));
    assert_eq!(std::fs::read_to_string(&input).unwrap(), "1\n");
}

#[test]
fn ctrl_c_reports_what_was_delivered_and_what_was_pending() {
    let mut process = Process::start(example("ingest").args(["-", "--batch", "3"]));
    // One write, which it reads whole. Its input then stays open and silent.
    process.0.stdin.as_mut().unwrap().write_all(b"1\n2\n3\n4\n5\n").unwrap();
    let mut batch = [0; 8];
    process.0.stdout.as_mut().unwrap().read_exact(&mut batch).unwrap();
    process.signal("INT");
    let (status, output, errors) = process.finish();
    assert_eq!((status.code(), &batch, output.as_str()), (Some(130), b"[1,2,3]\n", ""));
    assert!(errors.contains("stopped: interrupted\nthe records of lines 4 to 5 were not"));
    assert!(errors.ends_with("5 lines: 3 delivered, 2 pending, 0 bad, 0 blank\n"), "{errors}");
}

#[test]
fn a_bad_line_is_reported_while_the_input_is_still_open() {
    let mut process = Process::start(example("ingest").arg("-"));
    process.0.stdin.as_mut().unwrap().write_all(b"{oops\n").unwrap();
    // Progress comes once a second, so this wait has an end.
    let mut errors = BufReader::new(process.0.stderr.as_mut().unwrap()).lines().take(10);
    assert!(errors.any(|line| line.unwrap().contains("{oops")));
}
