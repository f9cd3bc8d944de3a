//! What many trials add up to. It is all integers, so the order of merging changes nothing.

use serde::Serialize;

use super::Workload;
use super::trial::{Driver, Outcome, Run};

/// Executors of one job that started, over all trials.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Started {
    pub min: u32,
    pub mean: f64,
    pub max: u32,
}

#[derive(Clone, Debug)]
pub struct AppTally {
    fewest: u32,
    most: u32,
    sum: u64,
    /// By arrival: trials that left it short.
    short: [u32; 2],
    pub driver_had_no_room: u32,
    pub over_am_limit: u32,
    pub(super) first_failure: Option<Run>,
}

impl AppTally {
    /// Over every arrival.
    pub fn short_runs(&self) -> u32 {
        self.short[0] + self.short[1]
    }

    /// Under the arrival that treats it worse.
    pub fn failures(&self) -> u32 {
        self.short[0].max(self.short[1])
    }
}

#[derive(Clone, Debug)]
pub struct Tally {
    /// Of each pool, after any loss of spare nodes.
    pub nodes: Vec<u32>,
    /// Of each arrival.
    pub trials: u32,
    runs: u32,
    /// By arrival: trials that left some job short.
    failed: [u32; 2],
    /// By arrival: trials in which drivers ran and not one executor could.
    deadlocked: [u32; 2],
    /// Containers that were needed and did not start, over all trials.
    pub missing: u64,
    pub apps: Vec<AppTally>,
    /// The most millicores by which a node was overfilled, and its pool.
    pub oversubscribed: Option<(u64, usize)>,
    pub(super) first_landing: Option<Run>,
}

impl Tally {
    pub(super) fn new(apps: usize, nodes: &[u32]) -> Self {
        let app = AppTally {
            fewest: u32::MAX,
            most: 0,
            sum: 0,
            short: [0; 2],
            driver_had_no_room: 0,
            over_am_limit: 0,
            first_failure: None,
        };
        Self {
            nodes: nodes.to_vec(),
            trials: 0,
            runs: 0,
            failed: [0; 2],
            deadlocked: [0; 2],
            missing: 0,
            apps: vec![app; apps],
            oversubscribed: None,
            first_landing: None,
        }
    }

    pub(super) fn record(&mut self, run: Run, workload: &Workload, outcomes: &[Outcome]) {
        let arrival = usize::from(run.together);
        let (mut landed, mut waiting, mut working) = (true, false, false);
        for ((tally, app), outcome) in self.apps.iter_mut().zip(&workload.apps).zip(outcomes) {
            tally.fewest = tally.fewest.min(outcome.executors);
            tally.most = tally.most.max(outcome.executors);
            tally.sum += u64::from(outcome.executors);
            working |= outcome.executors > 0;
            if outcome.met < app.needed {
                landed = false;
                waiting |= app.driver.is_some() && app.wanted > 0 && outcome.driver == Driver::Running;
                self.missing += u64::from(app.needed - outcome.met);
                tally.short[arrival] += 1;
                tally.driver_had_no_room += u32::from(outcome.driver == Driver::NoRoom);
                tally.over_am_limit += u32::from(outcome.driver == Driver::OverAmLimit);
                tally.first_failure.get_or_insert(run);
            }
        }
        self.runs += 1;
        self.failed[arrival] += u32::from(!landed);
        self.deadlocked[arrival] += u32::from(waiting && !working);
        self.first_landing = self.first_landing.or(landed.then_some(run));
    }

    /// Adds the tally of later runs.
    pub(super) fn merge(&mut self, later: Self) {
        let add = |into: &mut [u32; 2], from: [u32; 2]| *into = [into[0] + from[0], into[1] + from[1]];
        for (tally, later) in self.apps.iter_mut().zip(later.apps) {
            tally.fewest = tally.fewest.min(later.fewest);
            tally.most = tally.most.max(later.most);
            tally.sum += later.sum;
            add(&mut tally.short, later.short);
            tally.driver_had_no_room += later.driver_had_no_room;
            tally.over_am_limit += later.over_am_limit;
            tally.first_failure = tally.first_failure.or(later.first_failure);
        }
        self.runs += later.runs;
        add(&mut self.failed, later.failed);
        add(&mut self.deadlocked, later.deadlocked);
        self.missing += later.missing;
        self.oversubscribed = self.oversubscribed.max(later.oversubscribed);
        self.first_landing = self.first_landing.or(later.first_landing);
    }

    /// Under the worse arrival.
    pub fn failures(&self) -> u32 {
        self.failed[0].max(self.failed[1])
    }

    pub fn fraction(&self, trials: u32) -> f64 {
        f64::from(trials) / f64::from(self.trials)
    }

    pub fn landing(&self) -> f64 {
        self.fraction(self.trials - self.failures())
    }

    pub fn meets(&self, confidence: f64) -> bool {
        self.failures() <= super::allowed_failures(confidence, self.trials)
    }

    pub fn deadlocks(&self) -> u32 {
        self.deadlocked[0].max(self.deadlocked[1])
    }

    pub fn started(&self, job: usize) -> Started {
        let app = &self.apps[job];
        Started { min: app.fewest, mean: app.sum as f64 / f64::from(self.runs), max: app.most }
    }
}
