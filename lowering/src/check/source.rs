//! Choosing the protocol through which a source is read.

use super::list;
use crate::{Code, Diagnostic, Host, Protocol, Span};

/// The async protocols of `ty`.
pub(super) fn async_protocols<H: Host>(host: &H, ty: &H::Type) -> Vec<Protocol<H::Type>> {
    let mut protocols = host.protocols(ty);
    protocols.retain(Protocol::is_async);
    protocols
}

/// The only one of `protocols`, if there is any. Nothing ever chooses between two.
pub(super) fn only<H: Host>(
    host: &H,
    source: &H::Type,
    mut protocols: Vec<Protocol<H::Type>>,
    span: Span,
) -> Result<Option<Protocol<H::Type>>, Diagnostic> {
    if protocols.len() <= 1 {
        return Ok(protocols.pop());
    }
    let source = host.display(source);
    let offered = list(protocols.iter().map(|protocol| protocol.display(host)), "and");
    Err(Diagnostic::new(
        Code::AmbiguousProtocol,
        span,
        format!("`{source}` can be read in more than one way: it adopts {offered}"),
        format!(
            "keep one protocol on `{source}`, and offer each other sequence from a method that \
             returns its own iterator"
        ),
    ))
}
