//! Would the real scheduler start everything? Every job is submitted, in a random order, and none finishes.

mod degrees;
mod heartbeats;
mod orders;
mod stranded;
mod tally;

use std::ops::Range;

pub use degrees::Pending;
pub use orders::rescuing_order;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use stranded::Stranding;
pub use stranded::{Among, Typical};
use tally::Failures;
pub use tally::Tally;

use super::engine::{App, Detail};
use super::{Charges, Engine, Meter, ServiceOrder};
use crate::model::{Arrival, JobId, Manager, Millis, NodeCounts, Scenario};
use crate::placement::Placement;
use crate::scheduler::{self, Workload};

/// Rounds with less work than this are not worth handing to another thread.
const PARALLEL_WORK: u64 = 100_000;
/// Where nothing can stop the trials early, they are played this many at a time.
const LONGEST_ROUND: u32 = 1024;
/// A round is cut into this many parts, so that threads that finish early can take more.
const PARTS: usize = 8;
/// Fewer trials than this say too little to report.
pub const FEWEST_REPORTED_TRIALS: u32 = 20;
/// Failures this many standard deviations above the allowed rate are not bad luck.
const HOPELESS_DEVIATIONS: f64 = 3.0;

/// Heartbeats are played only where that would take no more than this for every order: a few seconds.
const HEARTBEAT_WORK: u64 = 4_000_000_000;
/// Heartbeats fall differently each time. They are played this often for an ending that agrees with the verdict.
const HEARTBEAT_ATTEMPTS: usize = 4;

/// A family of random orders. Searching and reporting never share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Search(u32),
    Report,
}

/// One simulated submit order, which can be played again from this alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Order {
    trial: u32,
    /// All drivers arrive before any executor.
    together: bool,
}

/// Trials of one workload on so many nodes of each pool. A trial is one order for each way of arriving.
#[derive(Clone, Copy)]
pub struct Experiment<'a> {
    pub scenario: &'a Scenario,
    pub workload: &'a Workload,
    pub nodes: &'a NodeCounts,
    /// Nodes that are lost first, whichever does most harm.
    pub spare: u32,
    pub family: Family,
    pub trials: u32,
    /// Jobs in the order that they are submitted, where that is fixed.
    pub fixed_order: Option<&'a [JobId]>,
    /// Whether it matters what starts in an order that leaves something short. The verdict is the same either way.
    pub follows_shortages: bool,
}

impl<'a> Experiment<'a> {
    pub fn new(scenario: &'a Scenario, workload: &'a Workload, nodes: &'a NodeCounts, family: Family) -> Self {
        let search = &scenario.search;
        let (spare, trials) = (search.spare, search.trials);
        Self {
            scenario,
            workload,
            nodes,
            family,
            spare,
            trials,
            fixed_order: scenario.order.as_deref(),
            follows_shortages: false,
        }
    }

