//! How a program starts and ends, and how its Rust lines map back to Incan's.

use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe, Location};
use std::process;
use std::sync::OnceLock;

/// Where each stretch of a generated file came from.
#[derive(Debug)]
pub struct SourceLines {
    /// The generated file, as `file!()` names it.
    pub generated: &'static str,
    /// The `.incn` files.
    pub files: &'static [&'static str],
    /// In order: the first Rust line of a stretch, an index into `files`, and the line there.
    pub lines: &'static [(u32, usize, u32)],
}

impl SourceLines {
    fn place(&self, rust_line: u32) -> Option<String> {
        let stretch = self.lines.partition_point(|&(first, ..)| first <= rust_line);
        let (_, file, line) = self.lines[stretch.checked_sub(1)?];
        Some(format!("{}:{line}", self.files.get(file)?))
    }

    fn translate(&self, text: &str) -> String {
        /// The number after a leading colon, and what follows it.
        fn number(text: &str) -> Option<(u32, &str)> {
            let digits = text.strip_prefix(':')?;
            let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
            Some((digits[..digits.len() - rest.len()].parse().ok()?, rest))
        }

        let mut pieces = text.split(self.generated);
        let mut translated = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match number(piece).and_then(|(line, rest)| Some((self.place(line)?, rest))) {
                Some((place, rest)) => {
                    translated.extend([&*place, number(rest).map_or(rest, |(_column, rest)| rest)]);
                }
                None => translated.extend([self.generated, piece]),
            }
        }
        translated
    }
}

static LINES: OnceLock<&SourceLines> = OnceLock::new();

/// Makes `lines` this process's map. Only the first call counts.
pub fn register(lines: &'static SourceLines) {
    LINES.get_or_init(|| lines);
}

/// `file.incn:line` for a place in the generated file.
pub fn locate(location: &Location<'_>) -> Option<String> {
    LINES.get().filter(|lines| lines.generated == location.file())?.place(location.line())
}

/// Rewrites every place in the generated file that `text` names as `file.incn:line`.
pub fn translate(text: &str) -> String {
    LINES.get().map_or_else(|| text.to_owned(), |lines| lines.translate(text))
}

/// What an Incan `main` may return.
pub trait Exit {
    /// Reports a failure, and gives the process's status.
    fn status(self) -> i32;
}

impl Exit for () {
    fn status(self) -> i32 {
        0
    }
}

impl<T, E: Debug> Exit for Result<T, E> {
    fn status(self) -> i32 {
        let Err(error) = self else { return 0 };
        eprintln!("Error: {error:?}");
        1
    }
}

/// Runs a program's `main` and ends the process, without waiting for tasks or dropping them.
/// A panic prints its message and its `.incn` line.
pub fn run<T: Exit>(main: impl FnOnce() -> T) -> ! {
    panic::set_hook(Box::new(|panic| {
        eprintln!("{}", translate(panic.payload_as_str().unwrap_or("panicked")));
        if let Some(place) = panic.location().and_then(locate) {
            eprintln!("  at {place}");
        }
    }));
    process::exit(panic::catch_unwind(AssertUnwindSafe(main)).map_or(101, Exit::status))
}

#[cfg(test)]
mod tests {
    use super::SourceLines;

    #[test]
    fn places_in_a_report_become_incan_lines() {
        let lines = SourceLines {
            generated: "main.rs",
            files: &["a.incn", "b.incn"],
            lines: &[(10, 0, 3), (14, 1, 7)],
        };
        assert_eq!(
            lines.translate("main.rs:13:5 waits for main.rs:14, not main.rs:2:1 or main.rs"),
            "a.incn:3 waits for b.incn:7, not main.rs:2:1 or main.rs"
        );
    }
}
