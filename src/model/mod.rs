//! The validated cluster, its jobs and their units. Nothing downstream meets a bad value.

mod calendar;
mod change;
mod cluster;
mod conduct;
mod conf;
pub mod cron;
mod gpus;
mod ids;
mod job;
mod lifecycle;
mod load;
mod mixes;
mod origin;
mod overlaps;
mod period;
mod rates;
mod remark;
mod requirement;
mod reserve;
mod resources;
mod runtime;
mod scenario;
mod schedule;
mod search;
mod service;
mod storage;
mod tenants;
mod timing;
mod today;
mod trace;
mod units;
mod usage;
mod window;
mod write;
mod yarn;

pub use calendar::{Calendar, MAX_RUNS, Run, RunId, SlotId, joined, margin};
pub use change::Change;
pub use cluster::{Cluster, MAX_NODES, Manager, Policy, Pool, PoolSet, Shape};
pub use conduct::{Conduct, MAX_ATTEMPTS, OverlapPolicy};
pub use conf::{Conf, Kind, Property, Setting, Stated};
pub use ids::{Id, JobId, NodeCounts, NodeId, Per, PerJob, PerNode, PerPool, PerShape, PoolId, ShapeId};
pub use job::{Job, JobSpec, Language, MAX_JOBS, MAX_TOTAL_CORES, Places, PodExtras, SizedBy, Weight, Wishes};
pub use lifecycle::{Architecture, Lifecycle};
pub use load::{Load, grown_count};
pub use origin::Origin;
pub use overlaps::{Overlap, Overlaps};
pub use period::{Basis, Period};
pub use rates::{HOURS_IN_A_MONTH, HOURS_IN_A_YEAR, Money, NodeUse, RateCard};
pub use remark::{Caveat, Remark};
pub use requirement::{InstanceType, Operator, Requirement, TYPE_LABELS};
pub use reserve::{Kept, Platform, Reserve};
pub use resources::{Fractions, Resource, Resources, Room};
pub use runtime::Runtime;
pub use scenario::{Parts, Scenario, SparkVersion};
pub use schedule::{Cycle, Schedule};
pub use search::{Arrival, Lever, Search};
pub use service::{Allowance, Service};
pub use storage::Storage;
pub use tenants::{
    CAPACITY_PREFIX, Cap, CapId, Caps, Knob, LimitRange, PerCap, PerQueue, Portion, Queue, QueueId, QueueOrder, Queues,
    Quota, QuotaId, QuotaKind, RangeKind, Share, Shares, Tenant, TenantId, Tenants,
};
pub use timing::{Deadline, JobKind, Timing, dependency_order};
pub use today::Today;
pub use trace::{
    Group, GroupId, Profile, ProfileId, Reading, RunSize, Submitter, SubmitterId, Totals, Trace, TracedRun, gaps,
};
pub use units::{Mib, Millicores, Millis, Span, gcd};
pub use usage::Usage;
pub use window::Window;
pub use yarn::Yarn;

pub(crate) use ids::id_type;
