//! Where the parts of a blueprint are written.
//!
//! Few are ever reported on, and their sites take far more memory than the rest. Those in a large
//! dump are therefore worked out only when they are asked for.

use std::sync::Arc;

use crate::document::Node;
use crate::finding::{Site, Subject};
use crate::inventory::Gather;
use crate::kubernetes::{Placement, PodSpec, pod_security};
use crate::source::{self, Recall, SiteDetail, SourcedObject};

/// A part of a pod spec that a finding can point at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Spec,
    Containers,
    ServiceAccount,
    PriorityClass,
    /// Its `nodeSelector` or `affinity`.
    Placement,
    /// The field of the violation at this position.
    Violation(usize),
}

pub enum Places {
    Known(Box<Sites>),
    InLargeText(Recall, SiteDetail),
}

pub struct Sites {
    spec: Site,
    fields: Box<[(Part, Site)]>,
}

impl Places {
    pub(super) fn of(pod: PodSpec<'_>, gather: &Gather<'_>) -> Self {
        match gather.sourced.recall() {
            Some(recall) => Self::InLargeText(recall, gather.detail),
            None => Self::Known(Box::new(Sites::of(pod, gather.sourced, gather.detail))),
        }
    }

    /// The site of each part, in order. A part that is not written has that of its pod spec.
    pub fn sites(wanted: &[(&Self, Part)]) -> Vec<Site> {
        let distant = wanted.iter().filter_map(|(places, _)| match places {
            Self::InLargeText(recall, detail) => Some((recall, *detail)),
            Self::Known(_) => None,
        });
        // A run has one level of detail.
        let detail = distant.clone().next().map(|(_, detail)| detail);
        let recalled = source::recall(distant.map(|(recall, _)| recall), |sourced| {
            Some(Sites::of(*sourced.object.pod_specs.first()?, sourced, detail?))
        });
        let site = |&(places, part): &(&Self, Part)| match places {
            Self::Known(sites) => sites.get(part),
            Self::InLargeText(recall, _) => match recalled.get(recall) {
                Some(Some(sites)) => sites.get(part),
                _ => whole_file(recall),
            },
        };
        wanted.iter().map(site).collect()
    }
}

/// The site of an object that is no longer where it was.
fn whole_file(recall: &Recall) -> Site {
    let mut subject = Subject { source: recall.source.clone(), ..Subject::default() };
    subject.object.kind = Some("List".to_owned());
    Site::of_object(Arc::new(subject), "items")
}

impl Sites {
    fn of(pod: PodSpec<'_>, sourced: &SourcedObject<'_>, detail: SiteDetail) -> Self {
        let site = |node: Node<'_>| sourced.site(node.into(), detail);
        let mut fields = vec![
            (Part::Containers, pod.spec.get("containers")),
            (Part::ServiceAccount, super::service_account(pod)),
            (Part::PriorityClass, pod.spec.get("priorityClassName")),
            (Part::Placement, Placement::field(pod)),
        ];
        for (position, (_, field)) in pod_security::violations(pod).into_iter().enumerate() {
            fields.push((Part::Violation(position), field));
        }
        let written = fields.into_iter().filter_map(|(part, field)| Some((part, site(field?))));
        Self { spec: site(pod.spec), fields: written.collect() }
    }

    fn get(&self, wanted: Part) -> Site {
        let field = self.fields.iter().find(|(part, _)| *part == wanted);
        field.map_or(&self.spec, |(_, site)| site).clone()
    }
}
