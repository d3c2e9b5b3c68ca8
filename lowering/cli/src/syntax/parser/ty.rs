//! Types.

use super::{Parsed, Parser, syntax_error, unsupported};
use crate::source::Span;
use crate::syntax::ast::{Type, TypeKind};

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let start = self.span();
        let kind = self.nested(Self::type_kind)?;
        if self.is_at("|") {
            return unsupported(self.span(), "union types", "use an `Option`, or declare an enum");
        }
        let span = self.since(start);
        self.node(span)?;
        Ok(Type { kind, span })
    }

    fn type_kind(&mut self) -> Parsed<TypeKind> {
        match self.spelling(0) {
            "None" => {
                self.bump();
                Ok(TypeKind::None)
            }
            "(" | "async" => self.parenthesized_type(),
            "Callable" if self.spelling(1) == "[" => {
                let start = self.bump();
                self.callable(start)
            }
            "&" => unsupported(self.span(), "reference types", "write the type alone"),
            _ if self.is_name(0) => {
                let path = self.path()?;
                let args = if self.is_at("[") { self.type_arguments()? } else { Vec::new() };
                Ok(TypeKind::Named { path, args })
            }
            _ => self.expected("a type"),
        }
    }

    pub(super) fn type_arguments(&mut self) -> Parsed<Vec<Type>> {
        let bracket = self.at;
        let open = self.bump();
        let args =
            if self.is_at("]") { self.expected("a type") } else { self.list(open, "]", Self::ty) };
        if args.is_err() {
            self.not_types.insert(bracket);
        }
        args
    }

    fn parenthesized_type(&mut self) -> Parsed<TypeKind> {
        let is_async = self.eat_async("async");
        let open = self.expect("(")?;
        let mut types = self.list(open, ")", Self::ty)?;
        if is_async || self.is_at("->") {
            self.expect("->")?;
            return Ok(TypeKind::Callable { is_async, params: types, returns: self.ty()?.into() });
        }
        Ok(match types.len() {
            0 => TypeKind::None,
            1 if !self.had_trailing_comma() => types.remove(0).kind,
            _ => TypeKind::Tuple(types),
        })
    }

    /// `Callable[(A) -> R]`, or the parameters and the result as two arguments.
    fn callable(&mut self, start: Span) -> Parsed<TypeKind> {
        let open = self.bump();
        let args = self.list(open, "]", |parser| {
            let open = parser.span();
            if !parser.eat("[") {
                return parser.ty();
            }
            let kind = TypeKind::Tuple(parser.list(open, "]", Self::ty)?);
            Ok(Type { kind, span: parser.since(open) })
        })?;
        let mut args = args.into_iter();
        match (args.next(), args.next(), args.next()) {
            (Some(Type { kind: whole @ TypeKind::Callable { .. }, .. }), None, _) => Ok(whole),
            (Some(params), Some(returns), None) => {
                let params = match params.kind {
                    TypeKind::None => Vec::new(),
                    TypeKind::Tuple(params) => params,
                    _ => vec![params],
                };
                Ok(TypeKind::Callable { is_async: false, params, returns: returns.into() })
            }
            _ => syntax_error(
                self.since(start),
                "a callable's type is `Callable[(A, B) -> R]` or `Callable[async (A, B) -> R]`",
            ),
        }
    }
}
