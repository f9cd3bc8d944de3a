//! Executors for every job, and the nodes that they count.

use crate::container::{Allocation, Container, applied};
use crate::model::{NodeCounts, PerJob, Scenario};
use crate::placement::Placement;

/// One size of executor for every job.
pub type Sizing = PerJob<Container>;

#[derive(Clone, Debug)]
pub struct Draft {
    pub jobs: PerJob<Allocation>,
    /// The nodes that it counts.
    pub nodes: NodeCounts,
    /// A packing of it, or of the draft that it grew from.
    pub packing: Option<Placement>,
}

impl Draft {
    pub fn new(jobs: PerJob<Allocation>, nodes: NodeCounts) -> Self {
        Self { jobs, nodes, packing: None }
    }

    pub fn today(scenario: &Scenario) -> Self {
        Self::new(Allocation::all_today(scenario), scenario.cluster.node_counts())
    }

    pub fn sizing(&self) -> Sizing {
        self.jobs.map(|job| job.executor)
    }

    /// The scenario in which this is how things run today. `None` if that leaves some job with no node.
    pub fn realised(&self, scenario: &Scenario) -> Option<Scenario> {
        applied(scenario, self.jobs.entries()).with_nodes(&self.nodes)
    }
}
