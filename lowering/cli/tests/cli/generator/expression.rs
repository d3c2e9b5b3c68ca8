//! Expressions. Values stay small, so that no program overflows or grows without bound.

use super::{Generator, TYPES, Type};

const STRINGS: &[&str] = &[r#""""#, r#""{a}""#, r#"'"'"#, r#""\\n\"""#, r#""é */ #""#];

impl Generator {
    pub(super) fn expression(&mut self, ty: Type) -> String {
        self.nested(ty, 2)
    }

    /// An expression for a closure's body.
    pub(super) fn pure(&mut self, ty: Type) -> String {
        let had_effects = std::mem::replace(&mut self.has_effects, false);
        let expression = self.nested(ty, 1);
        self.has_effects = had_effects;
        expression
    }

    fn nested(&mut self, ty: Type, depth: usize) -> String {
        if depth == 0 || self.rng.u8(..3) == 0 {
            return self.local(ty, false).unwrap_or_else(|| self.literal(ty));
        }
        let (form, has_effects, any) = (self.rng.u8(..8), self.has_effects, self.pick(&TYPES));
        let mut part = |ty| self.nested(ty, depth - 1);
        let int = Type::Int;
        match (ty, form) {
            (_, 0) => format!("({} if {} else {})", part(ty), part(Type::Bool), part(ty)),
            (Type::Int, 1) if has_effects => format!("(await later({}))", part(int)),
            (Type::Int, 2) if has_effects => format!("vet({} + 2)?", part(int)),
            (Type::Int, 3) if has_effects => format!("(await vet_later({})?)", part(int)),
            (Type::Int, 4) => {
                format!("len({})", part(if any == int { Type::Str } else { Type::List }))
            }
            (Type::Int, 5) => format!("{}.x", part(Type::Point)),
            (Type::Int, 6) => format!("{}.unwrap_or({})", part(Type::Option), part(int)),
            (Type::Int, _) => format!("(({} * 3 + {}) % 7)", part(int), part(int)),
            (Type::Bool, 1) => format!("({} and not {})", part(ty), part(ty)),
            (Type::Bool, 2) => format!("({} == {})", part(Type::Str), part(Type::Str)),
            (Type::Bool, 3) => format!("({} in {})", part(int), part(Type::List)),
            (Type::Bool, 4) => format!("({} is None)", part(Type::Option)),
            (Type::Bool, _) => format!("({} < {})", part(int), part(int)),
            (Type::Str, 1 | 2) => format!("{}.label", part(Type::Point)),
            (Type::Str, 3 | 4) => format!("({} + \"!\")", part(ty)),
            (Type::Str, _) => format!("f\"{{{{{{{}}}}}}} {{{}:?}}\"[:9]", part(int), part(any)),
            (Type::List, 1 | 2) => format!("{}[1:]", part(ty)),
            (Type::List, 3 | 4) => {
                let source = part(ty);
                self.scoped(|g| {
                    let name = g.declare(Some(int), false);
                    format!("[{} for {name} in {source}]", g.nested(int, depth - 1))
                })
            }
            (Type::List, _) => format!("[{}, {}]", part(int), part(int)),
            (Type::Point, _) => format!("Point(label={}, x={})", part(Type::Str), part(int)),
            (Type::Option, _) => format!("Some({})", part(int)),
        }
    }

    fn literal(&mut self, ty: Type) -> String {
        match ty {
            Type::Int => self.rng.u8(..4).to_string(),
            Type::Bool => self.rng.bool().to_string(),
            Type::Str => self.pick(STRINGS).to_owned(),
            Type::List => "[2, 0]".to_owned(),
            Type::Point => "Point(x=1, label=\"p\")".to_owned(),
            Type::Option => format!("vet({}).ok()", self.rng.u8(..2)),
        }
    }
}
