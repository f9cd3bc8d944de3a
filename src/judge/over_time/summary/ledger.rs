//! The running totals from which a summary is made.

use std::collections::{BTreeMap, BinaryHeap};

use super::entry::{Entry, NEVER_ENDS};
use super::{AllRuns, JobRecord, SlotRecord, Slow, Summary};
use crate::judge::Standard;
use crate::judge::over_time::groups::{Groups, Punctuality};
use crate::judge::over_time::outcome::Limits;
use crate::judge::over_time::samples::Samples;
use crate::model::{Group, JobKind, Millis, Per, PerJob, RunId, SlotId};
use crate::simulation::over_time::{Ending, Experiment, Moment, Rental, STEPS, Setup, Trial};
use crate::simulation::quantile;
use crate::sorting::StableSort;

#[derive(Clone, Default)]
struct JobTotals {
    unfinished: u64,
    lost: u64,
    refused: u64,
    abandoned: u64,
    skipped: u64,
    punctuality: Punctuality,
    waits: Samples,
    runtimes: Samples,
    elapsed: Samples,
    executors: Samples,
    /// In executor-milliseconds.
    wanted: f64,
    lacked: f64,
}

pub struct Ledger<'l> {
    limits: &'l Limits<'l>,
    jobs: PerJob<JobTotals>,
    /// How many of each slot's runs were late, and in which trial first.
    late: Per<SlotId, (u32, Option<u32>)>,
    slow: BTreeMap<SlotId, Vec<Millis>>,
    /// Each slot's least slacks: one more of them than its runs that may be late.
    least_slacks: Per<SlotId, BinaryHeap<i64>>,
    trials: u32,
    groups: Groups,
    waits: Samples,
    usage: Vec<[Samples; 2]>,
    rental: Option<Rental>,
    peaks: Vec<(Moment, u32)>,
    busiest_moments: Vec<(u32, Millis)>,
    deadlocks: Vec<(u32, Millis)>,
    tightest: Vec<(f64, (u32, RunId))>,
}

impl<'l> Ledger<'l> {
    pub fn new(limits: &'l Limits<'l>, trials: u32) -> Self {
        let Setup { scenario, calendar, .. } = limits.setup;
        Self {
            limits,
            jobs: scenario.jobs.map(|_| JobTotals::default()),
            late: calendar.slots.map(|_| (0, None)),
            slow: BTreeMap::new(),
            least_slacks: calendar.slots.map(|_| BinaryHeap::new()),
            trials,
            groups: Groups::default(),
            waits: Samples::default(),
            usage: vec![Default::default(); STEPS],
            rental: scenario.cluster.is_elastic().then(Rental::default),
            peaks: Vec::new(),
            busiest_moments: Vec::new(),
            deadlocks: Vec::new(),
            tightest: Vec::new(),
        }
    }

    pub fn add(&mut self, entry: Entry) {
        self.add_runs(&entry.trial, entry.usage.is_some());
        for slot in entry.late {
            self.late[slot].0 += 1;
            self.late[slot].1.get_or_insert(entry.number);
        }
        entry.slow.into_iter().for_each(|(slot, time)| self.slow.entry(slot).or_default().push(time));
        entry.slack.into_iter().for_each(|(slot, slack)| self.add_slack(slot, slack));
        self.groups.add(&entry.groups);
        self.rental.iter_mut().for_each(|rental| rental.add(&entry.trial.node_time));
        self.busiest_moments.extend(entry.busiest.map(|at| (entry.number, at)));
        self.deadlocks.extend(entry.deadlock);
        self.tightest.extend(entry.tightest.map(|(part, run)| (part, (entry.number, run))));
        if let Some((means, peak)) = entry.usage {
            self.usage
                .iter_mut()
                .flatten()
                .zip(means.into_iter().flatten())
                .for_each(|(step, mean)| step.add(mean, true));
            self.peaks.push((peak, entry.number));
        }
    }

