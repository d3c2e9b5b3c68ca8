//! Holds the runtime to its architecture: imports point down, and no other executor is linked.

mod scan;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

/// The runtime's top-level modules, lowest layer first. Each may use its own layer and those below.
#[rustfmt::skip]
const LAYERS: &[&[&str]] = &[
    &["executor", "reactor", "clock", "blocking", "wait", "sys"],
    &["primitives"],
    &[
        "task", "join", "race", "structured", "net", "fs", "io", "signal", "scope", "validation",
        "time", "channel", "sync", "cancel", "iter", "prelude",
    ],
    &["testing", "incan"],
];

#[rustfmt::skip]
const OTHER_EXECUTORS: &[&str] = &[
    "async-executor", "async-std", "async-task", "compio", "futures-executor", "monoio", "smol",
    "tokio",
];

/// A source file, by its path from `runtime/src` with `/` between folders.
struct File {
    path: String,
    text: String,
}

pub fn check(shell: &Shell) -> Result<()> {
    let mut files = Vec::new();
    read_sources(shell, Path::new("runtime/src"), "", &mut files)?;
    let mut faults = import_faults(&files)?;
    let tree = cmd!(shell, "cargo tree --workspace --all-features --edges normal --prefix none");
    faults.extend(executor_faults(&tree.read()?));
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

fn read_sources(shell: &Shell, folder: &Path, prefix: &str, files: &mut Vec<File>) -> Result<()> {
    for entry in shell.read_dir(folder)? {
        let path = format!("{prefix}{}", entry.file_name().unwrap_or_default().display());
        if entry.is_dir() {
            read_sources(shell, &entry, &format!("{path}/"), files)?;
        } else if path.ends_with(".rs") {
            files.push(File { path, text: shell.read_file(&entry)? });
        }
    }
    Ok(())
}

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The module that a file defines: `a/b.rs` and `a/b/mod.rs` are both `[a, b]`.
fn module_of(path: &str) -> Vec<String> {
    match path.trim_end_matches(".rs").trim_end_matches("/mod") {
        "lib" => Vec::new(),
        module => module.split('/').map(str::to_owned).collect(),
    }
}

fn import_faults(files: &[File]) -> Result<Vec<String>> {
    let mut found = scan::Findings::default();
    for File { path, text } in files {
        found.scan(path, text, &module_of(path)).with_context(|| format!("runtime/src/{path}"))?;
    }
    let is_test =
        |module: &[String]| found.test_modules.iter().any(|test| module.starts_with(test));

    let mut faults = Vec::new();
    for module in found.top_modules.iter().filter(|module| layer_of(module).is_none()) {
        faults.push(format!("`{module}` has no layer: add it to xtask/src/layering/mod.rs"));
    }
    for scan::Import { place, module, name } in &found.imports {
        let Some(user) = module.first().filter(|_| !is_test(module)) else { continue };
        let used = found.reexports.get(name).filter(|_| layer_of(name).is_none()).unwrap_or(name);
        if name == "*" {
            faults.push(format!("runtime/src/{place}: `{user}` imports all of the crate root"));
        } else if let (Some(from), Some(to)) = (layer_of(user), layer_of(used))
            && from < to
        {
            faults.push(format!(
                "runtime/src/{place}: `{user}` (layer {from}) uses `{used}` (layer {to})"
            ));
        }
    }
    Ok(faults)
}

/// `tree` has a package on each line, name first.
fn executor_faults(tree: &str) -> Vec<String> {
    (OTHER_EXECUTORS.iter())
        .filter(|&&executor| tree.lines().any(|line| line.split(' ').next() == Some(executor)))
        .map(|executor| format!("`{executor}` is a normal dependency of the workspace"))
        .collect()
}
