//! Limits that hold a container back though some node has room for it: the books of every cap.

mod turns;

use super::{Ask, Part};
use crate::model::{
    Cap, CapId, Caps, Cluster, PerCap, PerQueue, QueueId, Queues, QuotaKind, Resources, Shares, Tenant, TenantId,
};

/// How many of the containers that were asked for may start.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub count: u32,
    /// What stops the next one, where that is fewer than were asked for.
    pub cap: Option<CapId>,
}

pub struct Admission<'a> {
    cluster: &'a Cluster,
    caps: &'a Caps,
    /// Whether the scenario states them.
    has_queues: bool,
    /// What `shares`, `most` and `least` were worked out for.
    usable: Resources,
    shares: Shares,
    most: PerCap<Resources>,
    least: PerCap<Resources>,
    used: PerCap<Resources>,
    /// Room that YARN keeps for jobs that are short, until some is freed.
    reserved: PerCap<Resources>,
    has_reservations: bool,
    /// What each queue could have had when it was last served, which bounds its application masters.
    /// `None` once room has been freed since.
    last_seen: PerQueue<Option<Resources>>,
    /// Whose drivers were admitted and have not yet asked for executors.
    newcomers: Vec<TenantId>,
}

impl<'a> Admission<'a> {
    pub fn new(cluster: &'a Cluster, caps: &'a Caps) -> Self {
        let nothing = caps.all.map(|_| Resources::NONE);
        Self {
            cluster,
            caps,
            has_queues: cluster.tenants.queues.are_stated,
            usable: Resources::UNLIMITED,
            shares: Shares::default(),
            most: nothing.clone(),
            least: nothing.clone(),
            used: nothing.clone(),
            reserved: nothing,
            has_reservations: false,
            last_seen: cluster.tenants.queues.all.map(|_| None),
            newcomers: Vec::new(),
        }
    }

    pub fn clear(&mut self) {
        self.used.fill(Resources::NONE);
        self.room_was_freed();
    }

    /// Limits are parts of the cluster, so they follow its size.
    pub fn resize(&mut self, usable: Resources) {
        if std::mem::replace(&mut self.usable, usable) != usable {
            self.shares = self.cluster.shares(usable);
            self.most = self.caps.all.map(|cap| cap.most(self.cluster, &self.shares));
            self.least = self.caps.all.map(|cap| cap.least(self.cluster, &self.shares));
        }
        self.last_seen.iter_mut().zip(&self.shares).for_each(|(seen, share)| *seen = Some(share.maximum));
    }

    #[inline]
    pub fn room_was_freed(&mut self) {
        if std::mem::take(&mut self.has_reservations) {
            self.reserved.fill(Resources::NONE);
        }
        if self.has_queues {
            self.last_seen.fill(None);
            self.newcomers.clear();
        }
    }

