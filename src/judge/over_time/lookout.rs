//! A trace on far too few nodes is the slowest of all to play, and is seen to fail long before its end.

use std::ops::ControlFlow;

use super::outcome::Limits;
use crate::model::{Group, GroupId, Id, Millis, Per, RunId, Trace};
use crate::simulation::over_time::Trial;

/// No other trial makes up for one in which a group has this many times the slow runs that it may, and so many more.
const HOPELESS_TIMES: f64 = 1.5;
const HOPELESS_MARGIN: f64 = 50.0;

/// Counts the slow runs of one trial while it is played.
pub struct Lookout<'a> {
    limits: &'a Limits<'a>,
    trace: &'a Trace,
    /// How many more slow runs each group may have before it is hopeless.
    left: Per<GroupId, f64>,
    /// So many runs have come due, and these of them were still going and in time at the last look.
    seen: usize,
    going: Vec<RunId>,
}

impl<'a> Lookout<'a> {
    /// `None` where there is no trace.
    pub fn new(limits: &'a Limits<'a>) -> Option<Self> {
        let scenario = limits.setup.scenario;
        let trace = scenario.period.trace.as_deref()?;
        let may_be_slow = trace.groups.map(|group| {
            let today = scenario.period.allowance.as_ref().and_then(|allowance| allowance.groups.get(group));
            1.0 - today.map_or(1.0, |today| today.by_number).min(scenario.search.on_time)
        });
        let mut left = trace.groups.map(|_| HOPELESS_MARGIN);
        for group in limits.setup.calendar.runs.iter().filter_map(|run| run.group) {
            left[group] += HOPELESS_TIMES * may_be_slow[group];
        }
        Some(Self { limits, trace, left, seen: 0, going: Vec::new() })
    }

    /// Breaks with a group that cannot be on time any more.
    pub fn look(&mut self, trial: &Trial, now: Millis) -> ControlFlow<&'a Group> {
        let calendar = self.limits.setup.calendar;
        let due = calendar.due_before(now);
        self.going.extend((self.seen..due).map(RunId::new));
        self.seen = due;
        for id in std::mem::take(&mut self.going) {
            let (run, course) = (&calendar.runs[id], &trial.courses[id]);
            let Some(group) = run.group else { continue };
            if course.finished.min(now) > self.limits.on_time_until(run, course) {
                self.left[group] -= 1.0;
            } else if !course.is_finished() {
                self.going.push(id);
            }
            if self.left[group] < 0.0 {
                return ControlFlow::Break(&self.trace.groups[group]);
            }
        }
        ControlFlow::Continue(())
    }
}
