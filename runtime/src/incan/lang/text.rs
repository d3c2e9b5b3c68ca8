//! Strings, which are indexed by character.

use std::any::Any;
use std::fmt::Debug;
use std::str::FromStr;

use super::collections::{resolve, slice};

/// `text[index]`.
#[track_caller]
pub fn character(text: &str, index: i64) -> String {
    let position = resolve(index, text.chars().count(), "string");
    text.chars().skip(position).take(1).collect()
}

/// `text[start:end:step]`.
#[track_caller]
pub fn slice_text(text: &str, start: Option<i64>, end: Option<i64>, step: i64) -> String {
    String::from_iter(slice(&Vec::from_iter(text.chars()), start, end, step))
}

/// Pieces of a string as a `list[str]`.
pub fn texts(pieces: impl Iterator<Item = impl Into<String>>) -> Vec<String> {
    pieces.map(Into::into).collect()
}

/// `separator.join(parts)`.
pub fn joined(separator: &str, parts: &[String]) -> String {
    parts.join(separator)
}

/// `int(text)` or `float(text)`.
#[track_caller]
pub fn parse<T: FromStr>(text: &str) -> T {
    let Ok(number) = text.trim().parse() else { panic!("ValueError: {text:?} is not a number") };
    number
}

/// `f"{value}"` in a generic function. Only strings and floats look different with `:?`.
pub fn plain(value: &(impl Any + Debug)) -> String {
    let any: &dyn Any = value;
    let float = || any.downcast_ref::<f64>().map(f64::to_string);
    any.downcast_ref::<String>().cloned().or_else(float).unwrap_or_else(|| shown(value))
}

/// `f"{value:?}"`.
pub fn shown(value: &impl Debug) -> String {
    format!("{value:?}")
}
