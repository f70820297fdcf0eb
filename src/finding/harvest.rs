//! All that is kept of the objects that have streamed by.

use std::any::Any;

use super::{Coverage, Finding, Gap};

/// Small facts about objects, in input order, for the rules that relate one object to another.
#[derive(Default)]
pub struct Facts(Vec<Box<dyn Any + Send + Sync>>);

impl Facts {
    pub fn add(&mut self, fact: impl Any + Send + Sync) {
        self.0.push(Box::new(fact));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn all<T: Any>(&self) -> Vec<&T> {
        self.0.iter().filter_map(|fact| fact.downcast_ref()).collect()
    }
}

#[derive(Default)]
pub struct Harvest {
    pub findings: Vec<Finding>,
    pub facts: Facts,
    pub coverage: Coverage,
}

impl Harvest {
    pub fn of_gap(gap: Gap) -> Self {
        Self { coverage: Coverage { gaps: vec![gap], ..Coverage::default() }, ..Self::default() }
    }

    pub fn absorb(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.facts.0.extend(other.facts.0);
        self.coverage.absorb(other.coverage);
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.absorb(other);
        self
    }
}
