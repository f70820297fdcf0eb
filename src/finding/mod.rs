//! What a run produces. Plain data, which owns everything that a report needs.

mod coverage;
mod fault;
mod harvest;
mod report;
mod site;
pub mod words;

pub use coverage::{Coverage, Gap, Skip};
pub use fault::{Fault, Finding, RuleId, Severity};
pub use harvest::{Facts, Harvest};
pub use report::{Counts, Readiness, Report, RuleSummary, Verdict};
pub use site::{Excerpt, Location, ObjectRef, Region, Site, Source, Subject};
