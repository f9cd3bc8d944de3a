//! Other schedules for jobs that are in each other's way. A job moves with all that are chained to it.

use super::{Proposal, Prover};
use crate::answer::{Fix, Step};
use crate::model::{Change, JobId, JobKind, Millis, Scenario};

/// In minutes, the smallest first.
const MOVES: [i32; 9] = [15, 30, 60, 90, 120, 180, 240, 360, 720];
const MOST_CHAINS_TRIED: usize = 4;

/// The smallest move of one of these jobs to a later time that is enough.
pub fn later(prover: Prover<'_>, jobs: &[JobId]) -> Option<Proposal> {
    first_enough(prover, jobs, MOVES)
}

/// The same to an earlier time. A job's input may not be ready then, so this is only for jobs that are late with
/// nothing in their way.
pub fn earlier(prover: Prover<'_>, jobs: &[JobId]) -> Option<Proposal> {
    first_enough(prover, jobs, MOVES.map(|minutes| -minutes))
}

fn first_enough(prover: Prover<'_>, jobs: &[JobId], moves: impl IntoIterator<Item = i32>) -> Option<Proposal> {
    let scenario = prover.scenario;
    let mut chains = Vec::new();
    for chain in jobs.iter().filter(|&&job| !scenario.is_replayed(job)).map(|&job| scenario.chained_to(job)) {
        if !chains.contains(&chain) && chains.len() < MOST_CHAINS_TRIED {
            chains.push(chain);
        }
    }
    let mut proposals =
        moves.into_iter().flat_map(|minutes| chains.iter().filter_map(move |chain| move_of(scenario, chain, minutes)));
    proposals.find(|proposal| prover.proves(proposal))
}

/// `None` unless each of the chain's schedules may be moved by so much.
fn move_of(scenario: &Scenario, chain: &[JobId], minutes: i32) -> Option<Proposal> {
    if chain.iter().any(|&job| scenario.is_replayed(job) || scenario.jobs[job].timing.is_fixed) {
        return None;
    }
    let mut steps = Vec::new();
    let mut changes = Vec::new();
    for &id in chain {
        let job = &scenario.jobs[id];
        let Some(schedule) = &job.timing.schedule else { continue };
        let moved = schedule.moved(minutes).filter(|_| job.timing.kind() == JobKind::Batch)?;
        // A job that runs more often would be moved onto its own next run.
        if schedule.period().is_some_and(|period| period < Millis::DAY) {
            return None;
        }
        steps.push(Step { job: job.name.clone(), from: schedule.text.clone(), to: moved.text.clone() });
        changes.push(Change::Schedule(id, moved));
    }
    if steps.is_empty() {
        return None;
    }
    let moved = chain.iter().map(|&job| (job, minutes)).collect();
    let proposal = Proposal { moved, ..Proposal::new(Fix::Move { jobs: steps, minutes }, changes) };
    // A move past the time of a deadline would meet it only by turning it into tomorrow's.
    let gained = time_to_deadline(&proposal.made_on(scenario), chain).saturating_sub(time_to_deadline(scenario, chain));
    (gained <= Millis::MINUTE * minutes.min(0).unsigned_abs() + Millis::HOUR).then_some(proposal)
}

/// The longest that any run of these jobs has.
fn time_to_deadline(scenario: &Scenario, jobs: &[JobId]) -> Millis {
    let runs =
        scenario.calendar().judged().filter(|(_, run, _)| run.deadline != Millis::NEVER && jobs.contains(&run.job));
    runs.map(|(_, run, _)| run.deadline - run.due).max().unwrap_or_default()
}
