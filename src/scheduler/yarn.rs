//! YARN: nodes report in turn, and each takes one container if it has room.

use rand::RngExt;

use super::Ask;
use super::nodes::Nodes;
use super::placer::{Held, Placer, Random};
use crate::model::{Id, NodeId, ShapeId};

/// Past so many shapes, it costs less to forget their refusals than to keep them up to date.
const MOST_REFUSED_SHAPES: usize = 16;

#[derive(Default)]
pub struct ResourceManager {
    /// By shape, a bit for each node that has not yet refused it. A refusal is paid for once, until the node changes.
    hopeful: Vec<u64>,
    words: usize,
    /// The shapes that have had a bit cleared since the last survey.
    refused: Vec<ShapeId>,
    is_refused: Vec<bool>,
    /// A bit for each node that has changed since those were last told, and whether there is any.
    freed: Vec<u64>,
    has_freed: bool,
    /// The node whose heartbeat is next, or the first if this is past the last.
    next_node: usize,
}

impl ResourceManager {
    fn renew_hopes(&mut self) {
        if self.refused.len() > MOST_REFUSED_SHAPES {
            for shape in self.refused.drain(..) {
                self.hopeful[shape.index() * self.words..][..self.words].fill(u64::MAX);
                self.is_refused[shape.index()] = false;
            }
        }
        for shape in &self.refused {
            let hopeful = &mut self.hopeful[shape.index() * self.words..][..self.words];
            hopeful.iter_mut().zip(&self.freed).for_each(|(hopeful, freed)| *hopeful |= freed);
        }
        self.freed.fill(0);
        self.has_freed = false;
    }

    /// The next hopeful nodes of one word each take a container if they can, until `most` have. Returns those that
    /// did, or `None` where no node is hopeful.
    #[inline(always)]
    fn offer(
        &mut self,
        nodes: &mut Nodes,
        shape: ShapeId,
        most: u32,
    ) -> Option<impl ExactSizeIterator<Item = NodeId> + use<>> {
        if self.has_freed {
            self.renew_hopes();
        }
        let hopeful = &mut self.hopeful[shape.index() * self.words..][..self.words];
        let first = first_set(hopeful, self.next_node).or_else(|| first_set(hopeful, 0))?;
        let word = first / 64;
        hopeful[word] &= u64::MAX >> (64 * (word + 1)).saturating_sub(nodes.len());

        let asked = hopeful[word] & (u64::MAX << (first % 64));
        let mut unasked = asked;
        let mut takers = 0u64;
        let mut taken = 0;
        let mut place_if_it_fits = nodes.placing(shape);
        while unasked != 0 && taken < most {
            let bit = unasked.trailing_zeros();
            let fits = place_if_it_fits(NodeId::new(64 * word + bit as usize));
            takers |= u64::from(fits) << bit;
            taken += u32::from(fits);
            unasked &= unasked - 1;
        }

        let refusers = asked & !unasked & !takers;
        hopeful[word] &= !refusers;
        if refusers != 0 && !std::mem::replace(&mut self.is_refused[shape.index()], true) {
            self.refused.push(shape);
        }
        if let Some(last) = takers.checked_ilog2() {
            self.next_node = 64 * word + last as usize + 1;
        }
        Some((0..taken).map(move |_| {
            let bit = takers.trailing_zeros();
            takers &= takers - 1;
            NodeId::new(64 * word + bit as usize)
        }))
    }
}

impl Placer for ResourceManager {
    fn survey(&mut self, nodes: &Nodes, _: &mut Random) {
        (self.words, self.has_freed) = (nodes.len().div_ceil(64), false);
        self.refused.clear();
        self.is_refused.clear();
        self.is_refused.resize(nodes.sizes.len(), false);
        self.freed.clear();
        self.freed.resize(self.words, 0);
        self.hopeful.clear();
        self.hopeful.resize(self.words * nodes.sizes.len(), u64::MAX);
    }

    #[inline]
    fn idle(&mut self, nodes: &Nodes, random: &mut Random) {
        self.next_node = random.random_range(0..nodes.len().max(1) as u32) as usize;
    }

    #[inline]
    fn changed(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        // Most of the time no node has refused anything, and there is nobody to tell.
        if self.refused.is_empty() {
            return;
        }
        let freed = &mut self.freed[..];
        nodes.into_iter().for_each(|node| freed[node.index() / 64] |= 1 << (node.index() % 64));
        self.has_freed = true;
    }

    fn place(&mut self, nodes: &mut Nodes, shape: ShapeId, _: &mut Random) -> Option<NodeId> {
        // Each pass places the container or clears a bit.
        loop {
            if let Some(node) = self.offer(nodes, shape, 1)?.next() {
                return Some(node);
            }
        }
    }

    fn serve(&mut self, nodes: &mut Nodes, ask: &Ask, count: u32, held: &mut Vec<Held>, _: &mut Random) {
        let mut lacking = count;
        while lacking > 0
            && let Some(takers) = self.offer(nodes, ask.executor, lacking)
        {
            lacking -= takers.len() as u32;
            held.extend(takers.map(|node| Held { node, is_container: true }));
        }
    }
}

#[inline]
fn first_set(bits: &[u64], from: usize) -> Option<usize> {
    let mut index = from / 64;
    let mut word = bits.get(index)? & (u64::MAX << (from % 64));
    while word == 0 {
        index += 1;
        word = *bits.get(index)?;
    }
    Some(index * 64 + word.trailing_zeros() as usize)
}
