//! Each shape's rating of every node: one more than the node's score, or 0 where the shape does not fit.
//!
//! A rating changes only when the node does. So each shape keeps a byte for every node, and brings up to date only the
//! nodes that changed since the shape was last asked for.

use super::bulk::{Bulk, UNSURE};
use super::scan::WORD;
use super::scorer::Scorer;
use crate::model::{Id, NodeId, PerPool, PerShape, Policy, ShapeId};
use crate::scheduler::{Lanes, Nodes};

/// Fewer nodes than this are quicker to rate one by one.
const FEWEST_IN_BULK: usize = 12;
/// Once this part of the nodes has changed, it is quicker to rate them all in bulk than to pick those out.
const STALE_DIVISOR: usize = 3;

pub struct Ratings {
    scorers: PerPool<Scorer>,
    bulk: Box<Bulk>,
    /// By shape, a row of whole words.
    rows: Vec<u8>,
    row_length: usize,
    /// The rest of each row is 0.
    node_count: usize,
    /// The nodes that changed, in order.
    changes: Vec<NodeId>,
    /// How many changes its row has seen. `None` if the row must be made afresh.
    seen: PerShape<Option<usize>>,
    /// Whether any node has refused the shape since its row was made.
    was_refused: PerShape<bool>,
}

impl Ratings {
    pub fn new(nodes: &Nodes, policy: Policy) -> Self {
        let scorers = nodes.empty.map(|&empty| Scorer::new(policy, empty.room()));
        Self {
            bulk: Box::new(Bulk::new(nodes, &scorers)),
            scorers,
            rows: Vec::new(),
            row_length: 0,
            node_count: 0,
            changes: Vec::new(),
            seen: nodes.sizes.map(|_| None),
            was_refused: nodes.sizes.map(|_| false),
        }
    }

    /// The nodes may now be others.
    pub fn forget(&mut self, node_count: usize) {
        if self.row_length != node_count.next_multiple_of(WORD) || node_count < self.node_count {
            self.row_length = node_count.next_multiple_of(WORD);
            self.rows = vec![0; self.seen.len() * self.row_length];
        }
        self.node_count = node_count;
        self.changes.clear();
        self.seen.fill(None);
        self.bulk.forget();
    }

    #[inline]
    pub fn changed(&mut self, node: NodeId) {
        self.changes.push(node);
        if self.changes.len() > 8 * self.row_length {
            self.drop_old_changes();
        }
    }

    /// A row that is a whole cluster's worth of changes behind is made afresh anyway.
    #[cold]
    fn drop_old_changes(&mut self) {
        let dropped = self.changes.drain(..self.changes.len() - self.row_length).len();
        self.seen.iter_mut().for_each(|seen| *seen = seen.and_then(|seen| seen.checked_sub(dropped)));
        self.bulk.forget();
    }

    /// The shape's row, and whether it is known to fit on every node.
    #[inline(always)]
    pub fn row(&mut self, nodes: &Nodes, shape: ShapeId) -> (&[u8], bool) {
        let row = &mut self.rows[shape.index() * self.row_length..][..self.row_length];
        let rater = Rater { scorers: &self.scorers, nodes, needs: nodes.needs_of(shape), size: nodes.sizes[shape] };
        let last_seen = self.seen[shape].replace(self.changes.len());
        let is_for_bulk = |stale: usize| stale >= FEWEST_IN_BULK && self.bulk.can_rate(shape);
        let most_stale =
            if is_for_bulk(nodes.len()) { FEWEST_IN_BULK.max(nodes.len() / STALE_DIVISOR) } else { nodes.len() };
        match last_seen.map(|seen| (seen, &self.changes[seen..])).filter(|(_, stale)| stale.len() < most_stale) {
            Some((seen, stale)) if is_for_bulk(stale.len()) => {
                let ratings = self.bulk.rate_changes(nodes, &self.scorers, shape, &self.changes, seen);
                self.was_refused[shape] |= rater.record(row, &ratings[..stale.len()], |place| stale[place].index());
            }
            Some((_, stale)) => self.was_refused[shape] |= rater.rate_each(row, stale.iter().map(|node| node.index())),
            None if is_for_bulk(nodes.len()) => {
                let ratings = self.bulk.rate_nodes(nodes, &self.scorers, shape, &self.changes);
                self.was_refused[shape] = rater.record(&mut row[..ratings.len()], ratings, |node| node);
            }
            None => self.was_refused[shape] = rater.rate_each(row, 0..nodes.len()),
        }
        (row, !self.was_refused[shape])
    }
}

/// Rates nodes for one shape.
struct Rater<'a> {
    scorers: &'a PerPool<Scorer>,
    nodes: &'a Nodes,
    /// By pool.
    needs: &'a [Lanes],
    size: Lanes,
}

