//! Runs the manual's Rust examples as doctests.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    consumers: "docs/consumers.md",
    hosting: "docs/hosting.md",
    io: "docs/io.md",
    structured: "docs/structured.md",
    testing: "docs/testing.md",
    tokio: "docs/tokio.md",
}
