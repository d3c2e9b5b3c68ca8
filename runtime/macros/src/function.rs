//! The outline of an `async fn`, and the plain function that is put around it.

use proc_macro::{Delimiter, Span, TokenStream, TokenTree};

use crate::tokens::{Error, code, group, split_at_commas};

pub(crate) struct Function {
    /// Attributes and visibility, which go to the outer function.
    head: Vec<TokenTree>,
    /// From `async` to the end of the body.
    inner: Vec<TokenTree>,
    pub(crate) name: TokenTree,
    pub(crate) parameters: Vec<Vec<TokenTree>>,
    /// `-> Type`, or nothing.
    output: TokenStream,
}

impl Function {
    pub(crate) fn parse(item: TokenStream) -> Result<Self, Error> {
        let is = |token: &TokenTree, word| matches!(token, TokenTree::Ident(ident) if ident.to_string() == word);
        let mut head: Vec<_> = item.into_iter().collect();
        let keyword = head.iter().position(|token| is(token, "fn"));
        let Some(start) =
            keyword.and_then(|at| at.checked_sub(1)).filter(|&at| is(&head[at], "async"))
        else {
            let span = keyword.map_or_else(Span::call_site, |at| head[at].span());
            return Err(Error(span, "this attribute goes on an `async fn`"));
        };
        let inner = head.split_off(start);
        let [_async, _fn, name, TokenTree::Group(parameters), output @ .., _body] = &inner[..]
        else {
            return Err(Error(
                inner[1].span(),
                "this function needs a body, and cannot be generic",
            ));
        };
        Ok(Self {
            head,
            name: name.clone(),
            parameters: split_at_commas(parameters.stream()),
            output: output.iter().cloned().collect(),
            inner,
        })
    }

    /// `fn name() -> Output { async fn name() -> Output { .. } runner(name()) }`
    pub(crate) fn call_with(&self, runner: &str) -> TokenStream {
        let call = [self.name.clone(), group(Delimiter::Parenthesis, [])];
        let mut body = code(runner);
        body.extend([group(Delimiter::Parenthesis, call)]);
        self.wrap(self.output.clone(), body)
    }

    /// `fn name() output { async fn name(..) { .. } body }`
    pub(crate) fn wrap(&self, output: TokenStream, body: TokenStream) -> TokenStream {
        let mut outer: TokenStream = self.head.iter().cloned().collect();
        outer.extend([self.inner[1].clone(), self.name.clone(), group(Delimiter::Parenthesis, [])]);
        outer.extend(output);
        outer.extend([group(Delimiter::Brace, self.inner.iter().cloned().chain(body))]);
        outer
    }
}