    fn add_slack(&mut self, slot: SlotId, slack: i64) {
        let Setup { scenario, calendar, .. } = self.limits.setup;
        let may_be_late = scenario.search.allowed_failures(calendar.slots[slot].runs.saturating_mul(self.trials));
        let least = &mut self.least_slacks[slot];
        if least.len() <= may_be_late as usize {
            least.push(slack);
        } else if let Some(mut greatest) = least.peek_mut().filter(|greatest| **greatest > slack) {
            *greatest = slack;
        }
    }

    fn add_runs(&mut self, trial: &Trial, is_sampled: bool) {
        let setup = self.limits.setup;
        let length = setup.calendar.window.length();
        for (_, run, _, course) in trial.runs(setup) {
            let job = &mut self.jobs[run.job];
            let demand = setup.demand(run);
            job.unfinished += u64::from(!course.is_finished());
            job.punctuality.count(self.limits.outcome(run, course), demand.work(course.duration()), length);
            match course.ending {
                Ending::Plain => {}
                Ending::Lost => job.lost += 1,
                Ending::Refused => job.refused += 1,
                Ending::Abandoned => job.abandoned += 1,
                Ending::Skipped => {
                    job.skipped += 1;
                    continue;
                }
            }
            job.waits.add_time(setup.submitted(run, course), course.started, is_sampled);
            job.runtimes.add_time(course.started, course.done(), is_sampled);
            job.elapsed.add_time(setup.called_for(run, course), course.done(), is_sampled);
            job.executors.add(course.executors.into(), false);
            if demand.kind == JobKind::Session {
                job.wanted += course.duration().0 as f64 * demand.mean_wanted();
            }
            self.waits.add_time(setup.submitted(run, course), course.started, is_sampled);
        }
        for &(job, _) in &setup.calendar.streams {
            let least = setup.demands[job].least();
            self.jobs[job].executors.add((least - trial.shortages[job].deepest).into(), false);
            self.jobs[job].wanted += length.0 as f64 * f64::from(least);
        }
        self.jobs.iter_mut().zip(&trial.shortages).for_each(|(job, shortage)| job.lacked += shortage.amount);
    }

