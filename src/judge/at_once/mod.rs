//! What a draft must do where jobs run all at once. A search for splits asks nothing else of a draft.

mod in_turns;
mod lands;
mod pack;
mod packs;

use in_turns::InTurns;
pub use lands::Lands;
pub use pack::{JobPacker, pack};
pub use packs::Packs;

use super::{Depth, Draft};
use crate::container::{Cores, total_size};
use crate::model::{JobId, NodeCounts, Overlaps, Resources, Scenario};
use crate::packing::Budget;
use crate::simulation::at_once::Tally;

/// The last word on a draft. At `JUDGING_WORK` it is the one that `check` gives.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub passes: bool,
    /// Where submit orders were simulated.
    pub tally: Option<Tally>,
}

/// Several seconds. A scenario so large that its trials cost more gets fewer, and says so.
pub const JUDGING_WORK: u64 = 8_000_000_000;

pub trait Criterion: Sync {
    /// Whether a draft that passes has all its jobs on the nodes at once, so that packing them all bounds it.
    fn counts_all_together(&self) -> bool {
        true
    }

    /// No draft on these nodes passes with more than this in all.
    fn capacity(&self, nodes: &NodeCounts) -> Resources;

    /// Where it had to be packed, the draft keeps the packing.
    fn passes(&self, draft: &mut Draft, depth: Depth, budget: &mut Budget) -> bool {
        match depth {
            Depth::Screen => self.passes_search(draft, false, budget),
            Depth::Probe => self.passes_search(draft, true, budget),
            Depth::Confirm => self.passes_search(draft, false, budget) && self.judge(draft, JUDGING_WORK).passes,
        }
    }

    /// With a margin, on trials that the last word does not use. A probe has more of them than a screening.
    fn passes_search(&self, draft: &mut Draft, is_probe: bool, budget: &mut Budget) -> bool;

    /// Whether a draft that has passed its screening also passes a probe.
    fn passes_probe(&self, screened: &Draft, budget: &mut Budget) -> bool;

    /// The same criterion for a search that has been overruled so many times. It has other trials, and a wider margin.
    fn in_round(&self, round: u32) -> Box<dyn Criterion + '_>;

    /// How far it is from passing, in any unit: 0 where a few trials find no fault. `None` where there are no degrees.
    fn shortfall(&self, draft: &Draft, budget: &mut Budget) -> Option<u64>;

    /// The part of it that starts before anything is refused, in the worst of so many trials.
    fn fill(&self, _draft: &Draft, _trials: u32) -> Option<f64> {
        None
    }

    /// The work of one trial, or `None` where nothing is simulated.
    fn trial_work(&self, draft: &Draft) -> Option<u64>;

    /// With no margin, on trials that no search sees, and on as many as `work` pays for.
    fn judge(&self, draft: &mut Draft, work: u64) -> Judgement;

    fn has_room_for(&self, draft: &Draft) -> bool {
        total_size(&draft.jobs).fits_in(self.capacity(&draft.nodes))
    }
}

/// The jobs land or, at confidence 0, they pack.
pub fn criterion(scenario: &Scenario, cores: Cores) -> Box<dyn Criterion + '_> {
    match Overlaps::of(scenario) {
        Some(overlaps) => Box::new(InTurns { overlaps: overlaps.into(), cores, round: 0 }),
        None => all_together(scenario, cores, 0),
    }
}

fn all_together(scenario: &Scenario, cores: Cores, round: u32) -> Box<dyn Criterion + '_> {
    let packs = Packs::new(scenario, cores);
    if scenario.search.simulates() { Box::new(Lands { packs, round }) } else { Box::new(packs) }
}

/// With today's settings. `None` where no job is ever short, or nothing is simulated.
pub(super) fn most_often_short(scenario: &Scenario) -> Option<JobId> {
    /// Enough to tell one job from another.
    const WORK: u64 = 50_000_000;
    let tally = criterion(scenario, Cores::AsScheduled).judge(&mut Draft::today(scenario), WORK).tally?;
    let short = scenario.by_name.iter().map(|&job| (job, tally.jobs[job].short.both()));
    short.filter(|&(_, orders)| orders > 0).max_by_key(|&(_, orders)| orders).map(|(job, _)| job)
}
