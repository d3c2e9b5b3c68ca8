//! Finds the paths that reach the crate root. It reads tokens, so it sees inside macros, and never
//! mistakes a comment or a string for code.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// A use of `crate::name`, however it was spelled.
pub struct Import {
    /// The file and line.
    pub place: String,
    /// The module that it appears in.
    pub module: Vec<String>,
    pub name: String,
}

#[derive(Default)]
pub struct Findings {
    pub imports: Vec<Import>,
    pub top_modules: BTreeSet<String>,
    pub test_modules: Vec<Vec<String>>,
    /// The module behind each name that the crate root re-exports.
    pub reexports: BTreeMap<String, String>,
}

impl Findings {
    pub fn scan(&mut self, path: &str, text: &str, module: &[String]) -> Result<()> {
        let tokens: TokenStream = text.parse().map_err(|error| anyhow!("{error}"))?;
        self.walk(path, &tokens.into_iter().collect::<Vec<_>>(), module);
        Ok(())
    }

    fn walk(&mut self, path: &str, mut tokens: &[TokenTree], module: &[String]) {
        let child = |name: &TokenTree| [module, &[name.to_string()]].concat();
        while let [first, rest @ ..] = tokens {
            tokens = match rest {
                [bang, TokenTree::Group(attribute), ..]
                    if is(first, "#") && is(bang, "!") && is_test_only(attribute) =>
                {
                    return self.test_modules.push(module.to_vec());
                }
                [TokenTree::Group(attribute), rest @ ..]
                    if is(first, "#") && is_test_only(attribute) =>
                {
                    let (item, rest) = split_item(rest);
                    if let [.., keyword, name, _] = item
                        && is(keyword, "mod")
                    {
                        self.test_modules.push(child(name));
                    }
                    rest
                }
                [name, body, rest @ ..] if is(first, "mod") => {
                    if module.is_empty() {
                        self.top_modules.insert(name.to_string());
                    }
                    self.walk(path, &inside(body), &child(name));
                    rest
                }
                _ if is(first, "use") && module.is_empty() => {
                    let end = rest.iter().position(|token| is(token, ";")).unwrap_or(rest.len());
                    self.note_reexports(&rest[..end]);
                    &rest[end..]
                }
                _ if is(first, "crate") || is(first, "super") => self.follow(path, tokens, module),
                _ => {
                    self.walk(path, &inside(first), module);
                    rest
                }
            };
        }
    }

    /// Reads the `crate::` or `super::`s that `tokens` starts with, and returns what follows.
    fn follow<'a>(
        &mut self,
        path: &str,
        tokens: &'a [TokenTree],
        module: &[String],
    ) -> &'a [TokenTree] {
        let (mut rest, mut depth) = (tokens, module.len());
        while let [step, colon, _, after @ ..] = rest
            && is(colon, ":")
            && (is(step, "crate") || is(step, "super"))
        {
            depth = if is(step, "crate") { 0 } else { depth.saturating_sub(1) };
            rest = after;
        }
        if rest.len() == tokens.len() {
            return &tokens[1..];
        }
        if let (0, Some(target)) = (depth, rest.first()) {
            let list = if is_braces(target) { inside(target) } else { vec![target.clone()] };
            for name in list.split(|token| is(token, ",")).filter_map(<[_]>::first) {
                let place = format!("{path}:{}", name.span().start().line);
                self.imports.push(Import {
                    place,
                    module: module.to_vec(),
                    name: name.to_string(),
                });
            }
        }
        rest
    }

    fn note_reexports(&mut self, tree: &[TokenTree]) {
        fn words(tokens: &[TokenTree]) -> Vec<String> {
            let words_of = |token: &TokenTree| match token {
                TokenTree::Ident(word) if word != "crate" && word != "self" => {
                    vec![word.to_string()]
                }
                _ => words(&inside(token)),
            };
            tokens.iter().flat_map(words_of).collect()
        }
        if let [source, names @ ..] = &words(tree)[..] {
            self.reexports.extend(names.iter().map(|name| (name.clone(), source.clone())));
        }
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(mark) => text.chars().eq([mark.as_char()]),
        _ => false,
    }
}

fn is_braces(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

fn inside(token: &TokenTree) -> Vec<TokenTree> {
    match token {
        TokenTree::Group(group) => group.stream().into_iter().collect(),
        _ => Vec::new(),
    }
}

fn is_test_only(attribute: &Group) -> bool {
    let text = attribute.stream().to_string().replace(' ', "");
    text == "cfg(test)" || text.starts_with("cfg(all(test,")
}

/// Splits off the item, field or statement that `tokens` starts with.
fn split_item(tokens: &[TokenTree]) -> (&[TokenTree], &[TokenTree]) {
    const HEADS: &[&str] = &["const", "enum", "fn", "impl", "let", "static", "struct", "type"];
    // A comma ends a field, but after one of these words it only separates generic arguments.
    let mut is_item = false;
    let end = tokens.iter().position(|token| {
        is_item |= HEADS.iter().any(|head| is(token, head));
        is(token, ";") || is_braces(token) || (is(token, ",") && !is_item)
    });
    tokens.split_at(end.map_or(tokens.len(), |end| end + 1))
}
