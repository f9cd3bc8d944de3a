//! The only ways to get one scenario from another. Each keeps it valid, and works out afresh what follows.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Allowance, Knob, Queues, RateCard, Reading, SizedBy, Tenants, Today, Trace, Wishes};
use super::{
    Basis, Conf, Deadline, Id, Job, JobId, JobSpec, Load, MAX_NODES, Mib, Millis, NodeCounts, Parts, PerJob, PerPool,
    Period, Pool, PoolId, PoolSet, Property, Remark, Scenario, Schedule, Search, Setting, Span, Timing, Yarn,
};

/// One edit that a user could make to a scenario's file.
#[derive(Clone, Debug)]
pub enum Change {
    /// A property of one job, or with no job, of the cluster's manager.
    Set(Option<JobId>, Property, Setting),
    /// All the properties of one job, except the manager's.
    Conf(JobId, Conf),
    TotalCores(JobId, Span<u32>),
    HeapPerCore(JobId, Span<Mib>),
    ExecutorCores(JobId, RangeInclusive<u32>),
    MaxHeap(Mib),
    /// A job's executors get no more heap for each core than this heap gives so many cores, in whole GiB.
    CapHeap(JobId, Mib, u32),
    Lifecycle(PoolId, super::Lifecycle),
    Rates(PoolId, RateCard),
    /// Where its executors and its driver may run.
    Pools(JobId, PoolSet, PoolSet),
    /// The order of submission. Jobs then arrive one after another, unless they are said to arrive together.
    Order(Vec<JobId>),
    /// The scheduler fills nodes.
    Pack,
    /// A limit's setting, to this step.
    Raise(Knob, u32),
    Tenants(Tenants),
    /// The cores that its duration is for.
    TimedCores(JobId, u32),
    /// It changes nothing for a job that a trace replays.
    Schedule(JobId, Schedule),
    Deadline(JobId, Deadline),
    Delay(JobId, Millis),
    Conduct(JobId, super::Conduct),
    /// A plan keeps its executors as they are.
    Pin(JobId),
    /// It no longer runs.
    Suspend(JobId),
}

/// A scenario while it is being changed.
struct Edit {
    parts: Parts,
    jobs: PerJob<JobSpec>,
}

impl Scenario {
    fn edited(&self, change: impl FnOnce(&mut Edit)) -> Self {
        let mut parts = Parts::clone(self);
        let jobs = std::mem::take(&mut parts.jobs).map(|job| job.spec().clone());
        let mut edit = Edit { parts, jobs };
        change(&mut edit);
        let Edit { mut parts, jobs } = edit;
        parts.jobs = jobs.into_iter().map(|spec| Job::new(spec, &parts.cluster)).collect();
        debug_assert!(parts.cluster.pools.iter().all(|pool| pool.count > 0));
        Self::new(parts)
    }

    pub(crate) fn with(&self, changes: impl IntoIterator<Item = Change>) -> Self {
        let changed = self.edited(|edit| {
            // A duration stays that of the cores that it was stated for, whatever executors the job is given.
            edit.jobs.iter_mut().zip(&self.jobs).for_each(|(spec, job)| spec.timing.cores = job.timed_cores);
            changes.into_iter().for_each(|change| edit.apply(change));
        });
        let is_delayed = self.jobs.iter().zip(&changed.jobs).any(|(old, new)| old.timing.delay != new.timing.delay);
        if is_delayed && !changed.period.calendar.get().is_some_and(|calendar| calendar.allows_the_delays_of(&changed))
        {
            return changed.edited(|edit| edit.parts.period.calendar = Arc::default());
        }
        changed
    }

    pub(crate) fn with_search(&self, search: Search) -> Self {
        self.edited(|edit| edit.parts.search = search)
    }

    pub(crate) fn with_remarks(&self, remarks: Vec<Remark>) -> Self {
        self.edited(|edit| edit.parts.remarks.extend(remarks.into_iter().map(|remark| (None, remark))))
    }

    pub(crate) fn in_currency(&self, currency: &str) -> Self {
        self.edited(|edit| currency.clone_into(&mut edit.parts.money.currency))
    }

    /// With these jobs alone, each under a name, with no times, and unless it is pinned, with these wishes. `None` if
    /// there are none.
    pub(crate) fn with_only(&self, jobs: impl IntoIterator<Item = (JobId, String, Wishes)>) -> Option<Self> {
        let untimed = |(job, name, wishes): (JobId, String, Wishes)| {
            let spec = self.jobs[job].spec().clone();
            let wishes = if spec.pinned { spec.wishes.clone() } else { wishes };
            JobSpec { name, wishes, timing: Timing::default(), sized_by: SizedBy::Settings, mean_size: None, ..spec }
        };
        let jobs: PerJob<JobSpec> = jobs.into_iter().map(untimed).collect();
        (!jobs.is_empty()).then(|| self.edited(|edit| (edit.jobs, edit.parts.period) = (jobs, Period::default())))
    }

