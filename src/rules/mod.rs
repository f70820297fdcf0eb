//! The rules. Each checks objects as they stream by, and may conclude from the facts it kept.

mod context;
mod inventory;
mod page;
mod storage;

mod git_repo_volume;
mod ingress_nginx;
mod ip_cidr;
mod kube_proxy_ipvs;
mod service_external_ips;
mod user_namespaces;

pub use context::{Check, Conclusion, Settings};
pub use inventory::INVENTORY;
pub use user_namespaces::readiness::tally as tally_readiness;

use crate::finding::{RuleId, Severity, words};
use crate::kubernetes::Object;

pub static RULES: &[&Rule] = &[
    &git_repo_volume::RULE,
    &kube_proxy_ipvs::RULE,
    &service_external_ips::RULE,
    &ip_cidr::RULE,
    &ingress_nginx::controller::RULE,
    &ingress_nginx::ingress::RULE,
    &user_namespaces::usage::RULE,
    &user_namespaces::readiness::RULE,
];

pub struct Rule {
    pub id: RuleId,
    /// The text of `rules/<id>.md`.
    pub page: &'static str,
    /// The highest severity that the rule gives.
    pub worst: Severity,
    pub check: fn(&Object<'_>, &mut Check<'_>),
    pub conclude: fn(&mut Conclusion<'_>),
}

/// A rule with its page. What is not given is as for a rule that looks at one object at a time.
macro_rules! rule {
    ($id:literal, $worst:ident, $check:expr $(, $field:ident: $value:expr)* $(,)?) => {
        $crate::rules::Rule {
            $($field: $value,)*
            ..$crate::rules::Rule {
                id: $crate::finding::RuleId($id),
                page: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/", $id, ".md")),
                worst: $crate::finding::Severity::$worst,
                check: $check,
                conclude: |_| {},
            }
        }
    };
}
use rule;

#[derive(Debug, thiserror::Error)]
#[error("there is no rule `{name}`{suggestion}")]
pub struct UnknownRule {
    name: String,
    suggestion: String,
}

pub fn find(name: &str) -> Result<&'static Rule, UnknownRule> {
    RULES.iter().copied().find(|rule| rule.id.0 == name).ok_or_else(|| {
        let suggestion = words::did_you_mean(name, RULES.iter().map(|rule| rule.id.0));
        let suggestion = if suggestion.is_empty() { "; `k136-lint rules` lists them".to_owned() } else { suggestion };
        UnknownRule { name: name.to_owned(), suggestion }
    })
}
