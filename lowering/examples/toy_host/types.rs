//! A toy type system, and its answers to the library's questions.

use chaski_lowering::{Constructed, ContextManager, Dispatch, Host, Protocol, Shape};

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    None,
    Int,
    Str,
    Result(Box<Type>, Box<Type>),
    /// A class with an inherent `async fn __anext__`, which gives an `int` or fails with a `str`.
    Sensor,
    /// A context manager with inherent methods, whose exit cannot fail.
    Valve,
    /// A type that this language can hold and print, but not look into.
    Opaque(String),
}

pub struct Toy;

impl Host for Toy {
    type Type = Type;

    fn shape(&self, ty: &Type) -> Shape<Type> {
        match ty.clone() {
            Type::None => Shape::None,
            Type::Int => Shape::Int,
            Type::Result(ok, error) => Shape::Result { ok: *ok, error: *error },
            _ => Shape::Other,
        }
    }

    fn display(&self, ty: &Type) -> String {
        match ty {
            Type::Int => "int".into(),
            Type::Str => "str".into(),
            Type::Result(ok, error) => {
                format!("Result[{}, {}]", self.display(ok), self.display(error))
            }
            Type::Opaque(name) => name.clone(),
            Type::None | Type::Sensor | Type::Valve => format!("{ty:?}"),
        }
    }

    fn accepts(&self, expected: &Type, found: &Type) -> bool {
        expected == found
    }

    fn is_clone(&self, ty: &Type) -> bool {
        matches!(ty, Type::None | Type::Int | Type::Str)
    }

    fn protocols(&self, ty: &Type) -> Vec<Protocol<Type>> {
        match ty {
            Type::Sensor => vec![Protocol::AsyncFallibleIterator {
                item: Type::Int,
                error: Type::Str,
                advance: Dispatch::Inherent("__anext__".into()),
            }],
            _ => Vec::new(),
        }
    }

    fn context_manager(&self, ty: &Type) -> Option<ContextManager<Type>> {
        (*ty == Type::Valve).then(|| ContextManager {
            entry: Type::None,
            exit_error: None,
            enter: Dispatch::Inherent("__enter__".into()),
            exit: Dispatch::Inherent("__exit__".into()),
        })
    }

    fn construct(&self, ty: Constructed<Type>) -> Type {
        match ty {
            Constructed::None => Type::None,
            Constructed::Result { ok, error } => Type::Result(ok.into(), error.into()),
            other => Type::Opaque(format!("{other:?}")),
        }
    }
}
