//! Every run that is simulated, and which runs wait for which. It is the same in every trial.
//!
//! A *run* is one time that a job is due. A *slot* is where a run stands in the cycle, such as one job at 01:00.
//! Lateness is judged in each slot, so that 23 good runs cannot hide the one that is late every night.

mod meetings;
mod runs;
mod schedules;
mod traced;

use std::collections::HashMap;
use std::ops::Range;

use meetings::Meetings;
pub use meetings::joined;

use super::{
    Cycle, Deadline, GroupId, Id, JobId, JobKind, Millis, Per, PerJob, ProfileId, Scenario, Timing, Window,
    dependency_order, id_type,
};

id_type!(RunId, SlotId);

pub const MAX_RUNS: usize = 2_000_000;
/// Runs that are due within this time of a run can be in its way, or within twice the longest chain of jobs.
const LEAST_MARGIN: Millis = Millis(12 * Millis::HOUR.0);

#[derive(Clone, Debug)]
pub struct Run {
    pub job: JobId,
    /// For one that others trigger, it is when the last of the runs that lead to it is due.
    pub due: Millis,
    /// The duration that a trace gives it, in place of its job's.
    pub duration: Option<Millis>,
    /// How its row of a trace differs from its job's settings, if it does.
    pub profile: Option<ProfileId>,
    /// Only the runs of a trace have a group.
    pub group: Option<GroupId>,
    /// It is submitted when the runs that it waits for have finished.
    pub is_triggered: bool,
    /// `None` for a run that is not judged.
    pub slot: Option<SlotId>,
    /// `NEVER` where it has none, or has one that counts from when it is triggered.
    pub deadline: Millis,
    /// The runs that it waits for.
    pub after: Box<[RunId]>,
    /// The runs that wait for it.
    pub followers: Vec<RunId>,
}

impl Run {
    pub fn new(job: JobId, due: Millis) -> Self {
        Self {
            job,
            due,
            duration: None,
            profile: None,
            group: None,
            is_triggered: false,
            slot: None,
            deadline: Millis::NEVER,
            after: Box::default(),
            followers: Vec::new(),
        }
    }

    /// When it is submitted with this delay, where the runs that it waits for have all ended by `ready`.
    pub fn released(&self, ready: Millis, delay: Millis) -> Millis {
        if self.is_triggered { ready.max(self.due) + delay } else { ready.max(self.due + delay) }
    }
}

#[derive(Clone, Debug)]
pub struct Slot {
    pub job: JobId,
    /// When its first run is due.
    pub due: Millis,
    pub runs: u32,
}

#[derive(Clone, Debug)]
pub struct Calendar {
    pub window: Window,
    /// Times after the window that are judged too.
    pub meetings: Meetings,
    /// Whole cycles from the window's start, which a bill is of. They may end after a window that is short.
    pub billed: Range<Millis>,
    /// By when they are due, and each after those that it waits for. A stream has none.
    pub runs: Per<RunId, Run>,
    /// A stream has one.
    pub slots: Per<SlotId, Slot>,
    pub streams: Vec<(JobId, SlotId)>,
    /// `None` for a trace, whose runs that are due together come in the order listed.
    pub cycle: Option<Cycle>,
    /// Where two long stretches begin, meet and end. A backlog that is larger all through the second is building.
    pub backlog_marks: Option<[Millis; 3]>,
    /// The time that the longest chain of jobs takes where nothing waits.
    pub longest_chain: Millis,
    /// Runs were left out, so that there are no more than `MAX_RUNS`.
    pub is_cut: bool,
}

impl Calendar {
    fn unslotted(scenario: &Scenario, window: Window, runs: Per<RunId, Run>) -> Self {
        Self {
            billed: window.opens..window.closes,
            window,
            meetings: Meetings::default(),
            runs,
            slots: Per::default(),
            streams: Vec::new(),
            cycle: None,
            backlog_marks: None,
            longest_chain: longest_chain(scenario),
            is_cut: false,
        }
    }

