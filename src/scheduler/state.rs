//! A cluster while containers and nodes come and go.

use rand::seq::SliceRandom;

use super::Part;
use super::admission::{Admission, Allowance};
use super::nodes::{Node, Nodes};
use super::placer::{AnyPlacer, Held, Placer, Random, with_placer};
use super::{Ask, Workload};
use crate::model::{Cluster, Id, Manager, NodeCounts, NodeId, PerNode, PoolId, Resources, ShapeId};
use crate::sorting::StableSort;

pub struct ClusterState<'a> {
    cluster: &'a Cluster,
    /// By size and name, so that a trial is the same however a file lists them.
    pools: Vec<PoolId>,
    nodes: Nodes,
    placer: AnyPlacer,
    /// `None` where nothing but room decides.
    pub admission: Option<Admission<'a>>,
    /// Of the nodes that are up.
    usable: Resources,
    pub random: Random,
}

impl<'a> ClusterState<'a> {
    /// With no nodes.
    pub fn new(cluster: &'a Cluster, workload: &'a Workload, has_admission: bool) -> Self {
        let nodes = Nodes::new(cluster, &workload.shapes);
        let placer = AnyPlacer::new(cluster, &nodes);
        let admission = has_admission.then(|| Admission::new(cluster, &workload.caps));
        let mut pools: Vec<PoolId> = cluster.pools.ids().collect();
        pools.order_by_key(|&pool| (cluster.pools[pool].usable, &cluster.pools[pool].name));
        Self { cluster, pools, nodes, placer, admission, usable: Resources::NONE, random: super::random(0, 0) }
    }

    /// Starts afresh on these empty nodes.
    pub fn restart(&mut self, counts: &NodeCounts, random: Random) {
        self.nodes.clear();
        (self.usable, self.random) = (Resources::NONE, random);
        self.admission.iter_mut().for_each(Admission::clear);
        let pools = std::mem::take(&mut self.pools);
        self.add_nodes(pools.iter().map(|&pool| (pool, counts[pool])));
        self.pools = pools;
        // YARN takes nodes as their heartbeats come, which is in no particular order.
        if self.cluster.manager == Manager::Yarn && !counts.contains(&counts.total()) {
            self.nodes.all.shuffle(&mut self.random);
        }
    }

    pub fn add_nodes(&mut self, added: impl IntoIterator<Item = (PoolId, u32)>) {
        for (pool, count) in added {
            self.nodes.add(pool, count);
            self.usable += self.cluster.pools[pool].usable * count;
        }
        self.resize_limits();
        with_placer!(&mut self.placer, |placer| placer.survey(&self.nodes, &mut self.random));
    }

    /// Everything on it must have been released.
    pub fn remove_node(&mut self, node: NodeId) {
        self.usable -= self.cluster.pools[self.nodes.all[node].pool].usable;
        self.nodes.remove(node);
        self.resize_limits();
        with_placer!(&mut self.placer, |placer| placer.changed([node]));
    }

    /// A queue that is full makes an autoscaled cluster grow, so there it is a part of the largest that this can be.
    fn resize_limits(&mut self) {
        let usable = if self.cluster.autoscales() { self.cluster.usable() } else { self.usable };
        self.admission.iter_mut().for_each(|admission| admission.resize(usable));
    }

    #[inline]
    pub fn is_empty(&self, node: NodeId) -> bool {
        self.nodes.all[node].free == self.nodes.empty[self.nodes.all[node].pool]
    }

    #[inline]
    pub fn fits(&self, shape: ShapeId, node: NodeId) -> bool {
        self.nodes.fits(shape, &self.nodes.all[node])
    }

    /// Whether so many containers of one shape would fit, with no other placed meanwhile.
    pub fn has_room_for(&self, shape: ShapeId, count: u32) -> bool {
        let size = self.nodes.sizes[shape];
        let mut lacking = count;
        for node in self.nodes.all.iter().filter(|node| self.nodes.fits(shape, node)) {
            let copies = if self.cluster.counts_cores() { node.free.room().copies_of(size.room()) } else { lacking };
            lacking = lacking.saturating_sub(copies);
            if lacking == 0 {
                break;
            }
        }
        lacking == 0
    }

