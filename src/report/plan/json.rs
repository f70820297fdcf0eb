//! The runbook as JSON. Fields may be added, but never renamed or removed.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::addons::upgrade_json;
use crate::finding::{Finding, Report};
use crate::plan::{Assignment, Plan, Task};
use crate::report::json::Entry;
use crate::report::{addons, write_json};

const SCHEMA_VERSION: u32 = 1;

pub(super) fn write(report: &Report, plans: &[Plan<'_>], out: &mut dyn Write) -> io::Result<()> {
    let document = json!({
        "schema_version": SCHEMA_VERSION,
        "target": report.target,
        "verdict": report.verdict(),
        "plans": each(plans, plan),
        "notes": report.coverage.notes,
    });
    write_json(&document, out)
}

fn each<T>(items: &[T], convert: impl Fn(&T) -> Value) -> Value {
    items.iter().map(convert).collect()
}

fn plan(plan: &Plan<'_>) -> Value {
    let (schedule, adoption) = (&plan.schedule, &plan.adoption);
    json!({
        "context": plan.cluster.map(|cluster| &cluster.context),
        "from": plan.from,
        "verdict": plan.verdict,
        "platform": plan.platform,
        "support": plan.support,
        "first": work(&schedule.first),
        "hops": each(&schedule.hops, |hop| {
            json!({"from": hop.from, "to": hop.to, "before": work(&hop.before), "after": work(&hop.after)})
        }),
        "later": each(&schedule.later, |(version, due)| json!({"version": version, "before": work(due)})),
        "undated": work(&schedule.undated),
        "pools": each(&plan.pools, super::drains::json),
        "steps": plan.steps,
        "addons": each(&plan.addons.entries, |entry| json!(addons::json(entry))),
        "addon_upgrades": each(&plan.addons.upgrades, upgrade_json),
        "nodes": plan.nodes,
        "user_namespaces": {
            "ready": each(&adoption.ready, workload),
            "review": each(&adoption.review, workload),
            "blocked": each(&adoption.blocked, workload),
        },
        "checks": plan.checks.iter().chain(&plan.optional_checks).collect::<Vec<_>>(),
        "gaps": plan.gaps,
        "unseen": plan.unseen,
    })
}

fn work(assignments: &[Assignment<'_>]) -> Value {
    let task =
        |task: &Task<'_>| json!({"timing": task.timing, "finding": Entry::from(task.finding)});
    each(
        assignments,
        |Assignment { owner, tasks }| json!({"owner": owner.to_string(), "tasks": each(tasks, task)}),
    )
}

fn workload(finding: &&Finding) -> Value {
    json!({"object": finding.site.subject.object, "place": finding.site.place(), "reason": finding.diagnostic.message})
}
