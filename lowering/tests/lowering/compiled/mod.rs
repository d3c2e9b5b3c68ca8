//! Emitted code, compiled with warnings denied and run on the real runtime.
//!
//! Every area goes into one program, which is built once for each edition that the library supports.

mod calls;
mod loops;
mod scopes;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use insta::assert_snapshot;
use proc_macro2::TokenStream;
use quote::quote;

use crate::toy_host;

const EDITIONS: [&str; 2] = ["2021", "2024"];
const CRATE: &str = env!("CARGO_MANIFEST_DIR");

static BUILT: LazyLock<&Path> = LazyLock::new(|| {
    let root = Path::new(concat!(env!("CARGO_TARGET_TMPDIR"), "/lowered"));
    let runtime = Path::new(CRATE).join("../runtime");
    let program = prettyplease::unparse(&syn::parse2(program()).unwrap());
    for edition in EDITIONS {
        let manifest = format!(
            "[package]\nname = 'in-{edition}'\nedition = '{edition}'\n\
             [dependencies]\nchaski = {{ path = {runtime:?}, default-features = false }}\n"
        );
        write(&root.join(edition).join("Cargo.toml"), &manifest);
        write(&root.join(edition).join("src/main.rs"), &program);
        write(&root.join(edition).join("src/fixtures.rs"), include_str!("fixtures.rs"));
    }
    let workspace = format!(
        "[workspace]\nmembers = {EDITIONS:?}\nresolver = '3'\n[profile.dev]\ndebug = false\n"
    );
    write(&root.join("Cargo.toml"), &workspace);
    fs::copy(Path::new(CRATE).join("../Cargo.lock"), root.join("Cargo.lock")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    stdout(
        cargo.args(["build", "--quiet", "--offline", "--target-dir", "target"]).current_dir(root),
    );
    root
});

fn program() -> TokenStream {
    let (loops, calls, scopes) = (loops::items(), calls::items(), scopes::items());
    let (toy, _) = toy_host::program::compile(true).unwrap();
    quote! {
        #![deny(warnings)]
        mod fixtures;
        mod loops { use crate::fixtures::*; #loops }
        mod calls { use crate::fixtures::*; #calls }
        mod scopes { use crate::fixtures::*; #scopes }
        mod toy { #toy }
        fn main() {
            match std::env::args().nth(1).unwrap().as_str() {
                "loops" => chaski::block_on(loops::main()),
                "calls" => chaski::block_on(calls::main()),
                "scopes" => scopes::main(),
                _ => toy::main().unwrap(),
            }
        }
    }
}

/// Leaves an unchanged file alone, so that cargo does not rebuild it.
fn write(path: &Path, text: &str) {
    if fs::read_to_string(path).ok().as_deref() != Some(text) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// What `area` prints, which is the same in every edition.
fn run(area: &str) -> String {
    let [older, newer] = EDITIONS.map(|edition| {
        stdout(Command::new(BUILT.join(format!("target/debug/in-{edition}"))).arg(area))
    });
    assert_eq!(older, newer);
    newer
}

#[test]
fn loops_and_joins_run() {
    assert_snapshot!(run("loops"));
}

#[test]
fn every_consumer_shape_runs() {
    assert_snapshot!(run("calls"));
}

#[test]
fn every_scope_exit_runs() {
    assert_snapshot!(run("scopes"));
}

#[test]
fn the_example_hosts_program_runs() {
    assert_eq!(
        run("toy"),
        "10\nvalve closed on Success\n20\nvalve closed on Success\nvalve closed on Break\n"
    );
}
