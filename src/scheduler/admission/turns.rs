//! Whose turn it is among queues and their jobs, and who holds more than is theirs.

use super::Admission;
use crate::model::{Cap, CapId, Caps, QueueId, QueueOrder, Resources};
use crate::scheduler::{Ask, Part};

/// A turn is for this part of a queue's guarantee. YARN's is for one container, which would take far longer to play.
const TURNS_IN_A_GUARANTEE: u32 = 32;
/// YARN takes nothing from a queue that is within a tenth of its guarantee.
const LEAST_PREEMPTED: f64 = 1.1;

impl Admission<'_> {
    fn queue_of(&self, ask: &Ask) -> QueueId {
        self.tenant(ask).queue
    }

    pub(super) fn shares_cores(&self, queue: QueueId) -> bool {
        let yarn = &self.cluster.yarn;
        if yarn.fair { self.cluster.tenants.queues.all[queue].order == QueueOrder::Drf } else { yarn.counts_cores }
    }

    /// As a part of the cluster.
    fn measure(&self, queue: QueueId, size: Resources) -> f64 {
        let part = size.fractions_of(self.usable);
        if self.shares_cores(queue) { part.memory.max(part.cores) } else { part.memory }
    }

    fn fullness_with(&self, queue: QueueId, held: Resources) -> f64 {
        self.measure(queue, held) / self.measure(queue, self.shares[queue].guarantee).max(1e-12)
    }

    /// What it uses, over its guarantee.
    pub fn fullness(&self, queue: QueueId) -> f64 {
        self.fullness_with(queue, self.used[Caps::of_queue(queue)])
    }

    /// At each level the emptiest queue is served first, and of two as empty, the larger.
    pub fn comes_before(&self, a: QueueId, b: QueueId) -> bool {
        let queues = &self.cluster.tenants.queues;
        let parent = |queue: QueueId| queues.all[queue].parent;
        let sibling_of = |a: QueueId| queues.ancestry(b).find(|&b| parent(a) == parent(b)).map(|b| [a, b]);
        let key = |queue: QueueId| (self.fullness(queue), -self.shares[queue].part);
        queues.ancestry(a).find_map(sibling_of).is_some_and(|[a, b]| key(a) < key(b))
    }

    /// Within its queue a lower rank is served first, and of equal ones the oldest. The application has so much.
    #[inline]
    pub fn rank(&self, ask: &Ask, has: impl FnOnce() -> Resources) -> u32 {
        let id = self.queue_of(ask);
        let (queue, scaled) = (&self.cluster.tenants.queues.all[id], |part: f64| (part * 1e9) as u32);
        match queue.order {
            QueueOrder::Fair => scaled(has().fractions_of(self.usable).memory),
            QueueOrder::Drf => scaled(self.measure(id, has())),
            QueueOrder::Fifo if queue.user_percent < 100.0 => {
                // Users with more than their least percentage take turns, after those with less.
                let own = self.measure(id, self.used[self.caps.tenants[ask.tenant].caps[0]]);
                let all = self.used[Caps::of_queue(id)].most(self.shares[id].guarantee);
                if own > self.measure(id, all) * f64::from(queue.user_percent) / 100.0 { scaled(own) } else { 0 }
            }
            QueueOrder::Fifo => 0,
        }
    }

    /// Executors that it may start in one turn.
    pub fn turn_length(&self, ask: &Ask) -> u32 {
        let guarantee = self.cluster.yarn.as_limit(self.shares[self.queue_of(ask)].guarantee);
        (ask.size_of(Part::Executor).copies_in(guarantee) / TURNS_IN_A_GUARANTEE).max(1)
    }

    /// Of so many containers that it lacks, those that its queue is guaranteed beside what is `claimed` already.
    pub fn owed(&self, ask: &Ask, part: Part, lacking: u32, claimed: Resources) -> Resources {
        let queue = self.queue_of(ask);
        let size = ask.size_of(part);
        let copies = |&(id, cap): &(CapId, Cap)| match cap {
            Cap::Maximum(own) if own == queue => {
                let guarantee = self.cluster.yarn.as_limit(self.shares[queue].guarantee);
                size.copies_in(guarantee.saturating_sub(self.used[id] + claimed))
            }
            Cap::User(..) => size.copies_in(self.most[id].saturating_sub(self.used[id])),
            _ => lacking,
        };
        size * self.tenant(ask).at_placement.iter().map(copies).fold(lacking, u32::min)
    }

    pub fn is_overserved(&self, queue: QueueId) -> bool {
        self.cluster.tenants.queues.all[queue].is_preemptable && self.fullness(queue) > LEAST_PREEMPTED
    }

    /// Whether its queue keeps its guarantee without one of its executors.
    pub fn can_spare(&self, ask: &Ask) -> bool {
        let queue = self.queue_of(ask);
        let left = self.used[Caps::of_queue(queue)].saturating_sub(ask.size_of(Part::Executor));
        self.fullness_with(queue, left) >= 1.0
    }
}
