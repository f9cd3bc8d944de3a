//! Over a day or a week, who waits and for how long? `docs/schedules.md` states the model.
//!
//! A trial is played in three steps.
//!
//! 1. The `timetable` says when each run would start and end if nothing ever waited.
//! 2. `crowding` finds the stretches of it in which some container might not get room.
//! 3. The `clock` plays those stretches on the engine, each until every run is back on its timetable.
//!
//! `backlog` says whether work piles up from cycle to cycle, and `delay` traces one late run to its cause. Whether a
//! trial went well enough is for `judge` to say.

mod backlog;
mod bursts;
mod clock;
mod crowding;
mod delay;
mod demand;
mod fleet;
mod losses;
mod rental;
mod setup;
#[cfg(test)]
mod tests;
mod timetable;
mod trial;
mod unhindered;
mod usage;

use std::ops::{ControlFlow, Range};

use backlog::Backlog;
use clock::Clock;
pub use clock::Snapshot;
use crowding::Crowding;
pub use delay::{Delay, Hindrance};
pub use demand::Demand;
pub use rental::Rental;
pub use setup::{Failure, Setup};
use timetable::Draw;
pub use timetable::{Course, Ending};
pub use trial::{Hold, Trial};
pub use usage::{Moment, STEPS, Steps};

use crate::model::{Millis, NodeCounts, RunId, margin};

/// The part of the calendar that one trial plays.
#[derive(Clone, Debug)]
pub struct Scope {
    /// Nothing is taken to wait before this time, and what is due within it is followed to its end.
    played: Range<Millis>,
    /// The runs that are due in this time have their true courses.
    pub judged: Range<Millis>,
    /// Where there are any, the trial ends when these have. Runs that are still going then pass for punctual.
    awaited: Vec<RunId>,
}

impl Scope {
    fn new(played: Range<Millis>, judged: Range<Millis>) -> Self {
        Self { played, judged, awaited: Vec::new() }
    }
}

/// Trials of a setup on so many nodes of each pool. Each can be played again from its number alone.
pub struct Experiment<'a> {
    pub setup: &'a Setup<'a>,
    pub nodes: NodeCounts,
    crowding: Crowding,
    pub backlog: Backlog,
}

impl<'a> Experiment<'a> {
    /// It assumes that no backlog is carried into the window. `seeking_backlog` finds out.
    pub fn new(setup: &'a Setup<'a>, nodes: NodeCounts) -> Self {
        Self { crowding: Crowding::new(setup, &nodes), setup, nodes, backlog: Backlog::unsought(setup) }
    }

    /// This costs about three trials.
    pub fn seeking_backlog(self) -> Self {
        Self { backlog: Backlog::sought(&self), ..self }
    }

    pub fn window(&self) -> Scope {
        Scope::new(self.backlog.warm_from..self.setup.until, self.setup.calendar.window_time())
    }

    /// The window, and each later meeting of schedules. Between them they hold every run that is judged.
    pub fn scopes(&self) -> Vec<Scope> {
        let calendar = self.setup.calendar;
        let meeting = |time: &Range<Millis>| {
            Scope::new(time.start.saturating_sub(margin(calendar.longest_chain))..time.end, time.clone())
        };
        [self.window()].into_iter().chain(calendar.meetings.times.iter().map(meeting)).collect()
    }

    /// Only the runs that are due in this time, and those just before them. Any longer queue is forgotten, so the
    /// runs fare as well as in the whole window, or a little better.
    pub fn excerpt(&self, judged: Range<Millis>) -> Scope {
        Scope::new(judged.start.saturating_sub(self.setup.reach)..judged.end, judged)
    }

    /// The excerpt that holds these runs, and ends with the last of them. There are some, in the calendar's order.
    pub fn excerpt_of(&self, runs: &[RunId]) -> Scope {
        let [first, last] = [runs[0], runs[runs.len() - 1]].map(|run| self.setup.calendar.runs[run].due);
        Scope { awaited: runs.into(), ..self.excerpt(first..last + Millis(1)) }
    }

    fn clock<'c>(&'c self, trial: u32, scope: &'c Scope) -> Clock<'c> {
        Clock::new(self, Draw::Trial(trial), scope)
    }

    pub fn play(&self, trial: u32, scope: &Scope) -> Trial {
        self.clock(trial, scope).run()
    }

    /// Now and then `look` is shown the trial so far and the time, and may give it up.
    pub fn play_watched<T>(
        &self,
        trial: u32,
        scope: &Scope,
        look: impl FnMut(&Trial, Millis) -> ControlFlow<T>,
    ) -> ControlFlow<T, Trial> {
        self.clock(trial, scope).run_watched(look)
    }

    /// With what each run held, and when.
    pub fn record(&self, trial: u32, scope: &Scope) -> Trial {
        self.clock(trial, scope).recording().run()
    }

    /// The window, recorded, and with the nodes that each job is charged for.
    pub fn meter(&self, trial: u32) -> Trial {
        self.clock(trial, &self.window()).recording().metering().run()
    }

    pub fn snapshot(&self, trial: u32, at: Millis) -> Snapshot {
        self.clock(trial, &self.window()).snapshot(at)
    }
}
