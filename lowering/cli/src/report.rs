//! Diagnostics as people and programs read them.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde_json::{Value, json};

use crate::diagnostic::Diagnostic;
use crate::source::{SourceFile, SourceMap, Span};

/// A diagnostic with its source lines, in the style of rustc and with ANSI colours.
pub fn human(sources: &SourceMap, diagnostic: &Diagnostic) -> String {
    let primary = (AnnotationKind::Primary, diagnostic.span, diagnostic.label.as_deref());
    let related = diagnostic.related.iter();
    let related = related.map(|(span, label)| (AnnotationKind::Context, *span, Some(&**label)));
    let marks: Vec<_> = std::iter::once(primary).chain(related).collect();

    let snippets = marks.chunk_by(|a, b| a.1.file == b.1.file).map(|marks| {
        let file = sources.file(marks[0].1.file);
        let lines = || marks.iter().map(|(_, span, _)| file.line(span.start));
        let (first, last) = (lines().min().unwrap_or(1), lines().max().unwrap_or(1));
        let shown = file.line_range(first).start..file.line_range(last).end;
        let annotations = marks.iter().map(|&(kind, span, label)| {
            let Range { start, end } = first_line_of(file, span);
            kind.span(start - shown.start..end - shown.start).label(label)
        });
        let snippet = Snippet::source(&file.text[shown.clone()]).path(&file.path);
        snippet.line_start(first).annotations(annotations)
    });
    let group = Level::ERROR
        .primary_title(&diagnostic.message)
        .id(diagnostic.code)
        .elements(snippets)
        .elements(diagnostic.notes.iter().map(|note| Level::NOTE.message(note)))
        .elements(diagnostic.help.iter().map(|help| Level::HELP.message(help)));
    Renderer::styled().render(&[group])
}

/// What gets underlined: a whole loop or call would bury the message.
fn first_line_of(file: &SourceFile, span: Span) -> Range<usize> {
    let line = file.line_range(file.line(span.start));
    let end = line.start + file.text[line.clone()].trim_end_matches(['\r', '\n']).len();
    let clamp = |offset: u32| (offset as usize).clamp(line.start, end);
    clamp(span.start)..clamp(span.end)
}

/// A diagnostic as one JSON object.
pub fn json(sources: &SourceMap, diagnostic: &Diagnostic) -> Value {
    let place = |span: Span, message: &str| {
        let file = sources.file(span.file);
        let (start, end) = (file.position(span.start), file.position(span.end));
        json!({
            "message": message,
            "file": file.path,
            "line": start.line,
            "column": start.column,
            "end_line": end.line,
            "end_column": end.column,
        })
    };
    let mut object = place(diagnostic.span, &diagnostic.message);
    object["code"] = json!(diagnostic.code);
    object["severity"] = json!("error");
    object["label"] = json!(diagnostic.label);
    object["help"] = json!(diagnostic.help);
    object["notes"] = json!(diagnostic.notes);
    object["related"] =
        diagnostic.related.iter().map(|(span, label)| place(*span, label)).collect();
    object
}
