//! Later starts and fewer executors, with which a schedule needs fewer nodes or has a smaller bill.
//!
//! 1. `flatten` proposes a timetable from the `load` profile, once with much of each chain's slack and once with less.
//! 2. The judge finds the nodes that it needs, and tries one fewer. Where that fails, it says who was late and when,
//!    and the next proposal allows for that.
//! 3. The best is confirmed, its shifts are put in order of their worth, and those that save nothing are dropped.

mod chains;
mod flatten;
mod freedom;
mod load;

use std::ops::RangeInclusive;

pub use chains::slack;
use flatten::Flattener;
pub use freedom::{Shift, allowed, offered, shifted};
use rayon::prelude::*;

use super::schedule::rented_worth;
use super::{Boundary, fewest_in, most_useful};
use crate::judge::over_time::trial_work;
use crate::judge::{Depth, Judge, Standard, refused_today};
use crate::model::{JobId, Lever, PoolId, Scenario};
use crate::simulation::over_time::Setup;
use crate::sorting::StableSort;

/// The parts of its slack that a chain may spend, in each line of proposals.
const SPENDING: [f64; 2] = [0.7, 0.9];
/// Where a trial costs more than this, only the last of those is tried.
const DEAR_TRIAL: u64 = 60_000;
/// A line ends after so many proposals in a row have failed, as far as this much work pays for a trial of each.
const MOST_FAILURES: u64 = 12;
const FEWEST_FAILURES: u64 = 3;
const WORK: u64 = 1_500_000;
/// The parts of a first proposal's effort that go to each later one, and to an estimate.
const MENDING_EFFORT: f64 = 0.15;
const ESTIMATING_EFFORT: f64 = 0.1;
/// So many shifts, or as many as that work pays for, are each tried for being needless. More are only dropped from the end.
const MOST_TRIED_ALONE: usize = 16;
/// A smaller bill counts only from this part on.
const LEAST_SAVING: f64 = 0.02;

/// The levers of a line of proposals, and the part of its slack that a chain may spend in it.
type Line<'l> = (&'l [Lever], f64);

/// A timetable, and what it needs.
#[derive(Clone, Debug)]
pub struct Found {
    /// What saves most comes first.
    pub shifts: Vec<Shift>,
    /// The nodes of the largest pool with which it meets the standard of sizing. Where pools autoscale, they are today's.
    pub nodes: u32,
}

/// Where the `fewest` nodes of the largest pool that do today are known, it must need fewer. The scenario is from
/// `for_sizing`, and every job has its executors.
pub fn best(scenario: &Scenario, levers: &[Lever], fewest: Option<u32>) -> Option<Found> {
    if levers.is_empty() || !refused_today(scenario).is_empty() {
        return None;
    }
    let pool = scenario.cluster.main_pool();
    if scenario.cluster.autoscales() {
        let shifts = cheapest(scenario, levers)?;
        return Some(Found { shifts, nodes: scenario.cluster.pools[pool].count });
    }
    let near = on_about(scenario, fewest);
    let setup = Setup::plain(&near);
    let (Found { shifts, nodes }, attempt) = best_of(lines(scenario, levers), scenario, &setup, fewest)?;
    let holds = |shifts: &[Shift], depth| match depth {
        Depth::Confirm => attempt.fewest(shifts, Boundary::within(nodes..=nodes)).is_some(),
        _ => shifted(scenario, shifts).with_count(pool, nodes).is_some_and(|own| attempt.judge.passes(&own, depth)),
    };
    let shifts = pruned(scenario, Flattener::new(&setup, levers, 1.0).in_order_of_worth(&shifts), holds);
    (!shifts.is_empty()).then_some(Found { shifts, nodes })
}

/// Nodes below the `fewest` of today on which some timetable is confirmed, after the likeliest of the lines that
/// `best` tries. No pool autoscales.
pub fn fewer_nodes(scenario: &Scenario, levers: &[Lever], fewest: u32) -> Option<u32> {
    let near = on_about(scenario, Some(fewest));
    best_of(vec![(levers, SPENDING[1])], scenario, &Setup::plain(&near), Some(fewest)).map(|(found, _)| found.nodes)
}

/// A quota weighs against the nodes as it will on about as many as are needed.
fn on_about(scenario: &Scenario, fewest: Option<u32>) -> Scenario {
    let pool = scenario.cluster.main_pool();
    fewest.and_then(|count| scenario.with_count(pool, count)).unwrap_or_else(|| scenario.clone())
}

