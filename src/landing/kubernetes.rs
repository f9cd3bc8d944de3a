//! kube-scheduler: the node with the best fit and balance scores wins, and ties are random.
//!
//! A node's score for a shape changes only when the node does. So each shape keeps a byte for every node,
//! and brings up to date only the nodes that took a pod since the shape was last asked for.

use std::ops::Range;

use rand::RngExt;

use super::nodes::{Need, Node, Nodes};
use super::trial::{Random, Scheduler};
use crate::scenario::Policy;

/// Scores are scanned in blocks of this many, which the compiler turns into vector instructions.
const BLOCK: usize = 16;
const NO_FIT: u8 = 0;

pub struct KubeScheduler {
    policy: Policy,
    /// By shape, a row of whole blocks: one more than each node's score, or `NO_FIT`.
    scores: Vec<u8>,
    row_length: usize,
    /// The nodes that took a pod, in order.
    changes: Vec<u32>,
    /// By shape: how many changes its row has seen. `None` if the row is from another trial.
    seen: Vec<Option<usize>>,
    /// The search stops at this many nodes that fit.
    sample: usize,
    /// Where the last search stopped.
    next_node: usize,
}

impl KubeScheduler {
    pub fn new(nodes: &Nodes, policy: Policy) -> Self {
        let (count, shapes) = (nodes.len(), nodes.needs.len());
        let row_length = count.next_multiple_of(BLOCK);
        Self {
            policy,
            scores: vec![NO_FIT; shapes * row_length],
            row_length,
            changes: Vec::new(),
            seen: vec![None; shapes],
            sample: sample_size(count),
            next_node: 0,
        }
    }

    fn refresh(&mut self, nodes: &Nodes, shape: usize) {
        let row = &mut self.scores[shape * self.row_length..][..nodes.len()];
        let (need, policy) = (nodes.needs[shape], self.policy);
        let rate = |node: &Node| match nodes.fits(shape, node) {
            true => 1 + score(policy, need, node, &nodes.empty[node.pool as usize]),
            false => NO_FIT,
        };
        match self.seen[shape].map(|seen| &self.changes[seen..]) {
            Some(changed) if changed.len() < row.len() => {
                changed.iter().for_each(|&node| row[node as usize] = rate(&nodes.all[node as usize]));
            }
            _ => row.iter_mut().zip(&nodes.all).for_each(|(score, node)| *score = rate(node)),
        }
        self.seen[shape] = Some(self.changes.len());
    }
}

impl Scheduler for KubeScheduler {
    fn reset(&mut self, nodes: &mut Nodes, random: &mut Random) {
        self.changes.clear();
        self.seen.fill(None);
        self.next_node = random.random_range(0..nodes.len().max(1) as u32) as usize;
    }

    fn place(&mut self, nodes: &mut Nodes, shape: usize, random: &mut Random) -> Option<usize> {
        self.refresh(nodes, shape);
        let row = &self.scores[shape * self.row_length..][..self.row_length];
        let node = if self.sample < nodes.len() {
            let window = window(row, self.next_node, self.sample);
            self.next_node = if window[1].is_empty() { window[0].end } else { window[1].end } % row.len();
            pick_best(row, &window, random)
        } else {
            pick_best(row, std::slice::from_ref(&(0..row.len())), random)
        }?;
        nodes.place(shape, node);
        self.changes.push(node as u32);
        Some(node)
    }
}

/// Above 100 nodes the scheduler looks at a part of the cluster: 50% of a small one, down to 5%.
fn sample_size(nodes: usize) -> usize {
    (nodes * 50usize.saturating_sub(nodes / 125).max(5) / 100).max(100)
}

/// Fit plus balance. A pod that leaves 40% of the CPU and 60% of the memory free scores
/// (40 + 60) / 2 + (1 − 0.2 / 2) × 100 = 140 under LeastAllocated.
fn score(policy: Policy, need: Need, node: &Node, empty: &Node) -> u8 {
    let allocatable = [empty.cpu as f64, empty.memory as f64];
    let free = [(node.cpu - need.cpu) as f64, (node.memory - need.memory) as f64];
    let requested = [allocatable[0] - free[0], allocatable[1] - free[1]];
    let scored = if policy == Policy::Spread { free } else { requested };
    // Exact: a quotient of such small integers never rounds up to a whole number.
    let percent = [scored[0] * 100.0 / allocatable[0], scored[1] * 100.0 / allocatable[1]];
    let fraction = [requested[0] / allocatable[0], requested[1] / allocatable[1]];
    let balance = (1.0 - ((fraction[0] - fraction[1]) / 2.0).abs()) * 100.0;
    ((percent[0] as i32 + percent[1] as i32) / 2 + balance as i32) as u8
}

