//! The small changes that annealing tries.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::anneal::Stage;
use super::{Steered, seeds};
use crate::answer::Objective;
use crate::judge::Draft;
use crate::model::{JobId, Lever, Manager, PoolId, PoolSet};
use crate::scheduler::Random;
use crate::search::searcher::Searcher;
use crate::search::value::Value;

#[derive(Clone, Copy)]
enum Move {
    Resize,
    /// Every job with the same executor.
    ResizeClass,
    Reorder,
    Sort,
    Rehome,
    RehomeDriver,
    SwitchPolicy,
    ExchangeNode,
}

/// How often each is tried, where it can be.
const MOVES: [(Move, u32); 8] = [
    (Move::Resize, 40),
    (Move::ResizeClass, 6),
    (Move::Reorder, 24),
    (Move::Sort, 2),
    (Move::Rehome, 18),
    (Move::RehomeDriver, 6),
    (Move::SwitchPolicy, 1),
    (Move::ExchangeNode, 6),
];
/// The chances that a move is of a job that was left short, and that another move goes with it.
const OF_A_SHORT_JOB: f64 = 0.25;
const ONE_MORE: f64 = 0.35;
/// A draw that changes nothing is repeated, up to this often.
const MOST_DRAWS: usize = 30;

/// The same splits with the executors, or on the nodes, of another value. The smallest nodes go first and come last.
pub fn retarget(searcher: &Searcher<'_>, draft: &mut Draft, target: Value) {
    let cluster = &searcher.scenario.cluster;
    draft.jobs = searcher.splits.allocations(&draft.sizing(), searcher.objective, target);
    if searcher.objective == Objective::Nodes {
        for pool in cluster.pools_by_size() {
            draft.nodes[pool] +=
                target.count().saturating_sub(draft.nodes.total()).min(cluster.pools[pool].count - draft.nodes[pool]);
        }
        for pool in cluster.pools_by_size().into_iter().rev() {
            draft.nodes[pool] -= draft.nodes.total().saturating_sub(target.count()).min(draft.nodes[pool]);
        }
    }
}

pub struct Mover<'m, 'a> {
    pub stage: &'m Stage<'a>,
    pub target: Option<Value>,
    pub random: &'m mut Random,
}

impl Mover<'_, '_> {
    pub fn change(&mut self, state: &mut Steered, short: Option<JobId>) {
        for _ in 0..MOST_DRAWS {
            let any = self.stage.scenario.by_name.choose(self.random).copied();
            let job = short.filter(|_| self.random.random_bool(OF_A_SHORT_JOB)).or(any);
            let kind = MOVES.choose_weighted(self.random, |(_, weight)| *weight).ok();
            let is_made = kind.zip(job).and_then(|(&(kind, _), job)| self.make(kind, job, state)).is_some();
            if is_made && !self.random.random_bool(ONE_MORE) {
                return;
            }
        }
    }

    /// `None` where it cannot be made, or changes nothing.
    fn make(&mut self, kind: Move, job: JobId, state: &mut Steered) -> Option<()> {
        let (scenario, has) = (self.stage.scenario, |lever| self.stage.levers.contains(&lever).then_some(()));
        let pools = || scenario.cluster.pools_by_size();
        match kind {
            Move::Resize | Move::ResizeClass => {
                let (searcher, old) = (self.stage.searcher?, state.draft.jobs[job].executor);
                let cores =
                    searcher.splits.executors[job].choose(self.random).filter(|split| split.cores != old.cores)?.cores;
                for other in state.draft.jobs.ids() {
                    let is_meant = other == job
                        || matches!(kind, Move::ResizeClass) && state.draft.jobs[other].executor.size() == old.size();
                    if let Some(&split) =
                        searcher.splits.executors[other].iter().find(|split| is_meant && split.cores == cores)
                    {
                        state.draft.jobs[other] =
                            searcher.splits.allocation(other, split, searcher.objective, self.target?);
                    }
                }
            }
            Move::Reorder => {
                let order = state.steering.order.as_mut()?;
                let from = order.iter().position(|&own| own == job)?;
                let to = Some(self.random.random_range(0..order.len() as u32) as usize).filter(|&to| to != from)?;
                order.remove(from);
                order.insert(to, job);
            }
            Move::Sort => {
                has(Lever::Order)?;
                state.steering.order = Some(seeds::largest_first(scenario, state, self.random.random::<u8>().into()));
            }
            Move::Rehome | Move::RehomeDriver => {
                has(Lever::Pools)?;
                let (role, stated) = match kind {
                    Move::Rehome => (0, &scenario.jobs[job].pools),
                    _ => (1, state.draft.jobs[job].driver.map(|_| &scenario.jobs[job].driver_pools)?),
                };
                let (all, now) = (pools(), &mut state.steering.homes[job][role]);
                let picked = *all.choose(self.random).filter(|&&pool| stated.contains(pool))?;
                // A selector can name any pools, and YARN's expression only one label.
                let toggles = scenario.cluster.manager == Manager::Kubernetes && self.random.random();
                let is_home =
                    |&pool: &PoolId| if toggles { now.contains(pool) != (pool == picked) } else { pool == picked };
                let homes = PoolSet::only(all.iter().copied().filter(is_home).collect(), all.len());
                *now = if homes.is_empty() || homes == *now { stated.clone() } else { homes };
            }
            Move::SwitchPolicy => state.steering.packs = has(Lever::Pack).map(|()| !state.steering.packs)?,
            Move::ExchangeNode => {
                self.stage.searcher.filter(|searcher| searcher.objective == Objective::Nodes)?;
                let (all, nodes) = (pools(), &mut state.draft.nodes);
                let (&from, &to) = (all.choose(self.random)?, all.choose(self.random)?);
                let most = Some(nodes[from].min(scenario.cluster.pools[to].count - nodes[to]))
                    .filter(|&most| most > 0 && from != to)?;
                let count = self.random.random_range(1..=most.div_ceil(8));
                (nodes[from], nodes[to]) = (nodes[from] - count, nodes[to] + count);
            }
        }
        Some(())
    }
}
