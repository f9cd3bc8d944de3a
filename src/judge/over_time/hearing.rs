//! A yes or a no, in as few trials as it takes.
//!
//! A week fails at only one or two moments, and mostly in the same trials from one candidate to the next. So a
//! hearing has four steps, and ends as soon as some slot has failed too often.
//!
//! 1. The *trouble spots*, at which earlier candidates failed, are played first, in the trials that failed there.
//! 2. Some whole trials are played.
//! 3. More trials are played only where some run came close to failing. The more there have been, the closer it must
//!    have come.
//! 4. The remaining trials are played only where some run has failed.
//!
//! A trace is one long stretch, and is judged in groups, so it has only the second step, which a `Lookout` may cut short.

use std::collections::{BTreeMap, HashSet};
use std::ops::{ControlFlow, Range};

use rayon::prelude::*;

use super::close_calls::{CloseCalls, scopes_around};
use super::extent::Extent;
use super::findings::{Findings, Miss, findings};
use super::groups::Groups;
use super::lookout::Lookout;
use super::memory::{Fault, Memory, TroubleSpot};
use super::outcome::Limits;
use super::trial_count;
use super::trials::is_dear;
use crate::judge::{Depth, Standard, Trouble};
use crate::model::{Millis, Resource, RunId, SlotId};
use crate::simulation::over_time::{Experiment, Scope, Setup};

/// Trials are played this many at a time at first, and then in rounds that double up to `LARGEST_ROUND`.
const FIRST_ROUND: usize = 4;
const LARGEST_ROUND: usize = 32;
/// A slot is out of doubt if it would pass with one more failure, at this many times the rate.
const SAFETY_FACTOR: usize = 2;
/// A screening on part of a trace's trials forgives a group that lacks no more than this.
const GROUP_DOUBT: f64 = 0.005;
/// A shortfall is measured on this many trials. Each failure counts for its overrun, and for this much more.
const SHORTFALL_TRIALS: usize = 4;
const COST_OF_A_FAILURE: Millis = Millis(10 * Millis::MINUTE.0);

/// The failures of one candidate, as they are found.
struct Hearing<'a> {
    limits: &'a Limits<'a>,
    standard: Standard,
    /// All the trials that there are, in the order of playing.
    order: &'a [u32],
    /// A run may be played twice in one trial, and fails only once.
    counted: HashSet<(u32, Option<SlotId>, Option<RunId>)>,
    failures: BTreeMap<Option<SlotId>, Vec<(u32, Miss)>>,
    close_calls: CloseCalls,
    /// Runs that have been played in all the trials that they will be.
    settled: Vec<RunId>,
    groups: Groups,
    hints_at_a_backlog: bool,
}

