//! Nodes that come and go in one trial: those that an autoscaler adds and removes, and spot nodes that are lost.

use std::cmp::Reverse;
use std::ops::Range;

use super::Setup;
use super::losses::Losses;
use super::timetable::Draw;
use crate::model::{Id, Millis, NodeCounts, NodeId, PerNode, PerPool, PoolId, Resources, Shape};
use crate::simulation::engine::{Engine, Event};
use crate::sorting::StableSort;

/// What a trial is billed for.
#[derive(Clone, Debug, Default)]
pub struct NodeTime {
    /// For each number of nodes, the milliseconds for which the pool had that many. A node counts while it boots.
    pub at_count: PerPool<Vec<u64>>,
    /// The most that all the pools had at once.
    pub most: u32,
    /// From each moment on, the nodes that are up. It is kept only where the trial is recorded.
    pub history: Vec<(Millis, NodeCounts)>,
}

impl NodeTime {
    /// The mean number of nodes over the time that was counted.
    pub fn mean(at_count: &[u64]) -> f64 {
        let weighted: f64 = at_count.iter().zip(0..).map(|(&time, count)| time as f64 * f64::from(count)).sum();
        weighted / at_count.iter().sum::<u64>().max(1) as f64
    }
}

pub struct Fleet<'a> {
    setup: &'a Setup<'a>,
    most: &'a NodeCounts,
    up: NodeCounts,
    /// Those that are up or booting.
    billed: NodeCounts,
    /// Each with when it is ready.
    booting: Vec<(Millis, PoolId)>,
    /// `NEVER` for a node that holds something, or has left.
    empty_since: PerNode<Millis>,
    next_departure: Millis,
    next_loss: Millis,
    /// `None` where the draw is no trial.
    losses: Option<Losses>,
    counted_to: Millis,
    pub time: NodeTime,
    pub is_recorded: bool,
}

impl<'a> Fleet<'a> {
    /// `None` where the nodes stay as they are.
    pub fn new(setup: &'a Setup<'a>, most: &'a NodeCounts, time: Range<Millis>, draw: Draw) -> Option<Self> {
        let pools = &setup.scenario.cluster.pools;
        let up: NodeCounts = pools.iter().zip(most).map(|(pool, &most)| pool.least_of(most)).collect();
        setup.scenario.cluster.is_elastic().then(|| Self {
            setup,
            most,
            billed: up.clone(),
            up,
            booting: Vec::new(),
            empty_since: PerNode::default(),
            next_departure: Millis::NEVER,
            next_loss: Millis::NEVER,
            losses: match draw {
                Draw::Trial(trial) => Some(Losses::new(setup.scenario.search.seed, trial, time.end)),
                _ => None,
            },
            counted_to: time.start,
            time: NodeTime { at_count: pools.map(|_| Vec::new()), ..NodeTime::default() },
            is_recorded: false,
        })
    }

    pub fn up(&self) -> &NodeCounts {
        &self.up
    }

    pub fn next_moment(&self) -> Millis {
        self.booting.iter().map(|&(ready, _)| ready).fold(self.next_departure.min(self.next_loss), Millis::min)
    }

    /// The pools have had their present nodes since they were last counted.
    pub fn count_until(&mut self, now: Millis) {
        let billed = &self.setup.billed;
        let since = std::mem::replace(&mut self.counted_to, now);
        let time = now.min(billed.end).saturating_sub(since.max(billed.start));
        for (at_count, &count) in self.time.at_count.iter_mut().zip(&self.billed).filter(|_| time > Millis::ZERO) {
            at_count.resize(at_count.len().max(count as usize + 1), 0);
            at_count[count as usize] += time.0;
            self.time.most = self.time.most.max(self.billed.total());
        }
    }

    /// Before room is handed out: a spot node may be lost, and nodes that have booted by `ready` join. True if any did.
    pub fn arrive(&mut self, now: Millis, ready: Millis, engine: &mut Engine<'_>) -> bool {
        self.count_until(now);
        if self.next_loss == now
            && let Some(losses) = &mut self.losses
        {
            let pools = &self.setup.scenario.cluster.pools;
            let rate = |node: NodeId| {
                Some(engine.nodes()[node])
                    .filter(|node| node.is_up())
                    .map_or(0.0, |node| pools[node.pool].lifecycle.loss_rate())
            };
            let mut left = losses.take();
            let is_drawn = |&node: &NodeId| {
                left -= rate(node);
                left < 0.0
            };
            if let Some(node) = engine.nodes().ids().find(is_drawn) {
                self.lose(node, now, engine);
            }
            self.have_changed(now);
        }
        let before = self.booting.len();
        let mut joining = self.up.map(|_| 0);
        self.booting.extract_if(.., |&mut (at, _)| at <= ready).for_each(|(_, pool)| joining[pool] += 1);
        if self.booting.len() < before {
            self.up.iter_mut().zip(&joining).for_each(|(up, more)| *up += more);
            engine.add_nodes(&joining);
            self.have_changed(now);
        }
        self.booting.len() < before
    }

    pub fn lose(&mut self, node: NodeId, now: Millis, engine: &mut Engine<'_>) {
        let pool = engine.nodes()[node].pool;
        engine.apply(Event::NodeLeaves(node));
        self.forget(node, pool);
        self.have_changed(now);
    }

