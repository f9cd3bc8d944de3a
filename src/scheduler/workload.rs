//! What the scheduler is asked for.

use std::collections::BTreeMap;

use std::sync::Arc;

use crate::container::{Allocation, Container, Role, limits};
use crate::model::{
    Cap, Caps, Cluster, Id, JobId, NodeCounts, PerJob, PerShape, Pool, PoolSet, QueueId, QueueOrder, Resources,
    Scenario, Shape, ShapeId, TenantId,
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
    /// Its driver and its `needed` executors start together, or not at all.
    pub is_gang: bool,
    /// By part: its size, its line, and its limits where some quota counts those. A gang waits in its driver's line.
    pub sizes: [Resources; 2],
    pub lines: [u32; 2],
    pub limits: [Resources; 2],
    /// What counts against the limits on application masters. It is less than a driver that also works.
    pub master: Resources,
}

#[derive(Clone, Debug)]
pub struct Workload {
    /// Distinct, so that jobs with equal containers share the scheduler's work.
    pub shapes: PerShape<Shape>,
    pub asks: PerJob<Ask>,
    pub caps: Arc<Caps>,
    /// Requests that meet the same caps and nodes in the same way share a line.
    pub lines: Vec<LineOf>,
}

/// Whose requests wait in one line, and for what.
#[derive(Clone, Copy, Debug)]
pub struct LineOf {
    pub queue: QueueId,
    /// `None` for gangs, which wait for several containers.
    pub shape: Option<ShapeId>,
}

/// All that tells two requests apart.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    shape: ShapeId,
    tenant: TenantId,
    limits: Resources,
    /// For a gang: the line of its executors, and their number.
    gang: Option<(u32, u32)>,
}

/// Gives equal containers one shape, and equal requests one line.
pub struct WorkloadBuilder<'a> {
    scenario: &'a Scenario,
    counts_limits: bool,
    /// Nothing but its shape tells a request from another.
    is_plain: bool,
    shapes: PerShape<Shape>,
    known_shapes: BTreeMap<Shape, ShapeId>,
    lines: Vec<LineOf>,
    known_lines: BTreeMap<Likeness, u32>,
}

impl<'a> WorkloadBuilder<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        let counts_limits = scenario.caps.all.iter().any(|cap| matches!(cap, Cap::Limits(_)));
        let has_gangs = scenario.jobs.iter().any(|job| job.conduct.is_gang);
        Self {
            scenario,
            counts_limits,
            is_plain: scenario.caps.tenants.len() == 1 && !counts_limits && !has_gangs,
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
        let driver_limits = got.driver.map(|driver| self.limits(job, Role::Driver, &driver)).unwrap_or_default();
        let executor_limits = self.limits(job, Role::Executor, &got.executor);
        let is_gang = self.scenario.jobs[job].conduct.is_gang && !got.grows;
        let executors_line = self.line(Likeness { shape: executor, tenant, limits: executor_limits, gang: None });
        let gang = is_gang.then_some((executors_line, got.executors));
        let drivers_line =
            self.line(Likeness { shape: driver.unwrap_or(executor), tenant, limits: driver_limits, gang });
        Ask {
            driver,
            executor,
            needed: got.executors,
            initial: got.most_executors(),
            wanted: got.most_executors(),
            grows: got.grows,
            tenant,
            is_gang,
            sizes: [driver.unwrap_or(executor), executor].map(|shape| self.shapes[shape].size),
            lines: [drivers_line, executors_line],
            limits: [driver_limits, executor_limits],
            master: got.driver_size(),
        }
    }

    fn shape(&mut self, shape: Shape) -> ShapeId {
        *self.known_shapes.entry(shape).or_insert_with_key(|shape| self.shapes.push(shape.clone()))
    }

    fn limits(&self, job: JobId, role: Role, pod: &Container) -> Resources {
        if self.counts_limits { limits(self.scenario, &self.scenario.jobs[job], role, pod) } else { Resources::NONE }
    }

    fn line(&mut self, likeness: Likeness) -> u32 {
        let queue = self.scenario.caps.tenants[likeness.tenant].queue;
        if self.is_plain {
            let new_shapes = (self.lines.len()..self.shapes.len()).map(ShapeId::new);
            self.lines.extend(new_shapes.map(|shape| LineOf { queue, shape: Some(shape) }));
            return likeness.shape.index() as u32;
        }
        *self.known_lines.entry(likeness).or_insert_with_key(|likeness| {
            self.lines.push(LineOf { queue, shape: likeness.gang.is_none().then_some(likeness.shape) });
            self.lines.len() as u32 - 1
        })
    }

    pub fn finish(self, asks: PerJob<Ask>) -> Workload {
        Workload { shapes: self.shapes, asks, caps: self.scenario.caps.clone(), lines: self.lines }
    }
}

impl Ask {
    #[inline]
    pub fn size_of(&self, part: Part) -> Resources {
        self.sizes[part as usize]
    }

    /// It takes no room, and is always short.
    pub fn refused(self) -> Self {
        Self { driver: None, initial: 0, wanted: 0, is_gang: false, ..self }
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
        let queue = &cluster.tenants.queues.all[self.lines[0].queue];
        queue.order != QueueOrder::Fifo
            || queue.user_percent < 100.0
            || self.lines.iter().any(|own| own.queue != self.lines[0].queue)
    }

    /// Their drivers start, and get no executor.
    pub fn refusing_executors(mut self, jobs: impl IntoIterator<Item = JobId>) -> Self {
        jobs.into_iter().for_each(|job| (self.asks[job].initial, self.asks[job].wanted) = (0, 0));
        self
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
