//! Bindings, loops, scopes, and the ways out of them.

use super::{Generator, TYPES, Type};

const MAX_INDENT: usize = 5;

impl Generator {
    pub(super) fn statement(&mut self) {
        let kinds = if self.indent < MAX_INDENT { 18 } else { 8 };
        match self.rng.u8(..kinds) {
            0..=2 => self.binding(),
            3 | 4 => self.mutation(),
            5 => self.consumer(),
            6 => self.tasks(),
            7 => {
                let ty = self.pick(&TYPES);
                let value = self.expression(ty);
                self.line(format!("note(f\"{{{value}:?}}\")"));
            }
            8 | 9 => self.branches(),
            10 => self.matching(),
            11 => self.plain_loop(),
            12..=14 => self.async_loop(),
            _ => self.scope(),
        }
    }

    fn statements(&mut self) {
        (0..self.rng.u8(1..4)).for_each(|_| self.statement());
    }

    /// A block that may end by leaving.
    fn block(&mut self, header: impl AsRef<str>) {
        self.scoped(|g| {
            g.indented(header, |g| {
                g.statements();
                if g.rng.u8(..3) == 0 {
                    g.exit();
                }
            });
        });
    }

    fn exit(&mut self) {
        let exit = match self.rng.u8(..if self.loops > 0 { 7 } else { 2 }) {
            0 => format!("return Ok({})", self.expression(Type::Int)),
            1 => format!("return Err({})", self.expression(Type::Str)),
            2 | 3 => "break".to_owned(),
            _ => "continue".to_owned(),
        };
        self.line(exit);
    }

    fn binding(&mut self) {
        let (ty, keyword) = (self.pick(&TYPES), self.pick(&["", "let ", "mut ", "mut "]));
        let value = self.expression(ty);
        let name = self.declare(Some(ty), keyword == "mut ");
        self.line(format!("{keyword}{name} = {value}"));
    }

    fn mutation(&mut self) {
        let ty = self.pick(&TYPES);
        let Some(name) = self.local(ty, true) else { return self.binding() };
        let line = match (ty, self.rng.bool()) {
            (Type::Int, true) => format!("{name} += {} % 2", self.expression(ty)),
            (Type::Str, true) => format!("{name} += \"+\""),
            (Type::List, true) => format!("{name}.append({})", self.expression(Type::Int)),
            (Type::Point, true) => format!("{name}.label = {}", self.expression(Type::Str)),
            _ => format!("{name} = {}", self.expression(ty)),
        };
        self.line(line);
    }

    fn tasks(&mut self) {
        let (a, b, policy) =
            (self.expression(Type::Int), self.expression(Type::Int), self.policy());
        let (ty, value) = match self.rng.u8(..4) {
            0 => (Some(Type::Int), format!("await join(later({a}), vet_later({b}))")),
            1 => (None, format!("await join(vet_later({a}), vet_later({b}), errors={policy})")),
            2 => (Some(Type::Int), format!("(await spawn(later({a}))).unwrap(), {b}")),
            _ => (None, format!("await timeout(60.0, later({a})), {b}")),
        };
        let (first, second) = (self.declare(ty, false), self.declare(None, false));
        self.line(format!("{first}, {second} = {value}"));
    }

    fn branches(&mut self) {
        for keyword in ["if", "elif"].into_iter().take(self.rng.usize(1..3)) {
            let condition = self.expression(Type::Bool);
            self.block(format!("{keyword} {condition}:"));
        }
        if self.rng.bool() {
            self.block("else:");
        }
    }

    fn matching(&mut self) {
        let subject = self.expression(Type::Int);
        self.indented(format!("match vet({subject}):"), |g| {
            g.scoped(|g| {
                let (name, guard) = (g.declare(Some(Type::Int), false), g.pure(Type::Bool));
                g.block(format!("case Ok({name}) if {guard}:"));
            });
            g.scoped(|g| {
                let name = g.declare(Some(Type::Str), false);
                g.block(format!("Err({name}) =>"));
            });
            g.line("_ => pass");
        });
    }

    fn loop_over(&mut self, keyword: &str, source: String, ty: Type) {
        self.loops += 1;
        self.scoped(|g| {
            let name = g.declare(Some(ty), false);
            g.block(format!("{keyword} {name} in {source}:"));
        });
        self.loops -= 1;
    }

    fn plain_loop(&mut self) {
        if self.rng.bool() {
            let source = format!("{}[:3]", self.expression(Type::List));
            return self.loop_over("for", source, Type::Int);
        }
        let (passes, header) = (self.declare(None, true), self.pick(&["loop:", "while true:"]));
        self.line(format!("mut {passes} = 0"));
        self.loops += 1;
        self.scoped(|g| {
            g.indented(header, |g| {
                g.line(format!("{passes} += 1"));
                g.line(format!("if {passes} > 2: break"));
                g.statements();
            });
        });
        self.loops -= 1;
    }

    fn async_loop(&mut self) {
        let (size, breaks) = (self.rng.u8(..4), self.expression(Type::Bool));
        let (mut source, marker) = match self.rng.u8(..5) {
            0 => return self.loop_over("async for", format!("open_count({size})?"), Type::Int),
            1 => return self.loop_over("async for", format!("Shelf(size={size})"), Type::Int),
            2 => (format!("Flaky(left={size}, breaks={breaks})"), "?"),
            _ => (format!("Count(left={size})"), ""),
        };
        let mut ty = Type::Int;
        if self.rng.u8(..3) == 0 {
            ty = self.pick(&TYPES);
            source += &format!(".map({})", self.closure(&[Type::Int], |g| g.pure(ty)));
        }
        if self.rng.u8(..3) == 0 {
            let name = self.declare(None, false);
            self.line(format!("{name} = {source}"));
            source = name;
        }
        self.loop_over("async for", source + marker, ty);
    }

    /// What a scope's body binds lives on after it.
    fn scope(&mut self) {
        let header = match self.rng.u8(..3) {
            0 => format!("with validation_policy({}):", self.policy()),
            1 => "async with Gate(open=open):".to_owned(),
            _ => format!("async with Gate(open=open) as {}:", self.declare(Some(Type::Int), false)),
        };
        self.indented(header, |g| {
            g.statements();
            if g.rng.bool() {
                let condition = g.expression(Type::Bool);
                g.indented(format!("if {condition}:"), Self::exit);
            }
        });
    }
}
