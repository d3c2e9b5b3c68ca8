//! The typed tree of a body.
//!
//! It is smaller than the syntax tree: operators, literals of collections, `assert` and `race for`
//! have become calls and matches. Fields marked "ownership" are filled in by that stage.

mod expr;

use chaski_lowering::{
    CallPlan, JoinPlan, LoopPlan, PolicyPlan, Propagation, ScopePlan, SourceCall,
};

use super::program::{FunctionId, LocalId, Storage};
use super::ty::{Ty, TypeId};
use crate::source::Span;
use crate::syntax::ast::{FormatSpec, Literal};

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: Ty,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    /// Stands in for an error that has been reported.
    Invalid,
    Literal(Literal),
    Place(Place),
    Call(Box<Call>),
    Closure(Box<Closure>),
    Await(Box<Operand>),
    Try(Box<Expr>, Propagation),
    Logic {
        is_and: bool,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Block(Block),
    If {
        branches: Vec<(Expr, Block)>,
        otherwise: Option<Block>,
    },
    Match {
        subject: Box<Operand>,
        arms: Vec<Arm>,
    },
    /// `while`, or with no condition, `loop`.
    Loop {
        condition: Option<Box<Expr>>,
        body: Block,
    },
    For(Box<For>),
    Scope(Box<Scope>),
    Let(Pattern, Box<Expr>),
    /// The target is a place.
    Assign {
        target: Box<Expr>,
        value: Box<Expr>,
    },
    Return(Option<Box<Expr>>),
    Break(Option<Box<Expr>>),
    Continue,
}

/// Statements, the last of which may be the block's value.
#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub stmts: Vec<Expr>,
    pub has_value: bool,
}

impl Block {
    pub fn of(value: Expr) -> Self {
        Self { stmts: vec![value], has_value: true }
    }

    pub fn diverges(&self) -> bool {
        self.stmts.last().is_some_and(|last| last.ty == Ty::NEVER)
    }
}

/// A variable, or a part of one.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub local: LocalId,
    pub steps: Vec<Step>,
    /// Ownership: where the variable's present value may be used next.
    pub next_use: Option<Span>,
    /// Ownership: whether using the place as a value clones it.
    pub is_cloned: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Field(Member),
    /// An item of a list.
    Item(Expr),
    /// A value of a dict.
    Entry(Expr),
}

/// A field by its position in a class or model, or with no owner, in a tuple.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Member {
    pub owner: Option<TypeId>,
    pub index: usize,
}

/// Some of one value's fields. Those from the 64th on count as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FieldSet(u64);

impl FieldSet {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    pub fn of(member: Member) -> Self {
        Self(1 << member.index.min(63))
    }

    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub fn has(self, member: Member) -> bool {
        self.0 & Self::of(member).0 != 0
    }
}

impl Place {
    /// The steps before the first index.
    pub fn fields(&self) -> Vec<Member> {
        let field = |step: &Step| if let Step::Field(member) = step { Some(*member) } else { None };
        self.steps.iter().map_while(field).collect()
    }

    pub fn is_indexed(&self) -> bool {
        self.steps.iter().any(|step| !matches!(step, Step::Field(_)))
    }

