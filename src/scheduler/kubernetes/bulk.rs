//! Rates many nodes at once, in 32-bit columns that the compiler turns into vector instructions.
//!
//! A pod is scored on two percentages of the node, and each is the node's own level plus the pod's shift. Both are
//! rounded up, by too little to change the whole part of the sum. So a rating is `Scorer`'s, or else `UNSURE`.

use std::ops::{Range, RangeInclusive};

use super::scorer::{self, Scorer};
use crate::model::{Id, NodeId, PerPool, PerShape, PoolId, Room, ShapeId};
use crate::scheduler::{Node, Nodes};

/// In place of a rating whose balance is too near a whole number to tell.
pub const UNSURE: u8 = u8::MAX;

const POINT: u32 = 24;
/// Above the rounding error of a sum, in its last place.
const SLACK: u32 = 4;
/// The millicores and MiB of a node on which one of them is no less than `SLACK`, and no sum is out by a whole wrap.
const EXACT: RangeInclusive<i64> = 2..=1 << 22;
const LANES: usize = 16;

/// Of CPU and of memory. One below 0 wraps round, and so is above 100.
type Percents = [u32; 2];

#[derive(Default)]
pub struct Bulk {
    /// Empty for a shape that needs more than CPU, memory and a pod, or if any node is not `EXACT`.
    shifts: PerShape<PerPool<Percents>>,
    by_node: Levels,
    /// An entry may be of any time after its change: a node that changed again has a later entry.
    by_change: Levels,
    /// The changes that both have seen. `None` if they must be made afresh.
    seen: Option<usize>,
    scratch: Scratch,
}

impl Bulk {
    pub fn new(nodes: &Nodes, scorers: &PerPool<Scorer>) -> Self {
        let is_exact = |empty: Room| EXACT.contains(&empty.cpu) && EXACT.contains(&empty.memory);
        let is_exact = nodes.empty.iter().all(|empty| is_exact(empty.room()));
        let shifts = nodes.sizes.entries().map(|(shape, size)| {
            let size = size.room();
            let needs = nodes.needs_of(shape);
            let shifts = scorers
                .entries()
                .map(|(pool, scorer)| shift(scorer, nodes.empty[pool].room(), needs[pool.index()].room()));
            if is_exact && size.gpus == 0 && size.pods == 1 { shifts.collect() } else { PerPool::default() }
        });
        Self { shifts: shifts.collect(), ..Self::default() }
    }

    pub fn can_rate(&self, shape: ShapeId) -> bool {
        !self.shifts[shape].is_empty()
    }

    /// The nodes, or the places in the list of changes, may now be others.
    pub fn forget(&mut self) {
        self.seen = None;
    }

    #[inline(always)]
    pub fn rate_nodes(
        &mut self,
        nodes: &Nodes,
        scorers: &PerPool<Scorer>,
        shape: ShapeId,
        changes: &[NodeId],
    ) -> &[u8] {
        self.catch_up(nodes, scorers, changes);
        self.by_node.rate(0..nodes.len(), &self.shifts[shape], &mut self.scratch)
    }

    /// A rating for each change after those `seen`. A node's last is the one that holds.
    #[inline(always)]
    pub fn rate_changes(
        &mut self,
        nodes: &Nodes,
        scorers: &PerPool<Scorer>,
        shape: ShapeId,
        changes: &[NodeId],
        seen: usize,
    ) -> &[u8] {
        self.catch_up(nodes, scorers, changes);
        self.by_change.rate(seen..changes.len(), &self.shifts[shape], &mut self.scratch)
    }

    fn catch_up(&mut self, nodes: &Nodes, scorers: &PerPool<Scorer>, changes: &[NodeId]) {
        if self.seen.is_none() {
            self.by_node.make_room(nodes.len());
            for (id, node) in nodes.all.entries() {
                self.by_node.set(id.index(), node.pool, level(scorers, node));
            }
        }
        self.by_change.make_room(changes.len());
        for (change, &id) in changes.iter().enumerate().skip(self.seen.unwrap_or(0)) {
            let node = &nodes.all[id];
            let level = level(scorers, node);
            self.by_node.set(id.index(), node.pool, level);
            self.by_change.set(change, node.pool, level);
        }
        self.seen = Some(changes.len());
    }
}

