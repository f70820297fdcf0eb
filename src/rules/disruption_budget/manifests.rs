//! Judges the budgets in manifests by the workloads that are deployed with them.
//!
//! Files do not show every Pod, nor what scales a workload later, so nothing here is an error.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::diagnostics;
use super::overlap::{self, Selection};
use super::rescaled::Rescaled;
use crate::finding::{Diagnostic, ReleaseName, Rendering, Site, Source, Subject};
use crate::inventory::ancestors;
use crate::inventory::budgets::Budget;
use crate::inventory::pods::ControllerKind;
use crate::inventory::workloads::{Autoscaler, Workload};
use crate::kubernetes::LabelIndex;
use crate::rules::contract::Finish;

pub(super) fn judge_all(budgets: &[&Budget], rescaled: &[Rescaled], finish: &mut Finish<'_>) {
    let workloads = finish.workloads();
    let mut neighbours = Neighbours::new(&workloads.manifests, budgets);
    let counts = Counts::new(&workloads.autoscalers, rescaled);
    // A base that an overlay builds on is never deployed as it is written.
    let overlays = budgets.iter().filter(|budget| is_in_overlay(&budget.site.subject.source));
    let built: HashSet<&str> =
        overlays.filter_map(|budget| file_of(&budget.selector_site)).collect();

    let mut selections = Vec::new();
    for &budget in budgets {
        let source = &budget.site.subject.source;
        if source.rendering.is_none() && built.contains(source.repository_path.as_str()) {
            continue;
        }
        let mut selected = neighbours.selected_by(budget);
        if let Some(diagnostic) = refusal(budget, &selected, &counts) {
            finish.report(budget.site.clone(), diagnostic);
        }
        selected.retain(|workload| is_drained(workload));
        selections.push(Selection { budget, items: selected });
    }
    for overlap in overlap::find(&selections) {
        let diagnostic = diagnostics::shares_pods(&overlap.others);
        let site = overlap.budget.selector_site.clone();
        finish.report(site, diagnostics::with_owners(diagnostic, &overlap.shared));
    }
}

fn is_in_overlay(source: &Source) -> bool {
    source.rendering.as_ref().is_some_and(|rendering| rendering.is_overlay)
}

fn file_of(site: &Site) -> Option<&str> {
    Some(&site.location.as_ref()?.source.repository_path)
}

fn is_drained(workload: &Workload) -> bool {
    workload.kind != ControllerKind::DaemonSet && workload.replicas != Some(0)
}

fn refusal(budget: &Budget, selected: &[&Workload], counts: &Counts<'_>) -> Option<Diagnostic> {
    let limit = budget.limit;
    if !selected.iter().any(|workload| is_drained(workload)) {
        return None;
    }
    if counts.is_patched(&budget.site.subject) {
        return None;
    }
    let (scaled, unscaled): (Vec<&Workload>, Vec<&Workload>) =
        selected.iter().partition(|workload| workload.kind == ControllerKind::Replicated);
    if let Some(first) = unscaled.first()
        && limit.needs_scale()
    {
        let diagnostic = diagnostics::uncountable(limit, Some(first.kind));
        return Some(diagnostics::with_owners(diagnostic, &unscaled));
    }
    // A Job's Pods come and go, but a DaemonSet's add a number that files do not show.
    if scaled.is_empty() || unscaled.iter().any(|other| other.kind == ControllerKind::DaemonSet) {
        return None;
    }

    // Files that define one workload twice are alternatives, and the larger gets the benefit.
    let mut by_name = BTreeMap::new();
    for workload in &scaled {
        let replicas = match counts.fewest_replicas(workload) {
            Some(replicas) => replicas,
            None if limit.is_absolute() => 1,
            None => return None,
        };
        let most = by_name.entry(&workload.subject.object).or_insert(replicas);
        *most = replicas.max(*most);
    }
    let pods = by_name.values().sum();
    if limit.allowance(pods, pods).allowed > 0 {
        return None;
    }
    let autoscaler = scaled.iter().find_map(|workload| counts.autoscaler(workload));
    let mut diagnostic = diagnostics::too_strict(limit, pods, true, autoscaler);
    if unscaled.is_empty() {
        diagnostic = diagnostic.fix(budget.allow_one.clone());
    }
    Some(diagnostics::with_owners(diagnostic, &scaled))
}

/// Objects that are taken to be deployed together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bundle<'i> {
    /// A chart with one set of values, or an overlay.
    Rendering {
        root: &'i str,
        variant: Option<&'i str>,
        releases: &'i [ReleaseName],
    },
    File(&'i str),
    Folder(&'i str),
}

impl<'i> Bundle<'i> {
    /// The bundles that an input is in, the narrowest first.
    fn all_of(source: &'i Source) -> Vec<Self> {
        if let Some(rendering) = &source.rendering {
            let Rendering { root, variant, releases, .. } = &**rendering;
            return vec![Self::Rendering { root, variant: variant.as_deref(), releases }];
        }
        let path = source.path.as_str();
        if source.file.is_none() {
            return vec![Self::File(path)];
        }
        vec![Self::File(path), Self::Folder(ancestors(path).nth(1).unwrap_or_default())]
    }
}

/// The namespaces that a search covers. A manifest with none gets one when it is applied.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Within<'i> {
    Namespace(Option<&'i str>),
    AnyNamespace,
}

impl<'i> Within<'i> {
    /// The searches that find an object.
    fn finding(subject: &'i Subject) -> [Self; 2] {
        [Self::Namespace(subject.object.namespace.as_deref()), Self::AnyNamespace]
    }

    /// The searches for the neighbours of an object, the likelier first.
    fn around(subject: &'i Subject) -> [Self; 2] {
        match subject.object.namespace.as_deref() {
            Some(namespace) => [Self::Namespace(Some(namespace)), Self::Namespace(None)],
            None => [Self::Namespace(None), Self::AnyNamespace],
        }
    }
}

#[derive(Default)]
struct Group<'i> {
    workloads: Vec<&'i Workload>,
    /// It is made when a budget first searches the group.
    index: Option<LabelIndex>,
}

