//! Every limit that some job counts against, and how much each allows on one cluster.

use std::collections::BTreeMap;

use super::{QueueId, Queues, QuotaId, Share, Shares};
use crate::model::{Cluster, Id, Job, JobId, Manager, Per, PerJob, Resources, SubmitterId, Trace, id_type};

id_type! {
    CapId,
    /// Jobs that count against the same caps: those of one user in one queue, or under the same quotas.
    TenantId,
}

pub type PerCap<T> = Per<CapId, T>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cap {
    /// The root's is the cluster itself.
    Maximum(QueueId),
    /// It is tested before a container is added, so the last may pass it.
    User(QueueId, TenantId),
    /// A queue's application masters, and one user's among them.
    Masters(QueueId),
    UserMasters(QueueId, TenantId),
    Quota(QuotaId),
    /// It counts the pods' limits, and not their requests.
    Limits(QuotaId),
    /// It counts drivers.
    Applications(QuotaId),
}

impl Cap {
    pub const CLUSTER: Self = Self::Maximum(Queues::ROOT);

    pub fn is_of_masters(self) -> bool {
        matches!(self, Self::Masters(_) | Self::UserMasters(..) | Self::Applications(_))
    }

    pub fn quota(self) -> Option<QuotaId> {
        match self {
            Self::Quota(quota) | Self::Limits(quota) | Self::Applications(quota) => Some(quota),
            _ => None,
        }
    }

    /// Otherwise a container counts from when it is asked for.
    fn counts_once_placed(self) -> bool {
        matches!(self, Self::Maximum(_) | Self::User(..))
    }

    /// What one container adds to it.
    pub fn charge(self, size: Resources, limits: Resources) -> Resources {
        if let Self::Limits(_) = self { limits } else { size }
    }

    /// The most that it ever allows.
    pub fn most(self, cluster: &Cluster, shares: &Shares) -> Resources {
        let (yarn, tenants, whole) = (&cluster.yarn, &cluster.tenants, shares[Queues::ROOT].maximum);
        match self {
            Self::Maximum(queue) => yarn.as_limit(shares[queue].maximum),
            Self::User(queue, _) => yarn.as_large_as(cluster.user_limit(shares, queue), whole),
            Self::Masters(queue) => cluster.am_limit(queue, shares[queue].maximum.most(shares[queue].guarantee)),
            Self::UserMasters(queue, _) => cluster.user_am_limit(shares, queue, 1),
            Self::Quota(quota) => tenants.quotas[quota].most,
            Self::Limits(quota) => tenants.quotas[quota].most_limits,
            Self::Applications(quota) => {
                Resources { pods: tenants.quotas[quota].applications.unwrap_or(u32::MAX), ..Resources::UNLIMITED }
            }
        }
    }

    /// What it allows however busy the rest of the cluster is, apart from the Fair Scheduler's rule on free vcores.
    pub fn least(self, cluster: &Cluster, shares: &Shares) -> Resources {
        match self {
            Self::Masters(queue) => cluster.am_limit(queue, shares[queue].guarantee),
            Self::UserMasters(queue, _) => cluster.user_am_limit(shares, queue, u32::MAX),
            _ => self.most(cluster, shares),
        }
    }
}

impl Cluster {
    /// The part of a queue that its application masters may hold. `None` where nothing limits them.
    pub fn am_share(&self, queue: QueueId) -> Option<f64> {
        let queues = &self.tenants.queues;
        let default = match self.yarn.fair {
            true => queues.all[Queues::ROOT].am_share.or(Some(Self::STOCK_FAIR_AM_SHARE)),
            false => self.yarn.am_share.or(queues.are_stated.then_some(Self::STOCK_AM_SHARE)),
        };
        queues.all[queue].am_share.or(default).filter(|share| share.is_finite() && self.manager == Manager::Yarn)
    }

    pub const STOCK_AM_SHARE: f64 = 0.1;
    pub const STOCK_FAIR_AM_SHARE: f64 = 0.5;

    /// For a queue that may now have so much.
    pub fn am_limit(&self, queue: QueueId, size: Resources) -> Resources {
        self.am_share(queue).map_or(Resources::UNLIMITED, |share| self.yarn.share_of(size, share))
    }

    /// While so many users ask.
    pub fn user_am_limit(&self, shares: &Shares, id: QueueId, users: u32) -> Resources {
        let (queue, share) = (&self.tenants.queues.all[id], self.am_share(id).unwrap_or(1.0) as f32);
        let portion = (queue.user_percent / 100.0).max(1.0 / users.max(1) as f32).min(1.0);
        self.yarn
            .share_of(shares[id].guarantee, queue.user_factor.map_or(share, |factor| share * portion * factor).into())
    }

    /// What one user may hold of an idle cluster.
    pub fn user_limit(&self, shares: &Shares, queue: QueueId) -> Resources {
        let (Share { guarantee, maximum, .. }, yarn) = (shares[queue], &self.yarn);
        let factor = self.tenants.queues.all[queue].user_factor.filter(|_| guarantee.memory.0 > 0);
        let base = if yarn.larger(yarn.step, guarantee, shares[Queues::ROOT].maximum) { yarn.step } else { guarantee };
        factor.map_or_else(|| yarn.stepped_down(maximum), |factor| yarn.stepped_up(base, factor))
    }
}

