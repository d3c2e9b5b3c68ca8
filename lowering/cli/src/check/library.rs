//! The standard library's stubs, which live in `std/`.

use crate::diagnostic::Diagnostic;
use crate::modules::Module;
use crate::source::SourceMap;
use crate::syntax;

/// The module whose names need no import. It comes first.
pub(super) const BUILTINS: &str = "std.builtins";
/// The module that operators and statements are made of. Its name is not a path.
pub(super) const SYNTAX: &str = "<syntax>";

/// Each module comes after those that it imports.
const STUBS: [(&str, &str); 17] = [
    (BUILTINS, include_str!("../../std/builtins.incn")),
    ("std.datetime", include_str!("../../std/datetime.incn")),
    ("std.json", include_str!("../../std/json.incn")),
    ("std.scope", include_str!("../../std/scope.incn")),
    ("std.testing", include_str!("../../std/testing.incn")),
    ("std.async.cancel", include_str!("../../std/async/cancel.incn")),
    ("std.async.channel", include_str!("../../std/async/channel.incn")),
    ("std.async.iter", include_str!("../../std/async/iter.incn")),
    ("std.async.join", include_str!("../../std/async/join.incn")),
    ("std.async.race", include_str!("../../std/async/race.incn")),
    ("std.async.sync", include_str!("../../std/async/sync.incn")),
    ("std.async.task", include_str!("../../std/async/task.incn")),
    ("std.async.time", include_str!("../../std/async/time.incn")),
    ("std.async.prelude", include_str!("../../std/async/prelude.incn")),
    ("std.primitives.async", include_str!("../../std/primitives.incn")),
    ("std.validation", include_str!("../../std/validation.incn")),
    (SYNTAX, include_str!("../../std/syntax.incn")),
];

pub(super) fn parse(sources: &mut SourceMap) -> Result<Vec<Module>, Vec<Diagnostic>> {
    let parse = |(name, text): (&str, &str)| {
        let file = sources.add(name, text);
        Ok(Module { name: name.to_owned(), file, ast: syntax::parse(file, text)? })
    };
    STUBS.into_iter().map(parse).collect()
}

/// The dotted path of an import, with the runtime's Rust modules under their Incan names.
pub(super) fn dotted<'a>(segments: impl IntoIterator<Item = &'a str>) -> String {
    let path = Vec::from_iter(segments).join(".");
    match path.strip_prefix("rust.incan_stdlib.async") {
        Some(rest) => format!("std.async{rest}"),
        None => path,
    }
}

/// The module that holds what `path` offers.
pub(super) fn canonical(path: &str) -> &str {
    match path {
        "std.async" => "std.async.prelude",
        "std.derives.collection" | "std.traits.error" => BUILTINS,
        "std.datetime.runtime" | "std.datetime.prelude" => "std.datetime",
        "std.primitives"
        | "std.primitives.async.iter"
        | "std.primitives.async.cancel"
        | "std.primitives.async.channel"
        | "std.primitives.async.sync"
        | "std.primitives.async.time" => "std.primitives.async",
        _ => path,
    }
}
