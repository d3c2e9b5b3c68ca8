//! The canonical spelling of RFC 142's syntax, for a formatter.
//!
//! Each function takes the parts of one header, as the host's formatter spells them, and returns the
//! header through its colon, without indentation. It trims each part and changes nothing inside.
//!
//! ```
//! use chaski_lowering::spelling;
//!
//! assert_eq!(spelling::async_for("row ", " rows() ", true), "async for row in rows()?:");
//!
//! let protocol = spelling::adoption("AsyncFallibleIterator", &["Row", " DbError"]);
//! assert_eq!(
//!     spelling::adopter("class Rows", &[protocol]),
//!     "class Rows with AsyncFallibleIterator[Row, DbError]:"
//! );
//! ```

/// Whether `name` is a protocol whose declarations and adoptions this module spells.
pub fn is_protocol(name: &str) -> bool {
    matches!(
        name,
        "AsyncIterable" | "AsyncIterator" | "AsyncFallibleIterator" | "AsyncContextManager"
    )
}

/// `async for pattern in source:`, with `?` before the colon if `has_marker`.
pub fn async_for(pattern: &str, source: &str, has_marker: bool) -> String {
    let marker = if has_marker { "?" } else { "" };
    format!("async for {} in {}{marker}:", pattern.trim(), source.trim())
}

/// `async with first as name, second:`, from each manager and its name.
pub fn async_with(managers: &[(&str, Option<&str>)]) -> String {
    let managers = managers.iter().map(|(manager, name)| match name {
        Some(name) => format!("{} as {}", manager.trim(), name.trim()),
        None => manager.trim().to_owned(),
    });
    format!("async with {}:", commas(managers))
}

/// `with validation_policy(policy):`.
pub fn validation_policy(policy: &str) -> String {
    format!("with validation_policy({}):", policy.trim())
}

/// `Protocol[First, Second]`, or the bare name if there are no members.
pub fn adoption(protocol: &str, members: &[impl AsRef<str>]) -> String {
    match members {
        [] => protocol.trim().to_owned(),
        _ => format!("{}[{}]", protocol.trim(), commas(members)),
    }
}

/// `class Name with First, Second:`, from everything before the `with` and each [`adoption`].
pub fn adopter(declaration: &str, adoptions: &[impl AsRef<str>]) -> String {
    format!("{} with {}:", declaration.trim(), commas(adoptions))
}

/// `pub trait Name[infer Item, infer Error]:`, from the names of the inferred members.
pub fn protocol(is_public: bool, name: &str, members: &[impl AsRef<str>]) -> String {
    let visibility = if is_public { "pub " } else { "" };
    let members = members.iter().map(|member| format!("infer {}", member.as_ref().trim()));
    format!("{visibility}trait {}:", adoption(name, &Vec::from_iter(members)))
}

/// `async def __anext__(mut self) -> Option[Row]:`, or another of a protocol's methods.
pub fn method(is_async: bool, name: &str, parameters: &[impl AsRef<str>], returns: &str) -> String {
    let prefix = if is_async { "async " } else { "" };
    format!("{prefix}def {}({}) -> {}:", name.trim(), commas(parameters), returns.trim())
}

fn commas(parts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let parts: Vec<_> = parts.into_iter().map(|part| part.as_ref().trim().to_owned()).collect();
    parts.join(", ")
}
