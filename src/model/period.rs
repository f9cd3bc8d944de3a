//! Which time a scenario is judged over, if any.

use std::sync::{Arc, OnceLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Allowance, Calendar, JobId, Millis, Reading, Scenario, Trace};

/// How a scenario is judged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// Everything starts together.
    #[default]
    AtOnce,
    /// Deadlines hold, streams have their executors, and no backlog builds from cycle to cycle.
    Schedule,
}

#[derive(Clone, Debug, Default)]
pub struct Period {
    pub start: Option<jiff::Timestamp>,
    pub length: Option<Millis>,
    /// The basis that was asked for, whatever the jobs' times.
    pub forced: Option<Basis>,
    pub trace: Option<Arc<Trace>>,
    /// How mean sizes are read. With none they are replayed as they are.
    pub reading: Option<Reading>,
    /// The years by which the jobs have been grown, as the user asked.
    pub grown_years: Option<f64>,
    /// The scenario before any growth. `None` where this is it.
    pub as_written: Option<Scenario>,
    /// `None` until today's cluster has been judged for it.
    pub allowance: Option<Arc<Allowance>>,
    /// Made when it is first needed, and shared by every scenario that has the same times.
    pub(super) calendar: Arc<OnceLock<Calendar>>,
}

impl Period {
    pub fn new(start: Option<jiff::Timestamp>, length: Option<Millis>, forced: Option<Basis>) -> Self {
        Self { start, length, forced, ..Self::default() }
    }

    pub fn is_traced(&self) -> bool {
        self.trace.is_some()
    }
}

impl Scenario {
    /// Whether anything says when the jobs run.
    pub(crate) fn has_times(&self) -> bool {
        self.period.is_traced() || self.jobs.iter().any(|job| job.timing.says_when())
    }

    /// At confidence 0 nothing is simulated, so no schedule can be.
    pub(crate) fn basis(&self) -> Basis {
        let has_durations = self.period.is_traced() || !self.jobs.iter().any(|job| job.timing.lacks_duration());
        let is_timed = self.has_times() && has_durations && self.search.simulates();
        self.period.forced.unwrap_or(if is_timed { Basis::Schedule } else { Basis::AtOnce })
    }

    pub(crate) fn is_on_schedule(&self) -> bool {
        self.basis() == Basis::Schedule
    }

    /// The job, and all that come before or after it however indirectly, in order.
    pub(crate) fn chained_to(&self, job: JobId) -> Vec<JobId> {
        let (mut chain, mut next) = (vec![job], 0);
        while let Some(&known) = chain.get(next) {
            let follows = |a: JobId, b: JobId| self.jobs[a].timing.after.contains(&b);
            let linked: Vec<JobId> =
                self.jobs.ids().filter(|&other| follows(other, known) || follows(known, other)).collect();
            linked.into_iter().for_each(|other| chain.extend((!chain.contains(&other)).then_some(other)));
            next += 1;
        }
        chain.sort_unstable();
        chain
    }

    pub(crate) fn calendar(&self) -> &Calendar {
        self.period.calendar.get_or_init(|| match &self.period.trace {
            Some(trace) => Calendar::of_trace(self, trace),
            None => Calendar::of_schedules(self),
        })
    }
}
