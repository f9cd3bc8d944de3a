//! A timetable as an answer: its changes, what the first few save, and the busiest day before and after.

use rayon::prelude::*;

use super::describe::names;
use crate::answer::{BusiestDay, DeadlineGain, Holding, LeverGain, Timetable, TimetableStep};
use crate::cost::bill::bill;
use crate::judge::over_time::rental;
use crate::judge::{Depth, Judge, Standard};
use crate::model::{Change, Deadline, JobId, Lever, Millis, Resource, Scenario, Schedule};
use crate::remedy::retime;
use crate::search::timetable::{self, Found, Shift, shifted};
use crate::search::{Boundary, fewest_possible, most_useful};
use crate::simulation::over_time::{STEPS, Setup, Steps};

/// What is needed is also given after so many changes.
const FIRST_FEW: [usize; 3] = [1, 2, 5];
const BILLED_TRIALS: u32 = 8;
/// So many of the jobs that change are told apart in the busiest day.
const JOBS_NAMED: usize = 6;
/// So many jobs that have no deadline are tried with one, of this length.
const MOST_JOBS_GIVEN_A_DEADLINE: usize = 4;
const TRIED_DEADLINE: Millis = Millis::DAY;

/// `before` are the fewest nodes of the largest pool without it.
pub fn described(scenario: &Scenario, levers: &[Lever], found: &Found, before: Option<u32>) -> Timetable {
    let (steps, with_deadlines) =
        rayon::join(|| steps(scenario, found, before), || with_deadlines(scenario, levers, found));
    Timetable {
        changes: retime::described(scenario, &found.shifts),
        steps,
        busiest_day: busiest_day(scenario, found, before),
        with_deadlines,
        resized: Vec::new(),
    }
}

fn steps(scenario: &Scenario, found: &Found, before: Option<u32>) -> Vec<TimetableStep> {
    let (all, pool) = (found.shifts.len(), scenario.cluster.main_pool());
    let after = |changes: usize| {
        let own = shifted(scenario, &found.shifts[..changes]);
        if scenario.cluster.autoscales() {
            let monthly_cost = bill(&own, Some(&rental(&own, BILLED_TRIALS).0)).monthly;
            return TimetableStep { changes, nodes: None, monthly_cost };
        }
        let between = || {
            let most = most_useful(&own, pool, false).max(found.nodes);
            let boundary = Boundary::within(found.nodes..=most).near(before.unwrap_or(found.nodes));
            let judge = Judge::new(Standard::SIZING);
            let passes = |count, depth| own.with_count(pool, count).is_some_and(|own| judge.passes(&own, depth));
            boundary.at_depth(Depth::Probe).least(passes)
        };
        let count = match changes {
            0 => before,
            _ if changes == all => Some(found.nodes),
            _ => between(),
        };
        TimetableStep {
            changes,
            nodes: count.map(|count| count + scenario.cluster.nodes_beside(pool)),
            monthly_cost: None,
        }
    };
    let counts: Vec<usize> = [0].into_iter().chain(FIRST_FEW).filter(|&changes| changes < all).chain([all]).collect();
    counts.into_par_iter().map(after).collect()
}

/// What a timetable would need if the jobs that still make the peak, and have no deadline, had a lenient one.
fn with_deadlines(scenario: &Scenario, levers: &[Lever], found: &Found) -> Option<DeadlineGain> {
    let is_bound = scenario.bound_by_deadlines();
    if is_bound.iter().all(|&is_bound| is_bound) || scenario.cluster.autoscales() {
        return None;
    }
    let would_gain = |&job: &JobId| {
        let timing = &scenario.jobs[job].timing;
        let period = timing.schedule.as_ref().and_then(Schedule::period);
        !is_bound[job] && period >= Some(TRIED_DEADLINE) && scenario.time_limit(timing.longest()) < TRIED_DEADLINE
    };
    let mut jobs: Vec<JobId> = timetable::jobs_in_the_way(scenario, levers).into_iter().filter(would_gain).collect();
    jobs.truncate(MOST_JOBS_GIVEN_A_DEADLINE);
    jobs.first()?;
    let eased = scenario.with(jobs.iter().map(|&job| Change::Deadline(job, Deadline::Within(TRIED_DEADLINE))));
    let nodes = timetable::fewer_nodes(&eased, levers, found.nodes)?;
    Some(DeadlineGain {
        jobs: names(scenario, jobs),
        deadline_s: TRIED_DEADLINE.as_seconds(),
        nodes: nodes + scenario.cluster.nodes_beside(scenario.cluster.main_pool()),
    })
}

