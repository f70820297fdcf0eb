//! Names a finding in a way that survives moved lines and reworded messages.

use foldhash::HashMap;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::MANY;
use crate::finding::Finding;
use crate::kubernetes::lifecycle;

/// Findings must be in order, since those that are otherwise alike are numbered.
pub(super) fn assign(findings: &mut [Finding]) {
    let identities: Vec<u64> = if findings.len() < MANY {
        findings.iter().map(identity).collect()
    } else {
        findings.par_iter().map(identity).collect()
    };
    let mut occurrences: HashMap<u64, u64> = HashMap::default();
    for (finding, identity) in findings.iter_mut().zip(identities) {
        let occurrence = occurrences.entry(identity).or_default();
        finding.fingerprint =
            if *occurrence == 0 { identity } else { hash(&[&identity.to_string(), &occurrence.to_string()]) };
        *occurrence += 1;
    }
}

fn identity(finding: &Finding) -> u64 {
    let (subject, object) = (&finding.site.subject, &finding.site.subject.object);
    let [api_version, kind, namespace, name] = [&object.api_version, &object.kind, &object.namespace, &object.name]
        .map(|part| part.as_deref().unwrap_or_default());
    let place = subject.source.context.as_ref().unwrap_or(&subject.source.repository_path);
    hash(&[finding.rule.0, place, lifecycle::group_of(api_version), kind, namespace, name, &finding.site.field])
}

pub fn hash(parts: &[&str]) -> u64 {
    let digest =
        parts.iter().fold(Sha256::new(), |hasher, part| hasher.chain_update(part).chain_update([0])).finalize();
    digest.iter().take(8).fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}
