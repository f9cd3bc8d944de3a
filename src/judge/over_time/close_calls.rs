//! The runs that came close to failing, and the excerpts in which to play them again.

use std::collections::BTreeMap;

use crate::model::{Millis, RunId};
use crate::simulation::over_time::{Course, Experiment, Scope};

/// A run that comes less close than this is not looked at again.
const LEAST_CLOSENESS: f64 = 0.5;
/// This part of a run's duration counts as slack that it has lost already, so that one with next to none is close.
const TIGHT_SLACK: f64 = 0.1;

/// The part of its slack that a run lost. It is 1 for one that ends at the last moment.
pub fn closeness(course: &Course, latest_end: Millis) -> f64 {
    let slack = latest_end.saturating_sub(course.unhindered.end);
    let lost = course.finished.saturating_sub(course.unhindered.end);
    let tight = TIGHT_SLACK * course.duration().0.max(1) as f64;
    (lost.0 as f64 + tight) / (slack.0 as f64 + tight)
}

#[derive(Default)]
pub struct CloseCalls {
    /// The closest that each run has come.
    runs: BTreeMap<RunId, f64>,
    /// A stream was short, or drivers deadlocked. Either can build up over any time.
    pub is_anywhere: bool,
}

impl CloseCalls {
    #[inline]
    pub fn note(&mut self, run: RunId, closeness: f64) {
        if closeness >= LEAST_CLOSENESS {
            let closest = self.runs.entry(run).or_default();
            *closest = closest.max(closeness);
        }
    }

    pub fn add(&mut self, other: Self) {
        other.runs.into_iter().for_each(|(run, closeness)| self.note(run, closeness));
        self.is_anywhere |= other.is_anywhere;
    }

    /// The runs that have come at least so close.
    pub fn runs(&self, least: f64) -> impl Iterator<Item = RunId> {
        self.runs.iter().filter(move |&(_, &closeness)| closeness >= least).map(|(&run, _)| run)
    }
}

/// The excerpts that hold these runs, or everything where that is little more. The runs are in the calendar's order.
pub fn scopes_around(experiment: &Experiment<'_>, runs: &[RunId]) -> Vec<Scope> {
    let setup = experiment.setup;
    let due = |run: RunId| setup.calendar.runs[run].due;
    // An excerpt begins a reach before its first run, so runs that are nearer than that share one.
    let sharing = || runs.chunk_by(|&earlier, &later| due(later) - due(earlier) <= setup.reach);
    let length: Millis = sharing().map(|runs| due(runs[runs.len() - 1]) - due(runs[0]) + setup.reach).sum();
    if length > setup.calendar.window.length() {
        return experiment.scopes();
    }
    sharing().map(|runs| experiment.excerpt_of(runs)).collect()
}
