//! The parsed files of one program.

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, SourceMap};
use crate::syntax::{self, ast};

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
}
