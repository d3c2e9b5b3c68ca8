//! Incan's own semantics, as far as the reference front end's output needs help with them.
//!
//! Everything that can panic is `#[track_caller]`, so that [`locate`] can name the `.incn` line.

mod arithmetic;
mod assertion;
mod clock;
mod collections;
mod json;
mod operation;
mod program;
mod shared;
mod source;
mod statics;
mod text;

pub use arithmetic::{
    AddTo, Range, count, divide, float_modulo, floor_div, int, modulo, power, sum, truncate,
};
pub use assertion::{Sides, assertion_failed, fail, ok, some, unequal};
pub use clock::{DateTimeError, SplitDuration, VirtualClock, duration};
pub use collections::{
    entry, entry_mut, extreme, insert, item, item_mut, occurrences, pop, position, repeat, slice,
    sorted,
};
pub use json::JsonError;
pub use operation::{Callable, Operation, Pending, Winner, first, named};
pub use program::{Exit, SourceLines, locate, register, run, translate};
pub use shared::{Lent, Shared};
pub use source::{AnyAsyncFallibleIterator, AnyAsyncIterator, AnyFallibleIterator, AnyIterator};
pub use statics::{define_static, static_variable};
pub use text::{character, joined, parse, plain, shown, slice_text, text_of, texts};
