//! Input past a limit is refused, and no input overflows the stack.

use chaski_cli::diagnostic::code;
use chaski_cli::source::FileId;
use chaski_cli::syntax::{MAX_BRANCHES, MAX_FILE_BYTES, MAX_NESTING, parse};
use chaski_cli::with_deep_stack;

fn codes(text: &str) -> Vec<&'static str> {
    let errors = with_deep_stack(|| parse(FileId(0), text).err());
    errors.into_iter().flatten().map(|error| error.code).collect()
}

#[test]
fn every_kind_of_nesting_has_a_limit() {
    let kinds = [
        ("x = ", "(", "a", ")", ""),
        ("x = ", "[", "a", "]", ""),
        ("x = ", "{a: ", "a", "}", ""),
        ("x = ", "f(", "a", ")", ""),
        ("x = ", "a[", "a", "]", ""),
        ("x = ", "a[", "1", "]", ""),
        ("x = ", "[a for a in ", "a", "]", ""),
        ("x = ", "f'{", "a", "}'", ""),
        ("x = ", "- ", "a", "", ""),
        ("x = ", "not ", "a", "", ""),
        ("x = ", "await ", "a", "", ""),
        ("x = ", "() => ", "a", "", ""),
        ("x = ", "a ** ", "a", "", ""),
        ("x = ", "a if a else ", "a", "", ""),
        ("x = ", "", "a", " + a", ""),
        ("x = ", "", "a", ".b", ""),
        ("x = ", "", "a", "?", ""),
        ("x = a is ", "Some(", "a", ")", ""),
        ("x: ", "list[", "a", "]", " = 1"),
        ("x: ", "() -> ", "a", "", " = 1"),
        ("let ", "(a, ", "a", ")", " = 1"),
        ("with ", "a, ", "a", "", ": pass"),
        ("", "if a: ", "pass", "", ""),
    ];
    for (before, open, middle, close, after) in kinds {
        let nested = |depth: usize| {
            let (open, close) = (open.repeat(depth), close.repeat(depth));
            codes(&format!("def f():\n  {before}{open}{middle}{close}{after}\n"))
        };
        assert_eq!(nested(MAX_NESTING - 5), [""; 0], "{open}{close}");
        assert_eq!(nested(MAX_NESTING + 1), [code::LIMIT_EXCEEDED], "{open}{close}");
        assert_eq!(nested(20_000), [code::LIMIT_EXCEEDED], "{open}{close}");
    }
}

#[test]
fn blocks_have_the_same_limit() {
    let blocks = |depth: usize| {
        let lines: String = (1..depth).map(|level| format!("{:level$}if a:\n", "")).collect();
        codes(&format!("def f():\n{lines}{:depth$}pass\n", ""))
    };
    assert_eq!(blocks(MAX_NESTING - 5), [""; 0]);
    assert_eq!(blocks(3 * MAX_NESTING), [code::LIMIT_EXCEEDED]);
}

#[test]
fn chains_add_up_across_parentheses() {
    let chain = format!("{})", " + a".repeat(MAX_NESTING / 2));
    assert_eq!(codes(&format!("const X = (((a{}", chain.repeat(3))), [code::LIMIT_EXCEEDED]);
}

#[test]
fn an_if_has_a_limit_of_branches() {
    let branches =
        |count| format!("def f():\n if a: pass\n{}", " elif a: pass\n".repeat(count - 1));
    assert_eq!(codes(&branches(MAX_BRANCHES)), [""; 0]);
    assert_eq!(codes(&branches(MAX_BRANCHES + 1)), [code::LIMIT_EXCEEDED]);
}

#[test]
fn a_file_has_a_limit_of_size() {
    assert_eq!(codes(&"\n".repeat(MAX_FILE_BYTES + 1)), [code::LIMIT_EXCEEDED]);
}
