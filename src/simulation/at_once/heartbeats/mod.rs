//! The Capacity Scheduler, one heartbeat at a time. `docs/schedulers.md` states its rules.
//!
//! While everything finds room, the engine's rounds give the same counts far sooner. Once a job is short, who gets
//! what depends on which nodes are reserved and when, and only this says so.

mod limits;
mod offer;
mod size;

use rand::RngExt;
use rand::seq::SliceRandom;
use size::{Calculator, Size};

use crate::model::{
    Cluster, Id, JobId, NodeId, Per, PerJob, PerNode, PerQueue, QueueId, Queues, ShapeId, Share, Shares, TenantId,
};
use crate::scheduler::{Node, Nodes, Random, Workload};
use crate::simulation::engine::Driver;

/// Rounds of heartbeats between jobs that come one after another, and after the last: 45 seconds at stock settings.
const ROUNDS_APART: u64 = 45;
const NEVER: u64 = u64::MAX;

#[derive(Default)]
struct App {
    queue: QueueId,
    user: TenantId,
    /// What it asks for now: its application master, and then its executors.
    shape: ShapeId,
    need: Size,
    lacking: u32,
    /// With its reservations.
    used: Size,
    reserved: Size,
    reservations: Vec<NodeId>,
    /// Heartbeats of those nodes since it last gained or gave up one.
    waited: u32,
    is_admitted: bool,
    /// Whether its user counts among those who ask.
    is_asking: bool,
    /// The application master's first.
    nodes: Vec<NodeId>,
    /// Heartbeats from when its application master starts until that asks for executors.
    delay: u64,
    asks_at: u64,
}

#[derive(Default)]
struct QueueState {
    guarantee: Size,
    maximum: Size,
    used: Size,
    reserved: Size,
    /// Containers that are asked for in it or below it.
    lacking: u64,
    /// In the order of their submission.
    jobs: Vec<JobId>,
    /// What it could have had when it was last served.
    last_seen: Size,
    /// Who had no job admitted at that time.
    waiting_users: u32,
}

pub struct ResourceManager<'a> {
    cluster: &'a Cluster,
    workload: &'a Workload,
    calculator: Calculator,
    shares: Shares,
    largest_container: Size,
    nodes: Nodes,
    reserved_for: PerNode<Option<(JobId, Size)>>,
    apps: PerJob<App>,
    queues: PerQueue<QueueState>,
    users: Per<TenantId, Size>,
    now: u64,
    /// When a node that was last offered in vain might first be taken.
    changed_at: u64,
    next_ask: u64,
    random: &'a mut Random,
}

/// The work of one play, in steps of about a nanosecond.
pub fn work(workload: &Workload, nodes: u32) -> u64 {
    (workload.asks.len() as u64 + 1) * u64::from(nodes) * (10 * ROUNDS_APART + 20 * workload.asks.len() as u64)
}

impl<'a> ResourceManager<'a> {
    /// On empty nodes of the same pools as these.
    pub fn new(cluster: &'a Cluster, workload: &'a Workload, like: &[Node], random: &'a mut Random) -> Self {
        let mut nodes = Nodes::new(cluster, &workload.shapes);
        like.iter().for_each(|node| nodes.add(node.pool, 1));
        nodes.all.shuffle(random);
        let usable = like.iter().map(|node| cluster.pools[node.pool].usable).sum();
        let (calculator, shares) = (Calculator::new(&cluster.yarn, usable), cluster.shares(usable));
        let queue = |share: &Share| {
            let [guarantee, maximum] = [share.guarantee, share.maximum].map(|size| calculator.size(size));
            QueueState { guarantee, maximum, last_seen: calculator.stepped_down(maximum), ..QueueState::default() }
        };
        let app = |(job, &user): (JobId, &TenantId)| App {
            queue: workload.caps.queue_of(job),
            user,
            asks_at: NEVER,
            ..App::default()
        };
        Self {
            cluster,
            workload,
            calculator,
            largest_container: calculator.size(cluster.largest_container()),
            reserved_for: nodes.all.map(|_| None),
            nodes,
            apps: workload.caps.of_jobs.entries().map(app).collect(),
            queues: shares.map(queue),
            shares,
            users: workload.caps.tenants.map(|_| Size::NONE),
            now: 0,
            changed_at: 0,
            next_ask: NEVER,
            random,
        }
    }

