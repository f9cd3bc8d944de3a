//! Applications on a cluster: events change what is asked for and offered, and `dispatch` hands out the room.
//!
//! An *application* is one submission of a job. It asks for its driver, and once that runs, for its executors.
//! The engine has no clock: whatever happens between two calls of `dispatch` happens at one moment.

mod app;
mod deletions;
mod dispatch;
mod gang;
mod interleave;
mod preemption;
#[cfg(test)]
mod tests;
mod waiting;

pub use app::{App, Driver};
use waiting::{Request, Waiting};

use crate::model::{Cluster, JobId, Manager, Millicores, NodeCounts, NodeId, Per, PerNode, Resources, Shape, id_type};
use crate::placement::{Layout, NodeLoad, Placement};
use crate::scheduler::{Ask, ClusterState, Held, Node, Part, Random, Workload};
use crate::sorting::StableSort;

id_type! {
    /// It passes to another application once this one has finished.
    AppId
}

/// Whatever can happen to a cluster, except a submission.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    Finishes(AppId),
    /// It gives back any executors above this many, or asks for up to them.
    Wants(AppId, u32),
    /// It was turned away, or has lost its driver, and is submitted again.
    Retries(AppId),
    /// An application that loses executors with it asks for others. One that loses its driver loses all.
    NodeLeaves(NodeId),
}

/// How applications that arrive at one moment are served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServiceOrder {
    /// Each has its executors before the next one's driver is looked at.
    Staggered,
    /// A driver takes a while to start, so all drivers go first. Then executors go by the age of their application.
    Together,
    /// The same, but the drivers start in no particular order. Only YARN still goes by age.
    Racing,
}

/// What is simulated beside placement and the caps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Enough to say whether everything starts.
    Verdict,
    /// Also what YARN keeps from later jobs for one that is short.
    Reservations,
    /// Also what takes time to happen: preemption, drivers that a quota turns away, and pods that leave one by one.
    OverTime,
}

pub struct Engine<'a> {
    cluster: &'a Cluster,
    workload: &'a Workload,
    state: ClusterState<'a>,
    service_order: ServiceOrder,
    /// As the Capacity Scheduler does.
    reserves: bool,
    preempts: bool,
    /// As kube-scheduler and the API server do over time.
    follows_pods: bool,
    /// Whether queues or jobs share the room between them, and not only by age.
    takes_turns: bool,
    apps: Per<AppId, App<'a>>,
    /// Places in `apps` to use again, the lowest last.
    finished: Vec<AppId>,
    tickets: u32,
    waiting: Waiting<'a>,
    /// Submitted since the last dispatch.
    arrived: Vec<AppId>,
    /// Their drivers have just started.
    starting: Vec<AppId>,
    /// Whose containers have changed since `take_changed`. Some may be listed twice.
    changed: Vec<AppId>,
    newcomers: deletions::Newcomers,
    shuffle: interleave::Shuffle,
    at_first_refusal: Option<Millicores>,
}

impl<'a> Engine<'a> {
    /// For clusters of up to these nodes. `restart` gives it some.
    pub fn new(cluster: &'a Cluster, workload: &'a Workload, nodes: &NodeCounts, detail: Detail) -> Self {
        let (is_yarn, yarn, has_queues) =
            (cluster.manager == Manager::Yarn, &cluster.yarn, cluster.tenants.queues.are_stated);
        let reserves = is_yarn && !yarn.fair && detail >= Detail::Reservations && !cluster.autoscales();
        Self {
            cluster,
            workload,
            state: ClusterState::new(cluster, workload, reserves || workload.caps.can_bind),
            service_order: ServiceOrder::Staggered,
            reserves,
            preempts: has_queues && yarn.preempts && detail >= Detail::OverTime,
            follows_pods: cluster.manager == Manager::Kubernetes && detail >= Detail::OverTime,
            takes_turns: is_yarn && (yarn.fair || has_queues && workload.has_rivalry(cluster)),
            apps: Per::default(),
            finished: Vec::new(),
            tickets: 0,
            waiting: Waiting::new(&workload.lines, cluster.tenants.queues.all.len()),
            arrived: Vec::new(),
            starting: Vec::new(),
            changed: Vec::new(),
            newcomers: Default::default(),
            at_first_refusal: None,
            shuffle: interleave::Shuffle::of(workload.most_containers(cluster, nodes)),
        }
    }

    /// Starts a trial on empty nodes.
    pub fn restart(&mut self, nodes: &NodeCounts, service_order: ServiceOrder, random: Random) {
        self.state.restart(nodes, random);
        self.waiting.clear();
        self.changed.clear();
        self.newcomers = Default::default();
        self.finished.clear();
        self.finished.extend(self.apps.ids().rev());
        self.apps.iter_mut().for_each(|app| app.ticket = 0);
        (self.service_order, self.tickets, self.at_first_refusal) = (service_order, 0, None);
    }

