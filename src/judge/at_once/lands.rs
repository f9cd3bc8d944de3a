//! The simulated scheduler starts everything, in as many submit orders as the confidence asks.

use super::{Criterion, Draft, Judgement, Packs};
use crate::container::Cores;
use crate::model::{NodeCounts, Resources};
use crate::packing::Budget;
use crate::scheduler::Workload;
use crate::simulation::at_once::{Experiment, FEWEST_REPORTED_TRIALS, Family};

/// A screening gets the trials that this much work pays for. On a small cluster, that is all of them.
const SCREEN_WORK: u64 = 1_500_000;
/// Where trials are dear, a screening only finds where to look, and the probe steps back from there.
const FEWEST_SCREEN_TRIALS: u32 = 3;
/// A draft that never fails in 60 trials very likely meets a confidence of 95%.
const PROBE_WORK: u64 = 150_000_000;
const FEWEST_PROBE_TRIALS: u32 = 60;
/// A shortfall is a mean and not a rare event, so a quarter of a screening's trials will do, or this many.
const SHORTFALL_TRIALS: u32 = 8;
/// Standard deviations by which the first round must clear the confidence. Each later round takes one more.
const MARGIN: u32 = 2;

#[derive(Clone, Copy)]
pub struct Lands<'a> {
    /// Whatever lands also packs, and has its bounds.
    pub packs: Packs<'a>,
    /// Each later round of a search has other trials, and a wider margin.
    pub(super) round: u32,
}

impl<'a> Lands<'a> {
    pub fn new(packs: Packs<'a>) -> Self {
        Self { packs, round: 0 }
    }

    fn experiment<'w>(&'w self, workload: &'w Workload, nodes: &'w NodeCounts, family: Family) -> Experiment<'w> {
        let plain = Experiment::new(self.packs.scenario, workload, nodes, family);
        Experiment { spare: self.packs.spare, ..plain }
    }

    /// The trials that a judgement rests on.
    pub fn reported<'w>(&'w self, workload: &'w Workload, nodes: &'w NodeCounts, work: u64) -> Experiment<'w> {
        let work = self.packs.scenario.search.afford(work);
        self.experiment(workload, nodes, Family::Report).within(work, FEWEST_REPORTED_TRIALS)
    }

    fn searched<'w>(&'w self, workload: &'w Workload, nodes: &'w NodeCounts, is_probe: bool) -> Experiment<'w> {
        let (work, fewest) =
            if is_probe { (PROBE_WORK, FEWEST_PROBE_TRIALS) } else { (SCREEN_WORK, FEWEST_SCREEN_TRIALS) };
        self.experiment(workload, nodes, Family::Search(self.round))
            .within(self.packs.scenario.search.afford(work), fewest)
    }

    fn workload(&self, draft: &Draft) -> Workload {
        Workload::of(self.packs.scenario, &draft.jobs)
    }

    fn lands(&self, experiment: Experiment<'_>, budget: &mut Budget) -> bool {
        let search = &self.packs.scenario.search;
        let deviation = (f64::from(experiment.trials) * search.confidence * (1.0 - search.confidence)).sqrt();
        let margin = f64::from(MARGIN + self.round) * deviation;
        let (passed, trials) =
            experiment.passes(search.allowed_failures(experiment.trials).saturating_sub(margin as u32));
        budget.spend(2000 + (trials + 1) * experiment.trial_work());
        passed
    }

    /// A scheduler that ignores cores lands what does not pack, and a plan must not rely on that.
    fn must_also_pack(&self) -> bool {
        self.packs.cores == Cores::MustFit && !self.packs.scenario.cluster.counts_cores()
    }
}

impl Criterion for Lands<'_> {
    fn capacity(&self, nodes: &NodeCounts) -> Resources {
        self.packs.capacity(nodes)
    }

    fn has_room_for(&self, draft: &Draft) -> bool {
        self.packs.has_room_for(draft)
    }

    fn passes_search(&self, draft: &mut Draft, is_probe: bool, budget: &mut Budget) -> bool {
        budget.spend(100 + 20 * draft.jobs.len() as u64);
        self.has_room_for(draft)
            && self.lands(self.searched(&self.workload(draft), &draft.nodes, is_probe), budget)
            && (!self.must_also_pack() || self.packs.passes_search(draft, is_probe, budget))
    }

    fn passes_probe(&self, screened: &Draft, budget: &mut Budget) -> bool {
        let workload = self.workload(screened);
        let [screening, probe] = [false, true].map(|is_probe| self.searched(&workload, &screened.nodes, is_probe));
        screening.trials == probe.trials || self.lands(probe, budget)
    }

    fn in_round(&self, round: u32) -> Box<dyn Criterion + '_> {
        Box::new(Self { round, ..*self })
    }

    /// Millicores left pending, in the mean.
    fn shortfall(&self, draft: &Draft, budget: &mut Budget) -> Option<u64> {
        let workload = self.workload(draft);
        let screening = self.searched(&workload, &draft.nodes, false);
        let few = Experiment { trials: screening.trials.min(SHORTFALL_TRIALS.max(screening.trials / 4)), ..screening };
        budget.spend(u64::from(few.trials) * few.trial_work());
        let tally = few.count();
        let pending = draft
            .jobs
            .iter()
            .zip(&tally.jobs)
            .map(|(job, got)| (f64::from(job.executors) - tally.mean_started(got)) * job.executor.cpu.0 as f64);
        Some(pending.sum::<f64>().ceil() as u64)
    }

    fn fill(&self, draft: &Draft, trials: u32) -> Option<f64> {
        Some(Experiment { trials, ..self.experiment(&self.workload(draft), &draft.nodes, Family::Search(0)) }.fill())
    }

    fn trial_work(&self, draft: &Draft) -> Option<u64> {
        Some(self.experiment(&self.workload(draft), &draft.nodes, Family::Report).trial_work())
    }

    fn judge(&self, draft: &mut Draft, work: u64) -> Judgement {
        let tally = self.reported(&self.workload(draft), &draft.nodes, work).measure();
        let passes = tally.meets(&self.packs.scenario.search)
            && (!self.must_also_pack() || self.packs.judge(draft, work).passes);
        Judgement { passes, tally: Some(tally) }
    }
}
