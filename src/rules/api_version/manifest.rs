//! The API version of a manifest, and of the configurations nested in one.

use super::advice::{Advice, downgrade};
use super::patches::Fixable;
use super::{Memo, migration, version_node};
use crate::document::Node;
use crate::finding::{Diagnostic, Severity};
use crate::kubernetes::lifecycle::{self, Api, Class};
use crate::kubernetes::nested::Form;
use crate::kubernetes::{Object, Origin, Version};
use crate::rules::contract::Check;

const PATCH_IS_NOT_SENT: &str =
    "A patch is not sent to the server, but has to name the version of the object that it patches.";
const CHART_GUESSED: &str = "The chart reads .Capabilities.APIVersions, and Helm's offline \
    list has removed versions too. It may choose correctly on a cluster. \
    Pass the chart's folder for a definite answer.";

pub(super) fn check(object: &Object<'_>, custom_apis: &[Api], check: &mut Check<'_, Memo>) {
    match object.api(custom_apis) {
        Some(api) => check_listed_kind(object, api, check),
        None => check_unlisted_kind(object, check),
    }
    for configuration in nested_configurations(object) {
        check_nested(configuration, check);
    }
}

/// Checks an object whose version and kind have a lifecycle.
fn check_listed_kind(object: &Object<'_>, api: &Api, check: &mut Check<'_, Memo>) {
    if api.is_settled_in(check.target) {
        return;
    }
    let advice = Advice::for_object(api, object, check);
    let Some(mut diagnostic) = advice.diagnostic() else {
        return;
    };
    if diagnostic.severity == Severity::Error {
        if object.origin == Origin::Patch {
            diagnostic = downgrade(diagnostic, PATCH_IS_NOT_SENT);
        } else if check.is_version_guessed() {
            diagnostic = downgrade(diagnostic, CHART_GUESSED);
        }
    }

    let at = version_node(object);
    if let Some(successor) = object.nested.and_then(|nested| nested.successor) {
        let help = format!(
            "Use the resource type {successor}, and compare the two schemas. Import the object \
             under its new address, so that it is not destroyed."
        );
        diagnostic = diagnostic.help(help).detail("bare_swap", false);
    }
    // What its holder adds or patches may rely on the old version.
    if matches!(object.form(), Form::Partial | Form::Type) {
        check.report(at, diagnostic);
        return;
    }
    let diagnostic = diagnostic.fix(migration::fix(object, &advice, check));
    if diagnostic.fix.offered().is_some()
        && let Some(replacement) = &advice.replacement
    {
        // The fix may break a patch in a file that has not been read yet.
        let fixable = Fixable { site: check.site(at), diagnostic, new_group: replacement.group() };
        check.keep(Memo::Fixable(Box::new(fixable)));
    } else {
        check.report(at, diagnostic);
    }
}

/// Checks a built-in kind in a version that the table does not list it in.
/// That is sure to fail only if every kind that the table does list there is gone.
fn check_unlisted_kind(object: &Object<'_>, check: &mut Check<'_, Memo>) {
    let Some((current, removed)) = successor_of_unlisted(object, check.target) else {
        return;
    };
    let Object { api_version, kind, .. } = object;
    let message = format!(
        "{api_version} has had no {kind}, nor any other kind, since {removed} at the latest"
    );
    let diagnostic = Diagnostic::new(Severity::error_if(object.origin != Origin::Patch), message)
        .label("not served")
        .help(format!("Use {}, and compare the two schemas.", current.api_version))
        .breaks_in(removed);
    check.report(version_node(object), diagnostic);
}

/// Whether this rule reports an object whose version and kind have no lifecycle.
pub fn reports_unlisted_kind(object: &Object<'_>, target: Version) -> bool {
    successor_of_unlisted(object, target).is_some()
}

/// The version to use instead of one that is wholly gone at the target, and when it went.
fn successor_of_unlisted(object: &Object<'_>, target: Version) -> Option<(&'static Api, Version)> {
    let versions = lifecycle::versions_of(object.kind);
    let current = versions.iter().rfind(|api| api.is_settled_in(target))?;
    let removed = last_removal(object.api_version)?;
    if target < removed { None } else { Some((current, removed)) }
}

/// The release that removed the last kind of an API version, if they have all been removed.
fn last_removal(api_version: &str) -> Option<Version> {
    let mut last = None;
    for api in lifecycle::ALL.iter() {
        if api.api_version != api_version || api.class != Class::Api {
            continue;
        }
        if api.removed.is_none() || api.is_planned {
            return None;
        }
        last = last.max(api.removed);
    }
    last
}

/// The parts of an object that have an `apiVersion` of their own.
fn nested_configurations<'a>(object: &Object<'a>) -> Vec<Node<'a>> {
    if object.kind == "AdmissionConfiguration" && object.group.starts_with("apiserver.") {
        object.root.select("plugins[].configuration")
    } else if object.is("", "Config") {
        object.root.select("users[].user.exec")
    } else {
        Vec::new()
    }
}

fn check_nested(configuration: Node<'_>, check: &mut Check<'_, Memo>) {
    let Some(version) = configuration.get("apiVersion") else {
        return;
    };
    // A kubeconfig's credential plugin names a version but no kind.
    let kind = configuration.text_at("kind").unwrap_or("ExecCredential");
    if let Some(api) = lifecycle::find(version.text(), kind)
        && let Some(diagnostic) = Advice::new(api, check).diagnostic()
    {
        check.report(version, diagnostic);
    }
}
