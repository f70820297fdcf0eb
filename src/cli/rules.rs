//! `k136-lint rules`.

use comfy_table::ColumnConstraint::ContentWidth;
use serde_json::json;

use super::{Error, Exit, output};
use crate::report;
use crate::report::terminal::{Colour, Terminal};
use crate::rules::RULES;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum Format {
    #[default]
    Table,
    Json,
}

pub(super) fn run(format: Format) -> Result<Exit, Error> {
    output::to_stdout(|out| match format {
        Format::Table => {
            let mut table = Terminal::stdout(Colour::Never).table(&["Rule", "At worst", "Finds"]);
            table.set_constraints([ContentWidth, ContentWidth]);
            table.add_rows(RULES.iter().map(|rule| [rule.id.0, rule.worst.name(), rule.title()]));
            writeln!(out, "{table}\n`k136-lint explain RULE` shows a rule's page.")
        }
        Format::Json => {
            let rules = RULES
                .iter()
                .map(|rule| json!({"id": rule.id, "severity": rule.worst, "title": rule.title(), "link": rule.link()}));
            report::write_json(&rules.collect::<Vec<_>>(), out)
        }
    })?;
    Ok(Exit::Clean)
}
