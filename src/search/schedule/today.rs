//! What sizing takes from today's cluster: the cores that durations are for, and the level of what is slow.

use super::menu::first_choices;
use crate::container::applied;
use crate::judge::over_time::Summary;
use crate::judge::{Depth, Judge, Standard};
use crate::model::{Allowance, Change, JobKind, Scenario, Search};
use crate::simulation::over_time::{Demand, Setup};

/// With what each job's duration stands for settled, and with the allowance for what is slow today.
///
/// Today is the scenario as it was written, before any growth. `judged` saves trials where it is of this scenario.
pub fn for_sizing(scenario: &Scenario, judged: Option<&Summary<'_>>) -> Scenario {
    if !scenario.is_on_schedule() {
        return scenario.clone();
    }
    let is_open_ended =
        |&job: &_| scenario.jobs[job].timed_cores.is_none() && scenario.jobs[job].is_sized_by_settings();
    let settled = scenario.with(scenario.jobs.ids().filter(is_open_ended).map(|job| {
        let cores =
            Demand::most_that_start(scenario, job).saturating_mul(scenario.jobs[job].today.executor_cores.unwrap_or(1));
        Change::TimedCores(job, cores.max(1))
    }));
    if !may_be_allowed_more(scenario) {
        return settled.with_allowance(Allowance::default());
    }
    if scenario.period.allowance.is_some() {
        return settled;
    }
    let is_of_today = |summary: &&Summary<'_>| {
        scenario.period.as_written.is_none() && scenario.search.spare == 0 && summary.experiment.setup.failure.is_none()
    };
    settled.with_allowance(match judged.filter(is_of_today) {
        Some(summary) => summary.allowance(),
        None => allowance(scenario.period.as_written.as_ref().unwrap_or(scenario)),
    })
}

fn may_be_allowed_more(scenario: &Scenario) -> bool {
    let mut jobs = scenario.jobs.iter().zip(scenario.bound_by_deadlines());
    scenario.search.max_slowdown.is_none()
        && jobs.any(|(job, is_bound)| !is_bound && job.timing.kind() != JobKind::Stream)
}

fn allowance(written: &Scenario) -> Allowance {
    let first = first_choices(written);
    let without_size = written.jobs.ids().filter(|&job| !written.jobs[job].is_sized_today(written.cluster.manager));
    let today = applied(written, without_size.filter_map(|job| Some((job, first[job].as_ref().ok()?))));
    let today = today.with_search(Search { spare: 0, ..written.search.clone() });
    // Most clusters have nothing slow or do not fit at all, and either is quick to see.
    let is_on_time = !today.period.is_traced() && Judge::new(Standard::SIZING).passes(&today, Depth::Probe);
    if is_on_time || !Judge::new(Standard::VERDICT).passes(&today, Depth::Screen) {
        return Allowance::default();
    }
    Summary::new(&Setup::plain(&today)).allowance()
}
