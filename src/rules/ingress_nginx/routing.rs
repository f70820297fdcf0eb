//! Works out which controller serves an Ingress, the way ingress-nginx does.

use super::annotations::PREFIX;
use super::install::{self, CONTROLLER_VALUE, Install};
use super::nearby::{Nearby, nearest};
use crate::document::Node;
use crate::finding::{Facts, words};
use crate::kubernetes::component::parse_bool;
use crate::kubernetes::{Object, is_placeholder};
use crate::rules::Check;

pub(super) const CLASS_ANNOTATION: &str = "kubernetes.io/ingress.class";

/// Words in a class name that plainly mean another controller.
const OTHER_CONTROLLERS: [&str; 21] = [
    "alb",
    "ambassador",
    "apisix",
    "azure",
    "caddy",
    "cilium",
    "contour",
    "emissary",
    "f5",
    "gce",
    "haproxy",
    "higress",
    "istio",
    "kong",
    "ngrok",
    "openshift",
    "pomerium",
    "skipper",
    "tailscale",
    "traefik",
    "tyk",
];

struct Class {
    name: String,
    controller: String,
    is_default: bool,
    path: String,
}

/// What an Ingress says about who should serve it.
pub struct Request {
    class_name: Option<String>,
    class_annotation: Option<String>,
    namespace: Option<String>,
    path: String,
    /// The API server fills in the default class on create only.
    takes_default: bool,
    has_annotations: bool,
    has_f5_annotations: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confidence {
    Certain,
    Likely,
    Possible,
}

pub struct Served {
    pub confidence: Confidence,
    pub reason: String,
    pub annotation_prefix: String,
}

pub(super) fn gather(object: &Object<'_>, check: &mut Check<'_>) {
    if object.is("networking.k8s.io", "IngressClass")
        && let (Some(name), Some(controller)) = (object.name, object.root.text_at("spec.controller"))
    {
        let is_default =
            object.annotation("ingressclass.kubernetes.io/is-default-class").and_then(|value| parse_bool(value.text()));
        check.remember(Class {
            name: name.to_owned(),
            controller: controller.to_owned(),
            is_default: is_default == Some(true),
            path: check.path(),
        });
    }
}

impl Request {
    pub fn of(ingress: &Object<'_>, path: String) -> Self {
        let has_prefix = |prefix: &str| {
            ingress.root.entries_at("metadata.annotations").any(|(key, _)| key.text().starts_with(prefix))
        };
        let known = |text: Option<&str>| text.filter(|text| !text.is_empty()).map(str::to_owned);
        Self {
            class_name: known(ingress.root.text_at("spec.ingressClassName")),
            class_annotation: known(ingress.annotation(CLASS_ANNOTATION).map(Node::text)),
            namespace: ingress.namespace.map(str::to_owned),
            path,
            takes_default: !ingress.is_stored() && !ingress.is_partial(),
            has_annotations: has_prefix(PREFIX),
            has_f5_annotations: has_prefix("nginx.org/") || has_prefix("nginx.com/"),
        }
    }

    pub fn class(&self) -> Option<&str> {
        self.class_name.as_deref().or(self.class_annotation.as_deref())
    }
}

pub struct Routing<'f> {
    installs: Nearby<Install>,
    /// The installs that create classes of their own.
    releases: Nearby<Install>,
    classes: Nearby<&'f Class>,
}

/// An IngressClass object, or a release that creates one.
enum Definition<'r> {
    Object(&'r Class),
    Release(&'r Install, &'r str),
}

impl Definition<'_> {
    fn path(&self) -> &str {
        match self {
            Self::Object(class) => &class.path,
            Self::Release(install, _) => install.place(),
        }
    }
}

impl<'f> Routing<'f> {
    pub fn new(facts: &'f Facts) -> Self {
        let installs = install::all(facts);
        let releases = installs.iter().filter(|install| !install.classes.is_empty()).cloned().collect();
        Self {
            installs: Nearby::new(installs, Install::place),
            releases: Nearby::new(releases, Install::place),
            classes: Nearby::new(facts.all(), |class: &&Class| &class.path),
        }
    }

    /// Gives nothing for an Ingress that another controller serves, or none.
    pub fn resolve(&self, request: &Request) -> Option<Served> {
        let by_class_name =
            |class: &str| self.watchers(request, &request.path, |install| install.scope.class_name == class);
        if let Some(class) = &request.class_name {
            let definitions = self.definitions(request, |name, _| name == class);
            if !definitions.is_empty() {
                return self.through(request, &definitions, "class");
            }
            // The class may be defined outside the input. A controller of that name suggests whose it is.
            let installs = by_class_name(class);
            let served = certain(
                &installs,
                &format!("class `{}` is not defined here, but is the name used by", words::brief(class)),
            );
            return if installs.is_empty() {
                guess(request)
            } else {
                served.map(|served| Served { confidence: Confidence::Likely, ..served })
            };
        }
        if let Some(class) = &request.class_annotation {
            let installs = by_class_name(class);
            if !installs.is_empty() {
                return certain(&installs, &format!("its class annotation `{}` selects", words::brief(class)));
            }
            let definitions = self.definitions(request, |name, _| name == class);
            let served = self
                .through(request, &definitions, "class")
                .map(|served| Served { confidence: Confidence::Likely, ..served });
            return if definitions.is_empty() { guess(request) } else { served };
        }
        let defaults = self.definitions(request, |_, is_default| is_default && request.takes_default);
        let takers = self.watchers(request, &request.path, |install| install.serves_classless());
        let closeness = nearest(
            &request.path,
            defaults
                .iter()
                .map(|default| (true, default.path()))
                .chain(takers.iter().map(|taker| (false, taker.place()))),
            |&(_, path)| path,
        );
        match closeness.first() {
            Some((true, _)) => self.through(request, &defaults, "the default class"),
            Some((false, _)) => certain(&takers, "it has no class, and such Ingresses are taken by"),
            None if !request.takes_default
                && self.installs.all.iter().any(|install| install.site.subject.is_stored()) =>
            {
                None
            }
            None => guess(request),
        }
    }

