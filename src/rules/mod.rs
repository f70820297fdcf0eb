//! The rules. Each checks objects as they stream by, and may conclude from the facts it kept.

mod context;
mod inventory;
mod page;
mod rbac;
mod storage;

mod admission_webhook;
mod api_version;
mod chart_kube_version;
mod component_flag;
mod deprecated_field;
mod feature_availability;
mod feature_gate;
mod git_repo_volume;
pub mod ingress_nginx;
mod ip_cidr;
mod kube_proxy_ipvs;
mod kubelet_proxy_rbac;
mod node_runtime;
mod removed_metric;
mod selinux_mount;
mod service_account_token;
mod service_external_ips;
mod user_namespaces;
mod version_skew;
mod volume_plugin;

pub use context::{Check, Conclusion, Settings};
pub use inventory::INVENTORY;
pub use user_namespaces::readiness::tally as tally_readiness;

use crate::finding::{RuleId, Severity, words};
use crate::kubernetes::{Need, Object};

pub static RULES: &[&Rule] = &[
    &git_repo_volume::RULE,
    &kube_proxy_ipvs::RULE,
    &service_external_ips::RULE,
    &ip_cidr::RULE,
    &ingress_nginx::controller::RULE,
    &ingress_nginx::ingress::RULE,
    &user_namespaces::usage::RULE,
    &user_namespaces::readiness::RULE,
    &api_version::RULE,
    &feature_availability::RULE,
    &feature_gate::RULE,
    &component_flag::RULE,
    &volume_plugin::RULE,
    &deprecated_field::RULE,
    &removed_metric::RULE,
    &version_skew::RULE,
    &node_runtime::RULE,
    &selinux_mount::RULE,
    &kubelet_proxy_rbac::RULE,
    &admission_webhook::RULE,
    &service_account_token::RULE,
    &chart_kube_version::RULE,
    &UNUSED_SUPPRESSION,
];

/// It is about the other rules' findings, so the engine reports it.
pub const UNUSED_SUPPRESSION: Rule = rule!("unused-suppression", Warning, |_, _| {}, needs: |_| Vec::new());

pub struct Rule {
    pub id: RuleId,
    /// The text of `rules/<id>.md`.
    pub page: &'static str,
    /// The highest severity that the rule gives.
    pub worst: Severity,
    pub check: fn(&Object<'_>, &mut Check<'_>),
    pub conclude: fn(&mut Conclusion<'_>),
    /// What to read from a live cluster.
    pub needs: fn(&Settings) -> Vec<Need>,
    /// Some of its findings appear only when other files are read too.
    pub relates_objects: bool,
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Rule {}

impl std::hash::Hash for Rule {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// A rule with its page. What is not given is as for a rule that looks at one workload at a time.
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
                relates_objects: false,
                needs: |_| $crate::kubernetes::Need::WORKLOADS.to_vec(),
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
