//! Types, and the traits that decide how their values are passed.

use std::ops::{BitAnd, BitOr};

/// Indexes [`Program::types`](super::Program).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TypeId(pub usize);

/// The first declarations of `std/builtins.incn`.
impl TypeId {
    pub const INT: Self = Self(0);
    pub const FLOAT: Self = Self(1);
    pub const BOOL: Self = Self(2);
    pub const STR: Self = Self(3);
    pub const LIST: Self = Self(4);
    pub const DICT: Self = Self(5);
    pub const OPTION: Self = Self(6);
    pub const RESULT: Self = Self(7);
    pub const RANGE: Self = Self(10);
}

/// Indexes the program's type parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GenericId(pub usize);

/// A type: a constructor and its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ty {
    pub head: Head,
    pub args: Vec<Ty>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Head {
    /// Stands in for an error that has been reported, and fits everything.
    Unknown,
    /// The type of an expression that does not finish.
    Never,
    /// Not inferred yet. None is left in a finished tree.
    Variable(usize),
    Generic(GenericId),
    Named(TypeId),
    /// With no arguments, `None`.
    Tuple,
    /// The arguments are the parameters, then the result. Bit `n` of `owned` says that parameter
    /// `n` is `Owned`.
    Callable {
        is_async: bool,
        owned: u64,
    },
    /// An async call that has not been awaited.
    Operation,
    /// Some one type of which only its protocol is known, such as an adapter.
    Opaque {
        identity: usize,
        protocol: TypeId,
    },
}

impl Ty {
    pub const UNKNOWN: Ty = Ty::bare(Head::Unknown);
    pub const NEVER: Ty = Ty::bare(Head::Never);
    pub const NONE: Ty = Ty::bare(Head::Tuple);
    pub const INT: Ty = Ty::bare(Head::Named(TypeId::INT));
    pub const FLOAT: Ty = Ty::bare(Head::Named(TypeId::FLOAT));
    pub const BOOL: Ty = Ty::bare(Head::Named(TypeId::BOOL));
    pub const STR: Ty = Ty::bare(Head::Named(TypeId::STR));

    pub const fn bare(head: Head) -> Ty {
        Ty { head, args: Vec::new() }
    }

    pub fn new(head: Head, args: impl Into<Vec<Ty>>) -> Ty {
        Ty { head, args: args.into() }
    }

    pub fn named(id: TypeId, args: impl Into<Vec<Ty>>) -> Ty {
        Ty::new(Head::Named(id), args)
    }

    pub fn id(&self) -> Option<TypeId> {
        match self.head {
            Head::Named(id) => Some(id),
            _ => None,
        }
    }

    pub fn is(&self, id: TypeId) -> bool {
        self.head == Head::Named(id)
    }

    /// Whether `test` holds for this type's head or that of any type inside it.
    pub fn mentions(&self, test: &impl Fn(Head) -> bool) -> bool {
        test(self.head) || self.args.iter().any(|arg| arg.mentions(test))
    }

    /// Rebuilds the type from the inside out.
    pub fn map(&self, replace: &mut impl FnMut(Ty) -> Ty) -> Ty {
        let args = self.args.iter().map(|arg| arg.map(replace)).collect();
        replace(Ty { head: self.head, args })
    }

    pub fn substitute(&self, generics: &[GenericId], values: &[Ty]) -> Ty {
        self.map(&mut |ty| {
            let position = generics.iter().position(|&id| ty.head == Head::Generic(id));
            position.map_or(ty, |position| values[position].clone())
        })
    }

    pub fn size(&self) -> usize {
        1 + self.args.iter().map(Ty::size).sum::<usize>()
    }

    /// The parameters and result of a callable type.
    pub fn signature(&self) -> Option<(&[Ty], &Ty)> {
        let (returns, params) = self.args.split_last()?;
        matches!(self.head, Head::Callable { .. }).then_some((params, returns))
    }
}

/// A set of the things that can be done with a type's values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Traits(u16);

impl Traits {
    pub const NONE: Self = Self(0);
    pub const COPY: Self = Self(1);
    pub const CLONE: Self = Self(1 << 1);
    pub const EQ: Self = Self(1 << 2);
    /// `<` and its kin.
    pub const COMPARE: Self = Self(1 << 3);
    /// A total order.
    pub const ORD: Self = Self(1 << 4);
    pub const SEND: Self = Self(1 << 5);
    /// No program can tell when a value is dropped.
    pub const INERT: Self = Self(1 << 6);
    pub const DISPLAY: Self = Self(1 << 7);
    pub const DEBUG: Self = Self(1 << 8);
    pub const ALL: Self = Self(u16::MAX);

    /// The trait called `name`, with those that it implies.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "Copy" => Self::COPY | Self::CLONE,
            "Clone" => Self::CLONE,
            "Eq" | "PartialEq" => Self::EQ,
            "Compare" | "PartialOrd" => Self::COMPARE | Self::EQ,
            "Ord" => Self::ORD | Self::COMPARE | Self::EQ,
            "Send" => Self::SEND,
            "Inert" => Self::INERT,
            "Display" => Self::DISPLAY,
            "Debug" => Self::DEBUG,
            _ => return None,
        })
    }

    pub fn has(self, traits: Self) -> bool {
        self & traits == traits
    }

    pub fn without(self, traits: Self) -> Self {
        Self(self.0 & !traits.0)
    }

    /// What a value cannot be if it lacks these traits, to follow "cannot be".
    pub fn ability(self) -> &'static str {
        let abilities = [
            (Self::CLONE, "copied"),
            (Self::COMPARE, "ordered"),
            (Self::ORD, "sorted or used as a key"),
            (Self::EQ, "compared"),
            (Self::SEND, "sent to another thread"),
        ];
        abilities.into_iter().find(|&(traits, _)| self.has(traits)).map_or("shown", |found| found.1)
    }
}

impl BitOr for Traits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Traits {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
