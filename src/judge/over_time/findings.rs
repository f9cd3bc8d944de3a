//! What one trial shows: who failed, and who came close to it.

use super::close_calls::{CloseCalls, closeness};
use super::groups::Groups;
use super::outcome::Limits;
use crate::judge::Standard;
use crate::model::{Millis, RunId, SlotId};
use crate::simulation::over_time::Trial;

/// One run or stream that fails in one trial. A deadlock has neither a slot nor a run.
#[derive(Clone, Copy)]
pub struct Miss {
    pub slot: Option<SlotId>,
    pub run: Option<RunId>,
    pub at: Millis,
    pub by: Millis,
}

/// What one trial showed.
#[derive(Default)]
pub struct Findings {
    pub misses: Vec<Miss>,
    pub close_calls: CloseCalls,
    pub groups: Groups,
    /// Only of a whole window.
    pub hints_at_a_backlog: bool,
}

pub fn findings(limits: &Limits<'_>, standard: Standard, trial: &Trial) -> Findings {
    let setup = limits.setup;
    let mut found = Findings::default();
    for (id, run, slot, course) in trial.runs(setup).filter(|(.., course)| !course.was_skipped()) {
        let latest_end = limits.latest_end(run, course, standard);
        let by =
            if course.done() == Millis::NEVER { Millis::NEVER } else { course.finished.saturating_sub(latest_end) };
        if by > Millis::ZERO {
            found.misses.push(Miss { slot: Some(slot), run: Some(id), at: run.due, by });
            found.close_calls.note(id, 1.0);
        } else if latest_end != Millis::NEVER {
            found.close_calls.note(id, closeness(course, latest_end));
        }
    }
    for &(stream, slot) in &setup.calendar.streams {
        let began = trial.shortages[stream].began;
        found.close_calls.is_anywhere |= began.is_some();
        if let Some(by) = limits.starvation(stream, trial) {
            found.misses.push(Miss { slot: Some(slot), run: None, at: began.unwrap_or(trial.judged.start), by });
        }
    }
    // A driver may be lost at any time, and a run that loses it need not have come close before.
    found.close_calls.is_anywhere |= setup.can_lose_drivers();
    if trial.deadlocked_drivers > 0 {
        found.close_calls.is_anywhere = true;
        found.misses.push(Miss {
            slot: None,
            run: None,
            at: trial.standstill().min(trial.judged.end),
            by: Millis::NEVER,
        });
    }
    if standard.keeps_runs_on_time {
        found.groups = Groups::in_trial(limits, trial);
    }
    found.hints_at_a_backlog = trial.judged == setup.calendar.window_time() && trial.hints_at_a_backlog(setup);
    found
}
