//! Making and splitting tokens.

use proc_macro::{Delimiter, Group, Span, TokenStream, TokenTree};

/// A mistake in the macro's input, and where it is.
pub(crate) struct Error(pub(crate) Span, pub(crate) &'static str);

impl Error {
    pub(crate) fn into_tokens(self) -> TokenStream {
        let Self(span, message) = self;
        let place = |mut token: TokenTree| {
            token.set_span(span);
            token
        };
        code(&format!("::core::compile_error! {{ {message:?} }}")).into_iter().map(place).collect()
    }
}

pub(crate) fn code(text: &str) -> TokenStream {
    text.parse().expect("the macro's own code has balanced brackets")
}

pub(crate) fn group(
    delimiter: Delimiter,
    tokens: impl IntoIterator<Item = TokenTree>,
) -> TokenTree {
    Group::new(delimiter, tokens.into_iter().collect()).into()
}

/// The items of a list. None is empty.
pub(crate) fn split_at_commas(list: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens: Vec<_> = list.into_iter().collect();
    (tokens.split(|token| matches!(token, TokenTree::Punct(punct) if *punct == ',')))
        .filter(|item| !item.is_empty())
        .map(<[_]>::to_vec)
        .collect()
}
