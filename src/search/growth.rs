//! How far the jobs can grow on the nodes that there are. `plan` and `review` both ask here.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Boundary;
use super::scale::{Integers, Scale};
use crate::container::{Allocation, Cores, total_size};
use crate::judge::at_once::{Criterion, Lands, Packs};
use crate::judge::{Depth, Draft, Judge, Standard};
use crate::model::{JobId, Load, PerJob, Scenario};
use crate::packing::Budget;
use crate::scheduler::Workload;
use crate::simulation::over_time::Setup;

/// In percent. Room to grow is not looked for beyond it.
pub const MOST_GROWTH: u32 = 1000;
/// Room to grow is found to so many percent, up to each of these amounts.
const GRAINS: [(usize, u32); 3] = [(1, 100), (5, 300), (10, MOST_GROWTH)];
/// Growth changes every job at once, which leaves shorter runs of holes than nodes do.
const STEPS_PAST: u32 = 2;
/// Jobs are grown one by one only where a trial for each of them costs less than this.
const EACH_JOB_WORK: u64 = 400_000;
/// For the trials without one node, which give a figure and no verdict.
const LOSS_WORK: u64 = 50_000_000;

/// The last of the steps from 1 to `most` up to which the scenario, as `at` gives it, meets the standard of sizing.
/// It is 0 where the first fails.
pub fn lasts_until(today: &Scenario, guess: u32, most: u32, at: impl Fn(u32) -> Option<Scenario>) -> u32 {
    let judge = Judge::new(Standard::for_growth(today));
    // With all jobs at once a probe has a margin of its own, and the last word would cost many times as much.
    let depth = if today.is_on_schedule() { Depth::Confirm } else { Depth::Probe };
    let boundary = Boundary::within(1..=most).near(guess).at_depth(depth).looking_past(STEPS_PAST);
    boundary.greatest(|step, depth| at(step).is_some_and(|own| judge.passes(&own, depth))).unwrap_or(0)
}

pub fn grown_by(scenario: &Scenario, percent: u32) -> Scenario {
    scenario.grown(Load::times(1.0 + f64::from(percent) / 100.0))
}

/// In percent: how far every job's work can grow. It depends on the scenario alone.
pub fn headroom(scenario: &Scenario) -> u32 {
    let whole = scenario.cluster.usable();
    let busiest = if scenario.is_on_schedule() {
        Setup::plain(scenario).highest_demand(whole).share
    } else {
        scenario.cluster.as_counted(total_size(&Allocation::all_today(scenario))).dominant_share(whole)
    };
    let guess = (100.0 / busiest - 100.0) as u32;
    let percents = percents_tried();
    let guess = percents.partition_point(|&percent| percent < guess) as u32;
    let at_step = |step: u32| Some(grown_by(scenario, percents[step as usize]));
    percents[lasts_until(scenario, guess, percents.len() as u32 - 1, at_step) as usize]
}

/// From 0 upward.
fn percents_tried() -> Vec<u32> {
    let mut percents = vec![0];
    for (grain, most) in GRAINS {
        let reached = percents[percents.len() - 1];
        percents.extend((reached..=most).step_by(grain).skip(1));
    }
    percents
}

/// For each job by name, the further executors that land while the others stay as they are. `None` where that would
/// take too long to find.
pub fn room_for_each(scenario: &Scenario, jobs: &PerJob<Allocation>) -> Option<BTreeMap<String, u64>> {
    let criterion = Lands::new(Packs::new(scenario, Cores::MustFit));
    let nodes = scenario.cluster.node_counts();
    let alone = |job: JobId| {
        let with = |more: u32| {
            Draft::new(
                jobs.with(job, jobs[job].with_executors(jobs[job].executors.saturating_add(more))),
                nodes.clone(),
            )
        };
        let by_totals = Integers.bisect(0, u32::MAX.into(), |more| criterion.has_room_for(&with(more as u32))) as u32;
        let boundary = Boundary::within(1..=by_totals).near(by_totals).at_depth(Depth::Probe);
        let more = boundary.greatest(|more, depth| criterion.passes(&mut with(more), depth, &mut Budget::unlimited()));
        (scenario.jobs[job].name.clone(), more.unwrap_or(0).into())
    };
    let trial_work = criterion.trial_work(&Draft::new(jobs.clone(), nodes.clone())).unwrap_or(0);
    let is_affordable = trial_work * jobs.len() as u64 <= scenario.search.afford(EACH_JOB_WORK);
    is_affordable.then(|| jobs.ids().collect::<Vec<_>>().into_par_iter().map(alone).collect())
}

/// The landing of these jobs once any one node is lost. `None` where the plan already allows for spare nodes.
pub fn landing_after_a_loss(scenario: &Scenario, jobs: &PerJob<Allocation>) -> Option<f64> {
    let criterion = Lands::new(Packs { spare: 1, ..Packs::new(scenario, Cores::MustFit) });
    let workload = Workload::of(scenario, jobs);
    let nodes = scenario.cluster.node_counts();
    (scenario.search.spare == 0).then(|| criterion.reported(&workload, &nodes, LOSS_WORK).count().landing())
}
