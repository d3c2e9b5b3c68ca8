//! A hierarchical timer wheel over the whole u64 range.
