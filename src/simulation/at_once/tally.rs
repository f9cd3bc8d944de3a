//! What many trials add up to. It is all integers, so the order of merging changes nothing.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::stranded::{Sample, Stranding};
use super::{Experiment, Order};
use crate::model::{Millicores, NodeCounts, PerCap, PerJob, PoolId, Search};
use crate::simulation::Engine;
use crate::simulation::engine::Driver;

/// The mean of this many trials is within a tenth of a point, and more would only take memory.
const MOST_SAMPLED_TRIALS: u32 = 2000;

/// A count for each way of arriving: staggered, and together.
#[derive(Clone, Copy, Debug, Default)]
pub struct ByArrival([u32; 2]);

impl ByArrival {
    pub fn worse(self) -> u32 {
        self.0[0].max(self.0[1])
    }

    pub fn both(self) -> u32 {
        self.0[0] + self.0[1]
    }

    fn count(&mut self, order: Order, happened: bool) {
        self.0[usize::from(order.together)] += u32::from(happened);
    }

    fn add(&mut self, other: Self) {
        self.0 = [self.0[0] + other.0[0], self.0[1] + other.0[1]];
    }
}

/// The orders that have failed so far on any thread, for each way of arriving.
#[derive(Default)]
pub(super) struct Failures([AtomicU32; 2]);

impl Failures {
    pub fn count(&self, order: Order) {
        self.0[usize::from(order.together)].fetch_add(1, Relaxed);
    }

    pub fn worse(&self) -> u32 {
        self.0[0].load(Relaxed).max(self.0[1].load(Relaxed))
    }
}

#[derive(Clone, Debug, Default)]
pub struct JobTally {
    /// Of its executors that started.
    pub fewest: u32,
    pub most: u32,
    pub sum: u64,
    /// Orders that left it short.
    pub short: ByArrival,
    pub not_admitted: u32,
    /// Those in which a cap held it back.
    pub capped: u32,
    pub first_failure: Option<Order>,
}

#[derive(Clone, Debug)]
pub struct Tally {
    /// After any loss of spare nodes.
    pub nodes: NodeCounts,
    pub trials: u32,
    pub orders: u32,
    /// Orders that left some job short.
    failed: ByArrival,
    /// Orders in which drivers ran and not one executor could.
    pub deadlocked: ByArrival,
    /// Containers that were needed and did not start, over all orders.
    pub missing: u64,
    pub jobs: PerJob<JobTally>,
    /// Jobs that each cap left short, over all orders.
    pub caps: PerCap<u64>,
    /// The most by which a node's cores were overfilled, and its pool.
    pub oversubscribed: Option<(Millicores, PoolId)>,
    /// Only where it was measured.
    pub(super) samples: Vec<Sample>,
}

impl Tally {
    pub(super) fn new(experiment: &Experiment<'_>) -> Self {
        Self {
            nodes: experiment.nodes.clone(),
            trials: 0,
            orders: 0,
            failed: ByArrival::default(),
            deadlocked: ByArrival::default(),
            missing: 0,
            jobs: experiment.workload.asks.map(|_| JobTally { fewest: u32::MAX, ..JobTally::default() }),
            caps: experiment.workload.caps.all.map(|_| 0),
            oversubscribed: None,
            samples: Vec::new(),
        }
    }

    /// Returns whether everything started.
    pub(super) fn record(
        &mut self,
        order: Order,
        of: &Experiment<'_>,
        engine: &Engine<'_>,
        stranding: Option<&Stranding>,
    ) -> bool {
        let (mut landed, mut waiting, mut working) = (true, false, false);
        for app in engine.apps() {
            let (tally, ask, executors) =
                (&mut self.jobs[app.job], &of.workload.asks[app.job], engine.executors_of(app));
            tally.fewest = tally.fewest.min(executors);
            tally.most = tally.most.max(executors);
            tally.sum += u64::from(executors);
            working |= executors > 0;
            if let lacking @ 1.. = ask.needed.saturating_sub(app.executors.len() as u32) {
                landed = false;
                waiting |= matches!(app.driver, Driver::On(_));
                self.missing += u64::from(lacking);
                tally.short.count(order, true);
                tally.not_admitted += u32::from(app.driver == Driver::NotAdmitted);
                tally.capped += u32::from(app.held_by.is_some());
                app.held_by.into_iter().for_each(|cap| self.caps[cap] += 1);
                tally.first_failure.get_or_insert(order);
            }
        }
        self.orders += 1;
        self.failed.count(order, !landed);
        self.deadlocked.count(order, waiting && !working);
        if let Some(stranding) = stranding.filter(|_| order.trial < MOST_SAMPLED_TRIALS) {
            self.samples.push(Sample { order, landed, stranded: stranding.on(engine.nodes()) });
            if !of.scenario.cluster.counts_cores() {
                let over = engine.nodes().iter().filter(|node| node.free.cpu() < 0);
                let over = over.map(|node| (Millicores(node.free.cpu().unsigned_abs().into()), node.pool));
                self.oversubscribed = self.oversubscribed.max(over.max());
            }
        }
        landed
    }

    /// Adds the tally of later orders.
    pub(super) fn merge(&mut self, later: Self) {
        for (tally, later) in self.jobs.iter_mut().zip(later.jobs) {
            tally.fewest = tally.fewest.min(later.fewest);
            tally.most = tally.most.max(later.most);
            tally.sum += later.sum;
            tally.short.add(later.short);
            tally.not_admitted += later.not_admitted;
            tally.capped += later.capped;
            tally.first_failure = tally.first_failure.or(later.first_failure);
        }
        self.caps.iter_mut().zip(later.caps).for_each(|(jobs, later)| *jobs += later);
        self.orders += later.orders;
        self.failed.add(later.failed);
        self.deadlocked.add(later.deadlocked);
        self.missing += later.missing;
        self.oversubscribed = self.oversubscribed.max(later.oversubscribed);
        self.samples.extend(later.samples);
    }

    /// Trials that failed, under the worse arrival.
    pub fn failures(&self) -> u32 {
        self.failed.worse()
    }

    pub fn fraction(&self, trials: u32) -> f64 {
        f64::from(trials) / f64::from(self.trials)
    }

    pub fn landing(&self) -> f64 {
        self.fraction(self.trials - self.failures())
    }

    pub fn meets(&self, search: &Search) -> bool {
        self.failures() <= search.allowed_failures(self.trials)
    }

    pub fn mean_started(&self, job: &JobTally) -> f64 {
        job.sum as f64 / f64::from(self.orders)
    }
}
