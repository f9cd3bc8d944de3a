//! Simulated annealing on what a few trials leave pending.

use rand::RngExt;

use super::{Steered, Steering, moves};
use crate::container::{Cores, total_size};
use crate::judge::Depth;
use crate::judge::at_once::{self, Criterion, Packs};
use crate::model::{Change, JobId, Lever, Scenario};
use crate::packing::Budget;
use crate::scheduler::{self, Random, Workload};
use crate::search::scale::Scale;
use crate::search::searcher::Searcher;
use crate::search::value::{Ladder, Value};
use crate::simulation::at_once::{Experiment, Family, Pending};

/// A move that leaves this part of a mean executor more pending in each trial is taken one time in e.
const TEMPERATURE: f64 = 0.2;
/// Trials are doubled, up to the most, whenever a state that is clean on them fails on others.
const FIRST_TRIALS: u32 = 1;
const MOST_TRIALS: u32 = 64;
/// One target gets this part of a chain's work.
const TARGETS: u64 = 12;
/// Of making a state and its workload, and for each job.
const SETUP_WORK: u64 = 3000;
const JOB_WORK: u64 = 400;
/// No round of the usual search has these trials.
const FAMILY: Family = Family::Search(100);

/// What all the chains of one search share.
pub struct Stage<'a> {
    pub scenario: &'a Scenario,
    pub levers: &'a [Lever],
    /// Where splits and nodes may change too.
    pub searcher: Option<&'a Searcher<'a>>,
    depth: Depth,
    /// By whether it has an order, and whether it packs.
    variants: [[Scenario; 2]; 2],
}

impl<'a> Stage<'a> {
    pub fn new(scenario: &'a Scenario, levers: &'a [Lever], searcher: Option<&'a Searcher<'a>>, depth: Depth) -> Self {
        let variant = |is_ordered: bool, packs: bool| {
            scenario.with(
                is_ordered
                    .then(|| Change::Order(scenario.by_name.clone()))
                    .into_iter()
                    .chain(packs.then_some(Change::Pack)),
            )
        };
        Self {
            scenario,
            levers,
            searcher,
            depth,
            variants: [false, true].map(|is_ordered| [false, true].map(|packs| variant(is_ordered, packs))),
        }
    }

    fn cores(&self) -> Cores {
        if self.searcher.is_some() { Cores::MustFit } else { Cores::AsScheduled }
    }

    /// It stops once more than `most` is pending.
    pub fn pending(&self, Steered { draft, steering }: &Steered, trials: u32, most: u64) -> Pending {
        let scenario = &self.variants[usize::from(steering.order.is_some())][usize::from(steering.packs)];
        let excess = total_size(&draft.jobs).saturating_sub(Packs::new(scenario, self.cores()).capacity(&draft.nodes));
        let (least, setup) =
            (Pending::weight(scenario, excess) * u64::from(trials), SETUP_WORK + JOB_WORK * draft.jobs.len() as u64);
        if least > most {
            return Pending { amount: least, short: None, work: setup / 4 };
        }
        let workload = Workload::in_pools(scenario, &draft.jobs, |job| steering.homes[job].each_ref());
        let plain = Experiment::new(scenario, &workload, &draft.nodes, FAMILY);
        let found =
            Experiment { trials, fixed_order: steering.order.as_deref().or(plain.fixed_order), ..plain }.pending(most);
        Pending { amount: found.amount.max(least), work: found.work + setup, ..found }
    }

    fn passes(&self, state: &Steered, budget: &mut Budget) -> bool {
        budget.spend(10 * JOB_WORK * state.draft.jobs.len() as u64);
        at_once::criterion(&state.steering.applied(self.scenario), self.cores()).passes(
            &mut state.draft.clone(),
            self.depth,
            budget,
        )
    }

    /// Without each lever that it passes without, and then without each job's pools.
    pub fn simplified(&self, mut state: Steered, budget: &mut Budget) -> Steered {
        let stated = Steering::none(self.scenario).homes;
        let mut attempt = |state: &mut Steered, change: &dyn Fn(&mut Steering), is_optional: bool| {
            let mut plainer = state.clone();
            change(&mut plainer.steering);
            if plainer.steering != state.steering
                && !(is_optional && budget.is_spent())
                && self.passes(&plainer, budget)
            {
                *state = plainer;
            }
        };
        attempt(&mut state, &|steering| steering.packs = false, false);
        attempt(&mut state, &|steering| steering.homes.clone_from(&stated), false);
        attempt(&mut state, &|steering| steering.order = None, false);
        for (&job, role) in self.scenario.by_name.iter().flat_map(|job| [(job, 1), (job, 0)]) {
            attempt(&mut state, &|steering| steering.homes[job][role] = stated[job][role].clone(), true);
        }
        state
    }
}

