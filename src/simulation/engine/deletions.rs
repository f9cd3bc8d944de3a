//! On Kubernetes a run's room comes free pod by pod, and each piece goes to whatever fits it first.
//!
//! So a large executor that is Pending waits far longer than its age says. Nor is the oldest pod tried first. Each
//! deletion makes kube-scheduler try all the pending pods again, and each refusal lengthens a pod's back-off. So at a
//! run's second deletion, the pods that were made since the last run ended go to the front, and stay there.

use rand::RngExt;

use super::waiting::{Rank, Request};
use super::{AppId, Driver, Engine};
use crate::model::NodeId;
use crate::scheduler::Part;

/// The turn of a request that has not gone to the front.
pub const LAST_TURN: u32 = u32::MAX;

/// The requests that have had to wait since a run last ended.
#[derive(Default)]
pub struct Newcomers {
    requests: Vec<Request>,
    /// How many times others have gone to the front.
    promotions: u32,
}

impl Engine<'_> {
    /// A gang, and whatever waits for a cap, is in a queue that goes by age.
    pub(super) fn note_newcomer(&mut self, request: Request) {
        let app = &self.apps[request.app];
        if self.follows_pods && self.waiting.has_refusals() && app.held_by.is_none() && !app.ask.is_gang {
            self.newcomers.requests.push(request);
        }
    }

    /// Its executors go in a random order, and then its driver. Once nothing waits, the rest go together.
    pub(super) fn delete_pod_by_pod(&mut self, id: AppId) {
        let ask = self.ask(id);
        // It takes none of the room that it frees.
        self.apps[id].wanted = 0;
        self.keep_executors(id, self.apps[id].executors.len() as u32);
        let mut deleted = 0;
        while self.waiting.has_refusals() && !self.apps[id].executors.is_empty() {
            let app = &mut self.apps[id];
            let drawn = self.state.random.random_range(0..app.executors.len() as u32);
            let pod = app.executors.swap_remove(drawn as usize);
            app.charged -= 1;
            self.state.release(ask.executor, &[pod]);
            self.state.refund(ask, Part::Executor, 1);
            self.retry_pending_pods(pod.node);
            deleted += 1;
            if deleted == 1 && (ask.driver.is_some() || !self.apps[id].executors.is_empty()) {
                self.promote_newcomers();
            }
        }
        self.release_all(id);
    }

    fn retry_pending_pods(&mut self, freed: NodeId) {
        if self.waiting.wake(|shape| self.state.fits(shape, freed)) {
            self.serve_waiting(Rank::Usual);
        }
    }

    /// Each leaves its old place behind, which is passed over when its turn comes.
    fn promote_newcomers(&mut self) {
        self.newcomers.promotions += 1;
        let turn = LAST_TURN - self.newcomers.promotions;
        for request in self.newcomers.requests.drain(..) {
            let app = &self.apps[request.app];
            let is_pending = match app.driver {
                Driver::NoRoom => true,
                _ => !request.line.is_of_drivers() && app.executors.len() < app.ask.initial as usize,
            };
            if app.ticket == request.submission && is_pending {
                self.waiting.push(Request { turn, ..request });
            }
        }
    }
}
