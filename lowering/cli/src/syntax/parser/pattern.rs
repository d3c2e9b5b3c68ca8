//! Patterns.

use super::{Parsed, Parser, syntax_error, unsupported};
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, FieldPattern, Literal, Pattern, PatternKind};

impl Parser<'_> {
    /// A pattern of a `match` arm.
    pub(super) fn pattern(&mut self) -> Parsed<Pattern> {
        let first = self.single_pattern()?;
        if !self.is_at("|") {
            return Ok(first);
        }
        let start = first.span;
        let mut alternatives = vec![first];
        while self.eat("|") {
            alternatives.push(self.single_pattern()?);
        }
        self.finish_pattern(start, PatternKind::Or(alternatives))
    }

    pub(super) fn single_pattern(&mut self) -> Parsed<Pattern> {
        let start = self.span();
        let kind = self.nested(Self::pattern_kind)?;
        if matches!(self.spelling(0), ".." | "..=") {
            return unsupported(self.span(), "range patterns", "use a guard: `case n if n < 9:`");
        }
        self.finish_pattern(start, kind)
    }

    fn pattern_kind(&mut self) -> Parsed<PatternKind> {
        if let Some(literal) = self.literal()? {
            return Ok(PatternKind::Literal(literal));
        }
        if self.is_at("(") {
            return self.parenthesized_pattern(Self::pattern);
        }
        if self.is_at("[") {
            return unsupported(self.span(), "list patterns", "match on `len` of the list");
        }
        if !self.is_name(0) {
            return self.expected("a pattern");
        }
        let mut path = self.path()?;
        let open = self.span();
        let fields = self.after("(", |parser| {
            parser.list(open, ")", |parser| {
                Ok(FieldPattern { name: parser.label("=")?, pattern: parser.pattern()? })
            })
        })?;
        Ok(match (path.len(), fields) {
            (1, None) => named(path.remove(0).name),
            (_, fields) => PatternKind::Variant { path, fields },
        })
    }

    fn parenthesized_pattern(
        &mut self,
        element: fn(&mut Self) -> Parsed<Pattern>,
    ) -> Parsed<PatternKind> {
        let open = self.bump();
        let mut elements = self.list(open, ")", element)?;
        Ok(match elements.len() {
            0 => PatternKind::Literal(Literal::None),
            1 if !self.had_trailing_comma() => elements.remove(0).kind,
            _ => PatternKind::Tuple(elements),
        })
    }

    /// What a loop or binding introduces: `a`, or `a, (b, _)`.
    pub(super) fn targets(&mut self) -> Parsed<Pattern> {
        self.bare_tuple_pattern(Self::target)
    }

    /// One `element`, or several with commas between them.
    pub(super) fn bare_tuple_pattern(
        &mut self,
        element: fn(&mut Self) -> Parsed<Pattern>,
    ) -> Parsed<Pattern> {
        let first = element(self)?;
        if !self.is_at(",") {
            return Ok(first);
        }
        let start = first.span;
        let mut elements = vec![first];
        while self.eat(",") {
            elements.push(element(self)?);
        }
        self.finish_pattern(start, PatternKind::Tuple(elements))
    }

    /// A name, `_`, or a parenthesized tuple of those.
    pub(super) fn target(&mut self) -> Parsed<Pattern> {
        let start = self.span();
        let kind = if self.is_at("(") && self.spelling(1) != ")" {
            self.nested(|parser| parser.parenthesized_pattern(Self::target))?
        } else {
            named(self.name()?.name)
        };
        self.finish_pattern(start, kind)
    }

    pub(super) fn finish_pattern(&mut self, start: Span, kind: PatternKind) -> Parsed<Pattern> {
        let span = self.since(start);
        Ok(Pattern { id: self.node(span)?, kind, span })
    }
}

/// Rereads the left side of an `=` as the names that it binds.
pub(super) fn as_targets(expr: Expr) -> Parsed<Pattern> {
    let kind = match expr.kind {
        ExprKind::Name(name) => named(name),
        ExprKind::Tuple(elements) => {
            PatternKind::Tuple(elements.into_iter().map(as_targets).collect::<Parsed<_>>()?)
        }
        ExprKind::Field { .. } | ExprKind::Index { .. } => {
            let help = "unpack into names, then assign those";
            return unsupported(expr.span, "fields and elements as targets of unpacking", help);
        }
        _ => return syntax_error(expr.span, "this cannot be assigned to"),
    };
    Ok(Pattern { id: expr.id, kind, span: expr.span })
}

fn named(name: String) -> PatternKind {
    if name == "_" { PatternKind::Wildcard } else { PatternKind::Name(name) }
}