impl Hearing<'_> {
    fn allowed_failures(&self, slot: Option<SlotId>) -> usize {
        let setup = self.limits.setup;
        let runs = slot.map_or(1, |slot| setup.calendar.slots[slot].runs);
        let trials = self.order.len() as u32;
        // The few trials of a long trace stand for all that were asked for, and need no wider margin than those.
        let standing_for = if setup.calendar.is_trace() { setup.scenario.search.trials } else { trials };
        let allowed = self.standard.allowed_failures(setup.scenario, runs.saturating_mul(standing_for));
        allowed as usize * trials as usize / standing_for as usize
    }

    /// The slot that has failed most often beyond what it may. Of equal ones it is the earliest.
    fn fault(&self) -> Option<Fault> {
        let setup = self.limits.setup;
        let job = |slot: Option<SlotId>| slot.map(|slot| setup.calendar.slots[slot].job);
        let too_often = self.failures.iter().filter(|&(&slot, failures)| failures.len() > self.allowed_failures(slot));
        let (&slot, failures) = too_often.min_by_key(|&(&slot, failures)| {
            (std::cmp::Reverse(failures.len()), failures[0].1.at, job(slot).map(|job| setup.demands[job].seed))
        })?;
        let (_, first) = failures[0];
        let trials = failures.iter().map(|&(trial, _)| trial).collect();
        let spot = TroubleSpot { at: first.at, job: first.run.and(job(slot)), trials };
        Some(Fault { job: job(slot), spot: Some(spot) })
    }

    /// The failures in so many trials, but for those of slots that are out of doubt.
    fn misses_in_doubt(&self, trials: usize) -> impl Iterator<Item = Miss> {
        let is_in_doubt = move |slot: Option<SlotId>, failures: usize| {
            (failures + 1) * SAFETY_FACTOR * self.order.len() > self.allowed_failures(slot) * trials
        };
        let in_doubt = self.failures.iter().filter(move |&(&slot, failures)| is_in_doubt(slot, failures.len()));
        in_doubt.flat_map(|(_, failures)| failures).map(|&(_, miss)| miss)
    }

    /// What to play next, after so many trials.
    fn scopes_in_question(&self, experiment: &Experiment<'_>, extent: &Extent, trials: usize) -> Vec<Scope> {
        let follows_close_calls = trials < extent.close;
        let failed: Option<Vec<RunId>> = self.misses_in_doubt(trials).map(|miss| miss.run).collect();
        let mut runs = match failed {
            Some(runs) if !(follows_close_calls && self.close_calls.is_anywhere) => runs,
            _ => return experiment.scopes(),
        };
        if follows_close_calls {
            runs.extend(self.close_calls.runs(extent.least_closeness(trials)));
        }
        runs.retain(|run| !self.settled.contains(run));
        runs.sort_unstable();
        runs.dedup();
        scopes_around(experiment, &runs)
    }

    fn play_one(&self, experiment: &Experiment<'_>, trial: u32, scope: &Scope) -> Result<Findings, Fault> {
        let lookout = self.standard.keeps_runs_on_time.then(|| Lookout::new(self.limits)).flatten();
        let played = match lookout {
            Some(mut lookout) => experiment.play_watched(trial, scope, |trial, now| lookout.look(trial, now)),
            None => ControlFlow::Continue(experiment.play(trial, scope)),
        };
        match played {
            ControlFlow::Continue(trial) => Ok(findings(self.limits, self.standard, &trial)),
            ControlFlow::Break(group) => Err(Fault::of_group(group)),
        }
    }

    /// Plays these trials side by side.
    fn play_round(&mut self, experiment: &Experiment<'_>, trials: &[u32], scopes: &[Scope]) -> Result<(), Fault> {
        let plays = trials.par_iter().flat_map_iter(|&trial| scopes.iter().map(move |scope| (trial, scope)));
        let played: Vec<_> = plays.map(|(trial, scope)| (trial, self.play_one(experiment, trial, scope))).collect();
        for (trial, found) in played {
            let found = found?;
            for miss in found.misses.into_iter().filter(|miss| self.counted.insert((trial, miss.slot, miss.run))) {
                self.failures.entry(miss.slot).or_default().push((trial, miss));
            }
            self.close_calls.add(found.close_calls);
            self.groups.add(&found.groups);
            self.hints_at_a_backlog |= found.hints_at_a_backlog;
        }
        self.fault().map_or(Ok(()), Err)
    }

    /// Plays the trials at these places in the order. Rounds grow in a fixed way, so that where it stops does not
    /// depend on the number of threads.
    fn play(&mut self, experiment: &Experiment<'_>, places: Range<usize>, scopes: &[Scope]) -> Result<(), Fault> {
        let mut next = places.start;
        while next < places.end && !scopes.is_empty() {
            let end = places.end.min(next + next.clamp(FIRST_ROUND, LARGEST_ROUND));
            self.play_round(experiment, &self.order[next..end], scopes)?;
            next = end;
        }
        Ok(())
    }

    /// A spot that no longer fails in the trials that failed there is left to the later steps.
    fn revisit(&mut self, experiment: &Experiment<'_>, extent: &Extent, spot: &TroubleSpot) -> Result<(), Fault> {
        let scope = [spot.excerpt(experiment)];
        let failures_before = self.counted.len();
        let first_few = spot.trials.len().min(extent.close).min(FIRST_ROUND);
        self.play_round(experiment, &spot.trials[..first_few], &scope)?;
        if self.counted.len() > failures_before {
            self.play(experiment, 0..extent.failed, &scope)?;
            self.settled.extend(spot.run(experiment));
        }
        Ok(())
    }

    fn hear(
        &mut self,
        experiment: Experiment<'_>,
        extent: &Extent,
        depth: Depth,
        spots: &[TroubleSpot],
    ) -> Result<(), Fault> {
        let setup = self.limits.setup;
        if is_overloaded(&experiment) {
            return Err(Fault::default());
        }
        for spot in spots {
            self.revisit(&experiment, extent, spot)?;
        }

        // To seek a backlog costs three trials. Only a schedule's confirmation does so before they have hinted at one.
        let seeks_backlog_first = depth == Depth::Confirm && !setup.calendar.is_trace();
        let mut experiment = if seeks_backlog_first { without_a_backlog(experiment)? } else { experiment };
        self.play(&experiment, 0..extent.whole, &experiment.scopes())?;
        let doubt = if extent.whole < self.order.len() { GROUP_DOUBT } else { 0.0 };
        if let Some((group, _)) = self.groups.failing(setup.scenario).find(|&(_, lack)| lack > doubt) {
            return Err(Fault::of_group(group));
        }
        if !seeks_backlog_first && depth > Depth::Screen && self.hints_at_a_backlog {
            let began_at = experiment.backlog.warm_from;
            experiment = without_a_backlog(experiment)?;
            if experiment.backlog.warm_from < began_at {
                self.play(&experiment, 0..extent.whole, &experiment.scopes())?;
            }
        }

        let mut played = extent.whole;
        while played < extent.failed {
            let end = (2 * played).min(if played < extent.close { extent.close } else { extent.failed });
            self.play(&experiment, played..end, &self.scopes_in_question(&experiment, extent, played))?;
            played = end;
        }
        Ok(())
    }
}