pub struct Chain<'s, 'a> {
    stage: &'s Stage<'a>,
    pub state: Steered,
    /// What its executors are counted for.
    target: Option<Value>,
    trials: u32,
    random: Random,
}

impl<'s, 'a> Chain<'s, 'a> {
    pub fn new(stage: &'s Stage<'a>, state: Steered, number: usize) -> Self {
        let random = scheduler::random(!stage.scenario.search.seed, number as u64);
        Self { stage, state, target: None, trials: FIRST_TRIALS, random }
    }

    /// Bisects between the `floor` and the limit's bound, and starts again for as long as there is work left.
    pub fn climb(mut self, searcher: &Searcher<'_>, floor: Option<Value>, budget: &mut Budget) -> Option<Steered> {
        let ladder =
            Ladder::new(searcher.scenario, searcher.objective, searcher.splits.executors.iter().map(Vec::as_slice));
        let beyond = ladder.above(searcher.limit.bound).unwrap_or(ladder.beyond);
        let (share, mut reached, mut failed, mut best) = (budget.left() / TARGETS, floor, beyond, None);
        let mut targets = 0;
        // However dear a trial is, a few targets are tried.
        while !budget.is_spent() || targets < TARGETS / 3 && failed != reached.unwrap_or(failed) {
            let Some(target) = reached.map_or(Some(searcher.easiest()), |reached| ladder.between(reached, failed, 0.5))
            else {
                if std::mem::replace(&mut failed, beyond) == beyond || budget.is_spent() {
                    break;
                }
                continue;
            };
            moves::retarget(searcher, &mut self.state.draft, target);
            (self.target, targets) = (Some(target), targets + 1);
            let own = &mut Budget::new(share);
            if self.anneal(own) {
                let value = searcher.value_of(&self.state.draft);
                failed = if searcher.objective.beats(failed, value) { failed } else { beyond };
                (reached, best) = (Some(value), Some(self.state.clone()));
            } else if reached.is_some() {
                failed = target;
            }
            budget.spend(own.spent());
        }
        best
    }

    /// Whether it comes to a state that passes. Otherwise it is left at the nearest.
    pub fn anneal(&mut self, budget: &mut Budget) -> bool {
        let (stage, jobs) = (self.stage, &self.state.draft.jobs);
        let mean = jobs.iter().map(|got| Pending::weight(stage.scenario, got.executor.size())).sum::<u64>() as f64
            / jobs.len() as f64;
        let (mut now, mut is_new) = (self.measure(&self.state, u64::MAX, budget), true);
        let mut nearest = (now.amount, self.state.clone());
        loop {
            if now.amount == 0 && is_new {
                if stage.passes(&self.state, budget) {
                    return true;
                } else if self.trials < MOST_TRIALS && !budget.is_spent() {
                    self.trials *= 2;
                    now = self.measure(&self.state, u64::MAX, budget);
                    nearest = (now.amount, self.state.clone());
                }
            }
            if budget.is_spent() {
                self.state = nearest.1;
                return false;
            }
            let allowed = now.amount
                + (TEMPERATURE * mean * f64::from(self.trials) * -(1.0 - self.random.random::<f64>()).ln()) as u64;
            let moved = self.moved(now.short);
            let then = self.measure(&moved, allowed, budget);
            is_new = then.amount <= allowed;
            if is_new {
                (self.state, now) = (moved, then);
                if now.amount <= nearest.0 {
                    nearest = (now.amount, self.state.clone());
                }
            }
        }
    }

    fn measure(&self, state: &Steered, most: u64, budget: &mut Budget) -> Pending {
        let pending = self.stage.pending(state, self.trials, most);
        budget.spend(pending.work);
        pending
    }

    fn moved(&mut self, short: Option<JobId>) -> Steered {
        let mut state = self.state.clone();
        moves::Mover { stage: self.stage, target: self.target, random: &mut self.random }.change(&mut state, short);
        state
    }
}