    #[inline]
    fn tenant(&self, ask: &Ask) -> &'a Tenant {
        &self.caps.tenants[ask.tenant]
    }

    /// The caps that `allowance`, `charge` and `refund` go by. A driver meets the others when it is admitted.
    #[inline]
    fn caps_at_start(&self, ask: &Ask, part: Part) -> &'a [(CapId, Cap)] {
        let tenant = self.tenant(ask);
        if part == Part::Driver { &tenant.at_placement } else { &tenant.of_executors }
    }

    /// What one of its containers adds to the cap.
    #[inline]
    fn charge_to(&self, cap: Cap, ask: &Ask, part: Part) -> Resources {
        if cap.is_of_masters() { ask.master } else { cap.charge(ask.size_of(part), ask.limits[part as usize]) }
    }

    /// Lets a driver ask for a node, or returns what stops it.
    pub fn admit_driver(&mut self, ask: &Ask) -> Result<(), CapId> {
        let caps = &self.tenant(ask).at_admission;
        let is_over = |&&(id, cap): &&(CapId, Cap)| {
            let with_it = self.used[id] + self.charge_to(cap, ask, Part::Driver);
            let is_surely_within = !self.cluster.yarn.fair && with_it.fits_in(self.least[id]);
            !is_surely_within && !with_it.fits_in(self.limit_now(id))
        };
        if let Some(&(id, _)) = caps.iter().find(is_over) {
            // The Capacity Scheduler always admits a queue's first.
            let is_first = |&(id, cap): &(CapId, Cap)| matches!(cap, Cap::Masters(_)) && self.used[id].pods == 0;
            if self.cluster.yarn.fair || !caps.iter().any(is_first) {
                return Err(id);
            }
        }
        for &(id, cap) in caps {
            let charge = self.charge_to(cap, ask, Part::Driver);
            self.used[id] += charge;
        }
        if self.has_queues && !self.newcomers.contains(&ask.tenant) {
            self.newcomers.push(ask.tenant);
        }
        Ok(())
    }

    /// The ResourceQuota for which the API server would refuse to make its driver's pod now.
    pub fn refuses_driver(&self, ask: &Ask) -> Option<CapId> {
        let quotas = &self.cluster.tenants.quotas;
        let refuses = |&&(id, cap): &&(CapId, Cap)| {
            cap.quota().is_some_and(|quota| quotas[quota].kind == QuotaKind::ResourceQuota)
                && !(self.used[id] + self.charge_to(cap, ask, Part::Driver)).fits_in(self.most[id])
        };
        self.tenant(ask).at_admission.iter().find(refuses).map(|&(id, _)| id)
    }

    #[inline]
    pub fn dismiss_driver(&mut self, ask: &Ask) {
        for &(id, cap) in &self.tenant(ask).at_admission {
            let charge = self.charge_to(cap, ask, Part::Driver);
            self.used[id] -= charge;
        }
    }

    fn limit_now(&self, id: CapId) -> Resources {
        let cluster = self.cluster;
        match self.caps.all[id] {
            Cap::Masters(queue) if cluster.yarn.fair => {
                let share = cluster.fair_share(&self.shares, queue, &|queue| self.used[Caps::of_queue(queue)].pods > 0);
                // A share by memory alone has no vcores, so those that are free stand in.
                let free = self.usable.saturating_sub(self.used[Caps::of_queue(Queues::ROOT)]);
                let cpu =
                    if self.shares_cores(queue) { share.cpu } else { free.cpu.min(self.shares[queue].maximum.cpu) };
                cluster.am_limit(queue, Resources { cpu, ..share })
            }
            Cap::Masters(queue) if cluster.tenants.queues.are_stated => {
                let (seen, guarantee) = (self.last_seen[queue], self.shares[queue].guarantee);
                cluster.am_limit(queue, seen.unwrap_or_else(|| self.could_have(queue)).most(guarantee))
            }
            Cap::UserMasters(queue, _) if self.newcomers.len() > 1 => {
                let users = self.newcomers.iter().filter(|&&tenant| self.caps.tenants[tenant].queue == queue).count();
                cluster.user_am_limit(&self.shares, queue, users as u32)
            }
            _ => self.most[id],
        }
    }

    #[inline]
    fn held(&self, id: CapId) -> Resources {
        if self.has_reservations { self.used[id] + self.reserved[id] } else { self.used[id] }
    }

    /// What the queue holds and the room that its ancestors have, up to its maximum.
    fn could_have(&self, queue: QueueId) -> Resources {
        let room = |queue: QueueId| self.shares[queue].maximum.saturating_sub(self.held(Caps::of_queue(queue)));
        let rooms = self.cluster.tenants.queues.ancestry(queue).map(room);
        self.held(Caps::of_queue(queue)) + rooms.fold(Resources::UNLIMITED, Resources::least)
    }

    /// Whether a queue's maximum or a user's limit is sure to refuse a container of this size.
    #[inline]
    pub fn is_full(&self, id: CapId, size: Resources) -> bool {
        match self.caps.all[id] {
            Cap::Maximum(_) => !(self.used[id] + size).fits_in(self.most[id]),
            Cap::User(..) => !self.used[id].fits_in(self.most[id]),
            _ => false,
        }
    }

    /// For executors, or a driver that was admitted.
    #[inline]
    pub fn allowance(&self, ask: &Ask, part: Part, wanted: u32) -> Allowance {
        let mut allowance = Allowance { count: wanted, cap: None };
        let all = ask.size_of(part) * wanted;
        for &(id, cap) in self.caps_at_start(ask, part) {
            let held = self.held(id);
            let most = self.most[id];
            if (held + charge_of_all(cap, all, ask, part, wanted)).fits_in(most) {
                continue;
            }
            let charge = self.charge_to(cap, ask, part);
            let beyond = u32::from(matches!(cap, Cap::User(..)) && held.fits_in(most));
            let count = charge.copies_in(most.saturating_sub(held)).saturating_add(beyond);
            // A queue that is as full as its parent is not what is short.
            let widens = allowance.cap.is_some_and(|narrower| matches!(self.caps.all[narrower], Cap::Maximum(_)));
            if count < allowance.count || count == allowance.count && widens {
                allowance = Allowance { count, cap: Some(id) };
            }
        }
        allowance
    }

    #[inline]
    pub fn charge(&mut self, ask: &Ask, part: Part, count: u32) {
        let all = ask.size_of(part) * count;
        for &(id, cap) in self.caps_at_start(ask, part) {
            self.used[id] += charge_of_all(cap, all, ask, part, count);
        }
        if self.has_queues {
            let queue = self.tenant(ask).queue;
            self.last_seen[queue] = Some(self.could_have(queue));
            if part == Part::Executor {
                self.newcomers.retain(|&tenant| tenant != ask.tenant);
            }
        }
    }

    #[inline]
    pub fn refund(&mut self, ask: &Ask, part: Part, count: u32) {
        let all = ask.size_of(part) * count;
        for &(id, cap) in self.caps_at_start(ask, part) {
            self.used[id] -= charge_of_all(cap, all, ask, part, count);
        }
    }

    /// A job whose executor fits no node reserves one node after another, for as long as its caps allow.
    pub fn reserve(&mut self, ask: &Ask, nodes: u32) {
        let count = self.allowance(ask, Part::Executor, nodes).count;
        for &(id, _) in &self.tenant(ask).at_placement {
            self.reserved[id] += ask.size_of(Part::Executor) * count;
        }
        self.has_reservations = true;
    }
}

/// What `count` containers, which take `all` between them, add to a cap that is not of application masters.
#[inline(always)]
fn charge_of_all(cap: Cap, all: Resources, ask: &Ask, part: Part, count: u32) -> Resources {
    if let Cap::Limits(_) = cap { ask.limits[part as usize] * count } else { all }
}
