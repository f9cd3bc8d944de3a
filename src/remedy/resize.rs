//! The same work in other executors.

use super::{Proposal, Prover};
use crate::answer::{Fix, Resized};
use crate::container::{Allocation, changes_for};
use crate::judge::Depth;
use crate::judge::over_time::trial_work;
use crate::model::{Change, JobId, Mib, PerJob, Scenario, Span};
use crate::search::{self, Tuner, for_sizing};

/// To mend a schedule, other splits are searched only where one trial costs less than this.
const CHEAP_TRIAL: u64 = 50_000;
/// The parts of a plan's effort that go to mending a schedule, and to saving nodes.
const MENDING_EFFORT: f64 = 0.2;
const SAVING_EFFORT: f64 = 0.05;

/// Executors that are enough on today's nodes.
pub fn on_todays_nodes(prover: Prover<'_>) -> Option<Proposal> {
    let scenario = prover.scenario;
    let draft = if prover.is_for_a_plan() {
        return allowing_smaller(scenario).filter(|proposal| prover.proves(proposal));
    } else if !scenario.is_on_schedule() {
        search::some_usual_draft(&at_todays_sizes(scenario)?, Depth::Screen)?
    } else if trial_work(scenario) <= scenario.search.afford(CHEAP_TRIAL) && has_sized_jobs(scenario) {
        Tuner::new(&for_sizing(scenario, None)).ok()?.on_todays_nodes(None, MENDING_EFFORT)?
    } else {
        return None;
    };
    proposal(scenario, &draft.jobs).filter(|proposal| prover.proves(proposal))
}

/// The executors of a short search for the fewest nodes. Whether they save any is yet to be seen.
pub fn for_fewer_nodes(scenario: &Scenario) -> Option<Proposal> {
    if !has_sized_jobs(scenario) {
        None
    } else if scenario.is_on_schedule() {
        proposal(scenario, &Tuner::new(scenario).ok()?.fewest(SAVING_EFFORT)?.jobs)
    } else {
        proposal(scenario, &search::on_fewest_nodes(&at_todays_sizes(scenario)?).recommendation()?.draft.jobs)
    }
}

fn has_sized_jobs(scenario: &Scenario) -> bool {
    scenario.jobs.iter().any(|job| job.is_sized_by_settings())
}

/// For the jobs whose executors differ from today's. `None` where there are none.
fn proposal(scenario: &Scenario, planned: &PerJob<Allocation>) -> Option<Proposal> {
    let differs = |&(id, got): &(JobId, &Allocation)| {
        let job = &scenario.jobs[id];
        let has_other_count = job.core_choice().is_some() && job.most_executors_today() != Some(got.executors);
        job.is_sized_by_settings() && (job.today.executor_cores != Some(got.executor.cores) || has_other_count)
    };
    let changed = || planned.entries().filter(differs);
    let jobs: Vec<Resized> = changed().map(|(job, got)| Resized::of(&scenario.jobs[job], got)).collect();
    (!jobs.is_empty()).then(|| Proposal::new(Fix::Resize { jobs }, changes_for(scenario, changed())))
}

/// Lets a plan use executors of any size up to the largest that each job allows.
fn allowing_smaller(scenario: &Scenario) -> Option<Proposal> {
    let widened = scenario.jobs.entries().filter_map(|(id, job)| {
        let sizes = job.wishes.executor_cores.as_ref().filter(|sizes| *sizes.start() > 1 && !job.pinned)?;
        Some((job.name.clone(), Change::ExecutorCores(id, 1..=*sizes.end())))
    });
    let (jobs, changes): (Vec<String>, Vec<Change>) = widened.unzip();
    (!jobs.is_empty()).then(|| Proposal::new(Fix::AllowSmallerExecutors { jobs }, changes))
}

/// The scenario in which a plan must give each job today's cores, and today's heap for each core. `None` if some job
/// has no size.
fn at_todays_sizes(scenario: &Scenario) -> Option<Scenario> {
    let today = Allocation::all_today(scenario);
    let needs = today.entries().flat_map(|(id, got)| {
        let job = &scenario.jobs[id];
        let cores = got.executor.cores;
        let keeps_size = job.pinned || job.today.dynamic.is_some();
        let needs = [
            Change::TotalCores(id, Span::exactly(got.executors.saturating_mul(cores))),
            Change::HeapPerCore(id, Span::exactly(Mib((got.executor.heap.0 / u64::from(cores)).max(1)))),
        ];
        needs.into_iter().chain(keeps_size.then_some(Change::ExecutorCores(id, cores..=cores)))
    });
    today.iter().all(|got| !got.grows && got.optional == 0).then(|| scenario.with(needs))
}
