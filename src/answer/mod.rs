//! What each command finds, as plain data. The JSON that it prints is these structs, and nothing else.
//!
//! Later releases add fields and variants, and never rename or remove one. Every struct also reads the JSON that
//! earlier releases saved. Memory is in MiB, CPU in millicores and time in seconds.

mod account;
mod batch;
mod bill;
mod cause;
mod check;
mod claim;
mod compare;
mod fix;
mod grid;
mod job;
mod levers;
mod migration;
mod over_time;
mod plan;
mod problem;
mod purchase;
mod review;
mod runtime;
mod simulate;
mod timetable;
mod whole;

pub use account::{Account, CoreParts, GpuParts, MemoryParts, NodeGroup, WasteRange};
pub use batch::{Batch, BatchEntry, BatchOutcome, WhatIf};
pub use bill::{Bill, FixedCost, PoolBill};
pub use cause::Cause;
pub use check::{Check, CheckedJob, DynamicAllocation};
pub use claim::{Claim, LimitKind, Obstacle};
pub use compare::{Comparison, CostParts, Offer, PurchaseTerms, RETUNE, RunnerUp, Sizing};
pub use fix::{Assignment, Fix, Remedy, Resized, Step};
pub use job::{ContainerMemory, JobSize, PlannedJob, Started};
pub use levers::{HeldJob, LeverGain, Steering};
pub use over_time::{
    AllRuns, Allocated, Delay, Holding, LateTime, NightOfLoss, OverTime, Peak, Peaks, Series, SimulatedJob, Source,
    Times, Window,
};
pub use plan::{Candidate, Growth, Limit, Loss, Lost, Objective, Plan, YarnSetting};
pub use problem::{Code, Problem};
pub use purchase::{
    Alternative, Commitment, Course, GrowthCase, KeptPool, Need, Order, OrderPart, Purchased, UnitPrices, YearCost,
    YearlyOrders,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use simulate::{FailureTime, NodeSweep, Simulation, SimulationAssumptions, SweepPoint};
pub use timetable::{BusiestDay, DeadlineGain, Retimed, Timetable, TimetableStep, Untimed};

pub use crate::container::{Role, Unread};
pub use crate::model::Usage;
pub use crate::model::{
    Architecture, Arrival, Basis, Fractions, JobKind, Lever, Manager, Mib, Millicores, Platform, Policy, Remark,
    Resource, Resources,
};
pub use crate::simulation::over_time::Hindrance;
pub(crate) use grid::{Grid, GridPoint};
pub(crate) use migration::Head;
pub(crate) use over_time::{CloseUp, Replay, ReplayedRun};
pub(crate) use plan::WordedLoss;
pub(crate) use problem::WordedProblem;
pub use review::{Action, ActionKind, Binding, Day, Doubt, Holder, Month, Outlook, QueueUse, Review, Slower, Week};
pub use runtime::RunTime;
pub(crate) use simulate::PROGRESS;

/// Of the documents that this release writes. It reads every earlier one.
pub const FORMAT: u32 = 1;

/// The command that gave an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Command {
    /// It gives a [`Plan`].
    Plan,
    /// It gives a [`Check`].
    Check,
    /// It gives a [`Batch`].
    Batch,
    /// It gives a [`Comparison`].
    Compare,
    /// It gives a [`Simulation`].
    Simulate,
    /// It gives a [`Review`].
    Review,
}

/// What every answer starts with.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Verdict {
    /// The version of the document's shape.
    pub format: u32,
    /// The command that gave it.
    pub command: Option<Command>,
    /// Whether the answer is yes. Read it before anything else.
    pub fits: bool,
    /// How it was judged.
    pub basis: Option<Basis>,
    /// What stands against the answer. Those that block are why it does not fit.
    pub problems: Vec<Problem>,
    /// Advice about the input.
    pub warnings: Vec<Problem>,
}

impl Verdict {
    /// It fits unless one of `found` blocks. A caveat that the scenario acknowledges is only advice.
    pub(crate) fn of(command: Command, scenario: &crate::model::Scenario, mut found: Vec<Problem>) -> Self {
        for caveat in &mut found {
            if caveat.cause.topic().is_some_and(|topic| scenario.acknowledges(topic)) {
                caveat.code = Code::Assumed;
            }
        }
        let fits = found.iter().all(|problem| !problem.blocking);
        let (warnings, problems) = found.into_iter().partition(|problem| problem.code.is_advice());
        Self { format: FORMAT, command: Some(command), fits, basis: Some(scenario.basis()), problems, warnings }
    }

    /// Whether it was judged on a schedule.
    pub fn is_on_schedule(&self) -> bool {
        self.basis == Some(Basis::Schedule)
    }

