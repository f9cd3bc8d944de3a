//! Jobs that `after` orders are never counted together: each set of them that can overlap must pass by itself.

use std::sync::Arc;

use super::{Criterion, Draft, Judgement, all_together};
use crate::container::Cores;
use crate::model::{NodeCounts, Overlap, Overlaps, Resources};
use crate::packing::Budget;

pub struct InTurns {
    pub overlaps: Arc<Overlaps>,
    pub cores: Cores,
    pub round: u32,
}

impl InTurns {
    fn each<'s>(&'s self, draft: &'s Draft) -> impl Iterator<Item = (Box<dyn Criterion + 's>, Draft)> {
        self.overlaps.sets.iter().map(|Overlap { jobs, scenario }| {
            (
                all_together(scenario, self.cores, self.round),
                Draft::new(jobs.iter().map(|&job| draft.jobs[job]).collect(), draft.nodes.clone()),
            )
        })
    }
}

impl Criterion for InTurns {
    fn counts_all_together(&self) -> bool {
        false
    }

    fn capacity(&self, _: &NodeCounts) -> Resources {
        Resources::UNLIMITED
    }

    fn has_room_for(&self, draft: &Draft) -> bool {
        self.each(draft).all(|(criterion, part)| criterion.has_room_for(&part))
    }

    fn passes_search(&self, draft: &mut Draft, is_probe: bool, budget: &mut Budget) -> bool {
        self.each(draft).all(|(criterion, mut part)| criterion.passes_search(&mut part, is_probe, budget))
    }

    fn passes_probe(&self, screened: &Draft, budget: &mut Budget) -> bool {
        self.each(screened).all(|(criterion, part)| criterion.passes_probe(&part, budget))
    }

    fn in_round(&self, round: u32) -> Box<dyn Criterion + '_> {
        Box::new(Self { overlaps: self.overlaps.clone(), cores: self.cores, round })
    }

    fn shortfall(&self, draft: &Draft, budget: &mut Budget) -> Option<u64> {
        self.each(draft).map(|(criterion, part)| criterion.shortfall(&part, budget)).sum()
    }

    fn trial_work(&self, draft: &Draft) -> Option<u64> {
        self.each(draft).map(|(criterion, part)| criterion.trial_work(&part)).sum()
    }

    fn judge(&self, draft: &mut Draft, work: u64) -> Judgement {
        Judgement {
            passes: self.each(draft).all(|(criterion, mut part)| criterion.judge(&mut part, work).passes),
            tally: None,
        }
    }
}
