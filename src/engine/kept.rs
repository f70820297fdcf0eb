//! What the engine keeps about objects while they stream by.

use std::sync::Arc;

use super::replicas::Replicas;
use crate::finding::{RuleId, Subject, Topic};
use crate::inventory::Inventory;
use crate::inventory::definitions::Definition;
use crate::rules::SealedMemo;
use crate::source::{self, ScanOutput};

pub(super) type Output = ScanOutput<Kept>;

#[derive(Default)]
pub(super) struct Kept {
    /// Each memo, with its rule's position among the rules that run.
    pub memos: Vec<(usize, SealedMemo)>,
    /// Most files add nothing to the inventory, so it is made on first use.
    pub inventory: Option<Box<Inventory>>,
    /// The stored objects that have a Pod template, for the objects that they own to find.
    pub workloads: Vec<Arc<Subject>>,
    /// The CRDs of the kinds that the files use.
    pub definitions: Vec<Definition>,
    pub replicas: Replicas,
    pub unlisted: UnlistedInfos,
}

impl source::Kept for Kept {
    fn absorb(&mut self, later: Self) {
        if self.memos.is_empty() {
            self.memos = later.memos;
        } else {
            self.memos.extend(later.memos);
        }
        match (&mut self.inventory, later.inventory) {
            (Some(own), Some(later)) => own.absorb(*later),
            (None, later) => self.inventory = later,
            (Some(_), None) => {}
        }
        self.workloads.extend(later.workloads);
        self.replicas.absorb(later.replicas);
        self.definitions.extend(later.definitions);
        self.unlisted.absorb(later.unlisted);
    }
}

/// How many infos of one rule and topic there were.
#[derive(Clone, Copy)]
pub(super) struct InfoCount {
    pub rule: RuleId,
    pub topic: Topic,
    pub count: usize,
}

/// Infos that nothing will list, merge or suppress, so that a count is enough.
#[derive(Default)]
pub(super) struct UnlistedInfos(pub Vec<InfoCount>);

impl UnlistedInfos {
    pub fn absorb(&mut self, later: Self) {
        if self.0.is_empty() {
            *self = later;
            return;
        }
        for infos in later.0 {
            self.add(infos);
        }
    }

    pub fn add(&mut self, infos: InfoCount) {
        match self.0.iter_mut().find(|own| own.rule == infos.rule && own.topic == infos.topic) {
            Some(own) => own.count += infos.count,
            None => self.0.push(infos),
        }
    }
}
