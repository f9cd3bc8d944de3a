//! How good a value one sizing can reach and still pass the criterion.

use std::slice;

use super::limit::Limit;
use super::scale::Scale;
use super::splits::Splits;
use super::value::{Ladder, Value};
use crate::answer::Objective;
use crate::container::total_size;
use crate::judge::at_once::Criterion;
use crate::judge::{Depth, Draft, Sizing};
use crate::model::{NodeCounts, Scenario};
use crate::packing::Budget;

/// With more ways than this to pick a number of nodes from the pools, only the likely ones are tried.
const MOST_MIXES: usize = 12;
/// Whatever a trial costs, setting it up costs about this.
const LEAST_TRIAL_WORK: u64 = 5000;
const DEAR_TRIAL: u64 = 100_000;
/// A search that only wants the limit's value gets this part of the limit's own work.
const PACKING_DIVISOR: u64 = 8;
/// And this much beside.
const LEAST_PACKING_WORK: u64 = 500_000;

/// What one step of the search may spend: the work of so many trials, up to a most.
#[derive(Clone, Copy)]
pub struct Ration {
    pub trials: u64,
    pub most_work: u64,
}

impl Ration {
    /// Where a trial takes this much.
    pub fn of(self, each: u64) -> u64 {
        (self.trials * each.max(LEAST_TRIAL_WORK)).min(self.most_work)
    }
}

#[derive(Clone, Copy)]
pub struct Searcher<'a> {
    pub scenario: &'a Scenario,
    pub splits: &'a Splits<'a>,
    pub criterion: &'a dyn Criterion,
    pub objective: Objective,
    pub limit: &'a Limit,
}

impl<'a> Searcher<'a> {
    pub fn new(splits: &'a Splits<'a>, criterion: &'a dyn Criterion, limit: &'a Limit) -> Self {
        Self { scenario: splits.scenario, splits, criterion, objective: limit.objective, limit }
    }

    pub fn value_of(&self, draft: &Draft) -> Value {
        self.objective.value_of(self.scenario, &draft.jobs, &draft.nodes)
    }

