//! Recognises add-ons by their images.

use super::{Evidence, Installation};
use crate::document::Node;
use crate::inventory::Gather;
use crate::kubernetes::addon::{Addon, Reading, Unreadable};
use crate::kubernetes::{Image, Object, Origin, kinds};

/// Parts of a tag that mark a build which Google installs and upgrades.
const PROVIDER_BUILDS: [&str; 2] = ["-gke.", "-asm."];

/// The add-ons that a workload runs. An init container only borrows an add-on's image.
pub(super) fn installations(object: &Object<'_>, gather: &Gather<'_>) -> Vec<Installation> {
    let containers = object.pod_specs.iter().flat_map(|pod| pod.ordinary_containers());
    containers.filter_map(|container| in_container(object, container, gather)).collect()
}

fn in_container(
    object: &Object<'_>,
    container: Node<'_>,
    gather: &Gather<'_>,
) -> Option<Installation> {
    let reference = container.get("image")?;
    let image = Image::parse(reference.text());
    let (path, addon) = gather.options.addons.find_image(image)?;
    let name = container.text_at("name").unwrap_or_default();
    if addon.helper_containers.contains(&name) || !can_install(object, addon) {
        return None;
    }
    let evidence = if object.origin == Origin::Release {
        Evidence::RecordedImage
    } else if addon.is_numbered_apart(path) {
        Evidence::OperatorImage
    } else {
        Evidence::Image
    };
    let version = match image.tag {
        Some(tag) => addon.version_of_tag(path, tag),
        None => labelled_version(object, addon),
    };
    let tag = image.tag.unwrap_or_default();
    Some(Installation {
        is_managed: object.is_provided()
            || object.has_provider_mark()
            || PROVIDER_BUILDS.iter().any(|mark| tag.contains(mark)),
        variables: variables(object, container),
        namespace: object.namespace.map(str::to_owned),
        instance: object.label("app.kubernetes.io/instance").map(str::to_owned),
        ..Installation::new(addon, version, gather.site(reference), evidence)
    })
}

/// Whether a workload can be the add-on itself, and not a copy that its owner made, a hook, or a
/// Job that uses the image as a command-line tool.
fn can_install(object: &Object<'_>, addon: &Addon) -> bool {
    let is_job = object.is_a(kinds::JOB) || object.is_a(kinds::CRON_JOB);
    let is_owned_pod = object.is_a(kinds::POD) && object.controller().is_some();
    (addon.runs_as_job || !is_job)
        && !is_owned_pod
        && !object.is_made_from_template()
        && !object.is_dormant()
        && object.annotation("helm.sh/hook").is_none()
}

/// The version of an image that is named by its digest alone.
fn labelled_version(object: &Object<'_>, addon: &Addon) -> Reading {
    let label = object.label("app.kubernetes.io/version").ok_or(Unreadable::Tag)?;
    addon.version_of_app(label).or(Err(Unreadable::Tag))
}

fn variables(object: &Object<'_>, container: Node<'_>) -> Option<Vec<String>> {
    if object.is_partial() || container.items_at("envFrom").next().is_some() {
        return None;
    }
    let names = container.items_at("env").filter_map(|variable| variable.text_at("name"));
    Some(names.map(str::to_owned).collect())
}

/// The add-ons whose tag a kustomization sets.
pub(super) fn image_overrides(
    kustomization: &Object<'_>,
    gather: &Gather<'_>,
) -> Vec<Installation> {
    let mut installations = Vec::new();
    for entry in kustomization.root.items_at("images") {
        let mut names = ["newName", "name"].into_iter().filter_map(|key| entry.text_at(key));
        let found = names.find_map(|name| gather.options.addons.find_image(Image::parse(name)));
        if let Some((path, addon)) = found
            && let Some(tag) = entry.get("newTag")
        {
            let version = addon.version_of_tag(path, tag.text());
            let site = gather.site(tag);
            installations.push(Installation::new(addon, version, site, Evidence::ImageOverride));
        }
    }
    installations
}
