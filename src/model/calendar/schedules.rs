//! The runs that the jobs' schedules give, from well before the window to a little after it.

use std::collections::HashMap;
use std::ops::Range;

use rayon::prelude::*;

use super::{Calendar, MAX_RUNS, Meetings, Run, RunId, in_dependency_order, joined, longest_chain, margin};
use crate::model::schedule::LONGEST_MONTH;
use crate::model::{Cycle, Id, JobKind, Millis, Per, Scenario, Schedule, Window};

/// Cycles before the window: one to fill the cluster, and two whose backlogs are compared.
const LEADING_CYCLES: u32 = 3;
/// A change of the clocks skews a bill that is shorter than this, so such a bill is of the cycles that follow.
const SHORTEST_BILL_OVER_A_CLOCK_CHANGE: Millis = Millis(7 * Millis::DAY.0);

impl Calendar {
    pub(in crate::model) fn of_schedules(scenario: &Scenario) -> Self {
        let cycle = Cycle::of(schedules(scenario));
        let chain = longest_chain(scenario);
        let start = scenario.period.start.unwrap_or_else(|| Window::default_start(&scenario.timezone));
        let repeats = schedules(scenario).next().is_some();
        let mut stretch =
            if repeats { chain.max(cycle.length).round_up_to(cycle.length).min(LONGEST_MONTH) } else { Millis::ZERO };
        let whole = scenario.period.length.unwrap_or_else(|| holding_every_schedule(scenario, start, cycle));
        let mut length = whole;
        // With too many runs, the first pass drops all that lies after the window. Each later one halves the time
        // before the window, or the window itself.
        let mut looks_beyond = repeats;
        loop {
            let window = Window::new(start, &scenario.timezone, stretch * LEADING_CYCLES, length);
            let billed = if looks_beyond { whole_cycles(&window, cycle) } else { window.opens..window.closes };
            let meetings = if looks_beyond && scenario.period.length.is_none() {
                Meetings::after(&window, schedules(scenario), margin(chain).scaled(1, 2).max(chain * 2))
            } else {
                Meetings { is_partial: !cycle.is_exact, ..Meetings::default() }
            };
            let end = window.closes.max(billed.end) + margin(chain).min(stretch);
            let around =
                |time: &Range<Millis>| time.start.saturating_sub(margin(chain) + chain)..time.end + margin(chain);
            let times = joined(meetings.times.iter().map(around).chain([Millis::ZERO..end]).collect());
            if let Some(runs) = runs(scenario, &window, &times) {
                let has_lead = stretch >= cycle.length.min(LONGEST_MONTH);
                let calendar = Self {
                    meetings,
                    billed,
                    cycle: Some(cycle),
                    backlog_marks: has_lead.then(|| [1, 2, 3].map(|count| stretch * count)),
                    is_cut: length < whole,
                    ..Self::unslotted(scenario, window, runs)
                };
                return calendar.slotted(scenario);
            }
            if looks_beyond {
                looks_beyond = false;
            } else if stretch * LEADING_CYCLES > length.scaled(1, 10) {
                stretch = Millis(stretch.0 / 2);
            } else {
                length = length.scaled(1, 2);
            }
        }
    }
}

/// As many as the window holds, and at least one.
fn whole_cycles(window: &Window, cycle: Cycle) -> Range<Millis> {
    let at_most = (window.length().0 / cycle.length.0) as u32 + 2;
    let count = (1..=at_most).rev().find(|&count| cycle.end_of(count, window) <= window.closes).unwrap_or(1);
    let end = cycle.end_of(count, window);
    let length = end - window.opens;
    if length < SHORTEST_BILL_OVER_A_CLOCK_CHANGE && !length.0.is_multiple_of(Millis::DAY.0) {
        return end..cycle.end_of(2 * count, window);
    }
    window.opens..end
}

fn schedules(scenario: &Scenario) -> impl Iterator<Item = &Schedule> {
    let running = scenario.jobs.iter().filter(|job| job.timing.kind() != JobKind::Stream);
    running.filter_map(|job| job.timing.schedule.as_ref())
}