    /// What executors held when something was first refused.
    pub fn at_first_refusal(&self) -> Option<Millicores> {
        self.at_first_refusal
    }

    fn note_refusal(&mut self) {
        let held = |app: &App<'_>| self.workload.shapes[app.ask.executor].size.cpu.0 * app.executors.len() as u64;
        self.at_first_refusal = self.at_first_refusal.or_else(|| Some(Millicores(self.apps().map(held).sum())));
    }

    pub fn app(&self, app: AppId) -> &App<'a> {
        &self.apps[app]
    }

    /// Those that have not finished.
    pub fn apps(&self) -> impl Iterator<Item = &App<'a>> {
        self.apps.iter().filter(|app| app.ticket > 0)
    }

    pub fn app_ids(&self) -> impl Iterator<Item = AppId> {
        self.apps.ids().filter(|&app| self.apps[app].ticket > 0)
    }

    pub fn nodes(&self) -> &PerNode<Node> {
        self.state.nodes()
    }

    /// What its driver and its executors hold.
    pub fn size_held(&self, app: &App<'_>) -> Resources {
        let (ask, shapes) = (app.ask, &self.workload.shapes);
        let driver = ask.driver.filter(|_| matches!(app.driver, Driver::On(_))).map(|shape| shapes[shape].size);
        let executor = shapes[ask.executor].size;
        let cpu = executor.cpu * app.executors.len() as u32;
        driver.unwrap_or_default() + Resources { cpu, ..executor * self.executors_of(app) }
    }

    /// Its executors' containers, which are fewer than it holds where they grow.
    pub fn executors_of(&self, app: &App<'_>) -> u32 {
        if !app.ask.grows {
            return app.executors.len() as u32;
        }
        app.executors.iter().filter(|held| held.is_container).count() as u32
    }

    pub fn placement(&self) -> Placement {
        self.placement_by(|_, app| app.job)
    }

    /// With each application's containers under the id that `owner` gives it.
    pub fn placement_by(&self, mut owner: impl FnMut(AppId, &App<'a>) -> JobId) -> Placement {
        let mut loads = self.nodes().map(|_| NodeLoad::default());
        for (id, app) in self.apps.entries().filter(|(_, app)| app.ticket > 0) {
            let owner = owner(id, app);
            if let Driver::On(node) = app.driver {
                loads[node].drivers.push(owner);
            }
            let containers = app.executors.iter().filter(|held| held.is_container);
            containers.for_each(|held| loads[held.node].add_executors(owner, 1));
        }
        Placement::of(self.nodes().iter().zip(loads).map(|(node, load)| Layout { pool: node.pool, nodes: 1, load }))
    }

    /// Ends a trial with the containers where another model put them. `outcome` gives a job's driver and executors.
    pub fn adopt<'o>(&mut self, nodes: PerNode<Node>, outcome: impl Fn(JobId) -> (Driver, &'o [NodeId])) {
        self.state.adopt(nodes);
        for app in self.apps.iter_mut().filter(|app| app.ticket > 0) {
            let (driver, executors) = outcome(app.job);
            app.driver = driver;
            app.executors = executors.iter().map(|&node| Held { node, is_container: true }).collect();
        }
    }

    /// Exchanges an empty list for that of the applications whose containers have changed.
    pub fn take_changed(&mut self, into: &mut Vec<AppId>) {
        std::mem::swap(&mut self.changed, into);
    }

    pub fn submit(&mut self, job: JobId, ask: &'a Ask) -> AppId {
        let mut app = App {
            job,
            ask,
            driver: Driver::Absent,
            executors: Vec::new(),
            charged: 0,
            wanted: ask.wanted,
            ticket: 0,
            held_by: None,
            losses: 0,
            persists: false,
        };
        let id = match self.finished.pop() {
            Some(id) => {
                // The list keeps its memory from one application to the next.
                app.executors = std::mem::take(&mut self.apps[id].executors);
                app.executors.clear();
                self.apps[id] = app;
                id
            }
            None => self.apps.push(app),
        };
        self.begin(id);
        id
    }

    /// For one that is always restarted.
    pub fn persist(&mut self, app: AppId) {
        self.apps[app].persists = true;
    }

    pub fn apply(&mut self, event: Event) {
        match event {
            Event::Finishes(app) => {
                if self.follows_pods && self.waiting.has_refusals() {
                    self.delete_pod_by_pod(app);
                } else {
                    self.release_all(app);
                }
                self.apps[app].ticket = 0;
                self.finished.push(app);
            }
            Event::Retries(app) => self.begin(app),
            Event::Wants(app, executors) => self.resize(app, executors),
            Event::NodeLeaves(node) => {
                self.apps.ids().for_each(|app| self.evict(app, node));
                self.state.remove_node(node);
            }
        }
        self.room_was_freed();
    }

    pub fn add_nodes(&mut self, added: &NodeCounts) {
        self.state.add_nodes(added.entries().map(|(pool, &count)| (pool, count)));
        self.room_was_freed();
    }

    pub fn is_empty(&self, node: NodeId) -> bool {
        self.state.is_empty(node)
    }

    pub fn remove_empty_node(&mut self, node: NodeId) {
        self.state.remove_node(node);
    }

    /// Containers that their caps allow, and that only wait for a node.
    pub fn pending(&self) -> Vec<(&'a Shape, u32)> {
        let mut pending = Vec::new();
        for app in self.apps().take_while(|_| self.waiting.has_refusals()) {
            let ask = app.ask;
            let allowed = |part: Part, count: u32| self.state.allowance(ask, part, count).count;
            let (drivers, executors) = match app.driver {
                Driver::AwaitsGang if app.held_by.is_none() => (1, app.gang_size()),
                Driver::NotAdmitted | Driver::AwaitsGang | Driver::Gone => continue,
                Driver::NoRoom => (allowed(Part::Driver, 1), 0),
                _ if app.executors.len() as u32 >= app.wanted => continue,
                _ => (0, app.charged - app.executors.len() as u32 + allowed(Part::Executor, app.wanted - app.charged)),
            };
            let containers = ask.driver.map(|driver| (driver, drivers)).into_iter().chain([(ask.executor, executors)]);
            let asked = containers.filter(|&(_, count)| count > 0);
            pending.extend(asked.map(|(shape, count)| (&self.workload.shapes[shape], count)));
        }
        pending
    }

    fn room_was_freed(&mut self) {
        self.state.admission.iter_mut().for_each(|admission| admission.room_was_freed());
        let admission = self.state.admission.as_ref();
        let shapes = &self.workload.shapes;
        self.waiting.room_was_freed(|cap, shape| admission.is_some_and(|own| own.is_full(cap, shapes[shape].size)));
    }

    fn ask(&self, app: AppId) -> &'a Ask {
        self.apps[app].ask
    }

    fn ticket(&mut self) -> u32 {
        self.tickets += 1;
        self.tickets
    }

    fn begin(&mut self, app: AppId) {
        self.apps[app].ticket = self.ticket();
        self.apps[app].driver = match self.ask(app) {
            ask if ask.is_gang => Driver::AwaitsGang,
            ask if ask.driver.is_some() => Driver::NotAdmitted,
            _ => Driver::Absent,
        };
        self.arrived.push(app);
    }

    /// Gives back all but so many executors, and withdraws the Pending ones beyond them.
    fn keep_executors(&mut self, id: AppId, kept: u32) {
        let app = &mut self.apps[id];
        let ask = app.ask;
        self.state.release(ask.executor, app.executors.get(kept as usize..).unwrap_or_default());
        app.executors.truncate(kept as usize);
        self.state.refund(ask, Part::Executor, app.charged.saturating_sub(kept));
        app.charged = app.charged.min(kept);
    }

    fn release_all(&mut self, id: AppId) {
        self.keep_executors(id, 0);
        let (ask, driver) = (self.ask(id), std::mem::take(&mut self.apps[id].driver));
        if let (Some(shape), Driver::On(node)) = (ask.driver, driver) {
            self.state.release(shape, &[Held { node, is_container: true }]);
            self.state.refund(ask, Part::Driver, 1);
        }
        if let (Some(admission), Driver::On(_) | Driver::NoRoom) = (&mut self.state.admission, driver) {
            admission.dismiss_driver(ask);
        }
    }

    fn resize(&mut self, id: AppId, executors: u32) {
        let wants_more = std::mem::replace(&mut self.apps[id].wanted, executors) < executors;
        self.keep_executors(id, executors);
        if wants_more && self.apps[id].may_have_executors() {
            self.ask_again(id);
        }
        self.changed.push(id);
    }

    fn ask_again(&mut self, app: AppId) {
        let request: Request = self.executors_request(app);
        self.waiting.push(request);
        self.note_newcomer(request);
        self.ask_for_extras(request);
    }

    /// It holds nothing. A new ticket withdraws its requests.
    fn give_up(&mut self, id: AppId) {
        self.apps[id].ticket = self.ticket();
        self.apps[id].driver = Driver::Gone;
    }

    fn evict(&mut self, id: AppId, node: NodeId) {
        let app = &mut self.apps[id];
        if app.ticket > 0 && app.driver == Driver::On(node) {
            self.release_all(id);
            self.apps[id].held_by = None;
            if self.apps[id].persists {
                self.begin(id)
            } else {
                self.give_up(id)
            }
            self.changed.push(id);
        } else if app.ticket > 0 && app.executors.iter().any(|held| held.node == node) {
            app.executors.order_by_key(|held| held.node == node);
            let kept = app.executors.partition_point(|held| held.node != node);
            app.losses += (app.executors.len() - kept) as u32;
            self.keep_executors(id, kept as u32);
            self.ask_again(id);
            self.changed.push(id);
        }
    }
}
