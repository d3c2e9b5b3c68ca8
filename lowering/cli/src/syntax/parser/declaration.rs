//! Functions, types, constants and aliases.

use super::{Parsed, Parser, syntax_error, unsupported};
use crate::source::Span;
use crate::syntax::ast::{
    Alias, Block, Decorator, Field, Function, GenericParam, Global, Item, Param, Receiver, Type,
    TypeDecl, TypeDeclKind, Variant, VariantField,
};
use crate::syntax::token::TokenKind;

/// What comes before a declaration's keyword.
struct Lead {
    decorators: Vec<Decorator>,
    start: Span,
    is_pub: bool,
}

impl Lead {
    fn undecorated(&self) -> Parsed<()> {
        match self.decorators.first() {
            Some(first) => syntax_error(first.span, "a decorator belongs on a function or type"),
            None => Ok(()),
        }
    }
}

impl Parser<'_> {
    /// One declaration, or nothing for a docstring.
    pub(super) fn item(&mut self) -> Parsed<Option<Item>> {
        if self.eat_docstring() {
            return Ok(None);
        }
        let lead = self.lead()?;
        let declares = self.is_name(1);
        Ok(Some(match self.spelling(0) {
            "import" | "from" => {
                lead.undecorated()?;
                Item::Import(self.import(lead.start, lead.is_pub)?)
            }
            "def" => Item::Function(self.function(lead, None)?),
            "async" if !matches!(self.spelling(1), "for" | "with") => {
                Item::Function(self.function(lead, None)?)
            }
            "class" => self.type_decl(lead, TypeDeclKind::Class)?,
            "model" if declares => self.type_decl(lead, TypeDeclKind::Model)?,
            "enum" if declares => self.type_decl(lead, TypeDeclKind::Enum)?,
            "error" if declares => self.type_decl(lead, TypeDeclKind::Error)?,
            "trait" if declares => self.type_decl(lead, TypeDeclKind::Trait)?,
            "const" | "static" if declares => Item::Global(self.global(lead)?),
            "type" if declares => Item::Alias(self.alias(&lead)?),
            "newtype" if declares => return newtype(self.span()),
            "let" | "mut" | "if" | "for" | "while" | "loop" | "match" | "with" | "async"
            | "await" | "assert" => return statement_outside_function(self.span()),
            _ if self.is_name(0) && matches!(self.spelling(1), "=" | "(" | "." | ":") => {
                return statement_outside_function(self.span());
            }
            _ => return self.expected("a declaration, such as `def` or `class`"),
        }))
    }

    fn lead(&mut self) -> Parsed<Lead> {
        let mut decorators = Vec::new();
        while self.is_at("@") {
            let start = self.bump();
            let path = self.path()?;
            let args = if self.is_at("(") { self.arguments()? } else { Vec::new() };
            decorators.push(Decorator { path, args, span: self.since(start) });
            self.end_of_line()?;
        }
        let start = self.span();
        let is_pub = self.spelling(1) != ":" && self.eat("pub");
        Ok(Lead { decorators, start, is_pub })
    }

    fn function(&mut self, lead: Lead, owner: Option<TypeDeclKind>) -> Parsed<Function> {
        let is_async = self.eat_async("async");
        self.expect("def")?;
        let name = if owner.is_some() { self.word()? } else { self.name()? };
        let generics = self.generics()?;
        let open = self.expect("(")?;
        let receiver = self.receiver(owner.is_some())?;
        let params = self.list(open, ")", |parser| parser.param(true))?;
        let returns = self.after("->", Self::ty)?;
        let header = self.since(lead.start);
        let is_bare = owner == Some(TypeDeclKind::Trait) && self.eat_kind(&TokenKind::Newline);
        let body = if is_bare { None } else { self.function_body()? };
        let Lead { decorators, is_pub, .. } = lead;
        Ok(Function {
            decorators,
            is_pub,
            is_async,
            name,
            generics,
            receiver,
            params,
            returns,
            body,
            header,
        })
    }

    fn receiver(&mut self, is_method: bool) -> Parsed<Option<Receiver>> {
        let start = self.span();
        let is_mut = self.is_at("mut");
        if self.spelling(usize::from(is_mut)) != "self" {
            return Ok(None);
        }
        self.at += 1 + usize::from(is_mut);
        let span = self.since(start);
        if !is_method {
            return syntax_error(span, "only a method takes `self`");
        }
        if !self.is_at(")") && !self.eat(",") {
            return self.expected("`,` or `)`");
        }
        Ok(Some(Receiver { is_mut, span }))
    }

    pub(super) fn param(&mut self, needs_type: bool) -> Parsed<Param> {
        if matches!(self.spelling(0), "*" | "**") {
            return unsupported(self.span(), "variadic parameters", "take a list");
        }
        let is_mut = self.eat("mut");
        let name = self.name()?;
        if name.name == "self" {
            return syntax_error(name.span, "`self` can only be a method's first parameter");
        }
        let ty = self.after(":", Self::ty)?;
        if needs_type && ty.is_none() {
            if name.name == "cls" {
                return unsupported(name.span, "class methods", "leave out `cls`");
            }
            return self.expected(&format!("`:` and the type of `{}`", name.name));
        }
        Ok(Param { is_mut, name, ty, default: self.after("=", Self::expr)? })
    }

    fn function_body(&mut self) -> Parsed<Option<Block>> {
        self.expect(":")?;
        let indented = 2 * usize::from(self.token(1).kind == TokenKind::Indent);
        let documented = 2 * usize::from(matches!(self.token(indented).kind, TokenKind::Str(_)));
        let first = self.spelling(indented + documented);
        let body = self.body_after_docstring()?;
        Ok((first != "..." || body.stmts.len() > 1).then_some(body))
    }

    fn generics(&mut self) -> Parsed<Vec<GenericParam>> {
        let open = self.span();
        if !self.eat("[") {
            return Ok(Vec::new());
        }
        self.list(open, "]", |parser| {
            let is_inferred = parser.is_name(1) && parser.eat("infer");
            let name = parser.name()?;
            let bounds = parser.after("with", Self::bounds)?.unwrap_or_default();
            Ok(GenericParam { is_inferred, name, bounds })
        })
    }

    fn bounds(&mut self) -> Parsed<Vec<Type>> {
        let open = self.span();
        if self.eat("(") { self.list(open, ")", Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    fn type_decl(&mut self, lead: Lead, kind: TypeDeclKind) -> Parsed<Item> {
        self.bump();
        let name = self.name()?;
        let generics = self.generics()?;
        match (self.spelling(0), kind) {
            ("(", TypeDeclKind::Enum) => return valued_enum(self.span()),
            ("extends" | "(", _) => {
                let help = "adopt a trait with `with`, or hold the other class in a field";
                return unsupported(self.span(), "base classes", help);
            }
            _ => {}
        }
        let mut adopts = Vec::new();
        while self.eat(if adopts.is_empty() { "with" } else { "," }) {
            adopts.push(self.ty()?);
        }
        let mut decl = TypeDecl {
            decorators: lead.decorators,
            is_pub: lead.is_pub,
            kind,
            name,
            generics,
            adopts,
            fields: Vec::new(),
            variants: Vec::new(),
            methods: Vec::new(),
            header: self.since(lead.start),
        };
        self.expect(":")?;
        if matches!(self.spelling(0), "pass" | "...") {
            self.member(&mut decl)?;
        } else {
            self.indented(|parser| parser.member(&mut decl))?;
        }
        Ok(Item::Type(decl))
    }

    fn member(&mut self, decl: &mut TypeDecl) -> Parsed<()> {
        if self.eat_docstring() {
            return Ok(());
        }
        if self.eat("pass") || self.eat("...") {
            return self.end_of_line();
        }
        let lead = self.lead()?;
        if matches!(self.spelling(0), "def" | "async") {
            decl.methods.push(self.function(lead, Some(decl.kind))?);
            return Ok(());
        }
        if self.is_at("property") && self.is_name(1) {
            return unsupported(self.span(), "properties", "declare a method");
        }
        lead.undecorated()?;
        let is_variant = match decl.kind {
            TypeDeclKind::Trait => return self.expected("a method"),
            TypeDeclKind::Class | TypeDeclKind::Model => false,
            TypeDeclKind::Enum => true,
            TypeDeclKind::Error => self.spelling(1) != ":",
        };
        if is_variant {
            decl.variants.push(self.variant()?);
        } else {
            let name = self.name()?;
            if matches!(self.spelling(0), "[" | "as") {
                return unsupported(
                    self.span(),
                    "field aliases and metadata",
                    "write `name: Type`",
                );
            }
            self.expect(":")?;
            let (ty, default) = (self.ty()?, self.after("=", Self::expr)?);
            decl.fields.push(Field { is_pub: lead.is_pub, name, ty, default });
        }
        if !decl.variants.is_empty() && decl.fields.drain(..).count() > 0 {
            return syntax_error(lead.start, "an error has variants or fields, but not both");
        }
        self.end_of_line()
    }

    fn variant(&mut self) -> Parsed<Variant> {
        let name = self.name()?;
        let open = self.span();
        let mut fields = Vec::new();
        if self.eat("(") {
            fields = self.list(open, ")", |parser| {
                Ok(VariantField { name: parser.label(":")?, ty: parser.ty()? })
            })?;
        }
        if self.is_at("=") { valued_enum(self.span()) } else { Ok(Variant { name, fields }) }
    }

    fn global(&mut self, lead: Lead) -> Parsed<Global> {
        let is_static = self.is_at("static");
        self.bump();
        let (name, ty) = (self.name()?, self.after(":", Self::ty)?);
        self.expect("=")?;
        let value = self.expr()?;
        self.end_of_line()?;
        Ok(Global { decorators: lead.decorators, is_pub: lead.is_pub, is_static, name, ty, value })
    }

    fn alias(&mut self, lead: &Lead) -> Parsed<Alias> {
        self.bump();
        let (name, generics) = (self.name()?, self.generics()?);
        self.expect("=")?;
        if matches!(self.spelling(0), "newtype" | "rusttype") {
            return newtype(self.span());
        }
        lead.undecorated()?;
        let ty = self.ty()?;
        self.end_of_line()?;
        Ok(Alias { is_pub: lead.is_pub, name, generics, ty })
    }
}

fn newtype<T>(span: Span) -> Parsed<T> {
    unsupported(span, "newtypes", "declare a model with one field")
}

fn valued_enum<T>(span: Span) -> Parsed<T> {
    unsupported(span, "enums with values", "give the enum a method that matches on `self`")
}

fn statement_outside_function<T>(span: Span) -> Parsed<T> {
    let help = "move it into `main`, or declare a value with `const`";
    unsupported(span, "statements outside a function", help)
}