    fn forget(&mut self, node: NodeId, pool: PoolId) {
        self.up[pool] -= 1;
        self.billed[pool] -= 1;
        self.empty_since.get_mut(node.index()).into_iter().for_each(|since| *since = Millis::NEVER);
    }

    fn loss_rate(&self) -> f64 {
        let pools = &self.setup.scenario.cluster.pools;
        pools.iter().zip(&self.up).map(|(pool, &up)| pool.lifecycle.loss_rate() * f64::from(up)).sum()
    }

    /// The next loss depends on the nodes that are up now.
    pub fn have_changed(&mut self, now: Millis) {
        let rate = self.loss_rate();
        self.next_loss = self.losses.as_mut().map_or(Millis::NEVER, |losses| losses.go_on_at(rate, now));
        self.time.history.extend(self.is_recorded.then(|| (now, self.up.clone())));
    }

    /// After room is handed out: nodes that have been empty for long enough leave, and others are ordered.
    pub fn settle(&mut self, now: Millis, engine: &mut Engine<'_>) {
        let pools = &self.setup.scenario.cluster.pools;
        self.empty_since.extend((self.empty_since.len()..engine.nodes().len()).map(|_| Millis::NEVER));
        let before = self.up.total();
        self.next_departure = Millis::NEVER;
        for node in engine.nodes().ids() {
            let (pool, is_empty) = (engine.nodes()[node].pool, engine.is_empty(node));
            self.empty_since[node] = if is_empty { self.empty_since[node].min(now) } else { Millis::NEVER };
            if is_empty && self.up[pool] > pools[pool].least_of(self.most[pool]) {
                match self.empty_since[node] + pools[pool].lifecycle.idle_time {
                    leaves if leaves > now => self.next_departure = self.next_departure.min(leaves),
                    // It would be ordered again at once, and without end if a gang can never start.
                    _ if self.is_wanted(pool, engine) => {}
                    _ => {
                        engine.remove_empty_node(node);
                        self.forget(node, pool);
                    }
                }
            }
        }
        if self.up.total() < before {
            self.have_changed(now);
        }
        for pool in pools.ids().filter(|&pool| pools[pool].is_elastic()) {
            (self.billed[pool]..pools[pool].least_of(self.most[pool])).for_each(|_| self.boot(pool, now));
        }
        if pools.ids().any(|pool| pools[pool].autoscales() && self.billed[pool] < self.most[pool]) {
            self.order(engine.pending(), now);
        }
    }

    /// Whether some container waits that a node of the pool could hold.
    fn is_wanted(&self, pool: PoolId, engine: &Engine<'_>) -> bool {
        engine.pending().into_iter().any(|(shape, _)| self.could_hold(pool, shape))
    }

    fn could_hold(&self, pool: PoolId, shape: &Shape) -> bool {
        let cluster = &self.setup.scenario.cluster;
        shape.pools.contains(pool) && cluster.pools[pool].holds(cluster.as_counted(shape.size)) > 0
    }

    fn boot(&mut self, pool: PoolId, now: Millis) {
        self.billed[pool] += 1;
        self.booting.push((now + self.setup.scenario.cluster.pools[pool].lifecycle.boot_time, pool));
    }

    /// The largest containers first, each into the first booting node with room, or else into a new one.
    fn order(&mut self, mut pending: Vec<(&Shape, u32)>, now: Millis) {
        let cluster = &self.setup.scenario.cluster;
        let booting = self.booting.iter().filter(|_| !pending.is_empty());
        let mut rooms: Vec<(PoolId, Resources)> =
            booting.map(|&(_, pool)| (pool, cluster.pools[pool].usable)).collect();
        pending.order_by_key(|(shape, _)| Reverse((shape.size.gpus, shape.size.memory, shape.size.cpu)));
        for (shape, mut count) in pending {
            let (size, mut place) = (cluster.as_counted(shape.size), 0);
            while count > 0 {
                if place == rooms.len() {
                    let Some(pool) = self.cheapest_for(shape, size, count) else { break };
                    self.boot(pool, now);
                    rooms.push((pool, cluster.pools[pool].usable));
                }
                let (pool, room) = &mut rooms[place];
                let taken = if shape.pools.contains(*pool) { size.copies_in(*room).min(count) } else { 0 };
                (*room, count, place) = (*room - size * taken, count - taken, place + 1);
            }
        }
    }

    /// For up to `count` containers, of the pools that can still grow. With no prices, the first that has no GPU to spare.
    fn cheapest_for(&self, shape: &Shape, size: Resources, count: u32) -> Option<PoolId> {
        let pools = &self.setup.scenario.cluster.pools;
        let can_grow = |&pool: &PoolId| {
            pools[pool].autoscales() && self.billed[pool] < self.most[pool] && self.could_hold(pool, shape)
        };
        let price = |pool: PoolId| {
            pools[pool].rates.per_hour().unwrap_or(f64::INFINITY) / f64::from(pools[pool].holds(size).min(count))
        };
        pools.ids().filter(can_grow).min_by_key(|&pool| (price(pool).to_bits(), pools[pool].usable.gpus))
    }
}
