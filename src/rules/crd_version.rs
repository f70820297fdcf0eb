//! Finds custom resources in a version that their CRD does not serve or has deprecated, and CRDs
//! whose objects may still be stored in an old version.

use std::collections::HashMap;

use super::contract::{Check, Finish, Reads, Rule, RuleInfo};
use crate::finding::{Diagnostic, RuleId, Severity, Site, words};
use crate::inventory::definitions::{self, DefinedVersion, Definition};
use crate::kubernetes::lifecycle::{self, Api};
use crate::kubernetes::{Object, Origin, is_placeholder, kinds};

const INFO: RuleInfo = RuleInfo {
    id: RuleId("crd-version"),
    page: include_str!("../../rules/crd-version.md"),
    worst: Severity::Error,
    relates_objects: true,
};

const SEVERAL: &str = "Several different CRDs define this kind. They agree on this, but the one \
    that will be installed may be yet another.";
const PATCH: &str =
    "A patch is not sent to the server, but has to name the version of the object that it patches.";
const CHART_ASKS: &str = "The chart reads .Capabilities.APIVersions, so it may choose another \
    version on a cluster. List the cluster's APIs under `api-versions` in its [[chart]] entry.";
const RECORDED: &str = "Helm cannot upgrade a release whose record has a version that is not \
    served. The plugin helm-mapkubeapis rewrites the record.";

pub struct CrdVersion {
    /// The lifecycles that the user gave for their own kinds, which `api-version` judges by.
    pub custom_apis: Vec<Api>,
}

/// A group and a kind.
type Kind = (String, String);

/// What relates a cluster's Helm records to its CRDs. Files are related by `revisit`.
pub enum Memo {
    Defined(Kind, Vec<DefinedVersion>),
    Recorded { kind: Kind, api_version: String, site: Site },
}

impl Rule for CrdVersion {
    type Memo = Memo;

    fn info(&self) -> &RuleInfo {
        &INFO
    }

    fn reads(&self) -> Reads {
        Reads::nothing().every_object().custom_resources()
    }

    fn check(&self, object: &Object<'_>, check: &mut Check<'_, Memo>) {
        if object.is_a(kinds::CUSTOM_RESOURCE_DEFINITION) {
            check_stored_versions(object, check);
            if check.is_live()
                && let Some((group, kind)) = definitions::kind_defined_by(object)
            {
                let entries = object.root.items_at("spec.versions");
                let versions = entries.map(DefinedVersion::without_schema).collect();
                check.keep(Memo::Defined((group.to_owned(), kind.to_owned()), versions));
            }
        } else if object.origin == Origin::Release
            && !object.is_built_in
            && self.judges(object)
            && let Some(at) = object.root.get("apiVersion")
        {
            let kind = (object.group.to_owned(), object.kind.to_owned());
            let api_version = object.api_version.to_owned();
            check.keep(Memo::Recorded { kind, api_version, site: check.site(at) });
        }
    }

    fn revisit(
        &self,
        object: &Object<'_>,
        definitions: &[Definition],
        check: &mut Check<'_, Memo>,
    ) {
        let [first, others @ ..] = definitions else { return };
        let Object { api_version, kind, .. } = *object;
        if !self.judges(object) {
            return;
        }
        let Some(mut diagnostic) = judge(api_version, kind, &first.versions) else { return };
        for other in others {
            let Some(verdict) = judge(api_version, kind, &other.versions) else { return };
            if verdict.severity < diagnostic.severity {
                diagnostic = verdict;
            }
        }
        let rendering = check.source().rendering.as_ref();
        let doubt = if !others.is_empty() {
            Some(SEVERAL)
        } else if object.origin == Origin::Patch {
            Some(PATCH)
        } else if rendering.is_some_and(|rendering| rendering.reads_apis) {
            Some(CHART_ASKS)
        } else {
            None
        };
        if doubt.is_some() {
            diagnostic.severity = Severity::Warning;
        }
        let at = object.root.get("apiVersion").unwrap_or_else(|| object.headline());
        check.report(at, diagnostic.note_if(doubt).related("defined by", first.site.clone()));
    }

