//! The syntax tree: what the author wrote, with no name resolved and no type known.
//!
//! A tree exists only for a file without syntax errors, and it is never deeper than the parser's
//! nesting limit, so later stages may recurse over it. Docstrings and grouping parentheses leave
//! no node.

#![expect(missing_docs, reason = "a field has a comment where its name does not say it all")]

use crate::source::{FileId, Span};

/// Names one expression, statement or pattern in a whole program, as a key for side tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId {
    pub file: FileId,
    pub index: u32,
}

/// A name as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ident {
    pub name: String,
    pub span: Span,
}

/// One file.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub items: Vec<Item>,
    /// The first `async`, `await` or `race for` in the file.
    pub first_async: Option<Span>,
}

/// A declaration at the top of a file.
#[derive(Clone, Debug)]
pub enum Item {
    Import(Import),
    Function(Function),
    Type(TypeDecl),
    Global(Global),
    Alias(Alias),
}

/// `import a.b as c`, or `from a.b import c, d as e`.
#[derive(Clone, Debug)]
pub struct Import {
    pub is_pub: bool,
    /// The segments, whether `.` or `::` joined them. A Rust path starts with `rust`.
    pub path: Vec<Ident>,
    pub kind: ImportKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ImportKind {
    /// `import path`, where the path names a module or one item of a module.
    Whole { alias: Option<Ident> },
    /// `from path import names`.
    Names(Vec<ImportedName>),
}

#[derive(Clone, Debug)]
pub struct ImportedName {
    pub name: Ident,
    pub alias: Option<Ident>,
}

/// `@a.b` or `@a.b(arguments)`.
#[derive(Clone, Debug)]
pub struct Decorator {
    pub path: Vec<Ident>,
    pub args: Vec<Arg>,
    pub span: Span,
}

/// A function or method.
#[derive(Clone, Debug)]
pub struct Function {
    pub decorators: Vec<Decorator>,
    pub is_pub: bool,
    pub is_async: bool,
    pub name: Ident,
    pub generics: Vec<GenericParam>,
    /// A leading `self` or `mut self`, which is not among `params`.
    pub receiver: Option<Receiver>,
    pub params: Vec<Param>,
    /// Absent when there is no `->`.
    pub returns: Option<Type>,
    /// Absent when the body is `...`, or a trait's method has none.
    pub body: Option<Block>,
    /// From `pub`, `async` or `def` to the end of the return type.
    pub header: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Receiver {
    pub is_mut: bool,
    pub span: Span,
}

/// A parameter of a function or closure.
#[derive(Clone, Debug)]
pub struct Param {
    pub is_mut: bool,
    pub name: Ident,
    /// Absent only in a closure.
    pub ty: Option<Type>,
    pub default: Option<Expr>,
}

/// `T`, `infer T`, `T with Bound` or `T with (A, B)`.
#[derive(Clone, Debug)]
pub struct GenericParam {
    pub is_inferred: bool,
    pub name: Ident,
    pub bounds: Vec<Type>,
}

/// A `class`, `model`, `enum`, `error` or `trait`.
#[derive(Clone, Debug)]
pub struct TypeDecl {
    pub decorators: Vec<Decorator>,
    pub is_pub: bool,
    pub kind: TypeDeclKind,
    pub name: Ident,
    pub generics: Vec<GenericParam>,
    /// The traits after `with`.
    pub adopts: Vec<Type>,
    /// Only in a class or model, or an `error` with no variants.
    pub fields: Vec<Field>,
    /// Only in an enum or error.
    pub variants: Vec<Variant>,
    pub methods: Vec<Function>,
    /// From `pub` or the keyword to just before the colon.
    pub header: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeDeclKind {
    Class,
    Model,
    Enum,
    Error,
    Trait,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub is_pub: bool,
    pub name: Ident,
    pub ty: Type,
    pub default: Option<Expr>,
}

/// `Red`, `Rgb(int, int, int)` or `Limit(max_items: int)`.
#[derive(Clone, Debug)]
pub struct Variant {
    pub name: Ident,
    pub fields: Vec<VariantField>,
}

#[derive(Clone, Debug)]
pub struct VariantField {
    pub name: Option<Ident>,
    pub ty: Type,
}

/// `const NAME: T = value` or `static NAME: T = value`.
#[derive(Clone, Debug)]
pub struct Global {
    pub decorators: Vec<Decorator>,
    pub is_pub: bool,
    pub is_static: bool,
    pub name: Ident,
    pub ty: Option<Type>,
    pub value: Expr,
}

/// `type Name[T] = Other[T]`.
#[derive(Clone, Debug)]
pub struct Alias {
    pub is_pub: bool,
    pub name: Ident,
    pub generics: Vec<GenericParam>,
    pub ty: Type,
}

/// A type as it was written.
#[derive(Clone, Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    /// `int`, `list[T]`, `Self.Item`, `time.Instant`, `_`.
    Named { path: Vec<Ident>, args: Vec<Type> },
    /// `None` or `()`.
    None,
    /// `(A, B)`.
    Tuple(Vec<Type>),
    /// `(A) -> R`, `Callable[async (A) -> R]`, `Callable[A, R]` and `Callable[(A, B), R]`.
    Callable { is_async: bool, params: Vec<Type>, returns: Box<Type> },
}

/// The statements after a colon or `=>`. A body that was only a docstring has none.
#[derive(Clone, Debug)]
pub struct Block {
    pub stmts: Vec<Stmt>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub id: NodeId,
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Also a `match`, `loop` or `race for` that stands alone.
    Expr(Expr),
    /// `x = v`, `let x = v`, `mut x: T = v`, `a, (b, _) = v`. The pattern holds only names, `_`
    /// and tuples. With no keyword, a name that is already in scope is assigned to.
    Bind {
        keyword: BindKeyword,
        pattern: Pattern,
        ty: Option<Type>,
        value: Expr,
    },
    /// `a.b = v` and `a[i] = v`; with an operator, `a += v` too.
    Assign {
        target: Expr,
        op: Option<BinaryOp>,
        value: Expr,
    },
    /// An `if` and each `elif`, in order.
    If {
        branches: Vec<(Expr, Block)>,
        otherwise: Option<Block>,
    },
    While {
        condition: Expr,
        body: Block,
        otherwise: Option<LoopElse>,
    },
    For(Box<For>),
    With(Box<With>),
    Return(Option<Expr>),
    Break(Option<Expr>),
    Continue,
    /// `pass`, or `...` among other statements.
    Pass,
    Assert {
        condition: Expr,
        message: Option<Expr>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindKeyword {
    None,
    Let,
    /// `mut` or `let mut`.
    Mut,
}

/// `for` or `async for`.
#[derive(Clone, Debug)]
pub struct For {
    pub is_async: bool,
    /// Holds only names, `_` and tuples.
    pub pattern: Pattern,
    /// The source without the header's `?`.
    pub source: Expr,
    /// The `?` that ends the header.
    pub marker: Option<Span>,
    pub body: Block,
    pub otherwise: Option<LoopElse>,
    /// From `async` or `for` to just before the colon.
    pub header: Span,
}

#[derive(Clone, Debug)]
pub struct LoopElse {
    pub keyword: Span,
    pub body: Block,
}

/// `with` or `async with`. Several managers in one header become nested statements.
#[derive(Clone, Debug)]
pub struct With {
    pub is_async: bool,
    pub manager: Expr,
    /// What follows `as`. Holds only names, `_` and tuples.
    pub binding: Option<Pattern>,
    pub body: Block,
    /// From `async` or `with` to the end of this manager's binding.
    pub header: Span,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub id: NodeId,
    pub kind: ExprKind,
    /// Covers any parentheses around the expression.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    FString(Vec<FStringPart>),
    /// Also `self`, `Some`, `Ok` and `Err`.
    Name(String),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Dict(Vec<(Expr, Expr)>),
    Comprehension(Box<Comprehension>),
    /// `base.name`. In `pair.0` the name is the digits.
    Field {
        base: Box<Expr>,
        name: Ident,
    },
    /// `items[i]` or `Type[A, B]`: only the meaning of `base` tells which.
    Index {
        base: Box<Expr>,
        subscript: Subscript,
    },
    /// `base[start:end:step]`.
    Slice {
        base: Box<Expr>,
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        step: Option<Box<Expr>>,
    },
    /// A method call has a `Field` as its callee.
    Call {
        callee: Box<Expr>,
        args: Vec<Arg>,
    },
    Unary {
        op: UnaryOp,
        operand: Box<Expr>,
    },
    Binary {
        op: BinaryOp,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// `value is None`, `value is not None`, `value is Some(_)`.
    Is {
        value: Box<Expr>,
        negated: bool,
        pattern: Box<Pattern>,
    },
    /// `start..end` or `start..=end`.
    Range {
        start: Box<Expr>,
        end: Box<Expr>,
        inclusive: bool,
    },
    /// `then if condition else otherwise`.
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Await(Box<Expr>),
    /// `operand?`. `await f()?` is `Try(Await(..))`.
    Try(Box<Expr>),
    /// `(a, b) => body` or `async (a) => body`.
    Closure {
        is_async: bool,
        params: Vec<Param>,
        body: Box<Expr>,
    },
    Match {
        subject: Box<Expr>,
        arms: Vec<MatchArm>,
    },
    Loop(Block),
    /// `race for binding:` and its arms.
    Race {
        binding: Ident,
        arms: Vec<RaceArm>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// `None` or `()`.
    None,
    Bool(bool),
    /// A minus sign directly before the digits is part of the number.
    Int(i64),
    /// Finite. A minus sign directly before the digits is part of the number.
    Float(f64),
    /// With escapes resolved.
    Str(String),
}

/// Both readings of what stands between square brackets. At least one is present.
#[derive(Clone, Debug)]
pub struct Subscript {
    pub index: Option<Box<Expr>>,
    pub types: Option<Vec<Type>>,
}

#[derive(Clone, Debug)]
pub enum FStringPart {
    /// With escapes and doubled braces resolved.
    Text(String),
    /// `{value}` or `{value:spec}`.
    Value { value: Expr, spec: FormatSpec },
}

/// `[[fill]align][+][0][width][.precision][kind]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FormatSpec {
    pub fill: Option<char>,
    /// `<`, `^` or `>`.
    pub align: Option<char>,
    pub plus: bool,
    pub zero: bool,
    pub width: Option<u16>,
    pub precision: Option<u16>,
    /// One of `?`, `f`, `d`, `s`, `x`, `X`, `b` and `o`.
    pub kind: Option<char>,
}

/// `[element for pattern in source if filter]`, or with a key, `{key: element for ...}`.
#[derive(Clone, Debug)]
pub struct Comprehension {
    pub key: Option<Expr>,
    pub element: Expr,
    pub pattern: Pattern,
    pub source: Expr,
    pub filter: Option<Expr>,
}

/// `value` or `name=value`. No positional argument follows a named one.
#[derive(Clone, Debug)]
pub struct Arg {
    pub name: Option<Ident>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Neg,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    FloorDiv,
    Rem,
    Pow,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    In,
    NotIn,
    And,
    Or,
}

/// `pattern => body` or `case pattern if guard: body`. As a value, a body has that of its last
/// statement.
#[derive(Clone, Debug)]
pub struct MatchArm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Block,
}

/// `await operation => body`.
#[derive(Clone, Debug)]
pub struct RaceArm {
    /// What follows `await`.
    pub operation: Expr,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub id: NodeId,
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum PatternKind {
    Wildcard,
    /// One bare name: a binding, unless it names a variant of the subject's type.
    Name(String),
    Literal(Literal),
    Tuple(Vec<Pattern>),
    /// `Some(x)`, `Color.Red`, `Shape.Circle(radius=r)`. `fields` is absent without parentheses.
    Variant {
        path: Vec<Ident>,
        fields: Option<Vec<FieldPattern>>,
    },
    /// `a | b`.
    Or(Vec<Pattern>),
}

#[derive(Clone, Debug)]
pub struct FieldPattern {
    pub name: Option<Ident>,
    pub pattern: Pattern,
}