    fn definitions(&self, request: &Request, matches: impl Fn(&str, bool) -> bool) -> Vec<Definition<'_>> {
        let objects = self.classes.nearest(&request.path, |class| matches(&class.name, class.is_default));
        let objects = objects.into_iter().map(|class| Definition::Object(class));
        let created =
            |install: &Install| install.classes.iter().position(|(name, is_default)| matches(name, *is_default));
        let released = self.releases.nearest(&request.path, |install| created(install).is_some());
        let released = released
            .into_iter()
            .filter_map(|install| Some(Definition::Release(install, &install.classes[created(install)?].0)));
        nearest(&request.path, objects.chain(released), Definition::path)
    }

    /// The matching installs nearest to `path` that watch the Ingress's namespace.
    fn watchers(&self, request: &Request, path: &str, matches: impl Fn(&Install) -> bool) -> Vec<&Install> {
        let watches = |install: &Install| {
            install.scope.namespace.is_none()
                || request.namespace.is_none()
                || install.scope.namespace == request.namespace
        };
        self.installs.nearest(path, |install| matches(install) && watches(install))
    }

    fn through(&self, request: &Request, definitions: &[Definition<'_>], role: &str) -> Option<Served> {
        let outcomes: Vec<Option<Served>> =
            definitions.iter().map(|definition| self.follow(request, definition, role)).collect();
        let is_disputed = outcomes.iter().any(Option::is_none);
        let served = outcomes.into_iter().flatten().next()?;
        if !is_disputed {
            return Some(served);
        }
        let reason = format!("{}, but other files here give that class to another controller", served.reason);
        Some(Served {
            confidence: if request.has_annotations { Confidence::Likely } else { Confidence::Possible },
            reason,
            ..served
        })
    }

    fn follow(&self, request: &Request, definition: &Definition<'_>, role: &str) -> Option<Served> {
        let class = match definition {
            Definition::Release(install, name) => {
                return certain(&[install], &format!("{role} `{}` is created by", words::brief(name)));
            }
            Definition::Object(class) => class,
        };
        let claims = |install: &Install| {
            install.scope.controller_value == class.controller
                || (install.scope.by_name && install.scope.class_name == class.name)
        };
        let name = words::brief(&class.name);
        if self.installs.all.iter().any(claims) {
            return certain(&self.watchers(request, &class.path, claims), &format!("{role} `{name}` leads to"));
        }
        let is_upstream = class.controller.starts_with(CONTROLLER_VALUE)
            || class.controller.contains("approuting.kubernetes.azure.com/");
        is_upstream.then(|| {
            served(
                Confidence::Likely,
                format!(
                    "{role} `{name}` names the controller {}, whose workload is not in the input",
                    words::brief(&class.controller)
                ),
            )
        })
    }
}

fn served(confidence: Confidence, reason: String) -> Served {
    Served { confidence, reason, annotation_prefix: PREFIX.to_owned() }
}

fn certain(installs: &[&Install], lead: &str) -> Option<Served> {
    let install = installs.iter().find(|install| install.build.is_retired())?;
    let place =
        install.site.location.as_ref().map_or_else(String::new, |location| format!(" in {}", location.source.path));
    let mut served = served(Confidence::Certain, format!("{lead} {}{place}", install.site.subject));
    served.annotation_prefix = install.scope.annotation_prefix.clone().unwrap_or(served.annotation_prefix);
    Some(served)
}

/// For an Ingress whose class nothing in the input defines.
fn guess(request: &Request) -> Option<Served> {
    let class = request.class().filter(|class| !is_placeholder(class)).unwrap_or_default();
    if class == "webapprouting.kubernetes.azure.com" {
        return Some(served(Confidence::Likely, "its class is that of AKS application routing".to_owned()));
    }
    if class.split(['-', '.', '/']).any(|word| OTHER_CONTROLLERS.contains(&word)) {
        return None;
    }
    if request.has_annotations {
        return Some(served(
            Confidence::Likely,
            format!("it has {PREFIX} annotations, and nothing here says who serves it"),
        ));
    }
    let reason = || {
        format!(
            "class `{}` is not defined here, and F5's controller and Traefik use such names too",
            words::brief(class)
        )
    };
    (class.split('-').any(|word| word == "nginx") && !request.has_f5_annotations)
        .then(|| served(Confidence::Possible, reason()))
}
