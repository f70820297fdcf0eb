//! Runs the rules over every source, and turns what they found into a report.

pub mod config;
mod fingerprint;
mod visit;

use crate::finding::{Counts, Finding, Harvest, Readiness, Report, RuleSummary, Severity};
use crate::kubernetes::{TIMELINE, Version};
use crate::rules::{self, Conclusion, Rule, Settings};
use crate::source::{FileInputs, InputError};

pub struct Engine {
    pub rules: Vec<&'static Rule>,
    pub settings: Settings,
    /// The least severity that is listed.
    pub min_severity: Severity,
}

impl Engine {
    pub fn run(&self, files: &FileInputs) -> Result<Report, InputError> {
        let mut readiness = Readiness::default();
        let mut harvest = files.check(&|entry, harvest| self.visit(entry, harvest))?;
        self.conclude(&mut harvest, &mut readiness);
        Ok(self.report(harvest, readiness))
    }

    fn conclude(&self, harvest: &mut Harvest, readiness: &mut Readiness) {
        for rule in &self.rules {
            let Harvest { findings, facts, coverage } = harvest;
            let outcome = visit::guarded(rule.id, || {
                (rule.conclude)(&mut Conclusion::new(rule.id, &self.settings, facts, findings))
            });
            coverage.gaps.extend(outcome.err().map(|reason| crate::finding::Gap::new(rule.id.0, reason)));
        }
        rules::tally_readiness(&harvest.findings, &harvest.facts, readiness);
    }

    fn report(&self, harvest: Harvest, readiness: Readiness) -> Report {
        let Harvest { mut findings, mut coverage, .. } = harvest;
        let summary = |rule: &&Rule| RuleSummary {
            id: rule.id,
            title: rule.title(),
            link: rule.link(),
            counts: Counts::default(),
        };
        let mut rules: Vec<RuleSummary> = self.rules.iter().map(summary).collect();
        let mut counts = Counts::default();
        for finding in &findings {
            counts += finding.severity();
            rules.iter_mut().filter(|rule| rule.id == finding.rule).for_each(|rule| rule.counts += finding.severity());
        }
        findings.retain(|finding| finding.severity() >= self.min_severity);
        findings.sort_by(|a, b| order(a).cmp(&order(b)));
        fingerprint::assign(&mut findings);
        coverage.gaps.sort();
        coverage.gaps.dedup();
        coverage.skips.sort();
        coverage.notes.extend(target_note(self.settings.target));
        Report { target: self.settings.target, findings, counts, rules, readiness, coverage }
    }
}

fn order(finding: &Finding) -> impl Ord + '_ {
    let site = &finding.site;
    let location = site.location.as_ref().map(|location| (&location.source.path, location.region));
    (location, &site.subject.object, finding.rule, &site.field, &finding.fault.message)
}

fn target_note(target: Version) -> Option<String> {
    let newest = TIMELINE.releases.newest_known;
    if target > newest {
        Some(format!(
            "{target} is later than {newest}, the newest release known here. Results rest on announced plans, which can change."
        ))
    } else {
        (!target.has_shipped())
            .then(|| format!("Results for {target} are provisional: they rest on pre-release notes."))
    }
}
