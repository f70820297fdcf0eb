//! The one integration test binary, so that linking happens once. Every test runs the real program.

mod cluster;
mod command_line;
mod config;
mod data;
mod input;
mod output;
mod rules;
mod shared;
mod support;