fn count(block: &[u8; BLOCK], value: u8) -> usize {
    block.iter().map(|&score| u8::from(score == value)).sum::<u8>().into()
}

/// The place just after the `wanted`th score that equals `value`, or with `EQUAL` false, that differs from it.
/// If there are too few, how many there are.
fn after_nth<const EQUAL: bool>(scores: &[u8], value: u8, wanted: usize) -> Result<usize, usize> {
    let (mut start, mut found) = (0, 0);
    for block in scores.as_chunks().0 {
        let matches = if EQUAL { count(block, value) } else { BLOCK - count(block, value) };
        if found + matches >= wanted {
            break;
        }
        (start, found) = (start + BLOCK, found + matches);
    }
    for (offset, &score) in scores[start..].iter().enumerate() {
        found += usize::from((score == value) == EQUAL);
        if found == wanted {
            return Ok(start + offset + 1);
        }
    }
    Err(found)
}

/// From `start`, wrapping round, the nodes up to the `sample`th that fits.
fn window(row: &[u8], start: usize, sample: usize) -> [Range<usize>; 2] {
    match after_nth::<false>(&row[start..], NO_FIT, sample) {
        Ok(length) => [start..start + length, 0..0],
        Err(found) => [start..row.len(), 0..after_nth::<false>(&row[..start], NO_FIT, sample - found).unwrap_or(start)],
    }
}

/// One of the best nodes in the ranges, each as likely as another.
fn pick_best(row: &[u8], ranges: &[Range<usize>], random: &mut Random) -> Option<usize> {
    let mut lanes = [NO_FIT; BLOCK];
    for range in ranges {
        let (blocks, rest) = row[range.clone()].as_chunks::<BLOCK>();
        blocks.iter().for_each(|block| lanes = std::array::from_fn(|lane| lanes[lane].max(block[lane])));
        lanes[0] = rest.iter().copied().fold(lanes[0], u8::max);
    }
    let best = Some(lanes.into_iter().fold(NO_FIT, u8::max)).filter(|&best| best != NO_FIT)?;
    let ties_in =
        |range: &Range<usize>| after_nth::<true>(&row[range.clone()], best, usize::MAX).unwrap_or_else(|ties| ties);
    let mut wanted = random.random_range(1..=ranges.iter().map(ties_in).sum::<usize>() as u32) as usize;
    ranges.iter().find_map(|range| {
        let found = after_nth::<true>(&row[range.clone()], best, wanted).map_err(|passed| wanted -= passed);
        found.ok().map(|after| range.start + after - 1)
    })
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn scores_add_fit_and_balance() {
        let empty = Node { cpu: 10_000, memory: 1000, slots: 110, pool: 0 };
        let need = Need { cpu: 7500, memory: 250 };
        assert_eq!(score(Policy::Spread, need, &empty, &empty), (25 + 75) / 2 + 75);
        assert_eq!(score(Policy::Pack, Need { cpu: 7500, memory: 750 }, &empty, &empty), 75 + 100);
    }

    #[test]
    fn large_clusters_are_sampled() {
        assert_eq!([150, 300, 1000, 5000, 20_000].map(sample_size), [100, 144, 420, 500, 1000]);
    }

    #[test]
    fn the_window_counts_only_nodes_that_fit_and_wraps_round() {
        let row: Vec<u8> = (0..64).map(|node| node % 2).collect();
        assert_eq!(window(&row, 0, 20), [0..40, 0..0]);
        assert_eq!(window(&row, 50, 10), [50..64, 0..6]);
        assert_eq!(window(&row, 50, 40), [50..64, 0..50]);
    }

    #[test]
    fn ties_in_the_window_are_equally_likely() {
        let mut row = vec![7; 64];
        [2, 20, 45, 63].into_iter().for_each(|node| row[node] = 9);
        let mut wins = [0; 64];
        let random = &mut Random::seed_from_u64(1);
        (0..3000).for_each(|_| wins[pick_best(&row, &[25..64, 0..19], random).unwrap()] += 1);
        assert!([2, 45, 63].iter().all(|&node| (900..1100).contains(&wins[node])), "{wins:?}");
        assert_eq!(wins[2] + wins[45] + wins[63], 3000);
    }
}
