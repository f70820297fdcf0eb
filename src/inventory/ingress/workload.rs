//! Finds ingress controllers by their containers.

use globset::GlobSet;

use super::build::{self, Build, Distribution};
use super::controllers::{Controller, Evidence};
use super::scope::{F5_CONTROLLER_VALUE, WatchScope};
use crate::document::Node;
use crate::inventory::Gather;
use crate::kubernetes::component::Flags;
use crate::kubernetes::{Image, Object, Release};

/// The first controller among the object's containers.
pub(super) fn controller(object: &Object<'_>, gather: &Gather<'_>) -> Option<Controller> {
    let mut containers = object.pod_specs.iter().flat_map(|pod| pod.ordinary_containers());
    containers.find_map(|container| in_container(object, container, gather))
}

fn in_container(
    object: &Object<'_>,
    container: Node<'_>,
    gather: &Gather<'_>,
) -> Option<Controller> {
    let reference = container.get("image")?;
    let image = Image::parse(reference.text());
    let (build, scope) = if is_f5(image, container) {
        let mut scope = WatchScope::of_flags(&Flags::of_container(container), object.namespace);
        scope.controller_value = F5_CONTROLLER_VALUE.to_owned();
        (Build::Other, scope)
    } else if image.name().ends_with("traefik") {
        (Build::Other, WatchScope::of_traefik(&Flags::of_container(container))?)
    } else {
        let build = ingress_nginx_build(
            object,
            container,
            reference.text(),
            &gather.options.patched_images,
        )?;
        (build, WatchScope::of_flags(&Flags::of_container(container), object.namespace))
    };
    Some(Controller {
        site: gather.site(reference),
        build,
        evidence: Evidence::Workload,
        scope,
        classes: Vec::new(),
    })
}

/// A mirror may give ingress-nginx the name of F5's image, so the program has the last word.
fn is_f5(image: Image<'_>, container: Node<'_>) -> bool {
    matches!(image.name(), "nginx-ingress" | "nginx-plus-ingress")
        && !starts_ingress_nginx(container)
}

fn starts_ingress_nginx(container: Node<'_>) -> bool {
    let program = container.items_at("command").chain(container.items_at("args")).next();
    program.is_some_and(|program| program.has_text("/nginx-ingress-controller"))
}

/// The build in the container, if it runs ingress-nginx or a fork of it.
fn ingress_nginx_build(
    object: &Object<'_>,
    container: Node<'_>,
    reference: &str,
    patched: &GlobSet,
) -> Option<Build> {
    let image = Image::parse(reference);
    let version = if build::is_controller_image(image) {
        image.release()
    } else if starts_ingress_nginx(container) {
        // A renamed image's tag says nothing about the controller's version.
        object.label("app.kubernetes.io/version").and_then(Release::parse)
    } else {
        return None;
    };
    let build = Build::of_image(reference, version, patched);
    match distribution(object) {
        Some(distribution) => Some(build.shipped_by(distribution)),
        None => Some(build),
    }
}

fn distribution(object: &Object<'_>) -> Option<Distribution> {
    if object.label("app.kubernetes.io/managed-by") == Some("aks-app-routing-operator") {
        Some(Distribution::Aks)
    } else if object.label("app.kubernetes.io/name") == Some("rke2-ingress-nginx") {
        Some(Distribution::Rke2)
    } else if object.name.is_some_and(|name| name.contains("microk8s")) {
        Some(Distribution::MicroK8s)
    } else {
        None
    }
}
