//! What every manager's placement does.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::Ask;
use super::kubernetes::KubeScheduler;
use super::nodes::Nodes;
use super::standalone::Master;
use super::yarn::ResourceManager;
use crate::model::{Cluster, Manager, NodeId, ShapeId};

/// Its output is the same on every platform and in every release of `rand`.
pub type Random = Xoshiro256PlusPlus;

/// One of a seed's many independent sequences.
pub fn random(seed: u64, sequence: u64) -> Random {
    // An odd multiplier spreads neighbouring seeds far apart, so that they share no trial.
    Random::seed_from_u64(seed.wrapping_mul(0xd134_2543_de82_ef95) ^ sequence)
}

/// A container on a node, or one more core of a standalone executor that grows.
#[derive(Clone, Copy, Debug)]
pub struct Held {
    pub node: NodeId,
    pub is_container: bool,
}

pub trait Placer {
    /// Forgets what it knew of the nodes, which may now be others.
    fn survey(&mut self, nodes: &Nodes, random: &mut Random);

    /// Time passes, as while a job is submitted or its driver starts.
    fn idle(&mut self, _nodes: &Nodes, _random: &mut Random) {}

    /// Containers left these nodes, or the nodes left the cluster.
    fn changed(&mut self, _nodes: impl IntoIterator<Item = NodeId>) {}

    /// Places one container, and returns its node. A refusal stands until some node has changed.
    fn place(&mut self, nodes: &mut Nodes, shape: ShapeId, random: &mut Random) -> Option<NodeId>;

    /// Places up to `count` of a job's executors, and adds them to `held`.
    fn serve(&mut self, nodes: &mut Nodes, ask: &Ask, count: u32, held: &mut Vec<Held>, random: &mut Random) {
        for _ in 0..count {
            let Some(node) = self.place(nodes, ask.executor, random) else { return };
            held.push(Held { node, is_container: true });
        }
    }
}

pub enum AnyPlacer {
    Kubernetes(KubeScheduler),
    Standalone(Master),
    Yarn(ResourceManager),
}

impl AnyPlacer {
    pub fn new(cluster: &Cluster, nodes: &Nodes) -> Self {
        match cluster.manager {
            Manager::Kubernetes => Self::Kubernetes(KubeScheduler::new(nodes, cluster.policy)),
            Manager::Standalone => Self::Standalone(Master::new(cluster.policy)),
            Manager::Yarn => Self::Yarn(ResourceManager::default()),
        }
    }
}

/// Compiles the body once for each placer, so that no placement pays for a dynamic call.
macro_rules! with_placer {
    ($any:expr, |$placer:ident| $body:expr) => {
        match $any {
            AnyPlacer::Kubernetes($placer) => $body,
            AnyPlacer::Standalone($placer) => $body,
            AnyPlacer::Yarn($placer) => $body,
        }
    };
}
pub(super) use with_placer;
