//! Joins the flags with the configuration file. Flags win.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::CommandFactory;
use globset::GlobSet;

use super::arguments::{Cli, GateArguments, ScanArguments};
use super::{Error, Exit};
use crate::engine::baseline::Baseline;
use crate::engine::config::{Config, FailOn, Pattern};
use crate::engine::policy::Policy;
use crate::engine::{Engine, Inputs};
use crate::finding::{Report, Severity};
use crate::kubernetes::Target;
use crate::rules::{RULES, Rule, Settings};
use crate::source::{ClusterInputs, Excludes, FileInputs, InputError, PathGlobs, RenderOptions, ValueSet, paths};

pub(super) struct Setup<'a> {
    pub arguments: &'a ScanArguments,
    pub config: Config,
    pub baseline: Option<PathBuf>,
    gate: &'a GateArguments,
    working: PathBuf,
}

impl<'a> Setup<'a> {
    pub fn new(arguments: &'a ScanArguments, gate: &'a GateArguments) -> Result<Self, Error> {
        let working =
            std::env::current_dir().map_err(|error| Error::Io("find the working folder".to_owned(), error))?;
        let config = Config::load(arguments.config.as_deref(), &working)?;
        Ok(Self {
            arguments,
            baseline: config.baseline.as_ref().map(|file| config.folder.join(file)),
            config,
            gate,
            working,
        })
    }

    fn target(&self) -> Target {
        self.arguments.target.or(self.config.target).unwrap_or_default()
    }

    pub fn engine(&self, min_severity: Severity, with_excerpts: bool) -> Result<Engine, Error> {
        let baseline = self.baseline.as_deref().map(Baseline::read).transpose()?;
        let policy = Policy { baseline, accepts_render_gaps: self.gate.hook, ..self.config.policy()? };
        // A rule's infos may be listed under a higher severity.
        let is_raised = self.config.severity.keys().any(|rule| rule.worst == Severity::Info);
        // A finding in a base is told from its copies in the overlays by its line.
        let builds_overlays = self.arguments.render.kustomize || self.config.kustomize;
        let settings = Settings {
            only_counts_infos: min_severity > Severity::Info
                && policy.severities.is_empty()
                && policy.suppressions.is_empty()
                && !builds_overlays,
            target_patch: self.target().patch,
            target: self.target().version,
            custom_apis: self.config.custom_apis(),
            // A server knows its version better than a file that was written some time ago.
            from: self.arguments.from.or(self.config.from.filter(|_| !self.is_live())),
            selected: self.arguments.select.iter().map(|rule| rule.id).collect(),
            excerpts_from: with_excerpts.then_some(if is_raised { Severity::Info } else { min_severity }),
            patched_images: GlobSet::new(self.config.patched_images.iter().map(|Pattern(glob)| glob))?,
        };
        Ok(Engine { rules: self.rules()?, settings, policy, min_severity })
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

    fn is_live(&self) -> bool {
        let flags = &self.arguments.cluster;
        flags.cluster
            || flags.all_contexts
            || flags.all_namespaces
            || flags.kubeconfig.is_some()
            || !flags.context.is_empty()
    }

    pub fn inputs(&self) -> Result<Inputs, Error> {
        let (flags, is_live) = (&self.arguments.cluster, self.is_live());
        if !is_live && !flags.namespace.is_empty() {
            return Err(Error::Usage("--namespace limits a live scan, so it needs --cluster".to_owned()));
        }
        let is_stdin_required = (is_live || self.arguments.paths.len() > 1) && !self.allows_empty();
        let clusters = is_live.then(|| ClusterInputs {
            kubeconfig: flags.kubeconfig.clone(),
            contexts: flags.context.clone(),
            all_contexts: flags.all_contexts,
            namespaces: BTreeSet::from_iter(flags.namespace.clone()).into_iter().collect(),
            timeout: flags.timeout,
            helm_releases: !flags.no_helm_releases,
            target: self.target().version,
            custom_apis: self.config.custom_apis(),
            log: super::log,
        });
        Ok(Inputs {
            files: (!is_live || !self.arguments.paths.is_empty()).then(|| self.files(is_stdin_required)).transpose()?,
            clusters,
        })
    }

    fn files(&self, is_stdin_required: bool) -> Result<FileInputs, Error> {
        let misplaced =
            self.arguments.paths.iter().find(|path| !path.exists() && Cli::command().find_subcommand(path).is_some());
        if let Some(name) = misplaced {
            return Err(Error::Usage(format!("the subcommand `{}` must come before the options", name.display())));
        }
        let excludes = Excludes {
            configured: self.config.globs(&self.config.exclude)?,
            flagged: PathGlobs::new(&self.working, &self.arguments.exclude)?,
        };
        let paths =
            if self.arguments.paths.is_empty() { vec![PathBuf::from(".")] } else { self.arguments.paths.clone() };
        Ok(FileInputs {
            paths,
            excludes,
            project: paths::resolve(&self.config.folder),
            is_stdin_required,
            render: self.render()?,
        })
    }

    fn render(&self) -> Result<RenderOptions, Error> {
        let flags = &self.arguments.render;
        let common = ValueSet { files: flags.values.clone(), assignments: flags.set.clone(), ..ValueSet::default() };
        let sets = self.config.value_sets(&self.working);
        // Helm would download a values file that is a URL.
        let named = || sets.iter().flat_map(|(chart, set)| set.files.iter().chain([chart])).chain(&common.files);
        if let Some(missing) = named().find(|path| !path.exists()) {
            return Err(InputError::Missing(missing.display().to_string()).into());
        }
        let (skips_charts, builds_overlays) =
            (flags.no_render || self.config.no_render, flags.kustomize || self.config.kustomize);
        Ok(RenderOptions {
            target: self.target(),
            skips_charts,
            builds_overlays,
            timeout: flags.render_timeout,
            common,
            sets,
        })
    }

    fn allows_empty(&self) -> bool {
        self.gate.allow_empty || self.gate.hook || self.config.allow_empty
    }

    pub fn exit(&self, report: &Report) -> Exit {
        let gate = self.gate;
        let failing = match gate.fail_on.or(self.config.fail_on).unwrap_or_default() {
            FailOn::Error => report.counts.at_least(Severity::Error),
            FailOn::Warning => report.counts.at_least(Severity::Warning),
            FailOn::Never => 0,
        };
        let has_gaps = !(report.coverage.open_gaps() == 0 || gate.allow_incomplete || self.config.allow_incomplete);
        let is_empty = report.coverage.objects == 0 && !self.allows_empty();
        match failing {
            0 if has_gaps || is_empty => Exit::Incomplete,
            0 => Exit::Clean,
            _ => Exit::Findings,
        }
    }
}
