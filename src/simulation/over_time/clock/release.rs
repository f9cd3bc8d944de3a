//! When a run is queued: once it is due, the runs that it waits for have ended, and its delay is over. Where runs of
//! its job may not overlap, it then waits for its turn, or is skipped.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use super::Clock;
use crate::model::{Id, JobId, Millis, OverlapPolicy, RunId};
use crate::simulation::over_time::Ending;

/// The jobs whose runs may not overlap and that have one going, each with the runs that wait for their turn.
pub type Turns = BTreeMap<JobId, VecDeque<RunId>>;

impl Clock<'_> {
    pub(super) fn queue_what_is_due(&mut self) {
        let now = self.now;
        while self.next_due() == now {
            let run = RunId::new(self.due);
            self.due += 1;
            if self.due > self.trial.courses.indices().end {
                self.trial.courses.extend(self.setup, self.due);
            }
            if self.release_time(run) == now {
                self.queue(run);
            } else {
                self.hold(run);
                self.release(run);
            }
        }
        while let Some(&Reverse((at, run))) = self.releases.peek().filter(|first| first.0.0 == now) {
            self.releases.pop();
            self.count_behind(Some(run), at != self.trial.courses[run].unhindered.start, false);
            self.queue(run);
        }
    }

    /// `NEVER` while some run that it waits for is going.
    fn release_time(&self, id: RunId) -> Millis {
        let run = &self.setup.calendar.runs[id];
        let earlier = run.after.iter().filter_map(|&earlier| self.trial.courses.get(earlier));
        let ready = earlier.map(|course| course.finished).max().unwrap_or_default();
        if ready > self.now { Millis::NEVER } else { run.released(ready, self.setup.demands[run.job].delay) }
    }

    /// A run that is held is queued when its delay ends, if nothing else holds it.
    pub(super) fn release(&mut self, run: RunId) {
        let at = self.release_time(run).max(self.now);
        if at != Millis::NEVER {
            self.count_behind(Some(run), false, at != self.trial.courses[run].unhindered.start);
            self.releases.push(Reverse((at, run)));
        }
    }

    pub(super) fn hold(&mut self, run: RunId) {
        self.trial.courses[run].put_off();
        self.held.push(run);
    }

    fn queue(&mut self, id: RunId) {
        let course = &mut self.trial.courses[id];
        course.put_off();
        course.queued = self.now;
        let run = &self.setup.calendar.runs[id];
        let mut earlier = run.after.iter().filter_map(|&earlier| self.trial.courses.get(earlier));
        if earlier.clone().any(|earlier| earlier.has_failed()) {
            self.end(id, Ending::Abandoned);
        } else if run.is_triggered && earlier.any(|earlier| earlier.was_skipped()) {
            self.end(id, Ending::Skipped);
        } else if self.takes_its_turn(id) {
            self.ready.push(id);
        }
    }

    /// False where it must wait for an earlier run of its job, or is skipped for one.
    pub(super) fn takes_its_turn(&mut self, run: RunId) -> bool {
        let job = self.setup.calendar.runs[run].job;
        let policy = self.setup.demands[job].conduct.overlap;
        if policy == OverlapPolicy::Allow {
            return true;
        }
        let Some(waiting) = self.turns.get_mut(&job) else {
            self.turns.insert(job, VecDeque::new());
            return true;
        };
        let course = &mut self.trial.courses[run];
        let queued = course.queued;
        course.put_off();
        course.queued = queued;
        if policy == OverlapPolicy::Skip {
            self.end(run, Ending::Skipped);
        } else {
            waiting.push_back(run);
            self.held.push(run);
            self.count_behind(Some(run), false, true);
        }
        false
    }

    /// This run has left the engine, so the next of its job may go.
    pub(super) fn pass_the_turn(&mut self, run: RunId) {
        let job = self.setup.calendar.runs[run].job;
        let Some(waiting) = self.turns.get_mut(&job) else { return };
        if let Some(next) = waiting.pop_front() {
            self.count_behind(Some(next), true, false);
            self.ready.push(next);
        } else {
            self.turns.remove(&job);
        }
    }

    pub(super) fn end(&mut self, run: RunId, ending: Ending) {
        let course = &mut self.trial.courses[run];
        (course.finished, course.ending) = (self.now, ending);
        if course.has_failed() {
            // Its room and its followers' are free when the timetable says otherwise, so nothing more is skipped.
            self.stretches = vec![self.now..self.horizon];
        }
        for &follower in &self.setup.calendar.runs[run].followers {
            if follower.index() < self.due {
                self.release(follower);
            }
        }
    }
}