impl Rater<'_> {
    #[inline(always)]
    fn rate(&self, node: usize) -> u8 {
        let node = &self.nodes.all[NodeId::new(node)];
        let fits = node.free.takes(self.needs[node.pool.index()]);
        // Whether a node fits is too hard to predict to be worth a branch.
        self.scorers[node.pool].score(self.size.room(), node.free.room()).wrapping_add(1) * u8::from(fits)
    }

    /// Writes the ratings of these nodes, and says whether any is 0.
    #[inline(always)]
    fn rate_each(&self, row: &mut [u8], nodes: impl Iterator<Item = usize>) -> bool {
        let mut is_refused = false;
        for node in nodes {
            row[node] = self.rate(node);
            is_refused |= row[node] == 0;
        }
        is_refused
    }

    /// The same, where they have been rated in `bulk`.
    #[inline(always)]
    fn record(&self, row: &mut [u8], bulk: &[u8], node_at: impl Fn(usize) -> usize) -> bool {
        for (place, &rating) in bulk.iter().enumerate() {
            row[node_at(place)] = rating;
        }
        let mut least = u8::MAX;
        let mut most = 0;
        for &rating in bulk {
            least = least.min(rating);
            most = most.max(rating);
        }
        if most < UNSURE {
            return least == 0;
        }
        let unsure = memchr::memchr_iter(UNSURE, bulk).map(node_at);
        self.rate_each(row, unsure) | (least == 0)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand::seq::IndexedRandom;

    use super::*;
    use crate::container::Allocation;
    use crate::model::Scenario;
    use crate::scheduler::{Random, Workload, random};

    /// Round sizes put many balances on a whole number, and odd ones put percentages next to one.
    fn any_cluster(random: &mut Random) -> Scenario {
        let mut text =
            format!("manager = 'kubernetes'\nscheduler = '{}'\n", ["spread", "pack"].choose(random).unwrap());
        let pools = random.random_range(1..=3);
        for pool in 0..pools {
            let (cores, pods) = ([8, 10, 31, 96].choose(random).unwrap(), [3, 110].choose(random).unwrap());
            let memory = *[40_960, random.random_range(20_000..1 << 22), 5 << 20].choose(random).unwrap();
            text += &format!(
                "[[nodes]]\nname = 'p{pool}'\ncount = 30\ncores = {cores}\nmemory = '{memory}m'\nmax_pods = {pods}\n\
                 usable_cores = {cores}\nusable_memory = '{memory}m'\ngpus = 2\n"
            );
        }
        for job in 0..12 {
            let (cores, heap) = (random.random_range(1..=9), [3072, random.random_range(500..30_000)][job % 2]);
            text += &format!(
                "[[jobs]]\nname = 'j{job}'\nconf.spark.executor.cores = {cores}\nconf.spark.executor.memory = '{heap}m'\n\
                 conf.spark.executor.memoryOverhead = '1g'\n"
            );
            text += ["pools = ['p0']\n", "conf.spark.executor.resource.gpu.amount = 1\n"].get(job).unwrap_or(&"");
        }
        Scenario::from_toml("test", &text).unwrap()
    }

    #[test]
    fn rows_are_those_of_rating_every_node_afresh() {
        for seed in 0..40 {
            let random = &mut random(seed, 0);
            let scenario = any_cluster(random);
            let workload = Workload::of(&scenario, &Allocation::all_today(&scenario));
            let mut nodes = Nodes::new(&scenario.cluster, &workload.shapes);
            scenario.cluster.pools.ids().for_each(|pool| nodes.add(pool, 30));
            let (mut ratings, mut placed) = (Ratings::new(&nodes, scenario.cluster.policy), Vec::new());
            ratings.forget(nodes.len());
            for _ in 0..2500 {
                let shape = ShapeId::new(random.random_range(0..nodes.sizes.len()));
                let (needs, size) = (nodes.needs_of(shape), nodes.sizes[shape]);
                let afresh = Rater { scorers: &ratings.scorers, nodes: &nodes, needs, size };
                let expected: Vec<u8> = (0..nodes.len()).map(|node| afresh.rate(node)).collect();
                let (row, fits_everywhere) = ratings.row(&nodes, shape);
                assert_eq!(row[..nodes.len()], expected);
                assert!(!(fits_everywhere && expected.contains(&0)));
                let node = NodeId::new(random.random_range(0..nodes.len()));
                if expected[node.index()] > 0 {
                    nodes.place(shape, node);
                    placed.push((shape, node));
                    ratings.changed(node);
                } else if !placed.is_empty() {
                    let (shape, node) = placed.swap_remove(random.random_range(0..placed.len()));
                    nodes.all[node].free = nodes.all[node].free.plus(nodes.sizes[shape]);
                    ratings.changed(node);
                }
            }
        }
    }
}