    /// A pool that is left with no node is dropped. `None` if that leaves some container with nowhere to run,
    /// or if there are too many nodes.
    pub(crate) fn with_nodes(&self, nodes: &NodeCounts) -> Option<Self> {
        let has_nodes =
            |pools: &PoolSet| pools.of(nodes).any(|&count| count > 0) || pools.is_empty() && nodes.total() > 0;
        let has_homes = |job: &Job| {
            has_nodes(&job.pools) && (has_nodes(&job.driver_pools) || !job.has_driver(self.cluster.manager))
        };
        (nodes.total() <= MAX_NODES && self.jobs.iter().all(has_homes)).then(|| {
            let pools = self.cluster.pools.entries().filter(|&(id, _)| nodes[id] > 0);
            let pools = pools.map(|(id, pool)| (Some(id), Pool { count: nodes[id], ..pool.clone() }));
            self.edited(|edit| edit.set_pools(pools.collect()))
        })
    }

    /// As `with_nodes`, where only this pool's count changes.
    pub(crate) fn with_count(&self, pool: PoolId, count: u32) -> Option<Self> {
        self.with_nodes(&self.cluster.node_counts().with(pool, count))
    }

    /// With one more pool, the last, beside those that it `keeps`. The jobs that may use the pool that it is `like`
    /// may use it, and with none, every job may.
    pub(crate) fn with_pool(&self, new: Pool, like: Option<PoolId>, keeps: impl Fn(PoolId) -> bool) -> Self {
        let kept = self.cluster.pools.entries().filter(|&(id, _)| keeps(id)).map(|(id, pool)| (Some(id), pool.clone()));
        self.edited(|edit| {
            // What a standalone executor with no size gets today must not follow the new nodes.
            for (spec, job) in edit.jobs.iter_mut().zip(&self.jobs) {
                if job.today.executor_cores.is_none() && job.conf.states(Property::ExecutorMemory) {
                    spec.wishes.heap_per_core = Some(job.heap_per_core.map(|ratio| ratio.times(1)));
                }
            }
            edit.set_pools(kept.chain([(like, new)]).collect());
        })
    }

    pub(crate) fn grown(&self, load: Load) -> Self {
        self.edited(|edit| {
            edit.parts.period.as_written.get_or_insert_with(|| self.clone());
            edit.parts.cluster.storage = self.cluster.storage.map(|storage| storage.grown(load));
            edit.jobs.iter_mut().zip(&self.jobs).for_each(|(spec, job)| load.apply(job, spec, self.cluster.manager));
        })
    }

    pub(crate) fn with_job_grown(&self, job: JobId, load: Load) -> Self {
        self.edited(|edit| load.apply(&self.jobs[job], &mut edit.jobs[job], self.cluster.manager))
    }

    /// As `grown`, without the pools that have retired by then, and answers say so.
    pub(crate) fn after_years(&self, years: f64, growth: f64) -> Option<Self> {
        let grown = self.grown(Load::after(years, growth)).after_retirements(years)?;
        Some(grown.edited(|edit| edit.parts.period.grown_years = Some(years)))
    }

    /// Judged on this basis, whatever its times.
    pub(crate) fn judged_on(&self, basis: Basis) -> Self {
        self.edited(|edit| edit.parts.period.forced = Some(basis))
    }

    /// With these runs in place of their jobs' schedules. `sized_by` has an entry for each job, and `load` multiplies
    /// mean sizes and the sizes that runs carry.
    pub(crate) fn with_trace(&self, trace: Trace, sized_by: &PerJob<SizedBy>, load: f64) -> Self {
        self.edited(|edit| {
            edit.parts.period.trace = Some(trace.into());
            edit.parts.period.calendar = Arc::default();
            for (spec, &sized_by) in edit.jobs.iter_mut().zip(sized_by) {
                spec.sized_by = sized_by;
                spec.load = load;
            }
        })
    }

    pub(super) fn read_as(&self, reading: Reading) -> Self {
        self.edited(|edit| edit.parts.period.reading = Some(reading))
    }

    pub(crate) fn with_allowance(&self, allowance: Allowance) -> Self {
        self.edited(|edit| edit.parts.period.allowance = Some(allowance.into()))
    }

    /// With what sizing allows the jobs of the same names in another scenario.
    pub(crate) fn with_allowance_of(&self, today: &Self) -> Self {
        let renumbered =
            |allowance: &Arc<Allowance>| allowance.renumbered(|job| self.job_named(&today.jobs[job].name)).into();
        self.edited(|edit| edit.parts.period.allowance = today.period.allowance.as_ref().map(renumbered))
    }
}

