//! What the API server's own admission plugins would say to a replacement Pod.

use foldhash::{HashMap, HashSet};

use super::family::Family;
use super::{Loss, Outage};
use crate::finding::{Diagnostic, Severity, Site, words};
use crate::inventory::blueprints::Part;
use crate::kubernetes::pod_security::Policy;
use crate::kubernetes::quota::{Quota, Setting};
use crate::kubernetes::{Labels, Object, Version, kinds};
use crate::rules::contract::{Check, Finish};

/// A stored object that admission consults.
pub enum Memo {
    Namespace { name: String, labels: Labels, site: Box<Site> },
    ServiceAccount { namespace: String, name: String },
    PriorityClass(String),
    Quota { namespace: String, quota: Quota, site: Box<Site> },
    Defaults { namespace: String, settings: Vec<Setting> },
}

pub(super) fn keep(object: &Object<'_>, check: &mut Check<'_, Memo>) {
    if !object.is_stored() || object.is_embedded() {
        return;
    }
    let name = object.name.unwrap_or_default().to_owned();
    let namespace = object.namespace.unwrap_or_default().to_owned();
    if object.is_a(kinds::NAMESPACE) {
        let labels = object.root.at("metadata.labels");
        let level = labels.and_then(|labels| labels.get("pod-security.kubernetes.io/enforce"));
        let site = Box::new(check.site(level.unwrap_or(object.headline())));
        check.keep(Memo::Namespace { name, labels: Labels::of(labels), site });
    } else if object.is_a(kinds::SERVICE_ACCOUNT) {
        check.keep(Memo::ServiceAccount { namespace, name });
    } else if object.is_a(kinds::PRIORITY_CLASS) {
        check.keep(Memo::PriorityClass(name));
    } else if object.is_a(kinds::RESOURCE_QUOTA) {
        let site = Box::new(check.site(object.root.at("spec.hard").unwrap_or(object.headline())));
        check.keep(Memo::Quota { namespace, quota: Quota::of(object), site });
    } else if object.is_a(kinds::LIMIT_RANGE) {
        check.keep(Memo::Defaults { namespace, settings: Setting::defaulted_by(object) });
    }
}

#[derive(Default)]
struct Namespace {
    labels: Labels,
    /// There is none if the Namespace itself was not read.
    site: Option<Box<Site>>,
    service_accounts: HashSet<String>,
    quotas: Vec<(Quota, Box<Site>)>,
    defaults: Vec<Setting>,
}

pub(super) struct Admission {
    namespaces: HashMap<String, Namespace>,
    priority_classes: HashSet<String>,
    target: Version,
    has_all_service_accounts: bool,
    has_all_priority_classes: bool,
    has_all_limit_ranges: bool,
}

/// Where a refusal points, and what it says.
type Refusal = (Part, Diagnostic);

impl Admission {
    pub fn new(memos: Vec<Memo>, finish: &Finish<'_>) -> Self {
        let mut namespaces: HashMap<String, Namespace> = HashMap::default();
        let mut priority_classes = HashSet::default();
        for memo in memos {
            match memo {
                Memo::Namespace { name, labels, site } => {
                    let namespace = namespaces.entry(name).or_default();
                    namespace.labels = labels;
                    namespace.site = Some(site);
                }
                Memo::ServiceAccount { namespace, name } => {
                    namespaces.entry(namespace).or_default().service_accounts.insert(name);
                }
                Memo::PriorityClass(name) => {
                    priority_classes.insert(name);
                }
                Memo::Quota { namespace, quota, site } => {
                    namespaces.entry(namespace).or_default().quotas.push((quota, site));
                }
                Memo::Defaults { namespace, settings } => {
                    namespaces.entry(namespace).or_default().defaults.extend(settings);
                }
            }
        }
        Self {
            namespaces,
            priority_classes,
            target: finish.target,
            has_all_service_accounts: finish.has_listed(kinds::SERVICE_ACCOUNT),
            has_all_priority_classes: finish.has_listed(kinds::PRIORITY_CLASS),
            has_all_limit_ranges: finish.has_listed(kinds::LIMIT_RANGE),
        }
    }

    /// The name and the labels of each namespace.
    pub fn namespaces(&self) -> impl Iterator<Item = (&str, &Labels)> {
        self.namespaces.iter().map(|(name, namespace)| (name.as_str(), &namespace.labels))
    }

