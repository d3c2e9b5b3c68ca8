//! A run as a timeline, and the files that show one.

mod perfetto;
mod svg;
mod timeline;

use std::path::PathBuf;

pub(super) use timeline::{Cause, Timeline};

use super::{Failure, FailureKind};

/// Rewrites the places in a text.
type Places = fn(&str) -> String;

pub(super) struct TraceFile {
    path: PathBuf,
    render: fn(&Timeline, Places) -> String,
    places: Places,
}

impl TraceFile {
    pub(super) fn new(path: PathBuf, places: Places) -> Result<Self, Failure> {
        let render = match path.extension().unwrap_or_default() {
            extension if extension.eq_ignore_ascii_case("json") => perfetto::render,
            extension if extension.eq_ignore_ascii_case("svg") => svg::render,
            _ => {
                let report =
                    format!("the trace `{}` must end in `.json` or `.svg`", path.display());
                return Err(Failure::new(FailureKind::Setup, report));
            }
        };
        Ok(Self { path, render, places })
    }

    /// Returns the file's name.
    pub(super) fn write(&self, timeline: &Timeline) -> Result<String, Failure> {
        let name = self.path.display().to_string();
        match std::fs::write(&self.path, (self.render)(timeline, self.places)) {
            Ok(()) => Ok(name),
            Err(error) => Err(Failure::new(
                FailureKind::Setup,
                format!("cannot write the trace `{name}`: {error}"),
            )),
        }
    }
}
