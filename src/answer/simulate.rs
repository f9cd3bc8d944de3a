//! The answer of `simulate`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Assumptions, OverTime, Verdict, whole};

/// The value of `assumptions.progress`.
pub const PROGRESS: &str = "a run takes its duration when it has all its executors, and progresses by its runtime, or in proportion to those \
                            that it has; a session ends by the clock; containers start at once";

/// The answer to [`simulate`](crate::simulate()): who waits, and who is late.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Simulation {
    /// It fits if deadlines hold, streams have their executors, and no backlog builds.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Who waits, and who is late.
    #[serde(flatten)]
    pub over_time: OverTime,
    /// The fewest nodes of the whole cluster that were found to fit.
    pub min_nodes: Option<u32>,
    /// Lateness against the nodes of one pool.
    pub node_sweep: Option<NodeSweep>,
    /// What it rests on.
    pub assumptions: SimulationAssumptions,
}

impl Simulation {
    /// Whether deadlines hold, streams have their executors, and no backlog builds.
    pub fn fits(&self) -> bool {
        self.verdict.fits
    }
}

/// The same runs on other numbers of nodes.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NodeSweep {
    /// The one whose count is varied.
    pub pool: String,
    /// Its fewest nodes that were found to fit.
    pub pool_nodes: Option<u32>,
    /// By rising count.
    pub tried: Vec<SweepPoint>,
}

/// One number of nodes.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SweepPoint {
    /// Of the whole cluster.
    pub nodes: u32,
    /// The highest chance of a run being late at one place in the cycle, or of a deadlock.
    pub late: f64,
    /// That of each job, in the scenario's order.
    #[serde(default)]
    pub late_by_job: Vec<f64>,
    /// The fraction of all runs that is on time.
    pub on_time: Option<f64>,
    /// Whether a backlog builds.
    #[serde(default)]
    pub falls_behind: bool,
    /// That it rests on.
    #[serde(default)]
    pub trials: u32,
}

/// What a simulation rests on.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SimulationAssumptions {
    /// As in every answer.
    #[serde(flatten)]
    pub common: Assumptions,
    /// How runs advance.
    pub progress: String,
    /// When a node is lost, if one is.
    pub fail_node_at_s: Option<FailureTime>,
}

/// When a node is lost.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FailureTime {
    /// At another time in each trial.
    Random,
    /// So many seconds from the start of the window.
    #[serde(untagged, serialize_with = "whole::number")]
    At(f64),
}
