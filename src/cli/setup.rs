//! Joins the flags with the configuration file. Flags win.

use std::path::PathBuf;

use globset::GlobSet;

use super::arguments::{GateArguments, ScanArguments};
use super::{Error, Exit};
use crate::engine::Engine;
use crate::engine::config::{Config, FailOn, Pattern};
use crate::finding::{Report, Severity};
use crate::rules::{RULES, Rule, Settings};
use crate::source::{Excludes, FileInputs, PathGlobs, paths};

pub(super) struct Setup<'a> {
    pub arguments: &'a ScanArguments,
    pub config: Config,
    working: PathBuf,
}

impl<'a> Setup<'a> {
    pub fn new(arguments: &'a ScanArguments) -> Result<Self, Error> {
        let working =
            std::env::current_dir().map_err(|error| Error::Io("find the working folder".to_owned(), error))?;
        Ok(Self { arguments, config: Config::load(arguments.config.as_deref(), &working)?, working })
    }

    pub fn engine(&self, min_severity: Severity, with_excerpts: bool) -> Result<Engine, Error> {
        let settings = Settings {
            target: self.arguments.target.or(self.config.target).unwrap_or_default().version,
            excerpts_from: with_excerpts.then_some(min_severity),
            patched_images: GlobSet::new(self.config.patched_images.iter().map(|Pattern(glob)| glob))?,
        };
        Ok(Engine { rules: self.rules()?, settings, min_severity })
    }

    fn rules(&self) -> Result<Vec<&'static Rule>, Error> {
        let has = |list: &[&Rule], rule: &Rule| list.iter().any(|listed| listed.id == rule.id);
        let (flags, config) = (self.arguments, &self.config);
        let is_selected = |rule: &Rule| match flags.select[..] {
            [] => (config.select.is_empty() || has(&config.select, rule)) && !has(&config.ignore, rule),
            _ => has(&flags.select, rule),
        };
        let rules: Vec<_> =
            RULES.iter().copied().filter(|rule| is_selected(rule) && !has(&flags.ignore, rule)).collect();
        if rules.is_empty() {
            return Err(Error::Usage("every selected rule is also ignored, so nothing would be checked".to_owned()));
        }
        Ok(rules)
    }

    pub fn files(&self) -> Result<FileInputs, Error> {
        let configured: Vec<String> = self.config.exclude.iter().map(|Pattern(glob)| glob.glob().to_owned()).collect();
        let excludes = Excludes {
            configured: PathGlobs::new(&self.config.folder, &configured)?,
            flagged: PathGlobs::new(&self.working, &self.arguments.exclude)?,
        };
        let paths =
            if self.arguments.paths.is_empty() { vec![PathBuf::from(".")] } else { self.arguments.paths.clone() };
        Ok(FileInputs { paths, excludes, project: paths::resolve(&self.config.folder) })
    }

    pub fn exit(&self, gate: &GateArguments, report: &Report) -> Exit {
        let failing = match gate.fail_on.or(self.config.fail_on).unwrap_or_default() {
            FailOn::Error => report.counts.at_least(Severity::Error),
            FailOn::Warning => report.counts.at_least(Severity::Warning),
            FailOn::Never => 0,
        };
        let has_gaps = !(report.coverage.gaps.is_empty() || gate.allow_incomplete || self.config.allow_incomplete);
        let is_empty = report.coverage.objects == 0 && !(gate.allow_empty || self.config.allow_empty);
        match failing {
            0 if has_gaps || is_empty => Exit::Incomplete,
            0 => Exit::Clean,
            _ => Exit::Findings,
        }
    }
}
