//! The best value that is accepted: sizes that land well together, which are seldom those that pack tightest.

use rayon::prelude::*;

use super::climber::Climber;
use super::judge::{Draft, Rigor};
use super::splits::Sizing;
use super::value::Value;
use crate::budget::Budget;
use crate::container::Container;
use crate::landing::{Experiment, Workload};

/// Every sizing is tried where there are no more than this, and trials are cheap.
const MOST_SIZINGS: u64 = 2500;
const EVERY_SIZING_WORK: u64 = 200_000_000;
const LARGEST_ROUND: usize = 128;
const SHORTFALL_TRIALS: u32 = 8;
/// Seeds of one size for every job go up to this many cores.
const LARGEST_SEED: u32 = 8;

/// The sizings that a search starts from.
pub struct Field {
    pub sizings: Vec<Sizing>,
    /// There are no others.
    pub is_complete: bool,
}

impl Field {
    pub fn of(climber: &Climber<'_>) -> Self {
        let search = &climber.scenario.search;
        let affordable = (EVERY_SIZING_WORK / climber.trial_work()).clamp(16, MOST_SIZINGS);
        match climber.splits.every_sizing(search.afford(affordable) as usize) {
            Some(sizings) => Self { sizings, is_complete: true },
            None => Self { sizings: seeds(climber), is_complete: false },
        }
    }
}

/// Small executors fill gaps, thrifty ones lose little to overhead and rounding, and equal ones leave equal gaps.
fn seeds(climber: &Climber<'_>) -> Vec<Sizing> {
    let Climber { splits, limit, scenario, .. } = climber;
    let whole = scenario.usable();
    let per_core = |split: &Container| {
        let (cpu, memory) = split.size().fractions_of(whole);
        ((cpu + memory) * 1e12) as u64 / u64::from(split.cores)
    };
    let sizes = (1..=LARGEST_SEED).chain([scenario.search.ideal_executor_cores]);
    let uniform = sizes.map(|cores| splits.sizing_by(|split| split.cores.abs_diff(cores)));
    let thrifty =
        (3..=LARGEST_SEED).step_by(2).map(|most| splits.sizing_by(|split| (split.cores.max(most), per_core(split))));
    let mut seeds: Vec<Sizing> = Vec::new();
    for seed in uniform.chain(thrifty).chain([limit.packing.sizing()]) {
        if !seeds.contains(&seed) {
            seeds.push(seed);
        }
    }
    seeds
}

/// Confirmed. `None` if no sizing that was tried is accepted even at the easiest target.
pub fn best(climber: &Climber<'_>, field: &Field) -> Option<Draft> {
    let search = &climber.scenario.search;
    if !search.simulates() && search.spare == 0 {
        return Some(climber.limit.packing.clone());
    }
    let mut leaders = Leaders { climber, drafts: Vec::new() };
    let budget = &mut Budget::new(climber.allowance(4000, 6_000_000_000));
    leaders.try_all(&[climber.splits.sizing_by(|split| split.cores)]);
    leaders.try_all(&field.sizings);
    if !field.is_complete && search.simulates() {
        leaders.descend(field, budget);
    }
    let budget = &mut Budget::new(u64::MAX);
    leaders.drafts.into_iter().rev().find_map(|draft| climber.settle(draft, budget))
}

struct Leaders<'a> {
    climber: &'a Climber<'a>,
    /// Each better than the one before.
    drafts: Vec<Draft>,
}

impl Leaders<'_> {
    /// What the sizing must reach to take the lead.
    fn target(&self, sizing: &[Container]) -> Option<Value> {
        match self.drafts.last() {
            Some(leader) => self.climber.above(sizing, self.climber.value_of(leader)),
            None => Some(self.climber.easiest()),
        }
    }

    fn challenge(&self, sizing: &[Container], budget: &mut Budget) -> Option<Draft> {
        self.climber.attempt(sizing, self.target(sizing)?, Rigor::Screen, budget)
    }

    fn try_all(&mut self, mut sizings: &[Sizing]) {
        let unlimited = || Budget::new(u64::MAX);
        let mut round = 2;
        while !sizings.is_empty() {
            let now;
            (now, sizings) = sizings.split_at(round.min(sizings.len()));
            let passed: Vec<Draft> =
                now.par_iter().filter_map(|sizing| self.challenge(sizing, &mut unlimited())).collect();
            for (place, draft) in passed.into_iter().enumerate() {
                // All but the first face a new leader.
                let draft = if place == 0 { Some(draft) } else { self.challenge(&draft.sizing(), &mut unlimited()) };
                self.drafts.extend(draft.map(|draft| self.climber.climb(draft, &mut unlimited())));
            }
            round = LARGEST_ROUND.min(2 * round);
        }
    }

    /// Changes one job's size at a time, for as long as that leaves fewer cores pending just above the lead.
    fn descend(&mut self, field: &Field, budget: &mut Budget) {
        let splits = &self.climber.splits.executors;
        let mut sizing = self.drafts.last().map_or_else(|| field.sizings[0].clone(), Draft::sizing);
        let mut pending = self.shortfall(&sizing).0;
        let mut unchanged = 0;
        for job in (0..splits.len()).cycle() {
            if unchanged == splits.len() || budget.is_spent() {
                return;
            }
            let others = splits[job].iter().filter(|split| (1..=3).contains(&split.cores.abs_diff(sizing[job].cores)));
            let with = |&split: &Container| [&sizing[..job], &[split], &sizing[job + 1..]].concat();
            let neighbours: Vec<Sizing> = others.map(with).collect();
            let scores: Vec<(u64, u64)> = neighbours.par_iter().map(|neighbour| self.shortfall(neighbour)).collect();
            budget.spend(scores.iter().map(|(_, work)| work).sum());
            unchanged += 1;
            let best = neighbours.into_iter().zip(scores).min_by_key(|(_, (pending, _))| *pending);
            if let Some((better, (fewer, _))) = best.filter(|(_, (fewer, _))| *fewer < pending || *fewer == 0) {
                unchanged = if fewer < pending { 0 } else { unchanged };
                (sizing, pending) = (better, fewer);
                if let Some(draft) = (pending == 0).then(|| self.challenge(&sizing, budget)).flatten() {
                    self.drafts.push(self.climber.climb(draft, budget));
                    (pending, unchanged) = (self.shortfall(&sizing).0, 0);
                }
            }
        }
    }

    fn shortfall(&self, sizing: &[Container]) -> (u64, u64) {
        self.target(sizing).map_or((u64::MAX, 0), |target| shortfall(self.climber, sizing, target))
    }
}

/// Millicores left pending in the mean of a few trials, and the work that it took to learn that.
pub fn shortfall(climber: &Climber<'_>, sizing: &[Container], target: Value) -> (u64, u64) {
    let Some(draft) = climber.drafts(sizing, target).next() else { return (u64::MAX, 100 * sizing.len() as u64) };
    let workload = Workload::of(climber.scenario, &draft.jobs);
    let screen = climber.judge.experiment(&workload, &draft.nodes, Rigor::Screen);
    let experiment = Experiment { trials: screen.trials.min(SHORTFALL_TRIALS.max(screen.trials / 4)), ..screen };
    let tally = experiment.measure();
    let jobs = draft.jobs.iter().enumerate();
    let pending =
        jobs.map(|(index, job)| (f64::from(job.executors) - tally.started(index).mean) * job.executor.cpu.0 as f64);
    (pending.sum::<f64>().ceil() as u64, u64::from(experiment.trials) * experiment.trial_work())
}
