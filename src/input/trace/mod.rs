//! A sheet of real runs, to replay in place of the schedules.
//!
//! `rows` reads the sheet. `owners` finds each row's job, and adds a job for the one-off runs of each queue and user.
//! Here the rows become the runs of a calendar.

mod owners;
mod rows;

use std::collections::HashMap;
use std::hash::Hash;

use rows::{Row, StatedSize, Submitted};

use super::form::Findings;
use super::{Form, InputError, InputErrors, tenants, values};
use crate::model::{
    Calendar, Deadline, Group, GroupId, Id, Job, JobId, JobKind, Millis, Per, PerJob, Profile, ProfileId, Property,
    Remark, Run, RunSize, Scenario, SizedBy, Submitter, SubmitterId, Trace, Window,
};

pub struct TraceFile<'a> {
    /// It is only for messages.
    pub name: &'a str,
    pub bytes: &'a [u8],
    /// Where a scenario that is written out can find it again.
    pub path: Option<String>,
}

impl Form {
    /// The scenario in which the trace says when the jobs run.
    pub fn validate_with_trace(mut self, file: TraceFile<'_>) -> Result<Scenario, InputErrors> {
        self.has_trace = true;
        let stated = self.clone().validate()?;
        let mut findings = Findings::default();
        let load = findings.optional(&self.top, "trace_load", |text| values::number(text, 1e-6, 1e6)).unwrap_or(1.0);
        let (rows, mut remarks) = rows::read(file.name, file.bytes, &stated.timezone, &mut findings)?;
        let owners = owners::find(&stated, &rows, &mut self, &mut findings);
        InputErrors::refuse_any(findings.errors)?;
        let scenario = if self.one_off_jobs > 0 { self.validate()? } else { stated.clone() };

        remarks.extend(default_executors(&scenario, &rows, &owners));
        let mut window = window(&scenario, &rows)?;
        let mut builder = Builder::new(&scenario);
        let runs: Vec<Run> = rows.iter().zip(owners).filter_map(|(row, job)| builder.run(row, job, &window)).collect();
        InputErrors::refuse_any(std::mem::take(&mut builder.errors))?;
        let shortest =
            |run: &Run| run.duration.or(scenario.jobs[run.job].timing.duration.map(|duration| duration.least));
        let end = runs.iter().map(|run| run.due + shortest(run).unwrap_or_default()).fold(Millis::SECOND, Millis::max);
        window.closes = scenario.period.length.unwrap_or(end);

        let streams =
            scenario.jobs.entries().filter(|&(id, job)| job.timing.kind() == JobKind::Stream && builder.has_rows[id]);
        remarks.extend(streams.map(|(_, job)| Remark::TracedStream { job: job.name.clone() }));
        let sized_by = scenario.jobs.ids().map(|job| builder.sized_by(job, job.index() >= stated.jobs.len())).collect();
        let calendar = Calendar::of_trace(&scenario, window, runs);
        let traced = scenario.with_remarks(remarks).with_trace(builder.finish(file.path), calendar, &sized_by, load);
        refuse_sizes_at_once(&traced, file.name)?;
        Ok(traced)
    }
}

/// Runs that carry their own sizes mean nothing without their times.
pub fn refuse_sizes_at_once(scenario: &Scenario, file_name: &str) -> Result<(), InputError> {
    if !scenario.period.is_traced()
        || scenario.is_on_schedule()
        || scenario.calendar().runs.iter().all(|run| scenario.has_its_jobs_size(run))
    {
        return Ok(());
    }
    let message = "has runs with sizes of their own, which are only judged over time; drop at_once or --order, and keep \
                   confidence above 0. simulate --peak-scenario writes the busiest moment as jobs";
    Err(InputError::at(&super::Origin::named(file_name), message))
}

/// A column that is missing or misspelt would shrink every executor to Spark's default, unseen.
fn default_executors(scenario: &Scenario, rows: &[Row], owners: &[JobId]) -> Vec<Remark> {
    let remark = |(column, property): (&str, Property)| {
        let lacks_it = |&(row, &job): &(&Row, &JobId)| {
            let StatedSize::Executors { cores, heap, .. } = row.size else { return false };
            let is_in_the_row = if property == Property::ExecutorCores { cores.is_some() } else { heap.is_some() };
            !is_in_the_row && !scenario.jobs[job].conf.states(property)
        };
        let runs = rows.iter().zip(owners).filter(lacks_it).count();
        (runs > 0).then(|| Remark::DefaultExecutors { column: column.into(), runs })
    };
    let columns = [("executor_cores", Property::ExecutorCores), ("executor_memory", Property::ExecutorMemory)];
    columns.into_iter().filter_map(remark).collect()
}

