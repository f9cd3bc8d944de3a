//! What the rows of a trace say beside their times: each run's own size, and whose it is.

use super::{JobId, Mib, Millicores, Per, Run, Scenario, id_type};

id_type!(ProfileId, SubmitterId, GroupId);

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Where a scenario that is written out can find it again.
    pub path: Option<String>,
    pub profiles: Per<ProfileId, Profile>,
    pub submitters: Per<SubmitterId, Submitter>,
    pub groups: Per<GroupId, Group>,
}

/// The way in which some runs differ from their job's settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Profile {
    pub job: JobId,
    pub size: RunSize,
    /// `None` where the runs have their job's user and queue.
    pub submitter: Option<SubmitterId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RunSize {
    OfJob,
    Executors {
        count: u32,
        cores: u32,
        heap: Mib,
    },
    /// All that the run held, with its driver. At least one is known, and one that is missing does not bind.
    Totals {
        cpu: Option<Millicores>,
        memory: Option<Mib>,
    },
}

/// A user and a queue that stand in for a job's own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Submitter {
    pub job: JobId,
    pub user: Option<String>,
    /// On Kubernetes this is the namespace.
    pub queue: String,
}

/// Runs that are held to the standard of service together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Group {
    /// All the runs of a job that has a schedule.
    Job(JobId),
    /// All the other runs of the queue with this name.
    Queue(String),
}

impl Scenario {
    /// Whether the run has the executors of its job's settings.
    pub(crate) fn has_its_jobs_size(&self, run: &Run) -> bool {
        let profile = self.period.trace.as_ref().zip(run.profile);
        profile.is_none_or(|(trace, profile)| trace.profiles[profile].size == RunSize::OfJob)
    }
}
