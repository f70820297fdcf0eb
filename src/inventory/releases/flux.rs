//! Reads Flux's HelmReleases, and the sources that say where their charts come from.

use foldhash::HashMap;

use super::recipe::{Base, HolderKind, Layer, Recipe, ValuesFrom};
use super::{ChartRelease, Declarer, Values, chart_name, owned_text};
use crate::document::Node;
use crate::inventory::Gather;
use crate::inventory::nearby::Nearby;
use crate::kubernetes::Object;

pub(super) const SOURCE_GROUP: &str = "source.toolkit.fluxcd.io";

/// The ways for a GitRepository to name a revision, of which the first that is set counts.
const GIT_REFERENCES: [&str; 4] =
    ["spec.ref.commit", "spec.ref.name", "spec.ref.tag", "spec.ref.branch"];

/// A HelmRepository, OCIRepository, GitRepository or other source.
pub(super) struct Source {
    id: SourceId,
    /// The file that declares it.
    path: String,
    url: Option<String>,
    tag: Option<String>,
    /// A range of tags, which wins over `tag`.
    semver: Option<String>,
    /// The digest of an OCI artifact, which wins over both.
    digest: Option<String>,
    /// The revision to fetch from a Git source.
    git_reference: Option<String>,
}

/// The namespace is left out, since a kustomization often sets it later.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct SourceId {
    kind: String,
    name: String,
}

/// How a HelmRelease names its source.
#[derive(Clone)]
pub(super) enum SourceRef {
    /// `spec.chart.spec.sourceRef`: the source holds the chart that the release names.
    Repository(SourceId),
    /// `spec.chartRef`: the source is the chart.
    Chart(SourceId),
}

impl Source {
    pub fn parse(object: &Object<'_>, gather: &Gather<'_>) -> Self {
        let name = object.name.unwrap_or_default();
        Self {
            id: SourceId { kind: object.kind.to_owned(), name: name.to_owned() },
            path: gather.path(),
            url: owned_text(object.root, "spec.url"),
            tag: owned_text(object.root, "spec.ref.tag"),
            semver: owned_text(object.root, "spec.ref.semver"),
            digest: owned_text(object.root, "spec.ref.digest"),
            git_reference: GIT_REFERENCES.iter().find_map(|path| owned_text(object.root, path)),
        }
    }
}

impl SourceId {
    fn parse(reference: Node<'_>) -> Option<Self> {
        Some(Self {
            kind: owned_text(reference, "kind").unwrap_or_default(),
            name: owned_text(reference, "name")?,
        })
    }

    /// Whether it holds files, among which a release names its chart by a path.
    fn holds_files(&self) -> bool {
        matches!(self.kind.as_str(), "GitRepository" | "Bucket")
    }
}

/// The release as far as the HelmRelease alone tells it. [`resolve`] adds what its source says.
pub(super) fn release(object: &Object<'_>, gather: &Gather<'_>) -> ChartRelease {
    let root = object.root;
    let chart = root.at("spec.chart.spec.chart");
    let at = chart.or(root.at("spec.chartRef.name")).unwrap_or(object.headline());
    let mut release = ChartRelease {
        name: release_name(object),
        namespace: root.text_at("spec.targetNamespace").or(object.namespace).map(str::to_owned),
        values: Values::from_node(root.at("spec.values")),
        recipe: recipe(root, gather),
        ..ChartRelease::new(Declarer::Flux, gather.site(at))
    };
    let Some(chart) = root.text_at("spec.chart.spec.chart") else {
        release.flux_source =
            root.at("spec.chartRef").and_then(SourceId::parse).map(SourceRef::Chart);
        return release;
    };
    let source = root.at("spec.chart.spec.sourceRef").and_then(SourceId::parse);
    if source.as_ref().is_some_and(SourceId::holds_files) {
        release.path = Some(chart.to_owned());
    }
    release.chart = Some(chart_name(chart));
    release.recipe.reference = Some(chart.to_owned());
    release.version = owned_text(root, "spec.chart.spec.version");
    release.flux_source = source.map(SourceRef::Repository);
    release
}

