//! The jobs and their runs as the settings have them. It is what trials on any nodes share.

use std::ops::Range;

use super::trial::Hold;
use super::{Course, Demand, Experiment};
use crate::model::{
    Calendar, Job, JobId, JobKind, Millis, OverlapPolicy, Per, PerJob, ProfileId, Resource, Run, RunId, Scenario,
};
use crate::scheduler::{Workload, WorkloadBuilder};

/// When a node, drawn at random in each trial, goes down for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    At(Millis),
    Random,
}

pub struct Setup<'a> {
    pub scenario: &'a Scenario,
    pub calendar: &'a Calendar,
    /// What a run wants that has its job's settings.
    pub demands: PerJob<Demand>,
    /// What the other runs of a trace want.
    pub(super) traced: Per<ProfileId, Demand>,
    pub workload: Workload,
    pub failure: Option<Failure>,
    /// The time that a month's bill is worked out from.
    pub billed: Range<Millis>,
    /// A trial of the window follows the runs that are due until then.
    pub(super) until: Millis,
    /// Where nothing waits, every run has ended this long after it is due.
    pub reach: Millis,
}

impl<'a> Setup<'a> {
    /// `refused` jobs never start.
    pub fn new(scenario: &'a Scenario, refused: &[JobId], failure: Option<Failure>) -> Self {
        let calendar = scenario.calendar();
        let mut builder = WorkloadBuilder::new(scenario);
        let of_job = |job: JobId| Demand::of_job(scenario, job, refused.contains(&job), &mut builder);
        let demands: PerJob<Demand> = scenario.jobs.ids().map(of_job).collect();
        let profiles = scenario.period.trace.iter().flat_map(|trace| &trace.profiles);
        let traced: Per<ProfileId, Demand> =
            profiles.map(|profile| demands[profile.job].in_profile(scenario, profile, &mut builder)).collect();

        let longest = calendar.runs.iter().take_while(|_| calendar.is_trace()).filter_map(|run| run.duration).max();
        let longest_of = |job: JobId| match longest {
            Some(traced) if scenario.is_replayed(job) => {
                traced.times(demands[job].slowdown.max(1.0)).max(demands[job].duration[1])
            }
            _ => demands[job].duration[1],
        };
        let reach = scenario.longest_chain(longest_of).max(calendar.longest_chain) + Millis::SECOND;
        // Nodes that are always there cost the same in any window, so nothing is played just to bill them.
        let is_billed_apart = scenario.cluster.autoscales() || calendar.billed.end <= calendar.window.closes;
        let has_cycles = calendar.window.opens > Millis::ZERO;
        let billed = if has_cycles && is_billed_apart {
            calendar.billed.clone()
        } else {
            calendar.window.opens..calendar.horizon()
        };
        Self {
            scenario,
            calendar,
            workload: builder.finish(demands.map(|demand| demand.ask)),
            demands,
            traced,
            failure,
            until: calendar.horizon().max(billed.end),
            billed,
            reach,
        }
    }

    /// With no job refused, and no node lost.
    pub fn plain(scenario: &'a Scenario) -> Self {
        Self::new(scenario, &[], None)
    }

    #[inline]
    pub fn demand(&self, run: &Run) -> &Demand {
        match run.profile {
            Some(profile) => &self.traced[profile],
            None => &self.demands[run.job],
        }
    }

    /// With no run, it is the job's stream.
    pub(super) fn demand_of(&self, job: JobId, run: Option<RunId>) -> &Demand {
        run.map_or(&self.demands[job], |run| self.demand(&self.calendar.runs[run]))
    }

    pub fn demand_behind(&self, hold: &Hold) -> &Demand {
        self.demand_of(hold.job, hold.run)
    }

    /// When the run's time begins to count: as soon as it could have been queued, had it no delay.
    pub fn ready(&self, run: &Run, course: &Course) -> Millis {
        if course.queued == Millis::NEVER { Millis::NEVER } else { course.queued - self.demands[run.job].delay }
    }

    /// When the run is due, or for one that others trigger, when they do.
    pub fn called_for(&self, run: &Run, course: &Course) -> Millis {
        if run.is_triggered { self.ready(run, course) } else { run.due }
    }

    pub fn submitted(&self, run: &Run, course: &Course) -> Millis {
        self.called_for(run, course) + self.demands[run.job].delay
    }