/// A cycle, and more of them where some schedule skips the first, as one for the 31st can.
fn holding_every_schedule(scenario: &Scenario, start: jiff::Timestamp, cycle: Cycle) -> Millis {
    let window = Window::new(start, &scenario.timezone, Millis::ZERO, cycle.length);
    let firsts = schedules(scenario).filter_map(|schedule| schedule.times(&window, Millis::ZERO).next());
    let cycles_to = |first: Millis| (1..=3).find(|&count| first < cycle.end_of(count, &window));
    let count = if cycle.is_exact { 1 } else { firsts.filter_map(cycles_to).max().unwrap_or(1) };
    cycle.end_of(count, &window)
}

/// The runs that are due in these times. Jobs without a duration never run. `None` past `MAX_RUNS`.
fn runs(scenario: &Scenario, window: &Window, times: &[Range<Millis>]) -> Option<Per<RunId, Run>> {
    let distinct: HashMap<&str, &Schedule> = schedules(scenario).map(|each| (each.text.as_str(), each)).collect();
    let distinct = Vec::from_iter(distinct);
    let times_of = |schedule: &Schedule| {
        let dues = times.iter().flat_map(|time| schedule.times(window, time.start).take_while(|&due| due < time.end));
        dues.take(MAX_RUNS + 1).collect()
    };
    let mut scheduled: HashMap<&str, Vec<Millis>> = HashMap::new();
    // A few at a time, so that too many runs are seen before they fill the memory.
    for some in distinct.chunks(16) {
        scheduled.par_extend(some.par_iter().map(|&(text, schedule)| (text, times_of(schedule))));
        if scheduled.values().map(Vec::len).sum::<usize>() > MAX_RUNS {
            return None;
        }
    }

    let (mut runs, mut runs_of) = (Vec::<Run>::new(), scenario.jobs.map(|_| 0..0));
    for job in in_dependency_order(scenario) {
        let (timing, first) = (&scenario.jobs[job].timing, runs.len());
        let is_triggered = timing.schedule.is_none() && !timing.after.is_empty();
        let earlier: Vec<&[Run]> = timing.after.iter().map(|&earlier| &runs[runs_of[earlier].clone()]).collect();
        let times = match &timing.schedule {
            _ if timing.duration.is_none() || timing.kind() == JobKind::Stream => Vec::new(),
            Some(schedule) => scheduled[schedule.text.as_str()].clone(),
            None if is_triggered => once_each_has_run(&earlier),
            None => vec![window.opens],
        };
        if first + times.len() > MAX_RUNS {
            return None;
        }
        for due in times {
            let latest = timing.after.iter().map(|&earlier| runs_of[earlier].clone()).filter_map(|earlier| {
                let so_far = runs[earlier.clone()].partition_point(|run| run.due <= due);
                earlier.take(so_far).next_back().map(RunId::new)
            });
            runs.push(Run { is_triggered, after: latest.collect(), ..Run::new(job, due) });
        }
        runs_of[job] = first..runs.len();
    }
    Some(in_order_of_time(runs))
}

/// Each time that every one of the jobs has had a new run.
fn once_each_has_run(jobs: &[&[Run]]) -> Vec<Millis> {
    let next = |last: Option<Millis>| {
        let new = |runs: &&[Run]| Some(runs.get(runs.partition_point(|run| Some(run.due) <= last))?.due);
        jobs.iter().map(new).try_fold(Millis::ZERO, |latest, due| Some(latest.max(due?)))
    };
    std::iter::successors(next(None), |&last| next(Some(last))).collect()
}

/// Runs that are due together keep their order, in which each follows those that it waits for.
fn in_order_of_time(runs: Vec<Run>) -> Per<RunId, Run> {
    let mut order: Vec<(Millis, usize)> = runs.iter().map(|run| run.due).zip(0..).collect();
    order.sort_unstable();
    let (mut new_ids, mut sorted) = (vec![RunId::default(); runs.len()], Per::<RunId, Run>::default());
    for (_, old) in order {
        let after: Box<[RunId]> = runs[old].after.iter().map(|earlier| new_ids[earlier.index()]).collect();
        new_ids[old] = RunId::new(sorted.len());
        after.iter().for_each(|&earlier| sorted[earlier].followers.push(new_ids[old]));
        sorted.push(Run { after, ..runs[old].clone() });
    }
    sorted
}
