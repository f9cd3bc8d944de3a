//! The Capacity Scheduler takes executors from queues above their guarantee, for those that wait below theirs.

use std::cmp::Reverse;

use super::waiting::Rank;
use super::{AppId, Driver, Engine};
use crate::model::{QueueId, Resources};
use crate::scheduler::Part;
use crate::sorting::StableSort;

/// A driver takes one round and its executors another. More are for room that came free in pieces too small to use.
const MOST_ROUNDS: usize = 6;

impl Engine<'_> {
    pub(super) fn preempt(&mut self) {
        for _ in 0..MOST_ROUNDS {
            if !self.waiting.has_refusals() || !self.take_back(self.owed()) {
                return;
            }
            self.room_was_freed();
            self.serve_waiting(Rank::Usual);
            self.serve_the_rest();
        }
    }

    fn queue_of(&self, app: AppId) -> QueueId {
        self.workload.caps.tenants[self.ask(app).tenant].queue
    }

    /// What waits, and is within its queue's guarantee.
    fn owed(&self) -> Resources {
        let Some(admission) = &self.state.admission else { return Resources::NONE };
        let mut owed = self.cluster.tenants.queues.all.map(|_| Resources::NONE);
        for (id, app) in self.apps.entries().filter(|(_, app)| app.ticket > 0) {
            let (part, lacking) = match app.driver {
                Driver::NotAdmitted | Driver::AwaitsGang | Driver::Gone => continue,
                Driver::NoRoom => (Part::Driver, 1),
                _ => (Part::Executor, app.wanted.saturating_sub(app.executors.len() as u32)),
            };
            let claimed = &mut owed[self.queue_of(id)];
            *claimed += admission.owed(self.ask(id), part, lacking, *claimed);
        }
        owed.into_iter().sum()
    }

    /// From the newest applications of the fullest queues, and never a driver. False if there is nothing to take.
    fn take_back(&mut self, owed: Resources) -> bool {
        let owed = self.cluster.as_counted(Resources::new(owed.cpu, owed.memory));
        let Some(admission) = self.state.admission.as_ref().filter(|_| owed != Resources::NONE) else { return false };
        let is_victim = |&app: &AppId| self.apps[app].ticket > 0 && admission.is_overserved(self.queue_of(app));
        let mut victims: Vec<AppId> = self.apps.ids().filter(is_victim).collect();
        victims.order_by_key(|&app| Reverse((admission.fullness(self.queue_of(app)).to_bits(), self.apps[app].ticket)));
        let mut freed = Resources::NONE;
        for app in victims {
            let (ask, had) = (self.ask(app), self.apps[app].executors.len());
            while !owed.fits_in(freed)
                && let Some(kept) = self.apps[app].executors.len().checked_sub(1)
                && self.state.admission.as_ref().is_some_and(|admission| admission.can_spare(ask))
            {
                self.keep_executors(app, kept as u32);
                freed += ask.size_of(Part::Executor);
            }
            if self.apps[app].executors.len() < had {
                self.ask_again(app);
                self.changed.push(app);
            }
        }
        freed != Resources::NONE
    }
}
