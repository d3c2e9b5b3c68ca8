//! A small, fast, single-threaded async runtime with a virtual clock.