    fn finish(&self, memos: Vec<Memo>, finish: &mut Finish<'_>) {
        let mut defined = HashMap::new();
        let mut recorded = Vec::new();
        for memo in memos {
            match memo {
                Memo::Defined(kind, versions) => {
                    defined.insert(kind, versions);
                }
                Memo::Recorded { kind, api_version, site } => {
                    recorded.push((kind, api_version, site));
                }
            }
        }
        for (kind, api_version, site) in recorded {
            let Some(versions) = defined.get(&kind) else { continue };
            let Some(mut diagnostic) = judge(&api_version, &kind.1, versions) else { continue };
            // The release is stuck already, and the cluster's upgrade does not wait for it.
            if diagnostic.severity == Severity::Error {
                diagnostic.severity = Severity::Warning;
                diagnostic = diagnostic.note(RECORDED);
            }
            finish.report(site, diagnostic);
        }
    }
}

impl CrdVersion {
    /// Whether an object's version is this rule's to judge.
    fn judges(&self, object: &Object<'_>) -> bool {
        !is_placeholder(object.api_version) && object.api(&self.custom_apis).is_none()
    }
}

/// What one CRD holds against a version of its kind.
fn judge(api_version: &str, kind: &str, versions: &[DefinedVersion]) -> Option<Diagnostic> {
    let name = lifecycle::version_of(api_version);
    let own = versions.iter().find(|version| version.name == name && version.is_served);
    if own.is_some_and(|own| !own.is_deprecated) {
        return None;
    }
    let what = format!("{} {}", words::brief(api_version), words::brief(kind));
    let diagnostic = match own {
        Some(own) => Diagnostic::warning(format!("{what} is deprecated by its CRD"))
            .label("deprecated")
            .note_if(own.warning.as_deref().map(|text| words::brief(text).into_owned())),
        None => Diagnostic::error(format!("{what} is not served by its CRD")).label("not served"),
    };
    let others = versions.iter().filter(|version| version.is_served && version.name != name);
    let best = others.max_by_key(|version| (!version.is_deprecated, version.is_storage));
    let Some(best) = best else {
        return Some(
            diagnostic.help("The CRD serves no other version. See what replaces the kind."),
        );
    };
    let replacement = format!("{}/{}", lifecycle::group_of(api_version), best.name);
    let help = format!("Use {}, and compare the two schemas.", words::brief(&replacement));
    Some(diagnostic.help(help).detail("replacement", replacement))
}

/// Reports a CRD whose `status.storedVersions` has more than the version that it stores in now.
fn check_stored_versions(object: &Object<'_>, check: &mut Check<'_, Memo>) {
    let root = object.root;
    let mut versions = root.items_at("spec.versions");
    let storage = versions.find(|version| version.bool_at("storage") == Some(true));
    let Some(storage) = storage.and_then(|version| version.text_at("name")) else { return };
    let mut stale = Vec::from_iter(root.items_at("status.storedVersions"));
    stale.retain(|version| !version.has_text(storage));
    let (Some(&first), Some(name)) = (stale.first(), object.name) else { return };

    let old = words::list(stale.iter().map(|version| words::brief(version.text())), 4);
    let message = format!(
        "objects may still be stored as {old}, so the server refuses an update of the CRD that \
         drops it"
    );
    let name = shell_words::quote(name);
    let patch = serde_json::json!({"status": {"storedVersions": [storage]}}).to_string();
    let help = format!(
        "Store every object again with `kubectl get {name} -A -o json | kubectl replace -f -`. \
         Then run `kubectl patch crd {name} --subresource=status --type=merge -p {}`.",
        shell_words::quote(&patch)
    );
    let diagnostic = Diagnostic::warning(message).label("no longer the storage version");
    check.report(first, diagnostic.help(help).detail("storage_version", storage));
}
