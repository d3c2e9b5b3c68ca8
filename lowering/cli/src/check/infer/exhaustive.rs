//! Whether a `match` covers every value, by Maranget's search for one that no row matches.

use crate::check::Program;
use crate::check::tree::Pattern;
use crate::check::ty::TypeId;
use crate::syntax::ast::Literal;

/// How many rows the search may look at. The problem is exponential at worst.
const FUEL: usize = 5_000_000;

pub(super) enum Coverage {
    Complete,
    /// A pattern for values that no arm matches.
    Misses(String),
    TooComplex,
}

/// The patterns still to be matched, last column first.
type Row<'p> = Vec<&'p Pattern>;

#[derive(Clone, Copy, PartialEq)]
enum Constructor {
    Tuple(usize),
    Variant(TypeId, usize),
    Bool(bool),
    /// One of endlessly many numbers or strings.
    Other,
}

pub(super) fn coverage<'p>(program: &Program, arms: impl Iterator<Item = &'p Pattern>) -> Coverage {
    match (Search { program, fuel: FUEL }).missing(arms.map(|arm| vec![arm]).collect(), 1) {
        Ok(None) => Coverage::Complete,
        Ok(Some(example)) => Coverage::Misses(example.concat()),
        Err(OutOfFuel) => Coverage::TooComplex,
    }
}

struct OutOfFuel;

struct Search<'a> {
    program: &'a Program<'a>,
    fuel: usize,
}

/// A pattern's constructor and fields, unless it matches anything.
fn head(pattern: &Pattern) -> Option<(Constructor, &[Pattern])> {
    Some(match pattern {
        Pattern::Tuple(parts) => (Constructor::Tuple(parts.len()), parts),
        Pattern::Variant(id, index, parts) => (Constructor::Variant(*id, *index), parts),
        Pattern::Literal(Literal::Bool(value)) => (Constructor::Bool(*value), &[]),
        Pattern::Literal(_) => (Constructor::Other, &[]),
        Pattern::Wildcard | Pattern::Bind(_) | Pattern::Or(_) => return None,
    })
}

impl Search<'_> {
    /// `width` patterns, last first, for values that no row matches.
    fn missing(
        &mut self,
        mut pending: Vec<Row>,
        width: usize,
    ) -> Result<Option<Vec<String>>, OutOfFuel> {
        if pending.is_empty() {
            return Ok(Some(vec!["_".to_owned(); width]));
        }
        let mut rows = Vec::new();
        while let Some(mut row) = pending.pop() {
            self.fuel = self.fuel.checked_sub(1).ok_or(OutOfFuel)?;
            match row.pop() {
                None => return Ok(None),
                Some(Pattern::Or(alternatives)) => {
                    pending.extend(alternatives.iter().map(|one| [&row[..], &[one]].concat()))
                }
                Some(first) => rows.push((head(first), row)),
            }
        }
        let constructors = match rows.iter().find_map(|(head, _)| head.map(|(found, _)| found)) {
            Some(Constructor::Variant(id, _)) => Vec::from_iter(
                (0..self.program.def(id).variants.len())
                    .map(|index| Constructor::Variant(id, index)),
            ),
            Some(Constructor::Bool(_)) => vec![Constructor::Bool(true), Constructor::Bool(false)],
            Some(tuple @ Constructor::Tuple(_)) => vec![tuple],
            Some(Constructor::Other) | None => vec![Constructor::Other],
        };
        for constructor in constructors {
            let arity = self.arity(constructor);
            let specialized = rows.iter().filter_map(|(head, rest)| match head {
                None => Some(rest.iter().copied().chain(vec![&Pattern::Wildcard; arity]).collect()),
                Some((found, parts))
                    if *found == constructor && constructor != Constructor::Other =>
                {
                    Some(rest.iter().copied().chain(parts.iter().rev()).collect())
                }
                Some(_) => None,
            });
            if let Some(mut example) = self.missing(specialized.collect(), width - 1 + arity)? {
                let parts = Vec::from_iter(example.drain(width - 1..).rev());
                example.push(self.spell(constructor, &parts));
                return Ok(Some(example));
            }
        }
        Ok(None)
    }

    fn arity(&self, constructor: Constructor) -> usize {
        match constructor {
            Constructor::Tuple(count) => count,
            Constructor::Variant(id, index) => self.program.def(id).variants[index].fields.len(),
            Constructor::Bool(_) | Constructor::Other => 0,
        }
    }

    fn spell(&self, constructor: Constructor, parts: &[String]) -> String {
        let name = match constructor {
            Constructor::Other => "_".to_owned(),
            Constructor::Bool(value) => value.to_string(),
            Constructor::Tuple(_) => String::new(),
            Constructor::Variant(id @ (TypeId::OPTION | TypeId::RESULT), index) => {
                self.program.def(id).variants[index].name.clone()
            }
            Constructor::Variant(id, index) => {
                format!(
                    "{}.{}",
                    self.program.def(id).name,
                    self.program.def(id).variants[index].name
                )
            }
        };
        if parts.is_empty() { name } else { format!("{name}({})", parts.join(", ")) }
    }
}
