//! Random well-typed programs. Each must pass the checker, compile without a warning, and leave
//! every scope that it enters.

mod consumer;
mod expression;
mod statement;

use std::fmt::Write;
use std::path::Path;

use fastrand::Rng;

use crate::support::{chaski, finish};

const FUNCTIONS: usize = 20;

/// Names that mean something to Rust, or that a code generator might pick for itself.
const AWKWARD_NAMES: &[&str] = &[
    "type",
    "fn",
    "self_",
    "ref",
    "move",
    "crate",
    "super",
    "gen",
    "box",
    "impl",
    "dyn",
    "use",
    "std",
    "chaski",
    "lang",
    "drop",
    "Vec",
    "String",
    "i64",
    "iterator",
    "source",
    "item",
    "flow",
    "manager",
    "outcome",
    "value",
    "error",
    "exit",
    "_x",
    "__",
    "x_",
    "camelCase",
];

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Int,
    Bool,
    Str,
    List,
    Point,
    Option,
}

const TYPES: [Type; 6] = [Type::Int, Type::Bool, Type::Str, Type::List, Type::Point, Type::Option];

struct Local {
    name: String,
    /// Absent for a value that only its own statement uses.
    ty: Option<Type>,
    is_mut: bool,
}

struct Generator {
    rng: Rng,
    text: String,
    locals: Vec<Local>,
    indent: usize,
    loops: usize,
    /// Whether `await` and `?` may be used here, as they may not in a plain closure.
    has_effects: bool,
}

impl Generator {
    fn line(&mut self, line: impl AsRef<str>) {
        writeln!(self.text, "{}{}", "    ".repeat(self.indent), line.as_ref()).unwrap();
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// Brings a name into scope that hides no other.
    fn declare(&mut self, ty: Option<Type>, is_mut: bool) -> String {
        let mut name = self.pick(AWKWARD_NAMES).to_owned();
        if self.locals.iter().any(|local| local.name == name) {
            name = format!("v{}", self.locals.len());
        }
        self.locals.push(Local { name: name.clone(), ty, is_mut });
        name
    }

    fn local(&mut self, ty: Type, must_be_mut: bool) -> Option<String> {
        let fits = |local: &&Local| local.ty == Some(ty) && (local.is_mut || !must_be_mut);
        self.rng.choice(Vec::from_iter(self.locals.iter().filter(fits))).map(|l| l.name.clone())
    }

    /// Runs `inner`, and forgets the names that it declares.
    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.len();
        let result = inner(self);
        self.locals.truncate(outer);
        result
    }

    fn indented(&mut self, header: impl AsRef<str>, inner: impl FnOnce(&mut Self)) {
        self.line(header);
        self.indent += 1;
        inner(self);
        self.indent -= 1;
    }

    fn function(&mut self, index: usize) {
        let (number, text) =
            (self.declare(Some(Type::Int), false), self.declare(Some(Type::Str), false));
        let parameters = format!("open: Mutex[int], {number}: int, {text}: str");
        self.indented(
            format!("\nasync def case_{index}({parameters}) -> Result[int, str]:"),
            |g| {
                (0..5).for_each(|_| g.statement());
                let result = g.expression(Type::Int);
                g.line(format!("return Ok({result})"));
            },
        );
    }
}

fn program(seed: u64) -> String {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        text: include_str!("prelude.incn").to_owned(),
        locals: Vec::new(),
        indent: 0,
        loops: 0,
        has_effects: true,
    };
    (0..FUNCTIONS).for_each(|index| generator.scoped(|g| g.function(index)));
    generator.indented("\nasync def main() -> None:", |g| {
        g.line("open = Mutex.new(0)");
        g.indented("for input in range(3):", |g| {
            for index in 0..FUNCTIONS {
                g.line(format!("println(await case_{index}(open, input, \"text\"))"));
                g.line("assert open.try_lock().unwrap().get() == 0");
            }
        });
    });
    generator.text
}

#[test]
fn well_typed_programs_compile_cleanly_and_run() {
    for seed in 0..2 * crate::effort() {
        // The file outlives the test, so that a failure can be looked at.
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("generated_{seed}.incn"));
        std::fs::write(&file, program(seed)).unwrap();
        let ran = finish(chaski().arg("run").arg(&file));
        assert_eq!(ran.status, Some(0), "{}\n{}", file.display(), ran.stderr);
        assert_eq!(ran.stdout.lines().count(), 3 * FUNCTIONS);
    }
}
