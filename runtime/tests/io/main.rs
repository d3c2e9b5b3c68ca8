//! Sockets, files, signals, and the examples. All traffic stays on loopback.
#![cfg(all(unix, feature = "net", feature = "fs"))]

#[path = "../support/mod.rs"]
mod support;

mod datagrams;
mod duplex;
mod ecosystem;
mod example_backup;
mod example_chat;
mod example_http;
mod example_ingest;
mod files;
mod fixtures;
mod lines;
mod process;
mod reactor;
mod streams;