    /// Gives each run that is judged its slot and its deadline.
    fn slotted(mut self, scenario: &Scenario) -> Self {
        let judged = [self.window_time()].into_iter().chain(self.meetings.times.clone());
        let judged: Vec<Range<usize>> = judged.map(|time| self.due_in(time)).collect();
        let window = &self.window;
        let mut known = HashMap::new();
        for id in judged.into_iter().flatten().map(RunId::new) {
            let run = &mut self.runs[id];
            let since = (run.due - window.opens).0;
            let position = match self.cycle {
                Some(cycle) if cycle.is_exact => since % cycle.length.0,
                Some(_) => since,
                // A trace has no schedule to go by, so the runs of one hour of the day stand together.
                None => window.moment(run.due).map_or(since / Millis::HOUR.0 % 24, |moment| moment.hour() as u64),
            };
            let new_slot = || self.slots.push(Slot { job: run.job, due: run.due, runs: 0 });
            let slot = *known.entry((run.job, position)).or_insert_with(new_slot);
            self.slots[slot].runs += 1;
            run.slot = Some(slot);
            run.deadline = match scenario.jobs[run.job].timing.deadline {
                Some(Deadline::Within(length)) if !run.is_triggered => run.due + length,
                Some(Deadline::By(time)) => window.next(time, run.due).unwrap_or(Millis::NEVER),
                _ => Millis::NEVER,
            };
        }
        let streams = |timing: &Timing| timing.kind() == JobKind::Stream && !timing.is_suspended;
        for &job in scenario.by_name.iter().filter(|&&job| streams(&scenario.jobs[job].timing)) {
            self.streams.push((job, self.slots.push(Slot { job, due: window.opens, runs: 1 })));
        }
        self
    }

    /// When the window's runs are due. A trace's last run may take no time, and so be due as the window closes.
    pub fn window_time(&self) -> Range<Millis> {
        self.window.opens..self.window.closes + Millis(self.is_trace().into())
    }

    /// Where charts end. With nothing before the window, nothing comes round again, so runs are shown to their end.
    pub fn horizon(&self) -> Millis {
        let is_once = self.window.opens == Millis::ZERO && !self.is_trace();
        if is_once { self.window.closes.max(self.longest_chain) } else { self.window.closes }
    }

    pub fn is_trace(&self) -> bool {
        self.cycle.is_none()
    }

    /// A calendar has when runs are due. Only the meetings of schedules that seldom meet depend on a delay, through
    /// the longest chain.
    pub(super) fn allows_the_delays_of(&self, scenario: &Scenario) -> bool {
        self.cycle.is_none_or(|cycle| cycle.is_exact) || self.longest_chain == longest_chain(scenario)
    }

    /// The runs that are due in this time.
    pub fn due_in(&self, time: Range<Millis>) -> Range<usize> {
        self.due_before(time.start)..self.due_before(time.end)
    }

    /// How many runs are due before this moment.
    pub fn due_before(&self, at: Millis) -> usize {
        self.runs.partition_point(|run| run.due < at)
    }

    /// How many runs each job has in the window. A stream has one.
    pub fn run_counts(&self, scenario: &Scenario) -> PerJob<usize> {
        let mut counts = scenario.jobs.map(|_| 0);
        for slot in self.slots.iter().filter(|slot| self.window_time().contains(&slot.due)) {
            counts[slot.job] += slot.runs as usize;
        }
        counts
    }

    /// The window's runs.
    pub fn judged(&self) -> impl Iterator<Item = (RunId, &Run, SlotId)> {
        self.judged_in(self.window_time())
    }

    pub fn judged_in(&self, time: Range<Millis>) -> impl Iterator<Item = (RunId, &Run, SlotId)> {
        self.due_in(time).map(RunId::new).filter_map(|id| Some((id, &self.runs[id], self.runs[id].slot?)))
    }
}

/// How long before and after a run others can be due and still be in its way, where runs last for up to `longest`.
pub fn margin(longest: Millis) -> Millis {
    (longest * 2).max(LEAST_MARGIN)
}

fn in_dependency_order(scenario: &Scenario) -> Vec<JobId> {
    dependency_order(&scenario.jobs.map(|job| &job.timing.after[..])).expect("a cycle of jobs is refused")
}

fn longest_chain(scenario: &Scenario) -> Millis {
    scenario.longest_chain(|job| scenario.jobs[job].timing.longest())
}

impl Scenario {
    /// From when a chain is due until it ends, with its delays, where each job takes this `time` and nothing waits.
    pub(crate) fn longest_chain(&self, time: impl Fn(JobId) -> Millis) -> Millis {
        let mut ends = self.jobs.map(|_| Millis::ZERO);
        for job in in_dependency_order(self) {
            let timing = &self.jobs[job].timing;
            let earlier = timing.after.iter().map(|&earlier| ends[earlier]).max().unwrap_or_default();
            ends[job] = earlier + timing.delay + time(job);
        }
        ends.into_iter().max().unwrap_or_default()
    }
}