    /// For each order of a trial, whether all the drivers arrive first.
    fn arrivals(&self) -> &'static [bool] {
        let is_a_trial_of_an_order = self.fixed_order.is_some() && self.scenario.order.is_none();
        match self.scenario.search.arrival {
            Arrival::Together => &[true],
            Arrival::Both if !is_a_trial_of_an_order => &[false, true],
            _ => &[false],
        }
    }

    /// The work of one trial, in steps of about a nanosecond. The figures are fitted to the `placements` benchmark.
    pub fn trial_work(&self) -> u64 {
        let (cluster, asks, nodes) = (&self.scenario.cluster, &self.workload.asks, u64::from(self.nodes.total()));
        let (each_container, each_node) = match cluster.manager {
            Manager::Kubernetes => {
                let rescoring = 2 * nodes.min(self.workload.shapes.len() as u64);
                (60 + rescoring + if nodes > 100 { 100 + nodes.min(2000) / 10 } else { nodes / 2 }, 10)
            }
            Manager::Yarn => (30, 10),
            Manager::Standalone => (10, 20 * asks.len() as u64),
        };
        let asked: u64 = asks.iter().map(|ask| u64::from(ask.wanted) + 1).sum();
        let containers = asked.min(self.workload.most_containers(cluster, self.nodes));
        self.arrivals().len() as u64 * (containers * each_container + nodes * each_node + 100)
    }

    /// With no more trials than `work` pays for, or `fewest`.
    pub fn within(self, work: u64, fewest: u32) -> Self {
        let affordable = u32::try_from(work / self.trial_work()).unwrap_or(u32::MAX);
        Self { trials: self.trials.min(affordable.max(fewest)), ..self }
    }

    pub fn following_shortages(self) -> Self {
        Self { follows_shortages: true, ..self }
    }

    fn plays_heartbeats(&self) -> bool {
        let (cluster, nodes) = (&self.scenario.cluster, self.nodes.total());
        let work = heartbeats::work(self.workload, nodes).saturating_mul(self.trials.into());
        let is_affordable = work <= self.scenario.search.afford(HEARTBEAT_WORK);
        self.follows_shortages && cluster.manager == Manager::Yarn && !cluster.yarn.fair && nodes > 0 && is_affordable
    }

    fn survivors(&self) -> Vec<NodeCounts> {
        self.scenario.cluster.survivors(self.nodes, self.spare)
    }

    /// Every trial, after the worst loss of spare nodes.
    pub fn count(&self) -> Tally {
        self.worst(None)
    }

    /// As `count`, and with the room that each order strands.
    pub fn measure(&self) -> Tally {
        self.worst(Some(&Stranding::of(self.scenario, self.workload)))
    }

    fn worst(&self, stranding: Option<&Stranding>) -> Tally {
        let on = |nodes: &NodeCounts| Experiment { nodes, ..*self }.run(stranding, None);
        let worst = self.survivors().iter().map(on).max_by_key(|tally| (tally.failures(), tally.missing));
        worst.expect("there is always a way to lose the spare nodes")
    }

    /// Whether at most `allowed` of the trials fail. It stops as soon as more have, or so many so early that luck
    /// cannot explain it. Also returns the trials that it ran.
    pub fn passes(&self, allowed: u32) -> (bool, u64) {
        let mut trials = 0;
        let passed = self.survivors().iter().all(|nodes| {
            let tally = Experiment { nodes, ..*self }.run(None, Some(allowed));
            trials += u64::from(tally.trials);
            tally.failures() <= self.tolerated(allowed, tally.trials)
        });
        (passed, trials)
    }

    /// The most failures in the first so many trials with which `allowed` in all of them are still within reach.
    fn tolerated(&self, allowed: u32, trials: u32) -> u32 {
        let rate = f64::from(allowed) / f64::from(self.trials);
        let expected = rate * f64::from(trials);
        let by_luck = HOPELESS_DEVIATIONS * (expected * (1.0 - rate)).sqrt() + 1.0;
        allowed.min((expected + by_luck) as u32)
    }

    /// Where only so many failures are `allowed`, it stops in the round that has too many, and counts that round's
    /// trials whole. Rounds grow in a fixed way, so that this does not depend on the number of threads.
    fn run(&self, stranding: Option<&Stranding>, allowed: Option<u32>) -> Tally {
        let trial_work = self.trial_work();
        let mut tally = Tally::new(self);
        let mut player = None;
        let failures = Failures::default();
        while tally.trials < self.trials {
            let end = if allowed.is_some() { (tally.trials * 2).max(1) } else { tally.trials + LONGEST_ROUND };
            let round = tally.trials..self.trials.min(end);
            let orders: Vec<Order> = self.orders_in(round.clone()).collect();
            let tolerated = allowed.map_or(u32::MAX, |allowed| self.tolerated(allowed, round.end));
            let count = |player: &mut Player<'a>, orders: &[Order], tally: &mut Tally| {
                for &order in orders.iter().take_while(|_| failures.worse() <= tolerated) {
                    if !tally.record(order, self, player.play(order), stranding) {
                        failures.count(order);
                    }
                }
            };
            if trial_work * round.len() as u64 >= PARALLEL_WORK {
                let part = |orders: &[Order]| {
                    let mut part = Tally::new(self);
                    count(&mut Player::new(self), orders, &mut part);
                    part
                };
                let parts: Vec<Tally> = orders.par_chunks(orders.len().div_ceil(PARTS)).map(part).collect();
                parts.into_iter().for_each(|part| tally.merge(part));
            } else {
                count(player.get_or_insert_with(|| Player::new(self)), &orders, &mut tally);
            }
            tally.trials = round.end;
            if tally.failures() > tolerated {
                break;
            }
        }
        tally
    }

    fn orders_in(&self, trials: Range<u32>) -> impl Iterator<Item = Order> + use<> {
        let arrivals = self.arrivals();
        trials.flat_map(move |trial| arrivals.iter().map(move |&together| Order { trial, together }))
    }

    /// The part of each pool's nodes that each job is charged for, in the mean of the trials.
    pub fn charges(&self) -> Charges {
        let mut player = Player::new(self);
        let mut meter = Meter::new(self.scenario, self.workload, Millis::ZERO..Millis::NEVER);
        let orders: Vec<Order> = self.orders().collect();
        // Each order is metered as if it stood for one millisecond.
        for (&order, at) in orders.iter().zip(0..) {
            meter.follow_all(player.play(order), Millis(at));
            meter.close_all(Millis(at + 1));
        }
        meter.charges(Millis(orders.len() as u64))
    }

    /// Where everything went in one of the tally's orders.
    pub fn replay(&self, tally: &Tally, order: Order) -> Placement {
        Player::new(&Experiment { nodes: &tally.nodes, ..*self }).play(order).placement()
    }
}

