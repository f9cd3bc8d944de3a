//! A scenario on its schedule. `check`, `simulate`, `plan` and `compare` all take their verdict from here.

mod failures;
mod findings;
mod idle;
mod lateness;
mod series;
mod sizes;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use sizes::SizedJobs;

use super::account::Picture;
use super::describe;
use super::diagnosis;
use crate::answer::{
    AllRuns, NightOfLoss, OverTime, Peak, Problem, Replay, ReplayedRun, SimulatedJob, Source, Started, Times,
};
use crate::container::Allocation;
use crate::judge::over_time::{Spread, Summary};
use crate::judge::{Judge, Standard};
use crate::model::{JobId, JobKind, Millis, RunId, Scenario, SizedBy};
use crate::remedy::{Proposal, Prover};
use crate::search::for_sizing;
use crate::simulation::over_time::{Failure, Setup, Trial};

pub struct Judged<'a> {
    sized: &'a SizedJobs,
    pub summary: Summary<'a>,
    night_of_loss: OnceLock<Option<NightOfLoss>>,
}

impl SizedJobs {
    /// Runs the trials, and lets `read` take what it wants from them.
    pub fn judge<T>(&self, failure: Option<Failure>, read: impl FnOnce(&Judged<'_>) -> T) -> T {
        let refused: Vec<JobId> = self.refused.iter().map(|each| each.job).collect();
        let setup = Setup::new(&self.scenario, &refused, failure);
        read(&Judged { sized: self, summary: Summary::new(&setup), night_of_loss: OnceLock::new() })
    }
}

impl Judged<'_> {
    fn setup(&self) -> &Setup<'_> {
        self.summary.experiment.setup
    }

    pub fn trials(&self) -> u32 {
        self.summary.trials
    }

    /// The scenario that was judged, ready to be sized.
    pub fn for_sizing(&self) -> Scenario {
        for_sizing(&self.sized.scenario, Some(&self.summary))
    }

    /// The chance that a run is on time, at the worst place in the cycle.
    pub fn landing(&self) -> f64 {
        if self.summary.experiment.backlog.is_building() { 0.0 } else { 1.0 - self.summary.worst() }
    }

    /// At once in any trial, where they autoscale.
    pub fn most_nodes(&self) -> Option<u32> {
        let cluster = &self.sized.scenario.cluster;
        let spares = cluster.node_total() - self.summary.experiment.nodes.total();
        self.summary.rental.as_ref().filter(|_| cluster.autoscales()).map(|rental| rental.most + spares)
    }

    /// With the fixes that mend them.
    pub fn mended_problems(&self) -> Vec<Problem> {
        let mut problems = self.problems();
        self.mend(&mut problems);
        problems
    }

    /// Returns the fixes that are each enough.
    pub fn mend(&self, problems: &mut [Problem]) -> Vec<Proposal> {
        let judge = Judge::new(Standard::FIX).with_failure(self.setup().failure);
        diagnosis::mend(Prover::meeting(&judge, &self.sized.scenario), problems, &self.sized.refused)
    }

    /// The most executors that each run had. `None` for a job with no run.
    pub fn started(&self, job: JobId) -> Option<Started> {
        self.summary.jobs[job].executors.map(|all| Started { min: all.min as u32, mean: all.mean, max: all.max as u32 })
    }

    /// At the busiest moment, as a part of this cluster, which has the pools that were simulated.
    pub fn picture(&self, whole: &Scenario) -> Option<Picture> {
        Picture::at_busiest(whole, &self.summary)
    }

    pub fn over_time(&self) -> OverTime {
        let summary = &self.summary;
        let setup = self.setup();
        let window = &setup.calendar.window;
        let busy = summary.experiment.record(summary.busy_trial, &summary.experiment.window());
        let focus = self.focus();
        let shown = focus.map(|(trial, ..)| summary.experiment.record(trial, &summary.experiment.window()));
        let peak = runs_at(setup, &busy, summary.peak.at);
        let mut peak_counts = BTreeMap::new();
        peak.iter().for_each(|&(job, _)| *peak_counts.entry(setup.scenario.jobs[job].name.clone()).or_default() += 1);
        let runs = shown.as_ref().unwrap_or(&busy).courses.entries().map(|(id, course)| {
            let run = &setup.calendar.runs[id];
            ReplayedRun {
                job: run.job,
                submitted: setup.submitted(run, course),
                deadline: setup.deadline(run, course),
                course: course.clone(),
            }
        });
        let focus = focus.map(|(_, run, is_late)| (setup.calendar.runs[run].due, is_late));
        let recording = series::Recording::of(summary, &busy);
        let close_ups = recording.close_ups();
        OverTime {
            jobs: setup.times_allowed().entries().map(|(job, &allowed)| self.job(job, allowed)).collect(),
            all_runs: Some(AllRuns {
                count: summary.all_runs.count,
                core_hours: thousandths(summary.all_runs.core_hours),
                on_time: summary.all_runs.on_time,
                wait_s: times(summary.all_runs.wait),
                recorded_wait_s: summary.all_runs.recorded_wait.map(|spread| times(Some(spread))),
            }),
            trials: summary.trials,
            deadlock: summary.deadlocks,
            window: describe::window(setup.scenario),
            peak: Peak {
                at_s: window.seconds_to(summary.peak.at),
                time: window.in_utc(summary.peak.at),
                asked: summary.peak.size,
                share: summary.peak.share,
                runs: peak_counts,
            },
            allocated: recording.allocated(),
            cost: series::bill(summary, &busy),
            night_of_loss: self.night_of_loss().cloned(),
            replay: Some(Arc::new(Replay { clock: window.clone(), runs: runs.collect(), focus, peak, close_ups })),
        }
    }

    /// The trial and the run to show: one that is late too often, or else the tightest of a typical trial.
    fn focus(&self) -> Option<(u32, RunId, bool)> {
        let in_window = |slot| self.setup().calendar.window_time().contains(&self.setup().calendar.slots[slot].due);
        let worst = self.summary.jobs.iter().filter_map(|job| job.worst);
        let worst = worst.filter(|&(chance, slot)| !self.summary.allows(chance) && in_window(slot));
        let late = worst.rev().max_by(|a, b| a.0.total_cmp(&b.0)).and_then(|(_, slot)| self.a_failure(slot));
        late.map(|(trial, run, _)| (trial, run, true)).or(self.summary.tight.map(|(trial, run)| (trial, run, false)))
    }

    fn job(&self, id: JobId, allowed: Option<Millis>) -> SimulatedJob {
        let job = &self.sized.scenario.jobs[id];
        let record = &self.summary.jobs[id];
        let demand = &self.setup().demands[id];
        let got = &demand.allocation;
        let cores = if job.is_sized_by_settings() { demand.cores() } else { 0 };
        let has_one_size = job.is_sized_by_settings() && !got.grows;
        let runtime = job.timing.runtime.as_ref().filter(|_| cores > 0).map(|runtime| crate::answer::RunTime {
            today_cores: (self.sized.sources[id] == Source::Today).then_some(cores),
            allowed_s: allowed.map(Millis::as_seconds),
            ..crate::answer::RunTime::of(runtime, cores)
        });
        SimulatedJob {
            name: job.name.clone(),
            kind: demand.kind,
            team: job.team.clone(),
            runs: record.runs,
            late: record.late,
            late_at_worst: record.worst.map_or(0.0, |(chance, _)| chance),
            slack_s: record.slack.filter(|slack| slack.is_finite()).map(f64::floor),
            on_time: (demand.kind != JobKind::Stream).then_some(record.on_time),
            wait_s: times(record.wait),
            runtime_s: times(record.runtime),
            elapsed_s: times(record.elapsed),
            deadline_s: demand.within.map(Millis::as_seconds),
            delay_s: demand.delay.as_seconds(),
            deadline_at: job.timing.deadline.and_then(|deadline| deadline.clock_time()),
            schedule: job.timing.schedule.as_ref().map(|schedule| schedule.text.to_string()),
            unfinished: record.unfinished,
            failed: record.failed(),
            skipped: record.skipped,
            served: record.served,
            settings: match job.sized_by {
                SizedBy::Settings => self.sized.sources[id],
                SizedBy::Mean => Source::Mean,
                SizedBy::Trace => Source::Trace,
                SizedBy::OneOffRuns => Source::OneOffRuns,
            },
            executors: has_one_size.then_some(demand.most),
            executor_cores: has_one_size.then_some(got.executor.cores),
            heap_mib: got.executor.heap,
            asked: [got.executors.min(demand.idle), demand.most],
            runtime,
            places: job.places.clone(),
            usage: Some(job.usage).filter(|&usage| usage != Default::default()),
        }
    }
}

fn thousandths(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

fn times(spread: Option<Spread>) -> Times {
    Times {
        mean: spread.map(|all| thousandths(all.mean)),
        p95: spread.map(|all| thousandths(all.p95)),
        max: spread.map(|all| thousandths(all.max)),
    }
}

/// The runs and streams that would hold room at this moment if nothing waited, each with all that it may ask for.
fn runs_at(setup: &Setup<'_>, trial: &Trial, at: Millis) -> Vec<(JobId, Allocation)> {
    let going =
        trial.demand(setup).filter(|hold| hold.time.contains(&at)).map(|hold| (hold.job, setup.demand_behind(&hold)));
    going
        .filter(|(_, demand)| demand.most > 0)
        .map(|(job, demand)| (job, demand.allocation.with_executors(demand.most)))
        .collect()
}
