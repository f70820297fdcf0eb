//! Applies the team's policy to each scope's findings, and puts what is left into one report.

use std::mem;

use super::policy::Policy;
use super::scope::Scope;
use super::settings::Settings;
use super::{fingerprint, parallel, unseen, unused_comments, variants};
use crate::finding::{
    Cluster, Counts, Finding, HiddenErrors, Readiness, Report, RuleSummary, Severity,
};
use crate::kubernetes::{TIMELINE, Version};
use crate::rules::{RegisteredRule, Registry};
use crate::source::ScanExtent;

pub(super) struct Builder<'b> {
    pub registry: &'b Registry,
    pub rules: &'b [RegisteredRule],
    pub settings: &'b Settings,
    pub policy: &'b Policy,
    pub extent: ScanExtent,
}

impl Builder<'_> {
    pub fn build(&self, scopes: &mut [Scope]) -> Report {
        let summaries = self.rules.iter().map(summary).collect();
        let mut report = Report::new(self.settings.target, self.settings.from, summaries);
        report.allows_gaps = self.policy.allows_gaps;
        for scope in scopes {
            unseen::add_references(scope, &self.extent);
            let hidden_errors = self.apply_policy(scope, &mut report);
            self.add(scope, hidden_errors, &mut report);
        }
        fingerprint::assign(&mut report.findings);
        report.coverage.notes.extend(target_note(self.settings.target));
        report.coverage.tidy();
        report
    }

    fn apply_policy(&self, scope: &mut Scope, report: &mut Report) -> HiddenErrors {
        let unused = unused_comments::find(scope, self.registry, self.rules, &self.extent);
        scope.findings.extend(unused);
        variants::merge(&mut scope.findings, scope.inventory.releases.all());
        tally_readiness(scope, &mut report.readiness);
        let mut hidden = HiddenErrors::default();
        for rule in self.rules {
            hidden.suppressed += self.policy.regrade(&rule.info, &mut scope.findings);
        }
        let before_suppressions = errors(&scope.findings);
        report.suppressed += self.policy.suppress(&mut scope.findings);
        let before_baseline = errors(&scope.findings);
        hidden.suppressed += before_suppressions - before_baseline;
        self.policy.accept_gaps(&mut scope.coverage);
        if let Some(baseline) = &self.policy.baseline {
            baseline.apply(
                scope,
                &self.extent,
                self.rules,
                report.baseline.get_or_insert_default(),
            );
            hidden.known = before_baseline - errors(&scope.findings);
        }
        hidden
    }

    /// Moves a scope's findings and coverage into the report. Findings below the least severity are
    /// only counted.
    fn add(&self, scope: &mut Scope, hidden_errors: HiddenErrors, report: &mut Report) {
        let mut findings = mem::take(&mut scope.findings);
        scope.coverage.tidy();
        let coverage = mem::take(&mut scope.coverage);
        let mut counts = Counts::default();
        for finding in &findings {
            counts += finding;
            report.count(finding);
        }
        for infos in &scope.unlisted.0 {
            counts.infos += infos.count;
            report.count_infos(infos.rule, infos.count);
        }
        if let Some(cluster) = scope.cluster.clone() {
            report.clusters.push(Cluster {
                counts,
                objects: coverage.objects,
                gaps: coverage.gaps.len(),
                unseen: coverage.unseen.len(),
                hidden_errors,
                ..cluster
            });
        }
        report.hidden_errors += hidden_errors;
        scope.addons.sort_by_cached_key(|entry| (entry.addon.id, entry.place()));
        report.addons.append(&mut scope.addons);

        findings.retain(|finding| finding.severity() >= self.settings.min_severity);
        parallel::sort(&mut findings, |one, other| order(one).cmp(&order(other)));
        if report.findings.is_empty() {
            report.findings = findings;
        } else {
            report.findings.append(&mut findings);
        }
        report.coverage.absorb(coverage);
    }
}

fn errors(findings: &[Finding]) -> usize {
    findings.iter().filter(|finding| finding.severity() == Severity::Error).count()
}

fn summary(rule: &RegisteredRule) -> RuleSummary {
    let info = &rule.info;
    RuleSummary {
        id: info.id,
        title: info.title(),
        link: info.link(),
        page: info.page,
        counts: Counts::default(),
    }
}

/// Adds a scope's workloads and Nodes to the totals for user namespaces.
fn tally_readiness(scope: &Scope, totals: &mut Readiness) {
    for finding in &scope.findings {
        totals.count(finding.diagnostic.topic, 1);
    }
    for infos in &scope.unlisted.0 {
        totals.count(infos.topic, infos.count);
    }
    for machine in &scope.inventory.nodes.machines {
        totals.nodes += 1;
        if machine.user_namespace_obstacle("").is_none() {
            totals.capable_nodes += 1;
        }
    }
}

/// The key that findings are listed by: their place, their object, and then what they say.
fn order(finding: &Finding) -> impl Ord + '_ {
    let site = &finding.site;
    let place = site.location.as_ref().map(|location| (&location.source.path, location.region));
    let object = &site.subject.object;
    let name = (&object.namespace, &object.kind, &object.name);
    (place, name, finding.rule, &site.field, &finding.diagnostic.message)
}

fn target_note(target: Version) -> Option<String> {
    let newest = TIMELINE.releases.newest_known;
    if target > newest {
        return Some(format!(
            "{target} is later than {newest}, the newest release known here. Results rest on announced plans, which \
             can change."
        ));
    }
    if !target.has_shipped() {
        return Some(format!(
            "Results for {target} are provisional: they rest on pre-release notes."
        ));
    }
    None
}