impl Edit {
    fn apply(&mut self, change: Change) {
        match change {
            Change::Set(Some(job), property, setting) => self.jobs[job].conf.put(property, setting),
            Change::Set(None, property, setting) => {
                debug_assert!(property.is_cluster_wide());
                let mut conf = self.parts.cluster.yarn.conf.clone();
                conf.put(property, setting);
                self.parts.cluster.yarn = Yarn::of(&conf);
                self.jobs.iter_mut().for_each(|job| job.conf.put(property, setting));
            }
            Change::Conf(job, conf) => {
                self.jobs[job].conf = conf.over(&self.jobs[job].conf.only(Property::is_cluster_wide));
            }
            Change::TotalCores(job, cores) => self.jobs[job].wishes.total_cores = Some(cores),
            Change::HeapPerCore(job, heap) => self.jobs[job].wishes.heap_per_core = Some(heap),
            Change::ExecutorCores(job, cores) => self.jobs[job].wishes.executor_cores = Some(cores),
            Change::Order(order) => {
                let search = &mut self.parts.search;
                search.order = order.into_iter().map(|job| self.jobs[job].name.clone()).collect();
                search.arrival =
                    if search.arrival == super::Arrival::Both { super::Arrival::Staggered } else { search.arrival };
            }
            Change::Pack => {
                self.parts.cluster.policy = super::Policy::Pack;
                for job in self.jobs.iter_mut() {
                    job.conf =
                        job.conf.only(|property| ![Property::SpreadOut, Property::SpreadOutApps].contains(&property));
                }
            }
            Change::CapHeap(job, heap, cores) => {
                let today = Today::of(&self.jobs[job].conf, self.parts.cluster.manager);
                let capped = heap.scaled(today.executor_cores.unwrap_or(cores), cores).round_up_to(Mib::gib(1));
                self.jobs[job].conf.put(Property::ExecutorMemory, Setting::Size(capped.min(today.heap)));
            }
            Change::MaxHeap(heap) => self.parts.search.max_heap = Some(heap),
            Change::Raise(Knob::AmShare(Queues::ROOT), step) if !self.parts.cluster.yarn.fair => {
                self.apply(Change::Set(None, Property::YarnAmShare, Setting::Factor(f64::from(step) / 100.0)))
            }
            Change::Raise(knob, step) => knob.turn(Arc::make_mut(&mut self.parts.cluster.tenants), step),
            Change::Pools(job, pools, of_driver) => {
                (self.jobs[job].pools, self.jobs[job].driver_pools) = (pools, of_driver)
            }
            Change::Lifecycle(pool, lifecycle) => self.parts.cluster.pools[pool].lifecycle = lifecycle,
            Change::Rates(pool, rates) => self.parts.cluster.pools[pool].rates = rates,
            Change::Tenants(tenants) => self.parts.cluster.tenants = tenants.into(),
            Change::TimedCores(job, cores) => self.jobs[job].timing.cores = Some(cores),
            Change::Schedule(job, schedule) => self.retimed(job).schedule = Some(schedule),
            Change::Deadline(job, deadline) => self.retimed(job).deadline = Some(deadline),
            Change::Delay(job, delay) => self.jobs[job].timing.delay = delay,
            Change::Conduct(job, conduct) => self.jobs[job].conduct = conduct,
            Change::Pin(job) => {
                let spec = &mut self.jobs[job];
                // Under dynamic allocation, the cores that it wishes for are also the most that it takes today.
                let is_dynamic = Today::of(&spec.conf, self.parts.cluster.manager).dynamic.is_some();
                spec.wishes =
                    Wishes { total_cores: spec.wishes.total_cores.filter(|_| is_dynamic), ..Wishes::default() };
                spec.pinned = true;
            }
            Change::Suspend(job) => self.retimed(job).is_suspended = true,
        }
    }

    fn retimed(&mut self, job: JobId) -> &mut Timing {
        self.parts.period.calendar = Arc::default();
        &mut self.jobs[job].timing
    }

    /// Each pool comes with the id that it had, or none if it is new and open to every job.
    fn set_pools(&mut self, pools: Vec<(Option<PoolId>, Pool)>) {
        let renumbered = |set: &PoolSet| {
            let allowed = pools.iter().enumerate().filter(|(_, (old, _))| old.is_none_or(|old| set.contains(old)));
            let allowed: Vec<PoolId> = allowed.map(|(index, _)| PoolId::new(index)).collect();
            // Only a driver that runs outside the cluster can lose its last pool.
            if allowed.is_empty() && !set.is_empty() { PoolSet::ALL } else { PoolSet::only(allowed, pools.len()) }
        };
        for job in self.jobs.iter_mut() {
            (job.pools, job.driver_pools) = (renumbered(&job.pools), renumbered(&job.driver_pools));
        }
        self.parts.cluster.pools = pools.into_iter().map(|(_, pool)| pool).collect::<PerPool<_>>();
    }
}