    pub fn indices(&mut self) -> impl DoubleEndedIterator<Item = &mut Expr> {
        self.steps.iter_mut().filter_map(|step| match step {
            Step::Field(_) => None,
            Step::Item(index) | Step::Entry(index) => Some(index),
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub callee: Callee,
    /// In the order of their evaluation.
    pub operands: Vec<Operand>,
    /// Whether the result, a future or an adapter, holds on to the operands.
    pub is_lazy: bool,
    pub reach: Reach,
    /// Whether a future becomes a value of its own, which needs a box.
    pub is_boxed: bool,
    /// Ownership: whether an operand uses what an earlier one lends mutably, and so must go first.
    pub is_staged: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Callee {
    Function(FunctionId, Vec<Ty>),
    /// The first operand is a `Callable`.
    Value,
    Record(TypeId),
    Variant(TypeId, usize),
    Field(Member),
    Tuple,
    List,
    /// Each operand follows its text; `end` follows them all.
    Format {
        parts: Vec<(String, FormatSpec)>,
        end: String,
        prints: bool,
    },
    /// The first operand is the source.
    Source(Box<(SourceCall<Ty>, CallPlan<Ty>)>),
    /// The last operand is the policy, if there is one.
    Join(JoinPlan<Ty>),
}

/// How long a future, adapter or closure may hold on to what it was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// It is run on the spot.
    Direct,
    /// It is an operand of something that is, so it may borrow.
    Inline,
    /// It is kept as a value, so it owns or shares.
    Stored,
    /// It becomes a task, so it owns.
    Spawned,
    /// It goes to another thread.
    Threaded,
}

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    pub value: Expr,
    /// The position of the parameter or field that it is for.
    pub slot: usize,
    pub wants: Wants,
    /// Ownership: what the callee receives.
    pub form: Storage,
    /// Ownership: where that comes from.
    pub supply: Supply,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wants {
    Value,
    Read,
    /// To read it as a `&str`.
    Text,
    /// To advance, await or enter it, which either the value or a mutable loan allows.
    Drive,
    /// Whatever this parameter turns out to need.
    Parameter(LocalId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Supply {
    /// The expression's value, which for a place is moved or cloned.
    Value,
    /// The place itself.
    Loan,
    /// A handle to the cell of a shared variable.
    Share,
}

impl Operand {
    pub fn new(value: Expr, slot: usize, wants: Wants) -> Self {
        Self { value, slot, wants, form: Storage::Owned, supply: Supply::Value }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Closure {
    pub is_async: bool,
    /// The receiver of a bound method, if it has to be evaluated first.
    pub receiver: Option<(LocalId, Expr)>,
    /// Earlier variables are captured.
    pub first_local: LocalId,
    pub params: Vec<LocalId>,
    pub body: Expr,
    /// The parameters that its own are passed to, if it was written as a function's name.
    pub forwards_to: Option<Vec<LocalId>>,
    pub form: ClosureForm,
    pub reach: Reach,
    /// Ownership: whether each parameter arrives by value.
    pub takes: Vec<bool>,
    /// Ownership.
    pub captures: Vec<Capture>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClosureForm {
    /// A value of a `Callable` type.
    Boxed,
    /// A Rust closure, for an adapter or consumer.
    Repeated,
    /// A Rust closure that is called at most once.
    Once,
}

/// A variable that a closure uses.
#[derive(Clone, Debug)]
pub(crate) struct Capture {
    /// The whole variable, as a place.
    pub value: Expr,
    pub supply: Supply,
}

#[derive(Clone, Debug)]
pub(crate) struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    Wildcard,
    Bind(LocalId),
    /// Never `None`.
    Literal(Literal),
    Tuple(Vec<Pattern>),
    Variant(TypeId, usize, Vec<Pattern>),
    Or(Vec<Pattern>),
}

impl Pattern {
    pub fn bindings(&self) -> Vec<LocalId> {
        match self {
            Self::Wildcard | Self::Literal(_) => Vec::new(),
            Self::Bind(local) => vec![*local],
            Self::Tuple(parts) | Self::Variant(_, _, parts) => {
                parts.iter().flat_map(Self::bindings).collect()
            }
            Self::Or(alternatives) => alternatives[0].bindings(),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct For {
    pub kind: ForKind,
    pub pattern: Pattern,
    pub source: Operand,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub(crate) enum ForKind {
    /// The pattern may bind references into the list.
    List,
    /// A Rust iterator.
    Iterator,
    Fallible(Propagation),
    Async(Box<LoopPlan<Ty>>),
}

/// An `async with`, or a `with validation_policy`.
#[derive(Clone, Debug)]
pub(crate) struct Scope {
    pub kind: ScopeKind,
    /// The manager or the policy.
    pub head: Operand,
    pub pattern: Option<Pattern>,
    pub body: Block,
    /// The offset at which the body ends.
    pub end: u32,
    /// Earlier variables are declared outside.
    pub first_local: LocalId,
    /// The variables that it adds to the enclosing block.
    pub declared: Vec<LocalId>,
    /// Ownership: those that leave the body with their values.
    pub kept: Vec<LocalId>,
    /// Ownership: the variables whose values are used after it falls through, breaks and continues.
    pub live: [Vec<LocalId>; 3],
    /// Ownership: those of `live` that are declared outside and that the body moves.
    pub restored: [Vec<LocalId>; 3],
}

#[derive(Clone, Debug)]
pub(crate) enum ScopeKind {
    Manager(Box<ScopePlan<Ty>>),
    Policy(PolicyPlan),
}
