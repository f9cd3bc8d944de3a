//! Where earlier candidates failed, which is where the next one most likely does.

use crate::model::{Group, Id, JobId, Millis, RunId};
use crate::simulation::over_time::{Experiment, Scope};
use crate::sorting::StableSort;

const MOST_TROUBLE_SPOTS: usize = 4;

/// Why a scenario does not pass.
#[derive(Default)]
pub struct Fault {
    pub job: Option<JobId>,
    pub spot: Option<TroubleSpot>,
}

impl Fault {
    pub fn of_group(group: &Group) -> Self {
        Self { job: if let Group::Job(job) = *group { Some(job) } else { None }, spot: None }
    }
}

/// A slot that failed too often. It goes by time and by job, as the next candidate may have another calendar.
#[derive(Clone, Debug)]
pub struct TroubleSpot {
    /// When a run was due that failed, or when a stream or the whole cluster did.
    pub at: Millis,
    /// Whose run it was.
    pub job: Option<JobId>,
    /// Those in which the slot failed.
    pub trials: Vec<u32>,
}

impl TroubleSpot {
    /// `None` where no run of its job is due at that time.
    pub fn run(&self, experiment: &Experiment<'_>) -> Option<RunId> {
        let calendar = experiment.setup.calendar;
        let mut due = calendar.due_in(self.at..self.at + Millis(1)).map(RunId::new);
        due.find(|&run| Some(calendar.runs[run].job) == self.job)
    }

    /// Of that run, or else of all that is due at that time.
    pub fn excerpt(&self, experiment: &Experiment<'_>) -> Scope {
        match self.run(experiment) {
            Some(run) => experiment.excerpt_of(&[run]),
            None => experiment.excerpt(self.at..self.at + Millis(1)),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// The latest first.
    pub trouble_spots: Vec<TroubleSpot>,
    /// The trials that failed last come first.
    order: Vec<u32>,
}

impl Memory {
    /// In which to play so many trials.
    pub fn order(&mut self, trials: u32) -> Vec<u32> {
        if self.order.len() != trials as usize {
            self.order = (0..trials).collect();
            self.trouble_spots.iter_mut().for_each(|spot| spot.trials.retain(|&trial| trial < trials));
        }
        self.order.clone()
    }

    pub fn learn(&mut self, spot: TroubleSpot) {
        self.order.order_by_key(|trial| !spot.trials.contains(trial));
        self.trouble_spots.retain(|known| known.at != spot.at);
        self.trouble_spots.insert(0, spot);
        self.trouble_spots.truncate(MOST_TROUBLE_SPOTS);
    }
}
