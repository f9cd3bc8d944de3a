//! The fewest further nodes, of the kinds that the cluster has.

use super::lift::Lift;
use super::{Goal, Proposal, Prover};
use crate::answer::Fix;
use crate::model::{MAX_NODES, PoolId};
use crate::search::{Boundary, MOST_TIMES_APART, Splits, most_useful, steps_past};

/// Nodes are added to each of this many pools in turn.
const POOLS_TRIED: usize = 3;

/// The count of the pool past which its nodes are not what is short.
fn most(prover: Prover<'_>, pool: PoolId) -> u32 {
    let scenario = prover.scenario;
    let cluster = &scenario.cluster;
    let useful = match prover.goal {
        Goal::HasPlan if let Ok(splits) = Splits::of(scenario) => splits
            .nodes_apart(&cluster.pools[pool])
            .saturating_mul(MOST_TIMES_APART)
            .saturating_add(scenario.search.spare),
        Goal::Meets(judge) => most_useful(scenario, pool, judge.loses_a_node()),
        _ => most_useful(scenario, pool, false),
    };
    cluster.pools[pool].count.saturating_add(useful).min(MAX_NODES - cluster.nodes_beside(pool))
}

/// In whichever of these pools needs fewest. Of equal ones the first wins.
pub fn more(prover: Prover<'_>, pools: &[PoolId]) -> Option<Proposal> {
    let scenario = prover.scenario;
    let counts = scenario.cluster.node_counts();
    // A plan that fits on some nodes fits on more, as it need not use them.
    let steps_past = if matches!(prover.goal, Goal::Meets(_)) { steps_past(scenario) } else { 0 };
    let mut fewest: Option<(u32, PoolId)> = None;
    for &pool in pools.iter().take(POOLS_TRIED) {
        let most = fewest.map_or(u32::MAX, |(added, _)| counts[pool] + added - 1).min(most(prover, pool));
        let passes = |count, depth| scenario.with_count(pool, count).is_some_and(|own| prover.passes(&own, depth));
        let found = Boundary::within(counts[pool] + 1..=most).looking_past(steps_past).least(passes);
        fewest = found.map(|count| (count - counts[pool], pool)).or(fewest);
    }
    let (added, pool) = fewest?;
    let fix = Fix::AddNodes { pool: scenario.cluster.pools[pool].name.clone(), nodes: added };
    Some(Proposal { nodes: Some(counts.with(pool, counts[pool] + added)), ..Proposal::new(fix, []) })
}

/// The fewest further nodes that the jobs need, and any limits that must be raised beside them.
pub fn more_and_lift(prover: Prover<'_>, pools: &[PoolId]) -> Option<(Proposal, Option<Proposal>)> {
    let open = Lift::of_all(prover.scenario).map(|lift| lift.made_on(prover.scenario));
    let Some(added) = open.and_then(|open| more(prover.on(&open), pools)) else {
        return Some((more(prover, pools)?, None));
    };
    let larger = added.made_on(prover.scenario);
    Some((added, Lift::of_all(&larger)?.least(prover.on(&larger))))
}

/// The same as one fix.
pub fn more_with_lift(prover: Prover<'_>, pools: &[PoolId]) -> Option<Proposal> {
    let (added, lift) = more_and_lift(prover, pools)?;
    let Some(lift) = lift else { return Some(added) };
    let (Fix::AddNodes { pool, nodes }, Fix::Lift { settings, .. }) = (added.fix, lift.fix) else { return None };
    Some(Proposal {
        nodes: added.nodes,
        ..Proposal::new(Fix::Lift { settings, nodes: Some((pool, nodes)) }, lift.changes)
    })
}
