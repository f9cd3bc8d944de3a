//! How a cluster is divided: YARN's queues, and Kubernetes' quotas and limit ranges.
//!
//! `queues` and `quotas` hold what was stated. `shares` turns the queues into amounts of one cluster. `caps` lists
//! every limit that some job counts against, and `knobs` the settings that raise each.

mod caps;
mod knobs;
mod queues;
mod quotas;
mod shares;
mod write;

pub use caps::{Cap, CapId, Caps, PerCap, Tenant, TenantId};
pub use knobs::Knob;
pub use queues::{CAPACITY_PREFIX, PerQueue, Portion, Queue, QueueId, QueueOrder, Queues};
pub use quotas::{LimitRange, Quota, QuotaId, QuotaKind, RangeKind};
pub use shares::{Share, Shares};

use super::Per;

#[derive(Clone, Debug, Default)]
pub struct Tenants {
    pub queues: Queues,
    pub quotas: Per<QuotaId, Quota>,
    pub limit_ranges: Vec<LimitRange>,
}

impl Tenants {
    /// Whether the scenario states queues or quotas.
    pub fn are_stated(&self) -> bool {
        self.queues.are_stated || !self.quotas.is_empty()
    }
}
