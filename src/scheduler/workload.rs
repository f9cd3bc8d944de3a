//! What the scheduler is asked for.

use std::collections::BTreeMap;

use std::sync::Arc;

use crate::container::{Allocation, Container, Role, cpu_limit};
use crate::model::{
    Cap, Caps, Cluster, Id, JobId, Millicores, NodeCounts, PerJob, PerShape, Pool, PoolSet, QueueId, QueueOrder,
    Resources, Scenario, Shape, ShapeId, TenantId,
};

/// The two kinds of container that a job asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Driver,
    Executor,
}

/// What one submission of a job asks for.
#[derive(Clone, Copy, Debug)]
pub struct Ask {
    pub driver: Option<ShapeId>,
    pub executor: ShapeId,
    /// The executors without which it is short.
    pub needed: u32,
    /// The executors that it asks for in its turn.
    pub initial: u32,
    /// Those, and the ones that it takes only when nobody's turn can use the room.
    pub wanted: u32,
    /// As in `Allocation`: the counts are of cores.
    pub grows: bool,
    pub tenant: TenantId,
    /// By part: its line, and its CPU limit where some quota counts that.
    pub lines: [u32; 2],
    pub cpu_limits: [Millicores; 2],
    /// What counts against the limits on application masters. It is less than a driver that also works.
    pub master: Resources,
}

#[derive(Clone, Debug)]
pub struct Workload {
    /// Distinct, so that jobs with equal containers share the scheduler's work.
    pub shapes: PerShape<Shape>,
    pub asks: PerJob<Ask>,
    pub caps: Arc<Caps>,
    /// The queue of each line. Requests that meet the same caps and nodes in the same way share one.
    pub lines: Vec<QueueId>,
}

/// Gives equal containers one shape, and equal requests one line.
pub struct WorkloadBuilder<'a> {
    scenario: &'a Scenario,
    counts_cpu_limits: bool,
    shapes: PerShape<Shape>,
    known_shapes: BTreeMap<Shape, ShapeId>,
    lines: Vec<QueueId>,
    known_lines: BTreeMap<(ShapeId, TenantId, Millicores), u32>,
}

impl<'a> WorkloadBuilder<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        Self {
            scenario,
            counts_cpu_limits: scenario.caps.all.iter().any(|cap| matches!(cap, Cap::CpuLimits(_))),
            shapes: PerShape::default(),
            known_shapes: BTreeMap::new(),
            lines: Vec::new(),
            known_lines: BTreeMap::new(),
        }
    }

    /// One submission of the job. `homes` has the pools of its executors and of its driver.
    pub fn ask(&mut self, job: JobId, got: &Allocation, homes: [&PoolSet; 2], tenant: TenantId) -> Ask {
        let [pools, driver_pools] = homes;
        let driver = got.driver.map(|driver| self.shape(driver.shape(driver_pools)));
        let executor = self.shape(got.executor.shape(pools));
        let driver_limit = got.driver.map(|driver| self.cpu_limit(job, Role::Driver, &driver)).unwrap_or_default();
        let executor_limit = self.cpu_limit(job, Role::Executor, &got.executor);
        Ask {
            driver,
            executor,
            needed: got.executors,
            initial: got.most_executors(),
            wanted: got.most_executors(),
            grows: got.grows,
            tenant,
            lines: [
                self.line(driver.unwrap_or(executor), tenant, driver_limit),
                self.line(executor, tenant, executor_limit),
            ],
            cpu_limits: [driver_limit, executor_limit],
            master: got.driver_size(),
        }
    }

    fn shape(&mut self, shape: Shape) -> ShapeId {
        *self.known_shapes.entry(shape).or_insert_with_key(|shape| self.shapes.push(shape.clone()))
    }

    fn cpu_limit(&self, job: JobId, role: Role, pod: &Container) -> Millicores {
        if !self.counts_cpu_limits {
            return Millicores::ZERO;
        }
        cpu_limit(self.scenario, &self.scenario.jobs[job], role, pod).unwrap_or_default()
    }

    fn line(&mut self, shape: ShapeId, tenant: TenantId, cpu_limit: Millicores) -> u32 {
        let tenants = &self.scenario.caps.tenants;
        if tenants.len() == 1 && !self.counts_cpu_limits {
            self.lines.resize(self.shapes.len(), tenants[tenant].queue);
            return shape.index() as u32;
        }
        *self.known_lines.entry((shape, tenant, cpu_limit)).or_insert_with(|| {
            self.lines.push(tenants[tenant].queue);
            self.lines.len() as u32 - 1
        })
    }

    pub fn finish(self, asks: PerJob<Ask>) -> Workload {
        Workload { shapes: self.shapes, asks, caps: self.scenario.caps.clone(), lines: self.lines }
    }
}

impl Ask {
    /// It takes no room, and is always short.
    pub fn refused(self) -> Self {
        Self { driver: None, initial: 0, wanted: 0, ..self }
    }
}

impl Workload {
    /// Each job asks for all that it takes in its turn.
    pub fn of(scenario: &Scenario, jobs: &[Allocation]) -> Self {
        Self::in_pools(scenario, jobs, |job| [&scenario.jobs[job].pools, &scenario.jobs[job].driver_pools])
    }

    /// `homes` gives the pools of a job's executors and of its driver.
    pub fn in_pools<'p>(scenario: &Scenario, jobs: &[Allocation], homes: impl Fn(JobId) -> [&'p PoolSet; 2]) -> Self {
        let mut builder = WorkloadBuilder::new(scenario);
        let ask = |(job, allocation)| builder.ask(job, allocation, homes(job), scenario.caps.of_jobs[job]);
        let asks = scenario.jobs.ids().zip(jobs).map(ask).collect();
        builder.finish(asks)
    }

    /// Whether its jobs' queues, or their settings, serve anything out of the order of age.
    pub fn has_rivalry(&self, cluster: &Cluster) -> bool {
        let queue = &cluster.tenants.queues.all[self.lines[0]];
        queue.order != QueueOrder::Fifo
            || queue.user_percent < 100.0
            || self.lines.iter().any(|&own| own != self.lines[0])
    }

    /// Their drivers start, and get no executor.
    pub fn refusing_executors(mut self, jobs: impl IntoIterator<Item = JobId>) -> Self {
        jobs.into_iter().for_each(|job| (self.asks[job].initial, self.asks[job].wanted) = (0, 0));
        self
    }

    #[inline]
    pub fn size_of(&self, ask: &Ask, part: Part) -> Resources {
        self.shapes[ask.driver.filter(|_| part == Part::Driver).unwrap_or(ask.executor)].size
    }

    /// These jobs take no room, and are always short.
    pub fn refusing(mut self, jobs: impl IntoIterator<Item = JobId>) -> Self {
        for job in jobs {
            self.asks[job] = self.asks[job].refused();
        }
        self
    }

    pub fn executor_size(&self, job: JobId) -> Resources {
        self.shapes[self.asks[job].executor].size
    }

    /// No more containers than this can start on these nodes.
    pub fn most_containers(&self, cluster: &Cluster, nodes: &NodeCounts) -> u64 {
        let smallest = self.asks.ids().map(|job| self.executor_size(job)).reduce(Resources::least).unwrap_or_default();
        let on_pool =
            |(pool, &count): (&Pool, _)| u64::from(pool.holds(cluster.as_counted(smallest))) * u64::from(count);
        cluster.pools.iter().zip(nodes).map(on_pool).sum::<u64>() + self.asks.len() as u64
    }
}
