use super::*;

fn faults(files: &[(&str, &str)]) -> Vec<String> {
    let file = |&(path, text): &(&str, &str)| File { path: path.into(), text: text.into() };
    import_faults(&files.iter().map(file).collect::<Vec<_>>()).unwrap()
}

#[test]
fn imports_may_point_down_or_sideways() {
    let text = "use crate::{executor::Id, join}; pub(crate) fn f() { crate::primitives::g() }";
    assert!(faults(&[("task/group.rs", text)]).is_empty());
}

#[test]
fn an_import_that_points_up_is_reported_with_its_line() {
    assert_eq!(
        faults(&[("executor/mod.rs", "\nuse crate::task::spawn;")]),
        ["runtime/src/executor/mod.rs:2: `executor` (layer 0) uses `task` (layer 2)"]
    );
}

#[test]
fn no_spelling_hides_an_upward_import() {
    let root = ("lib.rs", "pub use crate::task::{spawn as start};");
    for text in [
        "use crate::{wait::{A, B}, task};",
        "fn f() { assert!(crate::task::g()) }",
        "macro_rules! m { () => { $crate::task::g() } }",
        "use super::super::task;",
        "mod inner { use super::super::super::task; }",
        "use crate::start;",
        "use crate::*;",
        "#[cfg(not(test))] use crate::task;",
        "#[cfg(test)] mod tests {} use crate::task;",
        "struct S { #[cfg(test)] a: u8, b: crate::task::T }",
    ] {
        assert_eq!(faults(&[root, ("primitives/watch.rs", text)]).len(), 1, "{text}");
    }
}

#[test]
fn tests_docs_and_strings_may_name_anything() {
    for text in [
        "/// See [`crate::task`].\nconst S: &str = \"crate::task\"; // crate::task",
        "#[cfg(test)] mod tests { use crate::task; }",
        "#[cfg(all(test, unix))] impl<A, B> crate::task::T for (A, B) {}",
        "#![cfg(test)] use crate::task;",
        "use super::task;",
    ] {
        assert!(faults(&[("executor/queue.rs", text)]).is_empty(), "{text}");
    }
}

#[test]
fn a_file_is_a_test_only_if_it_is_declared_as_one() {
    let tests = ("wait/tests.rs", "use crate::task;");
    assert!(faults(&[tests, ("wait/mod.rs", "#[cfg(test)] mod tests;")]).is_empty());
    assert_eq!(faults(&[tests, ("wait/mod.rs", "mod tests;")]).len(), 1);
}

#[test]
fn a_module_with_no_layer_is_reported() {
    assert_eq!(
        faults(&[("lib.rs", "pub mod task; mod util;")]),
        ["`util` has no layer: add it to xtask/src/layering/mod.rs"]
    );
}

#[test]
fn another_executor_among_the_dependencies_is_reported() {
    assert!(executor_faults("mio v1.0.0\nsmol_str v0.3.0").is_empty());
    assert_eq!(executor_faults("mio v1.0.0\ntokio v1.55.1\ntokio v1.55.1 (*)").len(), 1);
}
