//! What the parser makes of correct text.

use chaski_cli::source::FileId;
use chaski_cli::syntax::ast::*;
use chaski_cli::syntax::parse;

fn module(text: &str) -> Module {
    parse(FileId(0), text).unwrap_or_else(|errors| panic!("{text}\n{errors:#?}"))
}

fn function(text: &str) -> Function {
    match module(text).items.pop() {
        Some(Item::Function(function)) => function,
        other => panic!("{other:?}"),
    }
}

fn statements(body: &str) -> Vec<StmtKind> {
    let text = format!("def f():\n  {}", body.replace('\n', "\n  "));
    function(&text).body.unwrap().stmts.into_iter().map(|stmt| stmt.kind).collect()
}

fn expression(text: &str) -> Expr {
    match statements(&format!("x = {text}")).pop() {
        Some(StmtKind::Bind { value, .. }) => value,
        other => panic!("{other:?}"),
    }
}

/// An expression in prefix notation, which shows how it was grouped.
fn shape(expr: &Expr) -> String {
    let optional = |part: &Option<Box<Expr>>| part.as_deref().map_or("_".to_owned(), shape);
    let (head, parts): (String, Vec<&Expr>) = match &expr.kind {
        ExprKind::Name(name) => return name.clone(),
        ExprKind::Literal(Literal::Int(value)) => return value.to_string(),
        ExprKind::Literal(other) => return format!("{other:?}"),
        ExprKind::Slice { start, end, step, .. } => {
            return [start, end, step].map(optional).join(":");
        }
        ExprKind::Index { subscript: Subscript { index, types }, .. } => {
            return format!(
                "[{} or {} types]",
                optional(index),
                types.as_ref().map_or(0, Vec::len)
            );
        }
        ExprKind::Binary { op, left, right } => (format!("{op:?}"), vec![left, right]),
        ExprKind::Unary { op, operand } => (format!("{op:?}"), vec![operand]),
        ExprKind::Is { value, negated, .. } => (format!("is:{}", !negated), vec![value]),
        ExprKind::Range { start, end, .. } => ("range".into(), vec![start, end]),
        ExprKind::Await(operand) => ("await".into(), vec![operand]),
        ExprKind::Try(operand) => ("try".into(), vec![operand]),
        ExprKind::Field { base, name } => (format!(".{}", name.name), vec![base]),
        ExprKind::Tuple(elements) => ("tuple".into(), elements.iter().collect()),
        ExprKind::Closure { params, body, .. } => (format!("fn/{}", params.len()), vec![body]),
        ExprKind::Call { callee, args } => (shape(callee), args.iter().map(|a| &a.value).collect()),
        ExprKind::Conditional { condition, then, otherwise } => {
            ("if".into(), vec![condition, then, otherwise])
        }
        other => panic!("{other:?}"),
    };
    format!(
        "({})",
        [head].into_iter().chain(parts.into_iter().map(shape)).collect::<Vec<_>>().join(" ")
    )
}

#[track_caller]
fn assert_shapes(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(shape(&expression(text)), *expected, "{text}");
    }
}

#[test]
fn operators_group_as_in_python() {
    assert_shapes(&[
        ("a - b - c * d", "(Sub (Sub a b) (Mul c d))"),
        ("a or b and not c == d", "(Or a (And b (Not (Eq c d))))"),
        ("not a and b", "(And (Not a) b)"),
        ("a ** b ** -c", "(Pow a (Pow b (Neg c)))"),
        ("-2 ** 2", "(Neg (Pow 2 2))"),
        ("-a // b % c", "(Rem (FloorDiv (Neg a) b) c)"),
        ("a -1", "(Sub a 1)"),
        ("a not in b or c is not None", "(Or (NotIn a b) (is:false c))"),
        ("a in 1..n + 1", "(In a (range 1 (Add n 1)))"),
        ("a if b else c if d else e", "(if b a (if d c e))"),
        ("(a, b) => a if b else c", "(fn/2 (if b a c))"),
        ("(a), (b,), ()", "(tuple a (tuple b) None)"),
    ]);
}

#[test]
fn a_final_question_mark_applies_to_the_awaited_value() {
    assert_shapes(&[
        ("await f()?", "(try (await (f)))"),
        ("await handle??", "(try (try (await handle)))"),
        ("await (f()?)", "(await (try (f)))"),
        ("await open()?.read()?", "(try (await ((.read (try (open))))))"),
        ("await a + await b", "(Add (await a) (await b))"),
    ]);
}

#[test]
fn a_subscript_keeps_each_reading_that_fits() {
    assert_shapes(&[
        ("a[i]", "[i or 1 types]"),
        ("a[i + 1]", "[(Add i 1) or 0 types]"),
        ("Group[str, list[int], None]", "[_ or 3 types]"),
        ("make[Callable[async (int) -> str]]", "[_ or 1 types]"),
        ("a[:]", "_:_:_"),
        ("a[i:]", "i:_:_"),
        ("a[::-1]", "_:_:-1"),
        ("a[i::j]", "i:_:j"),
        ("a[1:2:3]", "1:2:3"),
    ]);
}

