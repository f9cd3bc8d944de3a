//! What is held, asked for and offered over time.

use crate::answer::{Allocated, Bill, Holding, Peaks, Series};
use crate::judge::over_time::{Spread, Summary};
use crate::model::{JobId, NodeCounts, PerJob, Resource, Scenario};
use crate::simulation::over_time::{STEPS, Steps, Trial};

/// As many as a reader can tell apart by colour. The rest are one more.
const MOST_OWNERS: usize = 8;

/// The `trial` was recorded.
pub fn allocated(summary: &Summary<'_>, trial: &Trial) -> Allocated {
    let (setup, nodes) = (summary.experiment.setup, &summary.experiment.nodes);
    let (cluster, steps, holds) = (&setup.scenario.cluster, Steps::of(setup.calendar), trial.holds(setup));
    let mut held = setup.demands.map(|_| 0.0);
    for hold in &holds {
        held[hold.job] += hold.size.dominant_share(cluster.usable()) * steps.overlap(&hold.time).0 as f64;
    }
    let (names, owner, is_by_team) = owners(setup.scenario, &held);
    let series = |index: usize, resource: Resource| {
        let of = |pick: fn(&Spread) -> f64| summary.usage.iter().map(|step| pick(&step[index]).round()).collect();
        let peaks = steps.peaks(holds.iter().cloned(), resource, names.len(), |job| owner[job]);
        let holding = |(place, name): (usize, &Option<String>)| Holding {
            name: name.clone(),
            amounts: peaks.iter().map(|step| step[place]).collect(),
        };
        let offered = |step: u32| {
            let lost = trial.lost_node.filter(|&(at, _)| at <= steps.start + steps.length * step);
            let fixed =
                || cluster.usable_on(nodes) - lost.map(|(_, pool)| cluster.pools[pool].usable).unwrap_or_default();
            nodes_in(trial, steps, step).map_or_else(fixed, |up| cluster.usable_on(&up)).amount(resource)
        };
        let peaks = Peaks {
            held: names.iter().enumerate().map(holding).collect(),
            demand: steps.peaks(trial.demand(setup), resource, 1, |_| 0).concat(),
            offered: (0..STEPS as u32).map(offered).collect(),
        };
        Series { mean: of(|all| all.mean), p5: of(|all| all.p5), p95: of(|all| all.p95), peaks: Some(peaks) }
    };
    Allocated {
        step_s: steps.length.as_seconds(),
        millicores: series(0, Resource::Cores),
        memory_mib: series(1, Resource::Memory),
        is_by_team,
    }
}

/// The most of each pool that are up during one step. `None` where the nodes stay as they are.
fn nodes_in(trial: &Trial, steps: Steps, step: u32) -> Option<NodeCounts> {
    let (history, from) = (&trial.node_time.history, steps.start + steps.length * step);
    let first = history.partition_point(|&(at, _)| at <= from).saturating_sub(1);
    let during = history[first..].iter().take_while(|&&(at, _)| at < from + steps.length).map(|(_, up)| up.clone());
    during.reduce(|most, up| most.iter().zip(&up).map(|(&a, &b)| a.max(b)).collect())
}

/// With the nodes of a `trial` that was recorded.
pub fn bill(summary: &Summary<'_>, trial: &Trial) -> Bill {
    let (setup, steps) = (summary.experiment.setup, Steps::of(summary.experiment.setup.calendar));
    let mut bill = crate::cost::bill::bill(setup.scenario, summary.rental.as_ref());
    let by_step: Option<Vec<NodeCounts>> = (0..STEPS as u32).map(|step| nodes_in(trial, steps, step)).collect();
    for (own, pool) in bill.pools.iter_mut().zip(setup.scenario.cluster.pools.ids()) {
        own.nodes = by_step.as_ref().map(|all| all.iter().map(|up| up[pool]).collect());
    }
    bill
}

/// Jobs where they are few, and else teams where there are several: their names, the largest first, each job's place
/// among them, and whether they are teams.
fn owners(scenario: &Scenario, held: &PerJob<f64>) -> (Vec<Option<String>>, PerJob<usize>, bool) {
    let is_by_team = scenario.jobs.len() > MOST_OWNERS
        && scenario.jobs.iter().any(|job| job.team != scenario.jobs[JobId::default()].team);
    let own = scenario.jobs.map(|job| if is_by_team { job.team.as_ref() } else { Some(&job.name) });
    let mut totals: Vec<(&String, f64)> = Vec::new();
    for (name, held) in own.iter().zip(held).filter_map(|(name, held)| Some(((*name)?, held))) {
        match totals.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += held,
            None => totals.push((name, *held)),
        }
    }
    totals.sort_by(|a, b| b.1.total_cmp(&a.1));
    totals.truncate(MOST_OWNERS);
    let places = own.map(|&name| totals.iter().position(|&(known, _)| Some(known) == name).unwrap_or(totals.len()));
    let others = places.contains(&totals.len()).then_some(None);
    (totals.iter().map(|&(name, _)| Some(name.clone())).chain(others).collect(), places, is_by_team)
}
