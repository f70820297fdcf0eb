//! Names a finding in a way that survives moved lines and reworded messages.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use crate::finding::Finding;
use crate::kubernetes::lifecycle;

/// Findings must be in order, since those that are otherwise alike are numbered.
pub(super) fn assign(findings: &mut [Finding]) {
    let mut occurrences: HashMap<u64, u64> = HashMap::new();
    for finding in findings {
        let (subject, object) = (&finding.site.subject, &finding.site.subject.object);
        let text = |part: &Option<String>| part.clone().unwrap_or_default();
        let group = lifecycle::group_of(object.api_version.as_deref().unwrap_or_default());
        let (kind, namespace, name) = (text(&object.kind), text(&object.namespace), text(&object.name));
        let place = subject.source.context.as_ref().unwrap_or(&subject.source.repository_path);
        let identity = hash(&[finding.rule.0, place, group, &kind, &namespace, &name, &finding.site.field]);
        let occurrence = occurrences.entry(identity).or_default();
        finding.fingerprint =
            if *occurrence == 0 { identity } else { hash(&[&identity.to_string(), &occurrence.to_string()]) };
        *occurrence += 1;
    }
}

pub fn hash(parts: &[&str]) -> u64 {
    let digest =
        parts.iter().fold(Sha256::new(), |hasher, part| hasher.chain_update(part).chain_update([0])).finalize();
    digest.iter().take(8).fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}
