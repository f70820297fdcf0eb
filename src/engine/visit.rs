//! Shows one object, and the objects embedded in it, to the inventory and the rules that read it.

use std::panic::{self, AssertUnwindSafe};

use super::dispatch::Dispatch;
use super::inside;
use super::kept::Output;
use super::recorder::ObjectRecorder;
use super::revisit::{self, UsedKinds};
use super::settings::Settings;
use crate::finding::Severity;
use crate::inventory::definitions::{Definition, Definitions};
use crate::inventory::{Gather, Section, Sections, releases};
use crate::kubernetes::{Object, kinds};
use crate::rules::RegisteredRule;
use crate::source::{SourcedObject, Tag};

pub(super) struct Visit<'v> {
    rules: &'v [RegisteredRule],
    rule_dispatch: Dispatch,
    sections: Vec<Section>,
    section_dispatch: Dispatch,
    settings: &'v Settings,
    stage: Stage<'v>,
}

/// What is done with each object.
#[derive(Clone, Copy)]
pub(super) enum Stage<'v> {
    /// The inventory and the rules see a file's objects for the first time.
    Read,
    /// The same for a cluster, which cannot be read again, so the CRDs of these kinds are kept.
    ReadCluster(&'v UsedKinds),
    /// The CRDs of these kinds are kept.
    Define(&'v UsedKinds),
    /// The rules that asked see custom resources again.
    Revisit(&'v Definitions),
}

impl<'v> Visit<'v> {
    pub fn new(rules: &'v [RegisteredRule], sections: Sections, settings: &'v Settings) -> Self {
        let (sections, section_reads) = sections.into_lists();
        Self {
            rules,
            rule_dispatch: Dispatch::new(rules.iter().map(|rule| rule.reads.clone()).collect()),
            sections,
            section_dispatch: Dispatch::new(section_reads),
            settings,
            stage: Stage::Read,
        }
    }

    /// This visit, for a cluster.
    pub fn for_cluster(self, used: &'v UsedKinds) -> Self {
        Self { stage: Stage::ReadCluster(used), ..self }
    }

    /// A visit with the same rules for a later reading, which gathers no section again.
    pub fn at(&self, stage: Stage<'v>) -> Self {
        Self { stage, ..Self::new(self.rules, Sections::default(), self.settings) }
    }

    pub fn object(&self, sourced: &SourcedObject<'_>, output: &mut Output) {
        if sourced.object.is_a(kinds::POD) {
            let sections = self.sections_reading(&sourced.object);
            let unfolded = sections.filter(|section| section.sees_every_pod());
            self.gather(unfolded, &sourced.object, sourced, output);
        }
        let Some(owner_uid) = owner_of_foldable_pod(sourced) else {
            self.object_and_embedded(sourced, output);
            return;
        };
        let mut own = Output::default();
        self.object_and_embedded(sourced, &mut own);
        if output.kept.replicas.count(&sourced.object, owner_uid, &own.findings) == 1 {
            output.absorb(own);
        } else {
            output.coverage.absorb(own.coverage);
        }
    }

    fn object_and_embedded(&self, sourced: &SourcedObject<'_>, output: &mut Output) {
        let object = &sourced.object;
        if object.is_stored() && !object.pod_specs.is_empty() && object.kind != "Pod" {
            output.kept.workloads.push(sourced.subject());
        }
        for (span, reason) in releases::values_faults(object) {
            output.coverage.gaps.push(sourced.gap(span, reason));
        }
        self.show(object, sourced, output);
        inside::show(self, sourced, output);
    }

    pub fn show(&self, object: &Object<'_>, sourced: &SourcedObject<'_>, output: &mut Output) {
        match self.stage {
            Stage::Read => {
                self.read(object, sourced, output);
                if let Some(tag) = revisit::tag(object, sourced.source())
                    && self.rules.iter().any(|rule| rule.reads.revisits())
                {
                    output.tags.push(tag);
                }
            }
            Stage::ReadCluster(used) => {
                self.read(object, sourced, output);
                self.define(used, object, sourced, output);
            }
            Stage::Define(used) => self.define(used, object, sourced, output),
            Stage::Revisit(definitions) => self.revisit(definitions, object, sourced, output),
        }
    }

    fn define(
        &self,
        used: &UsedKinds,
        object: &Object<'_>,
        sourced: &SourcedObject<'_>,
        output: &mut Output,
    ) {
        if let Some(Tag::Defines(kind, _)) = revisit::tag(object, sourced.source())
            && used.contains(&kind)
        {
            let detail = self.settings.site_detail(Severity::Error);
            let gather = Gather { sourced, options: &self.settings.inventory, detail };
            output.kept.definitions.extend(Definition::of(object, &gather));
        }
    }

    fn revisit(
        &self,
        definitions: &Definitions,
        object: &Object<'_>,
        sourced: &SourcedObject<'_>,
        output: &mut Output,
    ) {
        let definitions = definitions.of(object);
        if definitions.is_empty() || !revisit::is_revisited(object) {
            return;
        }
        let asking =
            (0..self.rules.len()).filter(|&position| self.rules[position].reads.revisits());
        self.check(asking, object, Some(definitions), sourced, output);
    }

    fn read(&self, object: &Object<'_>, sourced: &SourcedObject<'_>, output: &mut Output) {
        let is_pod = object.is_a(kinds::POD);
        let sections = self.sections_reading(object);
        let remaining = sections.filter(|section| !(is_pod && section.sees_every_pod()));
        self.gather(remaining, object, sourced, output);
        self.check(self.rule_dispatch.readers_of(object), object, None, sourced, output);
    }

    fn sections_reading(&self, object: &Object<'_>) -> impl Iterator<Item = Section> {
        self.section_dispatch.readers_of(object).map(|position| self.sections[position])
    }

    fn gather(
        &self,
        sections: impl Iterator<Item = Section>,
        object: &Object<'_>,
        sourced: &SourcedObject<'_>,
        output: &mut Output,
    ) {
        if is_spare(sourced) {
            return;
        }
        let detail = self.settings.site_detail(Severity::Error);
        let gather = Gather { sourced, options: &self.settings.inventory, detail };
        for section in sections {
            let inventory = output.kept.inventory.get_or_insert_default();
            if without_panic(|| inventory.gather(section, object, &gather)).is_none() {
                output
                    .coverage
                    .gaps
                    .push(sourced.gap(sourced.object.root.span(), bug_in("the inventory")));
            }
        }
    }

    /// Shows an object to the rules at these positions.
    fn check(
        &self,
        positions: impl Iterator<Item = usize>,
        object: &Object<'_>,
        definitions: Option<&[Definition]>,
        sourced: &SourcedObject<'_>,
        output: &mut Output,
    ) {
        let is_spare = is_spare(sourced);
        let upgrade = self.settings.upgrade(sourced.source());
        let mut memos = Vec::new();
        for position in positions {
            let rule = &self.rules[position];
            if is_spare && rule.info.relates_objects {
                continue;
            }
            let first = output.findings.len();
            let mut recorder =
                ObjectRecorder { rule: &rule.info, settings: self.settings, sourced, output };
            let check = || rule.check(object, definitions, upgrade, &mut recorder, &mut memos);
            if without_panic(check).is_none() {
                let reason = bug_in(&format!("rule {}", rule.info.id));
                output.coverage.gaps.push(sourced.gap(sourced.object.root.span(), reason));
            }
            if !memos.is_empty() {
                output.kept.memos.extend(memos.drain(..).map(|memo| (position, memo)));
            }
            if output.findings.len() > first {
                sourced.join_live_fixes(&mut output.findings[first..]);
            }
        }
    }
}

/// Whether an object is one more rendering of a chart, which may not be deployed. It is judged on
/// its own, and no other object is judged by it.
fn is_spare(sourced: &SourcedObject<'_>) -> bool {
    sourced.source().doubt.is_some() && sourced.source().rendering.is_some()
}

/// The uid of the controller of a Pod in a live cluster or a large dump.
fn owner_of_foldable_pod<'a>(sourced: &SourcedObject<'a>) -> Option<&'a str> {
    if !sourced.object.is_a(kinds::POD) || !sourced.is_in_bulk() {
        return None;
    }
    sourced.object.controller()?.text_at("uid")
}

/// Runs code, and gives nothing if it panics. The panic's message is dropped, since it may quote
/// the input.
pub(super) fn without_panic<T>(run: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(run)).ok()
}

/// The reason for the gap that a panic leaves.
pub(super) fn bug_in(part: &str) -> String {
    format!("{part} failed; this is a bug in k136-lint")
}
