//! How far a workload is from landing, for searches that need more than a yes or a no.

use super::{Experiment, Order, Player};
use crate::model::{JobId, Resources, Scenario};

/// The whole cluster, in the unit of what is pending.
const WHOLE: f64 = 1e9;

#[derive(Clone, Copy)]
pub struct Pending {
    /// Over all the orders that were played.
    pub amount: u64,
    /// The last job that was left short.
    pub short: Option<JobId>,
    pub work: u64,
}

impl Pending {
    pub fn weight(scenario: &Scenario, size: Resources) -> u64 {
        (size.dominant_share(scenario.cluster.usable()) * WHOLE).ceil() as u64
    }
}

impl Experiment<'_> {
    pub(super) fn orders(&self) -> impl Iterator<Item = Order> {
        self.orders_in(0..self.trials)
    }

    /// It stops once more than `most` is pending.
    pub fn pending(&self, most: u64) -> Pending {
        let (mut pending, each) =
            (Pending { amount: 0, short: None, work: 0 }, self.trial_work() / self.arrivals().len() as u64);
        for nodes in &self.survivors() {
            let mut player = Player::new(&Experiment { nodes, ..*self });
            for order in self.orders() {
                for app in player.play(order).apps() {
                    if let lacking @ 1.. = self.workload.asks[app.job].needed.saturating_sub(app.executors.len() as u32)
                    {
                        pending.amount +=
                            Pending::weight(self.scenario, self.workload.executor_size(app.job) * lacking);
                        pending.short = Some(app.job);
                    }
                }
                pending.work += each;
                if pending.amount > most {
                    return pending;
                }
            }
        }
        pending
    }

    /// The least part of the executors' cores that had started when an order met its first refusal.
    pub fn fill(&self) -> f64 {
        let asked: u64 = self
            .workload
            .asks
            .entries()
            .map(|(job, ask)| self.workload.executor_size(job).cpu.0 * u64::from(ask.wanted))
            .sum();
        let mut player = Player::new(self);
        let filled = self.orders().filter_map(|order| player.play(order).at_first_refusal()).min();
        filled.map_or(1.0, |filled| filled.0 as f64 / asked.max(1) as f64)
    }
}
