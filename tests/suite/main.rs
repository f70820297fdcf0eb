//! The one integration test binary, so that linking happens once. Every test runs the real program.

mod browser;
mod cluster;
mod command_line;
mod config;
mod data;
mod input;
mod migrate;
mod output;
mod plan;
mod rules;
mod shared;
mod support;