fn without_a_backlog(experiment: Experiment<'_>) -> Result<Experiment<'_>, Fault> {
    let experiment = experiment.seeking_backlog();
    if experiment.backlog.is_building() {
        return Err(Fault { job: experiment.backlog.growth.map(|growth| growth.jobs[0]), ..Fault::default() });
    }
    Ok(experiment)
}

/// Whether each cycle brings more work than the nodes could do with no room wasted. Then a backlog is certain.
fn is_overloaded(experiment: &Experiment<'_>) -> bool {
    let Setup { scenario, calendar, .. } = experiment.setup;
    let is_whole_cycles =
        calendar.cycle.is_some_and(|cycle| cycle.is_exact) && calendar.billed == calendar.window_time();
    if !is_whole_cycles || calendar.backlog_marks.is_none() || calendar.window.opens == Millis::ZERO {
        return false;
    }
    let offered = scenario.cluster.usable_on(&experiment.nodes);
    let resource_is_short = |resource: Resource| {
        // A backlog that grows by less than a hundredth is left for the trials to find.
        experiment.setup.least_mean_demand(resource) > 1.01 * offered.amount(resource) as f64
    };
    resource_is_short(Resource::Memory) || scenario.cluster.counts_cores() && resource_is_short(Resource::Cores)
}

pub fn test(setup: &Setup<'_>, standard: Standard, depth: Depth, memory: &mut Memory) -> Result<(), Trouble> {
    let trials = trial_count(setup);
    let depth = if depth == Depth::Probe && is_dear(setup.scenario) { Depth::Screen } else { depth };
    let extent = Extent::new(setup, standard, depth, trials);
    let limits = Limits::new(setup);
    for experiment in setup.experiments() {
        let order = memory.order(trials);
        let mut hearing = Hearing {
            limits: &limits,
            standard,
            order: &order,
            counted: HashSet::new(),
            failures: BTreeMap::new(),
            close_calls: CloseCalls::default(),
            settled: Vec::new(),
            groups: Groups::default(),
            hints_at_a_backlog: false,
        };
        if let Err(fault) = hearing.hear(experiment, &extent, depth, &memory.trouble_spots) {
            let due = fault.spot.as_ref().map(|spot| spot.at.saturating_sub(setup.calendar.window.opens));
            fault.spot.into_iter().for_each(|spot| memory.learn(spot));
            return Err(Trouble { job: fault.job, due });
        }
    }
    Ok(())
}

/// In seconds. It is 0 where those few trials find no fault.
pub fn shortfall(setup: &Setup<'_>, standard: Standard, memory: &mut Memory) -> u64 {
    let order = memory.order(trial_count(setup));
    let limits = Limits::new(setup);
    let on_nodes = |experiment: Experiment<'_>| {
        if is_overloaded(&experiment) {
            return u64::MAX;
        }
        let mut scopes: Vec<Scope> = memory.trouble_spots.iter().map(|spot| spot.excerpt(&experiment)).collect();
        if scopes.is_empty() || setup.calendar.is_trace() {
            scopes = experiment.scopes();
        }
        let in_trial = |&trial: &u32| {
            let cost = |found: Findings| {
                let of_runs: Millis =
                    found.misses.iter().map(|miss| miss.by.min(Millis::DAY) + COST_OF_A_FAILURE).sum();
                let lack: f64 = found.groups.failing(setup.scenario).map(|(_, lack)| lack).sum();
                (of_runs + COST_OF_A_FAILURE.times(lack * setup.calendar.runs.len() as f64)).0 / 1000
            };
            scopes.iter().map(|scope| cost(findings(&limits, standard, &experiment.play(trial, scope)))).sum::<u64>()
        };
        let few = if setup.calendar.is_trace() { order.len().div_ceil(50) } else { order.len().min(SHORTFALL_TRIALS) };
        order[..few].par_iter().map(in_trial).sum()
    };
    setup.experiments().map(on_nodes).max().unwrap_or(0)
}