    /// Submits the jobs, and plays until nothing more starts.
    pub fn play(&mut self, order: &[JobId], are_together: bool) {
        let round = self.nodes.len() as u64;
        for &job in order.iter().filter(|&&job| self.workload.asks[job].driver.is_some()) {
            // An application master takes longer to start than all the others take to be placed.
            let rounds = if are_together { order.len() as u64 + 1 } else { 1 };
            self.apps[job].delay = rounds * round + self.random.random_range(0..round);
            self.submit(job);
            if !are_together {
                let pause = ROUNDS_APART * round + self.random.random_range(0..round);
                self.play_for(pause);
            }
        }
        if are_together {
            self.play_for(ROUNDS_APART * round * (order.len() as u64).max(2));
        }
    }

    /// And for longer, while containers are still being placed.
    fn play_for(&mut self, heartbeats: u64) {
        let (round, mut end) = (self.nodes.len() as u64, self.now + heartbeats);
        while self.now < end {
            if self.now == self.next_ask {
                self.ask_for_executors();
            }
            let lacking = self.queues[Queues::ROOT].lacking;
            self.heartbeat(NodeId::new((self.now % round) as usize));
            self.now += 1;
            if self.queues[Queues::ROOT].lacking < lacking {
                end = end.max(self.now + round).max(self.next_ask.checked_add(round).unwrap_or(0));
            }
            if self.now == self.changed_at + round + 1 && !self.apps.iter().any(|app| self.will_reserve_more(app)) {
                self.now = end.min(self.next_ask).max(self.now);
            }
        }
    }

    fn submit(&mut self, job: JobId) {
        let queue = self.apps[job].queue;
        self.queues[queue].jobs.push(job);
        self.admit(queue);
        self.workload.asks[job].driver.into_iter().for_each(|shape| self.ask(job, shape, 1));
    }

    fn ask_for_executors(&mut self) {
        for job in self.apps.ids() {
            if self.apps[job].asks_at == self.now {
                self.apps[job].asks_at = NEVER;
                self.ask(job, self.workload.asks[job].executor, self.workload.asks[job].wanted);
            }
        }
        self.next_ask = self.apps.iter().map(|app| app.asks_at).min().unwrap_or(NEVER);
    }

    fn ask(&mut self, job: JobId, shape: ShapeId, count: u32) {
        let App { queue, user, .. } = self.apps[job];
        let is_asking = self.apps_of(queue).any(|other| other.user == user && other.is_admitted);
        let app = &mut self.apps[job];
        (app.shape, app.lacking, app.is_asking) = (shape, count, is_asking);
        app.need = self.calculator.size(self.workload.shapes[shape].size);
        self.cluster.tenants.queues.ancestry(queue).for_each(|queue| self.queues[queue].lacking += u64::from(count));
        self.changed_at = self.now;
    }

    fn apps_of(&self, queue: QueueId) -> impl Iterator<Item = &App> + Clone {
        self.queues[queue].jobs.iter().map(|&job| &self.apps[job])
    }

    fn heartbeat(&mut self, node: NodeId) {
        let is_worth_offering = self.now <= self.changed_at + self.nodes.len() as u64;
        match self.reserved_for[node] {
            Some((job, _)) if self.apps[job].lacking == 0 => self.release(node),
            Some((job, _)) => {
                let could = self.may_reserve(&self.apps[job]);
                self.apps[job].waited += 1;
                if !could && self.may_reserve(&self.apps[job]) {
                    self.changed_at = self.now;
                }
            }
            None if is_worth_offering
                && self.calculator.step.fits_in(self.calculator.size(self.nodes.all[node].free.room().left())) =>
            {
                self.offer(Queues::ROOT, node, self.calculator.whole);
            }
            None => {}
        }
    }

    fn will_reserve_more(&self, app: &App) -> bool {
        app.lacking > 0 && !app.reservations.is_empty() && !self.may_reserve(app)
    }

    /// Its driver, and the nodes of its executors.
    pub fn outcome(&self, job: JobId) -> (Driver, &[NodeId]) {
        match self.apps[job].nodes.split_first() {
            Some((&node, executors)) => (Driver::On(node), executors),
            None if self.workload.asks[job].driver.is_none() => (Driver::Absent, &[]),
            None => (if self.apps[job].is_admitted { Driver::NoRoom } else { Driver::NotAdmitted }, &[]),
        }
    }

    pub fn nodes(&self) -> PerNode<Node> {
        self.nodes.all.clone()
    }
}
