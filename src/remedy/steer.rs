//! An order of submission, pools for some jobs, or a scheduler that packs.

use super::Proposal;
use crate::answer::Fix;
use crate::judge::Draft;
use crate::model::{NodeCounts, Scenario};
use crate::search::steering;

/// A steering under which today's executors seem to start on these nodes.
pub fn onto(scenario: &Scenario, nodes: NodeCounts) -> Option<Proposal> {
    let steering = steering::for_draft(scenario, &Draft { nodes, ..Draft::today(scenario) })?;
    Some(Proposal::new(Fix::Steer { steering: steering.described(scenario) }, steering.changes()))
}
