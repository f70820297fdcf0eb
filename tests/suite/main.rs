//! The one integration test binary, so that linking happens once. Every test runs the real program.

mod command_line;
mod config;
mod input;
mod output;
mod rules;
mod shared;
mod support;
