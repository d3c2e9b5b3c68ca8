//! `import` and `from ... import`.

use super::{Parsed, Parser, syntax_error, unsupported};
use crate::source::Span;
use crate::syntax::ast::{Ident, Import, ImportKind, ImportedName};

impl Parser<'_> {
    pub(super) fn import(&mut self, start: Span, is_pub: bool) -> Parsed<Import> {
        let has_names = self.is_at("from");
        self.bump();
        let path = self.module_path()?;
        let kind = if has_names {
            self.expect("import")?;
            ImportKind::Names(self.imported_names()?)
        } else {
            ImportKind::Whole { alias: self.after("as", Self::name)? }
        };
        let span = self.since(start);
        self.end_of_line()?;
        Ok(Import { is_pub, path, kind, span })
    }

    fn module_path(&mut self) -> Parsed<Vec<Ident>> {
        if matches!(self.spelling(0), "." | ".." | "..." | "super" | "crate") {
            let help = "name the module by its path from the folder of the program's first file";
            return unsupported(self.span(), "relative imports", help);
        }
        let mut path = vec![self.name()?];
        while self.eat(".") || self.eat("::") {
            path.push(self.word()?);
        }
        if matches!(self.spelling(0), "@" | "with") {
            return unsupported(self.span(), "Rust crates", "use the `std` modules");
        }
        Ok(path)
    }

    fn imported_names(&mut self) -> Parsed<Vec<ImportedName>> {
        let open = self.span();
        if self.eat("(") {
            let names = self.list(open, ")", Self::imported_name)?;
            if names.is_empty() {
                return syntax_error(self.since(open), "this imports no name");
            }
            return Ok(names);
        }
        let mut names = vec![self.imported_name()?];
        while self.eat(",") {
            names.push(self.imported_name()?);
        }
        Ok(names)
    }

    fn imported_name(&mut self) -> Parsed<ImportedName> {
        if self.is_at("*") {
            return unsupported(self.span(), "wildcard imports", "list the names that you use");
        }
        Ok(ImportedName { name: self.name()?, alias: self.after("as", Self::name)? })
    }
}
