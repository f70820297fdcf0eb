//! What a run produces. Plain data, which owns everything that a report needs.

mod coverage;
mod fault;
mod fix;
mod harvest;
mod report;
mod site;
pub mod words;

pub use coverage::{Coverage, Gap, Skip};
pub use fault::{Fault, Finding, RuleId, Severity};
pub use fix::{Action, Change, Fix, Operation, PathStep, Safety};
pub use harvest::{Facts, Harvest};
pub use report::{BaselineOutcome, Cluster, Counts, Fixable, Readiness, Report, RuleSummary, Verdict};
pub use site::{Excerpt, HelmRecord, Location, ObjectRef, Owner, Region, Rendering, Site, Source, Stored, Subject};
