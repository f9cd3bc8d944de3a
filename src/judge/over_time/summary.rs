//! What all the trials on one cluster add up to: the verdict, and the figures behind it.

mod entry;
mod ledger;

use entry::{Detail, Entry};
use ledger::Ledger;
use rayon::prelude::*;

use super::outcome::{Limits, Outcome};
use super::{Spread, trial_count, trials_within};
use crate::model::{Allowance, Group, JobId, Millis, Per, PerJob, RunId, Service, SlotId};
use crate::simulation::over_time::{Experiment, Moment, Rental, Setup, Trial};

/// Trials whose runs are held in memory at once.
const BATCH: usize = 8;
/// Percentiles, allocation and the peak are from the trials that this much work pays for. All else is from all.
const SAMPLED_WORK: u64 = 1_000_000;
const FEWEST_SAMPLED: u32 = 12;
/// The busiest moment is found in up to so many of those, and in a dear scenario in only the fewest.
const BUSIEST_TRIALS: [u32; 2] = [3, 40];
/// A backlog settles the verdict, so its figures get only this much work.
const BACKLOG_WORK: u64 = 2_000_000;

/// Fractions are of its runs in all trials, and times are in seconds. A stream has one run in each trial.
#[derive(Clone, Debug)]
pub struct JobRecord {
    /// How many it has in the window.
    pub runs: usize,
    /// The part that is past its deadline, unfinished or starved.
    pub late: f64,
    /// The same in its worst slot, and that slot.
    pub worst: Option<(f64, SlotId)>,
    /// The least of its slots'.
    pub slack: Option<f64>,
    pub unfinished: f64,
    /// The parts whose last driver was lost or was refused, and that waited for a run that failed.
    pub lost: f64,
    pub refused: f64,
    pub abandoned: f64,
    pub skipped: f64,
    /// The part that is on time.
    pub on_time: f64,
    pub wait: Option<Spread>,
    pub runtime: Option<Spread>,
    /// From submission to finish.
    pub elapsed: Option<Spread>,
    /// The most that a run had, or the fewest that a stream had.
    pub executors: Option<Spread>,
    /// The part of the executors that a stream or a session wanted, and got.
    pub served: Option<f64>,
}

impl JobRecord {
    pub fn failed(&self) -> f64 {
        self.lost + self.refused + self.abandoned
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SlotRecord {
    /// The part of its runs that is past its deadline, unfinished or starved.
    pub late: f64,
    /// The first trial in which one is.
    pub first_failure: Option<u32>,
    /// The seconds before their deadline by which its runs end, but for those that the confidence lets be late.
    pub slack: Option<f64>,
}

/// The runs of the window, taken together.
pub struct AllRuns {
    pub count: u64,
    pub core_hours: f64,
    pub on_time: f64,
    pub wait: Option<Spread>,
    pub recorded_wait: Option<Spread>,
}

/// Runs that miss the standard of service, though not by a deadline.
#[derive(Clone, Debug)]
pub enum Slow {
    /// In its worst slot, only this part of a job's runs are `on_time`. All but a few end within `time`.
    Job {
        job: JobId,
        on_time: f64,
        time: Millis,
    },
    Group(Group, Service),
}

pub struct Summary<'a> {
    /// After the worst loss of the spare nodes.
    pub experiment: Experiment<'a>,
    pub trials: u32,
    pub jobs: PerJob<JobRecord>,
    pub slots: Per<SlotId, SlotRecord>,
    pub all_runs: AllRuns,
    pub slow: Vec<Slow>,
    /// The fraction of trials that ended in a deadlock.
    pub deadlocks: f64,
    /// The first such trial's drivers, and when its last run finished.
    pub a_deadlock: Option<(u32, Millis)>,
    /// Millicores and MiB at each step.
    pub usage: Vec<[Spread; 2]>,
    /// The peak of demand, in a trial whose peak is at least as high as that of `confidence` of them.
    pub peak: Moment,
    pub busy_trial: u32,
    /// For a few trials, the moment at which the most is held.
    pub busiest_moments: Vec<(u32, Millis)>,
    /// Only where nodes come and go.
    pub rental: Option<Rental>,
    /// Where there are deadlines: the median trial by its run that comes nearest to one, and that run.
    pub tight: Option<(u32, RunId)>,
}

impl<'a> Summary<'a> {
    pub fn new(setup: &'a Setup<'a>) -> Self {
        let badness =
            |summary: &Self| (summary.experiment.backlog.is_building(), summary.worst().to_bits(), summary.slow.len());
        let worst = setup.experiments().map(Self::of_trials).max_by_key(badness);
        worst.expect("there is always a way to lose the spare nodes")
    }

