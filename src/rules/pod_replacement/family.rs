//! A controller's Pods, with what their replacements will be like.

use foldhash::HashMap;

use crate::inventory::blueprints::{Blueprints, Needs, Places};
use crate::inventory::pods::{Pod, Pods};

pub(super) struct Family<'i> {
    pub namespace: &'i str,
    /// Those that are on a node and have not ended.
    pub pods: Vec<&'i Pod>,
    /// One of them.
    pub sample: &'i Needs,
    /// There is none for a custom controller, or one that is not in the input.
    pub template: Option<&'i Needs>,
    /// Where [`Self::request`] is written.
    pub places: &'i Places,
}

impl<'i> Family<'i> {
    /// In the order of their first Pods.
    pub fn all(pods: &'i Pods, blueprints: &'i Blueprints) -> Vec<Self> {
        let mut families = Vec::new();
        let mut positions = HashMap::default();
        for pod in pods.all().iter().filter(|pod| pod.node.is_some() && pod.state.is_active()) {
            let Some(controller) = &pod.profile.controller else { continue };
            let Some(sample) = blueprints.sample(&controller.uid) else { continue };
            let position = *positions.entry(&*controller.uid).or_insert_with(|| {
                let template = blueprints.template(&controller.uid);
                families.push(Self {
                    namespace: &pod.profile.namespace,
                    pods: Vec::new(),
                    sample: &sample.needs,
                    template: template.map(|template| &*template.needs),
                    places: &template.unwrap_or(sample).places,
                });
                families.len() - 1
            });
            families[position].pods.push(pod);
        }
        families
    }

    /// What the controller will send, as far as it is known. Findings point into it.
    pub fn request(&self) -> &'i Needs {
        self.template.unwrap_or(self.sample)
    }

    pub fn evicted(&self) -> impl Iterator<Item = &'i Pod> {
        self.pods.iter().copied().filter(|pod| pod.is_evicted_by_drain())
    }
}
