//! Each run's duration in one trial, and when it would start and end if nothing ever waited for room.
//!
//! Every draw is a hash of the trial, the job's name and the time at which the run is due. So a run has the same duration on
//! any cluster, with any split, and whatever else was simulated before it.

use std::ops::{Index, IndexMut, Range};

use super::Setup;
use crate::model::{CapId, Id, Millis, RunId};

#[derive(Clone, Copy, Debug)]
pub enum Draw {
    Trial(u32),
    /// Every run takes the middle of its range.
    Mean,
    Longest,
}

impl Draw {
    pub fn seed(self, seed: u64) -> u64 {
        mixed(mixed(seed) ^ if let Self::Trial(trial) = self { trial.into() } else { u64::MAX })
    }
}

/// SplitMix64's step.
pub fn mixed(number: u64) -> u64 {
    let number = number.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let number = (number ^ number >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ number >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ number >> 31
}

/// From 0 up to 1.
pub fn fraction(seed: u64) -> f64 {
    f64::from((seed >> 32) as u32) / (f64::from(u32::MAX) + 1.0)
}

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    /// It did its work, or has not ended.
    #[default]
    Plain,
    /// An earlier run of its job was going, or the run that triggers it was skipped.
    Skipped,
    /// Its last driver went with its node.
    Lost,
    /// A quota turned its last driver away.
    Refused,
    /// A run that it waits for failed.
    Abandoned,
}

/// What became of one run. What did not happen is at `NEVER`.
#[derive(Clone, Debug)]
pub struct Course {
    /// When it would have run if nothing waited.
    pub unhindered: Range<Millis>,
    pub(super) seed: u64,
    /// When nothing but room held it back.
    pub queued: Millis,
    /// When it got its first executor, or the first container that works.
    pub started: Millis,
    /// When it first had all its executors.
    pub filled: Millis,
    pub finished: Millis,
    /// The most that it had.
    pub executors: u32,
    /// Its driver was not admitted when it asked.
    pub was_held_back: bool,
    /// The cap that it last waited for.
    pub held_by: Option<CapId>,
    pub ending: Ending,
}

impl Course {
    fn on_time(unhindered: Range<Millis>, seed: u64, executors: u32) -> Self {
        let Range { start, end } = unhindered;
        Self {
            unhindered,
            seed,
            queued: start,
            started: start,
            filled: start,
            finished: end,
            executors,
            was_held_back: false,
            held_by: None,
            ending: Ending::Plain,
        }
    }

    pub(super) fn put_on_time(&mut self, executors: u32) {
        *self = Self::on_time(self.unhindered.clone(), self.seed, executors);
    }

    pub(super) fn put_off(&mut self) {
        [self.queued, self.started, self.filled, self.finished] = [Millis::NEVER; 4];
        self.executors = 0;
    }

    /// How long it takes at full pace.
    pub fn duration(&self) -> Millis {
        self.unhindered.end - self.unhindered.start
    }

    pub fn is_finished(&self) -> bool {
        self.finished != Millis::NEVER
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.ending, Ending::Lost | Ending::Refused | Ending::Abandoned)
    }

    pub fn was_skipped(&self) -> bool {
        self.ending == Ending::Skipped
    }

    pub fn has_done_its_work(&self) -> bool {
        self.is_finished() && self.ending == Ending::Plain
    }

    /// When its work was done. `NEVER` for a run that failed or is stuck.
    pub fn done(&self) -> Millis {
        if self.has_failed() { Millis::NEVER } else { self.finished }
    }
}

/// The courses of a range of the calendar's runs. All before it have finished.
#[derive(Clone, Debug)]
pub struct Courses {
    draw: Draw,
    seed: u64,
    first: usize,
    courses: Vec<Course>,
}

impl Courses {
    /// The timetable of the runs that are due in this time.
    pub(super) fn timetable(setup: &Setup<'_>, draw: Draw, due: Range<Millis>) -> Self {
        let runs = setup.calendar.due_in(due);
        let mut all =
            Self { draw, seed: draw.seed(setup.scenario.search.seed), first: runs.start, courses: Vec::new() };
        all.extend(setup, runs.end);
        all
    }

    /// Adds the timetable of the runs that come before this place in the calendar.
    pub(super) fn extend(&mut self, setup: &Setup<'_>, end: usize) {
        let calendar = setup.calendar;
        let runs = self.indices().end..end;
        self.courses.reserve(runs.len());
        for id in runs.map(RunId::new) {
            let run = &calendar.runs[id];
            let demand = setup.demand(run);
            // A trace may have two runs of a job at one time.
            let when =
                if calendar.is_trace() { id.index() as u64 } else { run.due.0.wrapping_sub(calendar.window.opens.0) };
            let seed = mixed(self.seed ^ when.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ demand.seed);
            let [shortest, longest] = demand.duration;
            let part = match self.draw {
                Draw::Trial(_) => seed >> 32,
                Draw::Mean => 1 << 31,
                Draw::Longest => 1 << 32,
            };
            let drawn = shortest + Millis(((u128::from((longest - shortest).0) * u128::from(part)) >> 32) as u64);
            let duration = run.duration.map_or(drawn, |traced| traced.times(demand.slowdown));
            let earlier = run.after.iter().filter_map(|&earlier| self.get(earlier));
            let ready = earlier.map(|earlier| earlier.unhindered.end).max().unwrap_or_default();
            let start = run.released(ready, demand.delay);
            self.courses.push(Course::on_time(start..start + duration, seed, demand.most));
        }
    }

    pub fn get(&self, run: RunId) -> Option<&Course> {
        self.courses.get(run.index().checked_sub(self.first)?)
    }

    pub fn entries(&self) -> impl Iterator<Item = (RunId, &Course)> + Clone {
        (self.first..).map(RunId::new).zip(&self.courses)
    }

    pub(super) fn indices(&self) -> Range<usize> {
        self.first..self.first + self.courses.len()
    }
}

impl Index<RunId> for Courses {
    type Output = Course;
    fn index(&self, run: RunId) -> &Course {
        &self.courses[run.index() - self.first]
    }
}

impl IndexMut<RunId> for Courses {
    fn index_mut(&mut self, run: RunId) -> &mut Course {
        &mut self.courses[run.index() - self.first]
    }
}
