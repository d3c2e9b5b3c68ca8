//! `import` and `from ... import`.

use chaski_lowering::check_activation;

use super::{Checker, Def};
use crate::check::host::{adopt, offsets};
use crate::check::library;
use crate::diagnostic::code;
use crate::modules::Module;
use crate::syntax::ast::{self, ImportKind};

impl<'a> Checker<'a, '_> {
    pub(super) fn imports(&mut self, module: usize, file: &'a Module) {
        let mut paths = Vec::new();
        for item in &file.ast.items {
            let ast::Item::Import(import) = item else { continue };
            let path = library::dotted(import.path.iter().map(|segment| segment.name.as_str()));
            match &import.kind {
                ImportKind::Whole { alias } => self.import_whole(module, import, &path, alias),
                ImportKind::Names(names) => {
                    let source = self.find_module(&path);
                    if source.is_none() {
                        self.missing_module(import, &path);
                    }
                    for ast::ImportedName { name, alias } in names {
                        let def = source.map_or(Def::Unknown, |id| self.member(id, &path, name));
                        self.define(module, alias.as_ref().unwrap_or(name), def);
                        paths.push(format!("{path}.{}", name.name));
                    }
                }
            }
            paths.push(path);
        }
        if let Some(first) = file.ast.first_async.filter(|_| !self.modules[module].is_library) {
            let missing = check_activation(paths, offsets(first));
            self.diagnostics.extend(missing.map(|found| adopt(first.file, found)));
        }
    }

    /// `import a.b`, where `b` is a module or an item of `a`.
    fn import_whole(
        &mut self,
        module: usize,
        import: &'a ast::Import,
        path: &str,
        alias: &'a Option<ast::Ident>,
    ) {
        let Some(last) = import.path.last() else { return };
        let parent = path.rsplit_once('.').map_or("", |(parent, _)| parent);
        let def = match (self.find_module(path), self.find_module(parent)) {
            (Some(id), _) => Def::Module(id),
            (None, Some(id)) => self.member(id, parent, last),
            (None, None) => {
                self.missing_module(import, path);
                Def::Unknown
            }
        };
        // `import std.async.join` is mostly written for its activation: an item may take the name.
        if alias.is_some() || !matches!(def, Def::Module(_)) {
            self.define(module, alias.as_ref().unwrap_or(last), def);
        } else {
            self.modules[module].names.entry(&last.name).or_insert(def);
        }
    }

    fn find_module(&self, path: &str) -> Option<usize> {
        self.module_ids.get(library::canonical(path)).copied()
    }

    fn missing_module(&mut self, import: &ast::Import, path: &str) {
        let is_offered = |path: &&str| path.starts_with("std.") && *path != library::BUILTINS;
        let offered = Vec::from_iter(self.modules.iter().map(|m| m.path).filter(is_offered));
        if let Some(closest) = chaski_lowering::closest_name(path, offered.iter().copied()) {
            let (message, help) =
                (format!("there is no module `{path}`"), format!("did you mean `{closest}`?"));
            return self.error_with_help(code::UNKNOWN_MODULE, import.span, message, help);
        }
        let help = format!("its library is {}", offered.join(", "));
        self.unsupported(import.span, &format!("the module `{path}`"), &help);
    }

    /// The item or submodule `name` of the module that was reached as `path`.
    pub fn member(&mut self, module: usize, path: &str, name: &ast::Ident) -> Def {
        let names = &self.modules[module].names;
        let submodule = || self.find_module(&format!("{path}.{}", name.name)).map(Def::Module);
        if let Some(def) = names.get(name.name.as_str()).copied().or_else(submodule) {
            return def;
        }
        let message = format!("`{path}` has nothing called `{}`", name.name);
        if self.modules[module].is_library
            && let Some(home) = self.library_home(&name.name)
        {
            let help = format!("import it from `{home}`");
            self.error_with_help(code::UNKNOWN_NAME, name.span, message, help);
        } else {
            self.unknown(name, message, Vec::from_iter(names.keys().copied()));
        }
        Def::Unknown
    }

    /// The first module of the library that offers `name`.
    pub(super) fn library_home(&self, name: &str) -> Option<&'a str> {
        let library = self.modules.iter().take_while(|module| module.is_library);
        let mut offers =
            library.filter(|m| m.path != library::SYNTAX && m.names.contains_key(name));
        offers.next().map(|module| module.path)
    }
}
