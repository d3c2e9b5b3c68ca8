//! Bundles the runtime's sources into the binary, so that an installed `chaski` needs no checkout.
//!
//! The runtime is a build dependency, so cargo has found it already, whether by path, git or
//! registry.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use toml::{Table, Value};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The crates to bundle, each by its name and folder.
const CRATES: [(&str, &str); 2] =
    [("chaski", chaski::SOURCE_DIR), ("chaski-timer-wheel", chaski_timer_wheel::SOURCE_DIR)];

fn main() -> Result<()> {
    let mut files = Vec::new();
    for (name, dir) in CRATES {
        let dir = Path::new(dir);
        files.push((format!("{name}/Cargo.toml"), standalone_manifest(name, dir)?.to_string()));
        add_folder(&dir.join("src"), &format!("{name}/src"), &mut files)?;
        if dir.join("README.md").exists() {
            files.push((format!("{name}/README.md"), read(&dir.join("README.md"))?));
        }
    }
    // Programs get the versions of the runtime's dependencies that this release was tested with.
    let here = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    if let Some(lock) = here.ancestors().map(|dir| dir.join("Cargo.lock")).find(|at| at.exists()) {
        files.push(("Cargo.lock".to_owned(), read(&lock)?));
    }
    files.sort();

    let mut digest = DefaultHasher::new();
    files.hash(&mut digest);
    let bundle = format!("Bundle {{ digest: {}, files: &{files:?} }}", digest.finish());
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("bundle.rs"), bundle)?)
}

fn read(path: &Path) -> Result<String> {
    println!("cargo::rerun-if-changed={}", path.display());
    Ok(fs::read_to_string(path)?)
}

fn add_folder(dir: &Path, name: &str, files: &mut Vec<(String, String)>) -> Result<()> {
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        let (path, name) = (entry.path(), format!("{name}/{}", entry.file_name().display()));
        if path.is_dir() {
            add_folder(&path, &name, files)?;
        } else if path.extension().is_some_and(|kind| kind == "rs" || kind == "md") {
            files.push((name, read(&path)?));
        }
    }
    Ok(())
}

/// A crate's manifest, cut down to its library and freed from its workspace.
fn standalone_manifest(name: &str, dir: &Path) -> Result<Table> {
    let mut manifest: Table = read(&dir.join("Cargo.toml"))?.parse()?;
    manifest.retain(|key, _| matches!(key, "features" | "dependencies" | "target"));
    drop_macros(&mut manifest);
    detach_dependencies(&mut manifest, dir)?;
    for (_, target) in
        manifest.get_mut("target").and_then(Value::as_table_mut).into_iter().flatten()
    {
        let target = target.as_table_mut().ok_or("a target is not a table")?;
        target.retain(|key, _| key == "dependencies");
        detach_dependencies(target, dir)?;
    }
    let version = env::var("CARGO_PKG_VERSION")?;
    let package = toml::toml! { name = name version = version edition = "2024" };
    manifest.insert("package".to_owned(), package.into());
    Ok(manifest)
}

/// Generated code uses no attribute macro, and cargo resolves even an optional dependency.
fn drop_macros(manifest: &mut Table) {
    const MACROS: &str = "chaski-macros";
    if let Some(dependencies) = manifest.get_mut("dependencies").and_then(Value::as_table_mut) {
        dependencies.remove(MACROS);
    }
    let features = manifest.get_mut("features").and_then(Value::as_table_mut).into_iter().flatten();
    for enabled in features.filter_map(|(_, enabled)| enabled.as_array_mut()) {
        enabled.retain(|what| !what.as_str().is_some_and(|what| what.contains(MACROS)));
    }
}

fn detach_dependencies(section: &mut Table, dir: &Path) -> Result<()> {
    let dependencies = section.get_mut("dependencies").and_then(Value::as_table_mut);
    for (name, dependency) in dependencies.into_iter().flatten() {
        let mut detached = long_form(dependency);
        if detached.remove("workspace").is_some() {
            let root: Table = read(&dir.join("../Cargo.toml"))?.parse()?;
            for (key, inherited) in long_form(&root["workspace"]["dependencies"][name]) {
                match (detached.get_mut(&key), inherited) {
                    (Some(Value::Array(features)), Value::Array(more)) => features.extend(more),
                    (_, inherited) => drop(detached.insert(key, inherited)),
                }
            }
        }
        detached.remove("path");
        if CRATES.iter().any(|(bundled, _)| bundled == name) {
            detached.insert("path".to_owned(), format!("../{name}").into());
        }
        *dependency = detached.into();
    }
    Ok(())
}

fn long_form(dependency: &Value) -> Table {
    match dependency {
        Value::Table(table) => table.clone(),
        version => Table::from_iter([("version".to_owned(), version.clone())]),
    }
}
