//! Fixes that take the same part away from every job, which is easier to bear than much from one.

use super::{Proposal, Prover};
use crate::answer::{Fix, Step};
use crate::container::{self, MIN_HEAP, Role};
use crate::judge::Depth;
use crate::model::{Change, Job, JobId, Manager, Mib, Property, Scenario, Setting, Span};
use crate::search::Boundary;

/// In percent. A job that has lost more than half of something is another job.
const DEEPEST_CUT: u32 = 50;
/// With no more jobs than this, each is tried again without its cut, so that none is cut for nothing.
const MOST_SPARED: usize = 12;
/// Heaps from this size on are cut in whole GiB, and others in these steps.
const WHOLE_GIB_FROM: Mib = Mib::gib(4);
const FINE_STEP: Mib = Mib(256);

#[derive(Clone, Copy)]
pub enum Cut {
    /// Today's.
    Heaps(Role),
    Executors,
    /// The least that a plan may give.
    TotalCores,
    MemoryPerCore,
}

impl Cut {
    /// The shallowest cut of these jobs that the prover passes.
    pub fn least(self, prover: Prover<'_>, jobs: &[JobId]) -> Option<Proposal> {
        let scenario = prover.scenario;
        let changes = |steps: &[(JobId, u64)]| -> Vec<Change> {
            steps.iter().flat_map(|&(job, to)| self.changes(scenario, job, to)).collect()
        };
        let is_enough = |steps: &[(JobId, u64)], depth| {
            let cut = scenario.with(changes(steps));
            let holds_if_no_slower = || self.no_slower(&cut, steps).is_none_or(|own| prover.passes(&own, depth));
            !steps.is_empty() && prover.passes(&cut, depth) && holds_if_no_slower()
        };
        if !is_enough(&self.steps(scenario, jobs, DEEPEST_CUT), Depth::Screen) {
            return None;
        }
        // Many percentages round to the same cut, and need only one test.
        let mut cuts: Vec<Vec<(JobId, u64)>> =
            (1..=DEEPEST_CUT).map(|percent| self.steps(scenario, jobs, percent)).collect();
        cuts.dedup();
        let shallowest =
            Boundary::within(0..=cuts.len() as u32 - 1).least(|cut, depth| is_enough(&cuts[cut as usize], depth))?;
        let mut steps = cuts.swap_remove(shallowest as usize);
        let spared = if jobs.len() <= MOST_SPARED { steps.len() } else { 0 };
        for position in (0..spared).rev() {
            let without = [&steps[..position], &steps[position + 1..]].concat();
            if is_enough(&without, Depth::Confirm) {
                steps = without;
            }
        }
        Some(Proposal::new(self.fix(scenario, &steps), changes(&steps)))
    }

    /// The `cut` scenario with runs that take as long as before, if it lengthens any by assumption alone. A longer run
    /// can keep the jobs after it out of the way, and a fix must not rest on that.
    fn no_slower(self, cut: &Scenario, steps: &[(JobId, u64)]) -> Option<Scenario> {
        if !matches!(self, Self::Executors) || !cut.is_on_schedule() {
            return None;
        }
        let as_fast = |&(id, executors): &(JobId, u64)| {
            let job = &cut.jobs[id];
            let is_assumed = job.timing.runtime.is_none() && job.today.dynamic.is_none();
            is_assumed.then(|| Change::TimedCores(id, executors as u32 * job.today.executor_cores.unwrap_or(1)))
        };
        let changes: Vec<Change> = steps.iter().filter_map(as_fast).collect();
        (!changes.is_empty()).then(|| cut.with(changes))
    }

    /// The jobs that a cut of so many percent changes, each with what it is left.
    fn steps(self, scenario: &Scenario, jobs: &[JobId], percent: u32) -> Vec<(JobId, u64)> {
        let step = |&job: &JobId| {
            let now = self.amount(scenario, &scenario.jobs[job])?;
            let left = self.rounded_up((now * u64::from(100 - percent)).div_ceil(100), now);
            (left < now).then_some((job, left))
        };
        jobs.iter().filter_map(step).collect()
    }

