//! The library as a host sees it.

mod calls;
mod compiled;
mod joins;
mod loops;
mod scopes;
mod support;
mod tooling;

#[path = "../../examples/toy_host"]
mod toy_host {
    mod compiler;
    pub mod program;
    mod types;
}
