//! The types inside each body.
//!
//! Inference is local: signatures are declared, and within a body a type flows both from an
//! expression to its use and back. A function that takes a `hint` may assume that its expression
//! is an error unless it has that type.

mod arguments;
mod call;
mod closure;
mod consumer;
mod defaults;
mod exhaustive;
mod expression;
mod finish;
mod intrinsic;
mod loops;
mod matching;
mod operator;
mod path;
mod pattern;
mod policy;
mod scope;
mod statement;

use std::collections::{HashMap, HashSet};

use chaski_lowering::{self as lowering, Code, Host as _};

use super::declare::{Bound, Checker, Context, Origin};
use super::host::{Host, adopt};
use super::program::{FunctionId, Local, LocalId, Role};
use super::recursion::CallEdge;
use super::tree::{Block, Expr, ExprKind, Pattern};
use super::ty::{Head, Traits, Ty, TypeId};
use super::unify::Variables;
use crate::diagnostic::{Diagnostic, code};
use crate::source::Span;
use crate::syntax::ast;

/// What later stages need to know about the bodies, beyond their trees.
#[derive(Debug, Default)]
pub(super) struct Bodies {
    pub calls: Vec<CallEdge>,
    /// The functions without an error so far.
    pub sound: Vec<FunctionId>,
    used_defaults: HashSet<Span>,
}

pub(super) fn bodies(checker: &mut Checker) -> Bodies {
    let functions = &checker.program.functions;
    let is_abstract = |id: usize| {
        functions[id].owner.is_some_and(|owner| checker.program.def(owner).is_own_trait())
    };
    let own = (0..functions.len()).filter(|&id| functions[id].stub.is_none() && !is_abstract(id));
    let mut order = Vec::from_iter(own.map(FunctionId));
    // A constant may get its type from its value.
    order.sort_by_key(|id| !functions[id.0].is_constant);
    for def in checker.program.types.iter().filter(|def| def.enters_itself) {
        if let Some(enter) = def.methods.get("__enter__") {
            checker.program.functions[enter.0].returns = Ty::NONE;
        }
    }
    let mut bodies = Bodies::default();
    for id in order {
        Body::new(checker, &mut bodies, id).check_function();
    }
    defaults::check_unused(checker, &mut bodies);
    bodies
}

/// One function's inference in progress.
struct Body<'c, 'a, 's> {
    checker: &'c mut Checker<'a, 's>,
    bodies: &'c mut Bodies,
    function: FunctionId,
    context: Context,
    variables: Variables,
    /// For each name, the places that it has stood for, innermost last, each with its position in
    /// `in_scope`.
    names: HashMap<String, Vec<(usize, Expr)>>,
    in_scope: Vec<String>,
    /// Where the innermost block starts in `in_scope`.
    block_start: usize,
    frame: Frame,
    /// Errors in consumer calls, which the ownership stage judges again if it gets that far.
    provisional: Vec<Diagnostic>,
    /// The default values being expanded.
    defaults: Vec<Span>,
    /// The immutable variables that hold a policy other than `CollectAll`.
    never_collect_all: HashSet<LocalId>,
}

/// The function or closure that `return`, `await` and `?` belong to.
struct Frame {
    function: lowering::Function<Ty>,
    loops: Vec<Loop>,
    /// The error of everything so far that can make the function fail.
    failures: Vec<Ty>,
    awaits: usize,
}

struct Loop {
    /// The type of its value, if that is used.
    value: Option<Ty>,
    has_break: bool,
}

impl Frame {
    fn new(is_async: bool, returns: Ty) -> Self {
        let function = lowering::Function { is_async, returns };
        Self { function, loops: Vec::new(), failures: Vec::new(), awaits: 0 }
    }
}

impl<'c, 'a, 's> Body<'c, 'a, 's> {
    fn new(checker: &'c mut Checker<'a, 's>, bodies: &'c mut Bodies, id: FunctionId) -> Self {
        let function = checker.program.function(id);
        let module = checker.function_syntax[id.0].module;
        Self {
            context: Context { module, owner: function.owner, generics: function.generics.clone() },
            frame: Frame::new(function.is_async, Ty::NONE),
            checker,
            bodies,
            function: id,
            variables: Variables::default(),
            names: HashMap::new(),
            in_scope: Vec::new(),
            block_start: 0,
            provisional: Vec::new(),
            defaults: Vec::new(),
            never_collect_all: HashSet::new(),
        }
    }

