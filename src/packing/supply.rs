//! The nodes that a packing may use.

use std::cmp::Reverse;

/// Any mix with `least..=most` nodes of each pool and `total` in all. A node may stay empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Supply {
    least: Vec<u32>,
    most: Vec<u32>,
    total: u32,
}

impl Supply {
    pub fn exactly(nodes: &[u32]) -> Self {
        Self { least: nodes.to_vec(), most: nodes.to_vec(), total: nodes.iter().sum() }
    }

    /// Any `total` of these nodes.
    pub fn any(total: u32, nodes: &[u32]) -> Self {
        Self { least: vec![0; nodes.len()], most: nodes.to_vec(), total: total.min(nodes.iter().sum()) }
    }

    pub(super) fn total(&self) -> u32 {
        self.total
    }

    /// The most nodes that can be of this pool.
    pub(super) fn available(&self, pool: usize) -> u32 {
        self.most[pool].min(self.least[pool] + self.undecided())
    }

    pub(super) fn pools(&self) -> impl Iterator<Item = usize> {
        (0..self.most.len()).filter(|&pool| self.available(pool) > 0)
    }

    fn undecided(&self) -> u32 {
        self.total - self.least.iter().sum::<u32>()
    }

    /// The mix of the greatest worth, given what one node of each pool is worth.
    pub(super) fn richest(&self, worth: &[i64]) -> Vec<u32> {
        let mut mix = self.least.clone();
        let mut undecided = self.undecided();
        let mut pools: Vec<usize> = (0..mix.len()).collect();
        pools.sort_by_key(|&pool| Reverse(worth[pool]));
        for pool in pools {
            let more = undecided.min(self.most[pool] - mix[pool]);
            mix[pool] += more;
            undecided -= more;
        }
        mix
    }

    pub(super) fn take(&mut self, pool: usize, nodes: u32) {
        self.least[pool] = self.least[pool].saturating_sub(nodes);
        self.most[pool] -= nodes;
        self.total -= nodes;
    }

    /// The mixes with at most `nodes` of the pool, and those with more, where both exist.
    pub(super) fn split(&self, pool: usize, nodes: u32) -> Option<[Self; 2]> {
        let (mut fewer, mut more) = (self.clone(), self.clone());
        fewer.most[pool] = nodes;
        more.least[pool] = nodes + 1;
        let both_exist =
            (self.least[pool]..self.available(pool)).contains(&nodes) && fewer.most.iter().sum::<u32>() >= self.total;
        both_exist.then_some([fewer, more])
    }
}
