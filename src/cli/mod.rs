//! The command line: its definition, one file for each subcommand, and the exit codes.

mod arguments;
mod check;
mod completions;
mod explain;
mod output;
mod rules;
mod setup;

use std::process::ExitCode;

use clap::Parser;

use self::arguments::{Cli, Command};
use crate::engine::config::ConfigError;
use crate::report::text::{plain, write_lines};
use crate::source::InputError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Clean = 0,
    Findings = 1,
    Usage = 2,
    Incomplete = 3,
}

/// What stops a run before it has a report. All of these exit with [`Exit::Usage`].
#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Glob(#[from] globset::Error),
    #[error("cannot {0}: {1}")]
    Io(String, std::io::Error),
    #[error("{0}")]
    Usage(String),
}

/// Runs `k136-lint` with the process's arguments.
pub fn run() -> ExitCode {
    // A panic's message may quote the input, and a rule that panics is reported as a gap.
    std::panic::set_hook(Box::new(|panic| {
        log(&format!("internal error at {}", panic.location().map_or_else(String::new, ToString::to_string)));
    }));
    let cli = Cli::parse();
    let outcome = match cli.command.unwrap_or(Command::Check(Box::new(cli.check))) {
        Command::Check(arguments) => check::run(&arguments),
        Command::Rules { format } => rules::run(format),
        Command::Explain { rule } => explain::run(rule),
        Command::Completions { shell } => completions::run(shell),
    };
    let exit = outcome.unwrap_or_else(|error| {
        log(&format!("error: {error}"));
        Exit::Usage
    });
    ExitCode::from(exit as u8)
}

/// Writes a line to standard error, which may be closed.
fn log(message: &str) {
    drop(write_lines(&mut std::io::stderr().lock(), &plain(message)));
}
