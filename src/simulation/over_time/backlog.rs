//! Whether work piles up from cycle to cycle, and how far before the window a trial must start.
//!
//! One trial is played with every run at its mean duration, so that its cycles differ only in what they inherit.
//! The cluster falls behind if it never catches up in the last stretch, and is further behind at its best moment in
//! that stretch than at its best in the one before.

use std::collections::BTreeMap;
use std::ops::Range;

use super::clock::Clock;
use super::timetable::{Course, Courses, Draw};
use super::{Experiment, Scope, Setup, Trial};
use crate::model::{CapId, Id, JobId, Millis, OverlapPolicy, RunId, margin};
use crate::sorting::StableSort;

/// Growth below this part of the delayed runs' work could come from the order in which equal runs were served.
const LEAST_GROWTH: f64 = 0.005;
/// A real history comes in bursts, and a few large runs may lag for weeks. So in a trace the growth is taken as a part
/// of all the work that is due, and must be at least this. More than this part of the runs must be delayed too.
const LEAST_TRACED_GROWTH: f64 = 0.05;
const LEAST_DELAYED: f64 = 0.5;
/// Moments of each stretch at which the backlog is measured.
const SAMPLES: u64 = 96;

#[derive(Clone, Debug, Default)]
pub struct Backlog {
    pub growth: Option<Growth>,
    /// The last moment, well before the window, at which no run was behind.
    pub warm_from: Millis,
}

#[derive(Clone, Debug)]
pub struct Growth {
    /// The part of the delayed runs' work that is added to the backlog, and never done.
    pub part: f64,
    /// Whose runs are delayed in the last stretch, the most work first.
    pub jobs: Vec<JobId>,
    /// Some runs never ended. One trial can deadlock by chance, so this alone proves nothing.
    pub is_stuck: bool,
    /// Those of them whose runs wait for each other, and take longer than the time between them.
    pub outlasting: Vec<JobId>,
    /// The cap that most of those runs last waited for, if most waited for one.
    pub cap: Option<CapId>,
}

impl Backlog {
    pub(super) fn sought(experiment: &Experiment<'_>) -> Self {
        let (setup, opens) = (experiment.setup, experiment.setup.calendar.window.opens);
        let Some([first, second, end]) = setup.calendar.backlog_marks else { return Self::default() };
        let courses = Clock::new(experiment, Draw::Mean, &Scope::new(Millis::ZERO..end, end..end)).run().courses;
        let delayed = courses.entries().filter(|(_, course)| course.finished > course.unhindered.end);
        let mut delays: Vec<Range<Millis>> =
            delayed.map(|(_, course)| course.unhindered.start..course.finished).collect();
        delays.sort_unstable_by_key(|delay| delay.end);
        let last_calm = |before: Millis| {
            delays.iter().rfold(before, |calm, delay| if delay.end > calm { calm.min(delay.start) } else { calm })
        };
        Self {
            growth: (last_calm(end) < second).then(|| growth(setup, &courses, [first, second, end])).flatten(),
            warm_from: last_calm(opens.saturating_sub(margin(setup.reach))),
        }
    }

    /// For trials that only estimate.
    pub(super) fn unsought(setup: &Setup<'_>) -> Self {
        Self { growth: None, warm_from: setup.calendar.window.opens.saturating_sub(margin(setup.reach)) }
    }

    pub fn is_building(&self) -> bool {
        self.growth.as_ref().is_some_and(|growth| !growth.is_stuck)
    }
}

/// The part of the runs that are due in this time, and end later than they would if nothing waited.
fn part_delayed(setup: &Setup<'_>, courses: &Courses, time: Range<Millis>) -> f64 {
    let runs = setup.calendar.due_in(time).map(RunId::new);
    let is_delayed = |&id: &RunId| courses[id].finished > courses[id].unhindered.end;
    runs.clone().filter(is_delayed).count() as f64 / runs.len().max(1) as f64
}

