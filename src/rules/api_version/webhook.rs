//! Admission webhooks that are no longer called, because their rules name only removed versions.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::advice::{Advice, downgrade};
use super::{Memo, version_of};
use crate::document::Node;
use crate::finding::words;
use crate::kubernetes::lifecycle::{self, Api, Class};
use crate::kubernetes::{Object, Version, kinds};
use crate::rules::contract::Check;
use crate::rules::rbac;

/// The APIs that have a removal release and a replacement, by group.
/// A kind that is gone altogether is left out, since there is nothing left to admit.
static REPLACED: LazyLock<BTreeMap<&str, Vec<&Api>>> = LazyLock::new(|| {
    let mut by_group: BTreeMap<&str, Vec<&Api>> = BTreeMap::new();
    for api in lifecycle::ALL.iter() {
        if api.removed.is_some() && api.replacement.is_some() {
            by_group.entry(api.group()).or_default().push(api);
        }
    }
    by_group
});

pub(super) fn check(object: &Object<'_>, check: &mut Check<'_, Memo>) {
    if !kinds::WEBHOOK_CONFIGURATIONS.into_iter().any(|kind| object.is_a(kind)) {
        return;
    }
    for webhook in object.root.items_at("webhooks") {
        for rule in webhook.items_at("rules") {
            check_rule(webhook, rule, check);
        }
    }
}

fn check_rule(webhook: Node<'_>, rule: Node<'_>, check: &mut Check<'_, Memo>) {
    let Some(versions) = rule.get("apiVersions") else {
        return;
    };
    let lost = lost_apis(webhook, rule, check.target);
    let Some(last_removed) = lost.iter().max_by_key(|api| api.removed) else {
        return;
    };
    let advice = Advice::new(last_removed, check);
    let (Some(mut diagnostic), Some(new)) = (advice.diagnostic(), &advice.replacement) else {
        return;
    };

    let name = words::brief(webhook.text_at("name").unwrap_or_default());
    let resources: BTreeSet<&str> = lost.iter().map(|api| api.resource).collect();
    let resources = words::list(resources, 4);
    let message =
        format!("webhook `{name}` is no longer called for {resources}: {}", diagnostic.message);
    diagnostic.message = message.into();
    let help =
        format!("Add {} to the rule, once the webhook can read that version.", new.api_version);
    diagnostic = diagnostic.help(help);

    // A rule that lists many groups, versions and resources matches some pairs only by accident.
    if lifecycle::ALL.iter().any(|api| api.exists_in(check.target) && matches(rule, api)) {
        diagnostic = downgrade(diagnostic, "The rule still matches other resources.");
    }
    check.report(versions, diagnostic);
}

/// The removed APIs that a rule matches, and whose kinds the webhook no longer sees in any version.
fn lost_apis(webhook: Node<'_>, rule: Node<'_>, target: Version) -> Vec<&'static Api> {
    let mut lost = Vec::new();
    if rbac::lists(rule, "apiGroups", "*") && rbac::lists(rule, "apiVersions", "*") {
        return lost;
    }
    for (group, apis) in REPLACED.iter() {
        if !rbac::lists(rule, "apiGroups", group) {
            continue;
        }
        for &api in apis {
            let is_removed = api.removed.is_some_and(|removed| removed <= target);
            if is_removed && matches(rule, api) && !is_called_for(webhook, api.kind, target) {
                lost.push(api);
            }
        }
    }
    lost
}

/// Whether any of a webhook's rules matches a version of the kind that the target has.
fn is_called_for(webhook: Node<'_>, kind: &str, target: Version) -> bool {
    lifecycle::versions_of(kind)
        .iter()
        .filter(|api| api.exists_in(target))
        .any(|api| webhook.items_at("rules").any(|rule| matches(rule, api)))
}

fn matches(rule: Node<'_>, api: &Api) -> bool {
    api.class == Class::Api
        && rbac::lists(rule, "apiVersions", version_of(api.api_version))
        && rbac::lists(rule, "apiGroups", api.group())
        && rule.items_at("resources").any(|pattern| names_resource(pattern.text(), api.resource))
}

/// Whether a pattern such as `pods`, `pods/status` or `*/scale` names a resource or a part of it.
fn names_resource(pattern: &str, resource: &str) -> bool {
    let name = pattern.split_once('/').map_or(pattern, |(name, _)| name);
    name == resource || name == "*"
}