    /// What the verdict rests on that is not simulated.
    pub fn caveats(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.code == Code::NotModelled)
    }

    /// The topics of its caveats, each once.
    pub(crate) fn caveat_topics(&self) -> Vec<&str> {
        let mut topics = Vec::new();
        for topic in self.caveats().filter_map(|caveat| caveat.cause.topic()) {
            topics.extend((!topics.contains(&topic)).then_some(topic));
        }
        topics
    }

    /// The warnings about runs that are not on time, though they miss no deadline.
    pub(crate) fn slow_runs(&self) -> impl Iterator<Item = &Problem> {
        self.warnings.iter().filter(|warning| warning.code == Code::SlowRuns)
    }

    pub(crate) fn blocking(&self) -> impl Iterator<Item = &Problem> + Clone {
        self.problems.iter().filter(|problem| problem.blocking)
    }

    pub(crate) fn not_blocking(&self) -> impl Iterator<Item = &Problem> + Clone {
        self.problems.iter().filter(|problem| !problem.blocking).chain(&self.warnings)
    }
}

/// What every figure of an answer rests on.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Assumptions {
    /// The release that gave the answer.
    pub sparkfit: String,
    /// Whose placement is simulated.
    pub manager: Manager,
    /// Whose defaults apply.
    pub platform: Option<Platform>,
    /// Whose sizing rules apply.
    pub spark_version: String,
    /// Which nodes the scheduler favours.
    pub scheduler: Policy,
    /// Only on YARN.
    pub yarn: Option<YarnScheduler>,
    /// The cluster as it was read.
    pub pools: Vec<PoolSize>,
    /// The data on the nodes' disks, where the scenario states it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub storage: Option<StoredData>,
    /// The least fraction of trials that must go well.
    pub confidence: f64,
    /// How much value may be given up for executors nearer the ideal.
    pub tolerance: f64,
    /// How jobs are submitted in a trial.
    pub arrival: Arrival,
    /// In which jobs are submitted, where that is fixed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub order: Vec<String>,
    /// How many were asked for, or in a simulation, run.
    pub trials: u32,
    /// Of the trials.
    pub seed: u64,
    /// Nodes that may be lost.
    pub spare: u32,
    /// On a schedule: when the runs that are judged are submitted.
    pub window: Option<Window>,
    /// In sizing on a schedule: the times its duration that a job with no deadline may take, where that is stated.
    pub max_slowdown: Option<f64>,
    /// In a trace: the fraction of each group's runs that sizing keeps on time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_time: Option<f64>,
    /// The jobs and queues that are slow today, and that sizing holds only to today's level.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub held_to_today: Vec<String>,
    /// The jobs that the trace lacks, and that run through it on their own schedules.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub beside_trace: Vec<String>,
    /// The only jobs that a plan may size, where it was told to keep the others and the nodes as they are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<String>,
    /// The years by which the jobs have been grown, where they have.
    pub grown_years: Option<f64>,
}

impl Assumptions {
    pub(crate) fn autoscales(&self) -> bool {
        self.pools.iter().any(|pool| pool.scaling.as_ref().is_some_and(|scaling| scaling.idle_s.is_some()))
    }
}

/// Which of YARN's schedulers is simulated.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct YarnScheduler {
    /// The Fair Scheduler, and not the Capacity Scheduler.
    pub fair: bool,
    /// False under the memory-only calculator.
    pub counts_cores: bool,
}

/// Equal nodes.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PoolSize {
    /// As in the scenario.
    pub name: String,
    /// Its nodes, or where it autoscales, its most.
    pub count: u32,
    /// Where its nodes come and go.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scaling: Option<Scaling>,
    /// What one node has.
    pub node: Resources,
    /// What the manager offers of one node.
    pub usable: Resources,
    /// All the disks of one node.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub disk_mib: Option<Mib>,
    /// The first day without it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retires: Option<String>,
}

/// What `[storage]` asks of the nodes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct StoredData {
    /// Before copies.
    pub data_mib: Mib,
    /// The copies that are kept.
    pub replication: u32,
    /// The most of a disk that is used, as a fraction.
    pub fill: f64,
    /// Each year, as a fraction, where it has a rate of its own.
    pub growth: Option<f64>,
    /// With the copies, and the room that stays free.
    pub disk_mib: Mib,
}

/// How a pool's nodes come and go.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Scaling {
    /// The nodes that it always has.
    pub least: u32,
    /// From when a node is ordered until it takes containers.
    pub boot_s: f64,
    /// After which an empty node leaves. Null where it does not autoscale.
    pub idle_s: Option<f64>,
    /// The part of its nodes that is lost each hour.
    pub interruptions: f64,
}
