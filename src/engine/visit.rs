//! Runs the rules on one object, and on the objects embedded in it.

use std::panic::{self, AssertUnwindSafe};

use super::Engine;
use super::owners::Workload;
use crate::finding::{Harvest, RuleId};
use crate::kubernetes::{Object, embedded};
use crate::rules::{self, Check};
use crate::source::Entry;

impl Engine {
    pub fn visit(&self, entry: &Entry<'_>, harvest: &mut Harvest) {
        if entry.object.is_stored() && !entry.object.pod_specs.is_empty() && entry.object.kind != "Pod" {
            harvest.facts.add(Workload(entry.subject()));
        }
        harvest.coverage.unrendered += usize::from(entry.object.installs_remote_chart());
        self.check(&entry.object, entry, harvest);
        for host in embedded::hosts(&entry.object) {
            for document in host.documents() {
                match document {
                    Ok(tree) => host
                        .object(tree.root(), &entry.object)
                        .iter()
                        .for_each(|object| self.check(object, entry, harvest)),
                    Err(error) => {
                        let reason = format!(
                            "the document in {} does not parse: {error}",
                            host.node.path_from(entry.object.root)
                        );
                        harvest.coverage.gaps.push(entry.gap(host.node.span_of(error.offset..error.offset), reason));
                    }
                }
            }
        }
    }

    fn check(&self, object: &Object<'_>, entry: &Entry<'_>, harvest: &mut Harvest) {
        for rule in std::iter::once(&rules::INVENTORY).chain(self.rules.iter().copied()) {
            if let Err(reason) =
                guarded(rule.id, || (rule.check)(object, &mut Check::new(rule, &self.settings, entry, harvest)))
            {
                harvest.coverage.gaps.push(entry.gap(entry.object.root.span(), reason));
            }
        }
    }
}

/// Turns a panic into the reason for a gap. Its message is left out, since it may quote the input.
pub(super) fn guarded(rule: RuleId, run: impl FnOnce()) -> Result<(), String> {
    panic::catch_unwind(AssertUnwindSafe(run)).map_err(|_| format!("rule {rule} failed; this is a bug in k136-lint"))
}