    pub fn nodes(&self) -> &PerNode<Node> {
        &self.nodes.all
    }

    /// Nothing more can be placed until it is restarted.
    pub fn adopt(&mut self, nodes: PerNode<Node>) {
        self.nodes.all = nodes;
    }

    #[inline]
    pub fn allowance(&self, ask: &Ask, part: Part, wanted: u32) -> Allowance {
        let all = Allowance { count: wanted, cap: None };
        self.admission.as_ref().map_or(all, |admission| admission.allowance(ask, part, wanted))
    }

    #[inline]
    pub fn charge(&mut self, ask: &Ask, part: Part, count: u32) {
        if count > 0
            && let Some(admission) = &mut self.admission
        {
            admission.charge(ask, part, count);
        }
    }

    #[inline]
    pub fn refund(&mut self, ask: &Ask, part: Part, count: u32) {
        if count > 0
            && let Some(admission) = &mut self.admission
        {
            admission.refund(ask, part, count);
        }
    }

    /// For a job whose executor fits no node.
    pub fn reserve(&mut self, ask: &Ask) {
        self.admission.iter_mut().for_each(|admission| admission.reserve(ask, self.nodes.len() as u32));
    }

    /// Time passes before the next request.
    #[inline]
    pub fn idle(&mut self) {
        with_placer!(&mut self.placer, |placer| placer.idle(&self.nodes, &mut self.random));
    }

    #[inline]
    pub fn place(&mut self, shape: ShapeId) -> Option<NodeId> {
        with_placer!(&mut self.placer, |placer| placer.place(&mut self.nodes, shape, &mut self.random))
    }

    /// Places up to `count` of a job's executors, and adds them to `held`.
    pub fn serve(&mut self, ask: &Ask, count: u32, held: &mut Vec<Held>) {
        with_placer!(&mut self.placer, |placer| placer.serve(&mut self.nodes, ask, count, held, &mut self.random));
    }

    #[inline]
    pub fn release(&mut self, shape: ShapeId, held: &[Held]) {
        let container = self.nodes.sizes[shape];
        let sizes = [container.only_cpu(), container];
        let nodes: &mut [Node] = &mut self.nodes.all;
        for &Held { node, is_container } in held {
            let free = &mut nodes[node.index()].free;
            *free = free.plus(sizes[usize::from(is_container)]);
        }
        with_placer!(&mut self.placer, |placer| placer.changed(held.iter().map(|held| held.node)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::container::Allocation;
    use crate::model::{JobId, Scenario};

    #[test]
    fn a_cluster_gains_and_loses_nodes_under_every_manager() {
        for manager in ["yarn", "kubernetes", "standalone"] {
            let text = format!(
                "manager = '{manager}'\n[[nodes]]\ncount = 1\ncores = 5\nmemory = '16g'\n[[jobs]]\nconf.spark.executor.cores = 4"
            );
            let scenario = Scenario::from_toml("test", &text).unwrap();
            let workload = Workload::of(&scenario, &Allocation::all_today(&scenario));
            let (shape, pool) = (workload.asks[JobId::default()].executor, PoolId::default());
            let mut state = ClusterState::new(&scenario.cluster, &workload, false);
            state.restart(&scenario.cluster.node_counts(), crate::scheduler::random(0, 0));
            let fill = |state: &mut ClusterState<'_>| std::iter::from_fn(|| state.place(shape)).collect::<Vec<_>>();

            let first = fill(&mut state);
            state.add_nodes([(pool, 70)]);
            assert_eq!([first.len(), fill(&mut state).len()], [1, 70], "{manager}");
            state.release(shape, &[Held { node: first[0], is_container: true }]);
            state.remove_node(first[0]);
            assert_eq!(fill(&mut state), [], "{manager}");
            state.add_nodes([(pool, 2)]);
            assert_eq!(fill(&mut state).len(), 2, "{manager}");
        }
    }
}