    fn check_function(mut self) {
        let (errors, first_local) = (self.checker.diagnostics.len(), self.next_local());
        let function = self.checker.program.function(self.function);
        let (span, params, declared) =
            (function.span, function.params.clone(), function.returns.clone());
        params.into_iter().for_each(|param| self.enter(param));
        let returns = match declared {
            Ty { head: Head::Never, .. } => self.variables.fresh(),
            _ => self.open(&declared, span),
        };
        self.frame.function.returns = returns.clone();
        let body = match self.checker.function_syntax[self.function.0].syntax {
            Origin::Constant(global) => {
                self.require(&returns, Traits::CLONE, span);
                Block::of(self.check(&global.value, &returns))
            }
            Origin::Function(ast::Function { body: Some(body), .. }) => {
                self.block(body, Some(&returns).filter(|&ty| *ty != Ty::NONE))
            }
            Origin::Function(_) => {
                if returns != Ty::NONE {
                    self.checker.unsupported(span, "a function without a body", "write its body");
                }
                Block::default()
            }
        };
        if !self.frame.function.is_async {
            self.keep_first(Code::OutsideAsyncFunction, errors);
        }
        self.keep_first(Code::VirtualClockOutsideTest, errors);
        self.finish(body, first_local, errors);
    }

    /// A function that is not async, or not a test, is one mistake however often its body shows it.
    fn keep_first(&mut self, code: Code, first_error: usize) {
        let diagnostics = &mut self.checker.diagnostics;
        let repeated = diagnostics.extract_if(first_error.., |found| found.code == code.as_str());
        let first = repeated.min_by_key(|found| found.span.start);
        diagnostics.extend(first);
    }

    /// `ty` with each opaque type left for the body to choose.
    fn open(&mut self, ty: &Ty, span: Span) -> Ty {
        ty.map(&mut |ty| {
            let Head::Opaque { protocol, .. } = ty.head else { return ty };
            let chosen = self.variables.fresh();
            self.checker.conformances.push((chosen.clone(), Ty::named(protocol, ty.args), span));
            chosen
        })
    }

