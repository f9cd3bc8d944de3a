//! From a change that was simulated to an action: its settings to paste, what it saves, and who it makes slower.

use super::in_all;
use crate::answer::{Action, ActionKind, Fix};
use crate::cost::cents;
use crate::model::{HOURS_IN_A_MONTH, Pool, Scenario};
use crate::question::diagnosis::settings;
use crate::question::slower::Ends;
use crate::remedy::Proposal;

pub fn kind(fix: &Fix) -> ActionKind {
    match fix {
        Fix::Move { .. } | Fix::Reschedule { .. } | Fix::ExtendDeadlines { .. } => ActionKind::Reschedule,
        Fix::Retime { jobs } if jobs.iter().any(|job| job.delay_s.is_some()) => ActionKind::Reschedule,
        Fix::LowerHeaps { .. }
        | Fix::LowerExecutors { .. }
        | Fix::LowerTotalCores { .. }
        | Fix::LowerMemoryPerCore { .. } => ActionKind::RightSize,
        Fix::Lift { nodes: None, .. } | Fix::Queue { .. } => ActionKind::Queue,
        Fix::Lift { .. } | Fix::AddNodes { .. } | Fix::Order { .. } => ActionKind::Buy,
        Fix::ReleaseNodes { .. } => ActionKind::Release,
        _ => ActionKind::Retune,
    }
}

/// What so many of the pool's nodes cost for a month.
pub fn monthly_cost(pool: &Pool, nodes: u32) -> Option<f64> {
    Some(cents(pool.rates.per_hour()? * HOURS_IN_A_MONTH * f64::from(nodes)))
}

impl Action {
    /// It fits, and is not yet recommended. The title is the report's to give.
    pub(super) fn plain(change: Fix) -> Self {
        Self {
            kind: kind(&change),
            title: String::new(),
            change,
            recommended: false,
            fits: true,
            mends: false,
            ends_slow_runs: false,
            with_the_order: false,
            slower: Vec::new(),
            fewest_nodes: None,
            nodes_saved: 0,
            monthly_saving: None,
            kept_for_months: None,
            settings: Vec::new(),
        }
    }

    /// `changed` has the proposal made, and `before` is of the scenario that it was made on.
    pub(super) fn of(proposal: &Proposal, changed: &Scenario, before: &Ends) -> Self {
        let slower = before.slower_in(changed, &proposal.moved);
        Self { settings: settings(&proposal.fix, changed), slower, ..Self::plain(proposal.fix.clone()) }
    }

    /// The counts are the fewest of the scenario's largest pool. Nodes that it does not have save no money.
    pub(super) fn saving(self, scenario: &Scenario, before: Option<u32>, after: Option<u32>) -> Self {
        let pool = &scenario.cluster.pools[scenario.cluster.main_pool()];
        let saved = |before: Option<u32>| before.zip(after).map_or(0, |(before, after)| before.saturating_sub(after));
        let freed = saved(before.map(|before| before.min(pool.count)));
        Self {
            fewest_nodes: in_all(scenario, after),
            nodes_saved: saved(before),
            monthly_saving: if freed > 0 && !self.mends { monthly_cost(pool, freed) } else { None },
            ..self
        }
    }
}