fn busiest_day(scenario: &Scenario, found: &Found, before: Option<u32>) -> BusiestDay {
    let changed = shifted(scenario, &found.shifts);
    let setups = [scenario, &changed].map(Setup::plain);
    let (window, whole) = (&scenario.calendar().window, scenario.cluster.usable());
    let peak = setups[0].highest_demand(whole);
    let parts = peak.size.fractions_of(whole);
    let resource = if parts.memory > parts.cores { Resource::Memory } else { Resource::Cores };
    // Changes only make things later, so most of the day lies after the peak.
    let earlier = peak.at.saturating_sub(Millis::HOUR * 4);
    let start =
        earlier.saturating_sub(Millis((earlier.0 + Millis::HOUR.0 - window.opens.0 % Millis::HOUR.0) % Millis::HOUR.0));

    let named = &found.shifts[..found.shifts.len().min(JOBS_NAMED)];
    let is_of = |job: JobId| move |shift: &Shift| shift.job == job;
    let owner = |job: JobId| found.shifts.iter().position(is_of(job)).map_or(0, |place| 1 + place.min(named.len()));
    let owners = 1 + found.shifts.len().min(JOBS_NAMED + 1);
    let held = setups.each_ref().map(|setup| {
        let start = (setup.calendar.window.opens + start).saturating_sub(window.opens);
        let holds = setup.longest_demand_in(start..start + Millis::DAY).into_iter();
        Steps { start, length: Millis::DAY.scaled(1, STEPS as u32) }.peaks(holds, resource, owners, owner)
    });
    let amounts = |held: &[Vec<u64>], owner: usize| held.iter().map(|step| step[owner]).collect();
    let holding = |held: &[Vec<u64>], owner: usize| Holding {
        name: named.get(owner - 1).map(|shift| scenario.jobs[shift.job].name.clone()),
        amounts: amounts(held, owner),
    };
    let offered = |count: Option<u32>| {
        let nodes = scenario.cluster.node_counts().with(scenario.cluster.main_pool(), count?);
        (!scenario.cluster.autoscales()).then(|| scenario.cluster.usable_on(&nodes).amount(resource))
    };
    BusiestDay {
        from: window.describe(start),
        first_hour: window.moment(start).map_or(0, |moment| moment.hour() as u32),
        resource,
        changed: held.each_ref().map(|held| (1..owners).map(|owner| holding(held, owner)).collect()),
        unchanged: held.each_ref().map(|held| amounts(held, 0)),
        offered: [before, Some(found.nodes)].map(offered),
    }
}

/// For each lever that is not allowed, the nodes in all that the load profile suggests. The scenario is on the nodes
/// that it needs.
pub fn estimates(scenario: &Scenario) -> Vec<LeverGain> {
    let mut levers = timetable::offered(scenario);
    levers.retain(|lever| !scenario.search.allow.contains(lever) && !scenario.cluster.autoscales());
    let beside = scenario.cluster.nodes_beside(scenario.cluster.main_pool());
    let bound = if levers.is_empty() { 0 } else { fewest_possible(scenario) };
    let gain = |lever: Lever| {
        let nodes = (timetable::estimate(scenario, &[lever]) + beside).max(bound);
        LeverGain { lever, value: nodes.min(scenario.cluster.node_total()).into(), steering: None }
    };
    levers.into_par_iter().map(gain).collect()
}
