//! What each job, team and queue holds, and what that costs.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::days::days;
use crate::answer::{Bill, Check, Day, Holder, QueueUse};
use crate::container::Allocation;
use crate::cost::bill::mean_nodes;
use crate::cost::{cents, chargeback};
use crate::judge::over_time::trials_within;
use crate::judge::refused_today;
use crate::model::{
    Cap, CapId, HOURS_IN_A_MONTH, JobId, Mib, Millicores, Overlaps, PerJob, PerPool, Resources, Scenario,
};
use crate::question::over_time::Judged;
use crate::scheduler::Workload;
use crate::simulation::Charges;
use crate::simulation::at_once::{Experiment, Family};
use crate::simulation::over_time::{Hold, Rental, Steps, Trial};

/// A month is a mean over many runs, so few trials are enough.
const WORK: u64 = 500_000;
const FEWEST_TRIALS: u32 = 4;
/// The same with all jobs at once, where work is counted more finely.
const WORK_AT_ONCE: u64 = 5_000_000;
/// The team of the jobs that name no team, queue or namespace.
const NO_TEAM: &str = "default";

/// What is held, in the mean over time.
#[derive(Clone, Copy, Default)]
pub struct Mean {
    pub millicores: f64,
    mib: f64,
}

impl Mean {
    /// For this `part` of the time.
    fn add(&mut self, size: Resources, part: f64) {
        self.millicores += part * size.cpu.0 as f64;
        self.mib += part * size.memory.0 as f64;
    }

    fn rounded(self) -> Resources {
        Resources::new(Millicores(self.millicores.round() as u64), Mib(self.mib.round() as u64))
    }
}

pub struct Holdings {
    pub mean: PerJob<Mean>,
    pub queues: Vec<QueueUse>,
    pub days: Vec<Day>,
    charges: Charges,
    /// The nodes that each pool had while the charges were metered, in the mean.
    nodes: PerPool<f64>,
}

/// Leaf queues and quotas, each with its name and what it is promised.
fn tenants(scenario: &Scenario) -> impl Iterator<Item = (CapId, &str, Resources)> {
    let (tenants, usable) = (&scenario.cluster.tenants, scenario.cluster.usable());
    let shares = scenario.cluster.shares(usable);
    scenario.caps.all.entries().filter_map(move |(id, &cap)| match cap {
        Cap::Maximum(queue) if tenants.queues.are_stated && tenants.queues.all[queue].children.is_empty() => {
            Some((id, tenants.queues.all[queue].name(), shares[queue].guarantee))
        }
        Cap::Quota(quota) => Some((id, &*tenants.quotas[quota].name, tenants.quotas[quota].most.least(usable))),
        _ => None,
    })
}

fn add_charges(total: &mut PerPool<f64>, charges: &PerPool<f64>, part: f64) {
    total.iter_mut().zip(charges).for_each(|(total, nodes)| *total += part * nodes);
}

impl Holdings {
    fn empty(scenario: &Scenario) -> Self {
        Self {
            mean: scenario.jobs.map(|_| Mean::default()),
            queues: Vec::new(),
            days: Vec::new(),
            charges: scenario.jobs.map(|_| scenario.cluster.pools.map(|_| 0.0)),
            nodes: mean_nodes(scenario, None),
        }
    }

    /// Over the time that the bill is of.
    pub fn over_time(judged: &Judged<'_>) -> Self {
        let experiment = &judged.summary.experiment;
        let setup = experiment.setup;
        let scenario = setup.scenario;
        let count = trials_within(setup, WORK, FEWEST_TRIALS).min(judged.trials());
        let trials: Vec<Trial> = (0..count).into_par_iter().map(|trial| experiment.meter(trial)).collect();
        let holds: Vec<Vec<Hold>> = trials.iter().map(|trial| trial.holds(setup)).collect();
        let part_of_time = |hold: &Hold| {
            let within = hold.time.end.min(setup.billed.end).saturating_sub(hold.time.start.max(setup.billed.start));
            within.0 as f64 / (setup.billed.end - setup.billed.start).0 as f64 / f64::from(count)
        };

        let mut own = Self::empty(scenario);
        holds.iter().flatten().for_each(|hold| own.mean[hold.job].add(hold.size, part_of_time(hold)));
        for (job, charges) in trials.iter().filter_map(|trial| trial.charges.as_ref()).flat_map(Charges::entries) {
            add_charges(&mut own.charges[job], charges, 1.0 / f64::from(count));
        }
        if scenario.cluster.autoscales() {
            let mut rental = Rental::default();
            trials.iter().for_each(|trial| rental.add(&trial.node_time));
            own.nodes = mean_nodes(scenario, Some(&rental.mean_nodes()));
        }
        let of_tenant = |(cap, name, guarantee): (CapId, &str, Resources)| {
            let is_its = |hold: &&Hold| scenario.caps.binds(cap, setup.demand_behind(hold).ask.tenant);
            let mut mean = Mean::default();
            holds.iter().flatten().filter(is_its).for_each(|hold| mean.add(hold.size, part_of_time(hold)));
            let peaks =
                holds.iter().map(|holds| Steps::of(setup.calendar).highest(holds.iter().filter(is_its).cloned()));
            QueueUse {
                name: name.to_owned(),
                guarantee,
                mean: mean.rounded(),
                peak: peaks.fold(Resources::NONE, Resources::most),
            }
        };
        Self {
            queues: tenants(scenario).map(of_tenant).collect(),
            days: days(&setup.calendar.window, &holds, scenario.cluster.usable()),
            ..own
        }
    }

