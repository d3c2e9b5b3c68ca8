//! The attribute macros of the chaski runtime.
