//! Room that the objective leaves goes to further executors, and then to heaps.

use super::searcher::Searcher;
use super::steps::take_steps;
use super::value::Value;
use crate::container::{self, Allocation, Container, Cores, Role};
use crate::judge::{Depth, Draft};
use crate::model::{Job, Mib, Scenario};
use crate::packing::Budget;

/// Heaps per core are compared in this many parts of a MiB.
const GRAIN: u32 = 1024;

/// Each of the two kinds may spend all of `budget`.
pub fn hand_out(searcher: &Searcher<'_>, draft: Draft, depth: Depth, budget: &Budget) -> Draft {
    let Searcher { scenario, criterion, .. } = *searcher;
    let draft = take_steps(criterion, draft, depth, &mut budget.clone(), |job, got| {
        let job = &scenario.jobs[job];
        job.is_below_most(got.cores()).then(|| (Value::share(got.cores(), job), got.with_executors(got.executors + 1)))
    });
    take_steps(criterion, draft, depth, &mut budget.clone(), |job, got| {
        let executor = with_more_heap(scenario, &scenario.jobs[job], &got.executor)?;
        Some((got.executor.heap.scaled(GRAIN, executor.cores), Allocation { executor, ..*got }))
    })
}

/// The executor with one step more of heap, if the job's range and the cluster allow it.
pub fn with_more_heap(scenario: &Scenario, job: &Job, executor: &Container) -> Option<Container> {
    let search = &scenario.search;
    let larger = container::executor(scenario, job, executor.cores, executor.heap + search.heap_step);
    let in_range = match job.heap_per_core.most {
        Some(most) => larger.heap <= most.times(larger.cores).min(search.largest_heap()),
        None => {
            larger.heap <= search.largest_open_ended_heap()
                && larger.size().memory <= proportion_of_node(scenario, job, executor)
        }
    };
    (in_range && container::refusal(scenario, job, Role::Executor, &larger, Cores::MustFit).is_none()).then_some(larger)
}

/// The memory that goes with the executor's cores, on the leanest kind of node that it can run on.
pub fn proportion_of_node(scenario: &Scenario, job: &Job, executor: &Container) -> Mib {
    let hosts = job.pools.of(&scenario.cluster.pools).filter(|pool| executor.size().fits_in(pool.usable));
    hosts.map(|pool| Mib(pool.usable.memory.0 * executor.cpu.0 / pool.usable.cpu.0)).min().unwrap_or_default()
}
