//! Damaged programs get diagnostics, never a panic.

use std::panic::catch_unwind;

use chaski_cli::codegen::{self, Entry};
use chaski_cli::modules::Modules;
use chaski_cli::source::SourceMap;
use chaski_cli::{check, explain, report, with_deep_stack};
use fastrand::Rng;

use crate::format::formatted;
use crate::support::fixtures;

const SCRAPS: &[&str] = &[
    "(", ")", "[", "]", "{", "}", ":", ",", ".", "?", "=", "=>", "\n", "\r\n", "\r", "\t", "    ",
    "\"", "'''", "f\"{", "\\", "#", "é", "\u{feff}", "-", "0", "None", "[]", "async ", "await ",
    "mut ", "self", "match ", "loop:", "break", "return ", "else:", "...", "_",
];

fn corpus() -> Vec<String> {
    let paths = ["run", "test", "fail", "reject"].into_iter().flat_map(fixtures);
    let pages = explain::codes().filter_map(explain::explanation);
    let examples = pages.flat_map(|page| [page.wrong, page.fixed]).map(str::to_owned);
    paths.map(|path| std::fs::read_to_string(path).unwrap()).chain(examples).collect()
}

/// Half of the edits work on whole lines or words, which often gets past the parser.
fn mutate(text: &str, rng: &mut Rng) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut pieces: Vec<&str> = match rng.u8(..3) {
        0 => text.split_inclusive('\n').collect(),
        1 => {
            let words: Vec<_> = text.split(|c| !is_word(c)).filter(|w| !w.is_empty()).collect();
            let Some((old, new)) = rng.choice(&words).zip(rng.choice(&words)) else {
                return text.to_owned();
            };
            let (at, _) = rng.choice(Vec::from_iter(text.match_indices(old))).unwrap();
            return [&text[..at], new, &text[at + old.len()..]].concat();
        }
        _ => text.split_inclusive(|c| !is_word(c)).collect(),
    };
    pieces.push("");
    let (here, there) = (rng.usize(..pieces.len()), rng.usize(..pieces.len()));
    match rng.u8(..9) {
        0 => pieces.truncate(here),
        1 | 2 => pieces[here] = "",
        3 | 4 => pieces.swap(here, there),
        5 | 6 => pieces.insert(here, pieces[there]),
        _ => pieces.insert(here, SCRAPS[rng.usize(..SCRAPS.len())]),
    }
    pieces.concat()
}

/// Takes `text` through every stage short of rustc. Gives whether it parsed.
fn process(text: &str) -> bool {
    let render = |sources: &SourceMap, errors: Vec<_>| {
        assert!(!errors.is_empty());
        for error in &errors {
            assert!(report::human(sources, error).contains(error.code));
            assert!(report::json(sources, error)["line"].as_u64() >= Some(1));
        }
    };
    match Modules::from_text("main.incn", text) {
        Ok(mut modules) => {
            let once = formatted(text);
            assert_eq!(formatted(&once), once);
            let entry = if text.contains("def main") { Entry::Main } else { Entry::Tests };
            let lowered = check::check(&mut modules).and_then(|p| codegen::generate(&p, entry));
            lowered.err().into_iter().for_each(|errors| render(&modules.sources, errors));
            true
        }
        Err(errors) => {
            let mut sources = SourceMap::default();
            sources.add("main.incn", text);
            render(&sources, errors);
            false
        }
    }
}

#[test]
fn no_mutant_makes_the_front_end_panic() {
    let corpus = corpus();
    let seeds = 1000 * crate::effort();
    let survives = |seed: &u64| {
        let mut rng = Rng::with_seed(*seed);
        let original = corpus[rng.usize(..corpus.len())].clone();
        let text = (0..rng.u8(1..4)).fold(original, |text, _| mutate(&text, &mut rng));
        catch_unwind(|| process(&text)).unwrap_or_else(|_| panic!("seed {seed}:\n{text}"))
    };
    let parsed = with_deep_stack(|| (0..seeds).filter(survives).count()) as u64;
    assert!((seeds / 10..seeds * 9 / 10).contains(&parsed), "{parsed} of {seeds} mutants parsed");
}
