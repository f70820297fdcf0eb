//! The flags and subcommands.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueHint};

use crate::engine::config::FailOn;
use crate::finding::Severity;
use crate::kubernetes::{Target, Version};
use crate::report::Format;
use crate::report::terminal::Colour;
use crate::rules::{self, RULES, Rule};

const EXIT_CODES: &str = "\
Exit codes:
  0  Everything was read, and nothing reaches --fail-on
  1  Findings reach --fail-on
  2  Usage error
  3  No failing finding, but some input was not checked or no object was found";

/// Tells what breaks when you upgrade Kubernetes, where, and how to fix it
#[derive(Parser)]
#[command(name = "k136-lint", version, args_conflicts_with_subcommands = true, after_help = EXIT_CODES, max_term_width = 110)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub check: CheckArguments,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Check for upgrade hazards (the default)
    #[command(after_help = EXIT_CODES)]
    Check(Box<CheckArguments>),
    /// Write the upgrade's runbook: what to fix before each hop, who fixes it, and the steps
    Plan(Box<super::plan::Arguments>),
    /// Convert resources to their successors
    #[command(subcommand)]
    Migrate(super::migrate::Command),
    /// List the rules
    Rules {
        #[arg(short = 'o', long, value_enum, default_value_t)]
        format: super::rules::Format,
    },
    /// Show a rule's page: what it finds, why, and how to fix it
    Explain {
        #[arg(value_parser = RuleParser, hide_possible_values = true)]
        rule: &'static Rule,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    #[command(hide = true)]
    Man,
}

#[derive(Args)]
pub(super) struct CheckArguments {
    #[command(flatten)]
    pub scan: ScanArguments,

    /// The report's format
    #[arg(short = 'o', long, value_enum, default_value_t, help_heading = "Report")]
    pub format: Format,
    /// Also write the report to a file, as in sarif=report.sarif; repeatable
    #[arg(long, value_name = "FORMAT=FILE", value_parser = report_file, help_heading = "Report")]
    pub report: Vec<(Format, PathBuf)>,
    /// The least severity to list; the rest are still counted [default: warning]
    #[arg(long, value_enum, value_name = "SEVERITY", help_heading = "Report")]
    pub min_severity: Option<Severity>,
    /// Show every finding of a rule that has many
    #[arg(long, help_heading = "Report")]
    pub show_all: bool,
    /// List the input that was skipped
    #[arg(short, long, help_heading = "Report")]
    pub verbose: bool,
    /// When to use colour
    #[arg(long, value_enum, value_name = "WHEN", default_value_t, help_heading = "Report")]
    pub color: Colour,

    #[command(flatten)]
    pub gate: GateArguments,
    /// Fail only on what this baseline does not have
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Exit code")]
    pub baseline: Option<PathBuf>,
    /// Record today's findings and gaps, and pass
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "fixing", help_heading = "Exit code")]
    pub write_baseline: Option<PathBuf>,

    #[command(flatten)]
    pub fixes: FixArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Fixes", group = clap::ArgGroup::new("fixing").multiple(true))]
pub(super) struct FixArguments {
    /// Make the safe fixes, and report what remains
    #[arg(long, group = "fixing")]
    pub fix: bool,
    /// Print the fixes as a patch, and write nothing
    #[arg(long, group = "fixing")]
    pub diff: bool,
    /// With --fix or --diff, include the fixes that a person should review
    #[arg(long, requires = "fixing")]
    pub unsafe_fixes: bool,
}

fn report_file(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, file) = text
        .split_once('=')
        .filter(|(_, file)| !file.is_empty())
        .ok_or("write FORMAT=FILE, as in sarif=report.sarif")?;
    Ok((clap::ValueEnum::from_str(format, false)?, file.into()))
}

/// What to read, and what to check it for.
#[derive(Args)]
pub(super) struct ScanArguments {
    /// Files, folders, or - for standard input [default: .]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// The Kubernetes version to upgrade to [default: 1.36]
    #[arg(short, long, value_name = "VERSION")]
    pub target: Option<Target>,
    /// The current version, to tell new faults from old [default: each cluster's own]
    #[arg(long, value_name = "VERSION")]
    pub from: Option<Version>,
    /// Run only these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = RuleParser, hide_possible_values = true)]
    pub select: Vec<&'static Rule>,
    /// Do not run these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = RuleParser, hide_possible_values = true)]
    pub ignore: Vec<&'static Rule>,
    /// Leave out the paths that match a glob
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// The configuration file [default: the nearest k136-lint.toml]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub config: Option<PathBuf>,

    #[command(flatten)]
    pub render: RenderArguments,
    #[command(flatten)]
    pub cluster: ClusterArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Charts and overlays")]
pub(super) struct RenderArguments {
    /// A values file for every chart; repeatable
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub values: Vec<PathBuf>,
    /// A value for every chart, as Helm's --set takes it; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Do not render charts, and count them as skipped
    #[arg(long)]
    pub no_render: bool,
    /// Also build each top-level Kustomize overlay
    #[arg(long)]
    pub kustomize: bool,
    /// How long one chart or overlay may take
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = duration)]
    pub render_timeout: Duration,
}

#[derive(Args)]
#[command(next_help_heading = "Live clusters")]
pub(super) struct ClusterArguments {
    /// Scan the cluster of the current context, and files only if some are named
    #[arg(long)]
    pub cluster: bool,
    /// Use this kubeconfig alone; implies --cluster
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub kubeconfig: Option<PathBuf>,
    /// Scan this context; repeat it for a fleet; implies --cluster
    #[arg(long, value_name = "NAME")]
    pub context: Vec<String>,
    /// Scan every context; implies --cluster
    #[arg(long, conflicts_with = "context")]
    pub all_contexts: bool,
    /// Scan only this namespace, with no need for cluster-wide rights; repeatable
    #[arg(short, long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub namespace: Vec<String>,
    /// Scan every namespace, as is the default; implies --cluster
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    pub all_namespaces: bool,
    /// Do not read Helm's release records, which need access to Secrets
    #[arg(long)]
    pub no_helm_releases: bool,
    /// How long one request may take, such as 30, 500ms or 2m
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = duration)]
    pub timeout: Duration,
}

fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = seconds.or_else(|| text.parse::<jiff::SignedDuration>().ok()?.try_into().ok());
    duration
        .filter(|duration| (0.001..=86_400.0).contains(&duration.as_secs_f64()))
        .ok_or_else(|| "write a time such as 30s or 2m".to_owned())
}

/// What decides the exit code.
#[derive(Args)]
#[command(next_help_heading = "Exit code")]
pub(super) struct GateArguments {
    /// The least severity that fails the run [default: error]
    #[arg(long, value_enum, value_name = "SEVERITY")]
    pub fail_on: Option<FailOn>,
    /// Pass although some input could not be checked
    #[arg(long)]
    pub allow_incomplete: bool,
    /// Pass although no object was found
    #[arg(long)]
    pub allow_empty: bool,
    /// For a commit hook: pass although no object was found or a chart cannot be rendered
    #[arg(long)]
    pub hook: bool,
}

/// Parses a rule id, and offers the ids to shells.
#[derive(Clone)]
struct RuleParser;

impl TypedValueParser for RuleParser {
    type Value = &'static Rule;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<Self::Value, clap::Error> {
        (|id: &str| rules::find(id.trim())).parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(RULES.iter().map(|rule| PossibleValue::new(rule.id.0))))
    }
}
