//! Strings, which are indexed by character.

use std::any::Any;
use std::fmt::{Debug, Display};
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

/// The text of a value, if it has one particular type.
type Text = fn(&dyn Any) -> Option<String>;

/// `f"{value}"` in a generic function: its own text if it is a string, a float or one of `others`,
/// and otherwise as with `:?`.
pub fn plain(value: &(impl Any + Debug), others: &[Text]) -> String {
    let mut texts =
        [text_of::<String> as Text, text_of::<f64>].into_iter().chain(others.iter().copied());
    texts.find_map(|text| text(value)).unwrap_or_else(|| shown(value))
}

/// `f"{value}"`, if it is a `T`.
pub fn text_of<T: Any + Display>(value: &dyn Any) -> Option<String> {
    value.downcast_ref().map(T::to_string)
}

/// `f"{value:?}"`.
pub fn shown(value: &impl Debug) -> String {
    format!("{value:?}")
}
