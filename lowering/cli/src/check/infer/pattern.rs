//! Patterns.

use std::collections::BTreeSet;

use super::Body;
use super::path::Meaning;
use crate::check::declare::Def;
use crate::check::program::{Field, LocalId};
use crate::check::tree::Pattern;
use crate::check::ty::{Head, Ty, TypeId};
use crate::diagnostic::code;
use crate::source::Span;
use crate::syntax::ast::{self, Literal, PatternKind};

/// Makes the variable for a name of some type.
type Binder<'b, B> = &'b mut dyn FnMut(&mut B, &str, Ty, Span) -> LocalId;

/// The names that one arm's pattern has bound.
#[derive(Default)]
struct Bound {
    all: Vec<(String, LocalId)>,
    /// Those of the alternatives in progress.
    current: Vec<LocalId>,
}

impl Body<'_, '_, '_> {
    /// A pattern of names, `_` and tuples.
    pub(super) fn irrefutable(
        &mut self,
        pattern: &ast::Pattern,
        ty: &Ty,
        bind: Binder<Self>,
    ) -> Pattern {
        let mut names = Vec::new();
        collect_names(pattern, &mut names);
        self.checker.refuse_duplicates(names.iter());
        self.destructure(pattern, ty, bind)
    }

    fn destructure(&mut self, pattern: &ast::Pattern, ty: &Ty, bind: Binder<Self>) -> Pattern {
        match &pattern.kind {
            PatternKind::Name(name) => Pattern::Bind(bind(self, name, ty.clone(), pattern.span)),
            PatternKind::Tuple(parts) => {
                let types = self.tuple_parts(parts.len(), ty, pattern.span);
                Pattern::Tuple(
                    parts
                        .iter()
                        .zip(&types)
                        .map(|(part, ty)| self.destructure(part, ty, bind))
                        .collect(),
                )
            }
            _ => Pattern::Wildcard,
        }
    }

    fn tuple_parts(&mut self, count: usize, ty: &Ty, span: Span) -> Vec<Ty> {
        let parts = self.arguments(Head::Tuple, count, Some(ty));
        if self.variables.unify(ty, &Ty::new(Head::Tuple, parts.clone())) {
            return parts;
        }
        self.mismatch(
            span,
            format!("`{}` cannot be unpacked into {count} values", self.display(ty)),
        );
        vec![Ty::UNKNOWN; count]
    }

    /// The pattern of an arm. Its names join the present scope.
    pub(super) fn pattern(&mut self, pattern: &ast::Pattern, ty: &Ty) -> Pattern {
        self.subpattern(pattern, ty, &mut Bound::default())
    }

    fn subpattern(&mut self, pattern: &ast::Pattern, ty: &Ty, bound: &mut Bound) -> Pattern {
        let span = pattern.span;
        match &pattern.kind {
            PatternKind::Wildcard => Pattern::Wildcard,
            PatternKind::Name(name) => match self.variant_of(ty, name) {
                Some(index) => self.variant_pattern(self.resolve(ty), index, &None, span, bound),
                None => Pattern::Bind(self.binding(name, ty, span, bound)),
            },
            PatternKind::Literal(Literal::None)
                if self.resolve(ty) == Ty::NONE || self.variables.is_none_like(ty) =>
            {
                Pattern::Wildcard
            }
            PatternKind::Literal(Literal::None) => {
                let option = Ty::named(TypeId::OPTION, [self.variables.fresh()]);
                self.matches_type(&option, ty, span);
                Pattern::Variant(TypeId::OPTION, 1, Vec::new())
            }
            PatternKind::Literal(literal) => {
                let own = self.literal(literal, span).ty;
                self.matches_type(&own, ty, span);
                Pattern::Literal(literal.clone())
            }
            PatternKind::Tuple(parts) => {
                let types = self.tuple_parts(parts.len(), ty, span);
                Pattern::Tuple(
                    parts
                        .iter()
                        .zip(&types)
                        .map(|(part, ty)| self.subpattern(part, ty, bound))
                        .collect(),
                )
            }
            PatternKind::Variant { path, fields } => match self.variant_path(path, ty, span) {
                Some((own, index)) if self.matches_type(&own, ty, span) => {
                    self.variant_pattern(own, index, fields, span, bound)
                }
                _ => self.abandon_fields(fields, bound),
            },
            PatternKind::Or(alternatives) => self.alternatives(alternatives, ty, bound),
        }
    }

    fn matches_type(&mut self, own: &Ty, subject: &Ty, span: Span) -> bool {
        let fits = self.variables.unify(own, subject);
        if !fits {
            self.wrong_type(own, subject, span);
        }
        fits
    }

    fn binding(&mut self, name: &str, ty: &Ty, span: Span, bound: &mut Bound) -> LocalId {
        let earlier =
            bound.all.iter().find(|(earlier, _)| earlier == name).map(|&(_, local)| local);
        let local = earlier.unwrap_or_else(|| self.declare(name, ty.clone(), span));
        if bound.current.contains(&local) {
            self.checker.duplicate(&ast::Ident { name: name.to_owned(), span });
        } else if earlier.is_some() {
            self.matches_type(ty, &self.checker.program.local(local).ty.clone(), span);
        }
        bound.all.push((name.to_owned(), local));
        bound.current.push(local);
        local
    }

    fn alternatives(&mut self, written: &[ast::Pattern], ty: &Ty, bound: &mut Bound) -> Pattern {
        let (start, mut first, mut alternatives) = (bound.current.len(), None, Vec::new());
        for alternative in written {
            alternatives.push(self.subpattern(alternative, ty, bound));
            let mut names = bound.current.split_off(start);
            names.sort_unstable();
            if *first.get_or_insert_with(|| names.clone()) != names {
                self.mismatch(alternative.span, "every alternative must bind the same names");
            }
        }
        bound.current.extend(first.unwrap_or_default());
        let is_text = |pattern: &Pattern| matches!(pattern, Pattern::Literal(Literal::Str(_)));
        if !alternatives.iter().all(is_text) && alternatives.iter().any(holds_text) {
            let help = "give each alternative an arm of its own";
            self.checker.unsupported(
                written[0].span,
                "a string inside one of several alternatives",
                help,
            );
        }
        let counts = Vec::from_iter(alternatives.iter().map(|one| self.counts(one)));
        if counts.windows(2).any(|pair| pair[0] != pair[1]) {
            let what = "one name for both a count and another `int`";
            self.checker.unsupported(
                written[0].span,
                what,
                "give each alternative an arm of its own",
            );
        }
        Pattern::Or(alternatives)
    }

    /// The names that `pattern` binds to fields which Rust holds as a `usize`.
    fn counts(&self, pattern: &Pattern) -> BTreeSet<LocalId> {
        match pattern {
            Pattern::Variant(id, index, parts) => {
                let fields = self.checker.program.def(*id).variants[*index].fields.iter();
                let counts = |(field, part): (&Field, &Pattern)| match field.is_count {
                    true => BTreeSet::from_iter(part.bindings()),
                    false => self.counts(part),
                };
                fields.zip(parts).flat_map(counts).collect()
            }
            Pattern::Tuple(parts) | Pattern::Or(parts) => {
                parts.iter().flat_map(|part| self.counts(part)).collect()
            }
            Pattern::Wildcard | Pattern::Bind(_) | Pattern::Literal(_) => BTreeSet::new(),
        }
    }

    fn variant_of(&self, ty: &Ty, name: &str) -> Option<usize> {
        let def = self.checker.program.def(self.variables.shallow(ty).id()?);
        def.variants.iter().position(|variant| variant.name == name)
    }

    fn variant_path(
        &mut self,
        path: &[ast::Ident],
        subject: &Ty,
        span: Span,
    ) -> Option<(Ty, usize)> {
        let (first, rest) = path.split_first()?;
        if let Some(index) = self.variant_of(subject, &first.name).filter(|_| rest.is_empty()) {
            return Some((self.resolve(subject), index));
        }
        let own = self.context.owner.filter(|_| first.name == "Self").map(Def::Type);
        let Some(def) = self.checker.lookup(self.context.module, &first.name).or(own) else {
            if !rest.is_empty() || self.resolve(subject) != Ty::UNKNOWN {
                self.checker.unknown_in_scope(self.context.module, first, []);
            }
            return None;
        };
        let mut meaning = self.definition(def, span);
        for name in rest {
            meaning = match meaning {
                Meaning::Module(id) => {
                    let def = self.checker.member(id, self.checker.modules[id].path, name);
                    self.definition(def, span)
                }
                Meaning::Type(ty, _) => self.static_member(ty, name),
                Meaning::Variant(..) => Meaning::Module(0),
                other => other,
            };
        }
        match meaning {
            Meaning::Variant(ty, index) => return Some((ty, index)),
            Meaning::Value(value) if value.ty == Ty::UNKNOWN => {}
            _ => self.checker.error(code::TYPE_MISMATCH, span, "this does not name a variant"),
        }
        None
    }

    fn variant_pattern(
        &mut self,
        ty: Ty,
        index: usize,
        written: &Option<Vec<ast::FieldPattern>>,
        span: Span,
        bound: &mut Bound,
    ) -> Pattern {
        let Some(id) = ty.id() else { return Pattern::Wildcard };
        let def = self.checker.program.def(id);
        let instance = |field: &Field| Field {
            ty: field.ty.substitute(&def.generics, &ty.args),
            ..field.clone()
        };
        let fields = Vec::from_iter(def.variants[index].fields.iter().map(instance));
        let given = written.as_deref().unwrap_or_default();
        let is_named = given.iter().any(|field| field.name.is_some());
        if given.len() > fields.len() || given.len() < fields.len() && !is_named {
            let message = format!(
                "`{}` has {} field(s), and this has {}",
                def.variants[index].name,
                fields.len(),
                given.len()
            );
            self.mismatch(span, message);
            return self.abandon_fields(written, bound);
        }
        let mut parts: Vec<Option<Pattern>> = vec![None; fields.len()];
        for (position, ast::FieldPattern { name, pattern }) in given.iter().enumerate() {
            let slot = name
                .as_ref()
                .map_or(Some(position), |name| fields.iter().position(|f| f.name == name.name));
            let Some(slot) = slot.filter(|&slot| parts[slot].is_none()) else {
                self.checker.error(
                    code::UNKNOWN_NAME,
                    pattern.span,
                    "the variant has no such field left",
                );
                self.subpattern(pattern, &Ty::UNKNOWN, bound);
                continue;
            };
            let part = self.subpattern(pattern, &fields[slot].ty, bound);
            if fields[slot].is_count {
                self.count_pattern(&part, pattern.span);
            }
            parts[slot] = Some(part);
        }
        Pattern::Variant(
            id,
            index,
            parts.into_iter().map(|part| part.unwrap_or(Pattern::Wildcard)).collect(),
        )
    }

    /// A pattern for a field that Rust holds as a `usize`.
    fn count_pattern(&mut self, pattern: &Pattern, span: Span) {
        match pattern {
            Pattern::Bind(local) => self.checker.program.local_mut(*local).is_count = true,
            Pattern::Literal(Literal::Int(..0)) => {
                self.checker.error(code::TYPE_MISMATCH, span, "a count is never negative")
            }
            Pattern::Or(alternatives) => {
                alternatives.iter().for_each(|one| self.count_pattern(one, span))
            }
            _ => {}
        }
    }

    /// Binds the names inside a pattern that is already an error.
    fn abandon_fields(
        &mut self,
        fields: &Option<Vec<ast::FieldPattern>>,
        bound: &mut Bound,
    ) -> Pattern {
        for field in fields.iter().flatten() {
            self.subpattern(&field.pattern, &Ty::UNKNOWN, bound);
        }
        Pattern::Wildcard
    }
}

fn collect_names(pattern: &ast::Pattern, names: &mut Vec<ast::Ident>) {
    match &pattern.kind {
        PatternKind::Name(name) => {
            names.push(ast::Ident { name: name.clone(), span: pattern.span })
        }
        PatternKind::Tuple(parts) => parts.iter().for_each(|part| collect_names(part, names)),
        _ => {}
    }
}

fn holds_text(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Literal(literal) => matches!(literal, Literal::Str(_)),
        Pattern::Tuple(parts) | Pattern::Variant(_, _, parts) | Pattern::Or(parts) => {
            parts.iter().any(holds_text)
        }
        Pattern::Wildcard | Pattern::Bind(_) => false,
    }
}
