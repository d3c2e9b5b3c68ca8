//! The `backup` example, as a process.

use std::fs;

use tempfile::TempDir;

use crate::fixtures::{Process, example, pattern, wait_until};

fn folder_with_source() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("source/deep")).unwrap();
    fs::write(folder.path().join("source/deep/large"), pattern(3 << 20)).unwrap();
    fs::write(folder.path().join("source/empty"), "").unwrap();
    folder
}

#[test]
fn it_runs_with_no_arguments() {
    let (status, output, errors) = Process::start(&mut example("backup")).finish();
    assert!(status.success() && output.lines().count() == 2, "{output}{errors}");
}

#[test]
fn a_failing_destination_does_not_stop_the_other() {
    let folder = folder_with_source();
    fs::write(folder.path().join("broken"), "not a folder").unwrap();
    let process =
        Process::start(example("backup").current_dir(&folder).args(["source", "broken", "good"]));
    let (status, output, _) = process.finish();
    assert_eq!(
        (status.code(), output.as_str()),
        (Some(1), "broken: 0 of 2 files\ngood: 2 of 2 files\n")
    );
    assert!(fs::read(folder.path().join("good/deep/large")).unwrap() == pattern(3 << 20));
}

#[test]
fn the_deadline_is_shared() {
    let folder = folder_with_source();
    let arguments = ["source", "one", "two", "--seconds=0"];
    let (_, output, errors) =
        Process::start(example("backup").current_dir(&folder).args(arguments)).finish();
    assert_eq!(output, "one: 0 of 2 files\ntwo: 0 of 2 files\n");
    assert!(errors.contains("the deadline has passed"), "{errors}");
}

#[test]
fn ctrl_c_leaves_no_partial_file() {
    let folder = folder_with_source();
    // It takes no room here, and seconds to copy.
    fs::File::create(folder.path().join("source/deep/large")).unwrap().set_len(4 << 30).unwrap();
    let process = Process::start(example("backup").current_dir(&folder).args(["source", "copy"]));
    let entries = || fs::read_dir(folder.path().join("copy/deep")).map_or(0, Iterator::count);
    wait_until("the copy starts", || entries() > 0);
    process.signal("INT");
    assert_eq!((process.finish().0.code(), entries()), (Some(1), 0));
}
