//! The text of the Rust file, and the table that maps its lines back to Incan's.
//!
//! Only the formatter knows where a statement ends up. So each is preceded by a marker statement,
//! whose line is taken out of the formatted text and noted.

use std::fmt::Write;

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};

use crate::source::{FileId, SourceMap};

const HEADER: &str = "\
// Written by `chaski lower`.

// Incan has other conventions, and does not ask that all code be used.
#![allow(nonstandard_style, bindings_with_variant_name, unconditional_recursion, double_negations)]
#![allow(dead_code, unreachable_code, unreachable_patterns, irrefutable_let_patterns)]
#![allow(unused_variables, unused_assignments, unused_mut, unused_braces, unused_parens)]
// Each async call nests one future in another.
#![recursion_limit = \"4096\"]

#[allow(unused_imports)]
use {
    chaski::incan::{cancel, channel, lang, race, sync, task, time},
    chaski::{iter, join, scope},
    std::collections::BTreeMap,
};
";

/// No variable is given a name that starts like this.
pub(super) const MARKER: &str = "__line_";

/// Says that the Rust which follows stands for this line.
pub(super) fn marker(file: FileId, line: usize) -> TokenStream {
    let name = format_ident!("{MARKER}{}_{line}", file.0);
    quote!(#name;)
}

pub(super) struct Layout<'s> {
    sources: &'s SourceMap,
    text: String,
    line_count: usize,
    files: Vec<FileId>,
    /// The first Rust line of each stretch, an index into `files`, and the line there.
    lines: Vec<(usize, usize, usize)>,
}

impl<'s> Layout<'s> {
    pub fn new(sources: &'s SourceMap) -> Self {
        let (text, line_count) = (HEADER.to_owned(), HEADER.lines().count());
        Self { sources, text, line_count, files: Vec::new(), lines: Vec::new() }
    }

    pub fn push(&mut self, item: &str) {
        for line in ["\n"].into_iter().chain(item.split_inclusive('\n')) {
            let place = line
                .trim_start()
                .strip_prefix(MARKER)
                .and_then(|rest| rest.trim_end().strip_suffix(';'));
            match place
                .and_then(|place| place.split_once('_'))
                .map(|(file, line)| (file.parse(), line.parse()))
            {
                Some((Ok(file), Ok(line))) => self.note(FileId(file), line),
                _ => {
                    self.text += line;
                    self.line_count += 1;
                }
            }
        }
    }

    fn note(&mut self, file: FileId, line: usize) {
        let file = self.files.iter().position(|&known| known == file).unwrap_or_else(|| {
            self.files.push(file);
            self.files.len() - 1
        });
        self.lines.push((self.line_count + 1, file, line));
    }

    pub fn finish(mut self, main: &str) -> String {
        // What follows comes from no file.
        self.lines.push((self.line_count + 1, self.files.len(), 0));
        self.push(main);
        let files = self
            .files
            .iter()
            .map(|&file| Literal::string(&self.sources.file(file).path).to_string());
        let files = Vec::from_iter(files).join(", ");
        self.text += "\nstatic SOURCE_LINES: lang::SourceLines = lang::SourceLines {\n";
        _ = write!(self.text, "    generated: file!(),\n    files: &[{files}],\n    lines: &[");
        for row in self.lines.chunks(5) {
            self.text += "\n       ";
            row.iter().for_each(|stretch| _ = write!(self.text, " {stretch:?},"));
        }
        self.text + "\n    ],\n};\n"
    }
}

pub(super) fn format(item: TokenStream) -> String {
    match syn::parse2::<syn::File>(item) {
        Ok(mut file) => {
            Unparenthesize.visit_file_mut(&mut file);
            prettyplease::unparse(&file)
        }
        Err(error) => unreachable!("the generator wrote an item that is not Rust: {error}"),
    }
}

/// Operands are parenthesized to be safe. The formatter puts back the pairs that are needed.
struct Unparenthesize;

impl VisitMut for Unparenthesize {
    fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
        while let syn::Expr::Paren(inner) = expr {
            *expr = std::mem::replace(&mut *inner.expr, syn::Expr::PLACEHOLDER);
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}
