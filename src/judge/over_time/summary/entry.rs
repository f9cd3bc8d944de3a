//! What one trial adds to a summary.

use crate::judge::over_time::groups::Groups;
use crate::judge::over_time::outcome::{Limits, Outcome};
use crate::model::{Millis, RunId, SlotId};
use crate::simulation::over_time::{Experiment, Moment, Setup, Steps, Trial};

/// The slack of a run that fails or does not finish.
pub const NEVER_ENDS: i64 = i64::MIN;

/// How much is taken from a trial. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Outcomes,
    Usage,
    BusiestMoment,
}

/// One trial, with all that can be worked out from it on another thread.
pub struct Entry {
    pub number: u32,
    /// The window, as it was played.
    pub trial: Trial,
    /// A slot for each run or stream that is late, in the window or at a later meeting of schedules.
    pub late: Vec<SlotId>,
    /// Each run that is slow, with the time that it took.
    pub slow: Vec<(SlotId, Millis)>,
    /// Each run that has a deadline, with the milliseconds that it ended before it.
    pub slack: Vec<(SlotId, i64)>,
    pub deadlock: Option<(u32, Millis)>,
    pub groups: Groups,
    pub tightest: Option<(f64, RunId)>,
    /// Where the trial is among those sampled: what is held at each step, and the peak of demand.
    pub usage: Option<(Vec<[f64; 2]>, Moment)>,
    /// When the most is held.
    pub busiest: Option<Millis>,
}

impl Entry {
    pub fn play(limits: &Limits<'_>, experiment: &Experiment<'_>, number: u32, detail: Detail) -> Self {
        let is_sampled = detail >= Detail::Usage;
        let setup = limits.setup;
        let scopes = experiment.scopes();
        let (window, meetings) = scopes.split_first().expect("the window is the first scope");
        let trial = if is_sampled { experiment.record(number, window) } else { experiment.play(number, window) };
        let meetings: Vec<Trial> = meetings.iter().map(|scope| experiment.play(number, scope)).collect();
        let parts = || [&trial].into_iter().chain(&meetings);

        let mut late = Vec::new();
        let mut slow = Vec::new();
        let mut slack = Vec::new();
        for (_, run, slot, course) in parts().flat_map(|part| part.runs(setup)) {
            let (deadline, done) = (setup.deadline(run, course), course.done());
            if deadline != Millis::NEVER && !course.was_skipped() {
                slack.push((slot, if done == Millis::NEVER { NEVER_ENDS } else { deadline.0 as i64 - done.0 as i64 }));
            }
            match limits.outcome(run, course) {
                Outcome::Late(_) => late.push(slot),
                Outcome::Slow(_) if run.group.is_none() => {
                    slow.push((slot, course.finished - setup.ready(run, course)))
                }
                _ => {}
            }
        }
        let is_starved = |stream| parts().any(|part| limits.starvation(stream, part).is_some());
        late.extend(setup.calendar.streams.iter().filter(|&&(stream, _)| is_starved(stream)).map(|&(_, slot)| slot));
        let deadlocked = parts().find(|part| part.deadlocked_drivers > 0);
        let steps = Steps::of(setup.calendar);
        let whole = setup.scenario.cluster.usable_on(&experiment.nodes);
        let holds = if is_sampled { trial.holds(setup) } else { Vec::new() };
        Self {
            number,
            late,
            slow,
            slack,
            deadlock: deadlocked.map(|part| (part.deadlocked_drivers, part.standstill())),
            groups: Groups::in_trial(limits, &trial),
            tightest: tightest_run(setup, &trial),
            usage: is_sampled.then(|| (steps.means(&holds), steps.busiest(trial.demand(setup), whole))),
            busiest: (detail == Detail::BusiestMoment).then(|| steps.busiest(holds.into_iter(), whole).at),
            trial,
        }
    }
}

/// The largest part of its time to its deadline that a run took, and that run.
fn tightest_run(setup: &Setup<'_>, trial: &Trial) -> Option<(f64, RunId)> {
    let parts = trial.runs(setup).filter(|(.., course)| !course.was_skipped()).filter_map(|(id, run, _, course)| {
        let deadline = setup.deadline(run, course);
        let from = if run.deadline == Millis::NEVER { setup.ready(run, course) } else { run.due };
        (deadline != Millis::NEVER).then(|| ((course.finished - from).0 as f64 / (deadline - from).0 as f64, id))
    });
    parts.reduce(|tightest, other| if other.0 > tightest.0 { other } else { tightest })
}
