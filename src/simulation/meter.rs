//! Which part of each node's time belongs to which job.
//!
//! A container has its largest share of the usable cores, memory or GPUs of the node that it runs on. Where a node's
//! shares add up to more than its whole, all are scaled down. So each node keeps a clock that runs slower while it is
//! over-shared, and a container is charged its share of the time that passes on that clock.

use std::ops::Range;

use super::Engine;
use super::engine::{AppId, Driver};
use crate::model::{Id, JobId, Millis, NodeId, Per, PerJob, PerNode, PerPool, PoolId, Resources, Scenario};
use crate::scheduler::Workload;

/// For each job, how many nodes of each pool it is charged for, in the mean over time.
pub type Charges = PerJob<PerPool<f64>>;

#[derive(Clone, Copy, Default)]
struct NodeClock {
    shares: f64,
    /// In milliseconds, as of `read_at`.
    reading: f64,
    read_at: Millis,
}

/// A container that is running.
struct Tab {
    job: JobId,
    node: NodeId,
    pool: PoolId,
    share: f64,
    /// Its node's clock when it was opened.
    since: f64,
}

pub struct Meter<'a> {
    scenario: &'a Scenario,
    workload: &'a Workload,
    /// Nothing outside this time is charged.
    time: Range<Millis>,
    clocks: PerNode<NodeClock>,
    tabs: Per<AppId, Vec<Tab>>,
    /// In node-milliseconds.
    charged: Charges,
}

impl<'a> Meter<'a> {
    pub fn new(scenario: &'a Scenario, workload: &'a Workload, time: Range<Millis>) -> Self {
        let charged = scenario.jobs.map(|_| scenario.cluster.pools.map(|_| 0.0));
        Self { scenario, workload, time, clocks: PerNode::default(), tabs: Per::default(), charged }
    }

    /// Changes the shares that a node holds, and returns the reading of its clock.
    fn change(&mut self, node: NodeId, share: f64, now: Millis) -> f64 {
        let now = now.clamp(self.time.start, self.time.end);
        let clock = &mut self.clocks[node];
        clock.reading += now.saturating_sub(clock.read_at).0 as f64 / clock.shares.max(1.0);
        clock.read_at = now;
        clock.shares += share;
        clock.reading
    }

    /// Charges all that the application has held, and takes it off its nodes.
    pub fn close(&mut self, app: AppId, now: Millis) {
        let Some(tabs) = self.tabs.get_mut(app.index()) else { return };
        for tab in std::mem::take(tabs) {
            let reading = self.change(tab.node, -tab.share, now);
            self.charged[tab.job][tab.pool] += tab.share * (reading - tab.since);
        }
    }

    pub fn close_all(&mut self, now: Millis) {
        self.tabs.ids().for_each(|app| self.close(app, now));
    }

    /// From now on the application holds what the engine says.
    pub fn follow(&mut self, engine: &Engine<'_>, id: AppId, now: Millis) {
        self.close(id, now);
        self.clocks.extend((self.clocks.len()..engine.nodes().len()).map(|_| NodeClock::default()));
        self.tabs.extend((self.tabs.len()..=id.index()).map(|_| Vec::new()));
        let app = engine.app(id);
        let shapes = &self.workload.shapes;
        let executor = shapes[app.ask.executor].size;
        let one_more_core = Resources { cpu: executor.cpu, ..Resources::NONE };
        let driver = match (app.driver, app.ask.driver) {
            (Driver::On(node), Some(shape)) => Some((node, shapes[shape].size)),
            _ => None,
        };
        let executors =
            app.executors.iter().map(|held| (held.node, if held.is_container { executor } else { one_more_core }));
        for (node, size) in driver.into_iter().chain(executors) {
            let pool = engine.nodes()[node].pool;
            let share = size.dominant_share(self.scenario.cluster.pools[pool].usable);
            let since = self.change(node, share, now);
            self.tabs[id].push(Tab { job: app.job, node, pool, share, since });
        }
    }

    pub fn follow_all(&mut self, engine: &Engine<'_>, now: Millis) {
        engine.app_ids().for_each(|app| self.follow(engine, app, now));
    }

    /// What has been closed, as a mean over a time of this length.
    pub fn charges(self, length: Millis) -> Charges {
        self.charged.map(|pools| pools.map(|time| time / length.0.max(1) as f64))
    }
}