fn level(scorers: &PerPool<Scorer>, node: &Node) -> Percents {
    // A node with no pod to spare passes for one that has less than no CPU.
    let free = node.free.room();
    let cpu = if free.pods > 0 { free.cpu } else { -1 };
    rounded_up(scorers[node.pool].level([cpu, free.memory]))
}

fn shift(scorer: &Scorer, empty: Room, need: Room) -> Percents {
    // A pod that an empty node refuses passes for one with just too much memory.
    rounded_up(scorer.shift(if empty.takes(need) { [need.cpu, need.memory] } else { [0, empty.memory + 1] }))
}

fn rounded_up(percents: [i64; 2]) -> Percents {
    // One below 0 comes from the scorer too low, but by far less than the margin.
    let (last_place, margin) = (scorer::POINT - POINT, EXACT.end() + 1);
    percents.map(|percent| (((percent + margin) >> last_place) + 1) as u32)
}

/// Longer than needed by a block, so that the last block of any stretch is whole.
#[derive(Default)]
struct Levels {
    pool: Vec<PoolId>,
    cpu: Vec<u32>,
    memory: Vec<u32>,
}

impl Levels {
    fn make_room(&mut self, entries: usize) {
        if self.pool.len() < entries + LANES {
            let length = 2 * entries + LANES;
            self.pool.resize(length, PoolId::default());
            self.cpu.resize(length, 0);
            self.memory.resize(length, 0);
        }
    }

    fn set(&mut self, entry: usize, pool: PoolId, [cpu, memory]: Percents) {
        (self.pool[entry], self.cpu[entry], self.memory[entry]) = (pool, cpu, memory);
    }

    #[inline(always)]
    fn rate<'a>(&self, entries: Range<usize>, by_pool: &[Percents], scratch: &'a mut Scratch) -> &'a [u8] {
        let Scratch { shifts, ratings } = scratch;
        let blocks = entries.start..entries.start + entries.len().next_multiple_of(LANES);
        let levels = self.cpu[blocks.clone()].iter().zip(&self.memory[blocks.clone()]);
        if ratings.len() < blocks.len() {
            ratings.resize(blocks.len(), 0);
            shifts.resize(blocks.len(), Percents::default());
        }
        if let [shift] = *by_pool {
            for (rated, (&cpu, &memory)) in ratings.iter_mut().zip(levels) {
                *rated = rating([cpu, memory], shift);
            }
        } else {
            // Looked up first: a loop that looks things up is not made into vector instructions.
            for (shift, pool) in shifts.iter_mut().zip(&self.pool[blocks]) {
                *shift = by_pool[pool.index()];
            }
            for ((rated, (&cpu, &memory)), &shift) in ratings.iter_mut().zip(levels).zip(&*shifts) {
                *rated = rating([cpu, memory], shift);
            }
        }
        &ratings[..entries.len()]
    }
}

#[derive(Default)]
struct Scratch {
    shifts: Vec<Percents>,
    ratings: Vec<u8>,
}

#[inline(always)]
fn rating(level: Percents, shift: Percents) -> u8 {
    const WHOLE: u32 = 100 << POINT;
    let (cpu, memory) = (level[0].wrapping_add(shift[0]), level[1].wrapping_add(shift[1]));
    let fits = (cpu < WHOLE + SLACK) & (memory < WHOLE + SLACK);
    let balance = WHOLE.wrapping_sub((cpu.wrapping_sub(memory) as i32).unsigned_abs() / 2);
    let is_on_edge = balance.wrapping_add(SLACK) & ((1 << POINT) - 1) < 2 * SLACK;
    let score = ((cpu >> POINT) + (memory >> POINT)) / 2 + (balance >> POINT);
    let rating = if is_on_edge { u32::from(UNSURE) } else { score + 1 };
    (if fits { rating } else { 0 }) as u8
}