/// Plays an experiment's orders on one engine.
struct Player<'a> {
    experiment: Experiment<'a>,
    engine: Engine<'a>,
    jobs: Vec<JobId>,
}

impl<'a> Player<'a> {
    fn new(experiment: &Experiment<'a>) -> Self {
        let detail = if experiment.follows_shortages { Detail::Reservations } else { Detail::Verdict };
        let engine = Engine::new(&experiment.scenario.cluster, experiment.workload, experiment.nodes, detail);
        Self { experiment: *experiment, engine, jobs: Vec::new() }
    }

    fn play(&mut self, order: Order) -> &Engine<'a> {
        let Experiment { scenario, workload, nodes, family, fixed_order, .. } = self.experiment;
        let family = match family {
            Family::Search(round) => u64::from(round) << 1,
            Family::Report => 1,
        };
        let sequence = family << 40 | u64::from(order.trial) << 1 | u64::from(order.together);
        let mut random = scheduler::random(scenario.search.seed, sequence);
        // The order is drawn first, so that a trial has the same one for every candidate.
        self.jobs.clear();
        if let Some(fixed) = fixed_order {
            self.jobs.extend(fixed);
        } else {
            self.jobs.extend(&scenario.by_name);
            self.jobs.shuffle(&mut random);
        }
        let service_order = match order.together {
            false => ServiceOrder::Staggered,
            true if fixed_order.is_some() && scenario.cluster.manager == Manager::Standalone => ServiceOrder::Together,
            true => ServiceOrder::Racing,
        };
        self.engine.restart(nodes, service_order, random);
        for &job in &self.jobs {
            self.engine.submit(job, &workload.asks[job]);
        }
        self.engine.dispatch();
        let lacks_any = |app: &App<'_>| app.executors.len() < app.ask.wanted as usize;
        if self.experiment.plays_heartbeats() && self.engine.apps().any(lacks_any) {
            self.play_heartbeats(order, &mut scheduler::random(!scenario.search.seed, sequence));
        }
        &self.engine
    }

    fn play_heartbeats(&mut self, order: Order, random: &mut scheduler::Random) {
        let Experiment { scenario, workload, .. } = self.experiment;
        let is_short =
            |job: JobId, has: usize| workload.asks[job].wanted > 0 && has < workload.asks[job].needed as usize;
        let has_failed = self.engine.apps().any(|app| is_short(app.job, app.executors.len()));
        for _ in 0..HEARTBEAT_ATTEMPTS {
            let mut manager =
                heartbeats::ResourceManager::new(&scenario.cluster, workload, self.engine.nodes(), random);
            manager.play(&self.jobs, order.together);
            if self.jobs.iter().any(|&job| is_short(job, manager.outcome(job).1.len())) == has_failed {
                return self.engine.adopt(manager.nodes(), |job| manager.outcome(job));
            }
        }
    }
}
