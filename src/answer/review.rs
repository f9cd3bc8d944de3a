//! The answer of `review`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AllRuns, Bill, Check, Comparison, Fix, Resources, Usage, Verdict, whole};

/// The answer to [`review`](crate::review()): are we full, who uses what, when do we run out, and what do we change?
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Review {
    /// Of today's settings.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// With today's settings.
    #[serde(flatten)]
    pub outlook: Outlook,
    /// As `fewest_nodes`, with no allowance for runs that are slow today.
    pub fewest_nodes_on_time: Option<u32>,
    /// The same after a year of growth. Null unless the load grows, and only more nodes would end today's slow runs.
    pub fewest_nodes_on_time_in_a_year: Option<u32>,
    /// On a schedule: the runs that are submitted in the window, with today's settings.
    pub all_runs: Option<AllRuns>,
    /// Of the jobs' cores each year, as a fraction, for those that have no rate of their own.
    pub growth: f64,
    /// What the nodes cost for a month.
    pub cost: Bill,
    /// Of the room that no container holds, which is charged to no team.
    pub idle_cost: Option<f64>,
    /// The largest first.
    pub teams: Vec<Holder>,
    /// The largest first, where any run has a user.
    #[serde(default)]
    pub users: Vec<Holder>,
    /// The largest first. The one-off runs of each queue are one entry.
    pub jobs: Vec<Holder>,
    /// YARN's leaf queues, or Kubernetes' quotas.
    pub queues: Vec<QueueUse>,
    /// On a schedule.
    pub days: Vec<Day>,
    /// Where a trace is of two weeks or more.
    #[serde(default)]
    pub weeks: Vec<Week>,
    /// Month by month, where anything grows or retires.
    pub forecast: Vec<Month>,
    /// The best first, and free ones before purchases.
    pub actions: Vec<Action>,
    /// The timetable that is among them.
    pub timetable: Option<super::Timetable>,
    /// Why no release is among them, where nodes seem to be spare.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_release: Option<Doubt>,
    /// With the recommended changes of settings made together, on the nodes that are kept. Null where nothing changes now.
    pub together: Option<Outlook>,
    /// TOML of the scenario after the recommended actions that are for now.
    pub as_scenario: Option<String>,
    /// What `check` says.
    pub today: Box<Check>,
    /// Of adding each hardware option, after the recommended changes of settings.
    pub purchase: Option<Box<Comparison>>,
}

impl Review {
    /// Whether today's settings fit.
    pub fn fits(&self) -> bool {
        self.verdict.fits
    }
}

/// How much room some settings leave.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Outlook {
    /// That would do, with more or fewer in the largest pool. Null where no number would.
    pub fewest_nodes: Option<u32>,
    /// The fraction by which the load can grow, and still fit as in sizing.
    pub headroom: f64,
    /// When growth or a retirement ends that. Null without a start, or if that is over ten years away.
    pub runs_out: Option<String>,
    /// The same from the start.
    pub runs_out_in_months: Option<u32>,
    /// The pool whose retirement does it.
    pub retiring: Option<String>,
    /// Whether the disks are then too few for the data.
    #[serde(default)]
    pub disks_fill: bool,
    /// What fails first, where there is little or no room to grow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bound_by: Option<Binding>,
    /// Only in `together`: who the recommended actions make slower.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slower: Option<Vec<Slower>>,
}

/// What ends the room to grow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Binding {
    /// The job that is the first to be short or late. Null where no one job is, as among one-off runs.
    pub job: Option<String>,
    /// The pools that it may run in.
    pub pools: Vec<String>,
    /// Whether a queue's limit or a quota binds, and not those pools' nodes.
    pub is_limit: bool,
}

/// A job whose runs end over a tenth later after a change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Slower {
    /// As in the scenario.
    pub name: String,
    /// The mean seconds from when a run is due until it ends.
    #[serde(serialize_with = "whole::number")]
    pub before: f64,
    /// The same after the change, counted from when the run was due before it.
    #[serde(serialize_with = "whole::number")]
    pub after: f64,
}

