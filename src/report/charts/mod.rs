//! Charts, as SVG. Each can also be had as PNG.

mod account;
mod axis;
mod bars;
mod batch;
mod canvas;
mod gantt;
mod node_bands;
mod node_map;
mod palette;
mod plot;
mod purchase;
mod timeline;

pub use account::{Shares, shares};
pub use batch::of_batch;
pub use canvas::Chart;
use node_map::NodeMap;
pub use purchase::of_purchase;
use rayon::prelude::*;
pub use timeline::{TimelineCharts, of_simulation};

use super::phrases;
use crate::check::Check;
use crate::plan::Plan;

#[derive(Default)]
pub struct PlanCharts {
    /// Its account, then its node map.
    pub by_candidate: Vec<[Chart; 2]>,
    pub overviews: Vec<Chart>,
}

impl PlanCharts {
    pub fn all(&self) -> impl Iterator<Item = &Chart> {
        self.overviews.iter().chain(self.by_candidate.iter().flatten())
    }
}

pub fn of_plan(plan: &Plan) -> PlanCharts {
    if plan.candidates.is_empty() {
        return PlanCharts::default();
    }
    let by_candidate = plan.candidates.par_iter().enumerate().map(|(index, candidate)| {
        let (rank, splits) = (index + 1, phrases::splits(&candidate.jobs));
        let who = if candidate.loss.is_none() {
            format!("The recommendation ({splits})")
        } else {
            format!("Candidate {rank} ({splits})")
        };
        let landed = candidate.landing.as_ref().is_some_and(|tally| tally.meets(plan.scenario.search.confidence));
        let note = if landed { "One way that it lands." } else { "One way that it packs." };
        let map = NodeMap {
            scenario: &plan.scenario,
            jobs: &candidate.jobs,
            placement: &candidate.placement,
            nodes: &candidate.nodes,
        };
        [
            account::parts(format!("candidate-{rank}-usage"), &format!("{who}: cores and memory"), &candidate.account),
            map.draw(format!("candidate-{rank}-nodes"), &format!("{who}: the nodes"), note),
        ]
    });
    PlanCharts {
        by_candidate: by_candidate.collect(),
        overviews: vec![account::utilization_against_waste(plan), account::comparison(plan)],
    }
}

/// Its account, then its node map. None where it has no account.
pub fn of_check(check: &Check) -> Vec<Chart> {
    let Some(outcome) = &check.outcome else { return Vec::new() };
    let (scenario, nodes) = (&check.scenario, &check.scenario.node_counts());
    let map = NodeMap { scenario, jobs: &outcome.jobs, placement: &outcome.placement, nodes };
    let order = super::check::outcome_caveat(check).unwrap_or_else(|| "one submit order".into());
    let note =
        &if check.landing.is_some() { format!("What started in {order}.") } else { "One way that it packs.".into() };
    vec![
        account::parts("today-usage".into(), "Today: cores and memory", &outcome.account),
        map.draw("today-nodes".into(), "Today: the nodes", note),
    ]
}
