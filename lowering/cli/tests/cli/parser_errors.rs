//! One mistake is one diagnostic, and what lies outside the subset is refused by name.

use std::fmt::Write;

use chaski_cli::source::SourceMap;
use chaski_cli::syntax::parse;

/// Each line of the result is a mistake beside what it is told. The mistake is made twice, with
/// correct code around it, and must be reported exactly twice.
fn transcript(mistakes: &[&str], wrap: impl Fn(&str) -> String) -> String {
    let mut transcript = String::new();
    for mistake in mistakes {
        let text = wrap(mistake).repeat(2);
        let mut sources = SourceMap::default();
        let errors = parse(sources.add("a.incn", &text), &text).expect_err(mistake);
        let [error, again] = &*errors else { panic!("{text}\n{errors:#?}") };
        assert_eq!(error.message, again.message, "{text}");
        let at = sources.text(error.span);
        writeln!(transcript, "{mistake:?}\n    {} at {at:?}: {}", error.code, error.message)
            .unwrap();
        if let Some(help) = &error.help {
            writeln!(transcript, "    help: {help}").unwrap();
        }
    }
    transcript
}

fn in_a_function(body: &str) -> String {
    format!("def f():\n    before()\n    {}\n    after([1])\n", body.replace('\n', "\n    "))
}

#[test]
fn mistakes_in_statements() {
    let mistakes = [
        "if a\n    b()\nelse:\n    c()",
        "if a = 1:\n    b()",
        "if a:\n    b()\nelif:\n    c()\nelse:\n    d()",
        "if a:\n    b()\nelse if c:\n    d()",
        "else:\n    b()",
        "if a:\nb()",
        "  b()\n  c()",
        "if a:\n    b()\n  c()\n  d()\n    e()",
        "g(1, h(2)",
        "g(\n    1,\n    2,",
        "g([1, 2)",
        "g(1))",
        "g(a=1, 2)",
        "g(x => x)",
        "x = a && b",
        "x = !a",
        "x = 1;",
        "x: int",
        "g() = 1",
        "x = a[]",
        "x = 1 + \\",
        "x = 12ab",
        "x = 9223372036854775808",
        "x = 1e999",
        "größe = 1",
        "g(\"open)",
        "g(“curly”)",
        "g(f\"{a\")",
        "g(f\"{}\")",
        "g(f\"a}\")",
        "g(f\"{a b}\")",
        "g('\\u{110000}')",
        "match a:\n    Ok(b): c()\n    _ => d()",
        "x = race for a:\n    b() => 1\n    await c() => 2",
        "async for a b:\n    c()",
    ];
    insta::assert_snapshot!(transcript(&mistakes, in_a_function));
}

#[test]
fn statements_outside_the_subset() {
    let constructs = [
        "yield 1",
        "try:\n    a()\nexcept E:\n    b()\nfinally:\n    c()",
        "raise Oops()",
        "del a",
        "global a",
        "import a",
        "def g():\n    pass",
        "model M:\n    a: int",
        "if let Some(a) = b:\n    c()\nelif d:\n    e()",
        "raise 'oops'",
        "x = lambda a: a",
        "x = {1, 2}",
        "x = b'a'",
        "x = a | b",
        "x = a < b < c",
        "x = a is b",
        "x = y = 1",
        "x = if a: 1",
        "g(*a)",
        "g(a for a in b)",
        "g((a) => b += a)",
        "g(match a:\n    _ => 1\n)",
        "g(f'{a:,}')",
        "x = [a async for a in b]",
        "x = [a for b in c for a in b]",
        "a.b, c = d",
        "x: int | str = 1",
        "match a:\n    [b] => c()",
        "match a:\n    1..5 => c()",
    ];
    insta::assert_snapshot!(transcript(&constructs, in_a_function));
}

#[test]
fn mistakes_in_declarations() {
    let mistakes = [
        "def f(a) -> int:\n    return a",
        "def f(self):\n    pass",
        "def f(a: int -> int:\n    return a",
        "def f(*a: int):\n    pass",
        "def match():\n    pass",
        "fn f():\n    pass",
        "x = 1",
        "async for a in b:\n    pass",
        "class A(B):\n    a: int",
        "class A:\n    a\n    b: int",
        "error E:\n    A\n    b: int\n    C",
        "enum E(str):\n    A = 'a'",
        "trait T:\n    a: int",
        "type Id = newtype int",
        "from a import *",
        "from . import a",
        "from rust::rand @ '0.9' import a",
        "const F: Callable[int] = g",
    ];
    let wrap = |mistake: &str| format!("{mistake}\n\ndef fine() -> None:\n    pass\n");
    insta::assert_snapshot!(transcript(&mistakes, wrap));
}