/// What a team, a user or a job is allocated in a month of 730 hours.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Holder {
    /// As in the scenario.
    pub name: String,
    /// A job's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    /// Of executors and drivers.
    pub core_hours: f64,
    /// Of executors and drivers.
    pub gib_hours: f64,
    /// Each container's largest share of the node that it ran on, at that node's price. Null where that has none.
    pub cost: Option<f64>,
    /// The part of its cores that tasks used, over the jobs whose logs say.
    pub cores_used: Option<f64>,
    /// What a job's logs say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
}

/// One queue or quota.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct QueueUse {
    /// As in the scenario.
    pub name: String,
    /// A queue's guarantee, or what a quota allows of the cluster.
    pub guarantee: Resources,
    /// What its jobs hold, in the mean.
    pub mean: Resources,
    /// The most of each resource that they hold.
    pub peak: Resources,
}

/// One day of the window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Day {
    /// Such as `Mon 1 Jan`.
    pub name: String,
    /// From midnight: the part of the cores or memory that is allocated, whichever is larger. Null outside the window.
    pub hours: Vec<Option<f64>>,
}

/// What one week of a trace asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Week {
    /// Its first day, such as `2027-01-04`, or its number.
    pub name: String,
    /// The time that the trace covers of it.
    #[serde(serialize_with = "whole::number")]
    pub covered_s: f64,
    /// That are submitted in it.
    pub runs: usize,
    /// What its runs and the streams would hold in the mean of that time, if nothing waited.
    pub mean: Resources,
}

/// A reason that the load is too little known for nodes to be released.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's line says what its fields are")]
pub enum Doubt {
    /// The trace covers only this time, less its gaps.
    #[non_exhaustive]
    ShortHistory { covered_s: f64, days_needed: u32 },
    /// Sizes come from a list of applications, and its runs are not replayed.
    NoHistory,
    /// The history lacks runs.
    MissingRuns,
    /// Nothing says how large some jobs or runs are.
    UnknownSizes,
}

/// In multiples of today's load.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Month {
    /// By the jobs' core-hours.
    pub load: f64,
    /// What today's nodes hold, less those that have retired in proportion to their cores.
    pub capacity: f64,
}

/// What sort of thing an action is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ActionKind {
    /// Another schedule or deadline.
    Reschedule,
    /// Other executors, or another way to place them.
    Retune,
    /// Fewer cores or less memory.
    RightSize,
    /// A higher limit of a queue or a quota.
    Queue,
    /// More nodes.
    Buy,
    /// Fewer nodes.
    Release,
}

/// One change, and what simulating it by itself gave. A release and a later purchase follow the recommended others.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Action {
    /// What sort it is.
    pub kind: ActionKind,
    /// For people. Its wording may change.
    pub title: String,
    /// What changes, in numbers.
    pub change: Fix,
    /// Whether it is among those to take.
    pub recommended: bool,
    /// Whether the scenario fits with it.
    pub fits: bool,
    /// Whether it fits only because of it.
    pub mends: bool,
    /// Whether runs that are slow today are on time with it.
    #[serde(default)]
    pub ends_slow_runs: bool,
    /// Whether it is to be made when the ordered nodes arrive, and not now.
    #[serde(default)]
    pub with_the_order: bool,
    /// Who it makes slower, the worst hit first. Only a schedule can tell.
    #[serde(default)]
    pub slower: Vec<Slower>,
    /// That would do with it.
    pub fewest_nodes: Option<u32>,
    /// Than would do without it.
    pub nodes_saved: u32,
    /// Once the nodes that it saves are released, or on an autoscaled bill. Null without prices.
    pub monthly_saving: Option<f64>,
    /// Of a release: the months of growth that the nodes which stay must do for. Null where nothing grows.
    pub kept_for_months: Option<u32>,
    /// Settings to paste, each after the job, queue or pool that it is for.
    pub settings: Vec<(String, String)>,
}