/// The workloads of each bundle that has a budget.
struct Neighbours<'i>(HashMap<(Bundle<'i>, Within<'i>), Group<'i>>);

impl<'i> Neighbours<'i> {
    fn new(workloads: &'i [Workload], budgets: &[&'i Budget]) -> Self {
        let sources = budgets.iter().map(|budget| &budget.site.subject.source);
        let searched: HashSet<Bundle<'i>> =
            sources.flat_map(|source| Bundle::all_of(source)).collect();
        let mut groups: HashMap<_, Group<'_>> = HashMap::default();
        for workload in workloads {
            let bundles = Bundle::all_of(&workload.subject.source);
            for bundle in bundles.into_iter().filter(|bundle| searched.contains(bundle)) {
                for within in Within::finding(&workload.subject) {
                    groups.entry((bundle, within)).or_default().workloads.push(workload);
                }
            }
        }
        Self(groups)
    }

    /// What a budget selects in the narrowest group in which it selects anything.
    fn selected_by(&mut self, budget: &'i Budget) -> Vec<&'i Workload> {
        let subject = &budget.site.subject;
        for bundle in Bundle::all_of(&subject.source) {
            for within in Within::around(subject) {
                let Some(Group { workloads, index }) = self.0.get_mut(&(bundle, within)) else {
                    continue;
                };
                let index = index.get_or_insert_with(|| {
                    LabelIndex::new(workloads.iter().map(|workload| &workload.labels))
                });
                let positions = index.select(&budget.selector);
                if !positions.is_empty() {
                    return positions.into_iter().map(|position| workloads[position]).collect();
                }
            }
        }
        Vec::new()
    }
}

/// Where an autoscaler is, and the kind and name of what it scales. With no bundle, it is in any
/// plain file.
type Scaling<'i> = (Option<Bundle<'i>>, Within<'i>, &'i str, &'i str);

/// What decides a workload's replicas besides its own manifest.
struct Counts<'i> {
    autoscalers: HashMap<Scaling<'i>, &'i Autoscaler>,
    rescaled: HashSet<&'i Rescaled>,
}

impl<'i> Counts<'i> {
    fn new(all: &'i [Autoscaler], rescaled: &'i [Rescaled]) -> Self {
        let mut autoscalers = HashMap::default();
        for scaler in all {
            let subject = &scaler.site.subject;
            for bundle in places(&subject.source) {
                for within in Within::finding(subject) {
                    let scaling = (bundle, within, &*scaler.target_kind, &*scaler.target_name);
                    let highest: &mut &Autoscaler = autoscalers.entry(scaling).or_insert(scaler);
                    if scaler.floor > highest.floor {
                        *highest = scaler;
                    }
                }
            }
        }
        Self { autoscalers, rescaled: rescaled.iter().collect() }
    }

    /// Whether a kustomization may change an object's numbers. A rendering has the final ones.
    fn is_patched(&self, subject: &Subject) -> bool {
        let name = Rescaled::Named(subject.object.name.clone().unwrap_or_default());
        subject.source.rendering.is_none()
            && (self.rescaled.contains(&Rescaled::Any) || self.rescaled.contains(&name))
    }

    fn autoscaler(&self, workload: &Workload) -> Option<&'i Autoscaler> {
        let subject = &workload.subject;
        let kind = subject.object.kind.as_deref()?;
        let name = subject.object.name.as_deref()?;
        for bundle in places(&subject.source) {
            for within in Within::around(subject) {
                if let Some(&autoscaler) = self.autoscalers.get(&(bundle, within, kind, name)) {
                    return Some(autoscaler);
                }
            }
        }
        None
    }

    /// Gives nothing where the files do not show it.
    fn fewest_replicas(&self, workload: &Workload) -> Option<u64> {
        if self.is_patched(&workload.subject) {
            return None;
        }
        match self.autoscaler(workload) {
            Some(autoscaler) if self.is_patched(&autoscaler.site.subject) => None,
            Some(autoscaler) => autoscaler.floor,
            None => workload.replicas,
        }
    }
}

/// Where to look for an autoscaler. An overlay in another folder may add one to a plain file.
fn places(source: &Source) -> Vec<Option<Bundle<'_>>> {
    let mut places: Vec<_> = Bundle::all_of(source).into_iter().map(Some).collect();
    if source.rendering.is_none() {
        places.push(None);
    }
    places
}
