//! YARN: nodes report in turn, and each takes one container if it has room.
//!
//! These rules were read from the schedulers' source. No ResourceManager was recorded.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::nodes::Nodes;
use super::scheduler::{Random, Scheduler};

pub struct ResourceManager {
    /// By shape, a bit for each node that has not yet refused it. A refusal is paid for once, until the node changes.
    hopeful: Vec<u64>,
    words: usize,
    /// The node whose heartbeat is next.
    next_node: usize,
    /// Each node's pool, in the scenario's order.
    pools: Vec<u32>,
}

impl ResourceManager {
    pub fn new(nodes: &Nodes) -> Self {
        let words = nodes.len().div_ceil(64);
        let pools = nodes.all.iter().map(|node| node.pool).collect();
        Self { hopeful: vec![0; words * nodes.needs.len()], words, next_node: 0, pools }
    }
}

impl Scheduler for ResourceManager {
    /// Heartbeats come in no particular order.
    fn reset(&mut self, nodes: &mut Nodes, random: &mut Random) {
        self.hopeful.fill(u64::MAX);
        if nodes.empty.len() > 1 {
            nodes.all.iter_mut().zip(&self.pools).for_each(|(node, &pool)| *node = nodes.empty[pool as usize]);
            nodes.all.shuffle(random);
        }
    }

    fn idle(&mut self, nodes: &Nodes, random: &mut Random) {
        self.next_node = random.random_range(0..nodes.len().max(1) as u32) as usize;
    }

    fn changed(&mut self, node: usize) {
        self.hopeful.iter_mut().skip(node / 64).step_by(self.words).for_each(|word| *word |= 1 << (node % 64));
    }

    fn place(&mut self, nodes: &mut Nodes, shape: usize, _: &mut Random) -> Option<usize> {
        let hopeful = &mut self.hopeful[shape * self.words..][..self.words];
        // Each pass places the container or clears a bit.
        loop {
            let node = first_set(hopeful, self.next_node).or_else(|| first_set(hopeful, 0))?;
            if nodes.all.get(node).is_some_and(|node| nodes.fits(shape, node)) {
                nodes.place(shape, node);
                self.next_node = if node + 1 == nodes.len() { 0 } else { node + 1 };
                return Some(node);
            }
            // Bits past the last node go all at once.
            hopeful[node / 64] &= if node < nodes.len() { !(1 << (node % 64)) } else { (1 << (node % 64)) - 1 };
        }
    }
}

fn first_set(bits: &[u64], from: usize) -> Option<usize> {
    let mut index = from / 64;
    let mut word = bits.get(index)? & (u64::MAX << (from % 64));
    while word == 0 {
        index += 1;
        word = *bits.get(index)?;
    }
    Some(index * 64 + word.trailing_zeros() as usize)
}
