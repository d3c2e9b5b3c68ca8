//! The long form of each diagnostic.

use serde::Serialize;

use crate::Code;

/// A rule, with a program that breaks it and the same program mended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Explanation {
    /// The rule and its reason, in Markdown.
    pub rule: &'static str,
    /// A complete program whose only diagnostic has this code.
    pub wrong: &'static str,
    /// A complete program without diagnostics.
    pub fixed: &'static str,
}

impl Code {
    /// The rule behind the code, with an example.
    ///
    /// ```
    /// let explanation = chaski_lowering::Code::LoopElse.explanation();
    /// assert!(explanation.wrong.contains("else:"));
    /// assert!(!explanation.fixed.contains("else:"));
    /// ```
    pub fn explanation(self) -> Explanation {
        // Prose and fenced programs alternate on a page.
        let parts: Vec<_> = self.page().split("```").collect();
        let program = |part: &'static str| part.trim_start_matches("incan").trim_start();
        Explanation { rule: parts[0].trim(), wrong: program(parts[1]), fixed: program(parts[3]) }
    }
}
