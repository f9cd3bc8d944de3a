//! The room that is free on each node.

use super::Lanes;
use crate::model::{Cluster, Id, NodeId, PerNode, PerPool, PerShape, PoolId, Room, Shape, ShapeId};

/// Of a node that has left: no container fits in it.
const GONE: Lanes = Lanes::new(0, 0, 0, -1);

#[derive(Clone, Copy)]
pub struct Node {
    /// Its CPU is below 0 where a scheduler that ignores cores has oversubscribed them.
    pub free: Lanes,
    pub pool: PoolId,
}

impl Node {
    pub fn is_up(&self) -> bool {
        self.free != GONE
    }
}

pub struct Nodes {
    pub all: PerNode<Node>,
    /// Places in `all` that nodes have left.
    vacant: Vec<NodeId>,
    pub empty: PerPool<Lanes>,
    pub sizes: PerShape<Lanes>,
    /// By shape and pool: what a node must have free, which is more than any has where the shape may not run.
    needs: Vec<Lanes>,
}

impl Nodes {
    /// With no node yet.
    pub fn new(cluster: &Cluster, shapes: &PerShape<Shape>) -> Self {
        let sizes = shapes.map(|shape| Lanes::from(shape.size));
        let needs = shapes.iter().zip(&sizes).flat_map(|(shape, &size)| {
            let Room { memory, gpus, pods, .. } = size.room();
            let cpu = if cluster.counts_cores() { size.cpu() } else { i32::MIN };
            let memory_in = move |pool| if shape.pools.contains(pool) { memory as i32 } else { i32::MAX };
            cluster.pools.ids().map(move |pool| Lanes::new(cpu, memory_in(pool), gpus, pods))
        });
        let (needs, empty) = (needs.collect(), cluster.pools.map(|pool| pool.usable.into()));
        Self { all: PerNode::default(), vacant: Vec::new(), empty, sizes, needs }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.vacant.clear();
    }

    pub fn add(&mut self, pool: PoolId, count: u32) {
        let (node, reused) = (Node { free: self.empty[pool], pool }, self.vacant.len().min(count as usize));
        self.vacant.drain(..reused).for_each(|place| self.all[place] = node);
        self.all.extend(std::iter::repeat_n(node, count as usize - reused));
    }

    pub fn remove(&mut self, node: NodeId) {
        debug_assert_eq!(self.all[node].free, self.empty[self.all[node].pool], "its containers were not released");
        self.all[node].free = GONE;
        self.vacant.push(node);
    }

    /// By pool.
    pub fn needs_of(&self, shape: ShapeId) -> &[Lanes] {
        &self.needs[shape.index() * self.empty.len()..][..self.empty.len()]
    }

    #[inline]
    pub fn fits(&self, shape: ShapeId, node: &Node) -> bool {
        node.free.takes(self.needs[shape.index() * self.empty.len() + node.pool.index()])
    }

    pub fn fits_when_empty(&self, shape: ShapeId, node: NodeId) -> bool {
        let pool = self.all[node].pool;
        self.fits(shape, &Node { free: self.empty[pool], pool })
    }

    /// Places one container of the shape on each node that it is given and fits, and says whether it did.
    #[inline]
    pub fn placing(&mut self, shape: ShapeId) -> impl FnMut(NodeId) -> bool {
        let size = self.sizes[shape];
        let needs = &self.needs[shape.index() * self.empty.len()..][..self.empty.len()];
        let all: &mut [Node] = &mut self.all;
        move |node| {
            let Node { free, pool } = &mut all[node.index()];
            let fits = free.takes(needs[pool.index()]);
            *free = free.less_if(fits, size);
            fits
        }
    }

    #[inline]
    pub fn place(&mut self, shape: ShapeId, node: NodeId) {
        debug_assert!(self.fits(shape, &self.all[node]));
        let free = &mut self.all[node].free;
        *free = free.less(self.sizes[shape]);
    }
}