    /// When the run must have ended. `NEVER` where it has no deadline.
    pub fn deadline(&self, run: &Run, course: &Course) -> Millis {
        match self.demands[run.job].within {
            Some(within) if run.is_triggered => self.ready(run, course) + within,
            _ => run.deadline,
        }
    }

    /// On the scenario's nodes, once for each way of losing the spare ones that could be the worst.
    pub fn experiments(&self) -> impl Iterator<Item = Experiment<'_>> {
        let cluster = &self.scenario.cluster;
        let spare = self.scenario.search.spare;
        let survivors = if self.scenario.jobs.iter().any(|job| job.is_held_to_pools()) {
            cluster.survivors(&cluster.node_counts(), spare)
        } else {
            cluster.worst_survivors(&cluster.node_counts(), spare)
        };
        survivors.into_iter().map(|nodes| Experiment::new(self, nodes))
    }

    /// How much of a resource executors hold at the least, in the mean over the window. A run that is short of them
    /// holds fewer for longer, so no cluster that offers less keeps up.
    pub fn least_mean_demand(&self, resource: Resource) -> f64 {
        let held = |demand: &Demand| demand.executors_size().amount(resource) as f64;
        let may_be_skipped = self.scenario.may_be_skipped();
        let of_stream = |demand: &Demand| held(demand) * f64::from(demand.least()) / f64::from(demand.most.max(1));
        let held_by_jobs = self.demands.map(held);
        let work = |(_, run, _): (RunId, &Run, _)| {
            let demand = self.demand(run);
            if demand.kind != JobKind::Batch || demand.has_runtime() || may_be_skipped[run.job] {
                return 0.0;
            }
            let held = if run.profile.is_some() { held(demand) } else { held_by_jobs[run.job] };
            held * run.duration.map_or(demand.duration[0], |traced| traced.times(demand.slowdown)).0 as f64
        };
        let of_runs = self.calendar.judged().map(work).sum::<f64>() / self.calendar.window.length().0.max(1) as f64;
        of_runs + self.calendar.streams.iter().map(|&(job, _)| of_stream(&self.demands[job])).sum::<f64>()
    }

    /// For each job, the cores that its runs with sizes of their own use, in the mean over the window.
    pub fn mean_cores_of_sized_runs(&self) -> PerJob<f64> {
        let hours = self.calendar.window.length().as_seconds() / 3600.0;
        let mut cores = self.demands.map(|_| 0.0);
        for (_, run, _) in self.calendar.judged().filter(|(_, run, _)| !self.scenario.has_its_jobs_size(run)) {
            let demand = self.demand(run);
            cores[run.job] +=
                demand.work(run.duration.map_or(demand.duration[0], |traced| traced.times(demand.slowdown))) / hours;
        }
        cores
    }

    pub fn can_lose_drivers(&self) -> bool {
        let (cluster, jobs) = (&self.scenario.cluster, &self.scenario.jobs);
        let on_spot = |job: &Job| job.driver_pools.of(&cluster.pools).any(|pool| pool.lifecycle.loss_rate() > 0.0);
        jobs.iter().any(|job| job.has_driver(cluster.manager) && (self.failure.is_some() || on_spot(job)))
    }

    pub(super) fn has_runs_that_take_turns(&self) -> bool {
        self.demands.iter().any(|demand| demand.conduct.overlap != OverlapPolicy::Allow)
    }

    /// Whether every trial goes the same way: no duration is drawn, no node is lost, the runs come in one order, and
    /// all containers are alike, so that it does not matter where they sit.
    pub fn is_certain(&self) -> bool {
        let calendar = self.calendar;
        let used = || calendar.runs.iter().map(|run| (run, self.demand(run)));
        let is_drawn = |(run, demand): (&Run, &Demand)| {
            demand.kind == JobKind::Session || run.duration.is_none() && demand.duration[0] != demand.duration[1]
        };
        let first = used().next().map(|(_, demand)| demand.ask.executor);
        let is_alike =
            |demand: &Demand| demand.ask.driver.is_none() && !demand.ask.grows && Some(demand.ask.executor) == first;
        self.failure.is_none()
            && !self.scenario.cluster.is_elastic()
            && calendar.is_trace()
            && calendar.streams.is_empty()
            && used().all(|(run, demand)| is_alike(demand) && !is_drawn((run, demand)))
    }
}