fn recipe(root: Node<'_>, gather: &Gather<'_>) -> Recipe {
    let mut recipe = Recipe {
        skips_crds: root.text_at("spec.install.crds") == Some("Skip")
            || root.bool_at("spec.install.skipCRDs") == Some(true),
        skips_schema: root.bool_at("spec.install.disableSchemaValidation") == Some(true),
        ..Recipe::default()
    };
    let source = root.at("spec.chart.spec.sourceRef").and_then(SourceId::parse);
    let holds_files = source.is_some_and(|source| source.holds_files());
    let base = if holds_files { Base::ChartRepository } else { Base::Chart };
    let may_be_missing = root.bool_at("spec.chart.spec.ignoreMissingValuesFiles") == Some(true);
    let older_form = root.at("spec.chart.spec.valuesFile");
    for file in older_form.into_iter().chain(root.items_at("spec.chart.spec.valuesFiles")) {
        recipe.add_file(file.text(), base, may_be_missing);
        recipe.replaces_defaults = true;
    }
    for entry in root.items_at("spec.valuesFrom") {
        let is_secret = entry.text_at("kind") == Some("Secret");
        recipe.layers.push(Layer::Object(ValuesFrom {
            kind: if is_secret { HolderKind::Secret } else { HolderKind::ConfigMap },
            name: owned_text(entry, "name").unwrap_or_default(),
            key: entry.text_at("valuesKey").unwrap_or("values.yaml").to_owned(),
            target_path: owned_text(entry, "targetPath"),
        }));
    }
    recipe.add_inline(root.at("spec.values"), gather);
    recipe.block_fields(root, &["spec.postRenderers"]);
    recipe
}

/// Flux calls a release `[TARGET_NAMESPACE-]NAME`, unless it is given a name.
fn release_name(object: &Object<'_>) -> Option<String> {
    if let Some(name) = object.root.text_at("spec.releaseName") {
        return Some(name.to_owned());
    }
    let name = object.name?;
    match object.root.text_at("spec.targetNamespace") {
        Some(namespace) => Some(format!("{namespace}-{name}")),
        None => Some(name.to_owned()),
    }
}

/// Completes each HelmRelease from the nearest source of the kind and name that it gives.
pub(super) fn resolve(releases: &mut [ChartRelease], sources: &[Source]) {
    let mut index: HashMap<&SourceId, Nearby<'_, &Source>> = HashMap::default();
    for source in sources {
        index.entry(&source.id).or_default().insert(&source.path, source);
    }
    for release in releases {
        let Some(reference) = release.flux_source.clone() else {
            continue;
        };
        let (SourceRef::Repository(id) | SourceRef::Chart(id)) = &reference;
        let source = index.get(id).and_then(|namesakes| namesakes.nearest(release.file()).next());
        match (&reference, source) {
            (SourceRef::Repository(_), Some(source)) => {
                release.repository = source.url.clone();
                release.revision = source.tag.clone();
                release.recipe.git_reference =
                    source.semver.clone().or(source.git_reference.clone());
            }
            (SourceRef::Repository(_), None) => {}
            (SourceRef::Chart(_), Some(source)) => {
                release.chart = source.url.as_deref().map(chart_name);
                release.repository = source.url.clone();
                release.version = source.semver.clone().or(source.tag.clone());
                release.recipe.reference = match (&source.url, &source.digest) {
                    (Some(url), Some(digest)) => Some(format!("{url}@{digest}")),
                    (url, _) => url.clone(),
                };
            }
            // Such a source is usually named after its chart.
            (SourceRef::Chart(id), None) => release.chart = Some(id.name.clone()),
        }
        if source.is_some() {
            release.flux_source = None;
        }
    }
}