    /// What the job has now, where it can be cut.
    fn amount(self, scenario: &Scenario, job: &Job) -> Option<u64> {
        match self {
            Self::Heaps(Role::Executor) => Some(job.today.heap.0),
            Self::Heaps(role) => {
                container::driver(scenario, job).filter(|_| Role::of_driver(job) == role).map(|driver| driver.heap.0)
            }
            Self::Executors => Some(job.today.executors.least.into()),
            Self::TotalCores => (!job.pinned).then_some(job.total_cores.least.into()),
            Self::MemoryPerCore => (!job.pinned).then_some(job.heap_per_core.least.times(1).0),
        }
        // Spark's default heap is not cut.
        .filter(|&amount| matches!(self, Self::Executors | Self::TotalCores) || amount > Mib::gib(1).0)
    }

    fn rounded_up(self, amount: u64, now: u64) -> u64 {
        match self {
            Self::Heaps(_) if now >= WHOLE_GIB_FROM.0 => amount.next_multiple_of(Mib::gib(1).0),
            Self::Heaps(_) | Self::MemoryPerCore => amount.max(MIN_HEAP.0).next_multiple_of(FINE_STEP.0),
            Self::Executors | Self::TotalCores => amount,
        }
    }

    fn changes(self, scenario: &Scenario, id: JobId, to: u64) -> Vec<Change> {
        use Property::*;
        let (job, count) = (&scenario.jobs[id], to as u32);
        let set = |property, setting| Change::Set(Some(id), property, setting);
        match self {
            Self::Heaps(role) => vec![set(role.heap_property(), Setting::Size(Mib(to)))],
            Self::Executors if job.today.dynamic.is_some() => {
                let starts = [MinExecutors, InitialExecutors, ExecutorInstances].into_iter();
                starts
                    .filter(|&start| job.conf.count(start) > Some(count))
                    .map(|start| set(start, Setting::Count(count)))
                    .collect()
            }
            Self::Executors if scenario.cluster.manager == Manager::Standalone => {
                vec![set(CoresMax, Setting::Count(count * job.today.executor_cores.unwrap_or(1)))]
            }
            Self::Executors => vec![set(ExecutorInstances, Setting::Count(count))],
            Self::TotalCores => vec![Change::TotalCores(id, lowered(job.total_cores, count))],
            Self::MemoryPerCore => {
                vec![Change::HeapPerCore(id, lowered(job.heap_per_core.map(|ratio| ratio.times(1)), Mib(to)))]
            }
        }
    }

    fn fix(self, scenario: &Scenario, steps: &[(JobId, u64)]) -> Fix {
        fn typed<T>(cut: Cut, scenario: &Scenario, steps: &[(JobId, u64)], unit: fn(u64) -> T) -> Vec<Step<T>> {
            let step = |&(job, to): &(JobId, u64)| {
                let job = &scenario.jobs[job];
                Step { job: job.name.clone(), from: unit(cut.amount(scenario, job).unwrap_or(to)), to: unit(to) }
            };
            steps.iter().map(step).collect()
        }
        let (sizes, counts) =
            (|| typed(self, scenario, steps, Mib), || typed(self, scenario, steps, |count| count as u32));
        match self {
            Self::Heaps(role) => Fix::LowerHeaps { role, jobs: sizes() },
            Self::Executors => Fix::LowerExecutors { jobs: counts() },
            Self::TotalCores => Fix::LowerTotalCores { jobs: counts() },
            Self::MemoryPerCore => Fix::LowerMemoryPerCore { jobs: sizes() },
        }
    }
}

/// A single value stays one, and a range keeps its end.
fn lowered<T: Copy + PartialEq>(span: Span<T>, least: T) -> Span<T> {
    if span.most == Some(span.least) { Span::exactly(least) } else { Span { least, ..span } }
}
