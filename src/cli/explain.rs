//! `k136-lint explain RULE`.

use super::{Error, Exit, output};
use crate::rules::Rule;

pub(super) fn run(rule: &Rule) -> Result<Exit, Error> {
    output::to_stdout(|out| out.write_all(rule.page.as_bytes()))?;
    Ok(Exit::Clean)
}
