//! Hands out room: each request must pass its caps, and then find a node.

use rand::seq::SliceRandom;

use super::deletions::LAST_TURN;
use super::waiting::{Line, Rank, Request};
use super::{AppId, Driver, Engine, ServiceOrder};
use crate::model::{Cap, CapId, Manager};
use crate::scheduler::{Allowance, Part};

impl Engine<'_> {
    /// Hands out all the room that anyone can use: to what was waiting, to what has arrived, and then to extras.
    pub fn dispatch(&mut self) {
        self.serve_waiting(Rank::Usual);
        let mut arrived = std::mem::take(&mut self.arrived);
        for app in arrived.drain(..) {
            let rank = if self.cluster.manager == Manager::Standalone { Rank::First } else { Rank::Usual };
            let (ticket, ask) = (self.apps[app].ticket, self.ask(app));
            let line = Line::of(ask, Part::Driver);
            let request = Request { rank, turn: self.turn(app), ticket, app, submission: ticket, line };
            match self.quota_that_refuses(app) {
                Some(cap) => self.turn_away(app, cap),
                None if ask.driver.is_some() || ask.is_gang => self.start_driver(request),
                None => self.driver_is_up(app),
            }
            if self.apps[app].driver == Driver::NoRoom {
                self.note_newcomer(request);
            }
        }
        self.arrived = arrived;
        self.serve_the_rest();
        if self.preempts {
            self.preempt();
        }
    }

    fn quota_that_refuses(&self, app: AppId) -> Option<CapId> {
        let can_be_refused = self.follows_pods && self.ask(app).driver.is_some() && !self.apps[app].persists;
        if can_be_refused { self.state.admission.as_ref()?.refuses_driver(self.ask(app)) } else { None }
    }

    fn turn_away(&mut self, app: AppId, cap: CapId) {
        self.give_up(app);
        self.apps[app].held_by = Some(cap);
        self.changed.push(app);
    }

    pub(super) fn serve_the_rest(&mut self) {
        self.serve_starting();
        self.serve_waiting(Rank::Extra);
    }

    #[inline]
    pub(super) fn serve_waiting(&mut self, rank: Rank) {
        if self.waiting.is_any_awake() {
            self.serve_awake(rank);
        }
    }

    fn serve_awake(&mut self, rank: Rank) {
        let mut is_first = true;
        while let Some(request) = self.waiting.next(rank, self.state.admission.as_ref()) {
            let app = &self.apps[request.app];
            if app.ticket != request.submission || request.line.is_of_drivers() && !app.awaits_its_driver() {
                continue;
            }
            let turn = self.turn(request.app);
            if self.takes_turns && turn > request.turn {
                self.waiting.push(Request { turn, ..request });
                continue;
            }
            if let Some(cap) = self.waiting.last_refusal(request.line) {
                self.apps[request.app].held_by = cap;
            }
            if request.line.is_of_drivers() {
                self.start_driver(request);
                continue;
            }
            // Turns follow each other round the nodes, with no time between them.
            if std::mem::take(&mut is_first) || !self.takes_turns {
                self.state.idle();
            }
            self.start_executors(request, self.takes_turns && self.waiting.has_others(request.rank));
        }
    }

    #[inline]
    fn turn(&self, app: AppId) -> u32 {
        if self.follows_pods {
            return LAST_TURN;
        }
        let admission = self.state.admission.as_ref().filter(|_| self.takes_turns);
        admission.map_or(0, |admission| admission.rank(self.ask(app), || self.size_held(&self.apps[app])))
    }

    fn start_driver(&mut self, request: Request) {
        let (ask, app) = (self.ask(request.app), &mut self.apps[request.app]);
        if ask.is_gang {
            return self.start_gang(request);
        }
        if app.driver == Driver::NotAdmitted {
            if let Some(Err(cap)) = self.state.admission.as_mut().map(|admission| admission.admit_driver(ask)) {
                return self.refuse(request, Some(cap));
            }
            app.driver = Driver::NoRoom;
        }
        if self.must_wait(request) {
            return;
        }
        let Allowance { count, cap } = self.state.allowance(ask, Part::Driver, 1);
        self.state.idle();
        match ask.driver.filter(|_| count > 0).and_then(|shape| self.state.place(shape)) {
            Some(node) => {
                self.state.charge(ask, Part::Driver, 1);
                self.apps[request.app].driver = Driver::On(node);
                self.driver_is_up(request.app);
            }
            None => self.refuse(request, cap),
        }
    }

    pub(super) fn driver_is_up(&mut self, app: AppId) {
        self.changed.push(app);
        self.starting.push(app);
        if self.service_order == ServiceOrder::Staggered {
            self.serve_starting();
        }
    }

    /// YARN serves applications in the order of their submission. The others go by the age of the request.
    pub(super) fn executors_request(&mut self, app: AppId) -> Request {
        let (submission, line) = (self.apps[app].ticket, Line::of(self.ask(app), Part::Executor));
        let keeps_place = self.cluster.manager == Manager::Yarn || self.service_order == ServiceOrder::Staggered;
        let ticket = if keeps_place { submission } else { self.ticket() };
        Request { rank: Rank::Usual, turn: self.turn(app), ticket, app, submission, line }
    }

    pub(super) fn ask_for_extras(&mut self, usual: Request) {
        if self.apps[usual.app].wanted > self.ask(usual.app).initial {
            self.waiting.push(Request { rank: Rank::Extra, ..usual });
        }
    }

    fn serve_starting(&mut self) {
        if self.starting.is_empty() {
            return;
        }
        let mut starting = std::mem::take(&mut self.starting);
        // A driver that started as a run's pods left may have gone with its node at the same moment.
        starting.retain(|&app| self.apps[app].may_have_executors());
        match self.cluster.manager {
            _ if self.service_order != ServiceOrder::Racing || starting.len() == 1 => {}
            Manager::Kubernetes => self.interleave(&starting),
            Manager::Standalone => starting.shuffle(&mut self.state.random),
            Manager::Yarn => {}
        }
        self.state.idle();
        let are_rivals = self.takes_turns && starting.len() > 1;
        for app in starting.drain(..) {
            let request = self.executors_request(app);
            if are_rivals {
                self.waiting.push(request)
            } else {
                self.start_executors(request, false)
            }
            self.note_newcomer(request);
            self.ask_for_extras(request);
        }
        self.starting = starting;
    }

    /// With `has_rivals`, it starts only as many as one turn is for.
    fn start_executors(&mut self, request: Request, has_rivals: bool) {
        let (ask, app) = (self.ask(request.app), &self.apps[request.app]);
        let target = if request.rank == Rank::Extra { app.wanted } else { ask.initial.min(app.wanted) };
        let had = app.executors.len() as u32;
        if had >= target {
            return;
        }
        debug_assert!(app.may_have_executors());
        let pods = (self.cluster.manager == Manager::Kubernetes).then(|| self.make_pods(request.app, target));
        if self.must_wait(request) {
            return;
        }
        let turn = self.state.admission.as_ref().filter(|_| has_rivals).map(|admission| admission.turn_length(ask));
        let asked = (target - had).min(turn.unwrap_or(u32::MAX));
        let Allowance { count, cap } = pods.unwrap_or_else(|| self.state.allowance(ask, Part::Executor, asked));
        let app = &mut self.apps[request.app];
        self.state.serve(ask, count, &mut app.executors);
        let has = app.executors.len() as u32;
        self.state.charge(ask, Part::Executor, has.saturating_sub(app.charged));
        app.charged = app.charged.max(has);
        if has > had && self.changed.last() != Some(&request.app) {
            self.changed.push(request.app);
        }
        if has - had < asked {
            self.refuse(request, cap.filter(|_| has - had == count));
        } else if has < target {
            self.waiting.push(Request { turn: self.turn(request.app), ..request });
        }
    }

    /// A pod counts against its quotas whether or not it finds a node. Returns those that are Pending.
    pub(super) fn make_pods(&mut self, id: AppId, target: u32) -> Allowance {
        let (ask, app) = (self.ask(id), &mut self.apps[id]);
        let made = self.state.allowance(ask, Part::Executor, target.saturating_sub(app.charged));
        self.state.charge(ask, Part::Executor, made.count);
        app.charged += made.count;
        Allowance { count: app.charged.min(target) - app.executors.len() as u32, ..made }
    }

    /// Where it is behind a request that was refused, it waits for the same thing.
    #[inline]
    pub(super) fn must_wait(&mut self, request: Request) -> bool {
        let Some(cap) = self.waiting.ahead_of(request) else { return false };
        self.apps[request.app].held_by = cap;
        self.waiting.refused(request, cap);
        true
    }

    /// With no cap, it fits no node.
    pub(super) fn refuse(&mut self, request: Request, cap: Option<CapId>) {
        self.note_refusal();
        let (ask, kind) = (self.ask(request.app), cap.map(|cap| self.workload.caps.all[cap]));
        let setting = cap.filter(|_| kind != Some(Cap::CLUSTER));
        self.apps[request.app].held_by = setting;
        self.waiting.refused(request, setting);
        if !self.reserves || request.rank == Rank::Extra || ask.is_gang {
            return;
        }
        // What waits for a label's nodes or for GPUs keeps nothing from the jobs that need neither.
        let shape = &self.workload.shapes[ask.driver.filter(|_| request.line.is_of_drivers()).unwrap_or(ask.executor)];
        let wants_any_node = shape.pools.is_all() && shape.size.gpus == 0;
        match kind {
            Some(Cap::Maximum(_)) if wants_any_node || setting.is_some() => self.waiting.block(request, setting),
            None if wants_any_node && !request.line.is_of_drivers() => self.state.reserve(ask),
            _ => {}
        }
    }
}