    pub fn losses<'i>(&self, family: &Family<'i>) -> Vec<Loss<'i>> {
        // A namespace that was made during the scan shows none of its objects.
        let Some(namespace) = self.namespaces.get(family.namespace) else { return Vec::new() };
        let refusals = [
            self.missing_service_account(family, namespace),
            self.missing_priority_class(family),
            self.pod_security(family, namespace),
            self.quota(family, namespace),
        ];
        let losses = refusals.into_iter().flatten().map(|(part, diagnostic)| Loss {
            at: (family.places, part),
            diagnostic,
            pods: family.evicted().collect(),
            outage: Outage::ForGood,
        });
        losses.collect()
    }

    fn missing_service_account(&self, family: &Family<'_>, own: &Namespace) -> Option<Refusal> {
        let account = family.request().service_account.as_deref()?;
        if !self.has_all_service_accounts || own.service_accounts.contains(account) {
            return None;
        }
        Some((Part::ServiceAccount, missing("ServiceAccount", account, family)))
    }

    fn missing_priority_class(&self, family: &Family<'_>) -> Option<Refusal> {
        let class = family.request().priority_class.as_deref()?;
        if !self.has_all_priority_classes || self.priority_classes.contains(class) {
            return None;
        }
        Some((Part::PriorityClass, missing("PriorityClass", class, family)))
    }

    /// It is a warning, since the API server's own configuration can exempt a Pod.
    fn pod_security(&self, family: &Family<'_>, namespace: &Namespace) -> Option<Refusal> {
        let policy = Policy::of(&namespace.labels, self.target)?;
        let request = family.request();
        let mut faults = Vec::new();
        let mut first_field = None;
        for (position, (violation, has_field)) in request.violations.iter().enumerate() {
            // A mutating webhook mends what the template has and its Pod does not.
            let is_in_pod = family.sample.violations.iter().any(|(own, _)| own == violation);
            if policy.forbids(*violation) && is_in_pod && !faults.contains(&violation.what) {
                faults.push(violation.what);
                if *has_field {
                    first_field.get_or_insert(Part::Violation(position));
                }
            }
        }
        if faults.is_empty() {
            return None;
        }
        let level = policy.level;
        let message = format!(
            "Pod Security `{level}` refuses its new Pods, which have {}",
            words::list(faults, 4)
        );
        let help = format!(
            "Change the template to meet `{level}`, or lower the namespace's \
             `pod-security.kubernetes.io/enforce` label."
        );
        let diagnostic = Diagnostic::warning(message)
            .label("refused, unless the API server exempts it")
            .help(help)
            .related("the level is set on", namespace.site.as_deref()?.clone());
        Some((first_field.unwrap_or(Part::Spec), diagnostic))
    }

    fn quota(&self, family: &Family<'_>, namespace: &Namespace) -> Option<Refusal> {
        let usage = &family.sample.usage;
        for (quota, site) in namespace.quotas.iter().filter(|(quota, _)| quota.counts(usage)) {
            let unset = self.unset(quota, family, namespace);
            let diagnostic = if !unset.is_empty() {
                lacks_amounts(&unset)
            } else if let Some(name) = quota.exceeded_by(usage) {
                over_quota(name)
            } else {
                continue;
            };
            let diagnostic = diagnostic.related("refused by", Site::clone(site));
            return Some((Part::Containers, diagnostic));
        }
        None
    }

    /// The names of the amounts that a quota demands, and that nothing gives the new Pods.
    fn unset(&self, quota: &Quota, family: &Family<'_>, own: &Namespace) -> Vec<&'static str> {
        if !self.has_all_limit_ranges {
            return Vec::new();
        }
        let sample = family.sample;
        let mut names = Vec::new();
        for setting in &family.request().usage.unset {
            let is_from_webhook = !sample.usage.unset.contains(setting) && !sample.is_defaulted;
            if quota.demanded.contains(setting)
                && !own.defaults.contains(setting)
                && !is_from_webhook
            {
                names.push(setting.name());
            }
        }
        names
    }
}

/// It is an error where a drain evicts the Pods and the template itself names the object. A custom
/// controller may make it again.
fn missing(kind: &str, name: &str, family: &Family<'_>) -> Diagnostic {
    let is_certain = family.template.is_some() && family.evicted().any(|pod| !pod.is_passing());
    let severity = if is_certain { Severity::Error } else { Severity::Warning };
    let name = words::brief(name);
    let message = format!("the {kind} `{name}` is gone, so its new Pods are refused");
    Diagnostic::new(severity, message)
        .label("does not exist")
        .help(format!("Create the {kind} again, or name another in the template."))
}

fn lacks_amounts(names: &[&str]) -> Diagnostic {
    let names = words::list(names, usize::MAX);
    Diagnostic::warning(format!("a quota refuses its new Pods, which do not set {names}"))
        .label("every container needs them")
        .help(format!(
            "Set {names} in each container's `resources`, or add a LimitRange that does."
        ))
}

fn over_quota(name: &str) -> Diagnostic {
    Diagnostic::warning(format!(
        "its namespace is over its quota of {name}, so new Pods are refused"
    ))
    .label("no quota left")
    .help("Raise the quota to what is in use, or more.")
}
