//! Placing a host's tokens beside ours without changing what either means.

use std::collections::HashSet;

use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use quote::{format_ident, quote};

/// Picks names for temporaries that capture none of the host's.
///
/// Hygiene does not survive printing, so the names must differ in their text.
pub(super) struct Temporaries {
    taken: HashSet<String>,
}

impl Temporaries {
    /// Avoids every name in `code`, including those that only a format string mentions.
    pub(super) fn avoiding<'a>(code: impl IntoIterator<Item = &'a TokenStream>) -> Self {
        let mut taken = HashSet::new();
        let mut unread: Vec<TokenStream> = code.into_iter().cloned().collect();
        while let Some(tokens) = unread.pop() {
            for token in tokens {
                match token {
                    TokenTree::Group(group) => unread.push(group.stream()),
                    TokenTree::Punct(_) => {}
                    TokenTree::Ident(_) | TokenTree::Literal(_) => {
                        let text = token.to_string();
                        let words = text.split(|c: char| c != '_' && !c.is_alphanumeric());
                        taken.extend(words.filter(|w| w.starts_with("__")).map(str::to_owned));
                    }
                }
            }
        }
        Self { taken }
    }

    /// `__role`, or `__role_2` and so on if that is taken.
    pub(super) fn name(&mut self, role: &str) -> Ident {
        let mut name = format!("__{role}");
        let mut number = 1;
        while !self.taken.insert(name.clone()) {
            number += 1;
            name = format!("__{role}_{number}");
        }
        format_ident!("{name}")
    }
}

/// `expression`, in parentheses unless `.method()` or `?` after it would apply to all of it.
pub(super) fn receiver(expression: &TokenStream) -> TokenStream {
    let binds_tightly = expression.clone().into_iter().all(|token| match token {
        TokenTree::Group(group) => {
            matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket)
        }
        TokenTree::Ident(name) => ["as", "break", "return"].iter().all(|keyword| name != keyword),
        TokenTree::Punct(punct) => match punct.as_char() {
            '.' => punct.spacing() == Spacing::Alone,
            other => matches!(other, ':' | '?'),
        },
        TokenTree::Literal(_) => true,
    });
    if binds_tightly { expression.clone() } else { quote!((#expression)) }
}

/// The name of a [`Dispatch::Inherent`](crate::Dispatch::Inherent) method.
pub(super) fn method(name: &str) -> Ident {
    format_ident!("{name}")
}

/// The two halves of `expression`, if it is exactly `name(arguments)`.
pub(super) fn called(expression: &TokenStream) -> Option<(Ident, Group)> {
    let mut tokens = expression.clone().into_iter();
    match (tokens.next()?, tokens.next()?, tokens.next()) {
        (TokenTree::Ident(name), TokenTree::Group(arguments), None) => Some((name, arguments)),
        _ => None,
    }
}

/// Whether `expression` ends in a closure, whose types may depend on the call that it stands in.
pub(super) fn is_closure(expression: &TokenStream) -> bool {
    expression.clone().into_iter().any(|token| match token {
        TokenTree::Punct(punct) => punct.as_char() == '|',
        TokenTree::Group(group) => {
            group.delimiter() == Delimiter::Brace && is_closure(&group.stream())
        }
        _ => false,
    })
}

/// Whether `expression` only names something, so that it makes no difference when it is evaluated.
pub(super) fn is_path(expression: &TokenStream) -> bool {
    expression.clone().into_iter().all(|token| match token {
        TokenTree::Punct(punct) => punct.as_char() == ':',
        other => matches!(other, TokenTree::Ident(_)),
    })
}