    /// As if what starts ran all the time. Sets of jobs that take turns share that time equally.
    pub fn at_once(scenario: &Scenario, today: &Check) -> Self {
        let started = |(got, checked): (Allocation, &crate::answer::CheckedJob)| Allocation {
            optional: 0,
            ..got.with_executors(checked.size.started.map_or(got.executors, |started| started.mean.round() as u32))
        };
        let started: PerJob<Allocation> =
            Allocation::all_today(scenario).into_iter().zip(&today.jobs).map(started).collect();
        let sets: Vec<(Vec<JobId>, Scenario)> = match Overlaps::of(scenario) {
            Some(overlaps) => overlaps.sets.iter().map(|set| (set.jobs.clone(), set.scenario.clone())).collect(),
            None => vec![(scenario.jobs.ids().collect(), scenario.clone())],
        };

        let mut own = Self::empty(scenario);
        let part = 1.0 / sets.len() as f64;
        for (jobs, together) in &sets {
            let allocations: Vec<Allocation> = jobs.iter().map(|&job| started[job]).collect();
            let workload =
                Workload::of(together, &allocations).refusing(refused_today(together).iter().map(|each| each.job));
            let nodes = together.cluster.node_counts();
            let experiment = Experiment { spare: 0, ..Experiment::new(together, &workload, &nodes, Family::Report) };
            for (&job, charges) in jobs.iter().zip(&experiment.within(WORK_AT_ONCE, 1).following_shortages().charges())
            {
                own.mean[job].add(started[job].size(), part);
                add_charges(&mut own.charges[job], charges, part);
            }
        }
        let of_tenant = |(cap, name, guarantee): (CapId, &str, Resources)| {
            let mean = scenario.caps.jobs_under(cap).map(|job| own.mean[job].rounded()).sum();
            QueueUse { name: name.to_owned(), guarantee, mean, peak: mean }
        };
        Self { queues: tenants(scenario).map(of_tenant).collect(), ..own }
    }

    /// Each job's month, and the cost of what is idle.
    pub fn jobs(&self, scenario: &Scenario, bill: &Bill) -> (Vec<Holder>, Option<f64>) {
        let costs = chargeback::of_jobs(scenario, bill, &self.charges, &self.nodes);
        let holder = |id: JobId| {
            let job = &scenario.jobs[id];
            Holder {
                name: job.name.clone(),
                team: Some(job.team.clone().unwrap_or(NO_TEAM.into())),
                core_hours: cents(self.mean[id].millicores / 1000.0 * HOURS_IN_A_MONTH),
                gib_hours: cents(self.mean[id].mib / 1024.0 * HOURS_IN_A_MONTH),
                cost: costs[id],
                cores_used: job.usage.core_usage,
                usage: Some(job.usage).filter(|&usage| usage != Default::default()),
            }
        };
        (largest_first(scenario.jobs.ids().map(holder).collect()), chargeback::idle(bill, &costs))
    }
}

fn largest_first(mut holders: Vec<Holder>) -> Vec<Holder> {
    holders.sort_by(|a, b| b.core_hours.total_cmp(&a.core_hours));
    holders
}

pub fn teams(jobs: &[Holder]) -> Vec<Holder> {
    let mut members: BTreeMap<&Option<String>, Vec<&Holder>> = BTreeMap::new();
    jobs.iter().for_each(|job| members.entry(&job.team).or_default().push(job));
    let team = |(name, jobs): (&Option<String>, Vec<&Holder>)| {
        let logged = jobs.iter().filter_map(|job| Some((job.cores_used? * job.core_hours, job.core_hours)));
        let (used, allocated) = logged.fold((0.0, 0.0), |sum, own| (sum.0 + own.0, sum.1 + own.1));
        Holder {
            name: name.clone().unwrap_or_default(),
            core_hours: cents(jobs.iter().map(|job| job.core_hours).sum()),
            gib_hours: cents(jobs.iter().map(|job| job.gib_hours).sum()),
            cost: jobs.iter().map(|job| job.cost).sum::<Option<f64>>().map(cents),
            cores_used: (allocated > 0.0).then(|| used / allocated),
            ..Holder::default()
        }
    };
    largest_first(members.into_iter().map(team).collect())
}
