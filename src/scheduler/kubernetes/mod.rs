//! kube-scheduler: the node with the best fit and balance scores wins, and ties are random.

mod bulk;
mod ratings;
mod scan;
mod scorer;

use fearless_simd::{Level, Simd, dispatch};
use rand::RngExt;

use super::nodes::Nodes;
use super::placer::{Placer, Random};
use crate::model::{Id, NodeId, Policy, ShapeId};
use ratings::Ratings;
use scan::{WORD, Window, pick_best, window};

pub struct KubeScheduler {
    ratings: Ratings,
    /// The search stops at this many nodes that fit.
    sample: usize,
    /// Where the last search stopped.
    next_node: usize,
    /// The widest vectors that this processor has. Every level places alike.
    level: Level,
    /// Scratch space, for each word of a window.
    ties: Vec<u64>,
}

impl KubeScheduler {
    pub fn new(nodes: &Nodes, policy: Policy) -> Self {
        Self { ratings: Ratings::new(nodes, policy), sample: 0, next_node: 0, level: Level::new(), ties: Vec::new() }
    }

    /// All that it calls is inlined, and so is compiled for each level.
    #[inline(always)]
    fn place_with<S: Simd>(
        &mut self,
        simd: S,
        nodes: &mut Nodes,
        shape: ShapeId,
        random: &mut Random,
    ) -> Option<NodeId> {
        let (row, fits_everywhere) = self.ratings.row(nodes, shape);
        let start = self.next_node;
        let sampled = if self.sample >= nodes.len() {
            Window { start: 0, length: nodes.len() }
        } else if fits_everywhere && start <= nodes.len() {
            let padding = if start + self.sample > nodes.len() { row.len() - nodes.len() } else { 0 };
            Window { start, length: self.sample + padding }
        } else {
            window(simd, row, start, self.sample)
        };
        let end = sampled.start + sampled.length;
        self.next_node = if end >= row.len() { end - row.len() } else { end };
        let node = NodeId::new(pick_best(simd, row, sampled, &mut self.ties, random)?);
        nodes.place(shape, node);
        self.ratings.changed(node);
        Some(node)
    }
}

impl Placer for KubeScheduler {
    fn survey(&mut self, nodes: &Nodes, random: &mut Random) {
        self.ratings.forget(nodes.len());
        self.ties.resize(nodes.len() / WORD + 2, 0);
        self.sample = sample_size(nodes.len());
        self.next_node = random.random_range(0..nodes.len().max(1) as u32) as usize;
    }

    fn changed(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        nodes.into_iter().for_each(|node| self.ratings.changed(node));
    }

    fn place(&mut self, nodes: &mut Nodes, shape: ShapeId, random: &mut Random) -> Option<NodeId> {
        dispatch!(self.level, simd => self.place_with(simd, nodes, shape, random))
    }
}

/// Above 100 nodes the scheduler looks at a part of the cluster: 50% of a small one, down to 5%.
fn sample_size(nodes: usize) -> usize {
    (nodes * 50usize.saturating_sub(nodes / 125).max(5) / 100).max(100)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_clusters_are_sampled() {
        assert_eq!([150, 300, 1000, 5000, 20_000].map(sample_size), [100, 144, 420, 500, 1000]);
    }
}
