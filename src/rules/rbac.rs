//! What an RBAC rule grants.

use crate::document::Node;

/// The entry of `resources` that names a subresource such as `nodes/proxy`. A plain `*` does not count.
pub(super) fn names<'a>(rule: Node<'a>, group: &str, resource: &str) -> Option<Node<'a>> {
    let is_match = |entry: &Node<'_>| {
        entry.has_text(resource)
            || entry.text().strip_prefix("*/").is_some_and(|sub| resource.split('/').nth(1) == Some(sub))
    };
    rule.items_at("resources").find(is_match).filter(|_| lists(rule, "apiGroups", group))
}

pub(super) fn allows(rule: Node<'_>, group: &str, resource: &str, verb: &str) -> bool {
    lists(rule, "verbs", verb)
        && (names(rule, group, resource).is_some()
            || (lists(rule, "apiGroups", group) && lists(rule, "resources", "*")))
}

/// Whether one of a rule's lists has the value, or `*`.
pub(super) fn lists(rule: Node<'_>, list: &str, value: &str) -> bool {
    rule.items_at(list).any(|entry| entry.has_text(value) || entry.has_text("*"))
}