    pub fn close<'a>(mut self, experiment: Experiment<'a>) -> Summary<'a> {
        let (setup, trials) = (experiment.setup, self.trials);
        let record = |(slot, &(count, first_failure)): (SlotId, &(u32, Option<u32>))| SlotRecord {
            late: f64::from(count) / f64::from(setup.calendar.slots[slot].runs) / f64::from(trials),
            first_failure,
            slack: self.least_slacks[slot].peek().map(|&slack| match slack {
                NEVER_ENDS => f64::NEG_INFINITY,
                millis => millis as f64 / 1000.0,
            }),
        };
        let slots: Per<SlotId, SlotRecord> = self.late.entries().map(record).collect();
        self.tightest.order_by(|(a, _), (b, _)| a.total_cmp(b));
        self.peaks.order_by(|(a, _), (b, _)| a.share.total_cmp(&b.share));
        let &(peak, busy_trial) = quantile(&self.peaks, setup.scenario.search.confidence);
        let spread = |step: [Samples; 2]| step.map(|each| each.spread().expect("some trial is sampled"));
        Summary {
            trials,
            slow: self.slow(trials),
            all_runs: self.all_runs(trials),
            jobs: job_records(setup, self.jobs, &slots, trials),
            slots,
            deadlocks: self.deadlocks.len() as f64 / f64::from(trials),
            a_deadlock: self.deadlocks.first().copied(),
            usage: self.usage.into_iter().map(spread).collect(),
            peak,
            busy_trial,
            busiest_moments: self.busiest_moments,
            rental: self.rental,
            tight: self.tightest.get(self.tightest.len() / 2).map(|&(_, tight)| tight),
            experiment,
        }
    }

    fn all_runs(&mut self, trials: u32) -> AllRuns {
        let mut all = Punctuality::default();
        self.jobs.iter().for_each(|job| all.add(&job.punctuality));
        let mut recorded = Samples::default();
        let traced = self.limits.setup.scenario.period.trace.iter().flat_map(|trace| &trace.runs);
        let waits = traced.filter_map(|run| run.recorded_wait);
        waits.for_each(|wait| recorded.add(wait.as_seconds(), true));
        AllRuns {
            count: all.runs / u64::from(trials),
            core_hours: all.work / f64::from(trials),
            on_time: all.service().by_number,
            wait: std::mem::take(&mut self.waits).spread(),
            recorded_wait: recorded.spread(),
        }
    }

    /// On a schedule a job is slow if any of its slots is slow more often than the confidence allows.
    fn slow(&mut self, trials: u32) -> Vec<Slow> {
        let Setup { scenario, calendar, .. } = self.limits.setup;
        let mut jobs = scenario.jobs.map(|_| (false, 1.0, Millis::ZERO));
        for (&slot, times) in &mut self.slow {
            let chances = calendar.slots[slot].runs.saturating_mul(trials);
            let (is_slow, on_time, time) = &mut jobs[calendar.slots[slot].job];
            *is_slow |= times.len() as u32 > Standard::VERDICT.allowed_failures(scenario, chances);
            *on_time = f64::min(*on_time, 1.0 - times.len() as f64 / f64::from(chances));
            // The time must be one that sizing, with its margin, finds today's cluster to meet.
            times.sort_unstable_by(|a, b| b.cmp(a));
            let beyond_the_margin = times.get(Standard::SIZING.allowed_failures(scenario, chances) as usize);
            *time = beyond_the_margin.copied().unwrap_or_default().max(*time);
        }
        let jobs = jobs.entries().filter(|(_, (is_slow, ..))| *is_slow);
        let jobs = jobs.map(|(job, &(_, on_time, time))| Slow::Job { job, on_time, time });
        let groups =
            self.groups.slow(scenario).map(|(group, service): (&Group, _)| Slow::Group(group.clone(), service));
        jobs.chain(groups).collect()
    }
}

fn job_records(
    setup: &Setup<'_>,
    totals: PerJob<JobTotals>,
    slots: &Per<SlotId, SlotRecord>,
    trials: u32,
) -> PerJob<JobRecord> {
    let part = |count: u64, runs: usize| count as f64 / (runs.max(1) as f64 * f64::from(trials));
    let of_job = |(totals, runs): (JobTotals, usize)| JobRecord {
        runs,
        late: 0.0,
        worst: None,
        slack: None,
        unfinished: part(totals.unfinished, runs),
        lost: part(totals.lost, runs),
        refused: part(totals.refused, runs),
        abandoned: part(totals.abandoned, runs),
        skipped: part(totals.skipped, runs),
        on_time: totals.punctuality.service().by_number,
        wait: totals.waits.spread(),
        runtime: totals.runtimes.spread(),
        elapsed: totals.elapsed.spread(),
        executors: totals.executors.spread(),
        served: (totals.wanted > 0.0).then(|| (1.0 - totals.lacked / totals.wanted).max(0.0)),
    };
    let mut jobs: PerJob<JobRecord> =
        totals.into_iter().zip(setup.calendar.run_counts(setup.scenario)).map(of_job).collect();
    let mut judged = jobs.map(|_| 0.0);
    for ((id, slot), record) in setup.calendar.slots.entries().zip(slots) {
        let job = &mut jobs[slot.job];
        job.late += record.late * f64::from(slot.runs);
        job.slack = job.slack.into_iter().chain(record.slack).reduce(f64::min);
        judged[slot.job] += f64::from(slot.runs);
        if record.late > job.worst.map_or(0.0, |(worst, _)| worst) {
            job.worst = Some((record.late, id));
        }
    }
    jobs.iter_mut().zip(judged).for_each(|(job, runs)| job.late /= f64::max(runs, 1.0));
    jobs
}
