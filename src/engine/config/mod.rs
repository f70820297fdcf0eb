//! `k136-lint.toml`.

mod entries;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer};

pub use self::entries::Pattern;
use self::entries::{AcceptGap, Chart, CustomApi, Suppress};
use crate::document::{self, Lines};
use crate::finding::{Severity, words};
use crate::kubernetes::{Target, Version};
use crate::rules::{self, Rule};

const FILE_NAME: &str = "k136-lint.toml";

/// The least severity that fails a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    #[default]
    Error,
    Warning,
    Never,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub target: Option<Target>,
    pub from: Option<Version>,
    pub exclude: Vec<Pattern>,
    pub select: Vec<&'static Rule>,
    pub ignore: Vec<&'static Rule>,
    pub min_severity: Option<Severity>,
    pub fail_on: Option<FailOn>,
    pub allow_incomplete: bool,
    pub allow_empty: bool,
    pub patched_images: Vec<Pattern>,
    pub no_render: bool,
    pub kustomize: bool,
    pub baseline: Option<PathBuf>,
    pub severity: HashMap<&'static Rule, Severity>,
    api: Vec<CustomApi>,
    chart: Vec<Chart>,
    suppress: Vec<Suppress>,
    accept_gap: Vec<AcceptGap>,
    /// The folder that the file's paths are relative to. Without a file, the working folder.
    #[serde(skip)]
    pub folder: PathBuf,
}

impl<'de> Deserialize<'de> for &'static Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Failing inside the visitor puts the error on the id's own line, not on its list's.
        struct Id;
        impl serde::de::Visitor<'_> for Id {
            type Value = &'static Rule;

            fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str("a rule id")
            }

            fn visit_str<E: serde::de::Error>(self, id: &str) -> Result<Self::Value, E> {
                rules::find(id).map_err(E::custom)
            }
        }
        deserializer.deserialize_str(Id)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot read {0}: {1}")]
    Unreadable(PathBuf, std::io::Error),
    #[error("{path}:{line}: {reason}")]
    Invalid { path: PathBuf, line: u32, reason: String },
}

impl Config {
    /// Reads the file that is named, or else the nearest one at or above `working`.
    pub fn load(named: Option<&Path>, working: &Path) -> Result<Self, ConfigError> {
        let nearest =
            || working.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.symlink_metadata().is_ok());
        let Some(path) = named.map(Path::to_owned).or_else(nearest) else {
            return Ok(Self { folder: working.to_owned(), ..Self::default() });
        };
        let (text, _) =
            document::decode(std::fs::read(&path).map_err(|error| ConfigError::Unreadable(path.clone(), error))?);
        let config: Self = toml::from_str(&text).map_err(|error| ConfigError::Invalid {
            path: path.strip_prefix(working).unwrap_or(&path).to_owned(),
            line: Lines::new(&text).position(error.span().map_or(0, |span| span.start)).line,
            reason: explain(error.message()),
        })?;
        Ok(Self { folder: working.join(&path).parent().unwrap_or(working).to_owned(), ..config })
    }
}

/// Adds a suggestion to serde's "unknown field `a`, expected one of `b`, `c`".
fn explain(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    match (message.strip_prefix("unknown "), names.next()) {
        (Some(what), Some(name)) => {
            let noun = if what.starts_with("field") { "key" } else { "value" };
            match words::did_you_mean(name, names.clone()) {
                none if none.is_empty() => {
                    format!("unknown {noun} `{name}`; the known ones are {}", words::list(names, usize::MAX))
                }
                suggestion => format!("unknown {noun} `{name}`{suggestion}"),
            }
        }
        _ if message.contains("floating point") => format!("{message}; put the version in quotes"),
        _ => message.to_owned(),
    }
}