/// The proposal that is confirmed on the fewest nodes, and of those has the fewest shifts. `near` is `on_about` those
/// nodes.
fn best_of<'a>(
    lines: Vec<Line<'_>>,
    scenario: &'a Scenario,
    near: &Setup<'_>,
    fewest: Option<u32>,
) -> Option<(Found, Attempt<'a>)> {
    let pool = scenario.cluster.main_pool();
    let most = fewest.map_or_else(|| Some(most_useful(scenario, pool, false)), |fewest| fewest.checked_sub(1))?;
    let line = |(levers, may_spend): Line<'_>| {
        let attempt = Attempt { scenario, pool, judge: Judge::new(Standard::SIZING) };
        Some((attempt.improve(Flattener::new(near, levers, may_spend), near.scenario, 0..=most)?, attempt))
    };
    let mut lines: Vec<(Found, Attempt<'_>)> = lines.into_par_iter().filter_map(line).collect();
    lines.order_by_key(|(found, _)| (found.nodes, found.shifts.len()));
    let mut best: Option<(Found, Attempt<'_>)> = None;
    for (Found { shifts, nodes }, attempt) in lines {
        let most = best.as_ref().map_or(Some(most), |(best, _)| best.nodes.checked_sub(1));
        let confirmed = most.and_then(|most| attempt.fewest(&shifts, Boundary::within(nodes..=most)));
        best = confirmed.map(|nodes| (Found { shifts, nodes }, attempt)).or(best);
    }
    best
}

/// Among many jobs, later starts alone can beat both levers, as a job that keeps its executors can still make up for a
/// wait.
fn lines<'l>(scenario: &Scenario, levers: &'l [Lever]) -> Vec<Line<'l>> {
    let is_dear = trial_work(scenario) > scenario.search.afford(DEAR_TRIAL);
    let spending = if is_dear { &SPENDING[1..] } else { &SPENDING };
    let has_both = levers.len() > 1;
    let with = [levers].into_iter().chain(has_both.then_some(&[Lever::Later][..]));
    with.flat_map(|levers| spending.iter().map(move |&may_spend| (levers, may_spend))).collect()
}

/// As few shifts as were found to hold on today's nodes.
pub fn enough(scenario: &Scenario, levers: &[Lever]) -> Option<Vec<Shift>> {
    if levers.is_empty() || !refused_today(scenario).is_empty() {
        return None;
    }
    let (setup, pool) = (Setup::plain(scenario), scenario.cluster.main_pool());
    let attempt = Attempt { scenario, pool, judge: Judge::new(Standard::SIZING) };
    let today = scenario.cluster.pools[pool].count;
    let holds = |shifts: &[Shift], depth| attempt.judge.passes(&shifted(scenario, shifts), depth);
    let line = |may_spend| attempt.improve(Flattener::new(&setup, levers, may_spend), scenario, today..=today);
    let found = SPENDING.into_iter().filter_map(line).find(|found| holds(&found.shifts, Depth::Confirm))?;
    let shifts = pruned(scenario, Flattener::new(&setup, levers, 1.0).in_order_of_worth(&found.shifts), holds);
    (!shifts.is_empty()).then_some(shifts)
}

/// Timetables of one scenario, before one judge.
struct Attempt<'a> {
    scenario: &'a Scenario,
    pool: PoolId,
    judge: Judge,
}

impl Attempt<'_> {
    fn fewest(&self, shifts: &[Shift], boundary: Boundary) -> Option<u32> {
        fewest_in(&self.judge, &shifted(self.scenario, shifts), self.pool, boundary)
    }

    /// The proposal that passes a probe on the fewest of these counts. The flattener has the nodes of `near`.
    fn improve(&self, mut flattener: Flattener<'_>, near: &Scenario, counts: RangeInclusive<u32>) -> Option<Found> {
        flattener.flatten(1.0);
        let mut best: Option<Found> = None;
        let affordable = self.scenario.search.afford(WORK) / trial_work(self.scenario);
        let patience = affordable.clamp(FEWEST_FAILURES, MOST_FAILURES);
        let mut failures = 0;
        while failures < patience {
            let target = match &best {
                Some(best) if best.nodes == *counts.start() => break,
                Some(best) => best.nodes - 1,
                None => *counts.end(),
            };
            let shifts = flattener.shifts();
            let own = shifted(self.scenario, &shifts);
            let mut trouble = None;
            let passes = |count, depth| {
                let verdict = own.with_count(self.pool, count).map(|own| self.judge.over_time(&own, depth));
                trouble = verdict.and_then(Result::err).or(trouble);
                verdict.is_some_and(|verdict| verdict.is_ok())
            };
            let guess = if best.is_some() { target } else { nodes_for(near, flattener.peak()) };
            let found = Boundary::within(*counts.start()..=target).near(guess).at_depth(Depth::Probe).least(passes);
            failures = if found.is_some() { 0 } else { failures + 1 };
            best = found.map(|nodes| Found { shifts, nodes }).or(best);
            flattener.learn(trouble.unwrap_or_default());
            flattener.flatten(MENDING_EFFORT);
        }
        best
    }
}

