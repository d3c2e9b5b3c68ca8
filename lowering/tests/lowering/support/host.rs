//! A host whose types are their own spelling. `?` is the unknown type.

use chaski_lowering::{Constructed, ContextManager, Dispatch, Host, Protocol, Shape};

pub struct Text;

/// The classes of the tests, with what each adopts. A protocol's own spelling also adopts it, and
/// `Inherent[T]` is `T` with methods that belong to no trait.
const CLASSES: &[(&str, &str)] = &[
    ("Laps", "AsyncIterator[int]"),
    ("Pages", "AsyncFallibleIterator[Page, NetError]"),
    ("Parsed", "AsyncIterator[Result[Row, BadRow]]"),
    ("Sockets", "AsyncIterator[Socket]"),
    ("Shelf", "AsyncIterable[Book]"),
    ("Lines", "Iterator[Result[Row, BadRow]]"),
    ("Tape", "FallibleIterator[int, Torn]"),
    ("Both", "AsyncIterable[int], AsyncIterator[str]"),
    ("Hybrid", "Iterator[int], AsyncIterator[int]"),
    ("Lease", "AsyncContextManager[int]"),
    ("Transaction", "AsyncContextManager[Cursor, CommitError]"),
];

/// Splits at the commas that are in no bracket.
pub fn split(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let parts = text.split(|c| {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        c == ',' && depth == 0
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// `Name[A, B]` as its name and arguments.
pub fn parts(ty: &str) -> (&str, Vec<&str>) {
    match ty.strip_suffix(']').and_then(|ty| ty.split_once('[')) {
        Some((name, arguments)) => (name, split(arguments)),
        None => (ty, Vec::new()),
    }
}

fn adoptions(ty: &str) -> (Vec<&str>, impl Fn(&str) -> Dispatch) {
    let (ty, is_inherent) = match parts(ty) {
        ("Inherent", inner) => (inner[0], true),
        _ => (ty, false),
    };
    let adopted = CLASSES.iter().find(|(class, _)| *class == ty).map_or(ty, |(_, adopted)| adopted);
    let dispatch = move |name: &str| {
        if is_inherent { Dispatch::Inherent(name.into()) } else { Dispatch::Trait }
    };
    (split(adopted), dispatch)
}

impl Host for Text {
    type Type = String;

    fn shape(&self, ty: &String) -> Shape<String> {
        let (name, arguments) = parts(ty);
        match (name, &arguments[..]) {
            ("?", _) => Shape::Unknown,
            ("None", _) => Shape::None,
            ("int", _) => Shape::Int,
            ("Result", &[ok, error]) => Shape::Result { ok: ok.into(), error: error.into() },
            ("ScopeFailure", &[work, exit]) => {
                Shape::ScopeFailure { work: work.into(), exit: exit.into() }
            }
            ("ErrorPolicy", _) => Shape::ErrorPolicy,
            ("CancellationToken", _) => Shape::CancellationToken,
            ("Instant", _) => Shape::Instant,
            _ => Shape::Other,
        }
    }

    fn display(&self, ty: &String) -> String {
        ty.clone()
    }

    fn accepts(&self, expected: &String, found: &String) -> bool {
        expected == found
    }

    fn is_clone(&self, ty: &String) -> bool {
        !ty.contains("Socket")
    }

    fn protocols(&self, ty: &String) -> Vec<Protocol<String>> {
        let (adopted, dispatch) = adoptions(ty);
        let protocol = |adoption| {
            let (name, members) = parts(adoption);
            let item = (*members.first()?).to_owned();
            let error = || members[1].to_owned();
            let advance =
                dispatch(if name.starts_with("Async") { "__anext__" } else { "__next__" });
            Some(match name {
                "AsyncIterable" => {
                    Protocol::AsyncIterable { item, acquire: dispatch("__aiter__"), advance }
                }
                "AsyncIterator" => Protocol::AsyncIterator { item, advance },
                "AsyncFallibleIterator" => {
                    Protocol::AsyncFallibleIterator { item, error: error(), advance }
                }
                "Iterator" => Protocol::Iterator { item, advance },
                "FallibleIterator" => Protocol::FallibleIterator { item, error: error(), advance },
                _ => return None,
            })
        };
        adopted.into_iter().filter_map(protocol).collect()
    }

    fn context_manager(&self, ty: &String) -> Option<ContextManager<String>> {
        let (adopted, dispatch) = adoptions(ty);
        let ("AsyncContextManager", members) = parts(adopted[0]) else { return None };
        Some(ContextManager {
            entry: members[0].into(),
            exit_error: members.get(1).map(|&error| error.into()),
            enter: dispatch("__enter__"),
            exit: dispatch("__exit__"),
        })
    }

    fn construct(&self, ty: Constructed<String>) -> String {
        match ty {
            Constructed::None => "None".into(),
            Constructed::List(item) => format!("list[{item}]"),
            Constructed::Tuple(items) => format!("Tuple[{}]", items.join(", ")),
            Constructed::Result { ok, error } => format!("Result[{ok}, {error}]"),
            Constructed::JoinSlot { value, error } => format!("JoinSlot[{value}, {error}]"),
            Constructed::Adapter { item, error, is_async } => {
                let prefix = if is_async { "Async" } else { "" };
                match error {
                    Some(error) => format!("{prefix}FallibleIterator[{item}, {error}]"),
                    None => format!("{prefix}Iterator[{item}]"),
                }
            }
            Constructed::Consumption { value, source_error, item_error, callback_error } => {
                format!("Consumption[{value}, {source_error}, {item_error}, {callback_error}]")
            }
            Constructed::ConcurrentRun { value, source_error, item_error, callback_error } => {
                format!("ConcurrentRun[{value}, {source_error}, {item_error}, {callback_error}]")
            }
            Constructed::Collected { value, source_error, item_error } => {
                format!("Collected[{value}, {source_error}, {item_error}]")
            }
        }
    }
}
