//! `std.json`'s error. Its values are `serde_json`'s, which only programs that use them link.

use std::fmt;

/// Text that is not JSON, or a value without the expected shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JsonError {
    kind: &'static str,
    detail: String,
}

impl JsonError {
    /// A parser's complaint.
    pub fn parse(error: impl fmt::Display) -> Self {
        Self { kind: "parse", detail: error.to_string() }
    }

    /// A value that is not of the `wanted` kind.
    pub fn expected(wanted: &str) -> Self {
        Self { kind: "type", detail: format!("expected a JSON {wanted}") }
    }

    /// The member `key` of `value`, as `get` finds it.
    pub fn require<V: Clone>(
        value: &V,
        key: &str,
        get: impl for<'a> FnOnce(&'a V, &str) -> Option<&'a V>,
    ) -> Result<V, Self> {
        let missing = || Self { kind: "key", detail: format!("missing key {key:?}") };
        get(value, key).cloned().ok_or_else(missing)
    }

    /// `parse`, `type` or `key`.
    pub fn kind_name(&self) -> String {
        self.kind.to_owned()
    }

    /// What went wrong.
    pub fn detail(&self) -> String {
        self.detail.clone()
    }
}

impl fmt::Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.detail)
    }
}
