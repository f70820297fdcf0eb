//! One file per format, each a function of a [`Report`].

mod human;
mod json;
mod short;
mod summary;
mod table;
pub mod terminal;
pub mod text;

use std::io::{self, Write};

pub use self::json::write_value as write_json;
use self::terminal::Terminal;
use crate::finding::Report;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Diagnostics with snippets, then a summary
    #[default]
    Human,
    /// One line for each finding, starting path:line:column
    Short,
    /// One row for each finding
    Table,
    /// For programs
    Json,
}

impl Format {
    pub fn has_excerpts(self) -> bool {
        self == Self::Human
    }
}

/// How much to show, and on what.
#[derive(Clone, Copy)]
pub struct View {
    pub terminal: Terminal,
    /// List what was skipped.
    pub verbose: bool,
    /// Do not cut a rule's findings short.
    pub show_all: bool,
}

pub fn write(report: &Report, format: Format, view: View, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Human => human::write(report, view, out),
        Format::Short => short::write(report, view, out),
        Format::Table => table::write(report, view, out),
        Format::Json => json::write(report, out),
    }
}