    fn of_trials(experiment: Experiment<'a>) -> Self {
        let setup = experiment.setup;
        let experiment = experiment.seeking_backlog();
        let trials =
            if experiment.backlog.is_building() { trials_within(setup, BACKLOG_WORK, 1) } else { trial_count(setup) };
        let sampled = trials_within(setup, SAMPLED_WORK, FEWEST_SAMPLED);
        let watched = trials_within(setup, SAMPLED_WORK, BUSIEST_TRIALS[0]).min(BUSIEST_TRIALS[1]);
        let detail = |trial: u32| match trial {
            _ if trial < watched => Detail::BusiestMoment,
            _ if trial < sampled => Detail::Usage,
            _ => Detail::Outcomes,
        };
        let limits = Limits::new(setup);
        let mut ledger = Ledger::new(&limits, trials);
        for batch in (0..trials).collect::<Vec<_>>().chunks(BATCH) {
            let played = batch.par_iter().map(|&trial| Entry::play(&limits, &experiment, trial, detail(trial)));
            played.collect::<Vec<_>>().into_iter().for_each(|entry| ledger.add(entry));
        }
        ledger.close(experiment)
    }

    /// The highest chance of a run failing in one slot, or of a deadlock.
    pub fn worst(&self) -> f64 {
        self.slots.iter().map(|slot| slot.late).fold(self.deadlocks, f64::max)
    }

    /// Whether the confidence allows this chance of failing.
    pub fn allows(&self, chance: f64) -> bool {
        chance <= 1.0 - self.experiment.setup.scenario.search.confidence + 1e-9
    }

    pub fn holds(&self) -> bool {
        self.allows(self.worst()) && !self.experiment.backlog.is_building()
    }

    /// What sizing allows those that are slow here. A cluster that does not hold is no level to keep.
    pub fn allowance(&self) -> Allowance {
        let mut allowance = Allowance::default();
        if !self.holds() {
            return allowance;
        }
        for slow in &self.slow {
            match slow {
                Slow::Job { job, time, .. } => drop(allowance.jobs.insert(*job, *time)),
                Slow::Group(group, service) => drop(allowance.groups.insert(group.clone(), *service)),
            }
        }
        allowance
    }

    /// The first trial in which this slot fails: its number, and the part of it that has the slot, as recorded.
    pub fn first_failure(&self, slot: SlotId) -> Option<(u32, Trial)> {
        let number = self.slots[slot].first_failure?;
        let due = self.experiment.setup.calendar.slots[slot].due;
        let scope = self.experiment.scopes().into_iter().find(|scope| scope.judged.contains(&due))?;
        Some((number, self.experiment.record(number, &scope)))
    }

    /// A run of this slot that is late in the trial.
    pub fn late_run(&self, slot: SlotId, trial: &Trial) -> Option<RunId> {
        let limits = Limits::new(self.experiment.setup);
        let mut runs = trial.runs(limits.setup).filter(|&(_, _, own, _)| own == slot);
        runs.find(|(_, run, _, course)| matches!(limits.outcome(run, course), Outcome::Late(_))).map(|(id, ..)| id)
    }
}