    fn ladder(&self, sizing: &Sizing) -> Ladder<'a> {
        Ladder::new(self.scenario, self.objective, sizing.iter().map(slice::from_ref))
    }

    pub fn easiest(&self) -> Value {
        self.objective.easiest(self.scenario)
    }

    /// The next value above this one that the sizing has, unless the limit's bound rules it out.
    pub fn target_above(&self, sizing: &Sizing, value: Value) -> Option<Value> {
        self.ladder(sizing).above(value).filter(|&next| !self.objective.beats(next, self.limit.bound))
    }

    /// Whether a screening has few trials.
    pub fn is_dear(&self) -> bool {
        self.criterion.trial_work(&self.limit.packing) > Some(DEAR_TRIAL)
    }

    pub fn passes_whatever_packs(&self) -> bool {
        let (search, is_divided) = (&self.scenario.search, self.scenario.cluster.tenants.are_stated());
        !search.simulates() && search.spare == 0 && self.criterion.counts_all_together() && !is_divided
    }

    /// Whether the limit's own packing passes, and nothing but an equal value can be recommended.
    pub fn only_wants_the_limit(&self) -> bool {
        self.passes_whatever_packs() && self.scenario.search.tolerance == 0.0
    }

    /// At the scenario's effort.
    pub fn budget(&self, ration: Ration) -> Budget {
        let search = &self.scenario.search;
        Budget::new(match self.criterion.trial_work(&self.limit.packing) {
            Some(each) => search.afford(ration.of(each)),
            None if self.only_wants_the_limit() => {
                search.afford(LEAST_PACKING_WORK) + self.limit.work / PACKING_DIVISOR
            }
            None => search.afford(ration.most_work),
        })
    }

    /// The sizing at `target`, on each likely mix of pools whose totals could hold it.
    pub fn drafts(&self, sizing: &Sizing, target: Value) -> impl Iterator<Item = Draft> {
        let jobs = self.splits.allocations(sizing, self.objective, target);
        let total = total_size(&jobs);
        let mixes = match self.objective {
            Objective::Share => vec![self.scenario.cluster.node_counts()],
            Objective::Nodes => self.mixes(target.count()),
        };
        let roomy = mixes.into_iter().filter(move |nodes| total.fits_in(self.criterion.capacity(nodes)));
        let is_within_caps =
            |draft: &Draft| !self.scenario.cluster.tenants.are_stated() || self.criterion.has_room_for(draft);
        roomy.map(move |nodes| Draft::new(jobs.clone(), nodes)).filter(is_within_caps)
    }

    /// The largest nodes first, then the limit's proportions, then any others.
    fn mixes(&self, total: u32) -> Vec<NodeCounts> {
        let (counts, by_size) = (self.scenario.cluster.node_counts(), self.scenario.cluster.pools_by_size());
        let topped_up = |mut mix: NodeCounts| {
            for &pool in &by_size {
                mix[pool] += total.saturating_sub(mix.total()).min(counts[pool] - mix[pool]);
            }
            mix
        };
        let in_proportion_to = |model: &NodeCounts| {
            let whole = u64::from(model.total()).max(1);
            let part =
                |(&nodes, &count): (&u32, &u32)| ((u64::from(nodes) * u64::from(total) / whole) as u32).min(count);
            topped_up(model.iter().zip(&counts).map(part).collect())
        };
        let mut mixes = vec![topped_up(counts.map(|_| 0)), in_proportion_to(&self.limit.packing.nodes)];
        match counts.picks_of(total, MOST_MIXES) {
            Some(all) => mixes.extend(all),
            None if self.scenario.jobs.iter().any(|job| job.is_held_to_pools()) => {
                mixes.push(in_proportion_to(&counts))
            }
            None => {}
        }
        let is_first = |index: &usize| !mixes[..*index].contains(&mixes[*index]);
        (0..mixes.len()).filter(is_first).map(|index| mixes[index].clone()).collect()
    }

    fn passing(&self, sizing: &Sizing, target: Value, depth: Depth, budget: &mut Budget) -> Option<Draft> {
        self.drafts(sizing, target)
            .find_map(|mut draft| self.criterion.passes(&mut draft, depth, budget).then_some(draft))
    }

    /// The sizing at `target`, if that passes a screening.
    pub fn screened_at(&self, sizing: &Sizing, target: Value, budget: &mut Budget) -> Option<Draft> {
        self.passing(sizing, target, Depth::Screen, budget)
    }

    /// The best of this draft's sizing that passes a screening, given that the draft does.
    pub fn improved(&self, mut draft: Draft, budget: &mut Budget) -> Draft {
        let (sizing, value) = (draft.sizing(), self.value_of(&draft));
        let ladder = self.ladder(&sizing);
        let could_fit =
            |target| !self.objective.beats(target, self.limit.bound) && self.drafts(&sizing, target).next().is_some();
        let out_of_reach = ladder.above(ladder.bisect(value, ladder.beyond, could_fit)).unwrap_or(ladder.beyond);
        ladder.furthest_before(value, out_of_reach, |target| {
            target == value || self.screened_at(&sizing, target, budget).map(|better| draft = better).is_some()
        });
        draft
    }

    /// The best of a sizing that passes a screening, if it reaches `target`.
    pub fn best_from(&self, sizing: &Sizing, target: Value) -> Option<Draft> {
        let budget = &mut Budget::unlimited();
        self.screened_at(sizing, target, budget).map(|draft| self.improved(draft, budget))
    }

    /// A screened draft if it passes a probe, or else a lesser one of its sizing that does.
    pub fn confirmed(&self, draft: Draft) -> Option<Draft> {
        let is_confirmed = self.criterion.passes_probe(&draft, &mut Budget::unlimited());
        if is_confirmed { Some(draft) } else { self.confirmed_below(&draft) }
    }

    pub fn confirmed_below(&self, draft: &Draft) -> Option<Draft> {
        let (sizing, mut found) = (draft.sizing(), None);
        self.ladder(&sizing).any_before(self.easiest(), self.value_of(draft), |target| {
            found = self.passing(&sizing, target, Depth::Probe, &mut Budget::unlimited());
            found.is_some()
        });
        found
    }
}
