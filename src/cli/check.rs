//! `k136-lint [check]`.

use super::arguments::CheckArguments;
use super::setup::Setup;
use super::{Error, Exit, output};
use crate::finding::Severity;
use crate::report::terminal::Terminal;
use crate::report::{self, View};

pub(super) fn run(arguments: &CheckArguments) -> Result<Exit, Error> {
    let setup = Setup::new(&arguments.scan)?;
    let min_severity = arguments.min_severity.or(setup.config.min_severity).unwrap_or(Severity::Warning);
    let report = setup.engine(min_severity, arguments.format.has_excerpts())?.run(&setup.inputs(&arguments.gate)?)?;
    let view =
        View { terminal: Terminal::stdout(arguments.color), verbose: arguments.verbose, show_all: arguments.show_all };
    output::to_stdout(|out| report::write(&report, arguments.format, view, out))?;
    Ok(setup.exit(&arguments.gate, &report))
}