    fn host(&self) -> Host<'_> {
        Host { program: &self.checker.program, variables: &self.variables }
    }

    fn resolve(&self, ty: &Ty) -> Ty {
        self.variables.resolve(ty)
    }

    fn display(&self, ty: &Ty) -> String {
        self.host().display(ty)
    }

    fn library_type(&self, name: &str) -> Ty {
        Ty::named(self.checker.program.library_types[name], [])
    }

    fn require(&mut self, ty: &Ty, traits: Traits, span: Span) {
        self.checker.bounds.push(Bound { ty: ty.clone(), traits, span, of: None });
    }

    fn report(&mut self, span: Span, found: impl IntoIterator<Item = lowering::Diagnostic>) {
        self.checker.diagnostics.extend(found.into_iter().map(|found| adopt(span.file, found)));
    }

    /// Reports a type error, and returns what stands in for the expression.
    fn mismatch(&mut self, span: Span, message: impl Into<String>) -> Expr {
        self.checker.error(code::TYPE_MISMATCH, span, message);
        Expr::invalid(span)
    }

    /// Reports that `value` is of no use for something, unless its type is already an error.
    fn misuse(&mut self, value: &Expr, problem: &str) -> Expr {
        let ty = self.resolve(&value.ty);
        let (message, help) = match ty.head {
            _ if self.checker.program.is_in_doubt(&ty) => return Expr::invalid(value.span),
            Head::Variable(_) if !self.variables.is_none_like(&ty) => {
                self.variables.unify(&ty, &Ty::UNKNOWN);
                let help = "annotate the variable or parameter that it comes from";
                ("the type of this value is not known yet".to_owned(), Some(help))
            }
            head => {
                let help = match head {
                    Head::Operation => Some("`await` it first"),
                    Head::Callable { .. } => Some("this is a function; call it, with `(...)`"),
                    _ => None,
                };
                (format!("`{}` {problem}", self.display(&ty)), help)
            }
        };
        let diagnostic = Diagnostic::new(code::TYPE_MISMATCH, value.span, message);
        self.checker.diagnostics.push(Diagnostic { help: help.map(str::to_owned), ..diagnostic });
        Expr::invalid(value.span)
    }

    fn check(&mut self, expr: &ast::Expr, expected: &Ty) -> Expr {
        let value = self.infer(expr, Some(expected));
        self.coerce(value, expected)
    }

    /// `value` as an `expected`. An `int` becomes a `float`, a task handle an operation, and a
    /// source goes in a box.
    fn coerce(&mut self, mut value: Expr, expected: &Ty) -> Expr {
        let (wanted, found) = (self.variables.shallow(expected), self.variables.shallow(&value.ty));
        if *found == Ty::NEVER {
            return value;
        }
        if *wanted == Ty::FLOAT && *found == Ty::INT {
            return self.float(value);
        }
        if let Some(id) = wanted.id().filter(|&id| self.checker.program.is_source_box(id))
            && !matches!(found.head, Head::Variable(_) | Head::Unknown)
            && !found.is(id)
        {
            let (new, span) = (self.checker.program.def(id).methods["new"], value.span);
            let target = self.target(new, wanted.args.clone(), None);
            return self.invoke(target, vec![value], &[], None, span);
        }
        if wanted.head == Head::Operation
            && self.checker.program.library_name(found) == Some("JoinHandle")
        {
            let span = value.span;
            value = self.syntax_call("stored", vec![value], span);
        }
        if !self.variables.unify(&value.ty, expected) {
            self.wrong_type(&value.ty, expected, value.span);
            value.ty = Ty::UNKNOWN;
        }
        value
    }

    fn wrong_type(&mut self, found: &Ty, expected: &Ty, span: Span) {
        let (found, expected) = (self.resolve(found), self.resolve(expected));
        let (has, wants) = (self.display(&found), self.display(&expected));
        let holds = |outer: &Ty, inner: &Ty| {
            outer.args.first().is_some_and(|arg| self.variables.could_unify(arg, inner))
        };
        let help = match () {
            () if has == wants => {
                "two adapters, or two results of this protocol, are never one type"
            }
            () if found.head == Head::Operation && holds(&found, &expected) => "`await` it",
            () if found.is(TypeId::RESULT) && holds(&found, &expected) => {
                "unwrap it with `?` or `match`"
            }
            () if expected.is(TypeId::RESULT) && holds(&expected, &found) => "wrap it in `Ok(...)`",
            () if expected.is(TypeId::OPTION) && holds(&expected, &found) => {
                "wrap it in `Some(...)`"
            }
            () => "",
        };
        let diagnostic = Diagnostic::new(
            code::TYPE_MISMATCH,
            span,
            format!("expected `{wants}`, found `{has}`"),
        );
        let help = (!help.is_empty()).then(|| help.to_owned());
        self.checker.diagnostics.push(Diagnostic { help, ..diagnostic });
    }

    /// Notes a suspension, which only an async function may have.
    fn suspend(&mut self, syntax: &str, span: Span) {
        self.frame.awaits += 1;
        if !self.frame.function.is_async {
            let message = format!("`{syntax}` waits, and the function around it is not async");
            let help = "declare the function or closure `async`";
            self.checker.error_with_help(Code::OutsideAsyncFunction.as_str(), span, message, help);
        }
    }

    fn next_local(&self) -> LocalId {
        LocalId(self.checker.program.locals.len())
    }

    /// A variable that no name in the program refers to.
    fn hidden(&mut self, name: &str, ty: Ty, span: Span) -> LocalId {
        let local = Local { shadows: true, ..Local::new(name, span, ty, Role::Variable) };
        self.checker.program.add_local(local)
    }

    fn declare(&mut self, name: &str, ty: Ty, span: Span) -> LocalId {
        let ty = self.checker.limit_size(self.resolve(&ty), span);
        let mut local = Local::new(name, span, ty, Role::Variable);
        local.shadows = self.variable(name).is_some();
        let local = self.checker.program.add_local(local);
        self.enter(local);
        local
    }

    /// Brings a variable into scope.
    fn enter(&mut self, id: LocalId) {
        let local = self.checker.program.local(id);
        self.alias(&local.name.clone(), self.place(id, local.span));
    }

    fn alias(&mut self, name: &str, place: Expr) {
        self.names.entry(name.to_owned()).or_default().push((self.in_scope.len(), place));
        self.in_scope.push(name.to_owned());
    }

    fn variable(&self, name: &str) -> Option<&(usize, Expr)> {
        self.names.get(name)?.last()
    }

    fn place(&self, local: LocalId, span: Span) -> Expr {
        Expr::local(local, self.checker.program.local(local).ty.clone(), span)
    }

    /// Runs `inside` in a block of its own.
    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.block_start, self.in_scope.len());
        let result = inside(self);
        for name in self.in_scope.split_off(self.block_start) {
            self.names.get_mut(&name).and_then(Vec::pop);
        }
        self.block_start = outer;
        result
    }

    /// Evaluates `value` once, into a variable, and returns that.
    fn hold(&mut self, name: &str, value: Expr, out: &mut Vec<Expr>) -> Expr {
        let (span, local) = (value.span, self.hidden(name, value.ty.clone(), value.span));
        let bind = ExprKind::Let(Pattern::Bind(local), Box::new(value));
        out.push(Expr::new(bind, Ty::NONE, span));
        self.place(local, span)
    }
}