/// The nodes of the largest pool with which the cluster offers this part of what it does, and has its spares.
fn nodes_for(scenario: &Scenario, part: f64) -> u32 {
    let (cluster, pool) = (&scenario.cluster, scenario.cluster.main_pool());
    let of_one = cluster.pools[pool].usable.dominant_share(cluster.usable());
    let count = f64::from(cluster.pools[pool].count) - (1.0 - part) / of_one;
    // The allowance is for the profile's floats.
    (count - 1e-3).ceil() as u32 + scenario.search.spare
}

/// Without the changes that it `holds` without. It holds with them all.
fn pruned(scenario: &Scenario, mut shifts: Vec<Shift>, holds: impl Fn(&[Shift], Depth) -> bool) -> Vec<Shift> {
    let all = shifts.len() as u32;
    // The last few are seldom worth a search of their own, so a long list is cut in steps.
    let step = all.div_ceil(MOST_TRIED_ALONE as u32).max(1);
    let first = |steps: u32| (steps * step).min(all) as usize;
    let passes = |steps, depth| first(steps) == shifts.len() || holds(&shifts[..first(steps)], depth);
    let steps = all.div_ceil(step);
    let kept = Boundary::within(0..=steps).near(steps).least(passes);
    shifts.truncate(kept.map_or(usize::MAX, first));
    let affordable = scenario.search.afford(WORK) / trial_work(scenario);
    if shifts.len() > MOST_TRIED_ALONE.max(affordable as usize) {
        return shifts;
    }
    for place in (0..shifts.len()).rev() {
        let shift = shifts[place];
        let delay = scenario.jobs[shift.job].timing.delay;
        let halves = [Shift { executors: None, ..shift }, Shift { delay, ..shift }];
        let has_both = !halves.contains(&shift);
        let simpler = [None].into_iter().chain(halves.into_iter().filter(|_| has_both).map(Some));
        let mut lists = simpler.map(|own| [&shifts[..place], own.as_slice(), &shifts[place + 1..]].concat());
        if let Some(list) = lists.find(|list| holds(list, Depth::Screen) && holds(list, Depth::Confirm)) {
            shifts = list;
        }
    }
    shifts
}

/// Where pools autoscale: shifts that hold with a smaller bill, or that hold where today's timetable does not.
fn cheapest(scenario: &Scenario, levers: &[Lever]) -> Option<Vec<Shift>> {
    let setup = Setup::plain(scenario);
    let judge = Judge::new(Standard::SIZING);
    let bill = |shifts: &[Shift]| rented_worth(&shifted(scenario, shifts)).0;
    let holds = |shifts: &[Shift], depth| judge.passes(&shifted(scenario, shifts), depth);
    let to_beat = if holds(&[], Depth::Probe) { bill(&[]) * (1.0 - LEAST_SAVING) } else { f64::INFINITY };
    let proposed = |may_spend: f64| {
        let mut flattener = Flattener::new(&setup, levers, may_spend);
        flattener.flatten(1.0);
        let shifts = flattener.shifts();
        (bill(&shifts), shifts)
    };
    let mut proposals: Vec<(f64, Vec<Shift>)> = [SPENDING[0] / 2.0].into_iter().chain(SPENDING).map(proposed).collect();
    proposals.order_by(|a, b| a.0.total_cmp(&b.0));
    let (least, shifts) =
        proposals.into_iter().find(|(own, shifts)| *own < to_beat && holds(shifts, Depth::Confirm))?;
    let enough = to_beat.min(least * (1.0 + LEAST_SAVING / 2.0));
    let ordered = Flattener::new(&setup, levers, 1.0).in_order_of_worth(&shifts);
    let shifts = pruned(scenario, ordered, |shifts, depth| bill(shifts) <= enough && holds(shifts, depth));
    (!shifts.is_empty()).then_some(shifts)
}

/// From the load profile alone: about how many nodes of the largest pool these levers would need.
pub fn estimate(scenario: &Scenario, levers: &[Lever]) -> u32 {
    let setup = Setup::plain(scenario);
    let mut flattener = Flattener::new(&setup, levers, SPENDING[0]);
    flattener.flatten(ESTIMATING_EFFORT);
    nodes_for(scenario, flattener.peak())
}

/// The jobs that may change, and that still make the peak once the load is flattened. The largest come first.
pub fn jobs_in_the_way(scenario: &Scenario, levers: &[Lever]) -> Vec<JobId> {
    let setup = Setup::plain(scenario);
    let mut flattener = Flattener::new(&setup, levers, SPENDING[1]);
    flattener.flatten(ESTIMATING_EFFORT);
    flattener.jobs_at_the_peak()
}
