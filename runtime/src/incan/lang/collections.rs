//! Lists and dicts: an index may count from the end, and a bad one panics in Incan's words.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt::Debug;

use super::{Range, count, int};

/// The position that `index` names among `length` items of a `kind` of sequence.
#[inline]
#[track_caller]
pub(super) fn resolve(index: i64, length: usize, kind: &str) -> usize {
    let position = if index < 0 { index + length as i64 } else { index };
    match usize::try_from(position) {
        Ok(position) if position < length => position,
        _ => out_of_range(index, length, kind),
    }
}

#[cold]
#[track_caller]
fn out_of_range(index: i64, length: usize, kind: &str) -> ! {
    panic!("IndexError: index {index} out of range for {kind} of length {length}")
}

/// `list[index]`.
#[inline]
#[track_caller]
pub fn item<T>(list: &[T], index: i64) -> &T {
    &list[resolve(index, list.len(), "list")]
}

/// `list[index]`, to be changed.
#[inline]
#[track_caller]
pub fn item_mut<T>(list: &mut [T], index: i64) -> &mut T {
    &mut list[resolve(index, list.len(), "list")]
}

/// `dict[key]`.
#[track_caller]
pub fn entry<'a, K: Ord + Debug, V>(dict: &'a BTreeMap<K, V>, key: &K) -> &'a V {
    let Some(value) = dict.get(key) else { panic!("KeyError: {key:?}") };
    value
}

/// `dict[key]`, to be changed.
#[track_caller]
pub fn entry_mut<'a, K: Ord + Debug, V>(dict: &'a mut BTreeMap<K, V>, key: &K) -> &'a mut V {
    let Some(value) = dict.get_mut(key) else { panic!("KeyError: {key:?}") };
    value
}

/// `list.pop(index)`.
#[inline]
#[track_caller]
pub fn pop<T>(list: &mut Vec<T>, index: i64) -> T {
    assert!(!list.is_empty(), "IndexError: pop from empty list");
    list.remove(resolve(index, list.len(), "list"))
}

/// `list.insert(index, value)`. An index past either end means that end.
pub fn insert<T>(list: &mut Vec<T>, index: i64, value: T) {
    let position = if index < 0 { index + int(list.len()) } else { index };
    list.insert(count(position).min(list.len()), value);
}

/// `list[start:end:step]`.
#[track_caller]
pub fn slice<T: Clone>(list: &[T], start: Option<i64>, end: Option<i64>, step: i64) -> Vec<T> {
    assert!(step != 0, "ValueError: slice step cannot be zero");
    let length = int(list.len());
    let (low, high) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let (first, last) = if step > 0 { (low, high) } else { (high, low) };
    let clamp = |index: i64| if index < 0 { index + length } else { index }.clamp(low, high);
    Range::new(start.map_or(first, clamp), end.map_or(last, clamp), step)
        .map(|index| list[count(index)].clone())
        .collect()
}

/// `list * times`.
pub fn repeat<T: Clone>(list: &[T], times: i64) -> Vec<T> {
    list.iter().cycle().take(list.len().saturating_mul(count(times))).cloned().collect()
}

/// `list.count(value)`.
pub fn occurrences<T: PartialEq>(list: &[T], value: &T) -> i64 {
    int(list.iter().filter(|item| *item == value).count())
}

/// `list.index(value)`.
#[track_caller]
pub fn position<T: PartialEq>(list: &[T], value: &T) -> i64 {
    int(list.iter().position(|item| item == value).expect("ValueError: value not found in list"))
}

/// `sorted(list)`.
pub fn sorted<T: Ord>(mut list: Vec<T>) -> Vec<T> {
    list.sort();
    list
}

/// `min` or `max`: the first of the values that lie furthest to one `side`.
#[inline]
#[track_caller]
pub fn extreme<T: PartialOrd>(values: impl IntoIterator<Item = T>, side: Ordering) -> T {
    values
        .into_iter()
        .reduce(|best, value| if value.partial_cmp(&best) == Some(side) { value } else { best })
        .expect("ValueError: an empty list has no least or greatest value")
}
