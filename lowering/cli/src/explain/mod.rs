//! The pages of `chaski explain`. Those of RFC 142's rules come from `chaski-lowering`.

use chaski_lowering::{Code, Explanation, closest_name};

macro_rules! pages {
    ($($code:literal,)+) => { &[$(($code, include_str!(concat!($code, ".md")))),+] };
}

/// The front end's own codes, each with its Markdown: a rule, a wrong program and its fix.
const PAGES: &[(&str, &str)] = pages![
    "borrow-conflict",
    "duplicate-name",
    "immutable-binding",
    "import-cycle",
    "invalid-argument",
    "limit-exceeded",
    "non-exhaustive-match",
    "syntax",
    "type-mismatch",
    "unknown-module",
    "unknown-name",
    "unsupported-construct",
    "use-after-move",
];

/// Every code that a diagnostic can have.
pub fn codes() -> impl Iterator<Item = &'static str> {
    Code::ALL.iter().map(|code| code.as_str()).chain(PAGES.iter().map(|(code, _)| *code))
}

/// The rule behind a code, with its examples.
pub fn explanation(code: &str) -> Option<Explanation> {
    match PAGES.iter().find(|(name, _)| *name == code) {
        Some((_, page)) => {
            let parts: Vec<_> = page.split("```").collect();
            let program = |index: usize| parts[index].trim_start_matches("incan").trim_start();
            Some(Explanation { rule: parts[0].trim(), wrong: program(1), fixed: program(3) })
        }
        None => Code::from_name(code).map(Code::explanation),
    }
}

/// What `chaski explain` prints: the page, or why there is none.
pub fn page(code: &str) -> Result<String, String> {
    let Some(Explanation { rule, wrong, fixed }) = explanation(code) else {
        let help = match closest_name(code, codes()) {
            Some(close) => format!("did you mean `{close}`?"),
            None => format!("the codes are:\n{}", indented(codes())),
        };
        return Err(format!("no diagnostic has the code `{code}`\nhelp: {help}"));
    };
    let (wrong, fixed) = (indented(wrong.lines()), indented(fixed.lines()));
    Ok(format!("{code}\n\n{rule}\n\nWrong:\n\n{wrong}\n\nFixed:\n\n{fixed}"))
}

fn indented<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let lines = lines.map(|line| format!("    {line}").trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}
