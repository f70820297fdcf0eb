//! The outcome of a run.

use std::ops::AddAssign;

use serde::Serialize;

use super::{Coverage, Finding, RuleId, Severity};
use crate::kubernetes::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Ready,
    Incomplete,
    Blocked,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub errors: usize,
    pub warnings: usize,
    pub infos: usize,
}

impl Counts {
    pub fn at_least(self, severity: Severity) -> usize {
        match severity {
            Severity::Error => self.errors,
            Severity::Warning => self.errors + self.warnings,
            Severity::Info => self.errors + self.warnings + self.infos,
        }
    }
}

impl AddAssign<Severity> for Counts {
    fn add_assign(&mut self, severity: Severity) {
        match severity {
            Severity::Error => self.errors += 1,
            Severity::Warning => self.warnings += 1,
            Severity::Info => self.infos += 1,
        }
    }
}

/// A rule that ran, with what a report says about it.
#[derive(Clone, Debug)]
pub struct RuleSummary {
    pub id: RuleId,
    pub title: &'static str,
    pub link: &'static str,
    pub counts: Counts,
}

/// The workloads that have not opted in to user namespaces.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Readiness {
    pub ready: usize,
    pub review: usize,
    pub blocked: usize,
    pub nodes: usize,
    pub capable_nodes: usize,
}

pub struct Report {
    pub target: Version,
    /// The findings to list, in order. The counts include the hidden ones too.
    pub findings: Vec<Finding>,
    pub counts: Counts,
    pub rules: Vec<RuleSummary>,
    pub readiness: Readiness,
    pub coverage: Coverage,
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        if self.counts.errors > 0 {
            Verdict::Blocked
        } else if !self.coverage.gaps.is_empty() || self.coverage.objects == 0 {
            Verdict::Incomplete
        } else {
            Verdict::Ready
        }
    }

    pub fn hidden(&self) -> usize {
        self.counts.at_least(Severity::Info) - self.findings.len()
    }

    pub fn rule(&self, id: RuleId) -> Option<&RuleSummary> {
        self.rules.iter().find(|rule| rule.id == id)
    }
}
