//! Smaller heaps, where a job's logs show that less would do.

use super::Proposal;
use crate::answer::{Fix, Step};
use crate::container::Role;
use crate::model::{Change, Job, Mib, Property, Scenario, Usage};

/// A heap keeps this much over its peaks, and is cut only by at least as much.
const MARGIN: f64 = 0.2;

/// For today's executor.
fn safe_heap(job: &Job) -> Option<Mib> {
    let usage = job.usage;
    let is_tight = usage.spill_mib.is_some_and(|spill| spill.0 > 0) || usage.out_of_memory || job.pinned;
    let for_data = Usage::heap_holding(usage.peak_data_mib?.0 as f64, job.conf.factor(Property::MemoryFraction));
    let peak = for_data.max(usage.peak_heap_mib?.0 as f64);
    let needed = Mib((peak * (1.0 + MARGIN)).ceil() as u64).round_up_to(Mib::gib(1));
    (!is_tight && needed.0 as f64 <= job.today.heap.0 as f64 * (1.0 - MARGIN)).then_some(needed)
}

pub fn smaller(scenario: &Scenario) -> Option<Proposal> {
    let cut = |(id, job): (_, &Job)| {
        let heap = safe_heap(job)?;
        let step = Step { job: job.name.clone(), from: job.today.heap, to: heap };
        Some((step, Change::CapHeap(id, heap, job.today.executor_cores?)))
    };
    let sized = scenario.jobs.entries().filter(|(_, job)| job.is_sized_by_settings());
    let (jobs, changes): (Vec<_>, Vec<_>) = sized.filter_map(cut).unzip();
    (!jobs.is_empty()).then(|| Proposal::new(Fix::LowerHeaps { role: Role::Executor, jobs }, changes))
}
