//! Spark's standalone Master: drivers go to a random worker, and each job is served whole from the emptiest.

use rand::{Rng, RngExt};

use super::Ask;
use super::nodes::Nodes;
use super::placer::{Held, Placer, Random};
use crate::model::{Id, NodeId, Policy, ShapeId};

pub struct Master {
    spread_out: bool,
    /// By worker: stands in for its id, which breaks ties and follows no order that a scenario knows.
    ids: Vec<u16>,
    /// Scratch space: workers with room, each under a key that sorts the emptiest first.
    usable: Vec<u64>,
}

impl Master {
    pub fn new(policy: Policy) -> Self {
        Self { spread_out: policy == Policy::Spread, ids: Vec::new(), usable: Vec::new() }
    }

    fn list_usable(&mut self, nodes: &Nodes, shape: ShapeId) {
        self.usable.clear();
        let workers = nodes.all.iter().zip(&self.ids).zip(0..).filter(|((node, _), _)| nodes.fits(shape, node));
        self.usable.extend(
            workers
                .map(|((node, &id), index)| u64::from(!(node.free.cpu() as u32)) << 32 | u64::from(id) << 16 | index),
        );
    }
}

fn worker(key: u64) -> NodeId {
    NodeId::new(usize::from(key as u16))
}

impl Placer for Master {
    fn survey(&mut self, nodes: &Nodes, random: &mut Random) {
        self.ids.clear();
        self.ids.extend((0..nodes.len()).map(|_| random.next_u32() as u16));
    }

    fn place(&mut self, nodes: &mut Nodes, shape: ShapeId, random: &mut Random) -> Option<NodeId> {
        let mut any_of = |count: usize| (count > 0).then(|| random.random_range(0..count as u32) as usize);
        // A blind draw that fits is as random as a draw from those that fit, and needs no list.
        let node =
            any_of(nodes.len()).map(NodeId::new).filter(|&node| nodes.fits(shape, &nodes.all[node])).or_else(|| {
                self.list_usable(nodes, shape);
                any_of(self.usable.len()).map(|index| worker(self.usable[index]))
            })?;
        nodes.place(shape, node);
        Some(node)
    }

    fn serve(&mut self, nodes: &mut Nodes, ask: &Ask, wanted: u32, held: &mut Vec<Held>, _: &mut Random) {
        self.list_usable(nodes, ask.executor);
        // Every listed worker takes at least one, so those past `wanted` are never reached.
        if (wanted as usize) < self.usable.len() {
            self.usable.select_nth_unstable(wanted as usize);
            self.usable.truncate(wanted as usize);
        }
        self.usable.sort_unstable();

        let core = nodes.sizes[ask.executor].only_cpu();
        let (mut met, mut first_pass) = (0, true);
        // Each pass gives something to every worker that it keeps.
        while met < wanted && !self.usable.is_empty() {
            self.usable.retain(|&key| {
                let (node, mut has_executor) = (worker(key), !first_pass);
                while met < wanted {
                    if ask.grows && has_executor && nodes.all[node].free.takes(core) {
                        nodes.all[node].free = nodes.all[node].free.less(core);
                        held.push(Held { node, is_container: false });
                    } else if nodes.fits(ask.executor, &nodes.all[node]) {
                        nodes.place(ask.executor, node);
                        held.push(Held { node, is_container: true });
                    } else {
                        return false;
                    }
                    (met, has_executor) = (met + 1, true);
                    if self.spread_out {
                        break;
                    }
                }
                true
            });
            first_pass = false;
        }
    }
}
