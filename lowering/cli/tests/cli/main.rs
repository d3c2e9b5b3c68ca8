//! The front end and the `chaski` command, from the outside.

mod format;
mod ownership;
mod parser;
mod parser_errors;
mod parser_limits;
