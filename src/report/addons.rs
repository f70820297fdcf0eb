//! The add-on table, as every format shows it.

use serde::Serialize;

use super::json::Place;
use super::terminal::Terminal;
use super::text::plain;
use crate::finding::{AddonEntry, AddonStatus, ObjectRef, Report};
use crate::kubernetes::Version;
use crate::kubernetes::addon::Claim;

pub(super) const COLUMNS: [&str; 5] = ["Add-on", "Version", "Place", "Range", "Status"];

/// The cells of one row. Their text is raw: each format escapes it.
pub(super) fn row(entry: &AddonEntry) -> [String; 5] {
    let version = entry.version.map_or("unknown".to_owned(), |version| version.to_string());
    let range = match entry.range {
        Some(range) if range.claim == Claim::Tested => format!("{range} (tested)"),
        Some(range) => range.to_string(),
        None => "unknown".to_owned(),
    };
    let status = match &entry.reason {
        Some(reason) => format!("{}: {reason}", entry.status.name()),
        None => entry.status.name().to_owned(),
    };
    [entry.addon.name.to_owned(), version, entry.place(), range, status]
}

pub(super) fn terminal_table<'e>(
    entries: impl IntoIterator<Item = &'e AddonEntry>,
    terminal: Terminal,
) -> String {
    let mut table = terminal.table(&COLUMNS);
    for entry in entries {
        table.add_row(row(entry).map(|cell| plain(&cell).into_owned()));
    }
    table.to_string()
}

/// The line of the summary, which counts the add-ons by their status.
pub(super) fn summary(report: &Report) -> Option<String> {
    let mut parts = Vec::new();
    for status in AddonStatus::ALL {
        let number = report.addons.iter().filter(|entry| entry.status == status).count();
        if number > 0 {
            parts.push(format!("{number} {}", status.name()));
        }
    }
    if parts.is_empty() {
        return None;
    }
    Some(format!("Add-ons on {}: {}.", report.target, parts.join(", ")))
}

#[derive(Serialize)]
pub(super) struct JsonEntry<'e> {
    id: &'e str,
    name: &'e str,
    version: Option<String>,
    place: String,
    range: Option<JsonRange>,
    status: AddonStatus,
    reason: Option<&'e str>,
    object: &'e ObjectRef,
    location: Option<Place<'e>>,
    context: Option<&'e str>,
}

#[derive(Serialize)]
struct JsonRange {
    line: String,
    kube_min: Option<Version>,
    kube_max: Option<Version>,
    claim: Claim,
    end_of_life: Option<&'static str>,
    source: &'static str,
    as_of: Option<&'static str>,
}

pub(super) fn json(entry: &AddonEntry) -> JsonEntry<'_> {
    let subject = &entry.site.subject;
    let range = entry.range.map(|range| JsonRange {
        line: range.line.to_string(),
        kube_min: range.min,
        kube_max: range.max,
        claim: range.claim,
        end_of_life: range.end_of_life,
        source: range.source,
        as_of: range.as_of,
    });
    JsonEntry {
        id: entry.addon.id,
        name: entry.addon.name,
        version: entry.version.map(|version| version.to_string()),
        place: entry.place(),
        range,
        status: entry.status,
        reason: entry.reason.as_deref(),
        object: &subject.object,
        location: entry.site.location.as_ref().map(Place::from),
        context: subject.source.context.as_deref(),
    }
}