#[test]
fn literals_have_their_values() {
    assert_shapes(&[
        ("-9223372036854775808", "-9223372036854775808"),
        ("1_000, 0xff, 0b11, 0o17", "(tuple 1000 255 3 15)"),
        ("1.5e-3, 2E2", "(tuple Float(0.0015) Float(200.0))"),
        ("pair.0.1", "(.1 (.0 pair))"),
        (r#"'a\n\'\u{e9}#' "#, r#"Str("a\n'é#")"#),
        (r#"r"\n""#, r#"Str("\\n")"#),
    ]);
}

#[test]
fn an_fstring_holds_expressions_and_formats() {
    let ExprKind::FString(parts) = expression(r#"f"{{{d["}"]}}} {a[1:]:*>+08.2f}{f'{b}':?}""#).kind
    else {
        panic!()
    };
    use FStringPart::{Text, Value};
    let [Text(open), Value { .. }, Text(close), Value { spec, .. }, Value { value, .. }] = &*parts
    else {
        panic!("{parts:?}")
    };
    assert_eq!((&**open, &**close), ("{", "} "));
    let (fill, align, kind) = (Some('*'), Some('>'), Some('f'));
    let (width, precision) = (Some(8), Some(2));
    assert_eq!(*spec, FormatSpec { fill, align, plus: true, zero: true, width, precision, kind });
    assert!(matches!(value.kind, ExprKind::FString(_)));
}

#[test]
fn only_a_bare_question_mark_is_a_loop_marker() {
    for (header, has_marker) in [("s?", true), ("await s()?", true), ("(s?)", false), ("s", false)]
    {
        let [StmtKind::For(each)] = &*statements(&format!("async for a, b in {header}: pass"))
        else {
            panic!()
        };
        assert_eq!(each.marker.is_some(), has_marker, "{header}");
    }
}

#[test]
fn the_line_after_a_block_value_is_a_new_statement() {
    for next in ["(a, b) = c", "[a].len()", "-a", "if a: pass", "not a"] {
        let parsed = statements(&format!("x = 1 + match y:\n  _ => 1\n{next}"));
        assert_eq!(parsed.len(), 2, "{next}");
    }
}

#[test]
fn a_chain_continues_on_deeper_lines() {
    assert_shapes(&[("a\n    .b()\n    # why\n    .c()", "((.c ((.b a))))")]);
}

#[test]
fn declaration_words_are_names_elsewhere() {
    let words = ["type", "error", "model", "case", "race", "static", "fn", "infer", "pub", "try"];
    for word in words {
        let parsed = statements(&format!("{word}: int = 1\n{word} += f({word}={word}.{word})"));
        assert!(matches!(*parsed, [StmtKind::Bind { .. }, StmtKind::Assign { .. }]), "{word}");
        module(&format!("model M:\n  {word}: int\n"));
    }
}

#[test]
fn several_managers_nest() {
    let [StmtKind::With(outer)] = &*statements("async with a as x, b:\n  pass") else { panic!() };
    let StmtKind::With(inner) = &outer.body.stmts[0].kind else { panic!() };
    assert!(outer.binding.is_some() && inner.binding.is_none() && inner.is_async);
}

#[test]
fn an_ellipsis_is_no_body() {
    for body in [" ...", "\n  ...", "\n  \"Doc.\"\n  ..."] {
        assert!(function(&format!("def f():{body}")).body.is_none(), "{body}");
    }
    assert_eq!(function("def f():\n  'Doc.'").body.unwrap().stmts.len(), 0);
    assert_eq!(function("def f():\n  ...\n  g()").body.unwrap().stmts.len(), 2);
}

#[test]
fn callable_types_have_one_form() {
    let spellings =
        ["(A, B) -> R", "Callable[(A, B) -> R]", "Callable[(A, B), R]", "Callable[[A, B], R]"];
    for spelling in spellings {
        let ty = function(&format!("def f(g: {spelling}): ...")).params.remove(0).ty.unwrap();
        assert!(matches!(ty.kind, TypeKind::Callable { params, .. } if params.len() == 2));
    }
}

#[test]
fn the_way_a_file_was_saved_makes_no_difference() {
    let clean = "def f():\n    if a:\n        b = '''x\ny'''  # note\n\n    g(\n 1,\n)\n";
    // Offsets are the only numbers after `start` and `end`.
    let tree = |text: &str| {
        let dump = format!("{:#?}", module(text));
        let is_offset = |line: &&str| ["start:", "end:"].iter().any(|f| line.trim().starts_with(f));
        dump.lines().filter(|line| !is_offset(line)).collect::<String>()
    };
    let saved = [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.replace("    ", "\t"),
        clean.replacen("    ", "\t", 1),
        clean.trim_end().to_owned(),
    ];
    for text in saved {
        assert_eq!(tree(&text), tree(clean), "{text:?}");
    }
}