#[derive(Clone, Debug)]
pub struct Tenant {
    pub queue: QueueId,
    /// On YARN its user's first, and the cluster's last.
    pub caps: Vec<CapId>,
    /// Those of them that a driver meets when it is admitted, that any container meets when it is placed, and that an
    /// executor meets at either time.
    pub at_admission: Vec<(CapId, Cap)>,
    pub at_placement: Vec<(CapId, Cap)>,
    pub of_executors: Vec<(CapId, Cap)>,
}

impl Tenant {
    fn new(queue: QueueId, caps: &[(CapId, Cap)]) -> Self {
        let those = |counts: fn(Cap) -> bool| caps.iter().copied().filter(|&(_, cap)| counts(cap)).collect();
        Self {
            queue,
            caps: caps.iter().map(|&(id, _)| id).collect(),
            at_admission: those(|cap| !cap.counts_once_placed()),
            at_placement: those(Cap::counts_once_placed),
            of_executors: those(|cap| !cap.is_of_masters()),
        }
    }
}

#[derive(Debug, Default)]
pub struct Caps {
    /// On YARN the first are the queues' maxima, in the queues' order.
    pub all: PerCap<Cap>,
    pub tenants: Per<TenantId, Tenant>,
    pub of_jobs: PerJob<TenantId>,
    /// The tenants of a trace's runs that have another user or queue than their job's.
    pub of_submitters: Per<SubmitterId, TenantId>,
    /// Whether any can hold back a container that some node has room for.
    pub can_bind: bool,
}

impl Caps {
    pub fn of<'a>(cluster: &Cluster, jobs: &'a PerJob<Job>, trace: Option<&'a Trace>) -> Self {
        let (mut caps, queues) = (Self::default(), &cluster.tenants.queues);
        let (mut known_caps, mut known_tenants) = (BTreeMap::new(), BTreeMap::new());
        let mut id = |cap: Cap| *known_caps.entry(cap).or_insert_with(|| caps.all.push(cap));
        if cluster.manager == Manager::Yarn {
            queues.all.ids().for_each(|queue| _ = id(Cap::Maximum(queue)));
        }
        let mut tenant_of = |queue: &str, user: Option<&'a String>, quotas: Vec<QuotaId>| {
            let queue = queues.leaf_for(queue);
            let user = if queues.are_stated && !cluster.yarn.fair { user } else { None };
            *known_tenants.entry((queue, user, quotas)).or_insert_with_key(|(.., quotas)| {
                let own = caps_of(cluster, queue, TenantId::new(caps.tenants.len()), quotas);
                let own: Vec<(CapId, Cap)> = own.into_iter().map(|cap| (id(cap), cap)).collect();
                caps.tenants.push(Tenant::new(queue, &own))
            })
        };
        caps.of_jobs = jobs.map(|job| tenant_of(job.queue_name(), job.user.as_ref(), job.quotas_on(cluster)));
        for submitter in trace.iter().flat_map(|trace| &trace.submitters) {
            let quotas = jobs[submitter.job].quotas_in(&submitter.queue, cluster);
            caps.of_submitters.push(tenant_of(&submitter.queue, submitter.user.as_ref(), quotas));
        }
        caps.can_bind = queues.are_stated || caps.all.iter().any(|cap| !matches!(cap, Cap::Maximum(_)));
        caps
    }

    pub fn of_queue(queue: QueueId) -> CapId {
        CapId::new(queue.index())
    }

    pub fn of_job(&self, job: JobId) -> &[CapId] {
        &self.tenants[self.of_jobs[job]].caps
    }

    pub fn binds(&self, cap: CapId, tenant: TenantId) -> bool {
        self.tenants[tenant].caps.contains(&cap)
    }

    pub fn queue_of(&self, job: JobId) -> QueueId {
        self.tenants[self.of_jobs[job]].queue
    }

    pub fn jobs_under(&self, cap: CapId) -> impl Iterator<Item = JobId> + Clone {
        self.of_jobs.ids().filter(move |&job| self.of_job(job).contains(&cap))
    }

    /// Those that are a setting, and not the cluster's size.
    pub fn settable(&self) -> impl Iterator<Item = (CapId, Cap)> {
        let is_used = |id: &CapId| self.tenants.iter().any(|tenant| tenant.caps.contains(id));
        let caps = self.all.ids().filter(is_used).map(|id| (id, self.all[id]));
        caps.filter(|&(_, cap)| self.can_bind && cap != Cap::CLUSTER)
    }
}

fn caps_of(cluster: &Cluster, queue: QueueId, tenant: TenantId, quotas: &[QuotaId]) -> Vec<Cap> {
    let (queues, mut caps) = (&cluster.tenants.queues, Vec::new());
    if cluster.manager == Manager::Yarn {
        let limits_users = queues.are_stated && !cluster.yarn.fair;
        caps.extend(limits_users.then_some(Cap::User(queue, tenant)));
        caps.extend(cluster.am_share(queue).map(|_| Cap::Masters(queue)));
        caps.extend(limits_users.then_some(Cap::UserMasters(queue, tenant)));
        caps.extend(queues.ancestry(queue).map(Cap::Maximum));
    }
    for &quota in quotas {
        caps.push(Cap::Quota(quota));
        let stated = &cluster.tenants.quotas[quota];
        caps.extend((stated.most_limits != Resources::UNLIMITED).then_some(Cap::Limits(quota)));
        caps.extend(stated.applications.map(|_| Cap::Applications(quota)));
    }
    caps
}
