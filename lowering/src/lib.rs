//! Checks Incan's async constructs (RFC 142) and lowers them to Rust.
