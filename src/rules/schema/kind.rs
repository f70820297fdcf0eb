//! Kinds that their API group does not have, in that version or at all.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::suggest;
use crate::finding::{Diagnostic, Severity, words};
use crate::kubernetes::lifecycle::{self, Api, Class};
use crate::kubernetes::{Object, Origin, Version, is_placeholder, schema};
use crate::rules::api_version;
use crate::rules::contract::Check;

/// The groups that the API server itself serves, or once served.
static GROUPS: LazyLock<HashSet<&str>> = LazyLock::new(|| served().map(Api::group).collect());

fn served() -> impl Iterator<Item = &'static Api> {
    lifecycle::ALL.iter().filter(|api| api.class == Class::Api)
}

/// Checks an object for which the target has no schema.
pub(super) fn check(object: &Object<'_>, check: &mut Check<'_>) {
    let Object { api_version, group, kind, .. } = *object;
    // A CRD's group has a dot, so no other group can be installed.
    let may_be_custom = group.contains('.') && !GROUPS.contains(group);
    if may_be_custom
        || object.origin != Origin::Manifest
        || object.name.is_none()
        || lifecycle::find(api_version, kind).is_some()
        || is_filled_in_later(api_version)
        || is_filled_in_later(kind)
        || api_version::reports_unlisted_kind(object, check.target)
    {
        return;
    }
    let is_built_in_version = served().any(|api| api.api_version == api_version);
    let kinds_here = served()
        .filter(|api| api.api_version.eq_ignore_ascii_case(api_version))
        .map(|api| api.kind);

    let (key, help, is_certain) = if let Some(api) = best_version(object, check.target) {
        ("apiVersion", format!("Use {}.", api.api_version), true)
    } else if let Some(near) = suggest::nearest(kind, kinds_here) {
        ("kind", format!("Did you mean `{near}`?"), true)
    } else if is_built_in_version {
        // Other programs write `apiVersion: v1` in files of their own.
        let help = "If it is a custom resource, write the group of its CRD in `apiVersion`.";
        ("kind", help.to_owned(), !group.is_empty())
    } else {
        return;
    };
    let message = format!("{} has no kind {}", words::brief(api_version), words::brief(kind));
    // A release whose schema is not known may add kinds and versions, though hardly move a kind.
    let may_come = check.target > *schema::NEWEST && (object.is_built_in || key == "kind");
    let diagnostic = Diagnostic::new(Severity::error_if(is_certain && !may_come), message)
        .label("no server has this")
        .help(help);
    check.report(object.root.get(key).unwrap_or_else(|| object.headline()), diagnostic);
}

/// Whether a kind or an API version is a placeholder. `SERVICE` and `apps/V1` look like one, but
/// are real names in the wrong case.
fn is_filled_in_later(text: &str) -> bool {
    let mut names = served().flat_map(|api| [api.api_version, api.kind]);
    is_placeholder(text) && !names.any(|name| name.eq_ignore_ascii_case(text))
}

/// The version in which the target serves a kind of this name: its own group's if there is one.
fn best_version(object: &Object<'_>, target: Version) -> Option<&'static Api> {
    let versions = lifecycle::versions_of(object.kind).iter().copied();
    versions
        .filter(|api| api.class == Class::Api && api.exists_in(target))
        .max_by_key(|api| (api.group() == object.group, api.is_settled_in(target), api.introduced))
}