impl Trial {
    /// Whether it is near enough to a backlog for one to be sought. On a schedule, some run must be behind as the
    /// time that is judged ends.
    pub fn hints_at_a_backlog(&self, setup: &Setup<'_>) -> bool {
        if !setup.calendar.is_trace() {
            let end = self.judged.end;
            let is_behind =
                |course: &Course| course.unhindered.start < end && course.finished > end.max(course.unhindered.end);
            return self.courses.entries().any(|(_, course)| is_behind(course));
        }
        let marks = setup.calendar.backlog_marks;
        marks.is_some_and(|[_, second, end]| part_delayed(setup, &self.courses, second..end) > LEAST_DELAYED / 2.0)
    }
}

fn growth(setup: &Setup<'_>, courses: &Courses, [first, second, end]: [Millis; 3]) -> Option<Growth> {
    let whole = setup.scenario.cluster.usable();
    let work_of = |id: RunId| {
        let demand = setup.demand(&setup.calendar.runs[id]);
        demand.size(demand.most).dominant_share(whole) * courses[id].duration().0 as f64
    };
    let step = ((second - first).0 / SAMPLES).max(1);
    let mut behind = [0.0; 2 * SAMPLES as usize];
    let mut delayed = setup.demands.map(|_| 0.0);
    let mut is_stuck = false;
    let mut caps = BTreeMap::new();
    for (id, course) in courses.entries().filter(|(_, course)| course.finished > course.unhindered.end) {
        let run = &setup.calendar.runs[id];
        let work = work_of(id);
        let sample = |at: Millis| (at.saturating_sub(first).0.div_ceil(step)).min(2 * SAMPLES);
        for index in sample(course.unhindered.start)..sample(course.finished) {
            let at = first + Millis(index * step);
            behind[index as usize] +=
                work * (done(&course.unhindered, at) - done(&(course.started..course.finished), at));
        }
        delayed[run.job] += if (second..end).contains(&run.due) { work } else { 0.0 };
        is_stuck |= !course.is_finished();
        *caps.entry(course.held_by).or_insert(0) += 1;
    }
    let [before, after] =
        [0, SAMPLES as usize].map(|from| behind[from..][..SAMPLES as usize].iter().copied().fold(f64::MAX, f64::min));
    let (due, least_growth) = if setup.calendar.is_trace() {
        if part_delayed(setup, courses, second..end) <= LEAST_DELAYED {
            return None;
        }
        (setup.calendar.due_in(second..end).map(RunId::new).map(work_of).sum::<f64>(), LEAST_TRACED_GROWTH)
    } else {
        (delayed.iter().sum(), LEAST_GROWTH)
    };
    let part = (after - before) / due.max(1.0);
    let mut jobs: Vec<JobId> = delayed.ids().filter(|&job| delayed[job] > 0.0).collect();
    jobs.order_by_key(|&job| setup.demands[job].seed);
    jobs.order_by(|&a, &b| delayed[b].total_cmp(&delayed[a]));
    let cap = caps.into_iter().max_by_key(|&(_, runs)| runs).and_then(|(cap, _)| cap);
    let outlasts = |&job: &JobId| {
        let own = setup.calendar.due_in(second..end).map(RunId::new).filter(|&id| setup.calendar.runs[id].job == job);
        setup.demands[job].conduct.overlap == OverlapPolicy::Wait
            && own.map(|id| courses[id].duration()).sum::<Millis>() > end - second
    };
    let outlasting = jobs.iter().copied().filter(outlasts).collect();
    (part > least_growth && !jobs.is_empty()).then_some(Growth { part: part.min(1.0), jobs, outlasting, is_stuck, cap })
}

/// The part of this time that has passed. A run that is refused ends without ever starting.
fn done(time: &Range<Millis>, at: Millis) -> f64 {
    let length = time.end.saturating_sub(time.start).0.max(1);
    if at >= time.end { 1.0 } else { at.saturating_sub(time.start).0 as f64 / length as f64 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_that_never_starts_is_behind_until_it_is_given_up() {
        let refused = Range { start: Millis::NEVER, end: Millis::HOUR };
        assert_eq!([Millis::MINUTE, Millis::HOUR].map(|at| done(&refused, at)), [0.0, 1.0]);
    }
}
