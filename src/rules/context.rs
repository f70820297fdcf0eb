//! What a rule may know and do.

use std::any::Any;

use globset::GlobSet;

use super::Rule;
use crate::document::Node;
use crate::finding::{Facts, Fault, Finding, Harvest, RuleId, Severity, Site};
use crate::kubernetes::{Version, Word, is_placeholder};
use crate::source::Entry;

#[derive(Clone)]
pub struct Settings {
    pub target: Version,
    /// The least severity that will be shown with an excerpt, if the report has excerpts.
    pub excerpts_from: Option<Severity>,
    /// Images of ingress-nginx that the user keeps patched.
    pub patched_images: GlobSet,
}

/// A rule's view while it checks one object.
pub struct Check<'c> {
    pub target: Version,
    pub settings: &'c Settings,
    rule: &'static Rule,
    entry: &'c Entry<'c>,
    harvest: &'c mut Harvest,
}

impl<'c> Check<'c> {
    pub fn new(rule: &'static Rule, settings: &'c Settings, entry: &'c Entry<'c>, harvest: &'c mut Harvest) -> Self {
        Self { target: settings.target, settings, rule, entry, harvest }
    }

    pub fn report<'a>(&mut self, at: impl Into<Word<'a>>, fault: Fault) {
        let site = self.entry.site(at.into(), self.shows(fault.severity));
        self.harvest.findings.push(Finding::new(self.rule.id, site, fault));
    }

    /// A place to report at later, when the object is gone.
    pub fn site<'a>(&self, at: impl Into<Word<'a>>) -> Site {
        self.entry.site(at.into(), self.shows(self.rule.worst))
    }

    /// The path of the object's input within its repository.
    pub fn path(&self) -> String {
        self.entry.subject().source.repository_path.clone()
    }

    pub fn remember(&mut self, fact: impl Any + Send + Sync) {
        self.harvest.facts.add(fact);
    }

    /// Whether a value that the rule needs is known. A placeholder is counted as unresolved.
    pub fn is_resolved(&mut self, value: &str) -> bool {
        let is_unresolved = is_placeholder(value);
        self.harvest.coverage.unresolved += usize::from(is_unresolved);
        !is_unresolved
    }

    /// A boolean that the rule needs. A placeholder is neither true nor false.
    pub fn boolean(&mut self, node: Option<Node<'_>>) -> Option<bool> {
        let node = node?;
        node.as_bool().or_else(|| self.is_resolved(node.text()).then_some(None)?)
    }

    fn shows(&self, severity: Severity) -> bool {
        self.settings.excerpts_from.is_some_and(|least| severity >= least)
    }
}

/// A rule's view once every object of one cluster, or of all the files, has gone by.
pub struct Conclusion<'c> {
    pub target: Version,
    pub facts: &'c Facts,
    rule: RuleId,
    findings: &'c mut Vec<Finding>,
}

impl<'c> Conclusion<'c> {
    pub fn new(rule: RuleId, settings: &'c Settings, facts: &'c Facts, findings: &'c mut Vec<Finding>) -> Self {
        Self { target: settings.target, facts, rule, findings }
    }

    pub fn report(&mut self, site: &Site, fault: Fault) {
        self.findings.push(Finding::new(self.rule, site.clone(), fault));
    }
}
