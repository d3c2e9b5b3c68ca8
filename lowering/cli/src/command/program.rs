//! The commands that take one program.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

use super::{Failure, Format, Outcome, cannot, print, refuse, tell};
use crate::check::{self, Program};
use crate::codegen::{self, Entry, Generated};
use crate::diagnostic::Diagnostic;
use crate::modules::{self, Modules};
use crate::source::SourceMap;
use crate::syntax::ast::{self, Item};
use crate::toolchain::{self, Job, Purpose};

pub fn run(file: &Path) -> Outcome {
    let binary = compile(&generate(load(file, Format::Human)?, Entry::Main)?, Purpose::Run)?;
    become_program(&mut Command::new(&binary)).map_err(cannot("run", &binary))
}

/// The program takes this process's place, so that signals and its exit status are its own.
#[cfg(unix)]
fn become_program(program: &mut Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(program))
}

#[cfg(not(unix))]
fn become_program(program: &mut Command) -> io::Result<ExitCode> {
    std::process::exit(program.status()?.code().unwrap_or(1))
}

pub fn build(file: &Path, output: Option<PathBuf>) -> Outcome<()> {
    let generated = generate(load(file, Format::Human)?, Entry::Main)?;
    let output = output.unwrap_or_else(|| {
        let mut name = file.file_stem().unwrap_or_default().to_owned();
        name.push(env::consts::EXE_SUFFIX);
        name.into()
    });
    let is_source = output.extension().is_some_and(|extension| extension == "incn")
        || output.canonicalize().is_ok_and(|output| file.canonicalize().is_ok_and(|f| f == output));
    if is_source {
        let cause = io::Error::other("that names a source file; choose another with `-o`");
        return Err(cannot("write", &output)(cause));
    }
    let binary = compile(&generated, Purpose::Release)?;
    let folder = output.parent().unwrap_or(&output);
    fs::create_dir_all(folder)
        .and_then(|()| replace(&output, &fs::read(&binary)?, &binary))
        .map_err(cannot("write", &output))
}

pub fn check(file: &Path, format: Format) -> Outcome<()> {
    with_checked(load(file, format)?, format, |_| Ok(()))
}

pub fn lower(file: &Path) -> Outcome<()> {
    let modules = load(file, Format::Human)?;
    let entry = modules.modules.last();
    let has_main = entry.is_some_and(|entry| function_names(&entry.ast).any(|name| name == "main"));
    print(generate(modules, if has_main { Entry::Main } else { Entry::Tests })?.rust.trim_end())
}

pub fn inspect(file: &Path) -> Outcome<()> {
    let modules = load(file, Format::Human)?;
    let metadata = with_checked(modules, Format::Human, |program| Ok(program.inspect()))?;
    print(format_args!("{metadata:#}"))
}

pub fn format(files: &[PathBuf], only_check: bool) -> Outcome {
    let mut status = ExitCode::SUCCESS;
    for path in files {
        match format_file(path, only_check) {
            Ok(()) => {}
            Err(Failure::Refused) => status = ExitCode::FAILURE,
            Err(failure) => return Err(failure),
        }
    }
    Ok(status)
}

fn format_file(path: &Path, only_check: bool) -> Outcome<()> {
    let mut sources = SourceMap::default();
    let (file, parsed) = modules::parse_file(path, &mut sources).map_err(cannot("read", path))?;
    let module = parsed.map_err(|errors| refuse(&sources, errors, Format::Human))?;
    let text = &sources.file(file).text;
    let edits = crate::format::edits(text, &module);
    if edits.is_empty() {
        Ok(())
    } else if only_check {
        for edit in &edits {
            tell(format_args!("{}: would become `{}`", sources.place(edit.span), edit.text));
        }
        Err(Failure::Refused)
    } else {
        let formatted = crate::format::apply(text, &edits);
        path.canonicalize()
            .and_then(|real| replace(&real, formatted.as_bytes(), &real))
            .map_err(cannot("write", path))
    }
}

/// Writes `path` whole or not at all, with the permissions of the file `like`.
fn replace(path: &Path, bytes: &[u8], like: &Path) -> io::Result<()> {
    // A device stays a device, and a read-only file refuses.
    if path.metadata().is_ok_and(|old| !old.is_file() || old.permissions().readonly()) {
        return fs::write(path, bytes);
    }
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.as_file().set_permissions(like.metadata()?.permissions())?;
    file.persist(path)?;
    Ok(())
}

pub fn load(file: &Path, format: Format) -> Outcome<Modules> {
    let (modules, errors) = Modules::load(file).map_err(cannot("read", file))?;
    if errors.is_empty() { Ok(modules) } else { Err(refuse(&modules.sources, errors, format)) }
}

pub fn function_names(module: &ast::Module) -> impl Iterator<Item = &str> {
    module.items.iter().filter_map(|item| match item {
        Item::Function(function) => Some(function.name.name.as_str()),
        _ => None,
    })
}

fn with_checked<T>(
    mut modules: Modules,
    format: Format,
    then: impl FnOnce(&Program) -> Result<T, Vec<Diagnostic>>,
) -> Outcome<T> {
    let result = check::check(&mut modules).and_then(|program| then(&program));
    result.map_err(|errors| refuse(&modules.sources, errors, format))
}

pub fn generate(modules: Modules, entry: Entry) -> Outcome<Generated> {
    with_checked(modules, Format::Human, |program| codegen::generate(program, entry))
}

pub fn compile(generated: &Generated, purpose: Purpose) -> Outcome<PathBuf> {
    Ok(toolchain::compile(Job { rust: &generated.rust, uses_json: generated.uses_json, purpose })?)
}
