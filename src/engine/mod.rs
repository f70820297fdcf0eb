//! Runs the rules over every source, and turns what they found into a report.

pub mod baseline;
pub mod config;
mod dispatch;
mod expand;
mod fingerprint;
mod finish;
mod inputs;
mod inside;
mod kept;
mod owners;
mod parallel;
pub mod policy;
mod recorder;
mod replicas;
mod report;
mod revisit;
mod scope;
mod selectors;
mod settings;
#[cfg(test)]
mod tests;
mod unseen;
mod unused_comments;
mod variants;
mod visit;

use std::sync::{Mutex, PoisonError};

pub use self::fingerprint::hash;
pub use self::inputs::Inputs;
use self::kept::Output;
use self::policy::Policy;
pub use self::scope::Scope;
pub use self::settings::Settings;
use self::visit::Visit;
use crate::finding::{Report, Severity, Topic};
use crate::inventory::{self, Reads, Section, Sections};
use crate::rules::{RegisteredRule, Registry};
use crate::source::{ClusterInputs, ClusterReads, FileInputs, Importance, InputError, ScanExtent};

pub struct Engine {
    /// Every rule that an id can name.
    pub registry: Registry,
    /// The rules that run.
    pub rules: Vec<RegisteredRule>,
    pub settings: Settings,
    pub policy: Policy,
}

/// What a subcommand wants from the inventory, beyond what the rules read.
pub struct ExtraReads {
    pub reads: Reads,
    pub importance: Importance,
}

impl ExtraReads {
    pub fn none() -> Self {
        Self { reads: Reads::nothing(), importance: Importance::Advisory }
    }
}

impl Engine {
    pub fn run(&self, inputs: &Inputs) -> Result<Report, InputError> {
        let mut scopes = self.scan(inputs, &ExtraReads::none())?;
        Ok(self.report(inputs, &mut scopes))
    }

    /// Reads every input and lets the rules finish. Gives one scope for the files, and one for each
    /// cluster.
    pub fn scan(&self, inputs: &Inputs, extra: &ExtraReads) -> Result<Vec<Scope>, InputError> {
        let visit = self.visit(extra);
        let mut logs: Output = inputs.audit_logs.read()?;
        // A log tells of one cluster. Beside a fleet nothing says which, so it goes with the files.
        let is_one_cluster = inputs.clusters.as_ref().is_some_and(ClusterInputs::is_one);
        let logs_of_cluster = Mutex::new(is_one_cluster.then(|| std::mem::take(&mut logs)));
        let mut from_files = Output::default();
        if let Some(files) = &inputs.files {
            from_files = self.scan_files(files, &visit)?;
        }
        let mut scopes = Vec::new();
        let mut definitions = Vec::new();
        if let Some(clusters) = &inputs.clusters {
            let used = revisit::used_kinds(&from_files);
            let visit = self.visit(extra).for_cluster(&used);
            let scanned = clusters.scan(
                &self.cluster_reads(extra),
                &|sourced, output| visit.object(sourced, output),
                &|cluster, mut output| {
                    let logs =
                        logs_of_cluster.lock().unwrap_or_else(PoisonError::into_inner).take();
                    output.absorb(logs.unwrap_or_default());
                    let own = std::mem::take(&mut output.kept.definitions);
                    (finish::scope(&self.rules, &self.settings, Some(cluster), output), own)
                },
            )?;
            for (scope, own) in scanned {
                scopes.push(scope);
                definitions.extend(own);
            }
        }
        if let Some(files) = &inputs.files {
            revisit::run(&visit, &files.excludes, definitions, &mut from_files);
        }
        if inputs.files.is_some() || logs.audit_log.is_some() {
            let mut scope =
                finish::scope(&self.rules, &self.settings, None, from_files.merge(logs));
            if inputs.clusters.is_some() {
                // Each cluster lists its own hops.
                scope.findings.retain(|finding| finding.diagnostic.topic != Topic::Hops);
            }
            scopes.insert(0, scope);
        }
        Ok(scopes)
    }

    /// The stages `read` and `expand`.
    fn scan_files(&self, files: &FileInputs, visit: &Visit<'_>) -> Result<Output, InputError> {
        let mut sections = Sections::default();
        sections.add(Section::ChartReleases);
        let gather = Visit::new(&[], sections, &self.settings);
        let (output, pending) = files.check(&|sourced, output| visit.object(sourced, output))?;
        Ok(expand::run(
            files,
            output,
            pending,
            &|sourced, output| visit.object(sourced, output),
            &|sourced, output| gather.object(sourced, output),
        ))
    }

    /// Takes the findings and the coverage out of the scopes, and leaves their inventories.
    pub fn report(&self, inputs: &Inputs, scopes: &mut [Scope]) -> Report {
        let builder = report::Builder {
            registry: &self.registry,
            rules: &self.rules,
            settings: &self.settings,
            policy: &self.policy,
            extent: ScanExtent::of(inputs.files.as_ref(), inputs.clusters.as_ref()),
        };
        let mut report = builder.build(scopes);
        report.inputs = inputs.describe(&report.clusters);
        report
    }

    fn visit(&self, extra: &ExtraReads) -> Visit<'_> {
        let mut sections = Sections::default();
        // The report counts the Nodes that were read and lists what was not, whichever rules run.
        sections.add_all(&[Section::Nodes, Section::ChartReleases, Section::References]);
        sections.add_all(extra.reads.sections());
        for rule in &self.rules {
            sections.add_all(rule.reads.sections());
        }
        Visit::new(&self.rules, sections, &self.settings)
    }

    fn cluster_reads(&self, extra: &ExtraReads) -> ClusterReads {
        let mut reads = ClusterReads::default();
        for rule in &self.rules {
            let importance = match self.policy.severity(&rule.info, rule.info.worst) {
                Severity::Info => Importance::Advisory,
                Severity::Warning | Severity::Error => Importance::Essential,
            };
            for (read, importance) in inventory::cluster_reads(&rule.reads, importance) {
                reads.add(read, importance);
            }
        }
        for (read, importance) in inventory::cluster_reads(&extra.reads, extra.importance) {
            reads.add(read, importance);
        }
        reads
    }
}

/// What every rule finds in some text, at the default target.
#[cfg(any(test, fuzzing))]
pub fn check_text(text: &str) -> Vec<crate::finding::Finding> {
    scan_text(text, &ExtraReads::none()).findings
}

/// What the rules have the inventory gather from some text.
#[cfg(test)]
pub fn inventory_of_text(text: &str) -> inventory::Inventory {
    scan_text(text, &ExtraReads::none()).inventory
}

#[cfg(any(test, fuzzing))]
pub fn scan_text(text: &str, extra: &ExtraReads) -> Scope {
    scan_text_with(text, Registry::new(&crate::rules::RuleOptions::default()), extra)
}

#[cfg(any(test, fuzzing))]
fn scan_text_with(text: &str, registry: Registry, extra: &ExtraReads) -> Scope {
    use crate::finding::{Source, SourceKind};

    let rules = registry.rules().to_vec();
    let engine =
        Engine { registry, rules, settings: Settings::for_tests(), policy: Policy::default() };
    let visit = engine.visit(extra);
    let mut output = crate::source::check_text(
        Ok(text.to_owned()),
        Source::named(SourceKind::StandardInput, "text"),
        crate::kubernetes::Origin::Manifest,
        None,
        &|sourced, output| visit.object(sourced, output),
    );
    revisit::run(&visit, &crate::source::Excludes::default(), Vec::new(), &mut output);
    finish::scope(&engine.rules, &engine.settings, None, output)
}
