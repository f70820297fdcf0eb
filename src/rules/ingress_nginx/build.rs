//! Tells the retired controller from its forks and from look-alikes, by image or by chart.

use globset::GlobSet;

use crate::kubernetes::{Image, Release, TIMELINE};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Build {
    Retired {
        version: Option<Release>,
        /// Where a chart's version gives only a bound: the newest release that it can be.
        at_most: Option<Release>,
        distribution: Option<Distribution>,
    },
    /// The same program, with someone else's fixes.
    Fork(&'static str),
    /// F5's controller or Traefik, which may answer to the same class names.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Distribution {
    Rke2,
    Aks,
    MicroK8s,
}

impl Build {
    pub fn retired(version: Option<Release>) -> Self {
        match version {
            Some(version) if version > TIMELINE.ingress_nginx.last_release => {
                Self::Fork("a build newer than the last upstream release")
            }
            _ => Self::Retired { version, at_most: None, distribution: None },
        }
    }

    pub fn shipped_by(self, shipper: Option<Distribution>) -> Self {
        match self {
            Self::Retired { version, at_most, distribution } => {
                Self::Retired { version, at_most, distribution: shipper.or(distribution) }
            }
            other => other,
        }
    }

    pub fn is_retired(&self) -> bool {
        matches!(self, Self::Retired { .. })
    }

    pub fn version(&self) -> Option<Release> {
        match self {
            Self::Retired { version, .. } => *version,
            _ => None,
        }
    }

    /// The build in an image that is known to hold ingress-nginx or a fork of it.
    pub fn of_image(reference: &str, version: Option<Release>, patched: &GlobSet) -> Self {
        let image = Image::parse(reference);
        let tag = image.tag.unwrap_or_default();
        if patched.is_match(reference) || patched.is_match(image.repository) {
            return Self::Fork("an image that your configuration lists as patched");
        }
        let shipper = if tag.contains("-hardened") {
            Some(Distribution::Rke2)
        } else {
            reference.starts_with("mcr.microsoft.com/").then_some(Distribution::Aks)
        };
        fork_at(image.repository)
            .or_else(|| fork_tagged(tag))
            .map_or_else(|| Self::retired(version).shipped_by(shipper), Self::Fork)
    }

    /// The build that a chart installs by default. `repository` is empty where it is not known.
    pub fn of_chart(name: &str, repository: &str, version: &str) -> Option<Self> {
        let name = name.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let release = Release::parse(version.trim_start_matches('='));
        let is_old_stable =
            ["charts.helm.sh/stable", "kubernetes-charts.storage.googleapis.com", "kubernetes/ingress-nginx"];
        let build = match name {
            "ingress-nginx" => match release.and_then(controller_of_chart) {
                None => Self::Retired { version: None, at_most: newest_controller_of(version), distribution: None },
                known => Self::retired(known),
            },
            "rke2-ingress-nginx" => Self::retired(None).shipped_by(Some(Distribution::Rke2)),
            "nginx-ingress-controller" if repository.is_empty() || repository.contains("bitnami") => {
                Self::retired(None)
            }
            // F5's chart has the name of the old stable chart, so the repository decides.
            "nginx-ingress" if is_old_stable.iter().any(|known| repository.contains(known)) => Self::retired(None),
            "nginx-ingress" if repository.contains("nginx") => Self::Other,
            _ => return None,
        };
        Some(
            fork_at(repository)
                .or_else(|| fork_tagged(version))
                .filter(|_| build != Self::Other)
                .map_or(build, Self::Fork),
        )
    }
}

pub(super) fn is_controller_image(image: Image<'_>) -> bool {
    let name = image.name();
    let is_flattened = |stem| {
        name.strip_prefix(stem).is_some_and(|rest| {
            ["", "-chroot", "-fips", "-amd64", "-arm", "-arm64", "-ppc64le", "-s390x"].contains(&rest)
        })
    };
    let in_project = [
        "ingress-nginx/controller",
        "ingress-nginx/controller-chroot",
        "k8s-staging-ingress-nginx/controller",
        "k8s-staging-ingress-nginx/controller-chroot",
    ];
    is_flattened("nginx-ingress-controller")
        || is_flattened("ingress-nginx-controller")
        || in_project.iter().any(|path| image.path_ends_with(path))
}

fn fork_at(repository: &str) -> Option<&'static str> {
    let forks = [
        ("cgr.dev/", "Chainguard's fork"),
        ("chainguard", "Chainguard's fork"),
        ("forkline", "Forkline's fork"),
        ("deckhouse", "Deckhouse's build"),
        ("registry.gitlab.com/gitlab-org/", "GitLab's build"),
    ];
    forks.iter().find(|(sign, _)| repository.contains(sign)).map(|&(_, name)| name)
}

fn fork_tagged(tag: &str) -> Option<&'static str> {
    [("chainguard", "Chainguard's fork"), ("-prime", "SUSE's Prime build")]
        .iter()
        .find(|(sign, _)| tag.contains(sign))
        .map(|&(_, name)| name)
}

/// From 4.10 on, chart 4.X.Y ships controller 1.X.Y. Of the older charts only some are known.
fn controller_of_chart(chart: Release) -> Option<Release> {
    Some(match chart {
        Release(4, minor @ 10.., patch) => Release(1, minor, patch),
        Release(5.., ..) => chart,
        Release(4, 9, 1) => Release(1, 9, 6),
        Release(4, 8, 3) => Release(1, 9, 4),
        Release(4, 7, 1) => Release(1, 8, 1),
        Release(4, 0, 1) => Release(1, 0, 0),
        Release(3, 41, 0) => Release(0, 51, 0),
        _ => return None,
    })
}

/// The newest controller that an old chart, or a range within one line such as `4.11.x`, can ship.
fn newest_controller_of(chart: &str) -> Option<Release> {
    let Release(major, minor, _) =
        Release::parse(chart.trim_start_matches(['~', '=']).trim_end_matches(['x', 'X', '*']).trim_end_matches('.'))?;
    match (major, minor) {
        (4, 10..) => Some(Release(1, minor, u32::MAX)),
        (..=4, _) => Some(Release(1, 9, u32::MAX)),
        _ => None,
    }
}
