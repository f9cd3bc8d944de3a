//! What a scenario's times leave unsaid, and what stands in.

use crate::answer::{Cause, Problem};
use crate::model::{Job, JobId, JobKind, Overlaps, Scenario};

/// One warning for the scenario's own jobs to which it applies.
fn about(scenario: &Scenario, applies: impl Fn(JobId, &Job) -> bool, cause: Cause) -> Option<Problem> {
    Problem::about(scenario.stated_jobs().filter(|&(id, job)| applies(id, job)).map(|(_, job)| &job.name), cause)
}

pub fn advice(scenario: &Scenario) -> Vec<Problem> {
    if scenario.is_on_schedule() { on_schedule(scenario) } else { at_once(scenario) }
}

fn at_once(scenario: &Scenario) -> Vec<Problem> {
    let ignored = if scenario.period.forced.is_some() {
        None
    } else if scenario.has_times() {
        let untimed =
            about(scenario, |_, job| job.timing.lacks_duration() && !scenario.period.is_traced(), Cause::NoDuration);
        untimed.or_else(|| Some(Problem::warning(Cause::NothingSimulated)))
    } else {
        scenario.period.length.map(|_| Problem::warning(Cause::WindowUnused))
    };
    let is_partial = Overlaps::of(scenario).is_some_and(|overlaps| !overlaps.is_complete);
    ignored.into_iter().chain(is_partial.then(|| Problem::warning(Cause::HeaviestSetsOnly))).collect()
}

fn on_schedule(scenario: &Scenario) -> Vec<Problem> {
    let calendar = scenario.calendar();
    let runs = calendar.run_counts(scenario);
    let mut waits_for_nothing = scenario.jobs.map(|_| false);
    for (_, run, _) in calendar.judged() {
        waits_for_nothing[run.job] |=
            !calendar.is_trace() && run.after.len() < scenario.jobs[run.job].timing.after.len();
    }
    let is_once = |job: &Job| {
        let timing = &job.timing;
        !calendar.is_trace() && timing.schedule.is_none() && timing.after.is_empty() && timing.kind() != JobKind::Stream
    };
    let has_no_size = |job: &Job| {
        !job.is_sized_today(scenario.cluster.manager)
            && job.wishes.total_cores.is_none()
            && job.timing.runtime.is_none()
    };
    let cycle =
        calendar.cycle.filter(|cycle| calendar.backlog_marks.is_some() && calendar.window.length() < cycle.length);
    let problems = [
        about(scenario, |id, _| runs[id] == 0, Cause::NeverSubmitted),
        about(scenario, |_, job| is_once(job), Cause::SubmittedOnce),
        about(scenario, |_, job| has_no_size(job), Cause::NoSize),
        about(scenario, |_, job| job.has_unknown_size(&scenario.cluster), Cause::NoMaximum),
        about(scenario, |_, job| job.timed_cores.is_none() && job.is_sized_by_settings(), Cause::DurationOfOpenEnded),
        about(scenario, |id, _| waits_for_nothing[id], Cause::WaitsForNothing),
        match cycle {
            Some(cycle) => Some(Problem::warning(Cause::PartOfCycle { cycle_s: cycle.length.as_seconds() })),
            None => calendar.meetings.is_partial.then(|| Problem::warning(Cause::InexactCycle)),
        },
    ];
    problems.into_iter().flatten().collect()
}
