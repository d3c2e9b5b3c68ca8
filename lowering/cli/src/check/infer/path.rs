//! Names, `a.b` and `a[b]`, which may mean a module, type, function or method as well as a value.

use chaski_lowering::{Method, check_virtual_clock};

use super::Body;
use super::call::Target;
use super::expression::by_value;
use crate::check::declare::{Def, Position};
use crate::check::host::offsets;
use crate::check::program::LocalId;
use crate::check::tree::{Callee, Expr, ExprKind, Member, Step};
use crate::check::ty::{Head, Ty, TypeId};
use crate::diagnostic::code;
use crate::source::Span;
use crate::syntax::ast::{self, TypeDeclKind};

pub(super) enum Meaning {
    Value(Expr),
    Module(usize),
    /// A type, and the arguments that brackets after it would give.
    Type(Ty, Vec<Ty>),
    Function(Target),
    Variant(Ty, usize),
    /// An adapter or consumer of this source, with its name's span.
    Consumer(Expr, Method, Span),
}

impl Body<'_, '_, '_> {
    /// What `expr` stands for. Where a field and a method share a name, a call means the method.
    pub(super) fn meaning(&mut self, expr: &ast::Expr, is_called: bool) -> Meaning {
        let span = expr.span;
        match &expr.kind {
            ast::ExprKind::Name(name) => self.name(name, span),
            ast::ExprKind::Field { base, name } => match self.meaning(base, false) {
                Meaning::Module(id) => {
                    let def = self.checker.member(id, self.checker.modules[id].path, name);
                    self.definition(def, span)
                }
                Meaning::Type(ty, _) => self.static_member(ty, name),
                other => {
                    let base = self.value(other, None, base.span);
                    self.member(base, name, is_called, span)
                }
            },
            ast::ExprKind::Index { base, subscript } => {
                let meaning = self.meaning(base, is_called && subscript.types.is_some());
                self.subscript(meaning, base.span, subscript, span)
            }
            _ => Meaning::Value(self.infer(expr, None)),
        }
    }

    /// The place that the variable `name` stands for.
    pub(super) fn mention(&mut self, name: &str, span: Span) -> Option<Expr> {
        let Some((_, place)) = self.variable(name) else {
            let Def::Static(id) = self.checker.lookup(self.context.module, name)? else {
                return None;
            };
            return Some(self.static_variable(id, span));
        };
        let place = Expr { span, ..place.clone() };
        let local = self.checker.program.local_mut(place.place()?.local);
        local.last_mention = local.last_mention.max(span.end);
        Some(place)
    }

    fn static_variable(&mut self, id: LocalId, span: Span) -> Expr {
        let program = &mut self.checker.program;
        let mut later = program.statics.iter().skip_while(|&&(_, value)| value != self.function);
        if later.any(|&(variable, _)| variable == id) {
            let message = format!("the static `{}` has no value yet", program.local(id).name);
            self.checker.error_with_help(code::UNKNOWN_NAME, span, message, "declare it earlier");
            return Expr::invalid(span);
        }
        program.functions[self.function.0].statics.insert(id);
        self.place(id, span)
    }

    fn name(&mut self, name: &str, span: Span) -> Meaning {
        if let Some(place) = self.mention(name, span) {
            return Meaning::Value(place);
        }
        let own = self.context.owner.filter(|_| name == "Self").map(Def::Type);
        let def = self.checker.lookup(self.context.module, name).or(own).unwrap_or_else(|| {
            let (module, name) = (self.context.module, ast::Ident { name: name.to_owned(), span });
            self.checker.unknown_in_scope(module, &name, self.in_scope.iter().map(String::as_str));
            Def::Unknown
        });
        self.definition(def, span)
    }

    pub(super) fn definition(&mut self, def: Def, span: Span) -> Meaning {
        match def {
            Def::Unknown => Meaning::Value(Expr::invalid(span)),
            Def::Static(id) => Meaning::Value(self.static_variable(id, span)),
            Def::Module(id) => Meaning::Module(id),
            Def::Type(_) | Def::Alias(_) => {
                let count = self.checker.parameters(def).map_or(0, <[_]>::len);
                let args = self.arguments(Head::Unknown, count, None);
                Meaning::Type(self.checker.apply(def, args.clone(), span), args)
            }
            Def::Variant(id, index) => {
                let count = self.checker.program.def(id).generics.len();
                Meaning::Variant(Ty::named(id, self.arguments(Head::Unknown, count, None)), index)
            }
            Def::Function(id) if self.intrinsic_name(id) == Some("virtual_clock") => {
                Meaning::Value(self.stray_fixture(span))
            }
            Def::Function(id) => {
                let (target, function) =
                    (self.target(id, Vec::new(), None), self.checker.program.function(id));
                match (function.is_constant, function.returns.head) {
                    (false, _) => Meaning::Function(target),
                    (true, Head::Never) => Meaning::Value(
                        self.mismatch(span, "this constant needs a type, or must come earlier"),
                    ),
                    (true, _) => Meaning::Value(self.invoke(target, Vec::new(), &[], None, span)),
                }
            }
        }
    }

    /// The fixture's name where no parameter has taken it.
    fn stray_fixture(&mut self, span: Span) -> Expr {
        let is_test = self.checker.program.function(self.function).name.starts_with("test_");
        match check_virtual_clock(is_test, offsets(span)) {
            Some(refusal) => self.report(span, [refusal]),
            None => {
                let help = "give the test the parameter `virtual_clock: VirtualClock`";
                self.checker.error_with_help(
                    code::UNKNOWN_NAME,
                    span,
                    "this test has not asked for the fixture",
                    help,
                );
            }
        }
        Expr::invalid(span)
    }

    /// `Type.Variant` or `Type.method`.
    pub(super) fn static_member(&mut self, ty: Ty, name: &ast::Ident) -> Meaning {
        let Some(def) = ty.id().map(|id| self.checker.program.def(id)) else {
            return Meaning::Value(
                self.misuse(&Expr::new(ExprKind::Invalid, ty, name.span), "has no members"),
            );
        };
        if let Some(index) = def.variants.iter().position(|variant| variant.name == name.name) {
            return Meaning::Variant(ty, index);
        }
        if let Some(&id) = def.methods.get(&name.name).filter(|_| def.kind != TypeDeclKind::Trait) {
            return Meaning::Function(self.target(id, ty.args, None));
        }
        let names = def.variants.iter().map(|variant| &variant.name).chain(def.methods.keys());
        let (names, message) = (
            Vec::from_iter(names.cloned()),
            format!("`{}` has nothing called `{}`", def.name, name.name),
        );
        self.checker.unknown(name, message, names.iter().map(String::as_str));
        Meaning::Value(Expr::invalid(name.span))
    }

    fn member(&mut self, base: Expr, name: &ast::Ident, is_called: bool, span: Span) -> Meaning {
        let (ty, word) = (self.resolve(&base.ty), name.name.as_str());
        let def = ty.id().map(|id| self.checker.program.def(id));
        let field = match def {
            Some(def) => def.fields.iter().position(|field| field.name == word),
            None => {
                word.parse().ok().filter(|&index| ty.head == Head::Tuple && index < ty.args.len())
            }
        };
        let is_error = def.is_some_and(|def| def.kind == TypeDeclKind::Error);
        let method = self.find_method(&ty, word);
        let provided = match word {
            "clone" => Some("clone"),
            "message" if is_error => Some("message"),
            "__aiter__" if self.find_method(&ty, "__anext__").is_some() => Some("identity"),
            _ => None,
        };
        let is_source = !chaski_lowering::Host::protocols(&self.host(), &ty).is_empty();
        let consumer = Method::from_name(word).filter(|_| is_source);
        let has_method = method.is_some() || provided.is_some() || consumer.is_some();
        if let Some(index) = field.filter(|_| !(is_called && has_method)) {
            return Meaning::Value(self.field(base, &ty, index, span));
        }
        match (ty.head, method, provided, consumer) {
            (Head::Unknown | Head::Variable(_) | Head::Operation, ..) => {
                Meaning::Value(self.misuse(&base, &format!("has nothing called `{word}`")))
            }
            (_, Some((id, args)), ..) if self.checker.program.function(id).has_receiver => {
                Meaning::Function(self.target(id, args, Some(base)))
            }
            (_, Some(_), ..) => {
                let message = format!("`{word}` takes no `self`, so call it on the type");
                Meaning::Value(self.mismatch(name.span, message))
            }
            (_, _, Some(provided), _) => {
                let id = self.checker.syntax_function(provided);
                Meaning::Function(self.target(id, vec![ty], Some(base)))
            }
            (.., Some(consumer)) => Meaning::Consumer(base, consumer, name.span),
            _ => {
                let members = def
                    .iter()
                    .flat_map(|def| def.fields.iter().map(|f| &f.name).chain(def.methods.keys()));
                let mut names = Vec::from_iter(members.cloned());
                names.extend(Method::ALL.iter().filter(|_| is_source).map(Method::to_string));
                let message = format!("`{}` has nothing called `{word}`", self.display(&ty));
                if !self.checker.program.is_in_doubt(&ty) {
                    self.checker.unknown(name, message, names.iter().map(String::as_str));
                }
                Meaning::Value(Expr::invalid(span))
            }
        }
    }

    fn field(&mut self, base: Expr, owner: &Ty, index: usize, span: Span) -> Expr {
        let member = Member { owner: owner.id(), index };
        let (ty, is_count) = match owner.id().map(|id| self.checker.program.def(id)) {
            Some(def) => (
                def.fields[index].ty.substitute(&def.generics, &owner.args),
                def.fields[index].is_count,
            ),
            None => (owner.args[index].clone(), false),
        };
        if base.place().is_some() && !is_count {
            return step(base, Step::Field(member), ty, span);
        }
        Expr::call(Callee::Field(member), by_value(vec![base]), ty, span)
    }

    fn subscript(
        &mut self,
        mut meaning: Meaning,
        base: Span,
        written: &ast::Subscript,
        span: Span,
    ) -> Meaning {
        let open = match &mut meaning {
            Meaning::Type(_, args) => std::mem::take(args),
            Meaning::Function(target) => self.explicit_arguments(target),
            Meaning::Variant(ty, _) => ty.args.clone(),
            _ => {
                let base = self.value(meaning, None, base);
                return Meaning::Value(match &written.index {
                    Some(index) => self.index(base, index, span),
                    None => self.misuse(&base, "takes no type arguments"),
                });
            }
        };
        let Some(types) = written.types.as_ref().filter(|types| types.len() == open.len()) else {
            return Meaning::Value(
                self.mismatch(span, format!("this takes {} type argument(s)", open.len())),
            );
        };
        let given = self.checker.annotations(&mut self.context, Position::Concrete, types);
        for (open, given) in open.iter().zip(&given) {
            self.variables.unify(open, given);
        }
        meaning
    }

    fn index(&mut self, base: Expr, index: &ast::Expr, span: Span) -> Expr {
        let ty = self.resolve(&base.ty);
        match (ty.head, &index.kind) {
            (Head::Tuple, &ast::ExprKind::Literal(ast::Literal::Int(position))) => {
                let position =
                    if position < 0 { position + ty.args.len() as i64 } else { position };
                match usize::try_from(position).ok().filter(|&position| position < ty.args.len()) {
                    Some(position) => self.field(base, &ty, position, span),
                    None => self.misuse(&base, "has no value at that position"),
                }
            }
            (Head::Named(TypeId::LIST), _) if base.place().is_some() => {
                step(base, Step::Item(self.check(index, &Ty::INT)), ty.args[0].clone(), span)
            }
            (Head::Named(TypeId::DICT), _) if base.place().is_some() => {
                step(base, Step::Entry(self.check(index, &ty.args[0])), ty.args[1].clone(), span)
            }
            _ => {
                let index = self.infer(index, None);
                let by_position = self.checker.program.library_name(&ty) == Some("JsonValue")
                    && self.resolve(&index.ty) == Ty::INT;
                let method = if by_position { "at" } else { "__getitem__" };
                self.method_call(base, method, vec![index], "cannot be indexed like this", span)
            }
        }
    }

    /// What something means where a value is needed.
    pub(super) fn value(&mut self, meaning: Meaning, hint: Option<&Ty>, span: Span) -> Expr {
        match meaning {
            Meaning::Value(value) => value,
            Meaning::Function(target)
                if self.intrinsic_name(target.id).is_none_or(|name| name.starts_with("print")) =>
            {
                self.function_value(target, hint, span)
            }
            Meaning::Variant(ty, index) => self.variant_value(ty, index, hint, span),
            Meaning::Function(_) | Meaning::Consumer(..) => {
                self.checker.unsupported(span, "this function as a value", "call it in a closure");
                Expr::invalid(span)
            }
            Meaning::Type(ty, _) if ty == Ty::UNKNOWN => Expr::invalid(span),
            Meaning::Type(ty, _)
                if [Ty::STR, Ty::INT, Ty::FLOAT, Ty::BOOL].contains(&ty)
                    && hint.is_some_and(|hint| self.resolve(hint).signature().is_some()) =>
            {
                self.conversion_value(&ty, hint, span)
            }
            Meaning::Type(..) => self.mismatch(span, "this is a type, where a value is needed"),
            Meaning::Module(_) => self.mismatch(span, "this is a module, where a value is needed"),
        }
    }
}

fn step(mut base: Expr, step: Step, ty: Ty, span: Span) -> Expr {
    if let ExprKind::Place(place) = &mut base.kind {
        place.steps.push(step);
    }
    Expr::new(base.kind, ty, span)
}
