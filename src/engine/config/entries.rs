//! The tables that `k136-lint.toml` can repeat.

use std::path::PathBuf;

use globset::Glob;
use jiff::civil::Date;
use serde::Deserialize;

use super::Config;
use crate::engine::policy::{AcceptedGap, Policy, Suppression, Waiver};
use crate::kubernetes::Version;
use crate::kubernetes::lifecycle::{Api, Class};
use crate::rules::Rule;
use crate::source::{PathGlobs, ValueSet, paths};

/// A glob that is known to compile.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(pub Glob);

impl TryFrom<String> for Pattern {
    type Error = globset::Error;

    fn try_from(text: String) -> Result<Self, globset::Error> {
        Glob::new(&text).map(Self)
    }
}

/// The lifecycle of one version of the user's own kind, in Kubernetes minors.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct CustomApi {
    api_version: String,
    kind: String,
    introduced: Option<Version>,
    deprecated: Option<Version>,
    removed: Option<Version>,
    replacement: Option<String>,
    #[serde(default)]
    note: String,
}

/// One way to render a chart.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Chart {
    path: PathBuf,
    name: Option<String>,
    #[serde(default)]
    values: Vec<PathBuf>,
    #[serde(default)]
    set: Vec<String>,
    #[serde(default)]
    api_versions: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Suppress {
    rule: &'static Rule,
    path: Option<Pattern>,
    kind: Option<Pattern>,
    namespace: Option<Pattern>,
    name: Option<Pattern>,
    context: Option<Pattern>,
    reason: String,
    expires: Option<Day>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AcceptGap {
    source: Pattern,
    reason: String,
    expires: Option<Day>,
}

/// A date, with or without quotes.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
struct Day(Date);

impl TryFrom<toml::Value> for Day {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let text = value.as_datetime().map(ToString::to_string).or(value.as_str().map(str::to_owned));
        text.and_then(|text| text.parse().ok()).map(Self).ok_or("write a date such as 2027-03-31")
    }
}

impl Config {
    pub fn custom_apis(&self) -> Vec<Api> {
        // The built-in rows are static, and these few are needed until the process ends.
        let keep = |text: &String| &*text.clone().leak();
        let api = |custom: &CustomApi| Api {
            api_version: keep(&custom.api_version),
            kind: keep(&custom.kind),
            class: Class::Api,
            resource: "",
            introduced: custom.introduced,
            deprecated: custom.deprecated,
            removed: custom.removed,
            replacement: custom.replacement.as_ref().map(|replacement| (keep(replacement), keep(&custom.kind))),
            is_default: true,
            is_planned: false,
            note: keep(&custom.note),
        };
        self.api.iter().map(api).collect()
    }

    /// Each set with its chart. Values files are given relative to the working folder, as reports show them.
    pub fn value_sets(&self, working: &std::path::Path) -> Vec<(PathBuf, ValueSet)> {
        let shown = |file: &PathBuf| {
            pathdiff::diff_paths(paths::normalise(&self.folder.join(file)), working)
                .unwrap_or_else(|| self.folder.join(file))
        };
        let set = |(number, chart): (usize, &Chart)| {
            let name = chart
                .name
                .clone()
                .or_else(|| chart.values.last().map(|file| paths::display(file)))
                .unwrap_or_else(|| format!("of entry {}", number + 1));
            let set = ValueSet {
                name: Some(name),
                files: chart.values.iter().map(shown).collect(),
                assignments: chart.set.clone(),
                api_versions: chart.api_versions.clone(),
            };
            (paths::resolve(&self.folder.join(&chart.path)), set)
        };
        self.chart.iter().enumerate().map(set).collect()
    }

    pub fn globs<'p>(&self, patterns: impl IntoIterator<Item = &'p Pattern>) -> Result<PathGlobs, globset::Error> {
        PathGlobs::new(
            &self.folder,
            &patterns.into_iter().map(|Pattern(glob)| glob.glob().to_owned()).collect::<Vec<_>>(),
        )
    }

    /// Dates are in UTC, so that a laptop and CI agree.
    pub fn policy(&self) -> Result<Policy, globset::Error> {
        let today = jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date();
        let waiver = |reason: &String, expires: Option<Day>| Waiver {
            reason: reason.clone(),
            expired: expires.map(|Day(last)| last).filter(|&last| last < today),
        };
        let suppression = |entry: &Suppress| {
            Ok(Suppression {
                rule: entry.rule.id,
                path: entry.path.as_ref().map(|path| self.globs([path])).transpose()?,
                object: [&entry.kind, &entry.namespace, &entry.name, &entry.context]
                    .map(|pattern| pattern.as_ref().map(|Pattern(glob)| glob.compile_matcher())),
                waiver: waiver(&entry.reason, entry.expires),
            })
        };
        let accepted = |entry: &AcceptGap| {
            Ok(AcceptedGap {
                path: self.globs([&entry.source])?,
                name: entry.source.0.compile_matcher(),
                waiver: waiver(&entry.reason, entry.expires),
            })
        };
        Ok(Policy {
            severities: self.severity.iter().map(|(rule, &severity)| (rule.id, severity)).collect(),
            suppressions: self.suppress.iter().map(suppression).collect::<Result<_, globset::Error>>()?,
            accepted_gaps: self.accept_gap.iter().map(accepted).collect::<Result<_, globset::Error>>()?,
            ..Policy::default()
        })
    }
}
