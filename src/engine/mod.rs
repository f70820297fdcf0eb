//! Runs the rules over every source, and turns what they found into a report.

pub mod config;
mod fingerprint;
mod owners;
mod visit;

use std::sync::Arc;

use crate::finding::{Cluster, Counts, Finding, Gap, Harvest, Readiness, Report, RuleSummary, Severity, Source};
use crate::kubernetes::{TIMELINE, Version};
use crate::rules::{self, Conclusion, Rule, Settings};
use crate::source::{ClusterInputs, FileInputs, InputError, Needs, Visitor};

pub struct Inputs {
    pub files: Option<FileInputs>,
    pub clusters: Option<ClusterInputs>,
}

pub struct Engine {
    pub rules: Vec<&'static Rule>,
    pub settings: Settings,
    /// The least severity that is listed.
    pub min_severity: Severity,
}

/// What came of one cluster, or of all the files. Rules relate objects only within one scope.
pub struct Scope {
    pub cluster: Option<Cluster>,
    pub harvest: Harvest,
}

impl Engine {
    pub fn run(&self, inputs: &Inputs) -> Result<Report, InputError> {
        Ok(self.report(self.scan(inputs, self.needs(), &|entry, harvest| self.visit(entry, harvest))?))
    }

    /// Reads every input with a visitor that may do more than [`Self::visit`], and lets the rules conclude.
    pub fn scan(&self, inputs: &Inputs, needs: Needs, visit: Visitor<'_>) -> Result<Vec<Scope>, InputError> {
        let mut scopes = Vec::new();
        if let Some(files) = &inputs.files {
            scopes.push(self.conclude(None, files.check(visit)?));
        }
        if let Some(clusters) = &inputs.clusters {
            scopes.extend(clusters.scan(&needs, visit, &|cluster, harvest| self.conclude(Some(cluster), harvest))?);
        }
        Ok(scopes)
    }

    pub fn needs(&self) -> Needs {
        let mut needs = Needs::new();
        for rule in &self.rules {
            for need in (rule.needs)(&self.settings) {
                *needs.entry(need).or_default() |= rule.worst > Severity::Info;
            }
        }
        needs
    }

    fn conclude(&self, cluster: Option<Cluster>, mut harvest: Harvest) -> Scope {
        let Harvest { findings, facts, coverage } = &mut harvest;
        let context = cluster.as_ref().map(|cluster| cluster.context.clone());
        let source = Arc::new(Source {
            context,
            server_version: cluster.as_ref().and_then(Cluster::minor),
            ..Source::default()
        });
        for rule in &self.rules {
            let outcome = visit::guarded(rule.id, || {
                (rule.conclude)(&mut Conclusion::new(rule.id, &self.settings, &source, facts, findings, coverage))
            });
            coverage.gaps.extend(outcome.err().map(|reason| Gap::new(rule.id.0, reason)));
        }
        owners::roll_up(findings, facts);
        let from = self.settings.current_version(&source).filter(|&from| from <= self.settings.target);
        for finding in findings.iter_mut() {
            finding.is_new = from.and_then(|from| finding.fault.is_new(from, self.settings.target));
        }
        Scope { cluster, harvest }
    }

    pub fn report(&self, scopes: Vec<Scope>) -> Report {
        let summary = |rule: &&Rule| RuleSummary {
            id: rule.id,
            title: rule.title(),
            link: rule.link(),
            page: rule.page,
            counts: Counts::default(),
        };
        let mut report = Report {
            target: self.settings.target,
            from: self.settings.from,
            findings: Vec::new(),
            counts: Counts::default(),
            rules: self.rules.iter().map(summary).collect(),
            clusters: Vec::new(),
            readiness: Readiness::default(),
            coverage: Default::default(),
        };
        for Scope { cluster, harvest: Harvest { mut findings, facts, coverage } } in scopes {
            rules::tally_readiness(&findings, &facts, &mut report.readiness);
            let mut counts = Counts::default();
            for finding in &findings {
                counts += finding.severity();
                report.counts += finding.severity();
                report
                    .rules
                    .iter_mut()
                    .filter(|rule| rule.id == finding.rule)
                    .for_each(|rule| rule.counts += finding.severity());
            }
            report.clusters.extend(cluster.map(|cluster| Cluster {
                counts,
                objects: coverage.objects,
                gaps: coverage.gaps.len(),
                ..cluster
            }));
            findings.retain(|finding| finding.severity() >= self.min_severity);
            findings.sort_by(|a, b| order(a).cmp(&order(b)));
            report.findings.extend(findings);
            report.coverage.absorb(coverage);
        }
        fingerprint::assign(&mut report.findings);
        report.coverage.notes.extend(target_note(self.settings.target));
        report.coverage.tidy();
        report
    }
}

fn order(finding: &Finding) -> impl Ord + '_ {
    let site = &finding.site;
    let location = site.location.as_ref().map(|location| (&location.source.path, location.region));
    let object = &site.subject.object;
    (location, (&object.namespace, &object.kind, &object.name), finding.rule, &site.field, &finding.fault.message)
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
