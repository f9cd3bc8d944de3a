//! Each job's part of a month's bill. The parts and what is idle add up to it.

use super::cents;
use crate::answer::Bill;
use crate::model::{PerJob, PerPool, Scenario};
use crate::simulation::Charges;

/// `charges` are from trials that had these `nodes` in the mean. They may be fewer trials than the bill's, so a job
/// pays for the same part of each pool that it had in them. A job that ran on a pool with no price has no cost.
pub fn of_jobs(scenario: &Scenario, bill: &Bill, charges: &Charges, nodes: &PerPool<f64>) -> PerJob<Option<f64>> {
    let of_job = |charged: &PerPool<f64>| {
        let pools = scenario.cluster.pools.entries().zip(&bill.pools).filter(|&((id, _), _)| charged[id] > 0.0);
        let parts = pools
            .map(|((id, pool), billed)| Some(charged[id] / nodes[id] * billed.node_hours * pool.rates.per_hour()?));
        let has_prices = scenario.cluster.pools.iter().any(|pool| pool.rates.has_running_price());
        if has_prices { parts.sum::<Option<f64>>().map(|cost| cents(cost.abs())) } else { None }
    };
    charges.map(of_job)
}

/// What the nodes cost and no job pays for.
pub fn idle(bill: &Bill, jobs: &[Option<f64>]) -> Option<f64> {
    let of_nodes = bill.monthly? - bill.fixed_costs.iter().map(|cost| cost.monthly).sum::<f64>();
    Some(cents((of_nodes - jobs.iter().copied().sum::<Option<f64>>()?).max(0.0)))
}