/// It opens at the start, or at the first run. Its end is not known yet.
fn window(scenario: &Scenario, rows: &[Row]) -> Result<Window, InputErrors> {
    let dates =
        rows.iter().filter_map(|row| if let Submitted::At(moment) = row.submitted { Some(moment) } else { None });
    let start = scenario.period.start.or(dates.min());
    if start.is_none() {
        let by_the_clock = scenario.jobs.iter().filter(|job| matches!(job.timing.deadline, Some(Deadline::By(_))));
        let mend = "is a time of day, but the trace is in plain seconds; give --start";
        InputErrors::refuse_any(by_the_clock.map(|job| InputError::of_job(job, "deadline", mend)).collect())?;
    }
    let dated = Window::new(start.unwrap_or_default(), &scenario.timezone, Millis::ZERO, Millis::ZERO);
    Ok(Window { is_dated: start.is_some(), ..dated })
}

/// Values that each get an id when they are first seen.
struct Distinct<I, T> {
    all: Per<I, T>,
    ids: HashMap<T, I>,
}

impl<I: Id, T: Clone + Eq + Hash> Distinct<I, T> {
    fn new() -> Self {
        Self { all: Per::default(), ids: HashMap::new() }
    }

    fn id(&mut self, value: T) -> I {
        *self.ids.entry(value).or_insert_with_key(|value| self.all.push(value.clone()))
    }
}

struct Builder<'a> {
    scenario: &'a Scenario,
    profiles: Distinct<ProfileId, Profile>,
    submitters: Distinct<SubmitterId, Submitter>,
    groups: Distinct<GroupId, Group>,
    has_rows: PerJob<bool>,
    /// Whether some row of the job leaves its size to the job's settings.
    uses_settings: PerJob<bool>,
    errors: Vec<InputError>,
}

impl<'a> Builder<'a> {
    fn new(scenario: &'a Scenario) -> Self {
        Self {
            scenario,
            profiles: Distinct::new(),
            submitters: Distinct::new(),
            groups: Distinct::new(),
            has_rows: scenario.jobs.map(|_| false),
            uses_settings: scenario.jobs.map(|_| false),
            errors: Vec::new(),
        }
    }

    /// `None` for a row outside the window, and for a stream's.
    fn run(&mut self, row: &Row, id: JobId, window: &Window) -> Option<Run> {
        let job = &self.scenario.jobs[id];
        let size = size(job, row.size);
        self.has_rows[id] = true;
        self.uses_settings[id] |= size == RunSize::OfJob || job.timing.kind() == JobKind::Stream;
        let due = match row.submitted {
            Submitted::After(offset) => offset,
            Submitted::At(moment) => window.offset_of(moment)?,
        };
        if job.timing.kind() == JobKind::Stream || self.scenario.period.length.is_some_and(|length| due >= length) {
            return None;
        }
        let queue = row
            .queue
            .as_deref()
            .map_or(job.queue_on(self.scenario.cluster.manager), |queue| queue.trim_start_matches("root."));
        let submitter = self.submitter(row, id, queue);
        let is_plain = size == RunSize::OfJob && submitter.is_none();
        let group = if job.timing.schedule.is_some() { Group::Job(id) } else { Group::Queue(queue.to_owned()) };
        Some(Run {
            duration: row.duration,
            profile: (!is_plain).then(|| self.profiles.id(Profile { job: id, size, submitter })),
            // A deadline is judged in its own slot, and must not make up for its neighbours' slowness.
            group: job.timing.deadline.is_none().then(|| self.groups.id(group)),
            recorded_wait: row.recorded_wait,
            ..Run::new(id, due)
        })
    }

    /// `None` where the row has its job's user and queue.
    fn submitter(&mut self, row: &Row, id: JobId, queue: &str) -> Option<SubmitterId> {
        let cluster = &self.scenario.cluster;
        let job = &self.scenario.jobs[id];
        let user = row.user.clone().or(job.user.clone());
        if queue == job.queue_on(cluster.manager) && user == job.user {
            return None;
        }
        let known = self.submitters.all.len();
        let submitter = self.submitters.id(Submitter { job: id, user, queue: queue.to_owned() });
        if submitter.index() == known && cluster.tenants.queues.are_stated {
            let complaint = tenants::why_not_a_leaf(&cluster.tenants.queues, queue);
            self.errors.extend(complaint.map(|complaint| InputError::at(&row.origin, complaint).of_key("queue")));
        }
        Some(submitter)
    }

    fn sized_by(&self, job: JobId, is_one_off: bool) -> SizedBy {
        if is_one_off {
            SizedBy::OneOffRuns
        } else if self.has_rows[job] && !self.uses_settings[job] {
            SizedBy::Trace
        } else {
            SizedBy::Settings
        }
    }

    fn finish(self, path: Option<String>) -> Trace {
        Trace { path, profiles: self.profiles.all, submitters: self.submitters.all, groups: self.groups.all }
    }
}

fn size(job: &Job, stated: StatedSize) -> RunSize {
    match stated {
        StatedSize::Nothing => RunSize::OfJob,
        StatedSize::Totals { cpu, memory } => RunSize::Totals { cpu, memory },
        StatedSize::Executors { count, cores, heap } => RunSize::Executors {
            count: count.or(job.most_executors_today()).unwrap_or(job.today.executors.least),
            cores: cores.or(job.today.executor_cores).unwrap_or(1),
            heap: heap.unwrap_or(job.today.heap),
        },
    }
}
