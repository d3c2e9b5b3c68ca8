//! Reads a program's first file, and the files that it imports.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, code};
use crate::source::{FileId, SourceMap, Span};
use crate::syntax::ast::{Ident, Import, ImportKind, Item};
use crate::syntax::{self, MAX_FILE_BYTES, ast};

/// One parsed file.
#[derive(Debug)]
pub struct Module {
    /// The dotted path that imports it, such as `util.text`. The entry file has its stem.
    pub name: String,
    /// Its text in the source map.
    pub file: FileId,
    /// Its declarations.
    pub ast: ast::Module,
}

/// A program's files, each after those that it imports, so the entry file is the last.
#[derive(Debug, Default)]
pub struct Modules {
    /// The text of every file.
    pub sources: SourceMap,
    /// The parsed files.
    pub modules: Vec<Module>,
}

impl Modules {
    /// A program of one file that is already in memory.
    pub fn from_text(path: &str, text: &str) -> Result<Modules, Vec<Diagnostic>> {
        let mut sources = SourceMap::default();
        let file = sources.add(path, text);
        let ast = syntax::parse(file, text)?;
        let name = path.trim_end_matches(".incn").to_owned();
        Ok(Modules { sources, modules: vec![Module { name, file, ast }] })
    }

    /// Reads `entry` and whatever it imports. With any diagnostic, only the sources are of use.
    ///
    /// # Errors
    /// When `entry` itself cannot be read.
    pub fn load(entry: &Path) -> io::Result<(Modules, Vec<Diagnostic>)> {
        let mut loader = Loader {
            root: entry.parent().unwrap_or(entry),
            program: Modules::default(),
            diagnostics: Vec::new(),
            is_loaded: HashMap::new(),
            trail: Vec::new(),
        };
        loader.load(entry, entry.file_stem().unwrap_or_default().display().to_string())?;
        Ok((loader.program, loader.diagnostics))
    }
}

/// Reads one file into `sources`, and parses it.
pub(crate) fn parse_file(
    path: &Path,
    sources: &mut SourceMap,
) -> io::Result<(FileId, Result<ast::Module, Vec<Diagnostic>>)> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    let shown = path.display().to_string();
    if bytes.len() > MAX_FILE_BYTES {
        let file = sources.add(shown, "");
        return Ok((file, Err(vec![syntax::too_large(file)])));
    }
    let file = sources.add(shown, String::from_utf8_lossy(&bytes));
    let parsed = match str::from_utf8(&bytes) {
        Ok(text) => syntax::parse(file, text),
        Err(error) => {
            let start = error.valid_up_to() as u32;
            let span = Span { file, start, end: start };
            let error = Diagnostic::new(code::SYNTAX, span, "this file is not UTF-8");
            Err(vec![error.with_help("save it as UTF-8")])
        }
    };
    Ok((file, parsed))
}

struct Loader<'a> {
    /// The entry file's folder, where every module path starts.
    root: &'a Path,
    program: Modules,
    diagnostics: Vec<Diagnostic>,
    /// False while a module's own imports are being read.
    is_loaded: HashMap<String, bool>,
    /// The imports that led to the current file.
    trail: Vec<String>,
}

impl Loader<'_> {
    fn load(&mut self, path: &Path, name: String) -> io::Result<()> {
        match parse_file(path, &mut self.program.sources)? {
            (file, Ok(ast)) => {
                self.is_loaded.insert(name.clone(), false);
                self.trail.push(name.clone());
                for item in &ast.items {
                    if let Item::Import(import) = item {
                        self.follow(import);
                    }
                }
                self.trail.pop();
                self.program.modules.push(Module { name: name.clone(), file, ast });
            }
            (_, Err(errors)) => self.diagnostics.extend(errors),
        }
        self.is_loaded.insert(name, true);
        Ok(())
    }

    fn follow(&mut self, import: &Import) {
        if matches!(import.path[0].name.as_str(), "std" | "rust") {
            return;
        }
        let segments = self.imported_module(import);
        let name = segments.iter().map(|part| part.name.as_str()).collect::<Vec<_>>().join(".");
        let span = segments[0].span.to(segments[segments.len() - 1].span);
        match self.is_loaded.get(&name) {
            Some(true) => {}
            Some(false) => {
                let cycle = self.trail.iter().skip_while(|&earlier| *earlier != name);
                let cycle: Vec<&str> = cycle.chain([&name]).map(String::as_str).collect();
                let message = format!("these files import each other: {}", cycle.join(" -> "));
                let error = Diagnostic::new(code::IMPORT_CYCLE, span, message);
                self.diagnostics.push(error.with_help("move what they share into another file"));
            }
            None => {
                let path = self.file_of(segments);
                if let Err(cause) = self.load(&path, name.clone()) {
                    let message =
                        format!("cannot import `{name}` from {}: {cause}", path.display());
                    let help = "a module's path starts with `std`, or at the first file's folder";
                    let error = Diagnostic::new(code::UNKNOWN_MODULE, span, message);
                    self.diagnostics.push(error.with_help(help));
                }
            }
        }
    }

    /// The segments that name a file: `import a.b` may mean the item `b` of `a.incn`.
    fn imported_module<'i>(&self, import: &'i Import) -> &'i [Ident] {
        let (whole, parent) = (&import.path[..], &import.path[..import.path.len() - 1]);
        let names_an_item = matches!(import.kind, ImportKind::Whole { .. })
            && !parent.is_empty()
            && !self.file_of(whole).exists()
            && self.file_of(parent).exists();
        if names_an_item { parent } else { whole }
    }

    fn file_of(&self, segments: &[Ident]) -> PathBuf {
        let relative: PathBuf = segments.iter().map(|part| &part.name).collect();
        self.root.join(relative).with_extension("incn")
    }
}
