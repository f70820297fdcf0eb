//! `k136-lint [check]`.

use std::io::Write;
use std::path::Path;

use super::arguments::CheckArguments;
use super::exit::{Error, Exit};
use super::output::log;
use super::setup::Setup;
use super::{fixing, output};
use crate::engine::baseline::Baseline;
use crate::engine::{ExtraReads, Inputs};
use crate::finding::words::count;
use crate::finding::{Counts, Report, Safety, Severity};
use crate::fix;
use crate::report::terminal::Terminal;
use crate::report::{self, Format, View, markdown};

/// GitHub refuses a larger job summary.
const STEP_SUMMARY_BYTES: usize = 1_000_000;

pub(super) fn run(arguments: &CheckArguments) -> Result<Exit, Error> {
    let mut setup = Setup::new(&arguments.scan, &arguments.gate)?;
    setup.baseline = arguments
        .baseline
        .clone()
        .or(setup.baseline)
        .filter(|_| arguments.write_baseline.is_none());
    let allowed = if arguments.fixes.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    let mut inputs = setup.inputs()?;
    if (arguments.fixes.fix || arguments.fixes.diff)
        && arguments.scan.paths.iter().any(|path| path.as_os_str() == "-")
    {
        return Err(Error::Usage("standard input cannot be fixed; name the files".to_owned()));
    }
    setup.find_version_for_files(&inputs)?;
    if let Some(file) = &arguments.write_baseline {
        return write_baseline(&setup, &inputs, file);
    }
    let mut notes = Vec::new();
    if arguments.fixes.diff {
        let report = setup.engine(Severity::Info, false)?.run(&inputs)?;
        fixing::diff(&report, allowed)?;
        return Ok(setup.exit(&report));
    }
    if arguments.fixes.fix {
        let files =
            Inputs { files: inputs.files.take(), clusters: None, audit_logs: Default::default() };
        notes = fixing::apply(&setup.engine(Severity::Info, false)?, &files, allowed)?;
        inputs.files = files.files;
    }

    let formats: Vec<Format> =
        arguments.report.iter().map(|(format, _)| *format).chain([arguments.format]).collect();
    let has_excerpts = formats.iter().any(|format| format.has_excerpts());
    let min_severity =
        arguments.min_severity.or(setup.config.min_severity).unwrap_or(Severity::Warning);
    let engine = setup.engine(min_severity, has_excerpts)?;
    let mut scopes = engine.scan(&inputs, &ExtraReads::none())?;
    let mut report = engine.report(&inputs, &mut scopes);
    report.coverage.notes.extend(notes);
    if has_excerpts {
        let shows_all = arguments.show_all || formats.contains(&Format::Html);
        fix::preview(report::drawn_findings(&mut report, shows_all));
    }
    publish(&report, arguments)?;
    let exit = setup.exit(&report);
    // The process ends here, which frees them sooner.
    std::mem::forget((report, scopes, engine));
    Ok(exit)
}

/// What is recorded no longer fails a run, so this one passes too, unless it found nothing to check
/// or a cluster failed.
fn write_baseline(setup: &Setup<'_>, inputs: &Inputs, file: &Path) -> Result<Exit, Error> {
    let mut engine = setup.engine(Severity::Warning, false)?;
    engine.settings.digests_values = true;
    let mut report = engine.run(inputs)?;
    if let Some(outage) =
        report.coverage.gaps.iter().find(|gap| gap.is_outage && gap.accepted.is_none())
    {
        log(&format!("not checked: {outage}"));
        log(
            "A cluster did not answer, so no baseline was written: it would accept that in every later run.",
        );
        return Ok(Exit::Incomplete);
    }
    let (findings, gaps) =
        (count(report.findings.len(), "finding"), count(report.coverage.open_gaps(), "gap"));
    let text = Baseline::text(&report, file);
    report.counts = Counts::default();
    report.coverage.gaps.clear();
    report.coverage.unseen.clear();
    if setup.exit(&report) == Exit::Incomplete {
        log("No Kubernetes object was found, so no baseline was written.");
        return Ok(Exit::Incomplete);
    }
    output::to_file(file, |out| out.write_all(text.as_bytes()))?;
    log(&format!("Recorded {findings} and {gaps} in {}.", file.display()));
    Ok(Exit::Clean)
}

fn publish(report: &Report, arguments: &CheckArguments) -> Result<(), Error> {
    let view = View {
        terminal: Terminal::stdout(arguments.color),
        verbose: arguments.verbose,
        show_all: arguments.show_all,
    };
    output::to_stdout(|out| report::write(report, arguments.format, view, out))?;
    for (format, file) in &arguments.report {
        output::to_file(file, |out| {
            report::write(report, *format, View { terminal: Terminal::PLAIN, ..view }, out)
        })?;
    }
    if let Some(file) = std::env::var_os("GITHUB_STEP_SUMMARY")
        .filter(|file| arguments.format == Format::Github && !file.is_empty())
    {
        let summary = std::fs::OpenOptions::new().create(true).append(true).open(file);
        let written = summary.and_then(|mut summary| {
            summary.write_all(markdown::render(report, STEP_SUMMARY_BYTES).as_bytes())
        });
        written.map_err(|error| Error::Io("write the job summary".to_owned(), error))?;
    }
    Ok(())
}
