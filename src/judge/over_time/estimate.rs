//! Figures from a few trials, on which no verdict rests.

use rayon::prelude::*;

use super::outcome::Limits;
use super::{trial_count, trials_within};
use crate::judge::Standard;
use crate::model::{Millis, PerJob, Scenario};
use crate::simulation::over_time::{Experiment, Rental, Setup};

/// A mean over many runs moves little from trial to trial.
const MEAN_WORK: u64 = 1_000_000;
const FEWEST_FOR_A_MEAN: u32 = 4;

/// The nodes that up to so many trials rent, and whether any run fell short of sizing in them.
pub fn rental(scenario: &Scenario, trials: u32) -> (Rental, bool) {
    let setup = Setup::plain(scenario);
    let limits = Limits::new(&setup);
    let experiment = Experiment::new(&setup, scenario.cluster.node_counts());
    let play = |number| {
        let trial = experiment.play(number, &experiment.window());
        let is_starved = setup.calendar.streams.iter().any(|&(stream, _)| limits.starvation(stream, &trial).is_some());
        let is_late = trial.runs(&setup).any(|(_, run, _, course)| {
            course.done() == Millis::NEVER || course.finished > limits.latest_end(run, course, Standard::SIZING)
        });
        (is_starved || is_late, trial.node_time)
    };
    let played: Vec<_> = (0..trials.min(trial_count(&setup))).into_par_iter().map(play).collect();
    let mut rental = Rental::default();
    played.iter().for_each(|(_, time)| rental.add(time));
    (rental, played.iter().any(|&(has_failed, _)| has_failed))
}

/// For each job, the mean seconds from when a run is due until it ends, with no node lost. `None` if none ends.
pub fn mean_ends(scenario: &Scenario) -> PerJob<Option<f64>> {
    let setup = Setup::plain(scenario);
    let experiment = Experiment::new(&setup, scenario.cluster.node_counts());
    let in_trial = |number| {
        let mut sums = scenario.jobs.map(|_| (0.0, 0.0));
        let trial = experiment.play(number, &experiment.window());
        for (_, run, _, course) in trial.runs(&setup).filter(|(.., course)| course.has_done_its_work()) {
            sums[run.job].0 += (course.finished - run.due).as_seconds();
            sums[run.job].1 += 1.0;
        }
        sums
    };
    let trials: Vec<_> =
        (0..trials_within(&setup, MEAN_WORK, FEWEST_FOR_A_MEAN)).into_par_iter().map(in_trial).collect();
    let mean = |job| {
        let (seconds, runs) = trials.iter().fold((0.0, 0.0), |sum, own| (sum.0 + own[job].0, sum.1 + own[job].1));
        (runs > 0.0).then(|| seconds / runs)
    };
    scenario.jobs.ids().map(mean).collect()
}
